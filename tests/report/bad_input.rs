//! Damage costs only what is damaged, and a mistake is named.

use std::os::unix::fs::symlink;
use std::time::{Duration, SystemTime};

use super::*;

#[test]
fn one_warning_tells_of_all_that_was_skipped_in_every_report() {
    let desk = english();
    let lines = [
        reply("a", 1).line(),
        "{\"type\":\"assistant\",\"mess\n".to_owned(),
        reply("b", 10).usage("input_tokens", "many").line(),
        reply("c", 10).at("noon").line(),
        "{\"type\":\"a-kind-to-come\",\"message\":{\"usage\":7}}\n".to_owned(),
        reply("d", 100).line(),
    ];
    let path = file(&desk, "p/s.jsonl", lines.concat());
    file(&desk, "p/foreign.jsonl", b"\x89PNG\x00\xff\n");
    file(&desk, "p/empty.jsonl", "");
    symlink("nowhere", path.with_file_name("lost.jsonl")).unwrap();
    symlink(".", path.with_file_name("loop")).unwrap();

    for _ in 0..2 {
        let (report, warning) = warned(&desk, &[]);
        assert_eq!((all_tokens(&report), warning.lines().count()), (101, 1));
        let parts = ["4 damaged or overlong lines", "s.jsonl", "foreign.jsonl", "1 unreadable path", "lost.jsonl"];
        assert_has(&warning, &parts);
    }
}

#[test]
fn a_reply_written_straight_after_a_torn_one_still_counts() {
    let desk = english();
    file(
        &desk,
        "p/s.jsonl",
        [&reply("a", 1).line()[..90], &reply("b", 20).line(), "\0\0\0", &reply("c", 300).line()].concat(),
    );
    let (report, warning) = warned(&desk, &[]);
    assert_eq!(all_tokens(&report), 320);
    assert_has(&warning, &["2 damaged or overlong lines"]);
}

#[test]
fn an_unfinished_line_is_reported_once_nothing_writes_to_it() {
    let desk = english();
    let path = file(&desk, "p/s.jsonl", reply("a", 1).line() + "{\"type\":\"assis");
    assert_eq!(total(&desk), 1);
    File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_hours(1)).unwrap();
    assert_has(&warned(&desk, &[]).1, &["1 damaged or overlong line"]);
}

#[test]
fn an_empty_account_says_where_pw_looked() {
    let desk = english();
    let place = desk.home.join(".claude/projects").display().to_string();
    assert_has(&run(&desk, &[]).success(), &["No usage", &place]);
    let (report, warning) = warned(&desk, &[]);
    assert_eq!((&report["daily"], all_tokens(&report)), (&json!([]), 0));
    assert_has(&warning, &[&place]);
}

#[test]
fn filters_that_match_nothing_tell_which_days_have_usage() {
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1), reply("b", 1).at("2026-12-05T12:00:00Z")]);
    assert_has(&run(&desk, &["--until", "20261101"]).success(), &["from 2026-12-01 to 2026-12-05"]);
}

#[test]
fn a_bad_argument_is_named() {
    let desk = english();
    let mistakes: [(&[&str], &[&str]); 7] = [
        (&["--since", "01/12/2026"], &["--since", "\"01/12/2026\"", "2026-12-01"]),
        (&["--until", "20260230"], &["--until", "\"20260230\""]),
        (&["--since", "20261202", "--until", "20261201"], &["2026-12-02 is later than"]),
        (&["--timezone", "Mars/Olympus"], &["--timezone", "\"Mars/Olympus\"", "Europe/Madrid"]),
        (&["hourly"], &["\"hourly\"", "daily, weekly, monthly, session, project, model, agent"]),
        (&["model", "--instances"], &["--instances"]),
        (&["--json", "--csv"], &["--json", "--csv"]),
    ];
    for (args, parts) in mistakes {
        assert_has(&run(&desk, args).failure(), parts);
    }
    assert_has(&run(&Desk::new(), &["--since", "mañana"]).failure(), &["«mañana» no es una fecha"]);
}

#[test]
fn a_model_with_no_price_is_named_and_never_free() {
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1_000_000), reply("b", 500).model("claude-opus-9")]);

    let (report, warning) = warned(&desk, &["model"]);
    assert_has(&warning, &["no price for claude-opus-9", "[prices]"]);
    assert_eq!(columns(&report["models"], &["model", "totalCost"]), json!([["opus-5-5", 20.0], ["opus-9", null]]));
    let totals = columns(&json!([report["totals"]]), &["totalTokens", "totalCost", "pricedCost", "unpricedModels"]);
    assert_eq!(totals, json!([[1_000_500, null, 20.0, ["claude-opus-9"]]]));
    assert_has(&run(&desk, &["model"]).success(), &["—", "≥$20.00"]);
}
