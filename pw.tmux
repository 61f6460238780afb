#!/bin/sh
# The entry point for TPM: gives this tmux server pw's keys and commands before any session has started.

PATH=$PATH:$HOME/.cargo/bin:$HOME/.local/bin
if command -v pw >/dev/null; then
    exec pw tmux wire
fi
case ${PW_LANG:-${LC_ALL:-${LC_MESSAGES:-$LANG}}} in
    es*) text="pw no está instalado: ejecuta 'cargo install --path .' en la carpeta del plugin, y luego 'pw setup'" ;;
    *) text="pw is not installed: run 'cargo install --path .' in the plugin's folder, then 'pw setup'" ;;
esac
tmux display-message -d 5000 "$text"
