//! The rows that a report makes of an account's requests.

pub mod blocks;
pub mod branch_rules;
pub mod branches;
pub mod cache;
pub mod calendar;
mod group;
pub mod known_branches;
pub mod limit;
pub mod missing_agents;
mod past_costs;
pub mod past_search;
pub mod points;
mod ranking;
mod scope;
mod tally;
pub mod tools;
mod whereabouts;

pub use group::{DailySums, Grouping, Report, Row, Subject};
pub use past_costs::past_costs;
pub use ranking::{Ranking, SortKey};
pub use scope::{PlacedThread, Scope, Selection, last_part};
pub use tally::{Amount, Cost, Share, Sums, Tally};
