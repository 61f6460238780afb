//! The countdown to a break, with the way to skip it.

use ratatui::style::Stylize;

use super::Facts;
use super::colours::YELLOW;
use super::part::{BOTTOM_FIRST, Part, Slot, part};
use crate::model::MINUTE;
use crate::model::saving::breaks::countdown;
use crate::text::{duration, minutes};

/// From the briefest wording to the fullest.
pub fn coming_break(facts: &Facts) -> [Option<Part>; 4] {
    let lang = facts.lang;
    let say = |words: String| part(Slot::Break, BOTTOM_FIRST, [words.fg(YELLOW)]);
    let Some(card) = facts.card else { return [None, None, None, None] };
    if card.is_compacting {
        return [say(tr!(lang, "compactando…", "compacting…")), None, None, None];
    }
    let Some(due) = card.break_due else { return [None, None, None, None] };
    let left = countdown(due - facts.now);
    let left = if left < MINUTE { duration(left) } else { minutes(left) };
    let brief = tr!(lang, "compacta en {left}", "compacts in {left}");
    let short = tr!(lang, "{brief} (/pw saltar)", "{brief} (/pw skip)");
    let full = match facts.key {
        Some(key) => {
            tr!(lang, "descanso: {brief} (prefijo {key} b lo salta)", "break: {brief} (prefix {key} b skips it)")
        }
        None => tr!(lang, "descanso: {short}", "break: {short}"),
    };
    [tr!(lang, "comp. {left}", "compact {left}"), brief, short, full].map(say)
}
