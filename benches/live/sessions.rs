//! Fifty sessions at once: what ended ones add to `pw sessions`, and what one session's events cost the others.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::Desk;
use crate::rig::calls::Calls;
use crate::rig::host::Host;
use crate::rig::samples::Samples;
use crate::rig::table::Row;
use crate::rig::terminal::Terminal;
use crate::rig::{self, clock, meter};

const LIVE: u64 = 50;
const ENDED: usize = 5_000;
const ROUNDS: usize = 5;
const RUNS_IN_ROUND: usize = 20;
const EVENTS: usize = 120;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let _client = Terminal::attach(&desk);
    let (calls, ended) = (Calls::note(&desk), Ended::copies_of(&desk, Host::with_short_history(&desk, LIVE)));
    let mut hosts: Vec<Host> = (0..LIVE).map(|seed| Host::with_short_history(&desk, seed)).collect();
    let rows = vec![list(&desk, &hosts, &ended), pushes(&desk, &mut hosts, calls)];
    assert_eq!(desk.log(), "");
    rows
}

/// What ended sessions leave on disk, each with its place in the home and its place out of it.
struct Ended(Vec<[PathBuf; 2]>);

impl Ended {
    /// Ends the desk's only session, and copies its journal, its transcript and the note of its pane.
    fn copies_of(desk: &Desk, host: Host) -> Self {
        let (journal, transcript) = (host.journal(), host.transcript.path.clone());
        host.end();
        let note = desk.files(desk.state().join("places"), "json").pop().expect("a session notes its pane");
        let [journal_text, transcript_text, note_text] =
            [&journal, &transcript, &note].map(|path| fs::read(path).unwrap());
        [&journal, &transcript].into_iter().for_each(|path| fs::remove_file(path).unwrap());
        fs::remove_dir_all(note.parent().unwrap()).unwrap();

        let away = desk.root.join("ended");
        let mut places = vec![[desk.home.join(".claude/projects/-ended"), away.join("project")]];
        for index in 0..ENDED {
            let (name, file) = (format!("{index:016x}"), format!("{index:016x}.jsonl"));
            desk.write(away.join("project").join(&file), &transcript_text);
            desk.write(away.join(&name).join(note.file_name().unwrap()), &note_text);
            places.push([desk.state().join("places").join(&name), away.join(&name)]);
            places.push([journal.with_file_name(&file), desk.write(away.join(&file), &journal_text)]);
        }
        Self(places)
    }

    fn move_to(&self, side: usize) {
        self.0.iter().for_each(|places| fs::rename(&places[1 - side], &places[side]).unwrap());
    }
}

fn list(desk: &Desk, hosts: &[Host], ended: &Ended) -> Row {
    let mut expected: Vec<_> = hosts.iter().map(|host| Some(host.new_tokens())).collect();
    expected.sort_unstable();
    let (mut command, mut times) = (desk.command(desk.bin.join("pw")), <[Samples; 2]>::default());
    command.args(["sessions", "--json"]);
    for _ in 0..ROUNDS {
        for (side, times) in times.iter_mut().enumerate() {
            ended.move_to(side);
            for _ in 0..RUNS_IN_ROUND {
                let run = meter::run(&mut command);
                let listed: Vec<Value> = serde_json::from_str(&run.printed).unwrap();
                let mut totals: Vec<_> = listed.iter().map(|session| session["spent"]["total"].as_u64()).collect();
                totals.sort_unstable();
                assert_eq!(totals, expected);
                times.add(run.wall);
            }
        }
    }
    let [with, without] = times.map(|times| times.median());
    Row::versus(format!("`pw sessions`, {LIVE} live and 5,000 ended"), with, "none ended", without).at_most(2.0)
}

/// The others' text does change, with the machine's load and the cache's minutes. Each change excuses one push.
fn pushes(desk: &Desk, hosts: &mut [Host], mut calls: Calls) -> Row {
    let (busy, others) = hosts.split_last_mut().unwrap();
    let bands = || {
        let variables = desk.tmux(&["show-environment", "-gh"]);
        let of = |host: &Host| {
            let own = format!("PW_ROW_{}_", &host.pane[1..]);
            variables.lines().filter(|line| line.starts_with(&own)).collect::<String>()
        };
        others.iter().map(of).inspect(|rows| assert!(!rows.is_empty())).collect::<Vec<_>>()
    };
    // A change counts only once it is seen, so the first look must fall between pushes.
    let mut seen = desk.until("the bridges to rest", || {
        let seen = bands();
        clock::pause(1000);
        calls.take().is_empty().then_some(seen)
    });
    let mut changes = vec![0; others.len()];
    let mut look = || {
        let now = bands();
        changes.iter_mut().zip(now.iter().zip(&seen)).for_each(|(count, (new, old))| *count += usize::from(new != old));
        seen = now;
    };
    for event in 0..EVENTS {
        match event % 3 {
            0 => busy.launch_agent(),
            1 => busy.transcript.reply(),
            _ => busy.end_agent(),
        }
        clock::pause(300);
        look();
    }
    busy.expect_pushed();
    let calls = calls.take();
    look();

    let made_by = |host: &Host| calls.iter().filter(|call| call.caller == host.bridge).count();
    assert!(made_by(busy) >= EVENTS / 2, "the busy session's pushes were not seen");
    let needless: usize =
        others.iter().zip(&changes).map(|(host, changes)| made_by(host).saturating_sub(*changes)).sum();
    let with_new_text = others.iter().map(made_by).sum::<usize>() - needless;
    Row::new(format!("Pushes of unchanged text by {} sessions, while one has {EVENTS} events", others.len()), needless)
        .beside(format!("of changed text: {with_new_text}; by the busy one: {}", made_by(busy)), None)
        .target("0", needless == 0)
}
