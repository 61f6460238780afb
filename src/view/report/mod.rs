//! A report as a table for people, and as JSON or CSV for programs.

mod csv;
mod fields;
mod grid;
mod json;
mod table;

pub use self::csv::csv;
pub use self::json::json;
pub use self::table::{Look, table};
