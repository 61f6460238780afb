//! What follows the bars, and what gives way to what.

use ratatui::style::{Style, Stylize};
use ratatui::text::Span;

use super::colours::{GREEN, ORANGE, RED, share_colour};
use super::part::{BOTTOM, BOTTOM_FIRST, Part, Slot, TOP, TOP_FIRST, Wordings, part, worded};
use super::{Facts, Headline, money, pause, work};
use crate::model::limits::{Standing, Window};
use crate::model::{DAY, MINUTE, Millis};
use crate::text::{UNKNOWN, moment, number, number_or_unknown, percent, roughly};

/// How near a forecast must be for the band to give it.
const COMPACTION_NEAR: Millis = 30 * MINUTE;
const LIMIT_NEAR: Millis = 2 * DAY;
/// From this width no warning takes the room of the cost, the renewal or the cache. It is what a terminal of 80
/// columns leaves above Claude Code's prompt.
const ROOMY: usize = 75;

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
    let [cache, full_cache] = money::cache(facts);
    let [tiny_break, coming_break, skippable_break, full_break] = pause::coming_break(facts);
    let [economy, full_economy] = money::economy(facts);
    let [cap, full_cap] = money::cap(facts);
    let finished = finished(facts);
    let is_read_only = facts.card.is_some_and(|card| card.read_only);
    let runs_out = facts.week().and_then(|week| runs_out(&week, facts));
    let is_pressing = |limit: Standing| share_colour(limit.percent) == RED || limit.runs_out_at.is_some();
    let early_if = |is_pressing, part| if is_pressing { (part, None) } else { (None, part) };
    let (pressing_five_hours, five_hours) = early_if(facts.five_hours().is_some_and(is_pressing), five_hours);
    let cold_cache = cache.filter(|_| money::is_cache_cold(facts));
    let (full_cold_cache, full_cache) = early_if(money::is_cache_cold(facts), full_cache);
    let is_five_hours_awaited = awaited(facts).is_some_and(|limit| limit.window == Window::FiveHours);
    let (awaited_five_hours, pressing_five_hours) = early_if(is_five_hours_awaited, pressing_five_hours);
    let (awaited_renewal, renewal) = early_if(awaited(facts).is_some(), renewal);

    let mut parts = vec![tiny_allowance];
    let mut essentials = vec![money::cost(facts), renewal, money::briefest_cache(facts)];
    if width >= ROOMY {
        parts.extend([dragged, awaited_renewal, awaited_five_hours]);
        parts.append(&mut essentials);
        parts.extend([waiting, tiny_break, allowance]);
    } else {
        parts.extend([allowance, dragged, waiting, awaited_renewal, awaited_five_hours, tiny_break]);
    }
    parts.extend([
        full_waiting,
        full_dragged,
        coming_break,
        fault,
        part(Slot::ReadOnly, BOTTOM_FIRST, [lang.pick("solo lectura", "read-only").dim()]).filter(|_| is_read_only),
        cap,
        pressing_five_hours,
        skippable_break,
    ]);
    // A narrow band gives its warnings first.
    parts.append(&mut essentials);
    parts.extend([
        cold_cache,
        finished,
        economy,
        compaction,
        runs_out.and_then(|words| part(Slot::WeekRunsOut, BOTTOM, [words.fg(RED)])),
        five_hours,
        money::cold_cache_and_its_tab(facts),
        full_compaction,
        full_five_hours,
        full_cap,
        full_cold_cache,
        full_break,
        new_tokens(facts),
        full_allowance,
        part(Slot::Cpu, TOP, share("CPU ", facts.load.map(|load| load.cpu))),
        part(Slot::Ram, TOP, share("RAM ", facts.load.map(|load| load.ram))),
        full_renewal,
        full_fault,
        full_cache,
        full_economy,
    ]);
    parts.extend(work::parts(facts, width));
    parts.into_iter().flatten()
}

fn share(label: &'static str, value: Option<f64>) -> [Span<'static>; 2] {
    [label.into(), value.map_or_else(|| UNKNOWN.into(), |value| percent(value).fg(share_colour(value)))]
}

/// The second headline, where it has no row of its own.
fn allowance(facts: &Facts) -> [Option<Part>; 3] {
    let [full, brief, tiny, _] = Headline::allowance(facts).wordings();
    [tiny, brief, full].map(|spans| part(Slot::Allowance, TOP, spans).filter(|_| facts.rows <= 1))
}

/// They leave out what was read from the cache, which a report's tokens include.
fn new_tokens(facts: &Facts) -> Option<Part> {
    let (lang, tokens) = (facts.lang, facts.card.map(|card| card.new_tokens));
    let figure = tr!(lang, "sesión: {}", "session: {}", number_or_unknown(tokens, lang));
    let unit = if tokens > Some(0) { lang.pick(" tokens nuevos", " new tokens") } else { "" };
    part(Slot::NewTokens, TOP, [figure.into(), unit.dim()])
}

/// Sessions that ended a turn out of sight. The band's own is among them when it is shown from another window.
fn finished(facts: &Facts) -> Option<Part> {
    let count = facts.others_finished + usize::from(facts.card.is_some_and(|card| card.unseen));
    let words = facts.lang.count(count, ["terminó", "terminaron"], ["finished", "finished"]);
    part(Slot::Finished, TOP_FIRST, [words.fg(GREEN).bold()]).filter(|_| count > 0)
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
    let due = facts
        .card
        .and_then(|card| card.compaction_due.filter(|_| card.break_due.is_none()))
        .filter(|_| facts.dragged.is_none());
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

/// Once it is used up, it comes with its renewal, unless the week's is later.
fn five_hours(facts: &Facts) -> Wordings {
    if facts.pays_by_use() {
        return [None, None];
    }
    let limit = facts.five_hours();
    let figure = share("5 h ", limit.as_ref().map(|limit| limit.percent));
    let with = |words: String| part(Slot::FiveHours, BOTTOM_FIRST, figure.clone().into_iter().chain([words.fg(RED)]));
    if let Some(at) = awaited(facts).filter(|limit| limit.window == Window::FiveHours).and_then(|limit| limit.resets_at)
    {
        let when = moment(at, facts.now, facts.lang);
        return [format!(" → {when}"), tr!(facts.lang, ", se renueva {when}", ", renews {when}")].map(with);
    }
    let full = limit.and_then(|limit| runs_out(&limit, facts)).and_then(|words| with(format!(", {words}")));
    [part(Slot::FiveHours, BOTTOM_FIRST, figure), full]
}

/// Of the limits that are used up, the last to renew: no work can be done until then.
fn awaited(facts: &Facts) -> Option<Standing> {
    let used_up = [facts.five_hours(), facts.week()].into_iter().flatten().filter(|limit| limit.percent >= 100.0);
    used_up.max_by_key(|limit| limit.resets_at)
}

/// The week's, unless the user waits for the five hours'.
fn renewal(facts: &Facts) -> Wordings {
    let is_shown = awaited(facts).is_none_or(|limit| limit.window != Window::FiveHours);
    let when =
        facts.week().filter(|_| is_shown).and_then(|week| week.resets_at).map(|at| moment(at, facts.now, facts.lang));
    let words = when.map(|when| [when.clone(), tr!(facts.lang, "se renueva {when}", "renews {when}")]);
    worded(Slot::Renewal, BOTTOM, Style::new(), words)
}
