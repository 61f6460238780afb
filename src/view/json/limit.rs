//! What `pw limit --json` prints.

use std::collections::HashMap;

use serde::Serialize;

use super::instant;
use crate::model::limits::fit::Estimate;
use crate::model::limits::work::FAMILIES;
use crate::model::report::limit::LimitReport;

#[derive(Serialize)]
pub struct Limits<'a> {
    windows: Vec<Limit<'a>>,
}

#[derive(Serialize)]
struct Limit<'a> {
    name: &'a str,
    used_percent: f64,
    resets_at: Option<String>,
    runs_out_at: Option<String>,
    has_renewed: bool,
    first_read_at: Option<String>,
    last_read_at: Option<String>,
    fell_from_percent: Option<f64>,
    usd_per_point: Option<f64>,
    usd_per_point_before: Option<f64>,
    read_weight: Option<f64>,
    read_weight_range: Option<[f64; 2]>,
    family_weights: Vec<FamilyWeight>,
    evidence_points: f64,
    rate_change: Option<RateChange>,
    conversations: Vec<Conversation<'a>>,
    elsewhere_points: f64,
    unseen_points: f64,
    agents_points: f64,
    cache_misses_points: f64,
    long_context_points: f64,
    scheduled_points: f64,
    avoidable_points: Option<f64>,
}

#[derive(Serialize)]
struct Conversation<'a> {
    session_id: &'a str,
    title: Option<&'a str>,
    project: &'a str,
    points: f64,
}

#[derive(Serialize)]
struct FamilyWeight {
    family: &'static str,
    against: &'static str,
    weight: f64,
    range: [f64; 2],
}

#[derive(Serialize)]
struct RateChange {
    since: Option<String>,
    /// The same work takes this many times the points.
    factor: f64,
}

impl<'a> Limits<'a> {
    pub fn new(reports: &'a [LimitReport], titles: &'a HashMap<String, String>) -> Self {
        Self { windows: reports.iter().map(|report| Limit::new(report, titles)).collect() }
    }
}

impl<'a> Limit<'a> {
    fn new(report: &'a LimitReport, titles: &'a HashMap<String, String>) -> Self {
        let LimitReport { period, fit, parts, .. } = report;
        let conversations = report.conversations.iter().map(|one| Conversation {
            session_id: &one.session,
            title: titles.get(&one.session).map(String::as_str),
            project: &one.project,
            points: tidy(one.points),
        });
        let family_weights = fit.families.iter().map(|(family, weight)| FamilyWeight {
            family: FAMILIES[*family],
            against: FAMILIES[fit.main_family],
            weight: tidy(weight.value),
            range: range(weight),
        });
        Self {
            name: report.window.key(),
            used_percent: period.used,
            resets_at: period.resets_at.and_then(instant),
            runs_out_at: report.runs_out_at.and_then(instant),
            has_renewed: !report.is_present,
            first_read_at: instant(period.first_read_at),
            last_read_at: instant(period.last_read_at),
            fell_from_percent: period.fell_from,
            usd_per_point: report.usd_per_point.map(tidy),
            usd_per_point_before: report.usd_per_point_before.map(tidy),
            read_weight: fit.read.map(|read| tidy(read.value)),
            read_weight_range: fit.read.as_ref().map(range),
            family_weights: family_weights.collect(),
            evidence_points: tidy(fit.evidence),
            rate_change: fit.shift.map(|shift| RateChange { since: instant(shift.at), factor: tidy(shift.factor) }),
            conversations: conversations.collect(),
            elsewhere_points: tidy(report.elsewhere),
            unseen_points: period.unseen,
            agents_points: tidy(parts.agents),
            cache_misses_points: tidy(parts.misses),
            long_context_points: tidy(parts.long_context),
            scheduled_points: tidy(parts.scheduled),
            avoidable_points: report.avoidable.map(tidy),
        }
    }
}

fn range(weight: &Estimate) -> [f64; 2] {
    [weight.low, weight.high].map(tidy)
}

/// Without the last digits that sums of floats leave, and without a negative zero.
pub fn tidy(figure: f64) -> f64 {
    (figure * 1e6).round() / 1e6 + 0.0
}
