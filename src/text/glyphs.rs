//! The `ascii` setting, for terminals that draw bars and marks two cells wide, or not at all. Views use the usual
//! glyphs, and whatever writes to a screen passes its text through `as_drawn`. JSON, CSV and documents never do.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};

static PROCESS_DRAWS_ASCII: AtomicBool = AtomicBool::new(false);

pub fn draw_in_ascii(is_wanted: bool) {
    PROCESS_DRAWS_ASCII.store(is_wanted, Ordering::Relaxed);
}

/// The text as this process shows it.
pub fn as_drawn(text: &str) -> Cow<'_, str> {
    if PROCESS_DRAWS_ASCII.load(Ordering::Relaxed) && !text.is_ascii() { in_ascii(text).into() } else { text.into() }
}

/// One character for each glyph, so that no layout changes. Letters of any script stay.
fn in_ascii(text: &str) -> String {
    let plain = |glyph| match glyph {
        '░' | '▁' | '…' => '.',
        '▒' | '▂' | '▃' => ':',
        '▓' | '▄' | '▅' => '=',
        '▀'..='▟' => '#',
        '┃' | '│' => '|',
        '─' | '━' | '—' | '–' | '−' | '·' => '-',
        '─'..='╿' | '✓' => '+',
        '○' => 'o',
        '◆' | '⚠' => '!',
        '✗' | '×' => 'x',
        '→' | '▸' | '▶' | '›' | '↳' | '↵' | '≥' => '>',
        '←' | '‹' | '≤' => '<',
        '↑' | '▲' => '^',
        '↓' | '▼' => 'v',
        '≈' => '~',
        '«' | '»' | '“' | '”' => '"',
        '¿' => '?',
        '↻' => '@',
        '■'..='◿' | '•' => '*',
        other => other,
    };
    text.chars().map(plain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyphs_become_ascii_of_the_same_width_and_words_stay() {
        assert_eq!(in_ascii("██●░┃░ · caché — ≈2 $ ✓ └─ 漢字…"), "##*.|. - caché - ~2 $ + +- 漢字.");
    }
}
