//! Bad lines, and files that are broken or cannot be written.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::rows;
use crate::harness::{Desk, StandIn, Step};

fn quiet() -> Desk {
    let desk = Desk::new();
    desk.configure("");
    desk
}

#[test]
fn a_malformed_or_unknown_fact_is_logged_and_the_rest_goes_on() {
    let desk = quiet();
    let mut plugin = StandIn::outside(&desk, "s");
    plugin.spend("one", 400);

    plugin.write(b"not json\n\n[1]\n\xff\xfe\n{\"v\":1}\n");
    plugin.tell(json!({"type": "novel"}));
    plugin.tell(json!({"type": "turn_end", "turnId": 7}));
    plugin.spend("two", 60);
    plugin.spend("two", 60);

    assert_eq!(desk.pw_json(&["show", "s", "--json"])["spent"]["total"], 460);
    assert_eq!(desk.log().matches("skipped").count(), 6, "{}", desk.log());
}

#[test]
fn with_a_state_folder_that_cannot_be_written_the_band_works_and_the_user_is_told() {
    let desk = Desk::new().set_up("");
    desk.api.script("main", [Step::say("an answer").usage(1, 5, 70_000, 0)]);
    // Files in the way stop root too, whom a folder's mode does not.
    for name in ["journals", "live", "shared", "places"] {
        fs::write(desk.state().join(name), "").unwrap();
    }
    let claude = desk.start(200, &[]);
    desk.turn(claude, "run:main", "an answer");
    desk.expect(&["Contexto: 70.001", "80% usado", "no se puede escribir"]);

    for name in ["journals", "live", "shared", "places"] {
        fs::remove_file(desk.state().join(name)).unwrap();
    }
    desk.type_line("/tokens-compact");
    desk.until_true("the session to be listed", || desk.sessions().len() == 1);
    let (session, transcript) = (desk.session_id(claude), desk.transcripts().remove(0));
    fs::remove_file(transcript).unwrap();
    desk.shown(&session, |shown| shown["spent"]["total"] == 70_006);
}

#[test]
fn a_full_disk_stops_no_bridge_and_what_fitted_is_readable() {
    let desk = quiet();
    // Past 1,024 bytes, each write to a file fails as it would with no space left.
    let mut limited = desk.command("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 2; exec pw "$@""#, "sh"]);
    let mut plugin = StandIn::outside_as(&desk, "s", &mut limited);

    (0..40).for_each(|turn| plugin.spend(&turn.to_string(), 1));

    plugin.expect_order(&desk, "no se puede escribir");
    desk.until_true("the whole spend on the card", || {
        desk.sessions().first().is_some_and(|one| one["spent"]["total"] == 40)
    });
    let recorded = desk.pw_json(&["show", "s", "--json"])["spent"]["total"].as_u64().unwrap();
    assert!((1..40).contains(&recorded), "{recorded}");
}

#[test]
fn a_journal_of_a_newer_format_is_refused_by_name_and_never_touched() {
    let (desk, text) = (quiet(), "{\"pw_journal\":99}\n{\"something\":\"new\"}\n");
    let journal = desk.write(desk.state().join("journals/s.jsonl"), text);
    let mut plugin = StandIn::outside(&desk, "s");
    plugin.spend("one", 400);

    plugin.expect_order(&desk, "s.jsonl tiene el formato 99");
    assert!(desk.pw(&["show", "s"]).failure().contains("s.jsonl tiene el formato 99"));
    plugin.end();
    assert_eq!(fs::read_to_string(journal).unwrap(), text);
}

#[test]
fn a_journal_of_the_first_format_opens_whole() {
    let desk = quiet();
    desk.write(desk.state().join("journals/s.jsonl"), include_str!("journal-1.jsonl"));

    let output = desk.pw(&["show", "s", "--json"]);

    assert_eq!(output.stderr, "");
    let shown = output.json();
    assert_eq!(shown["spent"], json!({"total": 13_667, "main": 4_117, "agents": 9_550}));
    assert_eq!(
        (rows(&shown), &shown["cost_usd"], &shown["context"]),
        (vec![("done", 9_550)], &json!(1.25), &json!(31_000))
    );
    assert_eq!((&shown["steps"][0]["seconds"], &shown["compactions"][0]["after"]), (&json!(10), &json!(12_000)));
}

#[test]
fn settings_that_break_in_a_running_session_leave_the_last_good_ones_in_force() {
    let desk = Desk::new().set_up("threshold = 300000");
    desk.start(200, &[]);
    desk.keys(&["C-b", "a", "4"]);
    desk.expect(&["300.000"]);

    let broken = "model_limits = false\nthreshold = 400000,\n";
    desk.write_settings(broken);
    desk.expect(&["config.toml", "línea 2", "300.000"]);
    desk.type_line("/tokens-compact 500k");
    assert!(desk.pw(&["tokens-compact", "500k"]).failure().contains("línea 2"));
    assert_eq!(fs::read_to_string(desk.settings_path()).unwrap(), broken);

    desk.configure("threshold = 400000");
    desk.until_true("the mended settings to apply", || desk.sessions()[0]["compacts_at"] == 400_000);
    desk.until_true("the fault to leave the pane", || !desk.pane_text(&desk.side_panes()[0]).contains("config.toml"));
}

#[test]
fn fifty_processes_that_save_at_once_lose_no_change_though_one_is_killed() {
    let desk = quiet();
    let save = |index| {
        desk.command("pw")
            .args(["route", &format!("type-{index}"), "haiku"])
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    let mut savers: Vec<_> = (0..50).map(save).collect();
    savers[49].kill().unwrap();

    let saved = savers.iter_mut().map(|saver| saver.wait().unwrap().success()).take(49).filter(|saved| *saved).count();

    let table = desk.pw(&["route", "last", "opus"]).success();
    assert_eq!(saved, 49);
    assert!((0..49).all(|index| table.contains(&format!("type-{index} "))), "{table}");
}

#[test]
fn old_journals_are_pruned_when_a_session_starts_and_nothing_else_is() {
    let desk = quiet();
    let kept =
        ["journals/recent.jsonl", "historial/sesion.md", "ledger"].map(|name| desk.write(desk.state().join(name), ""));
    let old = desk.write(desk.state().join("journals/old.jsonl"), "");
    for path in [&old, &kept[1], &kept[2]] {
        fs::File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(91 * 86_400)).unwrap();
    }

    let _plugin = StandIn::outside(&desk, "s");

    desk.until_true("the old journal to go", || !old.exists());
    assert!(kept.iter().all(|path| path.exists()));
}
