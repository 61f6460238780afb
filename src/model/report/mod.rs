//! Usage, grouped.
