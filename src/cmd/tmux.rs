//! `pw tmux`: what the keys, aliases and hooks of `tmux/keys.conf` run. Nobody reads its output, so answers and
//! failures are shown as tmux messages.

use std::io::{self, Read};

use anyhow::{Context as _, Error, Result};
use clap::{Subcommand, ValueEnum};
use crossterm::{cursor, execute, terminal};

use super::print_lines;
use crate::control::commands::drag;
use crate::control::commands::slash::{self, Target};
use crate::control::commands::threshold;
use crate::control::screen::attach;
use crate::control::screen::side;
use crate::control::screen::subject::{Origin, outside_tmux};
use crate::control::screen::wiring;
use crate::control::sessions::{interrupted, jump};
use crate::model::live::slash::{Request, Tab};
use crate::model::{Millis, SECOND};
use crate::store::context::Context;
use crate::store::live::{InboxMessage, LiveSessionDir};
use crate::tmux::{self, Launcher, Tmux};
use crate::view::help;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long)]
    pane: Option<String>,
    #[arg(long)]
    client: Option<String>,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
#[command(disable_help_subcommand = true)]
enum Action {
    Key {
        #[arg(value_parser = Key::parse)]
        key: Key,
    },
    Slash {
        command: String,
        words: Vec<String>,
    },
    #[command(subcommand)]
    Drag(Drag),
    /// Clears the mark of the sessions that have come into sight.
    Look,
    /// Gives rows to the tmux sessions that should have them.
    Sync,
    Wire,
    /// Notes the new name of a tmux session or window, for `pw resume --interrupted`.
    NoteNames,
    /// Keeps the side panes' widths after a change of layout.
    Fit,
    /// Takes the client out of pw's key table, if it has pressed no key since this second.
    LeaveTable {
        idle_since: u64,
    },
    Await,
    Help,
}

#[derive(Clone, Copy, ValueEnum)]
enum Key {
    #[value(skip)]
    Tab(Tab),
    Toggle,
    Close,
    Cache,
    Lower,
    Raise,
    Next,
    Skip,
}

impl Key {
    fn parse(word: &str) -> Result<Self, String> {
        word.parse().ok().and_then(Tab::of_key).map_or_else(|| Self::from_str(word, false), |tab| Ok(Self::Tab(tab)))
    }
}

#[derive(Subcommand)]
enum Drag {
    Grab { x: usize },
    Move { x: usize },
    Drop,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let (tmux, launcher) = (Tmux::from_env().with_context(outside_tmux)?, Launcher::from_env());
    let (mut pane, mut client) = (args.pane.clone().unwrap_or_default(), args.client.clone());
    if matches!(args.action, Action::Slash { .. }) {
        (pane, client) = tmux.origin_of_slash(&tmux::own_pane().with_context(outside_tmux)?)?;
    }
    let (origin, client) = (|| Origin::at(tmux.clone(), &pane), client.as_deref());
    let outcome = match &args.action {
        Action::Key { key } => origin().and_then(|origin| press(context, &launcher, &origin, client, *key)),
        Action::Slash { command, words } => {
            origin().and_then(|origin| slash(context, &launcher, &origin, command, &words.join(" ")))
        }
        Action::Drag(event) => origin().and_then(|origin| match *event {
            Drag::Grab { x } => drag::grab(context, &origin, client.unwrap_or_default(), x).map(|()| None),
            Drag::Move { x } => drag::move_to(context, &origin, client.unwrap_or_default(), x).map(|()| None),
            Drag::Drop => drag::release(context, &origin, client.unwrap_or_default()),
        }),
        Action::Fit => return side::fit(&context.paths, &tmux),
        Action::LeaveTable { idle_since } => {
            return tmux.leave_table(client.unwrap_or_default(), "pw", Some(*idle_since)).map(drop);
        }
        Action::NoteNames => return interrupted::note_names(&context.paths, &tmux),
        Action::Look => return look(context, &tmux),
        Action::Sync => return wiring::arrange(context, &tmux),
        Action::Wire => {
            return wiring::wire(context, &launcher, &tmux.panes()?.server)
                .and_then(|()| wiring::arrange(context, &tmux));
        }
        Action::Await => {
            return origin()
                .and_then(|origin| attach::await_session(context, &launcher, &origin.panes.place(&origin.pane)));
        }
        Action::Help => return show_help(context, &tmux),
    };
    match outcome {
        Ok(None) => Ok(()),
        Ok(Some(answer)) => tmux.tell(client, &answer, reading_time(&answer)),
        Err(error) => tmux.tell(client, &format!("{error:#}"), 2 * reading_time(&format!("{error:#}"))),
    }
}

