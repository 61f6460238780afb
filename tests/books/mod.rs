//! One set of books: every view gives a conversation the same cost, misses, parts and folder.

mod day;
mod generated;
mod journals;
mod life;
mod real_host;

use pw::model::live::card::Card;
use serde_json::Value;

use crate::harness::Desk;

/// Far below the price of a request.
const ROUNDING: f64 = 0.00002;

fn is_near(figure: &Value, usd: f64) -> bool {
    figure.as_f64().is_some_and(|figure| (figure - usd).abs() < ROUNDING)
}

#[track_caller]
fn assert_near(what: &str, figure: &Value, usd: f64) {
    assert!(is_near(figure, usd), "{what} has {figure}, not {usd}");
}

/// The row of a JSON array that has this session id, under either spelling of the key.
fn row_of(rows: &Value, session: &str) -> Value {
    let is_its = |row: &&Value| row["session_id"] == session || row["sessionId"] == session;
    rows.as_array().into_iter().flatten().find(is_its).cloned().unwrap_or_default()
}

/// What the band is drawn from, and the caps write to.
fn card_of(desk: &Desk, session: &str) -> Option<Card> {
    pw::store::live::cards(&desk.paths()).into_iter().find(|card| card.session_id == session)
}

/// A zone in which it is now a little after `hour` o'clock, so that no test meets midnight.
fn zone_at(hour: i64) -> String {
    let utc_hour = pw::os::system::now() / 3_600_000 % 24;
    format!("<HERE>{}", utc_hour - hour)
}
