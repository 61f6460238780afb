//! Tab 1: request groups, newest first, each with its agents.

use std::cell::Cell;

use ratatui::style::Stylize;
use ratatui::text::Span;

use super::Scene;
use super::scroll::{Page, Scroll};
use super::sheet::Sheet;
use super::tab::TabView;
use super::wrap::whole;
use crate::model::Millis;
use crate::model::agents::{Agent, Status};
use crate::model::prices::short_name;
use crate::model::session::Session;
use crate::text::{Lang, UNKNOWN, clock, duration, number, one_line};

/// The columns at which an agent's time and its tokens end.
const TIME_END: usize = 30;
const TOKENS_END: usize = 44;

#[derive(Default)]
pub struct AgentsTab {
    outline: Outline,
}

impl TabView for AgentsTab {
    fn page<'a>(&'a mut self, scene: &'a Scene, scroll: &mut Scroll) -> Page<'a> {
        page(scene, &mut self.outline, scroll)
    }
}

/// The order of the tab's entries, kept until the groups change.
#[derive(Default)]
struct Outline {
    of: (String, u64),
    entries: Vec<Entry>,
}

enum Entry {
    /// `members` has every agent of the group, so clearing the screen leaves its total as it was.
    Group {
        number: usize,
        at: Millis,
        prompt: String,
        members: Vec<String>,
        /// Their spend, with the session's revision when it was summed.
        spent: Cell<Option<(u64, u64)>>,
    },
    Agent {
        id: String,
        depth: usize,
    },
}

impl Entry {
    fn identity(&self) -> (Millis, &str) {
        match self {
            Self::Group { at, .. } => (*at, ""),
            Self::Agent { id, .. } => (0, id),
        }
    }
}

impl Outline {
    fn of(session: &Session) -> Self {
        let mut entries = Vec::new();
        for group in session.groups().iter().rev() {
            if !group.agents.iter().any(|(_, agent)| session.is_on_screen(agent)) {
                continue;
            }
            let prompt = group.prompt.map(|prompt| one_line(&prompt.text)).unwrap_or_default();
            let members = group.agents.iter().map(|(_, agent)| agent.id.clone()).collect();
            entries.push(Entry::Group {
                number: group.number,
                at: group.at(),
                prompt,
                members,
                spent: Cell::default(),
            });
            // An agent is indented only under those above it that are on screen.
            let mut above = Vec::new();
            for &(depth, agent) in &group.agents {
                above.truncate(above.partition_point(|shown| *shown < depth));
                if session.is_on_screen(agent) {
                    entries.push(Entry::Agent { id: agent.id.clone(), depth: above.len() });
                    above.push(depth);
                }
            }
        }
        Self { of: (session.id.clone(), session.groups_revision), entries }
    }

    /// Catches up with the session. Whoever has scrolled stays on the same entry as new ones arrive above it.
    fn follow(&mut self, session: &Session, scroll: &mut Scroll) {
        if (&self.of.0, self.of.1) == (&session.id, session.groups_revision) {
            return;
        }
        let old = std::mem::replace(self, Self::of(session));
        if let Some(top) = old.entries.get(scroll.top.0).filter(|_| scroll.top > (0, 0)) {
            let place = self.entries.iter().position(|entry| entry.identity() == top.identity());
            scroll.top = place.map_or((0, 0), |place| (place, scroll.top.1));
        }
    }
}

fn page<'a>(scene: &'a Scene, outline: &'a mut Outline, scroll: &mut Scroll) -> Page<'a> {
    let lang = scene.lang;
    let session = scene.session.inspect(|session| outline.follow(session, scroll));
    let Some(session) = session.filter(|_| !outline.entries.is_empty()) else {
        return Page::empty(lang.pick(
            "Aquí aparecerán los subagentes que lance Claude, agrupados por tarea, con su tiempo, sus tokens y su modelo.",
            "The subagents that Claude launches will appear here, grouped by prompt, with their time, tokens and model.",
        ));
    };
    Page::new(outline.entries.len(), move |index, sheet| match &outline.entries[index] {
        Entry::Group { number, at, prompt, members, spent } => {
            if index > 0 {
                sheet.row();
            }
            let sum = match spent.get() {
                Some((revision, sum)) if revision == session.revision => sum,
                _ => session.spend_of_all(members.iter().filter_map(|id| session.agents.get(id))),
            };
            spent.set(Some((session.revision, sum)));
            let total = whole(tokens(sum, lang));
            let count = whole(lang.count(members.len(), ["agente", "agentes"], ["agent", "agents"]));
            let title = tr!(lang, "Tarea {number}", "Prompt {number}");
            sheet.hang("", [title.bold(), format!(" · {} · {count} · {total}", clock(*at)).into()]);
            if !prompt.is_empty() {
                sheet.text(prompt.clone().italic());
            }
        }
        Entry::Agent { id, depth } => {
            if let Some(agent) = session.agents.get(id) {
                write_agent(sheet, scene, session, agent, *depth);
            }
        }
    })
}

fn write_agent(sheet: &mut Sheet, scene: &Scene, session: &Session, agent: &Agent, depth: usize) {
    let indent = "  ".repeat(depth.min(sheet.width / 8));
    let lead = |mark| format!("{indent}{mark} ");
    let (lead, end) = match (agent.status, agent.ended_at.map_or_else(|| UNKNOWN.to_owned(), clock)) {
        (Status::Running, _) if scene.is_live() => (lead('●').yellow(), whole(scene.lang.pick("en curso", "running"))),
        (Status::Done, end) => (lead('✓').green(), end),
        // An agent does not outlive its process.
        (Status::Failed | Status::Running, end) => (lead('✗').red(), end),
    };
    let took = agent.ended_at.map(|end| duration(agent.duration(end))).unwrap_or_default();
    let spent = tokens(session.spend_of(agent), scene.lang);
    let times = format!("{} → {end}", clock(agent.started_at()));
    sheet.figures(lead, times.into(), [(took, TIME_END), (spent, TOKENS_END.min(sheet.width))]);

    let told = |fact: Option<&str>| fact.map(one_line).filter(|text| !text.is_empty());
    let who = match (told(agent.facts.name.as_deref()), told(agent.facts.kind.as_deref())) {
        (Some(name), Some(kind)) if name != kind => format!("{name} ({kind})"),
        (name, kind) => name.or(kind).unwrap_or_else(|| UNKNOWN.to_owned()),
    };
    let (model, effort) = session.ran_on(agent);
    let mut about = vec![who.cyan()];
    about.extend(told(agent.facts.description.as_deref()).map(|text| Span::from(format!(" · {text}"))));
    let ran_on = [told(model.map(short_name).as_deref()), told(effort)];
    about.extend(ran_on.into_iter().flatten().map(|text| format!(" · {text}").dim()));
    sheet.hang(format!("{indent}  "), about);
}

pub fn tokens(count: u64, lang: Lang) -> String {
    format!("{} tok", number(count, lang))
}
