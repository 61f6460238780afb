//! The list of live sessions.
