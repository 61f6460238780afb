//! The terminal of a full-screen view: taking it, hearing it, and giving it back.

use std::borrow::Cow;
use std::io::{self, Stdout};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, panic, process, thread};

use anyhow::Result;
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::style::Color;
use ratatui::text::Line;
use rustix::termios;
use signal_hook::consts::SIGHUP;
use signal_hook::iterator::Signals;

use crate::model::{Millis, SECOND};
use crate::os::watch::{Watch, WatchTarget};
use crate::store::paths::Paths;
use crate::text::as_drawn;

const HANG_UP_SEEN_IN: Duration = Duration::from_secs(1);
const TIME_TO_SAVE: Duration = Duration::from_millis(200);
/// The bridge writes the journal and then the card, and one frame does for both.
const WRITES_COME_IN: Duration = Duration::from_millis(2);

pub enum Input {
    Terminal(Event),
    /// `None` stands for any path.
    Changed(Option<PathBuf>),
}

pub struct Screen {
    terminal: ratatui::Terminal<CrosstermBackend<Stdout>>,
    inputs: Receiver<Input>,
    watch: Watch,
}

impl Screen {
    pub fn take(paths: &Paths) -> Result<Self> {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            give_back();
            report(info);
        }));
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)?;
        let (sender, inputs) = mpsc::channel();
        let (changes, last_word) = (sender.clone(), sender.clone());
        let mut hang_ups = Signals::new([SIGHUP])?;
        // A pane that is killed loses the focus first, which saves any change that it holds.
        thread::spawn(move || {
            hang_ups.forever().next();
            last_word.send(Input::Terminal(Event::FocusLost)).ok();
            thread::sleep(TIME_TO_SAVE);
            process::exit(0);
        });
        thread::spawn(move || while event::read().is_ok_and(|event| sender.send(Input::Terminal(event)).is_ok()) {});
        // Once the terminal is gone, crossterm can spin for ever without returning, and no signal need come.
        thread::spawn(|| {
            while termios::tcgetattr(io::stdin()).is_ok() {
                thread::sleep(HANG_UP_SEEN_IN);
            }
            thread::sleep(TIME_TO_SAVE);
            process::exit(0);
        });
        let watch = Watch::new(paths.own_folders(), move |path| _ = changes.send(Input::Changed(path)));
        Ok(Self { terminal: ratatui::Terminal::new(CrosstermBackend::new(io::stdout()))?, inputs, watch })
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> Result<()> {
        self.terminal.draw(|frame| {
            paint(frame.buffer_mut());
            for cell in &mut frame.buffer_mut().content {
                if let Cow::Owned(symbol) = as_drawn(cell.symbol()) {
                    cell.set_symbol(&symbol);
                }
            }
        })?;
        Ok(())
    }

    /// Waits for something to happen, and returns all that has, so that a burst costs one frame.
    pub fn wait(&mut self, targets: Vec<WatchTarget>, longest: Millis) -> Vec<Input> {
        if self.watch.set_targets(targets) {
            return vec![Input::Changed(None)];
        }
        let is_blind = self.watch.is_blind();
        let wait = Duration::from_millis(longest.clamp(1, if is_blind { SECOND } else { Millis::MAX }) as u64);
        let first = self.inputs.recv_timeout(wait).ok();
        if matches!(first, Some(Input::Changed(_))) {
            thread::sleep(WRITES_COME_IN);
        }
        first
            .into_iter()
            .chain(self.inputs.try_iter().take(4096))
            .chain(is_blind.then_some(Input::Changed(None)))
            .collect()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn give_back() {
    execute!(io::stdout(), DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, cursor::Show).ok();
    terminal::disable_raw_mode().ok();
}

/// Puts a line on each row, from the top.
pub fn paint_lines(buffer: &mut Buffer, lines: &[Line]) {
    for (y, line) in (0..buffer.area.height).zip(lines) {
        buffer.set_line(0, y, line, buffer.area.width);
    }
    if !has_colour() {
        buffer.content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
    }
}

pub fn has_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
