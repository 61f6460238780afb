//! A ledger of format 1. `ledger-1.bin` is what the release at afa515a wrote for the transcripts of `account`.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use super::*;

const LEDGER_1: &[u8] = include_bytes!("ledger-1.bin");

/// Returns the transcripts, and the ledger's path.
fn account(desk: &Desk) -> ([PathBuf; 4], PathBuf) {
    let at = |minute| format!("2026-12-01T12:0{minute}:00Z");
    let hourly = json!({"ephemeral_1h_input_tokens": 600});
    let written = reply("b", 20).usage("cache_creation_input_tokens", 1_000).usage("cache_creation", hourly).at(&at(1));
    let relayed = [1, 2, 3].map(|n| reply("relay", 0).usage("input_tokens", n * 10_000).at(&at(n)));
    let transcripts = [
        transcript(desk, "shop/old.jsonl", &[reply("a", 1), written]),
        transcript(
            desk,
            "shop/old/subagents/agent-1.jsonl",
            &[reply("c", 300).model(SONNET).with("attributionAgent", "Plan")],
        ),
        transcript(desk, "shop/kept.jsonl", &[reply("d", 4_000).at("2026-12-02T12:00:00Z").usage("speed", "fast")]),
        transcript(desk, "shop/gateway.jsonl", &relayed),
    ];
    report(desk, &[]);
    let [ledger] = desk.files(desk.state().join("ledger"), "bin").try_into().expect("one ledger");
    (transcripts, desk.write(ledger, LEDGER_1))
}

fn sessions(desk: &Desk) -> Value {
    columns(&report(desk, &["session"])["sessions"], &["sessionId", "project", "totalTokens", "totalCost"])
}

#[test]
fn with_every_transcript_gone_it_gives_the_totals_that_it_gave() {
    let desk = english();
    let (transcripts, ledger) = account(&desk);
    transcripts.iter().for_each(|path| fs::remove_file(path).unwrap());
    let shop = "/home/ana/shop";
    for _ in 0..2 {
        assert_eq!(
            sessions(&desk),
            json!([["gateway", shop, 30_000, 0.12], ["old", shop, 1_321, 0.01022], ["kept", shop, 4_000, 0.08]])
        );
        assert!(fs::read(&ledger).unwrap().starts_with(b"pw ledger 2\n"));
    }
    assert_eq!(report(&desk, &["agent"])["agents"][1]["agentType"], "Plan");
}

#[test]
fn the_transcripts_that_exist_are_read_again_and_none_counts_twice() {
    let desk = english();
    let (transcripts, _) = account(&desk);
    transcripts[..2].iter().for_each(|path| fs::remove_file(path).unwrap());
    let shop = "/home/ana/shop";
    assert_eq!(
        sessions(&desk),
        json!([["old", shop, 1_321, 0.01022], ["gateway", shop, 60_000, 0.24], ["kept", shop, 4_000, 0.16]])
    );
}

#[test]
fn a_kill_in_the_middle_leaves_the_old_ledger_whole() {
    let desk = english();
    let (transcripts, ledger) = account(&desk);
    transcripts.iter().for_each(|path| fs::remove_file(path).unwrap());
    transcript(&desk, "p/long.jsonl", &Vec::from_iter((0..1000).map(|id| reply(&id.to_string(), 1))));
    let killed = desk.run(&["sh", "-c", "ulimit -c 0 && ulimit -f 2 && exec pw report"]);
    assert_eq!(
        (killed.status.signal(), &fs::read(ledger).unwrap()[..]),
        (Some(signal_hook::consts::SIGXFSZ), LEDGER_1)
    );
    assert_eq!(total(&desk), 36_321);
}

#[test]
fn what_an_older_pw_saves_during_a_report_is_taken_in() {
    let desk = english();
    let (transcripts, ledger) = account(&desk);
    transcripts.iter().chain([&ledger]).for_each(|path| fs::remove_file(path).unwrap());
    let paths = pw::store::paths::Paths { state: desk.state(), ..pw::store::paths::Paths::under(&desk.home) };
    let (loaded, mut log) = pw::store::ledger::Ledger::load(&paths, &paths.account()).unwrap();
    fs::write(&ledger, LEDGER_1).unwrap();
    loaded.save(&mut log, |_| panic!("nothing is damaged")).unwrap();
    assert_eq!(total(&desk), 35_321);
}
