//! The compaction threshold: what may be typed, what to tell Claude Code, and where it will then really compact.

use std::ops::RangeInclusive;

use crate::text::{Lang, fold, number, one_line};

pub const RANGE: RangeInclusive<u64> = 200_000..=950_000;
pub const SHIPPED: u64 = 650_000;
/// Leaves the point to Claude Code.
pub const OFF: u64 = 0;
pub const KEY_STEP: u64 = 25_000;
const DRAG_STEP: u64 = 10_000;

/// Claude Code sets this much of its compaction window aside for the summary…
const SUMMARY_ROOM: u64 = 20_000;
/// …and compacts this far below what is left.
const MARGIN: u64 = 13_000;
const LARGEST_WINDOW: u64 = 1_000_000;

/// Reads `850000`, `850.000`, `850,000`, `850 000`, `850k` or `0.85M`.
pub fn parse(typed: &str) -> Result<u64, String> {
    tokens(&fold(typed)).filter(|n| *n == OFF || RANGE.contains(n)).ok_or_else(|| {
        let [low, high] = [*RANGE.start(), *RANGE.end()].map(|n| number(n, Lang::current()));
        let typed = one_line(typed);
        say!(
            "«{typed}» no vale: el umbral va de {low} a {high} tokens, o 0 para dejárselo a Claude Code",
            "\"{typed}\" is not valid: the threshold goes from {low} to {high} tokens, or 0 to leave it to Claude Code"
        )
    })
}

/// A count of tokens in any of those spellings, from a word in lower case.
pub fn tokens(word: &str) -> Option<u64> {
    let word = word.strip_suffix("tokens").unwrap_or(word).trim_end();
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    for (suffix, scale) in [("k", 1e3), ("mil", 1e3), ("m", 1e6)] {
        if let Some(amount) = word.strip_suffix(suffix) {
            let amount = amount.trim_end().replace(',', ".");
            let amount: f64 = amount.split('.').all(is_digits).then(|| amount.parse().ok())??;
            return Some((amount * scale).round() as u64);
        }
    }
    let groups: Vec<&str> = word.split(|c: char| c.is_whitespace() || matches!(c, '.' | ',' | '_' | '\'')).collect();
    let are_thousands = groups.iter().all(|group| is_digits(group)) && groups[1..].iter().all(|group| group.len() == 3);
    are_thousands.then(|| groups.concat().parse().ok())?
}

/// The threshold moved by `change`, within the range.
pub fn moved(from: u64, change: i64) -> u64 {
    from.saturating_add_signed(change).clamp(*RANGE.start(), *RANGE.end())
}

/// The threshold for a mark dragged to this share of the window, or `None` if the window is too small for the range.
pub fn dragged(share: f64, window: u64) -> Option<u64> {
    let highest = window.saturating_sub(SUMMARY_ROOM + MARGIN).min(*RANGE.end()) / DRAG_STEP * DRAG_STEP;
    let stepped = (share.max(0.0) * window as f64 / DRAG_STEP as f64).round() as u64 * DRAG_STEP;
    (highest >= *RANGE.start()).then(|| stepped.clamp(*RANGE.start(), highest))
}

/// `CLAUDE_AUTOCOMPACT_PCT_OVERRIDE`, where Claude Code would heed it.
pub fn override_percent(variable: &str) -> Option<f64> {
    variable.trim().trim_end_matches('%').parse().ok().filter(|percent| *percent > 0.0 && *percent <= 100.0)
}

/// The value of `CLAUDE_CODE_AUTO_COMPACT_WINDOW` that makes Claude Code compact at the threshold.
pub fn compaction_window(threshold: u64, override_percent: Option<f64>) -> Option<u64> {
    let scaled = override_percent.map_or(0, |percent| (threshold as f64 * 100.0 / percent).ceil() as u64);
    (threshold != OFF).then(|| scaled.max(threshold + MARGIN).saturating_add(SUMMARY_ROOM).min(LARGEST_WINDOW))
}

/// Where Claude Code really compacts, from the point that it reports, which leaves the override out.
pub fn true_point(reported: u64, override_percent: Option<f64>) -> u64 {
    let scaled = |percent: f64| (reported.saturating_add(MARGIN) as f64 * percent / 100.0) as u64;
    override_percent.map_or(reported, |percent| scaled(percent).min(reported))
}

/// Where a session with this window will compact once it has taken the threshold up.
pub fn expected_point(threshold: u64, window: u64, override_percent: Option<f64>) -> Option<u64> {
    let room = compaction_window(threshold, override_percent)?.min(window);
    Some(true_point(room.saturating_sub(SUMMARY_ROOM + MARGIN), override_percent))
}

/// Whether it is the model's window that keeps the point where it is.
pub fn is_capped_by_window(point: u64, window: u64) -> bool {
    point.saturating_add(SUMMARY_ROOM + MARGIN) >= window
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_the_same_number() {
        for typed in ["850000", "850.000", "850,000", "850 000", "850_000", "850k", " 850 K ", "0,85M", "850000 tokens"]
        {
            assert_eq!(parse(typed), Ok(850_000), "{typed}");
        }
        assert_eq!(parse("0"), Ok(OFF));
    }

    #[test]
    fn anything_else_gets_the_range() {
        for typed in
            ["199999", "950001", "85.0000", "-300000", "3e5", "3e2k", "infk", "mucho", "", "99999999999999999999"]
        {
            assert!(parse(typed).unwrap_err().contains("200,000 to 950,000"), "{typed}");
        }
    }

    #[test]
    fn the_override_is_compensated_as_far_as_the_window_allows() {
        let point = |threshold, percent| true_point(compaction_window(threshold, percent).unwrap() - 33_000, percent);
        assert_eq!(compaction_window(650_000, None), Some(683_000));
        assert_eq!(point(300_000, Some(70.0)), 300_000);
        assert_eq!(point(300_000, Some(100.0)), 300_000);
        assert_eq!(point(900_000, Some(70.0)), 686_000);
        assert_eq!(compaction_window(OFF, Some(70.0)), None);
    }

    #[test]
    fn a_drag_moves_in_steps_within_the_range() {
        assert_eq!([-1.0, 0.4125, 2.0].map(|share| dragged(share, 1_000_000)), [200_000, 410_000, 950_000].map(Some));
        assert_eq!(dragged(0.9, 200_000), None);
    }
}
