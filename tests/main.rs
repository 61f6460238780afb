//! Tests that run the real `pw` binary.
