//! The picker's first frame among 5,000 conversations, and a search of what was said in 1 GB.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::corpus;
use crate::harness::Desk;
use crate::rig::samples::Samples;
use crate::rig::table::{self, Row};
use crate::rig::terminal::{Area, Terminal};
use crate::rig::{self, clock, meter};

const CONVERSATIONS: usize = 5000;
const FIRST_FRAME: Duration = Duration::from_millis(100);
/// A build without optimisation only shows that the benchmark runs.
const CORPUS_BYTES: u64 = if cfg!(debug_assertions) { 20_000_000 } else { 1_000_000_000 };
const ROUNDS: usize = 7;
/// One conversation in so many says the word.
const SAID_IN: usize = 10;

pub fn run() -> Vec<Row> {
    first_frames().into_iter().chain(search()).collect()
}

fn first_frames() -> [Row; 2] {
    let desk = rig::desk();
    for number in 0..CONVERSATIONS {
        let at = chrono::DateTime::from_timestamp(1_780_000_000 + 600 * number as i64, 0).unwrap().to_rfc3339();
        let (id, cwd) = (format!("00000000-0000-4000-8000-{number:012}"), format!("/work/p{}", number % 50));
        let message = json!({"role": "user", "content": format!("subject {number} of many")});
        let prompt =
            json!({"type": "user", "uuid": id, "sessionId": id, "cwd": cwd, "timestamp": at, "message": message});
        desk.write(format!(".claude/projects/{}/{id}.jsonl", cwd.replace('/', "-")), format!("{prompt}\n"));
    }
    let (mut terminal, newest) = (Terminal::attach(&desk), format!("subject {} of many", CONVERSATIONS - 1));
    let [mut indexed, mut unindexed] = <[Samples; 2]>::default();
    for _ in 0..ROUNDS {
        fs::remove_dir_all(desk.state().join("titles")).ok();
        for times in [&mut unindexed, &mut indexed] {
            times.add(picker_shows(&desk, &mut terminal, "", [&newest, "5,000 of 5,000"])[0]);
        }
    }
    [("", indexed), (", no index yet", unindexed)].map(|(case, times)| {
        Row::new(format!("The picker's first rows, 5,000 conversations{case}"), table::time(times.median()))
            .target(format!("under {FIRST_FRAME:?}"), times.median() < FIRST_FRAME)
    })
}

fn search() -> [Row; 2] {
    let desk = rig::desk();
    corpus::generate(&desk.home.join(".claude"), 7, CORPUS_BYTES);
    let (transcripts, message) = (desk.transcripts(), json!({"content": [{"type": "text", "text": "la migración"}]}));
    let mut expected = Vec::new();
    for path in transcripts.iter().step_by(SAID_IN) {
        let mut file = File::options().append(true).open(path).unwrap();
        writeln!(file, "{}", json!({"type": "assistant", "message": message})).unwrap();
        expected.push(path.file_stem().unwrap().to_str().unwrap());
    }
    expected.sort_unstable();
    // This fills the index and the ledger.
    meter::run(desk.command(desk.bin.join("pw")).args(["resume", "--json"]));

    let mut terminal = Terminal::attach(&desk);
    let all_found = format!("  {} of {}", expected.len(), rig::shown(transcripts.len() as u64));
    let [mut ours, mut ripgreps, mut first, mut last] = <[Samples; 4]>::default();
    for _ in 0..ROUNDS {
        let run = meter::run(desk.command(desk.bin.join("pw")).args(["resume", "--json", "MIGRACION"]));
        let matches: Vec<Value> = serde_json::from_str(&run.printed).unwrap();
        let mut found: Vec<_> = matches.iter().map(|one| one["session_id"].as_str().unwrap()).collect();
        found.sort_unstable();
        assert_eq!(found, expected);
        ours.add(run.wall);

        let run =
            meter::run(desk.command(ripgrep()).args(["-ilF", "migración"]).arg(desk.home.join(".claude/projects")));
        assert_eq!(run.printed.lines().count(), expected.len());
        ripgreps.add(run.wall);

        let [one, all] = picker_shows(&desk, &mut terminal, "MIGRACION", ["la migración", &all_found]);
        first.add(one);
        last.add(all);
    }
    let name = format!("Searching what was said in {} MB", CORPUS_BYTES / 1_000_000);
    [
        Row::versus(name, ours.median(), "ripgrep", ripgreps.median()).at_most(2.0),
        Row::versus("The picker's first match in it", first.median(), "its last", last.median())
            .target("before the last", first.median() < last.median()),
    ]
}

/// Opens the picker in a new window, and returns how long each text took to reach the client.
fn picker_shows(desk: &Desk, terminal: &mut Terminal, words: &str, texts: [&str; 2]) -> [Duration; 2] {
    let mut tmux = desk.command(desk.bin.join("tmux"));
    tmux.args(["new-window", "-t", "main:", "pw", "resume", words]);
    clock::pause(50);
    let began = Instant::now();
    meter::run(&mut tmux);
    let times = terminal.expect(texts.map(|text| (Area::Screen, text))).map(|arrived| arrived - began);
    desk.until_true("the index to be saved", || {
        desk.state()
            .join("titles")
            .read_dir()
            .is_ok_and(|files| files.flatten().any(|file| file.path().extension().is_none()))
    });
    desk.tmux(&["kill-window", "-t", "main:"]);
    terminal.expect_gone(Area::Screen, "Search:");
    times
}

fn ripgrep() -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).map(|folder| folder.join("rg")).find(|program| program.is_file());
    found.expect("ripgrep is missing: install it with `apt install ripgrep` or `brew install ripgrep`")
}
