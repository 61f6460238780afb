//! The history document.
