//! What was counted stays counted.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;

use super::*;

fn ledger(desk: &Desk) -> PathBuf {
    ledger_folder(desk).join("requests")
}

/// A desk whose ledger holds 100 tokens of a transcript that is gone, and where another of 20 is yet to be read.
fn with_history() -> Desk {
    let desk = english();
    let old = transcript(&desk, "p/old.jsonl", &[reply("a", 100)]);
    assert_eq!(total(&desk), 100);
    fs::remove_file(old).unwrap();
    transcript(&desk, "p/new.jsonl", &[reply("b", 20)]);
    desk
}

#[test]
fn a_new_price_or_zone_applies_to_transcripts_that_are_gone() {
    let desk = english();
    let replies = [reply("a", 1_000_000).at("2026-12-01T18:14:59Z"), reply("b", 500_000).at("2026-12-01T18:15:00Z")];
    let path = transcript(&desk, "p/s.jsonl", &replies);
    assert_eq!(columns(&report(&desk, &[])["daily"], &["date", "totalCost"]), json!([["2026-12-01", 30.0]]));
    fs::remove_file(path).unwrap();

    desk.write_settings("[prices]\nopus-5-5 = { output = 2 }\n");
    let days = columns(&report(&desk, &["--timezone", "Asia/Kathmandu"])["daily"], &["date", "totalCost"]);
    assert_eq!(days, json!([["2026-12-01", 2.0], ["2026-12-02", 1.0]]));
}

#[test]
fn a_transcript_that_comes_back_or_is_rewritten_adds_only_what_is_new() {
    let desk = with_history();
    assert_eq!(total(&desk), 120);
    transcript(&desk, "p/old.jsonl", &[reply("a", 100)]);
    assert_eq!(total(&desk), 120);
    transcript(&desk, "p/old.jsonl", &[reply("c", 300)]);
    assert_eq!(total(&desk), 420);
    transcript(&desk, "p/old.jsonl", &[reply("d", 500), reply("a", 100)]);
    assert_eq!(total(&desk), 920);
}

#[test]
fn each_account_has_its_own_ledger() {
    let desk = with_history();
    desk.write("other/projects/p/s.jsonl", reply("z", 7).line());
    let mut other = desk.command("pw");
    other.args(["report", "--json"]).env("CLAUDE_CONFIG_DIR", desk.home.join("other"));
    assert_eq!((all_tokens(&desk.output(&mut other).json()), total(&desk)), (7, 120));
}

#[test]
fn the_ledger_is_private_holds_no_words_and_is_written_only_on_a_change() {
    let desk = with_history();
    assert_eq!(total(&desk), 120);
    let index = || ledger_folder(&desk).join("index").metadata().unwrap();
    let before = index();
    assert_eq!(ledger(&desk).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!String::from_utf8_lossy(&fs::read(ledger(&desk)).unwrap()).contains("TEXT"));
    assert_eq!((total(&desk), index().ino()), (120, before.ino()));
}

#[test]
fn a_newer_format_is_refused_by_name_and_left_alone() {
    for name in ["index", "requests", "requests.copy"] {
        let desk = with_history();
        let path = desk.write(ledger_folder(&desk).join(name), "pw ledger 4\nanything");
        let parts = [path.to_str().unwrap(), "format 4", "update pw"];
        assert_has(&run(&desk, &[]).failure(), &parts);
        assert_has(&desk.pw(&["budget"]).stderr, &parts);
        assert_has(&desk.pw(&["doctor"]).stdout, &parts);
        desk.pw(&["bridge", "--day"]).failure();
        assert_has(&desk.log(), &parts);
        assert_eq!(fs::read(&path).unwrap(), b"pw ledger 4\nanything");
    }
}

#[test]
fn a_state_folder_that_cannot_be_written_still_gives_a_report() {
    let desk = with_history();
    let (path, folder) = (ledger(&desk), ledger_folder(&desk));
    let (lock, before) = (folder.join("lock"), fs::read(&path).unwrap());
    // Root ignores the folder's mode, but it cannot open a folder as the lock file either.
    fs::remove_file(&lock).and_then(|()| fs::create_dir(&lock)).unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o500)).unwrap();
    let (report, warning) = warned(&desk, &[]);
    let after = fs::read(&path).unwrap();
    fs::write(&path, "damaged").unwrap();
    let (mended_report, graver_warning) = warned(&desk, &[]);
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).unwrap();

    assert_eq!((all_tokens(&report), after), (120, before));
    assert_has(&warning, &["the ledger was not saved", folder.to_str().unwrap()]);
    assert_eq!((all_tokens(&mended_report), fs::read(&path).unwrap()), (120, b"damaged".to_vec()));
    assert_has(&graver_warning, &["was damaged", "not saved"]);
}

#[test]
fn a_report_that_dies_in_mid_write_loses_nothing() {
    let desk = with_history();
    let before = ledger(&desk).metadata().unwrap().len();
    transcript(&desk, "p/long.jsonl", &Vec::from_iter((0..1000).map(|id| reply(&id.to_string(), 1))));
    // The kernel kills a process as its file passes this size.
    let killed = desk.run(&["sh", "-c", "ulimit -c 0 && ulimit -f 2 && exec pw report"]);
    assert_eq!(killed.status.signal(), Some(signal_hook::consts::SIGXFSZ));
    assert!(ledger(&desk).metadata().unwrap().len() > before);

    assert_eq!(total(&desk), 1120);
    fs::remove_dir_all(desk.home.join(".claude/projects")).unwrap();
    assert_eq!(total(&desk), 1120);
}

#[test]
fn on_a_full_disk_the_report_is_complete_and_the_files_stay_as_they_were() {
    let desk = with_history();
    let files = || {
        Vec::from_iter(
            walkdir::WalkDir::new(ledger_folder(&desk))
                .sort_by_file_name()
                .into_iter()
                .map(|entry| fs::read(entry.unwrap().path()).ok()),
        )
    };
    let export = desk.root.join("earlier.pw").display().to_string();
    run(&desk, &["--export", &export]).success();
    let before = (files(), fs::read(&export).unwrap());
    transcript(&desk, "p/long.jsonl", &Vec::from_iter((0..1000).map(|id| reply(&id.to_string(), 1))));

    let output = on_a_full_disk(&desk, &["--json"]);
    assert_has(&output.stderr, &["the ledger was not saved"]);
    assert_eq!(all_tokens(&output.json()), 1120);
    assert_has(&on_a_full_disk(&desk, &["--export", &export]).failure(), &["cannot write", "earlier.pw"]);
    assert_eq!((files(), fs::read(&export).unwrap()), before);
    assert_eq!(total(&desk), 1120);
}

#[test]
fn of_many_reports_at_once_none_loses_what_another_counted() {
    let desk = with_history();
    std::thread::scope(|scope| {
        for id in 0..30 {
            let desk = &desk;
            scope.spawn(move || {
                let path = transcript(desk, &format!("p/{id}.jsonl"), &[reply(&id.to_string(), 1000)]);
                assert!(total(desk) >= 1120);
                fs::remove_file(path).unwrap();
            });
        }
    });
    assert_eq!(total(&desk), 30_120);
}
