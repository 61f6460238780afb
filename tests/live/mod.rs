//! pw beside real Claude Code, in real tmux.

mod counting;
