//! What pw prints as JSON, as types. Scripts rely on these keys: one may be added, but none may change.
//! Instants are RFC 3339 in UTC, durations are whole seconds, and what is not known is `null`.

pub mod advice;
pub mod blocks;
pub mod budget;
pub mod groups;
pub mod limit;
pub mod report;
mod resume;
mod sessions;
mod show;
#[cfg(test)]
mod tests;
pub mod why;

use chrono::{DateTime, SecondsFormat};
pub use resume::past_conversations;
use serde::Serialize;
use serde_json::Value;
pub use sessions::sessions;
pub use show::session;

use crate::model::{Millis, SECOND};

/// With its keys in alphabetical order, as they are printed.
pub fn value(output: impl Serialize) -> Value {
    serde_json::to_value(output).expect("an output's keys are strings")
}

pub fn instant(at: Millis) -> Option<String> {
    Some(DateTime::from_timestamp_millis(at)?.to_rfc3339_opts(SecondsFormat::Secs, true))
}

fn seconds(millis: Millis) -> Millis {
    millis.max(0) / SECOND
}

/// Dollars, rounded far below the price of a token, so that 6.8 is not written 6.800000000000001.
pub fn rounded(usd: f64) -> f64 {
    (usd * 1e10).round() / 1e10
}

pub fn dollars(usd: Option<f64>) -> Value {
    usd.map(rounded).into()
}
