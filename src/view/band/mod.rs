//! The band.
