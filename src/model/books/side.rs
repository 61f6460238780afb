//! Side requests: what Claude Code's [`Totals`] hold beyond the requests on record, such as the request behind a web
//! search, or a compaction that the plugin was not told of. They are worked out whenever they are needed, live and in
//! reports, and never stored. Where the record leaves a doubt, they come out too small and never too large.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::timeline::{Detail, LeadUp, Request, RequestKind, Setup, Source};
use super::totals::Totals;
use super::usage_log::ThreadLog;
use crate::model::pricing::prices::{PriceCache, Prices, short_name};
use crate::model::pricing::usage::Usage;
use crate::model::sorting::Sorting;
use crate::model::{HOUR, Millis, digest};

/// The tools that send a request of their own.
const ASKING_TOOLS: [&str; 2] = ["WebSearch", "WebFetch"];
/// A reading is dated just before it is taken, so it may include a reply that is dated this much later.
const READING_TAKES: Millis = 500;
/// Less than this is rounding.
const LEAST_USD: f64 = 0.0001;
/// A longer pause separates two sittings, which may lie on different days.
const BETWEEN_SITTINGS: Millis = 4 * HOUR;

#[derive(Debug, Default)]
pub struct SideRequests {
    /// In order.
    pub requests: Vec<Request>,
    /// The record shows that one was made, and no count has it.
    pub lacks_one: bool,
}

/// Adds a conversation's side requests to its main thread, and says whether there are any. `threads` are all of its
/// threads, whole.
pub fn settle(threads: &mut [ThreadLog]) -> bool {
    let Some(main) = threads.iter().position(|thread| thread.agent.is_none() && !thread.totals.is_empty()) else {
        return false;
    };
    let agents = threads.iter().filter(|thread| thread.agent.is_some()).map(|thread| &thread.requests[..]);
    let side = SideRequests::of(&threads[main].requests, agents, &threads[main].totals).requests;
    let (main, has_any) = (&mut threads[main], !side.is_empty());
    // An export of a part of the conversation had them in place of the totals.
    main.requests.retain(|request| request.kind != RequestKind::Side);
    for request in side {
        let place = main.requests.partition_point(|known| known.order <= request.order);
        main.requests.insert(place, request);
    }
    has_any
}

/// Whether a reading in dollars may include a request of this order.
pub fn may_include(reading: &Totals, order: Millis) -> bool {
    order < reading.at.saturating_add(READING_TAKES)
}

/// Whether a side request may have been made in the lead-up to a reply.
pub fn may_follow_one(lead_up: &LeadUp) -> bool {
    lead_up.is_after_compaction || follows_an_asking_tool(lead_up)
}

fn follows_an_asking_tool(lead_up: &LeadUp) -> bool {
    let asks = |source: &Source| matches!(source, Source::Tool(name) if ASKING_TOOLS.contains(&&**name));
    lead_up.added.iter().any(|added| asks(&added.source))
}

impl SideRequests {
    /// From the timelines of a conversation's main thread and of its other threads.
    pub fn of<'a>(main: &'a [Request], others: impl Iterator<Item = &'a [Request]>, totals: &[Totals]) -> Self {
        let record = OnRecord::new(main, others);
        let mut runs = record.runs_in_tokens(totals);
        let mut counted: Vec<_> = runs.iter().filter(|run| run.is_counted).map(|run| (run.from, run.until)).collect();
        let mut requests = Vec::new();
        for reading in totals.iter().filter(|reading| !reading.has_tokens()) {
            let next_began = totals.iter().map(|other| other.since).filter(|since| *since > reading.at).min();
            let until = next_began.unwrap_or(Millis::MAX).min(reading.at.saturating_add(READING_TAKES));
            let Some(mut usd) = record.dollars_beyond(reading, until) else { continue };
            counted.push((reading.since, until));
            // What the tokens of the same runs have shown is not counted again.
            for run in runs.iter_mut() {
                let is_last = reading.at < run.until;
                if is_last || reading.since <= run.from {
                    let shown = usd.min(run.unmatched_usd);
                    (usd, run.unmatched_usd) = (usd - shown, run.unmatched_usd - shown);
                }
                if is_last {
                    break;
                }
            }
            let usage = worth(usd, &reading.model).filter(|_| usd >= LEAST_USD).unwrap_or_default();
            requests.extend(record.share_out(&reading.model, usage, reading.since, until, reading.at));
        }
        requests.extend(runs.into_iter().flat_map(|run| run.requests));
        requests.sort_on(|request| request.order);
        let is_counted = |order: Millis| counted.iter().any(|(from, until)| (*from..*until).contains(&order));
        let lacks_one = !record.occasions.iter().all(|occasion| is_counted(occasion.order));
        Self { requests, lacks_one }
    }
}

