//! Choosing each tool's place by what either place would have cost.

use std::collections::{BTreeMap, BTreeSet};

use super::{MISS_AFTER_LOAD, Moved, Offer, PERIOD, SEARCH, ShortSkill, ToolFit};
use crate::model::Millis;
use crate::model::books::cache::CachePrices;
use crate::model::books::timeline::{Detail, Request, Source};
use crate::model::books::usage_log::ThreadLog;
use crate::model::pricing::prices::{Price, PriceCache, Prices};
use crate::model::sorting::Sorting;

/// The last is how `claude -p` answers to a schema.
const ALWAYS_STAY: [&str; 11] =
    ["Read", "Write", "Edit", "Glob", "Grep", "Bash", "Agent", "Task", "Skill", SEARCH, "StructuredOutput"];
const LEAST_CONVERSATIONS: usize = 10;
/// A tool is almost never called if at most one conversation in so many calls it.
const ALMOST_NEVER: usize = 20;
/// A tool that fewer conversations loaded is not loaded often, whatever that cost.
const OFTEN: usize = 3;

/// How tools and skills were used, in one conversation or in several added up.
#[derive(Clone, Debug, Default)]
pub struct ToolUse {
    conversations: usize,
    /// What a token at the start of the main threads cost, over all their requests.
    usd_per_token: f64,
    tools: BTreeMap<String, OneTool>,
    pub skills: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default)]
struct OneTool {
    /// Those that used it.
    conversations: usize,
    /// Their part of [`ToolUse::usd_per_token`]. They carry the tool wherever it starts.
    usd_per_token: f64,
    /// What loading it in each thread that used it is expected to cost.
    loads_usd: f64,
}

impl ToolUse {
    /// Tools count from `since` on, and skills whenever they were used.
    pub fn of_conversation<'a>(threads: impl Iterator<Item = &'a ThreadLog>, prices: &Prices, since: Millis) -> Self {
        let (mut all, mut prices) = (Self::default(), PriceCache::new(prices));
        for thread in threads {
            let mut used = BTreeSet::new();
            for (index, request) in thread.requests.iter().enumerate() {
                all.skills.extend(request.lead_up.skills_used().iter().cloned());
                if request.at < since
                    || !request.is_reply()
                    || request.detail == Detail::Counts
                    || request.usage.is_empty()
                {
                    continue;
                }
                let price = prices.of(&request.setup.model);
                all.conversations = 1;
                if thread.agent.is_none() {
                    all.usd_per_token += price.map_or(0.0, |price| usd_per_first_token(request, price));
                }
                for tool in tools_before(request).filter(|tool| used.insert(*tool)) {
                    let load = price
                        .map(|price| load_usd(request.context, CachePrices::after(&thread.requests[..=index], price)));
                    all.tools.entry(tool.to_owned()).or_default().loads_usd += load.unwrap_or_default();
                }
            }
        }
        for tool in all.tools.values_mut() {
            (tool.conversations, tool.usd_per_token) = (1, all.usd_per_token);
        }
        all
    }

    pub fn add(&mut self, other: Self) {
        self.conversations += other.conversations;
        self.usd_per_token += other.usd_per_token;
        self.skills.extend(other.skills);
        for (name, theirs) in other.tools {
            let ours = self.tools.entry(name).or_default();
            ours.conversations += theirs.conversations;
            ours.usd_per_token += theirs.usd_per_token;
            ours.loads_usd += theirs.loads_usd;
        }
    }
}

/// Where each tool would best stand, wherever Claude Code puts it. `None` with too few conversations to tell.
pub fn choose(used: &ToolUse, offer: &Offer, now: Millis) -> Option<ToolFit> {
    if used.conversations < LEAST_CONVERSATIONS {
        return None;
    }
    let mut fit = ToolFit::default();
    let names: BTreeSet<&str> = offer.tool_names().chain(used.tools.keys().map(String::as_str)).collect();
    for name in names.into_iter().filter(|name| may_move(name)) {
        let (tool, tokens) = (used.tools.get(name).copied().unwrap_or_default(), offer.tokens_of(name));
        let carried_usd = tokens as f64 * (used.usd_per_token - tool.usd_per_token);
        let is_rare = tool.conversations * ALMOST_NEVER <= used.conversations;
        // A model reaches less readily for a tool that it cannot see, so one that it does use must pay twice over.
        if tool.conversations == 0 || (is_rare && carried_usd > 2.0 * tool.loads_usd) {
            fit.hidden.push(Moved { name: name.to_owned(), tokens });
        } else if tool.conversations >= OFTEN && tool.loads_usd > carried_usd {
            fit.fronted.push(Moved { name: name.to_owned(), tokens });
        }
    }
    for (&digest, skill) in &offer.skills {
        let is_unused = !offer.used_skills.iter().any(|used| is_same_skill(used, &skill.name));
        if is_unused && now - skill.first_seen >= PERIOD && skill.tokens > 0 {
            fit.skills.push(ShortSkill { name: skill.name.clone(), tokens: skill.tokens, digest });
        }
    }
    fit.skills.sort_with(|one, other| one.name.cmp(&other.name));
    Some(fit)
}

/// A load takes a request, and may lose the cache.
fn load_usd(context: u64, prices: CachePrices) -> f64 {
    prices.read(context) + MISS_AFTER_LOAD * (prices.write(context) - prices.read(context))
}

/// Tools come first in a request, so they are read from the cache if anything is.
fn usd_per_first_token(request: &Request, price: Price) -> f64 {
    let (dollars, usage) = (request.dollars(price), request.usage);
    if usage.read > 0 {
        dollars.read / usage.read as f64
    } else {
        (dollars.write + dollars.input) / usage.context().max(1) as f64
    }
}

/// The tools that were loaded or called since the request before.
fn tools_before(request: &Request) -> impl Iterator<Item = &str> {
    let called = request.lead_up.added.iter().filter_map(|added| match &added.source {
        Source::Tool(name) => Some(&**name),
        _ => None,
    });
    request.lead_up.tools_loaded().iter().map(String::as_str).chain(called)
}

fn may_move(tool: &str) -> bool {
    !ALWAYS_STAY.contains(&tool) && !tool.starts_with("mcp__")
}

/// A plugin's skill is listed as `plugin:name`, and may be called by its name alone.
fn is_same_skill(used: &str, listed: &str) -> bool {
    used.rsplit(':').next() == listed.rsplit(':').next()
}
