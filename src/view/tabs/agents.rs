//! Tab 1: request groups, newest first, each with its agents. Enter opens one.

use std::cell::{Cell, RefCell};

use crossterm::event::KeyCode;
use ratatui::style::Stylize;

use super::agent_row::{AgentRow, changes_in, is_at_work, name_of, tokens};
use super::scroll::{Page, Scroll};
use super::sheet::Sheet;
use super::tab::{Hint, TabView};
use super::wrap::whole;
use super::{Effect, Question, Response, Scene, Target, agent_detail};
use crate::model::Millis;
use crate::model::conversation::activity::Interest;
use crate::model::conversation::agents::Agent;
use crate::model::conversation::session::Session;
use crate::text::{UNKNOWN, clock, one_line};
use crate::view::list::{Move, SelectList};

#[derive(Default)]
pub struct AgentsTab {
    /// The session and the revision of its groups that `entries` are of.
    outlined: (String, u64),
    entries: Vec<ListEntry>,
    agents: SelectList<String>,
    /// The index in `entries` of each of `agents`.
    places: Vec<usize>,
    /// The agent that is open, and where the list was scrolled to.
    open: Option<(String, Scroll)>,
    /// The agents that the last frame wrote.
    written: RefCell<Vec<Interest>>,
}

enum ListEntry {
    Group(GroupHead),
    Agent { id: String, depth: usize },
}

struct GroupHead {
    /// Its prompt's number, as tab 6 has it.
    turn: usize,
    at: Millis,
    prompt: String,
    /// Every agent of the group, so clearing the screen leaves its total as it was.
    members: Vec<String>,
    /// Their known spend and how many have none, with the session's revision when they were summed.
    spent: Cell<Option<(u64, (u64, usize))>>,
}

impl ListEntry {
    fn identity(&self) -> (Millis, &str) {
        match self {
            Self::Group(head) => (head.at, ""),
            Self::Agent { id, .. } => (0, id),
        }
    }
}

fn outline(session: &Session) -> Vec<ListEntry> {
    let mut entries = Vec::new();
    for group in session.groups().iter().rev() {
        if !group.agents.iter().any(|(_, agent)| session.is_on_screen(agent)) {
            continue;
        }
        let prompt = group.prompt.map(|prompt| one_line(&prompt.text)).unwrap_or_default();
        let members = group.agents.iter().map(|(_, agent)| agent.id.clone()).collect();
        let head = GroupHead { turn: group.turn, at: group.at(), prompt, members, spent: Cell::default() };
        entries.push(ListEntry::Group(head));
        // An agent is indented only under those above it that are on screen.
        let mut above = Vec::new();
        for &(depth, agent) in &group.agents {
            above.truncate(above.partition_point(|shown| *shown < depth));
            if session.is_on_screen(agent) {
                entries.push(ListEntry::Agent { id: agent.id.clone(), depth: above.len() });
                above.push(depth);
            }
        }
    }
    entries
}

impl AgentsTab {
    /// Catches up with the session. Whoever has scrolled stays on the same entry as new ones arrive above it.
    fn follow(&mut self, session: &Session, scroll: &mut Scroll) {
        if self.open.as_ref().is_some_and(|(id, _)| session.agents.get(id).is_none()) {
            self.close(scroll);
        }
        if (&self.outlined.0, self.outlined.1) == (&session.id, session.groups_revision) {
            return;
        }
        self.outlined = (session.id.clone(), session.groups_revision);
        let old = std::mem::replace(&mut self.entries, outline(session));
        let scroll = self.open.as_mut().map_or(scroll, |(_, of_list)| of_list);
        if let Some(top) = old.get(scroll.top.0).filter(|_| scroll.top > (0, 0)) {
            let place = self.entries.iter().position(|entry| entry.identity() == top.identity());
            scroll.top = place.map_or((0, 0), |place| (place, scroll.top.1));
        }
        let agents = self.entries.iter().enumerate().filter(|(_, entry)| matches!(entry, ListEntry::Agent { .. }));
        self.places = agents.map(|(place, _)| place).collect();
        self.agents.set_items(self.places.iter().map(|place| self.entries[*place].identity().1.to_owned()));
    }

    /// The agent that keys act on.
    fn current<'s>(&self, scene: &Scene<'s>) -> Option<&'s Agent> {
        scene.session?.agents.get(self.open.as_ref().map(|(id, _)| id).or(self.agents.selected())?)
    }

    /// Keys never act on an agent that scrolling has left out of sight. Says whether the selection had to move.
    fn select_in_sight(&mut self, scroll: &Scroll) -> bool {
        let in_sight = scroll.in_sight();
        let is_lost = self.agents.index().is_some_and(|index| !in_sight.contains(&self.places[index]));
        let first = self.places.iter().find(|place| is_lost && in_sight.contains(place));
        first.is_some_and(|place| self.agents.select(&self.entries[*place].identity().1.to_owned()))
    }

    fn open_selected(&mut self, scroll: &mut Scroll) {
        self.open = self.agents.selected().map(|id| (id.clone(), std::mem::take(scroll)));
    }

    fn close(&mut self, scroll: &mut Scroll) {
        *scroll = self.open.take().map(|(_, of_list)| of_list).unwrap_or_default();
    }

    fn ask_to_stop(&self, scene: &Scene) -> Response {
        let Some(agent) = self.current(scene).filter(|agent| scene.can_stop(agent)) else { return Response::Done };
        let task = agent.facts.description.as_deref().map(|text| format!(" · {}", one_line(text))).unwrap_or_default();
        let text = tr!(scene.lang, "¿Detener a {}{task}?", "Stop {}{task}?", name_of(agent));
        Response::Ask(Question { text, effect: Effect::StopAgent(agent.id.clone()), is_grave: true })
    }

    fn write_agent(&self, sheet: &mut Sheet, row: &AgentRow) {
        let (first, id) = (sheet.rows.len(), &row.agent.id);
        self.written.borrow_mut().push(Interest { agent: id.clone(), is_in_all: is_at_work(row.agent, row.scene) });
        sheet.changing(changes_in(row.agent, row.scene), |sheet| {
            row.write_figures(sheet, row.scene.has_focus() && self.agents.selected() == Some(id));
            row.write_activity(sheet);
        });
        let target = (0..sheet.width, Target::Item(id.clone(), None));
        sheet.rows[first..].iter_mut().for_each(|row| row.targets.push(target.clone()));
    }
}

