//! The history document: all that a conversation did, as Markdown.

mod gantt;
mod markdown;
#[cfg(test)]
pub(super) mod sample;
mod summary;
mod tables;
#[cfg(test)]
mod tests;
mod words;

use crate::model::Millis;
use crate::model::prices::Prices;
use crate::model::session::Session;
use crate::text::{Lang, UNKNOWN, clock, local};

/// What every section is written from. Each gives its Markdown blocks, or none if it has nothing to tell.
struct Page<'a> {
    session: &'a Session,
    prices: &'a Prices,
    lang: Lang,
    now: Millis,
    /// Where the record ends.
    until: Millis,
}

pub fn document(session: &Session, prices: &Prices, lang: Lang, now: Millis) -> String {
    let page = Page { session, prices, lang, now, until: until(session, now) };
    let sections =
        [summary::overview, gantt::timeline, tables::plan, tables::groups, tables::compactions, summary::models];
    sections.iter().flat_map(|section| section(&page)).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// A transcript does not say when its conversation was closed, so one at rest ends with its last work.
fn until(session: &Session, now: Millis) -> Millis {
    let is_at_work = session.agents.running().next().is_some() || session.current_step().is_some();
    let is_live = session.opened_at.is_some() || is_at_work;
    let end = session.closed_at.or(is_live.then_some(now));
    let ends = session.agents.iter().filter_map(|agent| agent.ended_at).chain(end).chain(session.started_at);
    ends.chain(session.compactions.last().map(|last| last.at)).fold(session.active_at, Millis::max)
}

impl Page<'_> {
    /// With its date, unless that is the conversation's first day.
    fn time(&self, at: Option<Millis>) -> String {
        let day = |at| local(at).date_naive();
        match at {
            None => UNKNOWN.to_owned(),
            Some(at) if self.session.started_at.map(day) == Some(day(at)) => clock(at),
            Some(at) => format!("{} {}", day(at), clock(at)),
        }
    }
}
