#!/bin/sh
# The entry point for TPM: gives this tmux server pw's keys and commands before any session has started.

PATH=$PATH:$HOME/.cargo/bin:$HOME/.local/bin
if command -v pw >/dev/null; then
    exec pw tmux wire
fi
tmux display-message "pw is not installed: run 'cargo install --path .' in the plugin's folder, then 'pw setup'"
