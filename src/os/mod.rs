//! The operating system as pw uses it: child processes, lines from files, file watching, the clock and the load.

pub mod child;
pub mod jsonl;
pub mod system;
pub mod watch;
