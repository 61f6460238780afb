#!/bin/sh
# The entry point for TPM: gives this tmux server pw's keys and commands before any session has started. If pw is not
# installed, it first installs the latest release.

PATH=$PATH:$HOME/.cargo/bin:${PW_INSTALL_DIR:-$HOME/.local/bin}
if command -v pw >/dev/null; then
    exec pw tmux wire
fi

install() {
    if said=$("$(dirname "$0")/install.sh" 2>&1); then
        pw tmux wire
        # The rest is about PATH, of which this one is not the user's.
        said=$(printf '%s\n' "$said" | head -n 1)
    fi
    # tmux would read # as a format and % as a date.
    tmux display-message -d 15000 "$(printf '%s' "$said" | tr '\n' ' ' | sed 's/[#%]/&&/g')"
}

# tmux must not wait for the network, and any output would cover the user's pane.
install </dev/null >/dev/null 2>&1 &
