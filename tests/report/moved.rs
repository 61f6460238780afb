//! History follows its account, and a conversation that has ended is counted whatever happens next.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;
use crate::harness::Step;

/// Its ledger holds 100 tokens of a transcript that is gone, and 20 of one that exists.
fn with_history() -> Desk {
    let desk = english();
    let old = transcript(&desk, "p/old.jsonl", &[reply("a", 100)]);
    transcript(&desk, "p/new.jsonl", &[reply("b", 20)]);
    assert_eq!(total(&desk), 120);
    fs::remove_file(old).unwrap();
    desk
}

fn move_behind_a_link(desk: &Desk, name: &str) {
    let (link, new) = (desk.home.join(".claude"), desk.root.join(name));
    fs::rename(link.canonicalize().unwrap(), &new).unwrap();
    fs::remove_file(&link).ok();
    symlink(new, link).unwrap();
}

/// A journal with one reply. Those of afa515a name no account.
fn journal(desk: &Desk, id: &str, account: Option<&str>, output: u64) -> PathBuf {
    let reply = json!({"id": id, "model": OPUS, "usage": {"output": output}, "context": 1});
    let events = [json!({"began": {"project": "/home/ana/shop"}}), json!({"reply": reply})];
    let events = account.map(|account| json!({"account": account})).into_iter().chain(events);
    let lines: String =
        events.map(|event| format!("{}\n", json!({"at": 1_796_000_000_000u64, "event": event}))).collect();
    desk.write(desk.state().join(format!("journals/{id}.jsonl")), format!("{{\"pw_journal\":1}}\n{lines}"))
}

fn account(desk: &Desk) -> String {
    ledger_folder(desk).file_name().unwrap().display().to_string()
}

#[test]
fn history_follows_an_account_that_moved_behind_a_link() {
    let desk = with_history();
    let former_name = account(&desk);
    move_behind_a_link(&desk, "disk");
    assert_eq!((total(&desk), total(&desk)), (120, 120));
    journal(&desk, "open-meanwhile", Some(&former_name), 3);
    assert_eq!(total(&desk), 123);
    assert!(!desk.pw(&["doctor"]).stdout.contains("--adopt"));
}

#[test]
fn a_ledger_of_format_2_follows_too() {
    let desk = english();
    file(&desk, "p/empty.jsonl", "");
    desk.write(ledger_folder(&desk).with_extension("bin"), include_bytes!("ledger-2.bin"));
    move_behind_a_link(&desk, "disk");
    assert_eq!((total(&desk), total(&desk)), (65_321, 65_321));
}

#[test]
fn the_doctor_names_a_ledger_that_has_lost_its_account_and_how_to_adopt_it() {
    let desk = with_history();
    move_behind_a_link(&desk, "disk");
    assert_eq!(total(&desk), 120);
    let orphan = ledger_folder(&desk).display().to_string();
    // Nothing leads from the first disk to the second.
    move_behind_a_link(&desk, "other-disk");
    assert_eq!(total(&desk), 20);

    assert_has(&desk.pw(&["doctor"]).stdout, &["/disk", &format!("pw report --adopt {orphan}")]);
    assert_has(&run(&desk, &["--adopt", &orphan]).success(), &["Added 1 request "]);
    assert_eq!(total(&desk), 120);
    assert!(!desk.pw(&["doctor"]).stdout.contains("--adopt"));
}

#[test]
fn a_journal_that_names_no_account_counts_for_the_only_one() {
    let desk = with_history();
    journal(&desk, "of-an-older-pw", None, 3);
    assert_eq!(total(&desk), 123);
}

#[test]
fn a_journal_enters_the_ledger_before_it_is_pruned() {
    let desk = english();
    let path = journal(&desk, "missed", None, 3);
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(91 * 86_400);
    File::open(&path).unwrap().set_modified(long_ago).unwrap();
    let _plugin = crate::harness::StandIn::outside(&desk, "s");
    desk.until_true("the old journal to go", || !path.exists());
    assert_eq!(total(&desk), 3);
}

#[test]
fn a_session_whose_program_is_removed_under_it_is_counted_without_its_transcript() {
    let desk = Desk::new();
    let (program, built) = (desk.bin.join("pw"), fs::read_link(desk.bin.join("pw")).unwrap());
    fs::remove_file(&program).unwrap();
    desk.run(&["cp", built.to_str().unwrap(), program.to_str().unwrap()]).success();
    let desk = desk.set_up("");
    desk.api.script("main", [Step::say("an answer").usage(2, 50, 3_000, 0)]);
    let claude = desk.start(160, &[]);
    desk.turn(claude, "run:main", "an answer");
    desk.shown(&desk.session_id(claude), |shown| shown["spent"]["total"] == 3_052);

    fs::remove_file(&program).unwrap();
    desk.type_line("/exit");
    desk.until_true("every process to end", || desk.claude_pids().is_empty() && desk.pw_pids_of("bridge").is_empty());
    fs::remove_dir_all(desk.home.join(".claude/projects")).unwrap();
    symlink(built, program).unwrap();

    assert_eq!(desk.pw_json(&["report", "--json"])["totals"]["cacheCreationTokens"], 3_000);
}

#[test]
fn thirty_conversations_end_at_once_beside_reports_and_none_is_lost() {
    let desk = with_history();
    std::thread::scope(|scope| {
        for id in (0..30).map(|number| format!("s{number}")) {
            let desk = &desk;
            scope.spawn(move || {
                let path = journal(desk, &id, Some(&account(desk)), 1000);
                desk.pw(&["bridge", "--ledger", "--", &id]).success();
                fs::remove_file(path).unwrap();
                assert!(total(desk) >= 1120);
            });
        }
    });
    assert_eq!(total(&desk), 30_120);
    assert_eq!(fs::read_dir(ledger_folder(&desk).join("inbox")).unwrap().count(), 0);
}

#[test]
fn a_conversation_ends_while_the_ledger_is_locked_and_survives_damage_before_any_report() {
    let desk = with_history();
    let lock = File::open(ledger_folder(&desk).join("lock")).unwrap();
    lock.lock().unwrap();
    let path = journal(&desk, "s", Some(&account(&desk)), 3);
    desk.pw(&["bridge", "--ledger", "--", "s"]).success();
    fs::remove_file(path).unwrap();
    let [copy] = desk.files(ledger_folder(&desk).join("inbox"), "copy").try_into().unwrap();
    fs::write(copy.with_extension(""), "damaged").unwrap();

    let (report, warning) = warned(&desk, &[]);
    assert_eq!(all_tokens(&report), 123);
    assert_has(&warning, &["the ledger was not saved", "is holding"]);
    drop(lock);
    assert_eq!(total(&desk), 123);
}
