//! What one turn was made of: its agents, its largest results and its thinking.

use super::insight::{turn_at, turn_of};
use super::session::Session;
use crate::model::books::book::MAIN;
use crate::model::books::timeline::attribution::{Attribution, ContextItem};
use crate::model::books::timeline::{OutputPart, Request, Source};
use crate::model::pricing::prices::{PriceCache, Prices};
use crate::model::sorting::Sorting;

#[derive(Debug, Default)]
pub struct TurnDetail {
    /// The most expensive first.
    pub agents: Vec<AgentShare>,
    /// The tools' results that entered the main thread's context, largest first.
    pub results: Vec<ContextItem>,
    /// The tokens that its replies wrote, in every thread.
    pub output: u64,
    /// `None` if no reply's parts were recorded.
    pub thinking: Option<Thinking>,
}

/// What an agent did for this turn. One that was resumed has worked for others too.
#[derive(Debug, PartialEq)]
pub struct AgentShare {
    pub id: String,
    pub requests: usize,
    /// `None` with no transcript, or no price.
    pub usd: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thinking {
    pub tokens: u64,
    /// Of writing it. Carrying it afterwards is in the context's figures.
    pub usd: Option<f64>,
    pub is_estimate: bool,
}

impl TurnDetail {
    pub fn of(session: &Session, number: usize, prices: &Prices) -> Self {
        let (mut detail, mut prices) = (Self::default(), PriceCache::new(prices));
        for (thread, booked) in session.book.threads().iter().enumerate().filter(|(_, booked)| booked.is_billed) {
            let is_its = |request: &&Request| !request.usage.is_empty() && turn_of(session, thread, request) == number;
            let (mut requests, mut usd) = (0, Some(0.0));
            for request in booked.timeline().iter().filter(is_its) {
                let dollars = prices.of(&request.setup.model).map(|price| request.dollars(price));
                requests += 1;
                usd = usd.zip(dollars).map(|(sum, more)| sum + more.total());
                if request.is_reply() {
                    detail.add_output(request, dollars.map(|dollars| dollars.output));
                }
            }
            let Some(agent) = session.agents.of_thread(thread) else { continue };
            if requests > 0 || turn_at(session, session.agents.root_of(agent).started_at()) == number {
                detail.agents.push(AgentShare { id: agent.id.clone(), requests, usd: usd.filter(|_| requests > 0) });
            }
        }
        detail.agents.sort_largest_first(|one| one.usd.unwrap_or(0.0));
        detail.results = results_of(session, number);
        detail
    }

    fn add_output(&mut self, reply: &Request, output_usd: Option<f64>) {
        let (output, sizes) = (reply.usage.output, reply.output_sizes);
        self.output += output;
        let Some(parts) = sizes.share_out(output) else { return };
        let tokens = parts[OutputPart::Thinking as usize];
        let sum = self.thinking.get_or_insert(Thinking { tokens: 0, usd: Some(0.0), is_estimate: false });
        if tokens > 0 {
            sum.tokens += tokens;
            sum.usd = sum.usd.zip(output_usd).map(|(sum, usd)| sum + usd * tokens as f64 / output as f64);
            sum.is_estimate |= sizes.is_estimate(OutputPart::Thinking);
        }
    }
}

fn results_of(session: &Session, number: usize) -> Vec<ContextItem> {
    let (mut context, mut results) = (Attribution::default(), Vec::new());
    for request in session.main().timeline() {
        let (turn, before) = (turn_of(session, MAIN, request), context.tokens());
        if turn > number {
            break;
        }
        context.pass_over(request);
        let mut growth = if turn == number { context.tokens().saturating_sub(before) } else { 0 };
        for item in context.items() {
            let Some(rest) = growth.checked_sub(item.tokens) else { break };
            growth = rest;
            if matches!(item.source, Source::Tool(_)) {
                results.push(item);
            }
        }
    }
    results.sort_on(|result| std::cmp::Reverse(result.tokens));
    results
}
