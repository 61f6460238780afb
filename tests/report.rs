//! `pw report`, through the binary.
