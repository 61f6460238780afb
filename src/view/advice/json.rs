//! `pw advise --json`. Scripts rely on these keys: one may be added, but none may change.

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use super::words::{lifetime_key, lifetime_value, notes, sentences};
use crate::model::advice::{Advice, Change, ProjectStart, ThresholdCost};
use crate::text::Lang;
use crate::view::json::dollars;

pub fn json(advice: &Advice, lang: Lang) -> Value {
    let (recorded, habits, usd) = (advice.recorded, &advice.habits, |usd| dollars(Some(usd)));
    let suggestions =
        advice.suggestions.iter().zip(sentences(advice, lang)).zip(1..).map(|((one, sentence), number)| {
            let mut entry = change(&one.change);
            entry["number"] = json!(number);
            entry["saves_usd"] = usd(one.saves_usd);
            entry["compactions"] = json!(one.outcome.compactions);
            entry["pings"] = json!(one.outcome.pings);
            entry["wasted_pings"] = json!(one.outcome.wasted_pings);
            entry["title"] = json!(sentence.title);
            entry["detail"] = json!(sentence.detail);
            entry
        });
    json!({
        "since": DateTime::from_timestamp_millis(advice.since).map(|at| at.to_rfc3339_opts(SecondsFormat::Secs, true)),
        "conversations": recorded.conversations,
        "requests": recorded.requests,
        "unpriced_requests": recorded.unpriced,
        "requests_without_detail": recorded.without_detail,
        "recorded_usd": usd(recorded.usd),
        "current_usd": usd(advice.current.usd),
        "keeper_switched_usd": usd(advice.keeper_switched_usd),
        "together_usd": usd(advice.together.usd),
        "thresholds": Value::from_iter(advice.thresholds.iter().map(threshold)),
        "advice": Value::from_iter(suggestions),
        "notes": notes(advice, lang),
        "starts": Value::from_iter(advice.starts.iter().map(start)),
        "assumptions": {
            "compactions_seen": habits.compactions_seen,
            "summary_tokens": habits.summary_tokens,
            "tokens_left": habits.left,
            "tokens_read_back": habits.read_back_in_all(),
            "compacts_when_idle": habits.compacts_when_idle,
        },
    })
}

pub fn applied_json(changes: &[&Change], undo: &[String]) -> Value {
    let those = |are_own| {
        Value::from_iter(changes.iter().filter(|one| one.is_a_setting_of_pw() == are_own).map(|one| change(one)))
    };
    json!({"applied": those(true), "not_applied": those(false), "undo": undo})
}

fn change(change: &Change) -> Value {
    let mut entry = match change {
        Change::Threshold(tokens) => json!({"threshold": tokens}),
        Change::Keeper(is_on) => json!({"keep_cache": is_on}),
        Change::CacheLifetime { of_agents, lifetime } => {
            json!({"setting": lifetime_key(*of_agents), "lifetime": lifetime_value(*lifetime)})
        }
        Change::Route { agent_type, model } => json!({"agent_type": agent_type, "model": model}),
        Change::Start { project, tokens } => json!({"project": project, "tokens": tokens}),
    };
    entry["name"] = json!(change.name());
    entry
}

fn threshold(row: &ThresholdCost) -> Value {
    json!({"threshold": row.threshold, "cost_usd": dollars(Some(row.cost_usd)), "compactions": row.compactions})
}

fn start(start: &ProjectStart) -> Value {
    let parts = start.parts.iter().map(|(name, tokens)| json!({"name": name, "tokens": tokens}));
    json!({"project": start.project, "tokens": start.tokens, "cost_usd": dollars(Some(start.usd)), "parts": Value::from_iter(parts)})
}
