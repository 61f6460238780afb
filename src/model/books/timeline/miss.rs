//! Requests that paid to write again what the cache had held, and why.

use super::reason::{Cause, Reason};
use super::{Detail, Request, RequestKind};
use crate::model::Millis;
use crate::model::pricing::prices::{Price, short_name};
use crate::model::pricing::usage::Usage;
use crate::text::{Lang, one_line};

/// A smaller loss is the usual wear at the cache's end. It must also be a twentieth of the context.
const LEAST_TOKENS: u64 = 2000;
/// The requests among which one that wrote to the cache is looked for. Behind a gateway with no cache, none has.
const LOOKS_BACK: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct Miss {
    /// The request's place in its timeline.
    pub index: usize,
    pub at: Millis,
    pub cause: Cause,
    pub reason: Reason,
    /// The tools that were loaded, if that is the reason.
    pub tools: Vec<String>,
    /// What was written again.
    pub tokens: u64,
    /// The time since the cache was last used.
    pub pause: Millis,
}

impl Miss {
    /// Its reason, with the tools that were loaded. Their names are foreign text.
    pub fn name(&self, lang: Lang) -> String {
        with_tools(self.reason.name(lang), &self.tools)
    }

    /// The lost tokens at the price at which `request` wrote, less what reading them would have cost.
    pub fn usd(&self, request: &Request, price: Price) -> f64 {
        let share = self.tokens as f64 / request.usage.write as f64;
        let as_read = price.dollars(Usage { read: self.tokens, ..Usage::default() }, request.tariff());
        (request.dollars(price).write * share - as_read.read).max(0.0)
    }
}

/// How long the cache lasts after these requests. `None` if none of the recent ones wrote to it.
pub fn lifetime(timeline: &[Request]) -> Option<Millis> {
    let recent = timeline.iter().rev().take(LOOKS_BACK).filter(|request| request.is_reply());
    recent.map(Request::usage_as_made).find(|usage| usage.write > 0).map(Usage::cache_lifetime)
}

/// `tool loaded (Monitor, WebFetch)`, or the name alone if there are no tools.
pub fn with_tools(name: &str, tools: &[impl AsRef<str>]) -> String {
    const MOST_NAMED: usize = 3;
    if tools.is_empty() {
        return name.to_owned();
    }
    let named: Vec<String> = tools.iter().take(MOST_NAMED).map(|tool| one_line(tool.as_ref())).collect();
    format!("{name} ({}{})", named.join(", "), if tools.len() > MOST_NAMED { "…" } else { "" })
}

pub fn misses(timeline: &[Request]) -> impl Iterator<Item = Miss> {
    (0..timeline.len()).filter_map(|index| miss_at(timeline, index))
}

/// The miss that the request at `index` was, if it was one.
pub fn miss_at(timeline: &[Request], index: usize) -> Option<Miss> {
    miss_told(timeline, index, None)
}

/// The same, with a cause that Claude Code has just told. One that is on record comes first.
pub fn miss_told(timeline: &[Request], index: usize, told: Option<Cause>) -> Option<Miss> {
    let request = timeline.get(index).filter(|request| request.is_reply() && request.usage.write >= LEAST_TOKENS)?;
    let previous_index = timeline[..index].iter().rposition(Request::is_reply)?;
    let previous = &timeline[previous_index];
    let may_follow_compaction = request.detail == Detail::Counts && request.context < previous.context;
    if request.lead_up.is_after_compaction || may_follow_compaction {
        return None;
    }
    // A reply of several passes counts the same tokens in each.
    let left = previous.usage_as_made();
    let cached = left.write.saturating_add(left.read).min(previous.context);
    let tokens = cached.saturating_sub(request.usage.read).min(request.usage.write);
    if tokens < LEAST_TOKENS || tokens.saturating_mul(20) < previous.context {
        return None;
    }
    let ping = timeline[previous_index..index].iter().rfind(|between| between.kind == RequestKind::Ping);
    let pause = (request.at - ping.unwrap_or(previous).at).max(0);
    let lifetime = lifetime(&timeline[..index]).unwrap_or(request.usage.cache_lifetime());
    let happened = changes_on_record(previous, request, pause > lifetime);
    let (cause, reason) = Reason::choose(happened, request.lead_up.told_cause.or(told));
    let tools = if reason == Reason::ToolLoaded { request.lead_up.tools_loaded().to_vec() } else { Vec::new() };
    Some(Miss { index, at: request.at, cause, reason, tools, tokens, pause })
}

/// What happened between two replies that can lose the cache, with the surest to lose it first.
fn changes_on_record(previous: &Request, request: &Request, has_expired: bool) -> impl Iterator<Item = Reason> {
    let (before, now, lead_up) = (&previous.setup, &request.setup, &request.lead_up);
    let differ = |a: &Option<String>, b: &Option<String>| a.is_some() && b.is_some() && a != b;
    let changes = [
        (Reason::Model, before.model != now.model && short_name(&before.model) != short_name(&now.model)),
        (Reason::Effort, differ(&before.effort, &now.effort)),
        (Reason::Expired, has_expired),
        (Reason::Upgrade, differ(&before.version, &now.version)),
        (Reason::FastMode, previous.surcharges.is_fast != request.surcharges.is_fast),
        (Reason::Rewind, lead_up.rewound_to.is_some()),
        (Reason::Microcompaction, lead_up.is_after_microcompaction),
        (Reason::ToolLoaded, !lead_up.tools_loaded().is_empty()),
        // A fork's first request is made as a resume's is.
        (Reason::Resume, lead_up.is_after_resume || (previous.is_inherited && !request.is_inherited)),
        (Reason::Shrunk, request.context < previous.context),
    ];
    changes.into_iter().filter(|(_, happened)| *happened).map(|(reason, _)| reason)
}
