//! The demo, the manual page and the completions.
