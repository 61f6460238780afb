//! Reports as tables, JSON and CSV.
