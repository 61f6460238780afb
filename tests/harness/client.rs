//! A terminal window: what the user sees, types and clicks.

use std::time::{Duration, Instant};

use unicode_width::UnicodeWidthStr;

use super::desk::Desk;
use super::tmux::{ROWS, Server};

const ECHO_COMES_IN: Duration = Duration::from_secs(10);

/// What the left button or the wheel does.
#[derive(Clone, Copy, Debug)]
pub enum Mouse {
    Press,
    /// With the button down.
    Move,
    Release,
    WheelUp,
    WheelDown,
}

#[derive(Clone)]
pub struct Client<'a> {
    pub(super) desk: &'a Desk,
    /// Its pane in the outer tmux.
    terminal: String,
}

impl<'a> Client<'a> {
    pub(super) fn new(desk: &'a Desk, terminal: String) -> Self {
        Self { desk, terminal }
    }

    /// Every row, status lines included.
    pub fn screen(&self) -> String {
        self.outer("capture-pane", &["-p"])
    }

    /// The screen with SGR sequences for its colours and attributes.
    pub fn screen_in_colour(&self) -> String {
        self.outer("capture-pane", &["-p", "-e"])
    }

    /// Waits until all the texts are on the screen at once, and returns that screen.
    #[track_caller]
    pub fn expect(&self, texts: &[&str]) -> String {
        self.desk.until(&format!("{texts:?} on the screen"), || {
            Some(self.screen()).filter(|screen| texts.iter().all(|text| screen.contains(text)))
        })
    }

    /// Waits until none of the texts is on the screen, and returns that screen.
    #[track_caller]
    pub fn expect_gone(&self, texts: &[&str]) -> String {
        self.desk.until(&format!("{texts:?} to leave the screen"), || {
            Some(self.screen()).filter(|screen| !texts.iter().any(|text| screen.contains(text)))
        })
    }

    /// Waits until the screen's last rows start with these texts, one each, and returns that screen.
    #[track_caller]
    pub fn expect_last_rows(&self, starts: &[&str]) -> String {
        self.desk.until(&format!("the last rows to start with {starts:?}"), || {
            Some(self.screen()).filter(|screen| {
                screen.lines().rev().zip(starts.iter().rev()).all(|(row, start)| row.starts_with(start))
            })
        })
    }

    /// Waits for a text, and returns the column and row of its first cell, both from 0.
    #[track_caller]
    pub fn locate(&self, text: &str) -> (u16, u16) {
        let screen = self.expect(&[text]);
        let cell = |(row, y): (&str, u16)| Some((u16::try_from(row.split_once(text)?.0.width()).ok()?, y));
        screen.lines().zip(0..).find_map(cell).expect("the text must fit in one row")
    }

    /// Presses keys, by tmux's names for them: `["C-b", "a", "4"]`.
    pub fn keys(&self, keys: &[&str]) {
        for key in keys {
            self.outer("send-keys", &["--", &quote_semicolon(key)]);
        }
    }

    /// Types without Enter, and without waiting.
    pub fn type_text(&self, text: &str) {
        self.outer("send-keys", &["-l", "--", &quote_semicolon(text)]);
    }

    /// Types a line into the shell or the Claude Code in the active pane, and waits until it has been taken.
    ///
    /// Claude Code reads an Enter that arrives together with text as part of a paste, so Enter waits for the echo.
    #[track_caller]
    pub fn type_line(&self, line: &str) {
        let (server, pane) = self.focus();
        let cursor = || Cursor::read(self.desk, server, &pane);
        self.type_text(line);
        let mut retype_at = Some(Instant::now() + ECHO_COMES_IN);
        let typed = self.desk.until(&format!("the echo of {line:?}"), || {
            let echoed = cursor().filter(|at| at.follows(line));
            // A dialog of Claude Code's that is closing swallows keys, and nothing shows when it has stopped.
            if echoed.is_none() && retype_at.take_if(|at| *at < Instant::now()).is_some() {
                self.keys(&["C-u"]);
                self.type_text(line);
            }
            echoed
        });
        self.keys(&["Enter"]);
        self.desk.until_true(&format!("{line:?} to be taken"), || cursor().is_none_or(|at| at.moved_from(&typed)));
    }

    /// Enters a line at tmux's command prompt, with the default prefix key.
    pub fn tmux_prompt(&self, line: &str) {
        self.keys(&["C-b", ":"]);
        self.desk.until_true("tmux's prompt", || self.screen().lines().any(|row| row.trim_end() == ":"));
        self.type_text(line);
        self.keys(&["Enter"]);
    }

    /// Sends what a terminal would for the mouse at a cell, counted from 0.
    pub fn mouse(&self, action: Mouse, x: u16, y: u16) {
        let (button, end) = match action {
            Mouse::Press => (0, 'M'),
            Mouse::Move => (32, 'M'),
            Mouse::Release => (0, 'm'),
            Mouse::WheelUp => (64, 'M'),
            Mouse::WheelDown => (65, 'M'),
        };
        self.type_text(&format!("\x1b[<{button};{};{}{end}", x + 1, y + 1));
    }

    pub fn click(&self, x: u16, y: u16) {
        self.mouse(Mouse::Press, x, y);
        self.mouse(Mouse::Release, x, y);
    }

