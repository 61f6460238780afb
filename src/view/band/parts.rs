//! What follows the bars, and what gives way to what.

use ratatui::style::{Style, Stylize};
use ratatui::text::Span;

use super::colours::{ORANGE, RED, share_colour};
use super::{Facts, Headline};
use crate::model::keeper::Intent;
use crate::model::limits::Standing;
use crate::model::{DAY, MINUTE, Millis};
use crate::text::{UNKNOWN, minutes, moment, number, number_or_unknown, percent, roughly};

/// How near a forecast must be for the band to give it.
const COMPACTION_NEAR: Millis = 30 * MINUTE;
const LIMIT_NEAR: Millis = 2 * DAY;
/// From this width the first row holds both the spend and those that wait.
const ROOMY: usize = 80;

const TOP: &[usize] = &[0];
const BOTTOM: &[usize] = &[1];
const TOP_FIRST: &[usize] = &[0, 1];
const BOTTOM_FIRST: &[usize] = &[1, 0];

/// From left to right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Dragged,
    Allowance,
    WeekRunsOut,
    Renewal,
    Spend,
    Compaction,
    Cpu,
    Ram,
    FiveHours,
    Cache,
    ReadOnly,
    Fault,
    Waiting,
}

pub struct Part {
    pub slot: Slot,
    /// Where it may go, the best first.
    pub rows: &'static [usize],
    pub spans: Vec<Span<'static>>,
}

/// One thing to say, in few words and in full.
type Wordings = [Option<Part>; 2];

/// The most useful first. A slot comes twice: its full wording replaces its brief one if there is still room.
pub fn by_usefulness(facts: &Facts, width: usize) -> impl Iterator<Item = Part> {
    let lang = facts.lang;
    let [tiny_allowance, allowance, full_allowance] = allowance(facts);
    let [dragged, full_dragged] = dragged(facts);
    let [waiting, full_waiting] = waiting(facts, if width < ROOMY { BOTTOM_FIRST } else { TOP_FIRST });
    let [fault, full_fault] = fault(facts);
    let [compaction, full_compaction] = compaction(facts);
    let [five_hours, full_five_hours] = five_hours(facts);
    let [renewal, full_renewal] = renewal(facts);
    let [cache, full_cache] = cache(facts);
    let spend = number_or_unknown(facts.card.map(|card| card.spend), lang);
    let is_read_only = facts.card.is_some_and(|card| card.read_only);
    let runs_out = facts.week().and_then(|week| runs_out(&week, facts));
    let is_pressing = |limit: Standing| share_colour(limit.percent) == RED || limit.runs_out_at.is_some();
    let (pressing_five_hours, five_hours) =
        if facts.five_hours().is_some_and(is_pressing) { (five_hours, None) } else { (None, five_hours) };
    [
        tiny_allowance,
        allowance,
        dragged,
        waiting,
        full_waiting,
        part(Slot::Spend, TOP, [tr!(lang, "sesión: {spend}", "session: {spend}").into()]),
        full_dragged,
        fault,
        part(Slot::ReadOnly, BOTTOM_FIRST, [lang.pick("solo lectura", "read-only").dim()]).filter(|_| is_read_only),
        pressing_five_hours,
        compaction,
        runs_out.and_then(|words| part(Slot::WeekRunsOut, BOTTOM, [words.fg(RED)])),
        full_compaction,
        five_hours,
        full_five_hours,
        renewal,
        cache,
        full_allowance,
        part(Slot::Cpu, TOP, share("CPU ", facts.load.map(|load| load.cpu))),
        part(Slot::Ram, TOP, share("RAM ", facts.load.map(|load| load.ram))),
        full_renewal,
        full_fault,
        full_cache,
    ]
    .into_iter()
    .flatten()
}

fn part(slot: Slot, rows: &'static [usize], spans: impl IntoIterator<Item = Span<'static>>) -> Option<Part> {
    Some(Part { slot, rows, spans: spans.into_iter().collect() })
}

fn worded(slot: Slot, rows: &'static [usize], style: Style, words: Option<[String; 2]>) -> Wordings {
    words.map_or([None, None], |words| words.map(|words| part(slot, rows, [Span::styled(words, style)])))
}

fn share(label: &'static str, value: Option<f64>) -> [Span<'static>; 2] {
    [label.into(), value.map_or_else(|| UNKNOWN.into(), |value| percent(value).fg(share_colour(value)))]
}

