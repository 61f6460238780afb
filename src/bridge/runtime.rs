//! The bridge's loop: threads that feed one channel, and the wire's way out.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rustix::process::{self, Signal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::presence::Presence;
use super::{Bridge, Options};
use crate::claude::{cli, registry};
use crate::control::sweep;
use crate::model::machine::SAMPLE_EVERY;
use crate::model::{Millis, SECOND};
use crate::os::jsonl::{self, Line};
use crate::os::system::{self, now};
use crate::os::watch::Watch;
use crate::store::context::Context;
use crate::store::settings;

/// How often a bridge looks for itself where the system refuses it a watch.
const BLIND_EVERY: Millis = SECOND;

enum Input {
    Line(Vec<u8>),
    Changed(Option<PathBuf>),
    Usage(Result<String>),
    Closed,
    Signalled,
}

pub fn run(context: Context, options: &Options) -> Result<()> {
    // Out of Claude Code's process group, it is not stopped or killed along with it, and can clear up.
    process::setsid().ok();
    let (sender, inputs) = mpsc::channel();
    listen(&sender, options.follow.is_none())?;
    let changes = sender.clone();
    let mut watch = Watch::new(move |path| _ = changes.send(Input::Changed(path)));
    let mut bridge = Bridge::new(context, options, now());
    bridge.take_live_dir();
    settings::remember(&bridge.context.paths).ok();
    if let Some(pane) = &options.follow {
        bridge.presence = Presence::find(&bridge.context, options.host, Some(pane));
    }
    let (mut is_open, mut is_asking, mut has_pruned, mut last_look) = (true, false, false, now());
    let (mut is_signalled, mut has_news) = (false, true);
    while is_open && !bridge.is_relieved {
        if watch.set_targets(bridge.watch_targets()) || (watch.is_blind() && (now() - last_look).abs() >= BLIND_EVERY) {
            last_look = now();
            has_news |= bridge.changed(None, last_look);
        }
        if has_news || bridge.timers.next().is_some_and(|at| at <= now()) {
            settle(&mut bridge);
        }
        if std::mem::take(&mut bridge.asking.is_due) {
            is_asking = true;
            let sender = sender.clone();
            thread::spawn(move || sender.send(Input::Usage(cli::usage())));
        }
        if bridge.card.interactive && !std::mem::replace(&mut has_pruned, true) {
            sweep::prune(&bridge.context);
        }
        // Waits are short and timers are on the wall clock, so a machine that slept catches up at once.
        let longest = if watch.is_blind() { BLIND_EVERY } else { SAMPLE_EVERY };
        let wait = bridge.timers.next().map_or(longest, |at| (at - now()).clamp(0, longest));
        let first = inputs.recv_timeout(Duration::from_millis(wait as u64)).ok();
        let mut paths = BTreeSet::new();
        has_news = first.is_none();
        for input in first.into_iter().chain(inputs.try_iter().take(4096)) {
            has_news |= !matches!(input, Input::Changed(_));
            match input {
                Input::Line(line) => bridge.on_line(&line, now(), &mut send_orders),
                Input::Changed(path) => _ = paths.insert(path),
                Input::Usage(text) => {
                    is_asking = false;
                    bridge.heard_usage(text, now());
                }
                Input::Closed => is_open = false,
                Input::Signalled => (is_open, is_signalled) = (false, true),
            }
        }
        paths.iter().for_each(|path| has_news |= bridge.changed(path.as_deref(), now()));
        is_open &= !bridge.card.read_only || is_still_followed(&bridge);
    }
    send_orders(&mut bridge);
    bridge.finish(|| is_signalled || inputs.try_iter().any(|input| matches!(input, Input::Signalled)));
    if is_asking {
        // The group is this process and its `claude -p /usage`.
        process::kill_process_group(process::getpid(), Signal::TERM).ok();
    }
    Ok(())
}

fn listen(sender: &Sender<Input>, has_wire: bool) -> Result<()> {
    let (mut signals, on_signal, on_line) = (Signals::new([SIGHUP, SIGINT, SIGTERM])?, sender.clone(), sender.clone());
    thread::spawn(move || signals.forever().try_for_each(|_| on_signal.send(Input::Signalled)));
    if has_wire {
        thread::spawn(move || {
            let forward = |line: Line| {
                _ = on_line.send(Input::Line(if let Line::Whole(bytes) = line { bytes.to_vec() } else { Vec::new() }))
            };
            // However the wire ends, it has ended.
            jsonl::read_lines(io::stdin().lock(), forward).ok();
            on_line.send(Input::Closed)
        });
    }
    Ok(())
}

fn settle(bridge: &mut Bridge) {
    // Answers go first, since Claude Code may be waiting for one.
    send_orders(bridge);
    bridge.run_timers(now());
    bridge.publish(now());
    send_orders(bridge);
}

/// An acknowledgement says that a fact is on record, so the journal is saved first.
fn send_orders(bridge: &mut Bridge) {
    bridge.save();
    let lines: String = bridge.orders.drain(..).map(|order| format!("{}\n", serde_json::json!(order))).collect();
    if !bridge.card.read_only && !lines.is_empty() {
        // If nobody reads them, the input closes too.
        io::stdout().write_all(lines.as_bytes()).ok();
    }
}

fn is_still_followed(bridge: &Bridge) -> bool {
    let host = bridge.card.host;
    bridge.presence.as_ref().is_none_or(|presence| presence.is_attached)
        && system::is_alive(host)
        && registry::path(&bridge.context.paths.claude, host).exists()
}