    /// Changes the terminal's width, and waits until the user's tmux knows of it.
    pub fn resize(&self, columns: u16) {
        let columns = columns.to_string();
        self.outer("resize-window", &["-x", &columns, "-y", &ROWS.to_string()]);
        self.desk.until_true("the new width", || self.format("#{client_width}").is_none_or(|width| width == columns));
    }

    /// Detaches from tmux. The desk's shortcuts then go to the next oldest client.
    pub fn detach(&self) {
        self.desk.tmux(&["detach-client", "-t", &self.tty()]);
        self.desk.until_true("the client to detach", || !self.is_attached());
        self.desk.terminals.lock().unwrap().retain(|terminal| *terminal != self.terminal);
    }

    pub fn is_attached(&self) -> bool {
        self.format("").is_some()
    }

    /// The id of the pane that has this client's focus.
    #[track_caller]
    pub fn active_pane(&self) -> String {
        self.format("#{pane_id}").expect("the terminal is not attached to tmux")
    }

    /// The name by which the user's tmux knows this client.
    pub fn tty(&self) -> String {
        self.outer("display-message", &["-p", "#{pane_tty}"]).trim().to_owned()
    }

    /// Expands a tmux format for this client, if it is attached.
    pub fn format(&self, format: &str) -> Option<String> {
        let clients = self.desk.try_tmux(&["list-clients", "-F", &format!("#{{client_tty}} {format}")]).stdout;
        let prefix = format!("{} ", self.tty());
        clients.lines().find_map(|line| line.strip_prefix(&prefix)).map(str::to_owned)
    }

    /// The pane that typing reaches.
    pub(super) fn focus(&self) -> (Server, String) {
        match self.format("#{pane_id}") {
            Some(pane) => (Server::Inner, pane),
            None => (Server::Outer, self.terminal.clone()),
        }
    }

    fn outer(&self, command: &str, args: &[&str]) -> String {
        self.desk.tmux_on(Server::Outer, &[&[command, "-t", &self.terminal], args].concat()).success()
    }
}

/// tmux takes an argument that ends in `;` for the end of a command.
fn quote_semicolon(text: &str) -> String {
    text.strip_suffix(';').map_or_else(|| text.to_owned(), |rest| format!("{rest}\\;"))
}

/// A pane's cursor and the text up to the end of its row. The text has no white space, which wrapping changes.
pub(super) struct Cursor {
    column: usize,
    above: String,
    pub(super) row: String,
}

impl Cursor {
    /// `None` once the pane is gone.
    pub(super) fn read(desk: &Desk, server: Server, pane: &str) -> Option<Self> {
        let position = ["display-message", "-p", "-t", pane, "#{cursor_x} #{cursor_y}"];
        let text = desk.tmux_on(server, &[&position[..], &[";", "capture-pane", "-p", "-t", pane]].concat()).stdout;
        let mut rows = text.lines();
        let (x, y) = rows.next()?.split_once(' ')?;
        let above = rows.by_ref().take(y.parse().ok()?).map(squeeze).collect();
        Some(Self { column: x.parse().ok()?, above, row: squeeze(rows.next()?) })
    }

    /// Whether `line` ends in the cursor's row. A line that fills its row leaves the cursor in an empty one.
    fn follows(&self, line: &str) -> bool {
        let (text, line) = (format!("{}{}", self.above, self.row), squeeze(line));
        text.ends_with(&line) || text.rfind(&line).is_some_and(|start| start + line.len() > self.above.len())
    }

    fn moved_from(&self, earlier: &Self) -> bool {
        self.column != earlier.column || self.row != earlier.row
    }
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Most tests have one terminal. These shortcuts go to the oldest that is open.
impl Desk {
    #[track_caller]
    pub fn client(&self) -> Client<'_> {
        self.clients().into_iter().next().expect("no terminal is open: call open() first")
    }

    pub(super) fn clients(&self) -> Vec<Client<'_>> {
        self.terminals.lock().unwrap().iter().map(|terminal| Client::new(self, terminal.clone())).collect()
    }

    pub fn screen(&self) -> String {
        self.client().screen()
    }

    pub fn screen_in_colour(&self) -> String {
        self.client().screen_in_colour()
    }

    #[track_caller]
    pub fn expect(&self, texts: &[&str]) -> String {
        self.client().expect(texts)
    }

    #[track_caller]
    pub fn expect_gone(&self, texts: &[&str]) -> String {
        self.client().expect_gone(texts)
    }

    #[track_caller]
    pub fn expect_last_rows(&self, starts: &[&str]) -> String {
        self.client().expect_last_rows(starts)
    }

    #[track_caller]
    pub fn locate(&self, text: &str) -> (u16, u16) {
        self.client().locate(text)
    }

    pub fn keys(&self, keys: &[&str]) {
        self.client().keys(keys);
    }

    #[track_caller]
    pub fn type_line(&self, line: &str) {
        self.client().type_line(line);
    }

    pub fn tmux_prompt(&self, line: &str) {
        self.client().tmux_prompt(line);
    }

    pub fn mouse(&self, action: Mouse, x: u16, y: u16) {
        self.client().mouse(action, x, y);
    }

    pub fn click(&self, x: u16, y: u16) {
        self.client().click(x, y);
    }

    pub fn resize(&self, columns: u16) {
        self.client().resize(columns);
    }

    pub fn detach(&self) {
        self.client().detach();
    }

    #[track_caller]
    pub fn active_pane(&self) -> String {
        self.client().active_pane()
    }
}