/// The second headline, where it has no row of its own.
fn allowance(facts: &Facts) -> [Option<Part>; 3] {
    let [full, brief, tiny, _] = Headline::allowance(facts).wordings();
    [tiny, brief, full].map(|spans| part(Slot::Allowance, TOP, spans).filter(|_| facts.rows <= 1))
}

fn dragged(facts: &Facts) -> Wordings {
    let figure = facts.dragged.map(|tokens| number(tokens, facts.lang));
    let words = figure.map(|at| [format!("→ {at}"), tr!(facts.lang, "compacta en {at}", "compacts at {at}")]);
    worded(Slot::Dragged, TOP_FIRST, Style::new().bold(), words)
}

fn waiting(facts: &Facts, rows: &'static [usize]) -> Wordings {
    let (count, lang) = (facts.others_waiting, facts.lang);
    let full = lang.count(count, ["espera", "esperan"], ["waiting", "waiting"]);
    let words = (count > 0).then(|| [tr!(lang, "{count} esp.", "{count} wait"), full]);
    worded(Slot::Waiting, rows, Style::new().fg(ORANGE).bold(), words)
}

fn fault(facts: &Facts) -> Wordings {
    let words = ["pw doctor".to_owned(), tr!(facts.lang, "error en los ajustes: pw doctor", "bad settings: pw doctor")];
    worded(Slot::Fault, BOTTOM_FIRST, Style::new().fg(RED).bold(), facts.has_settings_fault.then_some(words))
}

fn compaction(facts: &Facts) -> Wordings {
    let due = facts.card.and_then(|card| card.compaction_due).filter(|_| facts.dragged.is_none());
    let words = ahead(due, COMPACTION_NEAR, facts.now).map(|left| {
        [
            tr!(facts.lang, "compacta {left}", "compacts {left}"),
            tr!(facts.lang, "compacta en {left}", "compacts in {left}"),
        ]
    });
    worded(Slot::Compaction, TOP_FIRST, Style::new().fg(ORANGE), words)
}

fn runs_out(limit: &Standing, facts: &Facts) -> Option<String> {
    let left = ahead(limit.runs_out_at, LIMIT_NEAR, facts.now)?;
    Some(tr!(facts.lang, "se agota en {left}", "runs out in {left}"))
}

fn ahead(at: Option<Millis>, near: Millis, now: Millis) -> Option<String> {
    Some(at?.saturating_sub(now)).filter(|left| (1..=near).contains(left)).map(roughly)
}

fn five_hours(facts: &Facts) -> Wordings {
    if facts.pays_by_use() {
        return [None, None];
    }
    let limit = facts.five_hours();
    let brief = share("5 h ", limit.as_ref().map(|limit| limit.percent));
    let full = limit.and_then(|limit| runs_out(&limit, facts)).and_then(|words| {
        part(Slot::FiveHours, BOTTOM, brief.clone().into_iter().chain([format!(", {words}").fg(RED)]))
    });
    [part(Slot::FiveHours, BOTTOM, brief), full]
}

fn renewal(facts: &Facts) -> Wordings {
    let when = facts.week().and_then(|week| week.resets_at).map(|at| moment(at, facts.now, facts.lang));
    let words = when.map(|when| [when.clone(), tr!(facts.lang, "se renueva {when}", "renews {when}")]);
    worded(Slot::Renewal, BOTTOM, Style::new(), words)
}

fn cache(facts: &Facts) -> Wordings {
    let (lang, left) = (facts.lang, cache_left(facts));
    let is_kept = facts.card.is_some_and(|card| !matches!(card.keeper, Intent::Off | Intent::Unavailable));
    let keeper = if is_kept { [" ↻", lang.pick(" ↻ guardián activo", " ↻ keeper on")] } else { ["", ""] };
    let words = keeper.map(|keeper| tr!(lang, "caché {left}{keeper}", "cache {left}{keeper}"));
    worded(Slot::Cache, BOTTOM, Style::new(), Some(words))
}

pub fn cache_left(facts: &Facts) -> String {
    match facts.card.and_then(|card| card.cache_left(facts.now)) {
        None => UNKNOWN.to_owned(),
        Some(0) => tr!(facts.lang, "caducada", "expired"),
        Some(left) => minutes(left),
    }
}
