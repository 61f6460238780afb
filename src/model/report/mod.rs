//! The account's usage: every request that was ever counted, and the rows that a report makes of them.

pub mod book;
pub mod calendar;
mod group;
mod tally;

pub use group::{Grouping, Query, Report, Row, Subject};
pub use tally::{Cost, Share, Tally};
