//! The rows that a report makes of an account's requests.

pub mod calendar;
mod group;
mod tally;

pub use group::{Grouping, Query, Report, Row, Subject};
pub use tally::{Cost, Share, Tally};
