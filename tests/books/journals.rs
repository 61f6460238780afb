//! Journals that earlier releases wrote, of a real session with an agent, a web search and a compaction.

use serde_json::json;

use super::*;

/// What `pw show` of each release gave, with the transcript gone.
const COST: f64 = 0.3951183;

#[test]
fn they_open_whole_and_keep_the_cost_that_they_had() {
    for journal in [include_str!("journal-afa515a.jsonl"), include_str!("journal-047347a.jsonl")] {
        let desk = Desk::new();
        let is_account = |line: &&str| line.contains(r#"{"account":"#);
        let account = desk.paths().account();
        let of_this_account = json!({"at": 1, "event": {"account": account}}).to_string();
        let lines = journal.lines().map(|line| if is_account(&line) { &of_this_account } else { line });
        desk.write(desk.state().join("journals/s.jsonl"), lines.map(|line| format!("{line}\n")).collect::<String>());

        let output = desk.pw(&["show", "s", "--json"]);

        assert_eq!(output.stderr, "");
        let shown = output.json();
        assert_eq!(shown["spent"]["agents"], 9_550);
        assert_eq!([&shown["turns"], &shown["context"]], [3, 23_003]);
        assert_eq!(["agents", "compactions"].map(|key| shown[key].as_array().unwrap().len()), [1, 1]);
        assert_eq!(shown["spent"]["total"], 60_069);
        assert_near("pw show", &shown["cost_usd"], COST);
        assert_near("the report", &desk.pw_json(&["report", "--json"])["totals"]["totalCost"], COST);
    }
}
