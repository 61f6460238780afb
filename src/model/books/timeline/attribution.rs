//! What fills a thread's context, to the token, and what each thing in it has cost to carry.
//!
//! The context is a stack of items. A request reads the bottom of it from the cache, writes the stretch above that, and
//! sends the top as plain input; each item pays for its own place in the three.

use std::collections::BTreeMap;

use super::{Added, Detail, OutputPart, OutputSizes, Request, RequestKind, RewindPoint, Source};
use crate::model::pricing::prices::Price;

/// One thing in the context.
#[derive(Clone, Debug, PartialEq)]
pub struct ContextItem {
    pub source: Source,
    pub target: Option<String>,
    pub tokens: u64,
    /// Its writing, and its share of every later request. `None` if a model had no price.
    pub usd: Option<f64>,
    /// It shared a step with others, or the context shrank into it.
    pub is_estimate: bool,
}

/// All that one source has added to a thread, whether or not it is still in the context.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Carried {
    pub count: u64,
    pub tokens: u64,
    /// What the requests that have a price paid for it.
    pub usd: f64,
    pub is_estimate: bool,
}

#[derive(Clone, Debug)]
struct Stacked {
    source: Source,
    target: Option<String>,
    /// Its place in the context, in tokens.
    start: u64,
    end: u64,
    is_estimate: bool,
    usd: f64,
    /// Dollars a token that this item and all below it owe besides. It keeps a request from visiting every item.
    owed_per_token: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Attribution {
    stack: Vec<Stacked>,
    /// The tokens of every item, and the dollars of those that have left the stack.
    totals: BTreeMap<Source, Carried>,
    /// Of the latest reply.
    output: u64,
    output_sizes: OutputSizes,
    /// How many items were on the stack at the latest request that had no price.
    unpriced: usize,
}

impl Attribution {
    /// The context of the latest reply.
    pub fn tokens(&self) -> u64 {
        self.stack.last().map_or(0, |top| top.end)
    }

    /// Takes the timeline's next request.
    pub fn push(&mut self, request: &Request, price: Option<Price>) {
        self.place(request, true);
        let Some(price) = price else {
            self.unpriced = self.stack.len();
            return;
        };
        let (dollars, usage) = (request.dollars(price), request.usage);
        // A side request reads a context of its own.
        if self.stack.is_empty() || request.kind == RequestKind::Side {
            let usd = dollars.read + dollars.write + dollars.input;
            return self.totals.entry(Source::Unknown).or_default().usd += usd;
        }
        // Pings, compactions and replies of several passes read the same items in another number of tokens.
        let scale = self.tokens() as f64 / usage.context().max(1) as f64;
        let mut start = 0.0;
        for (tokens, usd) in [(usage.read, dollars.read), (usage.write, dollars.write), (usage.input, dollars.input)] {
            let length = tokens as f64 * scale;
            if tokens > 0 {
                self.charge_below(start + length, usd / length);
                self.charge_below(start, -usd / length);
            }
            start += length;
        }
    }

    /// Takes a request that shapes the context, but whose tokens and cost are not to be counted.
    pub fn pass_over(&mut self, request: &Request) {
        self.place(request, false);
    }

    /// The latest reply's output grows after its first line.
    pub fn set_output(&mut self, output: u64, sizes: OutputSizes) {
        (self.output, self.output_sizes) = (output, sizes);
    }

    /// Drops the newest items. Which tokens went when a context shrinks is not told, and after a rewind it is these.
    pub fn shrink_to(&mut self, tokens: u64) {
        while let Some(top) = self.stack.pop_if(|top| top.start >= tokens) {
            if let Some(below) = self.stack.last_mut() {
                below.owed_per_token += top.owed_per_token;
            }
            self.totals.entry(top.source).or_default().usd +=
                top.usd + top.owed_per_token * (top.end - top.start) as f64;
        }
        if let Some(top) = self.stack.last_mut().filter(|top| top.end > tokens) {
            top.usd += top.owed_per_token * (top.end - tokens) as f64;
            (top.end, top.is_estimate) = (tokens, true);
        }
        self.unpriced = self.unpriced.min(self.stack.len());
    }

    /// What is in the context, newest first. The tokens add up to [`Self::tokens`].
    pub fn items(&self) -> impl Iterator<Item = ContextItem> {
        self.settled().map(|(index, item, usd)| ContextItem {
            source: item.source.clone(),
            target: item.target.clone(),
            tokens: item.end - item.start,
            usd: (index >= self.unpriced).then_some(usd.max(0.0)),
            is_estimate: item.is_estimate,
        })
    }

