//! The rows that tell of one agent: its times and figures, who it is, and what it is doing.

use ratatui::style::Stylize;
use ratatui::text::Span;

use super::sheet::{Sheet, next_whole};
use super::wrap::whole;
use super::{Scene, call_in_brief};
use crate::model::conversation::activity::{Activity, Call};
use crate::model::conversation::agents::{Agent, Status};
use crate::model::conversation::session::Session;
use crate::model::pricing::prices::short_name;
use crate::model::{Millis, SECOND};
use crate::text::{
    Lang, UNKNOWN, clock, cut, duration, money_or_unknown, number, one_line, pad_left, short_number, width,
};

/// The columns at which an agent's time, tokens and cost end, where there is room.
const TIME_END: usize = 30;
const TOKENS_END: usize = 44;
const COST_END: usize = 54;
/// What the mark, both times and the longest duration take.
const LEAST_TIME_END: usize = 28;
/// What `99,999 tok` takes, with the gap before it.
const LEAST_TOKENS: usize = 11;
/// An agent's last words reach its transcript a moment after it has ended.
const ANSWER_COMES_IN: Millis = 3 * SECOND;

pub fn name_of(agent: &Agent) -> String {
    match (told(agent.facts.name.as_deref()), told(agent.facts.kind.as_deref())) {
        (Some(name), Some(kind)) if name != kind => format!("{name} ({kind})"),
        (name, kind) => name.or(kind).unwrap_or_else(|| UNKNOWN.to_owned()),
    }
}

pub fn tokens(count: u64, lang: Lang) -> String {
    format!("{} tok", number(count, lang))
}

/// An agent does not outlive its process.
pub fn is_at_work(agent: &Agent, scene: &Scene) -> bool {
    agent.status == Status::Running && scene.is_live()
}

/// How long until time alone changes what is shown of an agent. Each frame looks at its transcript again.
pub fn changes_in(agent: &Agent, scene: &Scene) -> Option<Millis> {
    let has_just_ended = agent.ended_at.is_some_and(|end| (0..ANSWER_COMES_IN).contains(&(scene.now - end)));
    (is_at_work(agent, scene) || has_just_ended).then(|| next_whole(scene.now, SECOND))
}

fn told(fact: Option<&str>) -> Option<String> {
    fact.map(one_line).filter(|text| !text.is_empty())
}

pub struct AgentRow<'a> {
    pub scene: &'a Scene<'a>,
    pub session: &'a Session,
    pub agent: &'a Agent,
    pub depth: usize,
}

