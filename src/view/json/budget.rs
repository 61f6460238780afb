//! `pw budget --json`

use serde::Serialize;

use super::{dollars, instant};
use crate::model::budget::economy;
use crate::model::settings::budget::{CapScope, Unit};
use crate::view::budget_overview::Overview;

#[derive(Serialize)]
pub struct Budget {
    economy_at: Option<f64>,
    agent_usd: Option<f64>,
    session_usd: Option<f64>,
    day_usd: Option<f64>,
    agent_points: Option<f64>,
    session_points: Option<f64>,
    day_points: Option<f64>,
    at_cap: &'static str,
    economy: Economy,
    today_usd: serde_json::Value,
    today_points: Option<f64>,
    allowance: Option<Allowance>,
    /// What `--check` goes by.
    is_spent: bool,
    sessions: Vec<Session>,
}

#[derive(Serialize)]
struct Economy {
    is_on: bool,
    until: Option<String>,
    threshold: Option<u64>,
}

#[derive(Serialize)]
struct Allowance {
    percent_left: f64,
    renews_at: Option<String>,
    percent_a_day: f64,
    percent_today: Option<f64>,
}

#[derive(Serialize)]
struct Session {
    session_id: String,
    name: String,
    pid: u32,
    is_stopped: bool,
    /// False with no plugin, or with an older pw.
    can_stop: bool,
    caps: Vec<Cap>,
}

#[derive(Serialize)]
struct Cap {
    scope: CapScope,
    unit: Unit,
    spent: f64,
    cap: f64,
    in_force: f64,
}

impl Budget {
    pub fn new(overview: &Overview) -> Self {
        let (settings, now) = (&overview.budget, overview.now);
        let economy = economy::Economy::at(settings, &overview.limits, now);
        let allowance = overview.allowance.as_ref().map(|allowance| Allowance {
            percent_left: allowance.left,
            renews_at: instant(now + allowance.renews_in),
            percent_a_day: allowance.per_day,
            percent_today: allowance.today,
        });
        let mut sessions = Vec::new();
        for card in &overview.sessions {
            let caps = card.caps.iter().map(|used| Cap {
                scope: used.scope,
                unit: used.unit,
                spent: used.spent,
                cap: used.cap,
                in_force: used.in_force(),
            });
            sessions.push(Session {
                session_id: card.session_id.clone(),
                name: card.name().to_owned(),
                pid: card.host,
                is_stopped: card.is_stopped,
                can_stop: card.can_stop == Some(true),
                caps: caps.collect(),
            });
        }
        Self {
            economy_at: settings.economy_at,
            agent_usd: settings.agent_usd,
            session_usd: settings.session_usd,
            day_usd: settings.day_usd,
            agent_points: settings.agent_points,
            session_points: settings.session_points,
            day_points: settings.day_points,
            at_cap: if settings.stops { "stop" } else { "warn" },
            economy: Economy {
                is_on: economy.is_some(),
                until: economy.and_then(|economy| instant(economy.until?)),
                threshold: settings.economy_threshold,
            },
            today_usd: dollars(overview.today_usd),
            today_points: overview.today_points,
            allowance,
            is_spent: !overview.spent_caps.is_empty(),
            sessions,
        }
    }
}