    /// Over the whole timeline. The dollars add up to its cost, less output and web searches.
    pub fn totals(&self) -> BTreeMap<Source, Carried> {
        let mut totals = self.totals.clone();
        self.settled().for_each(|(_, item, usd)| totals.entry(item.source.clone()).or_default().usd += usd);
        totals.values_mut().for_each(|total| total.usd = total.usd.max(0.0));
        totals
    }

    /// Each item from the top, with its index and its whole cost.
    fn settled(&self) -> impl Iterator<Item = (usize, &Stacked, f64)> {
        self.stack.iter().enumerate().rev().scan(0.0, |owed, (index, item)| {
            *owed += item.owed_per_token;
            Some((index, item, item.usd + *owed * (item.end - item.start) as f64))
        })
    }

    fn charge_below(&mut self, place: f64, per_token: f64) {
        let whole = self.stack.partition_point(|item| item.end as f64 <= place);
        if let Some(last) = whole.checked_sub(1) {
            self.stack[last].owed_per_token += per_token;
        }
        if let Some(partial) = self.stack.get_mut(whole) {
            partial.usd += per_token * (place - partial.start as f64);
        }
    }

    /// Brings the stack to the reply's context.
    fn place(&mut self, reply: &Request, is_counted: bool) {
        if !reply.is_reply() || reply.context == 0 {
            return;
        }
        if let Some(RewindPoint { context, output }) = reply.lead_up.rewound_to {
            self.shrink_to(context);
            self.set_output(output, OutputSizes::default());
        }
        if reply.starts_afresh_after(self.tokens()) {
            self.shrink_to(0);
        }
        self.shrink_to(reply.context);
        let growth = reply.context - self.tokens();
        let (earlier_output, earlier_sizes) = (self.output, self.output_sizes);
        self.set_output(reply.usage_as_made().output, reply.output_sizes);
        let mut add = |source, target, tokens, is_estimate| self.add(source, target, tokens, is_estimate, is_counted);
        if growth == reply.context {
            return add(Source::Start, None, growth, false);
        }
        match earlier_sizes.share_out(earlier_output) {
            None => add(Source::Replies, None, earlier_output.min(growth), false),
            Some(parts) => {
                // What a context does not keep of a reply is its thinking, before anything else.
                let mut dropped = earlier_output.saturating_sub(growth);
                for (part, tokens) in OutputPart::ALL.into_iter().zip(parts) {
                    add(Source::Output(part), None, tokens.saturating_sub(dropped), earlier_sizes.is_estimate(part));
                    dropped = dropped.saturating_sub(tokens);
                }
            }
        }
        let (added, rest) = (&reply.lead_up.added, growth.saturating_sub(earlier_output));
        if added.is_empty() {
            return add(Source::Unknown, None, rest, false);
        }
        let is_estimate = added.len() > 1 || reply.detail < Detail::Sizes;
        for (item, tokens) in added.iter().zip(shares(rest, added)) {
            add(item.source.clone(), item.target.clone(), tokens, is_estimate);
        }
    }

    fn add(&mut self, source: Source, target: Option<String>, tokens: u64, is_estimate: bool, is_counted: bool) {
        if is_counted && (tokens > 0 || matches!(source, Source::Tool(_))) {
            // A reply counts once, with its first part.
            let below = self.stack.last().map(|top| &top.source);
            let is_later_part = matches!((below, &source), (Some(Source::Output(a)), Source::Output(b)) if a < b);
            let total = self.totals.entry(source.clone()).or_default();
            (total.count, total.tokens) =
                (total.count + u64::from(!is_later_part), total.tokens.saturating_add(tokens));
            total.is_estimate |= is_estimate;
        }
        if tokens > 0 {
            let (start, end) = (self.tokens(), self.tokens() + tokens);
            self.stack.push(Stacked { source, target, start, end, is_estimate, usd: 0.0, owed_per_token: 0.0 });
        }
    }
}

/// `tokens` shared out by size, in whole numbers that add up to it.
fn shares(tokens: u64, added: &[Added]) -> impl Iterator<Item = u64> {
    let weight = |item: &Added| u128::from(item.size.max(1));
    let whole: u128 = added.iter().map(weight).sum();
    added.iter().scan((0, 0), move |(weighed, given), item| {
        *weighed += weight(item);
        let so_far = (u128::from(tokens) * *weighed / whole) as u64;
        Some(so_far - std::mem::replace(given, so_far))
    })
}
