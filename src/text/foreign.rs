//! Text that pw did not write: made safe to show, measured in cells, and compared as people type it.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// One line with nothing in it that a terminal would obey: no control characters and no change of direction.
pub fn one_line(text: &str) -> String {
    let reorders =
        |c| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut line = String::with_capacity(text.len());
    for word in text.split(|c: char| c.is_whitespace() || c.is_control() || reorders(c)).filter(|w| !w.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// The start of a text as one line of at most `most` characters.
pub fn excerpt(text: &str, most: usize) -> String {
    let text = text.trim_start();
    // Blanks fold away, so more than `most` characters are looked at, but never a whole pasted file.
    let head = text.char_indices().nth(most * 8).map_or(text, |(end, _)| &text[..end]);
    let line = one_line(head);
    if line.chars().count() <= most && head.len() == text.len() {
        return line;
    }
    let kept: String = line.chars().take(most - 1).collect();
    format!("{}…", kept.trim_end())
}

pub fn width(text: &str) -> usize {
    // Nearly all that pw draws: each of these is one cell, and joins no other.
    let is_simple = |letter| matches!(letter, ' '..='~' | '®'..='ſ' | '─'..='◯');
    if text.chars().all(is_simple) {
        text.chars().count()
    } else {
        text.graphemes(true).map(UnicodeWidthStr::width).sum()
    }
}

/// At most `cells` wide, cut between whole characters, with `…` where something went.
pub fn cut(text: &str, cells: usize) -> String {
    if width(text) <= cells {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |piece: &&str| {
        used += piece.width();
        used <= cells
    };
    text.graphemes(true).take_while(fits).chain((cells > 0).then_some("…")).collect()
}

pub fn pad_right(text: &str, cells: usize) -> String {
    format!("{text}{}", " ".repeat(cells.saturating_sub(width(text))))
}

pub fn pad_left(text: &str, cells: usize) -> String {
    format!("{}{text}", " ".repeat(cells.saturating_sub(width(text))))
}

/// A typed word without its case, its Spanish accents and the blanks around it.
pub fn fold(word: &str) -> String {
    let plain = |c| match c {
        'á' => Some('a'),
        'é' => Some('e'),
        'í' => Some('i'),
        'ó' => Some('o'),
        'ú' | 'ü' => Some('u'),
        'ñ' => Some('n'),
        '\u{300}'..='\u{36f}' => None,
        other => Some(other),
    };
    word.trim().chars().flat_map(char::to_lowercase).filter_map(plain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_direction_marks_do_not_survive() {
        assert_eq!(one_line(" a\r\n\tb\x1b[31m\u{202e}c\u{9b}d "), "a b [31m c d");
    }

    #[test]
    fn an_excerpt_is_bounded_and_says_so() {
        assert_eq!(excerpt("uno\n\ndos", 10), "uno dos");
        assert_eq!(excerpt(&"ñ".repeat(5000), 4), "ñññ…");
    }

    #[test]
    fn wide_text_is_cut_between_whole_characters() {
        assert_eq!(cut("漢字漢字漢字", 9), "漢字漢字…");
        assert_eq!(cut("e\u{301}e\u{301}e\u{301}", 2), "e\u{301}…");
        assert_eq!(cut("abc", 0), "");
        assert_eq!(width(&pad_right("漢字", 9)), 9);
    }

    #[test]
    fn typed_words_lose_case_and_accents() {
        assert_eq!([" Sesión", "SÍ", "sesio\u{301}n"].map(fold), ["sesion", "si", "sesion"]);
    }
}
