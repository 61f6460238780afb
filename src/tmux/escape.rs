//! Keeping text from being read as a tmux command, format or style.

use std::fmt::Write;

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Line;

use crate::text::as_drawn;

/// One word of a tmux script.
pub fn quoted(text: &str) -> String {
    let mut word = String::with_capacity(text.len() + 2);
    word.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '$' | '~' => word.extend(['\\', c]),
            c if c.is_ascii_control() => _ = write!(word, "\\{:03o}", c as u8),
            c => word.push(c),
        }
    }
    word.push('"');
    word
}

/// One word of tmux's command line, where a last `;` would end the command.
pub fn as_argument(text: &str) -> String {
    text.strip_suffix(';').map_or_else(|| text.to_owned(), |start| format!("{start}\\;"))
}

/// Text for a status line or a format, in which `#` would start a style, a variable or a command.
pub fn literal(text: &str) -> String {
    text.replace('#', "##")
}

/// What tmux holds, from what it printed. Version 3.4 alone prints a backslash before a `$` that could start a variable.
pub fn as_kept(printed: &str, version: &str) -> String {
    let mut kept = String::with_capacity(printed.len());
    for (index, c) in printed.char_indices() {
        let variable = printed[index..].strip_prefix(r"\$").filter(|_| version == "3.4");
        if !variable.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '{')) {
            kept.push(c);
        }
    }
    kept
}

/// A session's or a window's name as it was typed. tmux keeps a name with a backslash before each backslash, and up to
/// 3.4 before a `$` too, and would add them again to a name that is handed back to it.
pub fn as_typed(listed: &str) -> String {
    let parts: Vec<String> = listed.split(r"\\").map(|part| part.replace(r"\$", "$").replace(r"\t", "\t")).collect();
    parts.join(r"\")
}

/// A line with tmux's styles, which starts and ends in the terminal's own colours.
pub fn styled(line: &Line) -> String {
    let (mut text, mut shown) = (String::new(), Style::default());
    let spans = line.iter().map(|span| (line.style.patch(span.style), &*span.content));
    for (style, content) in spans.filter(|(_, content)| !content.is_empty()).chain([(Style::default(), "")]) {
        if std::mem::replace(&mut shown, style) != style {
            let colour = match style.fg {
                Some(Color::Indexed(index)) => format!("colour{index}"),
                _ => "terminal".to_owned(),
            };
            let has = |modifier, name| if style.add_modifier.contains(modifier) { name } else { "" };
            _ = write!(text, "#[none,fg={colour}{}{}]", has(Modifier::BOLD, ",bold"), has(Modifier::DIM, ",dim"));
        }
        text.push_str(&literal(&as_drawn(content)));
    }
    text
}

#[cfg(test)]
mod tests {
    use ratatui::style::Stylize;

    use super::*;

    #[test]
    fn a_listed_name_loses_the_backslashes_that_tmux_gave_it() {
        let listed = [r"pay \$day", "pay $day", r"a\\b", r"c\\\$d", r"c\\$d", r"a\\t"];
        assert_eq!(listed.map(as_typed), ["pay $day", "pay $day", r"a\b", r"c\$d", r"c\$d", r"a\t"]);
        assert_eq!(as_typed(&as_kept(r"c\\\\$d \\${e} $1", "3.4")), r"c\$d ${e} $1");
    }

    #[test]
    fn a_style_is_written_only_where_it_changes() {
        let line =
            Line::from(vec!["a#(x) ".into(), "b".fg(Color::Indexed(34)).bold(), "c".fg(Color::Indexed(34)).bold()]);
        assert_eq!(styled(&line), "a##(x) #[none,fg=colour34,bold]bc#[none,fg=terminal]");
    }
}
