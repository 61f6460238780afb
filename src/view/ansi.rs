//! Styled lines for a terminal.

use crossterm::style::ContentStyle;
use ratatui::backend::IntoCrossterm;
use ratatui::text::{Line, Span};

use crate::text::as_drawn;

/// The line without its styles.
pub fn plain(line: &Line) -> String {
    as_drawn(&line.to_string()).into_owned()
}

/// The line with SGR sequences, none of which reaches past its end.
pub fn coloured(line: &Line) -> String {
    let paint = |span: &Span| {
        let style: ContentStyle = line.style.patch(span.style).into_crossterm();
        style.apply(as_drawn(&span.content)).to_string()
    };
    line.iter().map(paint).collect()
}

#[cfg(test)]
mod tests {
    use ratatui::style::{Color, Stylize};

    use super::*;

    #[test]
    fn each_style_is_set_and_undone_around_its_text() {
        crossterm::style::force_color_output(true);
        let line = Line::from(vec!["CPU ".into(), "23%".fg(Color::Indexed(34)), "!".bold()]);
        assert_eq!(coloured(&line), "CPU \x1b[38;5;34m23%\x1b[39m\x1b[1m!\x1b[0m");
    }

    #[test]
    fn a_lines_own_style_reaches_its_spans() {
        assert_eq!(coloured(&Line::from("idle").dim()), "\x1b[2midle\x1b[0m");
    }
}
