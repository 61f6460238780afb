//! What was counted stays counted.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;

use super::*;

fn ledger(desk: &Desk) -> PathBuf {
    let [path] = desk.files("", "bin").try_into().expect("one ledger");
    path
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
    let saved = ledger(&desk).metadata().unwrap();
    assert_eq!(saved.permissions().mode() & 0o777, 0o600);
    assert!(!String::from_utf8_lossy(&fs::read(ledger(&desk)).unwrap()).contains("TEXT"));
    assert_eq!((total(&desk), ledger(&desk).metadata().unwrap().ino()), (120, saved.ino()));
}

#[test]
fn a_newer_format_is_refused_by_name_and_left_alone() {
    let desk = with_history();
    let path = desk.write(ledger(&desk), "pw ledger 3\nanything");
    assert_has(&run(&desk, &[]).failure(), &[path.to_str().unwrap(), "format 3", "update pw"]);
    assert_eq!(fs::read(path).unwrap(), b"pw ledger 3\nanything");
}

#[test]
fn every_damaged_ledger_is_kept_under_a_name_of_its_own() {
    let desk = with_history();
    let path = ledger(&desk);
    let mut cut = fs::read(&path).unwrap();
    cut.pop();
    let damages = [("damaged-1", cut), ("damaged-2", Vec::new())];
    for (name, bytes) in &damages {
        fs::write(&path, bytes).unwrap();
        let (report, warning) = warned(&desk, &[]);
        assert_eq!(all_tokens(&report), 20);
        assert_has(&warning, &["damaged", path.with_extension(name).to_str().unwrap()]);
    }
    for (name, bytes) in damages {
        assert_eq!(fs::read(path.with_extension(name)).unwrap(), bytes);
    }
    assert_eq!(total(&desk), 20);
}

#[test]
fn a_state_folder_that_cannot_be_written_still_gives_a_report() {
    let desk = with_history();
    let path = ledger(&desk);
    let (folder, lock, before) = (path.parent().unwrap(), path.with_extension("lock"), fs::read(&path).unwrap());
    // Root ignores the folder's mode, but it cannot open a folder as the lock file either.
    fs::remove_file(&lock).and_then(|()| fs::create_dir(&lock)).unwrap();
    fs::set_permissions(folder, fs::Permissions::from_mode(0o500)).unwrap();
    let (report, warning) = warned(&desk, &[]);
    let after = fs::read(&path).unwrap();
    fs::write(&path, "damaged").unwrap();
    let (partial_report, graver_warning) = warned(&desk, &[]);
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700)).unwrap();

    assert_eq!((all_tokens(&report), after), (120, before));
    assert_has(&warning, &["the ledger was not saved", folder.to_str().unwrap()]);
    assert_eq!((all_tokens(&partial_report), fs::read(&path).unwrap()), (20, b"damaged".to_vec()));
    assert_has(&graver_warning, &["only the transcripts that still exist"]);
}

#[test]
fn a_report_that_dies_in_mid_write_loses_nothing() {
    let desk = with_history();
    transcript(&desk, "p/long.jsonl", &Vec::from_iter((0..1000).map(|id| reply(&id.to_string(), 1))));
    // The kernel kills a process as its file passes this size.
    let killed = desk.run(&["sh", "-c", "ulimit -c 0 && ulimit -f 2 && exec pw report"]);
    assert_eq!(killed.status.signal(), Some(signal_hook::consts::SIGXFSZ));
    assert_ne!(ledger(&desk).with_extension("draft").metadata().unwrap().len(), 0);

    assert_eq!(total(&desk), 1120);
    fs::remove_dir_all(desk.home.join(".claude/projects")).unwrap();
    assert_eq!(total(&desk), 1120);
}

#[test]
fn of_many_reports_at_once_none_loses_what_another_counted() {
    let desk = with_history();
    std::thread::scope(|scope| {
        for id in 0..12 {
            let desk = &desk;
            scope.spawn(move || {
                let path = transcript(desk, &format!("p/{id}.jsonl"), &[reply(&id.to_string(), 1000)]);
                assert!(total(desk) >= 1120);
                fs::remove_file(path).unwrap();
            });
        }
    });
    assert_eq!(total(&desk), 12_120);
}
