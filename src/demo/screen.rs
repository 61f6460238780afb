//! An actor's pane: the imitation of a conversation, over a caption that says what pw is showing.

use std::io::{self, Stdout};

use anyhow::Result;
use crossterm::execute;
use crossterm::terminal::{self, EnterAlternateScreen};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Borders, Padding, Paragraph};

use crate::view::band::{GREEN, YELLOW};

const ACCENT: Color = Color::Indexed(32);
/// Keeps the conversation still when a short caption follows a long one.
const LEAST_CAPTION_ROWS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Voice {
    User,
    Claude,
    Tool,
    Note,
    Question,
}

/// It never gives the terminal back, since its pane ends with it.
pub struct Screen {
    terminal: Terminal<CrosstermBackend<Stdout>>,
    said: Vec<(Voice, String)>,
    /// What is at the prompt.
    pub typed: String,
    /// Keys stand between backquotes.
    pub caption: String,
}

impl Screen {
    pub fn take(project: &str) -> Result<Self> {
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        let terminal = Terminal::new(CrosstermBackend::new(io::stdout()))?;
        let title = say!("Una imitación de Claude Code, en ~/{project}", "An imitation of Claude Code, in ~/{project}");
        Ok(Self { terminal, said: vec![(Voice::Note, title)], typed: String::new(), caption: String::new() })
    }

    pub fn add(&mut self, voice: Voice, text: &str) {
        self.said.push((voice, text.to_owned()));
    }

    /// The rows that the prompt and the caption need, at the present width.
    pub fn rows_of_caption(&self) -> usize {
        let width = terminal::size().map_or(80, |(columns, _)| usize::from(columns));
        caption(&self.caption, width.saturating_sub(4)).len().max(LEAST_CAPTION_ROWS) + 4
    }

    pub fn draw(&mut self) -> Result<()> {
        self.terminal.draw(|frame| {
            let width = usize::from(frame.area().width);
            let caption = caption(&self.caption, width.saturating_sub(4));
            let boxed = caption.len().max(LEAST_CAPTION_ROWS) as u16 + 2;
            let rows = [Constraint::Fill(1), Constraint::Length(2), Constraint::Length(boxed)];
            let [above, prompt, below] = Layout::vertical(rows).areas(frame.area());

            let said: Vec<Line> = self.said.iter().flat_map(|(voice, text)| speech(*voice, text, width)).collect();
            let hidden = said.len().saturating_sub(above.height.into());
            frame.render_widget(Paragraph::new(&said[hidden..]), above);

            let typed = speech(Voice::User, &self.typed, width).pop().unwrap_or_default();
            let rule = Block::new().borders(Borders::TOP).border_style(Style::new().dim());
            frame.render_widget(Paragraph::new(typed).block(rule), prompt);

            let border = Block::bordered().border_type(BorderType::Rounded).border_style(ACCENT);
            let leaving = Line::from(say!(" q sale ", " q leaves ")).right_aligned();
            let border = border.title(" pw ".bold()).title_bottom(leaving).padding(Padding::horizontal(1));
            frame.render_widget(Paragraph::new(caption).block(border), below);
        })?;
        Ok(())
    }
}

fn speech(voice: Voice, text: &str, width: usize) -> Vec<Line<'static>> {
    let (mark, style) = match voice {
        Voice::User => ("> ".bold(), Style::new().bold()),
        Voice::Claude => ("● ".into(), Style::new()),
        Voice::Tool => ("● ".fg(GREEN), Style::new()),
        Voice::Note => ("  └ ".dim(), Style::new().dim()),
        Voice::Question => ("? ".fg(YELLOW).bold(), Style::new().fg(YELLOW).bold()),
    };
    let indent = Span::raw(" ".repeat(mark.width()));
    let rows = textwrap::wrap(text, width.saturating_sub(mark.width() + 1).max(1));
    let starts = [mark].into_iter().chain(std::iter::repeat(indent));
    let lines = starts.zip(rows).map(|(start, row)| start + Span::styled(row.into_owned(), style));
    matches!(voice, Voice::User | Voice::Question).then(Line::default).into_iter().chain(lines).collect()
}

/// A key sequence is never split between rows.
fn caption(text: &str, width: usize) -> Vec<Line<'static>> {
    const GLUE: &str = "\u{a0}";
    let glue =
        |(n, part): (usize, &str)| if n % 2 == 1 { format!("`{}`", part.replace(' ', GLUE)) } else { part.into() };
    let glued: String = text.split('`').enumerate().map(glue).collect();
    let options = textwrap::Options::new(width.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let span = |(n, part): (usize, &str)| match n % 2 {
        0 => Span::raw(part.to_owned()),
        _ => part.replace(GLUE, " ").fg(ACCENT).bold(),
    };
    textwrap::wrap(&glued, options).iter().map(|row| row.split('`').enumerate().map(span).collect()).collect()
}
