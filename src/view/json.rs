//! Sessions as JSON.
