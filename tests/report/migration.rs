//! Ledgers and exports of earlier formats. For the transcripts of `account`, the release at afa515a wrote
//! `ledger-1.bin`, and the one at 047347a `ledger-2.bin` and `export-2.bin`.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use super::*;

const LEDGER_1: &[u8] = include_bytes!("ledger-1.bin");
const LEDGER_2: &[u8] = include_bytes!("ledger-2.bin");
const EXPORT_2: &[u8] = include_bytes!("export-2.bin");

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
    (transcripts, desk.write(ledger_folder(desk).with_extension("bin"), LEDGER_1))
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
        // The second round has only the new ledger.
        fs::remove_file(&ledger).ok();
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
fn a_full_disk_leaves_the_old_ledger_whole_and_no_draft() {
    let desk = english();
    let (transcripts, ledger) = account(&desk);
    transcripts.iter().for_each(|path| fs::remove_file(path).unwrap());
    transcript(&desk, "p/long.jsonl", &Vec::from_iter((0..1000).map(|id| reply(&id.to_string(), 1))));
    assert_eq!(all_tokens(&on_a_full_disk(&desk, &["--json"]).json()), 36_321);
    assert_eq!((&fs::read(ledger).unwrap()[..], desk.files(ledger_folder(&desk), "draft")), (LEDGER_1, vec![]));
    assert_eq!(total(&desk), 36_321);
}

#[test]
fn format_2_gives_the_totals_that_it_gave_as_a_ledger_a_backup_and_an_export() {
    let shop = "/home/ana/shop";
    let expected = json!([["old", shop, 1_321, 0.01022], ["gateway", shop, 60_000, 0.24], ["kept", shop, 4_000, 0.16]]);
    let desk = english();
    for bytes in [LEDGER_2, EXPORT_2] {
        let file = desk.write("other", bytes);
        let with = report(&desk, &["session", "--with", file.to_str().unwrap()]);
        assert_eq!(columns(&with["sessions"], &["sessionId", "project", "totalTokens", "totalCost"]), expected);
    }
    desk.write(ledger_folder(&desk).with_extension("bin"), LEDGER_2);
    assert_eq!(sessions(&desk), expected);
    let (_, ledger) = account(&desk);
    fs::write(ledger, LEDGER_2).unwrap();
    assert_eq!(sessions(&desk), expected);
}

#[test]
fn what_an_older_pw_saves_after_the_migration_is_taken_in() {
    let desk = english();
    let ledger = desk.write(ledger_folder(&desk).with_extension("bin"), LEDGER_1);
    assert_eq!(total(&desk), 35_321);
    fs::write(&ledger, LEDGER_2).unwrap();
    assert_eq!((total(&desk), &fs::read(ledger).unwrap()[..]), (65_321, LEDGER_2));
}