impl TabView for AgentsTab {
    fn page<'a>(&'a mut self, scene: &'a Scene, scroll: &mut Scroll) -> Page<'a> {
        self.written.get_mut().clear();
        let session = scene.session.inspect(|session| self.follow(session, scroll));
        if let Some((session, agent)) = session.zip(self.current(scene)).filter(|_| self.open.is_some()) {
            self.written.get_mut().push(Interest { agent: agent.id.clone(), is_in_all: true });
            return agent_detail::page(AgentRow { scene, session, agent, depth: 0 });
        }
        let Some(session) = session.filter(|_| !self.entries.is_empty()) else {
            return Page::empty(scene.lang.pick(
                "Aquí aparecerán los subagentes que lance Claude, agrupados por tarea, con su tiempo, sus tokens y su modelo.",
                "The subagents that Claude launches will appear here, grouped by prompt, with their time, tokens and model.",
            ));
        };
        let tab = &*self;
        Page::new(tab.entries.len(), move |index, sheet| match &tab.entries[index] {
            ListEntry::Group(head) => write_group(sheet, scene, session, head, index == 0),
            ListEntry::Agent { id, depth } => {
                if let Some(agent) = session.agents.get(id) {
                    tab.write_agent(sheet, &AgentRow { scene, session, agent, depth: *depth });
                }
            }
        })
    }

    fn hints(&self, scene: &Scene) -> Vec<Hint> {
        let Some(agent) = self.current(scene) else { return Vec::new() };
        let [first, arrows] = match self.open {
            Some(_) => [("Esc", "volver", "back"), ("↑↓", "mover", "scroll")],
            None => [("↵", "abrir", "open"), ("↑↓", "elegir", "select")],
        };
        [first].into_iter().chain(scene.can_stop(agent).then_some(("d", "detener", "stop"))).chain([arrows]).collect()
    }

    fn key(&mut self, code: KeyCode, scene: &Scene, scroll: &mut Scroll) -> Response {
        use KeyCode::{Backspace, Char, Delete, Enter, Esc, Left, Right};
        match (code, Move::of_key(code), self.open.is_some()) {
            (Char('d') | Delete, _, is_open) => {
                _ = is_open || self.select_in_sight(scroll);
                return self.ask_to_stop(scene);
            }
            (Esc | Left | Backspace | Enter | Char('h'), _, true) => self.close(scroll),
            (Enter | Right | Char('l'), _, false) => {
                self.select_in_sight(scroll);
                self.open_selected(scroll);
            }
            (_, Some(step @ (Move::Up | Move::Down)), false) => {
                // Past the first agent and the last there may still be rows to scroll to.
                if !self.select_in_sight(scroll) && !self.agents.go(step) {
                    return Response::NotMine;
                }
                scroll.reveal(self.agents.index().map_or(0, |index| self.places[index]));
            }
            _ => return Response::NotMine,
        }
        Response::Done
    }

    fn click(&mut self, id: &str, _: Option<usize>, is_left: bool, _: &Scene, scroll: &mut Scroll) -> Response {
        if self.agents.select(&id.to_owned()) && is_left && self.open.is_none() {
            self.open_selected(scroll);
        }
        Response::Done
    }

    fn interests(&self) -> Vec<Interest> {
        self.written.take()
    }
}

fn write_group(sheet: &mut Sheet, scene: &Scene, session: &Session, head: &GroupHead, is_first: bool) {
    let (GroupHead { turn, at, prompt, members, spent }, lang) = (head, scene.lang);
    if !is_first {
        sheet.row();
    }
    let summed = spent.get().filter(|(revision, _)| *revision == session.revision).map(|(_, sums)| sums);
    let (sum, unknown) = summed.unwrap_or_else(|| {
        let each =
            members.iter().filter_map(|id| session.agents.get(id)).map(|agent| session.known_new_tokens_of(agent));
        each.fold((0u64, 0), |(sum, unknown), spend| {
            (sum.saturating_add(spend.unwrap_or(0)), unknown + usize::from(spend.is_none()))
        })
    });
    spent.set(Some((session.revision, (sum, unknown))));
    let total = match unknown {
        0 => tokens(sum, lang),
        _ if sum == 0 => format!("{UNKNOWN} tok"),
        _ => format!("≥{}", tokens(sum, lang)),
    };
    let count = whole(lang.count(members.len(), ["agente", "agentes"], ["agent", "agents"]));
    let title =
        if *turn == 0 { tr!(lang, "De antes", "From before") } else { tr!(lang, "Tarea {turn}", "Prompt {turn}") };
    sheet.hang("", [title.bold(), format!(" · {} · {count} · {}", clock(*at), whole(total)).into()]);
    if !prompt.is_empty() {
        sheet.text(prompt.clone().italic());
    }
}
