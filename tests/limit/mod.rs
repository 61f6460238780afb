//! `pw limit`, and points wherever else they are shown.

mod real_host;
mod record;

use serde_json::Value;

use crate::harness::Desk;

fn english() -> Desk {
    Desk::builder().env("PW_LANG", "en").build()
}

/// A limit from `pw limit --json`, whose rows must add up to its figure with none below zero.
#[track_caller]
fn limit(desk: &Desk, args: &[&str]) -> Value {
    let limit = desk.pw_json(&[&["limit", "--json"], args].concat())["windows"][0].clone();
    if !limit.is_null() {
        let conversations = limit["conversations"].as_array().unwrap().iter().map(|one| &one["points"]);
        let rows: Vec<f64> =
            conversations.chain([&limit["elsewhere_points"], &limit["unseen_points"]]).map(figure).collect();
        assert!(rows.iter().all(|points| *points >= 0.0), "{limit:#}");
        assert!((rows.iter().sum::<f64>() - figure(&limit["used_percent"])).abs() < 1e-4, "{limit:#}");
    }
    limit
}

#[track_caller]
fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

fn points_of(limit: &Value, session: &str) -> f64 {
    let mut conversations = limit["conversations"].as_array().unwrap().iter();
    conversations.find(|one| one["session_id"] == session).map_or(0.0, |one| figure(&one["points"]))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64, limit: &Value) {
    assert!((found - expected).abs() <= within, "{found} is not {expected} ± {within} in {limit:#}");
}
