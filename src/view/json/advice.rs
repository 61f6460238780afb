//! `pw advise --json`.

use serde::Serialize;

use super::instant;
use super::limit::tidy;
use crate::model::advice::{Advice, Change, Effect, Levers, Outcome, ProjectStart, Row};
use crate::model::saving::tools::{Moved, ToolFit};
use crate::model::settings::Settings;
use crate::text::Lang;
use crate::view::advice::{Undone, lifetime_key, lifetime_value, notes, sentences, way_back_from};

#[derive(Serialize)]
pub struct AdviceJson {
    since: Option<String>,
    until: Option<String>,
    conversations: usize,
    requests: usize,
    unpriced_requests: usize,
    requests_without_detail: usize,
    recorded_usd: f64,
    saved_usd: Option<f64>,
    results: Vec<ResultJson>,
    current_usd: f64,
    keeper_switched_usd: f64,
    together_usd: f64,
    together_saves_points: Option<f64>,
    thresholds: Vec<ThresholdJson>,
    breaks: Vec<BreakJson>,
    advice: Vec<SuggestionJson>,
    notes: Vec<String>,
    starts: Vec<StartJson>,
    assumptions: Assumptions,
}

#[derive(Serialize)]
struct ResultJson {
    names: Vec<&'static str>,
    since: Option<String>,
    until: Option<String>,
    changed_at: Option<String>,
    requests: usize,
    cost_usd: f64,
    without_usd: Option<f64>,
    saved_usd: Option<f64>,
    foretold_usd: Option<f64>,
    counted: ChargesJson,
}

#[derive(Serialize)]
struct ChargesJson {
    compactions: usize,
    compactions_usd: f64,
    read_again_usd: f64,
    pings: usize,
    wasted_pings: usize,
    pings_usd: f64,
    tools_loaded: usize,
    tools_loaded_usd: f64,
}

#[derive(Serialize)]
struct ThresholdJson {
    threshold: u64,
    #[serde(flatten)]
    outcome: OutcomeJson,
}

#[derive(Serialize)]
struct BreakJson {
    break_at: u64,
    #[serde(flatten)]
    outcome: OutcomeJson,
}

#[derive(Serialize)]
struct OutcomeJson {
    cost_usd: f64,
    compactions: usize,
    interruptions: usize,
}

#[derive(Serialize)]
struct SuggestionJson {
    number: usize,
    #[serde(flatten)]
    change: ChangeJson,
    #[serde(flatten)]
    moves: Option<ToolsJson>,
    saves_usd: f64,
    saves_points: Option<f64>,
    compactions: usize,
    interruptions: usize,
    pings: usize,
    wasted_pings: usize,
    title: String,
    detail: String,
}