/// The work between two of the counts that Claude Code wrote as it left.
struct Run {
    from: Millis,
    /// The order of the first reply after it.
    until: Millis,
    requests: Vec<Request>,
    /// What they cost, less the part that readings in dollars have been found to hold too.
    unmatched_usd: f64,
    is_counted: bool,
}

/// Tokens under each model's short name, with the model's id.
#[derive(Clone, Default)]
struct ByModel(BTreeMap<String, (String, Usage)>);

impl ByModel {
    fn add(&mut self, model: &str, usage: Usage) {
        // Claude Code names a model with its window, and the API without.
        let id = model.split('[').next().unwrap_or_default();
        self.0.entry(short_name(model)).or_insert_with(|| (id.to_owned(), Usage::default())).1 += usage;
    }

    fn add_requests(&mut self, requests: &[&Request]) {
        for same_model in requests.chunk_by(|one, next| one.setup.model == next.setup.model) {
            self.add(&same_model[0].setup.model, same_model.iter().map(|request| request.usage).sum());
        }
    }

    fn total(&self) -> Usage {
        self.0.values().map(|(_, usage)| *usage).sum()
    }

    /// What is here and not in `known`. A gateway may answer under another model's name, so the whole is a limit too.
    fn beyond(&self, known: &Self) -> Vec<(String, Usage)> {
        let (mut left, mut beyond) = (self.total() - known.total(), Vec::new());
        for (name, (model, usage)) in &self.0 {
            let more = (*usage - known.0.get(name).map(|(_, usage)| *usage).unwrap_or_default()).at_most(left);
            left = left - more;
            beyond.push((model.clone(), more));
        }
        beyond
    }
}

/// The requests that a conversation is known to have made.
struct OnRecord<'a> {
    main: &'a [Request],
    /// Of every thread, in order.
    requests: Vec<&'a Request>,
    /// The requests just before which a side request was made.
    occasions: Vec<&'a Request>,
}

impl<'a> OnRecord<'a> {
    fn new(main: &'a [Request], others: impl Iterator<Item = &'a [Request]>) -> Self {
        let (mut requests, mut occasions) = (Vec::new(), Vec::new());
        for timeline in [main].into_iter().chain(others) {
            let mut has_summary = false;
            for request in timeline.iter().filter(|one| one.kind != RequestKind::Side && !one.usage.is_empty()) {
                requests.push(request);
                has_summary |= request.kind == RequestKind::Compaction;
                if request.is_reply() {
                    if follows_an_asking_tool(&request.lead_up) || (request.lead_up.is_after_compaction && !has_summary)
                    {
                        occasions.push(request);
                    }
                    has_summary = false;
                }
            }
        }
        requests.sort_on(|request| request.order);
        occasions.sort_on(|request| request.order);
        Self { main, requests, occasions }
    }

    fn runs_in_tokens(&self, totals: &[Totals]) -> Vec<Run> {
        let (mut runs, mut since, mut known) = (Vec::<Run>::new(), None, ByModel::default());
        let mut left_out: Vec<&Request> = Vec::new();
        for count in totals.iter().filter(|count| count.has_tokens()) {
            let is_new_count = since.replace(count.since) != Some(count.since);
            let mut from = runs.last().map_or(Millis::MIN, |run| run.until);
            if is_new_count {
                (known, from, left_out) = (ByModel::default(), count.since, Vec::new());
            }
            let later = &self.main[self.main.partition_point(|request| request.order <= count.at)..];
            let until = later.iter().find(|request| request.is_reply()).map_or(Millis::MAX, |reply| reply.order);
            let mut told = ByModel::default();
            count.by_model.iter().for_each(|(model, usage)| told.add(model, *usage));

            let made = between(&self.requests, from, until);
            let survivors = after_last_crash(made, told.total() - known.total());
            known.add_requests(survivors);
            // What looked like a crash may have been a second process, whose count has come now.
            if known.total().read != told.total().read {
                known.add_requests(&std::mem::take(&mut left_out));
            }
            if survivors.len() < made.len() {
                left_out.extend(&made[..made.len() - survivors.len()]);
                from = survivors[0].order;
            }
            // A fork's first count includes its parent's agents and side requests, of which it has no copy.
            let is_counted = !(is_new_count && self.has_inherited_since(count.since));
            let mut requests = Vec::new();
            for (model, usage) in told.beyond(&known) {
                known.add(&model, usage);
                if is_counted {
                    requests.extend(self.share_out(&model, usage, from, until, count.at));
                }
            }
            let unmatched_usd = at_claude_codes_prices(requests.iter()).unwrap_or(f64::INFINITY);
            runs.push(Run { from, until, requests, unmatched_usd, is_counted });
        }
        runs
    }

