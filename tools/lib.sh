# shellcheck shell=sh
# Functions that the scripts share. They run from the repository's root.

tools=$PWD/.tools
# shellcheck disable=SC2034 # The scripts use it.
npm_bin=$tools/node_modules/.bin
# What scripts/fetch-programs has fetched.
PATH=$PATH:$tools/bin

fail() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# need PROGRAM...: stops after naming each missing one and how to get it.
need() {
    missing=
    for program; do
        command -v "$program" >/dev/null && continue
        case $program in
            cargo) how="install Rust with rustup (https://rustup.rs)" ;;
            npm) how="install Node.js 20.19 or later: 'apt install npm' or 'brew install node'" ;;
            micromamba) how="see https://mamba.readthedocs.io, or 'brew install micromamba'" ;;
            *) how="'apt install $program' or 'brew install $program'" ;;
        esac
        printf '%s: %s is missing: %s\n' "${0##*/}" "$program" "$how" >&2
        missing=yes
    done
    [ -z "$missing" ] || exit 1
}

# Root can make a network namespace; others may be allowed to inside a user namespace.
namespace=
for flags in -n -rn; do
    if unshare "$flags" ip link set lo up 2>/dev/null; then
        namespace=$flags
        break
    fi
done

# offline COMMAND...: runs it with loopback as its only network, where the system allows that.
offline() {
    if [ -n "$namespace" ]; then
        unshare "$namespace" sh -c 'ip link set lo up && exec "$@"' sh "$@"
    else
        "$@"
    fi
}

# Sets $scratch to a new folder that is removed on exit. It is in /tmp because socket paths must be short.
make_scratch() {
    scratch=$(mktemp -d /tmp/pw.XXXXXX)
    trap 'rm -rf "$scratch"' EXIT
    trap 'exit 130' HUP INT TERM
    scratch=$(cd "$scratch" && pwd -P)
}

# anonymous COMMAND...: runs it with $scratch for a home, and none of the developer's settings or credentials.
anonymous() {
    offline env -i HOME="$scratch" TMPDIR="$scratch" XDG_RUNTIME_DIR="$scratch" CLAUDE_CODE_TMPDIR="$scratch" \
        PATH=/usr/bin:/bin SHELL=/bin/sh LANG=C.UTF-8 TERM=xterm-256color \
        ANTHROPIC_BASE_URL=http://127.0.0.1:0 CLAUDE_CODE_OAUTH_TOKEN=made-up \
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 "$@"
}