#[derive(Serialize)]
#[serde(tag = "name", rename_all = "snake_case")]
enum ChangeJson {
    Threshold { threshold: u64 },
    Breaks { break_at: u64 },
    Tools { fit_tools: bool },
    Keeper { keep_cache: bool },
    CacheLifetime { setting: &'static str, lifetime: &'static str },
    Routes { agent_type: String, model: &'static str },
    Start { project: String, tokens: u64 },
}

#[derive(Serialize)]
struct ToolsJson {
    tokens: i64,
    hidden: Vec<Part>,
    fronted: Vec<Part>,
    skills: Vec<Part>,
}

#[derive(Serialize)]
struct StartJson {
    project: String,
    tokens: u64,
    cost_usd: f64,
    parts: Vec<Part>,
}

#[derive(Serialize)]
struct Part {
    name: String,
    tokens: u64,
}

#[derive(Serialize)]
struct Assumptions {
    compactions_seen: usize,
    summary_tokens: u64,
    tokens_left: i64,
    tokens_read_back: u64,
    compacts_when_idle: bool,
}

#[derive(Serialize)]
pub struct AppliedJson {
    applied: Vec<ChangeJson>,
    not_applied: Vec<ChangeJson>,
    undo: Vec<String>,
}

#[derive(Serialize)]
pub struct UndoneJson {
    undone: Vec<SettingJson>,
    changed_since: Vec<SettingJson>,
}

#[derive(Serialize)]
struct SettingJson {
    name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_type: Option<String>,
}

pub fn advice(advice: &Advice, lang: Lang) -> AdviceJson {
    let (recorded, habits) = (advice.recorded, &advice.habits);
    let mut suggestions = Vec::new();
    for (one, sentence) in advice.suggestions.iter().zip(sentences(advice, lang)) {
        suggestions.push(SuggestionJson {
            number: suggestions.len() + 1,
            change: change(&one.change),
            moves: advice.tool_fit.as_ref().filter(|_| one.change == Change::Tools(true)).map(tools),
            saves_usd: usd(one.saves_usd),
            saves_points: advice.points.as_ref().map(|points| tidy(points.saved[suggestions.len()])),
            compactions: one.outcome.compactions,
            interruptions: one.outcome.interruptions,
            pings: one.outcome.pings,
            wasted_pings: one.outcome.wasted_pings,
            title: sentence.title,
            detail: sentence.detail,
        });
    }
    let threshold = |row: &Row| ThresholdJson { threshold: row.tokens, outcome: outcome(row.outcome) };
    let at_breaks = |row: &Row| BreakJson { break_at: row.tokens, outcome: outcome(row.outcome) };
    AdviceJson {
        since: instant(advice.times.start),
        until: instant(advice.times.end),
        conversations: recorded.conversations,
        requests: recorded.requests,
        unpriced_requests: recorded.unpriced,
        requests_without_detail: recorded.without_detail,
        recorded_usd: usd(recorded.usd),
        saved_usd: (!advice.proof.is_withheld).then_some(usd(advice.proof.saved_usd)),
        results: advice.proof.effects.iter().map(result).collect(),
        current_usd: usd(advice.current.usd),
        keeper_switched_usd: usd(advice.keeper_switched_usd),
        together_usd: usd(advice.together.usd),
        together_saves_points: advice.points.as_ref().map(|points| tidy(points.saved_together)),
        thresholds: advice.thresholds.iter().map(threshold).collect(),
        breaks: advice.breaks.iter().map(at_breaks).collect(),
        advice: suggestions,
        notes: notes(advice, lang),
        starts: advice.starts.iter().map(start).collect(),
        assumptions: Assumptions {
            compactions_seen: habits.compactions_seen,
            summary_tokens: habits.summary_tokens,
            tokens_left: habits.left,
            tokens_read_back: habits.read_back.in_all(),
            compacts_when_idle: habits.pauses.compacts_when_idle,
        },
    }
}

pub fn applied(changes: &[&Change], before: &Settings) -> AppliedJson {
    let those =
        |are_own| changes.iter().filter(|one| one.lever().is_some() == are_own).map(|one| change(one)).collect();
    let undo = changes.iter().filter_map(|one| way_back_from(one, &Levers::of(before))).collect();
    AppliedJson { applied: those(true), not_applied: those(false), undo }
}

pub fn undone(all: &[Undone]) -> UndoneJson {
    let setting = |one: &Undone| SettingJson { name: one.lever.name(), agent_type: one.agent_type.clone() };
    let those = |are_restored| all.iter().filter(|one| one.is_restored == are_restored).map(setting).collect();
    UndoneJson { undone: those(true), changed_since: those(false) }
}

fn result(effect: &Effect) -> ResultJson {
    let charges = effect.charges;
    ResultJson {
        names: effect.changes.iter().map(|change| change.lever.name()).collect(),
        since: instant(effect.since),
        until: effect.until.and_then(instant),
        changed_at: instant(effect.changed_at),
        requests: effect.requests,
        cost_usd: usd(effect.cost_usd),
        without_usd: effect.without_usd().map(usd),
        saved_usd: effect.saved_usd.map(usd),
        foretold_usd: effect.foretold_usd().map(usd),
        counted: ChargesJson {
            compactions: charges.compactions,
            compactions_usd: usd(charges.compactions_usd),
            read_again_usd: usd(charges.read_again_usd),
            pings: charges.pings,
            wasted_pings: charges.wasted_pings,
            pings_usd: usd(charges.pings_usd),
            tools_loaded: charges.tools_loaded,
            tools_loaded_usd: usd(charges.tools_loaded_usd),
        },
    }
}

fn change(change: &Change) -> ChangeJson {
    match change.clone() {
        Change::Threshold(threshold) => ChangeJson::Threshold { threshold },
        Change::Breaks(rule) => ChangeJson::Breaks { break_at: rule.map_or(0, |rule| rule.from) },
        Change::Tools(fit_tools) => ChangeJson::Tools { fit_tools },
        Change::Keeper(keep_cache) => ChangeJson::Keeper { keep_cache },
        Change::CacheLifetime { of_agents, lifetime } => {
            ChangeJson::CacheLifetime { setting: lifetime_key(of_agents), lifetime: lifetime_value(lifetime) }
        }
        Change::Route { agent_type, model } => ChangeJson::Routes { agent_type, model },
        Change::Start { project, tokens } => ChangeJson::Start { project, tokens },
    }
}

fn outcome(outcome: Outcome) -> OutcomeJson {
    OutcomeJson { cost_usd: usd(outcome.usd), compactions: outcome.compactions, interruptions: outcome.interruptions }
}

fn tools(fit: &ToolFit) -> ToolsJson {
    let part = |tool: &Moved| Part { name: tool.name.clone(), tokens: tool.tokens };
    ToolsJson {
        tokens: fit.tokens_saved(),
        hidden: fit.hidden.iter().map(part).collect(),
        fronted: fit.fronted.iter().map(part).collect(),
        skills: fit.skills.iter().map(|skill| Part { name: skill.name.clone(), tokens: skill.tokens }).collect(),
    }
}

fn start(start: &ProjectStart) -> StartJson {
    let parts = start.parts.iter().map(|(name, tokens)| Part { name: name.clone(), tokens: *tokens }).collect();
    StartJson { project: start.project.clone(), tokens: start.tokens, cost_usd: usd(start.usd), parts }
}

fn usd(usd: f64) -> f64 {
    crate::view::json::dollars(Some(usd)).as_f64().unwrap_or_default()
}
