#!/bin/sh
# Installs the latest release of pw in ~/.local/bin, or in PW_INSTALL_DIR. Whatever goes wrong, an installed pw stays
# as it was.
#
# The release's files are looked for at PW_RELEASES; else at the address that the release wrote into this script; else,
# when this script lies in a clone, at the latest release of the clone's remote.
#
# Nothing runs before the last line, so a script that arrives cut does nothing.
set -eu

# scripts/pack-release fills this in.
released_at=''

# say SPANISH ENGLISH
say() {
    case ${PW_LANG:-${LC_ALL:-${LC_MESSAGES:-${LANG:-}}}} in
        [Ee][Ss]*) printf '%s\n' "$1" ;;
        *) printf '%s\n' "$2" ;;
    esac
}

fail() {
    say "pw no se ha instalado: $1" "pw was not installed: $2" >&2
    exit 1
}

# For where no binary can be had.
fail_with_cargo_command() {
    if [ -n "$clone" ]; then
        command="cargo install --locked --path '$clone'"
    else
        case $releases in
            */releases/*) command="cargo install --locked --git ${releases%/releases/*} plugin-work" ;;
            *) command="cargo install --locked --path ." ;;
        esac
    fi
    fail "$1. Compílalo con: $command" "$2. Build it with: $command"
}

# Prints the folder of this script if that is a copy of pw's repository.
own_clone() {
    folder=$(dirname "$0")
    if [ -f "$0" ] && [ -f "$folder/pw.tmux" ]; then
        (cd "$folder" && pwd)
    fi
}

# Prints the address of the latest release of the clone's remote, unless that is no web or ssh address.
releases_of_remote() {
    remote=$(git -C "$clone" remote get-url origin 2>/dev/null) || return 0
    # TPM clones from https://git::@github.com/OWNER/NAME.
    printf '%s\n' "$remote" | sed -E -n '
        s,^ssh://([^/@]*@)?([^/:]+)(:[0-9]+)?/,https://\2/,
        s,^[^/@:]+@([^/:]+):/?,https://\1/,
        s,^(https?://)[^/@]*@,\1,
        s,(\.git)?/*$,/releases/latest/download,
        /^https?:/p'
}

# Prints Rust's name for this platform, as the release's archives have it.
target() {
    case $(uname -m) in
        amd64) machine=x86_64 ;;
        arm64) machine=aarch64 ;;
        *) machine=$(uname -m) ;;
    esac
    case $(uname -s) in
        Linux) echo "$machine-unknown-linux-gnu" ;;
        Darwin) echo "$machine-apple-darwin" ;;
        *) echo "$machine-$(uname -s)" ;;
    esac
}

download() {
    cause=$(curl --fail --silent --show-error --location --connect-timeout 20 --speed-limit 1 --speed-time 60 \
        --output "$work/$1" --url "$releases/$1" 2>&1) ||
        fail "no se pudo descargar $releases/$1 ($cause)" "cannot download $releases/$1 ($cause)"
}

checksum() {
    if [ "$(uname -s)" = Darwin ]; then shasum -a 256; else sha256sum; fi | cut -d ' ' -f 1
}

# Leaves the release's binary in $work/pw.
fetch_binary() {
    download SHA256SUMS
    listed=$(tr -d '\r' <"$work/SHA256SUMS" | grep -E "^[0-9a-f]{64} [ *]pw-[[:alnum:]_.+-]+\.tar\.gz\$") ||
        fail "$releases/SHA256SUMS no lista ningún archivo de pw" "$releases/SHA256SUMS lists no archive of pw"
    line=$(printf '%s\n' "$listed" | grep -F -e "-$(target).tar.gz" | head -n 1)
    [ -n "$line" ] || fail_with_cargo_command "no hay binario para $(uname -sm)" "there is no binary for $(uname -sm)"
    archive=${line##*[ *]}

    download "$archive"
    [ "$(checksum <"$work/$archive")" = "${line%% *}" ] ||
        fail "la suma de comprobación de $archive no coincide" "the checksum of $archive is wrong"
    tar -xzOf "$work/$archive" "${archive%.tar.gz}/pw" >"$work/pw" ||
        fail "no se pudo extraer $archive" "cannot unpack $archive"
}

# The binary is tried beside the installed one, and takes its name in one step.
put_in_place() {
    if ! { mkdir -p "$bin" && cp "$work/pw" "$draft" && chmod 755 "$draft"; }; then
        fail "no se puede escribir en $bin" "cannot write to $bin"
    fi
    version=$("$draft" --version 2>/dev/null) ||
        fail_with_cargo_command "el binario no funciona en este sistema" "the binary does not run on this system"
    mv -f "$draft" "$bin/pw"
}

say_what_next() {
    say "$version está en $bin/pw." "$version is in $bin/pw."
    found=$(command -v pw) || found=
    next=pw
    if [ "$found" != "$bin/pw" ]; then
        next=$bin/pw
        if [ -n "$found" ]; then
            say "Tu PATH encuentra antes otro pw: $found" "Your PATH finds another pw first: $found"
        else
            say "Añade $bin a tu PATH." "Add $bin to your PATH."
        fi
    fi
    if [ -n "$is_upgrade" ]; then
        say "Actualiza su plugin con: $next setup" "Update its plugin with: $next setup"
    else
        say "Míralo con: $next demo" "See it with: $next demo"
        say "Empieza con: $next attach" "Start with: $next attach"
    fi
}

main() {
    clone=$(own_clone)
    releases=${PW_RELEASES:-$released_at}
    if [ -z "$releases" ] && [ -n "$clone" ]; then
        releases=$(releases_of_remote)
    fi
    releases=${releases%/}
    [ -n "$releases" ] ||
        fail_with_cargo_command "no sé dónde están sus versiones (PW_RELEASES)" "its releases have no address (PW_RELEASES)"
    command -v curl >/dev/null || fail "hace falta curl" "curl is missing"

    bin=${PW_INSTALL_DIR:-$HOME/.local/bin}
    draft=$bin/.pw.$$
    is_upgrade=$([ ! -e "$bin/pw" ] || echo yes)
    work=$(mktemp -d)
    trap 'rm -rf "$work" "$draft"' EXIT
    trap 'exit 130' HUP INT TERM

    fetch_binary
    put_in_place
    say_what_next
}

main