    fn has_inherited_since(&self, since: Millis) -> bool {
        let inherited = self.main.iter().take_while(|request| request.is_inherited || !request.is_reply());
        inherited.filter(|request| request.is_only_inherited()).any(|request| request.order >= since)
    }

    /// `None` if pw cannot tell what Claude Code charged for the requests on record, or a parent's may be among them.
    fn dollars_beyond(&self, reading: &Totals, until: Millis) -> Option<f64> {
        if self.has_inherited_since(reading.since) {
            return None;
        }
        let on_record = at_claude_codes_prices(between(&self.requests, reading.since, until).iter().copied())?;
        Some((reading.usd - on_record).max(0.0))
    }

    /// Totals do not say when a side request was made. It is put at the occasions for one, or else where the work was.
    fn share_out(&self, model: &str, usage: Usage, from: Millis, until: Millis, told_at: Millis) -> Vec<Request> {
        if usage.is_empty() {
            return Vec::new();
        }
        let mut moments: Vec<_> = between(&self.occasions, from, until).iter().map(|one| (one.at, one.order)).collect();
        if moments.is_empty() {
            let made = between(&self.requests, from, until);
            let sittings = made.chunk_by(|one, next| next.order - one.order < BETWEEN_SITTINGS);
            moments.extend(sittings.filter_map(|sitting| sitting.last()).map(|last| (last.at, last.order)));
        }
        if moments.is_empty() {
            moments.push((told_at, told_at));
        }
        let setup = Arc::new(Setup { model: model.to_owned(), ..Setup::default() });
        let (mut left, mut requests) = (usage, Vec::new());
        for (index, &(at, order)) in moments.iter().enumerate() {
            let usage = left.divided_by((moments.len() - index) as u64);
            left = left - usage;
            let id = digest(&format!("side {model} {from} {told_at} {index}"));
            let (kind, setup, detail) = (RequestKind::Side, setup.clone(), Detail::Sizes);
            let branch = self.branch_at(order);
            if !usage.is_empty() {
                requests.push(Request { id, at, order, kind, setup, branch, usage, detail, ..Request::default() });
            }
        }
        requests
    }

    fn branch_at(&self, order: Millis) -> Option<Arc<str>> {
        let earlier = &self.main[..self.main.partition_point(|request| request.order <= order)];
        earlier.iter().rfind(|request| request.is_reply())?.branch.clone()
    }
}

fn between<'s, 'a>(requests: &'s [&'a Request], from: Millis, until: Millis) -> &'s [&'a Request] {
    let start = requests.partition_point(|request| request.order < from);
    &requests[start..requests.partition_point(|request| request.order < until).max(start)]
}

/// A process that is killed writes no count, and the next one goes on without its requests. That shows as a count
/// that is exactly the last few requests, or exceeds them only by the searches among them, which use no cache.
fn after_last_crash<'s, 'a>(requests: &'s [&'a Request], told: Usage) -> &'s [&'a Request] {
    let all: Usage = requests.iter().map(|request| request.usage).sum();
    if (all - told).is_empty() {
        return requests;
    }
    let (mut sum, mut survivors, mut has_asked) = (Usage::default(), requests, false);
    for (index, request) in requests.iter().enumerate().rev() {
        sum += request.usage;
        if !(sum - told).is_empty() {
            break;
        }
        has_asked |= follows_an_asking_tool(&request.lead_up);
        if sum == told || (has_asked && sum.read == told.read && sum.write == told.write) {
            survivors = &requests[index..];
        }
    }
    survivors
}

/// The built-in prices are Claude Code's. `None` if a model has none.
fn at_claude_codes_prices<'a>(requests: impl Iterator<Item = &'a Request>) -> Option<f64> {
    let mut prices = PriceCache::new(&Prices::default());
    requests.map(|request| Some(request.dollars(prices.of(&request.setup.model)?).total())).sum()
}

/// Claude Code's dollars as [`Usage::worth`].
fn worth(usd: f64, model: &str) -> Option<Usage> {
    let million = Usage { worth: 1_000_000, ..Usage::default() };
    let request = Request { kind: RequestKind::Side, usage: million, ..Request::default() };
    let per_million = request.dollars(Prices::default().of(model)?).total();
    Some(Usage { worth: (usd / per_million * 1e6).round() as u64, ..Usage::default() })
}
