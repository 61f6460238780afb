//! The history document: all that a conversation did and what it cost, as Markdown or drawn for a terminal.

mod block;
mod costs;
mod gantt;
mod markdown;
pub mod note;
#[cfg(test)]
pub(super) mod sample;
mod summary;
mod tables;
mod terminal;
#[cfg(test)]
mod tests;
mod words;

use ratatui::text::Line;

use self::block::{Block, Phrase};
use crate::model::Millis;
use crate::model::conversation::insight::Insight;
use crate::model::conversation::session::Session;
use crate::model::pricing::prices::Prices;
use crate::text::{Lang, UNKNOWN, clock, local, one_line};

/// What every section is written from. Each gives its blocks, or none if it has nothing to tell.
struct Page<'a> {
    session: &'a Session,
    insight: &'a Insight,
    prices: &'a Prices,
    lang: Lang,
    now: Millis,
    /// Where the record ends.
    until: Millis,
}

pub struct History(Vec<Block>);

impl History {
    pub fn of(session: &Session, insight: &Insight, prices: &Prices, lang: Lang, now: Millis) -> Self {
        let page = Page { session, insight, prices, lang, now, until: until(session, now) };
        let sections = [
            summary::overview,
            costs::prompts,
            costs::misses,
            costs::context,
            costs::files,
            gantt::timeline,
            tables::plan,
            tables::groups,
            tables::compactions,
            tables::budget,
            summary::models,
        ];
        Self(sections.iter().flat_map(|section| section(&page)).collect())
    }

    pub fn markdown(&self) -> String {
        self.0.iter().map(markdown::block).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    pub fn lines(&self, width: usize) -> Vec<Line<'static>> {
        terminal::lines(&self.0, width)
    }
}

/// What to type in a shell to take the conversation up again. Claude Code finds it only from its own folder.
pub fn resume_command(session: &Session) -> Option<String> {
    let quoted = |word: &str| (one_line(word) == word).then(|| shlex::try_quote(word).ok().map(String::from))?;
    let resume = format!("claude --resume {}", quoted(&session.id)?);
    let folder = session.project.as_deref().filter(|folder| !folder.is_empty()).and_then(quoted);
    Some(folder.map_or_else(|| resume.clone(), |folder| format!("cd {folder} && {resume}")))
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
    fn time(&self, at: Option<Millis>) -> Phrase {
        at.map_or_else(|| UNKNOWN.to_owned(), |at| self.moment(at)).into()
    }

    /// With its date, unless that is the conversation's first day.
    fn moment(&self, at: Millis) -> String {
        let day = |at| local(at).date_naive();
        if self.session.started_at.map(day) == Some(day(at)) { clock(at) } else { format!("{} {}", day(at), clock(at)) }
    }

    fn within_project<'p>(&self, path: &'p str) -> &'p str {
        let project = self.session.project.as_deref().filter(|project| !project.is_empty());
        project.and_then(|project| path.strip_prefix(project)?.strip_prefix('/')).unwrap_or(path)
    }
}