impl AgentRow<'_> {
    pub fn write_figures(&self, sheet: &mut Sheet, is_selected: bool) {
        let Self { scene, session, agent, .. } = *self;
        let (lang, is_at_work) = (scene.lang, is_at_work(agent, scene));
        let time_end = sheet.width.saturating_sub(LEAST_TOKENS).clamp(LEAST_TIME_END, TIME_END);
        // The times give way to the columns, and the row below is then the one that shows the depth.
        let indent = self.indent(sheet);
        let lead = |mark| format!("{}{mark} ", &indent[..indent.len().min((time_end - LEAST_TIME_END) / 2 * 2)]);
        let (lead, end) = match (agent.status, agent.ended_at.map_or_else(|| UNKNOWN.to_owned(), clock)) {
            _ if is_at_work => (lead('●').yellow(), whole(lang.pick("en curso", "running"))),
            (Status::Done, end) => (lead('✓').green(), end),
            (Status::Failed | Status::Running, end) => (lead('✗').red(), end),
        };
        let times = Span::from(format!("{} → {end}", clock(agent.started_at())));
        let took = agent.ended_at.or(is_at_work.then_some(scene.now)).map(|end| duration(agent.duration(end)));
        let tokens_end = TOKENS_END.min(sheet.width);
        let spent = match session.known_new_tokens_of(agent) {
            Some(count) if tokens(count, lang).len() < tokens_end.saturating_sub(time_end) => tokens(count, lang),
            Some(count) if count < 100_000 => tokens(count, lang),
            Some(count) => format!("{} tok", short_number(count, lang)),
            None => UNKNOWN.to_owned(),
        };
        let times = if is_selected { times.reversed() } else { times };
        sheet.figures(lead, times, [(took.unwrap_or_default(), time_end), (spent, tokens_end)]);

        let cost = session.cost_of(agent, &scene.settings.prices);
        let has_cost_column = sheet.width >= COST_END;
        if let Some(row) = sheet.rows.last_mut().filter(|_| has_cost_column) {
            row.push(pad_left(&money_or_unknown(cost, lang), COST_END.saturating_sub(row.width())));
        }
        let (model, effort) = session.ran_on(agent);
        let mut about = vec![name_of(agent).cyan()];
        about.extend(told(agent.facts.description.as_deref()).map(|text| Span::from(format!(" · {text}"))));
        let ran_on = [told(model.map(short_name).as_deref()), told(effort)];
        about.extend(ran_on.into_iter().flatten().map(|text| format!(" · {text}").dim()));
        let cost = cost.filter(|usd| *usd > 0.0 && !has_cost_column);
        about.extend(cost.map(|usd| format!(" · {}", whole(money_or_unknown(Some(usd), lang))).into()));
        sheet.hang(format!("{indent}  "), about);
    }

    /// What it waits for, else its latest call, else the start of its answer.
    pub fn write_activity(&self, sheet: &mut Sheet) {
        let (lang, lead) = (self.scene.lang, format!("{}  ", self.indent(sheet)));
        let room = sheet.width.saturating_sub(lead.len());
        if self.write_wait(sheet) {
            return;
        }
        let Some(activity) = self.scene.activities.get(&self.agent.id) else { return };
        if !is_at_work(self.agent, self.scene) {
            let start = activity.answer.iter().map(|line| line.trim()).find(|line| !line.is_empty());
            if let Some(start) = start.filter(|_| self.agent.status == Status::Done) {
                let start = cut(start, room.saturating_sub(2));
                sheet.hang(lead, [tr!(lang, "«{start}»", "\"{start}\"").dim()]);
            }
        } else if let Some(call) = activity.calls.last() {
            let ago = duration(self.scene.now - call.at);
            let count = activity.is_whole.then(|| count_of_calls(activity, lang));
            let notes = count.into_iter().chain([tr!(lang, "hace {ago}", "{ago} ago")]);
            let mut text =
                Vec::from(call_in_brief(&call.tool, call.target.as_deref(), room.saturating_sub(2), self.session));
            text.extend(notes.map(|note| format!(" · {}", whole(note)).dim()));
            sheet.hang(lead, text);
        }
    }

    /// Says whether it waits for a permission.
    pub fn write_wait(&self, sheet: &mut Sheet) -> bool {
        let (lang, id) = (self.scene.lang, &self.agent.id);
        let Some(card) = self.scene.card.filter(|_| self.agent.status == Status::Running) else { return false };
        let told = card.permissions.iter().find(|wait| wait.agent.as_ref() == Some(id));
        let told = told.map(|wait| (lang.pick("espera permiso: ", "waits for permission: "), &wait.tool, &wait.target));
        // On a Team account Claude Code says only that someone waits, and a call with no result is the one sign of who.
        let is_untold = card.permissions.is_empty()
            && card.is_waiting()
            && matches!(card.waiting_for.as_deref(), Some("permission prompt" | "worker request"));
        let pending = self.scene.activities.get(id).filter(|_| is_untold).and_then(Activity::pending_call);
        let guess = lang.pick("parece esperar permiso: ", "probably waits for permission: ");
        let Some((words, tool, target)) = told.or(pending.map(|Call { tool, target, .. }| (guess, tool, target)))
        else {
            return false;
        };
        let lead = format!("{}  ◆ ", self.indent(sheet));
        let call = call_in_brief(tool, target.as_deref(), 2 * sheet.width.saturating_sub(width(&lead)), self.session);
        sheet.hang(lead.yellow().bold(), Vec::from_iter([words.yellow().bold()].into_iter().chain(call)));
        true
    }

    fn indent(&self, sheet: &Sheet) -> String {
        "  ".repeat(self.depth.min(sheet.width / 8))
    }
}

pub fn count_of_calls(activity: &Activity, lang: Lang) -> String {
    lang.count(activity.calls.len(), ["llamada", "llamadas"], ["call", "calls"])
}