/// tmux holds the screen still while it shows a message, or until a key is pressed.
fn reading_time(text: &str) -> Millis {
    (text.len() as Millis * 30).clamp(SECOND, 4 * SECOND)
}

fn press(
    context: &Context,
    launcher: &Launcher,
    origin: &Origin,
    client: Option<&str>,
    key: Key,
) -> Result<Option<String>> {
    let subject = origin.subject();
    let request = match key {
        Key::Tab(tab) => Request::Open(Some(tab)),
        Key::Toggle if !origin.panes.side_of(subject).is_some_and(|side| side.is_beside(subject)) => {
            Request::Open(None)
        }
        Key::Toggle | Key::Close => Request::Close,
        // Another key has followed: the `c` began a word.
        Key::Cache if !origin.tmux.leave_table(client.unwrap_or_default(), "pw-pause", None)? => return Ok(None),
        Key::Cache => Request::Cache(Some(!context.settings.keep_cache)),
        Key::Lower | Key::Raise => {
            return threshold::nudge(context, origin.card(&context.paths).as_ref(), matches!(key, Key::Raise))
                .map(Some);
        }
        Key::Skip => Request::SkipBreak,
        Key::Next => return jump::to_next(&context.paths, &subject.id, client).map(|()| None),
    };
    carry_out(context, launcher, origin, request)
}

fn slash(
    context: &Context,
    launcher: &Launcher,
    origin: &Origin,
    command: &str,
    typed: &str,
) -> Result<Option<String>> {
    // A message has room for one line, so longer answers cover the pane.
    let args = match Request::of_command(command, typed).map_err(Error::msg)? {
        Request::Subcommand(args) => args,
        Request::Help => vec!["agentes".to_owned(), "help".to_owned()],
        request => return carry_out(context, launcher, origin, request),
    };
    origin.tmux.show_output(&origin.pane.id, launcher, &args).map(|()| None)
}

/// A pane that opens or closes speaks for itself.
fn carry_out(context: &Context, launcher: &Launcher, origin: &Origin, request: Request) -> Result<Option<String>> {
    let is_shown = matches!(request, Request::Open(_) | Request::Close);
    let answer = slash::run(context, launcher, &Target::seen_from(origin, &context.paths), request)?;
    Ok((!is_shown).then_some(answer))
}

fn look(context: &Context, tmux: &Tmux) -> Result<()> {
    let panes = tmux.panes()?.all;
    let live_dirs = panes
        .iter()
        .filter(|pane| pane.is_in_sight)
        .filter_map(|pane| Some(LiveSessionDir::of(&context.paths, pane.host?)));
    live_dirs
        .filter(|live_dir| live_dir.card().is_some_and(|card| card.unseen))
        .try_for_each(|live_dir| live_dir.post(InboxMessage::Look))
}

fn show_help(context: &Context, tmux: &Tmux) -> Result<()> {
    let key = tmux.bound_key()?.unwrap_or_else(|| context.settings.key.clone());
    print_lines(&help::keys(&key, context.lang))?;
    execute!(io::stdout(), cursor::Hide)?;
    terminal::enable_raw_mode()?;
    let pressed = io::stdin().read(&mut [0; 16]);
    terminal::disable_raw_mode()?;
    Ok(pressed.map(drop)?)
}
