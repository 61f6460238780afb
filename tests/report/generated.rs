//! A generated account, against its truth and against ccusage.

use std::fs;

use super::*;
use crate::corpus::{self, Truth, rows, tokens};

fn generated() -> (Desk, Truth) {
    let desk = english();
    let truth = corpus::generate(&desk.home.join(".claude"), 7, 8_000_000);
    (desk, truth)
}

#[test]
fn every_grouping_tells_the_truth_before_and_after_the_transcripts_are_deleted() {
    let (desk, truth) = generated();
    let reports =
        || ["daily", "session", "project", "agent", "weekly", "monthly", "model"].map(|by| report(&desk, &[by]));
    let mut before = reports();
    for report in &before {
        assert_eq!(tokens(&report["totals"]), truth.total);
    }
    assert_eq!(rows(&before[0]["daily"], "date"), truth.days);
    assert_eq!(rows(&before[1]["sessions"], "sessionId"), truth.sessions);
    assert_eq!(rows(&before[2]["projects"], "project"), truth.projects);
    assert_eq!(rows(&before[3]["agents"], "agentType"), truth.agent_types);

    fs::remove_dir_all(desk.home.join(".claude/projects")).unwrap();
    // The ledger holds no words, so a title goes with its transcript.
    for session in before[1]["sessions"].as_array_mut().unwrap() {
        assert!(session["title"].take().is_string());
    }
    assert!(reports() == before);
}

#[test]
fn tokens_equal_those_of_ccusage_under_the_same_flags() {
    let (desk, _) = generated();
    let cases: [(&[&str], &str); 6] = [
        (&["daily"], "date"),
        (&["daily", "-z", "America/New_York", "--since", "20261001", "--until", "20261115", "-o", "desc"], "date"),
        (&["daily", "--project=-home-ana-shop"], "date"),
        (&["weekly"], "week"),
        (&["weekly", "--start-of-week", "monday"], "week"),
        (&["monthly", "--timezone", "Asia/Tokyo", "--breakdown"], "month"),
    ];
    for (args, key) in cases {
        let args = [args, &["--offline"]].concat();
        let theirs = desk.output(desk.command(corpus::ccusage()).arg("claude").args(&args).arg("--json")).json();
        let ours = report(&desk, &args);
        let (our_rows, their_rows) = (&ours[args[0]], &theirs[args[0]]);
        // It has other prices, and lists models in another order.
        let shared = their_rows[0].as_object().unwrap().keys().map(String::as_str);
        let (others, keys): (Vec<_>, _) = shared.partition(|key| *key == "totalCost" || key.starts_with("model"));
        assert!(keys.contains(&key) && others.iter().all(|key| !our_rows[0][key].is_null()), "{args:?}");
        assert_eq!(columns(our_rows, &keys), columns(their_rows, &keys), "{args:?}");
        assert_eq!(tokens(&ours["totals"]), tokens(&theirs["totals"]), "{args:?}");
        assert!(all_tokens(&ours) > 0, "{args:?}");
    }
}

#[test]
fn transcripts_read_as_they_grow_give_the_report_of_one_reading() {
    let (desk, _) = generated();
    let files = desk.files(".claude/projects", "jsonl").into_iter().map(|path| (fs::read(&path).unwrap(), path));
    let files: Vec<_> = files.collect();
    files.iter().for_each(|(_, path)| fs::write(path, "").unwrap());
    for third in 0..3 {
        for (bytes, path) in &files {
            append(path, &bytes[bytes.len() * third / 3..bytes.len() * (third + 1) / 3]);
        }
        run(&desk, &[]).success();
    }
    let (at_once, _) = generated();
    for grouping in ["daily", "session", "agent"] {
        assert_eq!(report(&desk, &[grouping]), report(&at_once, &[grouping]), "{grouping}");
    }
}
