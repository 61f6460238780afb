//! The bridge's IO: threads that feed one channel, and the loop that turns what comes into inputs.

mod changes;
mod commands;
mod effects;
mod ending;
mod limits;
mod outbox;
mod prompt_band;
mod tools;

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rustix::process::{self, Signal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::Options;
use super::decide::Bridge;
use super::presence::worker::TmuxWorker;
use super::protocol::{Input, Shutdown, Snapshot};
use crate::claude::registry;
use crate::claude::wire::{self, Fact, Piece};
use crate::control::screen::band::Surroundings;
use crate::control::sessions::sweep;
use crate::model::budget::day::DayCost;
use crate::model::limits::counted::CountedPoints;
use crate::model::live::card::{Card, PaneRef};
use crate::model::live::machine::SAMPLE_EVERY;
use crate::model::{Millis, SECOND};
use crate::os::jsonl::{self, Line};
use crate::os::system::{self, Sampler, now};
use crate::os::watch::Watch;
use crate::records::conversation::Conversation;
use crate::store::context::Context;
use crate::store::live::LiveSessionDir;
use crate::store::readings;
use crate::store::shared::{self, Shared};
use crate::store::{log, settings};
use outbox::Outbox;

/// How often a bridge looks for itself where the system refuses it a watch.
const BLIND_EVERY: Millis = SECOND;
/// How long the bridge before this one is given to notice that it is relieved.
const HANDOVER: Duration = Duration::from_millis(300);

/// What the other threads send to the loop.
enum Wakeup {
    WireLine(Vec<u8>),
    /// `None` if changes were lost.
    FileChanged(Option<PathBuf>),
    Input(Box<Input>),
    WireClosed,
    Signalled,
}

struct Runtime {
    bridge: Bridge,
    context: Context,
    /// The settings file, and where its links ended when it was last read.
    settings_files: [PathBuf; 2],
    live_dir: LiveSessionDir,
    /// Held for as long as the session is to count as live.
    lock: Option<File>,
    /// The card that is on disk.
    published: Option<Card>,
    /// The conversation, project and pane that `pw resume --interrupted` would find.
    noted_as: Option<(String, String, Option<PaneRef>)>,
    current: Option<Conversation>,
    earlier: Vec<Conversation>,
    surroundings: Surroundings,
    day: Shared<DayCost>,
    points: Shared<CountedPoints>,
    sampler: Sampler,
    /// `None` once the session has left tmux.
    tmux: Option<TmuxWorker>,
    /// The rows that the plugin has.
    band_above_prompt: Vec<Vec<Piece>>,
    outbox: Outbox,
    wakeups: Sender<Wakeup>,
    /// `/usage` is running.
    is_asking: bool,
    /// A newer bridge has taken the live folder.
    is_relieved: bool,
}

pub fn run(context: Context, options: &Options) -> Result<()> {
    // Out of Claude Code's process group, it is not stopped or killed along with it, and can clear up.
    process::setsid().ok();
    let (sender, wakeups) = mpsc::channel();
    listen(&sender, options.follow.is_none())?;
    let mut runtime = Runtime::new(context, options, sender);
    runtime.take_live_dir();
    settings::make_folder(&runtime.context.paths);
    settings::remember(&runtime.context.paths).ok();
    if options.follow.is_some() {
        runtime.find_pane(options.follow.clone());
    }
    let is_signalled = runtime.serve(&wakeups);
    runtime.flush();
    runtime.finish(|| is_signalled || wakeups.try_iter().any(|wakeup| matches!(wakeup, Wakeup::Signalled)));
    if runtime.is_asking {
        // The group is this process and its `claude -p /usage`.
        process::kill_process_group(process::getpid(), Signal::TERM).ok();
    }
    Ok(())
}

fn listen(sender: &Sender<Wakeup>, has_wire: bool) -> Result<()> {
    let (mut signals, on_signal, on_line) = (Signals::new([SIGHUP, SIGINT, SIGTERM])?, sender.clone(), sender.clone());
    thread::spawn(move || signals.forever().try_for_each(|_| on_signal.send(Wakeup::Signalled)));
    if has_wire {
        thread::spawn(move || {
            let forward = |line: Line| {
                let bytes = if let Line::Whole(bytes) = line { bytes.to_vec() } else { Vec::new() };
                on_line.send(Wakeup::WireLine(bytes)).ok();
            };
            // However the wire ends, it has ended.
            jsonl::read_lines(io::stdin().lock(), forward).ok();
            on_line.send(Wakeup::WireClosed).ok();
        });
    }
    Ok(())
}

impl Runtime {
    fn new(context: Context, options: &Options, wakeups: Sender<Wakeup>) -> Self {
        let (host, account, read_only) = (options.host, context.paths.account(), options.follow.is_some());
        let (live_dir, news, opened_at) = (LiveSessionDir::of(&context.paths, host), wakeups.clone(), now());
        let surroundings = Surroundings::read(&context, &account, host);
        let day = shared::day_cost(&context.paths, &account);
        let points = readings::counted_points(&context.paths, &account);
        let card = Card { host, account, read_only, opened_at, since: opened_at, ..Card::default() };
        Self {
            bridge: Bridge::new(card, live_dir.last_card(), system::started_at(host)),
            settings_files: settings::files(&context.paths),
            context,
            live_dir,
            lock: None,
            published: None,
            noted_as: None,
            current: None,
            earlier: Vec::new(),
            surroundings,
            day,
            points,
            sampler: Sampler::default(),
            tmux: Some(TmuxWorker::start(host, move |told| _ = news.send(Wakeup::Input(Input::Tmux(told).into())))),
            band_above_prompt: Vec::new(),
            outbox: Outbox::default(),
            wakeups,
            is_asking: false,
            is_relieved: false,
        }
    }

    fn take_live_dir(&mut self) {
        let predecessor = self.live_dir.bridge().filter(|_| self.live_dir.is_taken());
        self.lock = self.report(self.live_dir.take());
        predecessor.into_iter().for_each(|pid| _ = system::wait_for_end(pid, HANDOVER));
    }

    /// Runs until the session or its wire ends. Says whether a signal ended it.
    fn serve(&mut self, wakeups: &Receiver<Wakeup>) -> bool {
        let changes = self.wakeups.clone();
        let mut watch =
            Watch::new(self.context.paths.own_folders(), move |path| _ = changes.send(Wakeup::FileChanged(path)));
        let (mut is_open, mut is_signalled, mut has_news) = (true, false, true);
        let (mut has_pruned, mut last_look) = (false, now());
        while is_open && !self.is_relieved {
            let is_look_due = watch.is_blind() && (now() - last_look).abs() >= BLIND_EVERY;
            if watch.set_targets(self.watch_targets()) || is_look_due {
                last_look = now();
                has_news |= self.on_change(None);
            }
            if has_news || self.bridge.next_timer().is_some_and(|at| at <= now()) {
                self.settle();
            }
            if self.bridge.card.interactive && !std::mem::replace(&mut has_pruned, true) {
                let context = self.context.clone();
                self.on_tmux_thread(move || sweep::prune(&context));
            }
            // Waits are short, since they do not follow the wall clock.
            let longest = if watch.is_blind() { BLIND_EVERY } else { SAMPLE_EVERY };
            let wait = self.bridge.next_timer().map_or(longest, |at| (at - now()).clamp(0, longest));
            let first = wakeups.recv_timeout(Duration::from_millis(wait as u64)).ok();
            let mut paths = BTreeSet::new();
            has_news = first.is_none();
            for wakeup in first.into_iter().chain(wakeups.try_iter().take(4096)) {
                has_news |= !matches!(wakeup, Wakeup::FileChanged(_));
                match wakeup {
                    Wakeup::WireLine(line) => self.on_line(&line),
                    Wakeup::FileChanged(path) => _ = paths.insert(path),
                    Wakeup::Input(input) => {
                        self.is_asking &= !matches!(*input, Input::Usage(_));
                        self.feed(*input);
                    }
                    Wakeup::WireClosed => is_open = false,
                    Wakeup::Signalled => (is_open, is_signalled) = (false, true),
                }
            }
            paths.iter().for_each(|path| has_news |= self.on_change(path.as_deref()));
            is_open &= !self.bridge.card.read_only || self.is_still_followed();
        }
        is_signalled
    }

    fn on_line(&mut self, line: &[u8]) {
        match wire::parse(line) {
            Ok((envelope, fact)) => {
                // A fact that is sent again may be of a conversation that this bridge never had.
                if envelope.ack && !matches!(fact, Ok(Fact::Hello(_))) && !self.has_stood_down() {
                    self.conversation(&envelope.session);
                }
                self.feed(Input::Fact(envelope, fact.into()));
            }
            Err(fault) => self.log(&format!("skipped a line of the wire: {fault}")),
        }
    }

    fn settle(&mut self) {
        // Answers go first, since Claude Code may be waiting for one.
        self.flush();
        self.feed(Input::Time);
        self.feed(Input::Refresh);
        self.flush();
    }

    /// Hands an input to the bridge, and carries out what it decides.
    fn feed(&mut self, input: Input) {
        let seen = Snapshot {
            now: now(),
            context: &self.context,
            limits: &self.surroundings.limits.value,
            points: &self.points.value,
            machine: &self.surroundings.machine.value,
            day: &self.day.value,
            current: self.current.as_ref().map(|current| &current.session),
            has_transcript: self.current.as_ref().is_some_and(|current| current.transcripts.exists()),
            earlier: self.earlier.iter().map(|left| &left.session).collect(),
        };
        for effect in self.bridge.decide(input, &seen) {
            self.carry_out(effect);
        }
    }

    /// Saves the journals, then sends the orders.
    fn flush(&mut self) {
        let saved: Vec<_> = self.conversations().map(|one| one.journal.save()).collect();
        let failures = saved.into_iter().filter_map(|outcome| self.report(outcome).is_none().then_some(())).count();
        let lines = self.outbox.take_lines(failures == 0);
        if !self.bridge.card.read_only && !lines.is_empty() {
            // If nobody reads them, the input closes too.
            io::Write::write_all(&mut io::stdout(), lines.as_bytes()).ok();
        }
    }

    fn conversations(&mut self) -> impl Iterator<Item = &mut Conversation> {
        self.current.iter_mut().chain(&mut self.earlier)
    }

    /// The conversation with this id, which is opened if need be.
    fn conversation(&mut self, id: &str) -> &mut Conversation {
        if let Some(current) = self.current.as_mut().filter(|current| current.session.id == id) {
            return current;
        }
        let index = self.earlier.iter().position(|left| left.session.id == id).unwrap_or_else(|| {
            self.earlier.push(Conversation::open(&self.context.paths, id, None));
            self.earlier.len() - 1
        });
        &mut self.earlier[index]
    }

    fn is_still_followed(&self) -> bool {
        let card = &self.bridge.card;
        (card.place.is_none() || card.attached)
            && !self.has_stood_down()
            && system::is_alive(card.host)
            && registry::path(&self.context.paths.claude, card.host).exists()
    }

    fn has_stood_down(&self) -> bool {
        self.bridge.shutdown == Some(Shutdown::StoodDown)
    }

    fn report<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.feed(Input::Trouble(format!("{error:#}")))).ok()
    }

    fn log(&self, text: &str) {
        if !self.has_stood_down() {
            log::write(&self.context.paths, now(), text);
        }
    }
}
