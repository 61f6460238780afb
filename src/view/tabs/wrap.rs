//! Wrapping of styled text, measured in cells and never inside a character.

use ratatui::style::Style;
use ratatui::text::Span;
use textwrap::core::Fragment;
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// A space at which a line does not break. It is drawn as a plain one.
const GLUE: &str = "\u{a0}";

type Glyph<'t> = (&'t str, Style);

/// A word with the spaces that follow it.
#[derive(Debug)]
struct Word<'t>(&'t [Glyph<'t>]);

impl Fragment for Word<'_> {
    fn width(&self) -> f64 {
        trimmed(self.0).iter().map(|glyph| glyph.0.width()).sum::<usize>() as f64
    }

    fn whitespace_width(&self) -> f64 {
        (self.0.len() - trimmed(self.0).len()) as f64
    }

    fn penalty_width(&self) -> f64 {
        0.0
    }
}

/// Keeps a phrase on one line, wherever a line can hold it.
pub fn whole(phrase: impl AsRef<str>) -> String {
    phrase.as_ref().replace(' ', GLUE)
}

pub fn wrap(spans: &[Span], width: usize) -> Vec<Vec<Span<'static>>> {
    let glyphs = spans.iter().flat_map(|span| span.content.graphemes(true).map(|glyph| (glyph, span.style)));
    let mut glyphs: Vec<Glyph> = glyphs.filter(|glyph| glyph.0.width() > 0).collect();
    // A separator stays with what comes before it.
    for next in 1..glyphs.len() {
        if (glyphs[next - 1].0, glyphs[next].0) == (" ", "·") {
            glyphs[next - 1].0 = GLUE;
        }
    }
    let mut words = vec![Word(&glyphs)];
    // What is too long for a line breaks between words; failing that at a path's folders, at hyphens, or anywhere.
    let rules: [fn(&str) -> bool; 4] =
        [|last| last == " ", |last| last == "/" || last == GLUE, |last| last == "-", |_| true];
    for ends_word in rules {
        let pieces = words.into_iter().flat_map(|word| {
            let fits = word.width() <= width as f64;
            let is_between = move |last: &str, next: &str| ends_word(last) && next != " ";
            word.0.chunk_by(move |last, next| fits || !is_between(last.0, next.0)).map(Word)
        });
        words = pieces.collect();
    }
    let lines = wrap_first_fit(&words, &[width as f64]);
    lines.into_iter().map(|line| joined(&line.iter().flat_map(|word| word.0).copied().collect::<Vec<_>>())).collect()
}

fn joined(glyphs: &[Glyph]) -> Vec<Span<'static>> {
    let text = |run: &[Glyph]| run.iter().map(|glyph| if glyph.0 == GLUE { " " } else { glyph.0 }).collect::<String>();
    trimmed(glyphs).chunk_by(|a, b| a.1 == b.1).map(|run| Span::styled(text(run), run[0].1)).collect()
}

fn trimmed<'g, 't>(glyphs: &'g [Glyph<'t>]) -> &'g [Glyph<'t>] {
    &glyphs[..glyphs.iter().rposition(|glyph| glyph.0 != " ").map_or(0, |last| last + 1)]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use ratatui::text::Line;

    use super::*;
    use crate::testing::seeded;
    use crate::text::{one_line, width};

    fn lines(text: &str, width: usize) -> Vec<String> {
        wrap(&[text.into()], width).into_iter().map(|line| Line::from(line).to_string()).collect()
    }

    #[test]
    fn lines_break_at_the_best_place_that_fits() {
        assert_eq!(lines("uno dos · tres", 8), ["uno", "dos ·", "tres"]);
        assert_eq!(lines(&format!("gasto {}", whole("9.550 tok")), 12), ["gasto", "9.550 tok"]);
        assert_eq!(lines("/home/ana/proyecto/a.md", 12), ["/home/ana/", "proyecto/", "a.md"]);
        assert_eq!(lines("revisor-de-seguridad", 18), ["revisor-de-", "seguridad"]);
        assert_eq!(lines("漢字漢字漢", 5), ["漢字", "漢字", "漢"]);
        assert_eq!(lines("❤️❤️❤️", 4), ["❤️❤️", "❤️"]);
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn nothing_is_lost_and_nothing_is_too_wide(text in "([a-c /·漢👍]|e\u{301}|❤️|👩‍👩‍👧){0,60}", cells in 3..30usize) {
            let lines = lines(&one_line(&text), cells);
            prop_assert!(lines.iter().all(|line| width(line) <= cells), "{lines:?}");
            prop_assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }
}
