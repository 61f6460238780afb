//! pw in tmux: the band, the pane, the keys and the commands.
