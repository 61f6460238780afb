//! Each request counts once, whatever Claude Code does to its lines and files.

use std::fs;

use super::*;

#[test]
fn a_reply_of_three_lines_counts_once() {
    let desk = english();
    let line = reply("m", 200).usage("input_tokens", 10);
    transcript(&desk, "p/s.jsonl", &[line.clone(), line.clone(), line]);
    assert_eq!(crate::corpus::tokens(&report(&desk, &[])["totals"]), [10, 200, 0, 0]);
}

#[test]
fn the_finished_count_wins_also_when_it_comes_in_a_later_report() {
    let desk = english();
    transcript(&desk, "p/whole.jsonl", &[reply("a", 2), reply("a", 2), reply("a", 340)]);
    assert_eq!(total(&desk), 340);

    let growing = transcript(&desk, "p/growing.jsonl", &[reply("b", 2), reply("b", 2)]);
    assert_eq!(total(&desk), 342);
    append(&growing, reply("b", 340).line());
    assert_eq!(total(&desk), 680);
}

#[test]
fn a_fork_adds_only_its_own_replies() {
    let desk = english();
    let history = [reply("a", 100), reply("b", 200)];
    transcript(&desk, "p/parent.jsonl", &history);
    let [first, second] = history.map(|line| line.with("forkedFrom", json!({"sessionId": "parent"})));
    transcript(&desk, "p/fork.jsonl", &[first, second, reply("c", 50).at("2026-12-01T13:00:00Z")]);

    let report = report(&desk, &["session"]);
    assert_eq!(all_tokens(&report), 350);
    assert_eq!(columns(&report["sessions"], &["sessionId", "totalTokens"]), json!([["parent", 300], ["fork", 50]]));
}

#[test]
fn workflow_agents_belong_to_their_session_and_the_journal_is_no_agent() {
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1000)]);
    transcript(&desk, "p/s/subagents/agent-1.jsonl", &[reply("b", 300)]);
    transcript(&desk, "p/s/subagents/workflows/w/agent-2.jsonl", &[reply("c", 200)]);
    transcript(&desk, "p/s/subagents/workflows/w/journal.jsonl", &[reply("d", 7)]);
    transcript(&desk, "p/s/tool-results/output.jsonl", &[reply("e", 9)]);

    assert_eq!(columns(&report(&desk, &["session"])["sessions"], &["sessionId", "totalTokens"]), json!([["s", 1500]]));
    assert_eq!(
        columns(&report(&desk, &["agent"])["agents"], &["runs", "totalTokens"]),
        json!([[null, 1000], [2, 500]])
    );
}

#[test]
fn an_advisor_is_counted_under_its_own_model_and_price() {
    let desk = english();
    let iterations = json!([
        {"type": "message", "output_tokens": 40},
        {"type": "advisor_message", "model": OPUS, "output_tokens": 700},
        {"type": "message", "output_tokens": 50},
    ]);
    let line = reply("m", 90).model(SONNET).usage("iterations", iterations);
    transcript(&desk, "p/s.jsonl", &[line.clone(), line]);

    let report = report(&desk, &["model"]);
    assert_eq!(all_tokens(&report), 790);
    let models = columns(&report["models"], &["model", "outputTokens", "totalCost"]);
    assert_eq!(models, json!([["opus-5-5", 700, 0.014], ["sonnet-5-6", 90, 0.0009]]));
}

#[test]
fn cache_writes_cost_by_their_lifetime() {
    let desk = english();
    let write = |id| reply(id, 0).usage("cache_creation_input_tokens", 1_000_000);
    let split = write("a").usage("cache_creation", json!({"ephemeral_1h_input_tokens": 600_000}));
    transcript(&desk, "p/s.jsonl", &[split, write("b").at("2026-12-02T12:00:00Z")]);
    assert_eq!(columns(&report(&desk, &[])["daily"], &["totalCost"]), json!([[6.8], [5.0]]));
}

#[test]
fn the_price_of_a_long_context_goes_by_request_and_not_by_the_sum() {
    let desk = english();
    let haiku = |id, input| reply(id, 0).model("claude-haiku-5-5").usage("input_tokens", input);
    transcript(&desk, "p/s.jsonl", &[haiku("a", 100_000), haiku("b", 100_000), haiku("c", 200_000)]);
    assert_eq!(report(&desk, &[])["totals"]["totalCost"], 0.12);
}

#[test]
fn made_up_replies_and_quoted_usage_are_no_requests() {
    let desk = english();
    let result = json!({"type": "user", "message": "done", "toolUseResult": {"usage": {"output_tokens": 9}}});
    let blob = reply("blob", 8).with("type", "api-request-blob");
    transcript(&desk, "p/s.jsonl", &[reply("a", 5), reply("b", 0).model("<synthetic>"), blob, Reply(result)]);
    assert_eq!(columns(&report(&desk, &["model"])["models"], &["model", "totalTokens"]), json!([["opus-5-5", 5]]));
}

#[test]
fn a_transcript_that_moves_to_a_worktree_stays_one_session_of_its_first_project() {
    let desk = english();
    let before = transcript(&desk, "shop/s.jsonl", &[reply("a", 900)]);
    assert_eq!(total(&desk), 900);
    let after = file(&desk, "shop-worktree/s.jsonl", "");
    fs::rename(before, &after).unwrap();
    append(&after, reply("b", 100).at("2026-12-01T13:00:00Z").with("cwd", "/home/ana/worktree").line());

    let sessions = columns(&report(&desk, &["session"])["sessions"], &["sessionId", "project", "totalTokens"]);
    assert_eq!(sessions, json!([["s", "/home/ana/shop", 1000]]));
}

#[test]
fn a_line_cut_inside_a_character_counts_once_it_is_complete() {
    let desk = english();
    let path = transcript(&desk, "p/s.jsonl", &[reply("a", 400)]);
    let line = reply("b", 60).line().replace("TEXT", "año");
    let (start, rest) = line.as_bytes().split_at(line.find('ñ').unwrap() + 1);
    append(&path, start);
    assert_eq!(total(&desk), 400);
    append(&path, rest);
    assert_eq!(total(&desk), 460);
}

#[test]
fn a_lone_surrogate_becomes_the_replacement_character() {
    let desk = english();
    file(&desk, "p/s.jsonl", reply("a", 60).line().replace("TEXT", r"\ud83d").replace("shop", r"shop\ud83d"));
    let projects = columns(&report(&desk, &["project"])["projects"], &["project", "totalTokens"]);
    assert_eq!(projects, json!([["/home/ana/shop\u{fffd}", 60]]));
}

#[test]
fn lines_of_100_mb_take_little_memory_and_the_one_that_may_hold_usage_is_reported() {
    let desk = english();
    let path = transcript(&desk, "p/s.jsonl", &[reply("a", 1)]);
    for line in ["{\"type\":\"user\",\"message\":\"TEXT\"}\n".to_owned(), reply("b", 10).line()] {
        let (start, end) = line.split_once("TEXT").unwrap();
        append(&path, start);
        (0..100).for_each(|_| append(&path, vec![b'x'; 1_000_000]));
        append(&path, end);
    }
    append(&path, reply("c", 100).line().replace("TEXT", &"x".repeat(1_000_000)));

    // On Linux, a program that takes more memory than this is refused it.
    let limit = if cfg!(target_os = "linux") { "ulimit -d 50000" } else { "true" };
    let output = desk.run(&["sh", "-c", &format!("{limit} && exec pw report --json --single-thread")]);
    assert_has(&output.stderr, &["1 damaged or overlong line", "s.jsonl"]);
    assert_eq!(all_tokens(&output.json()), 101);
}

#[test]
fn key_order_spacing_and_line_endings_change_nothing() {
    let desk = english();
    let lines = [
        "\u{feff}",
        r#"{"type":"assistant","timestamp":"2026-12-01T12:00:00Z","message":{"id":"a","model":"opus-5-5","usage":{"output_tokens":1}}}"#,
        "\r\n\r\n",
        r#" { "message" : { "usage" : { "output_tokens" : 20 } , "model" : "opus-5-5" , "id" : "b" } , "timestamp" : "2026-12-01T13:00:00+01:00" , "type" : "assistant" } "#,
        "\n",
        r#"{"message":{"content":[{"input":{"id":"a","usage":{"output_tokens":9}}}],"usage":{"output_tokens":300},"id":"c","model":"opus-5-5"},"type":"assistant","timestamp":"2026-12-01T12:00:00Z"}"#,
    ];
    file(&desk, "p/s.jsonl", lines.concat());
    assert_eq!(total(&desk), 321);
}

/// Two lines of one reply.
fn relayed(input: u64) -> [Reply; 2] {
    [(); 2].map(|()| reply("relay", 0).usage("input_tokens", input))
}

/// What `pw show` finds in one transcript.
fn shown(desk: &Desk, path: &Path) -> Value {
    desk.pw(&["show", "--json", path.to_str().unwrap()]).json()
}

#[test]
fn a_gateway_that_gives_every_reply_one_id_loses_none() {
    let desk = english();
    let lines = [1000, 2000, 3000].map(relayed).concat();
    let [path, _] = ["p/a.jsonl", "p/b.jsonl"].map(|path| transcript(&desk, path, &lines));
    assert_eq!((total(&desk), &shown(&desk, &path)["spent"]["total"]), (12_000, &json!(6000)));
    append(&path, relayed(3000)[0].line() + &relayed(4000)[0].line());
    assert_eq!(total(&desk), 16_000);
}

#[test]
fn replies_with_an_empty_id_count_apart() {
    let desk = english();
    let path = transcript(&desk, "p/s.jsonl", &["1", "2", "3"].map(|uuid| reply("", 100).with("uuid", uuid)));
    assert_eq!((total(&desk), &shown(&desk, &path)["spent"]["total"]), (300, &json!(300)));
}

#[test]
fn an_agent_inside_its_parents_progress_counts_once_with_or_without_its_own_file() {
    let desk = english();
    let progress = json!({"type": "progress", "data": {"agentId": "a", "message": reply("b", 30).0}});
    let path = transcript(&desk, "p/s.jsonl", &[reply("m", 500), Reply(progress)]);
    for _ in 0..2 {
        assert_eq!(shown(&desk, &path)["spent"], json!({"total": 530, "main": 500, "agents": 30}));
        assert_eq!(columns(&report(&desk, &["agent"])["agents"], &["totalTokens"]), json!([[500], [30]]));
        transcript(&desk, "p/s/subagents/agent-a.jsonl", &[reply("b", 30)]);
    }
}

#[test]
fn an_attempt_that_wrote_before_it_was_declined_counts_under_its_own_model() {
    let desk = english();
    let iterations = json!([
        {"type": "message", "model": OPUS, "output_tokens": 700},
        {"type": "fallback_message", "model": SONNET, "output_tokens": 90},
    ]);
    let line = reply("m", 90).model(SONNET).usage("iterations", iterations);
    let path = transcript(&desk, "p/s.jsonl", &[line.clone(), line]);
    let models = columns(&report(&desk, &["model"])["models"], &["model", "outputTokens"]);
    assert_eq!(
        (models, &shown(&desk, &path)["spent"]["total"]),
        (json!([["opus-5-5", 700], ["sonnet-5-6", 90]]), &json!(790))
    );
}

#[test]
fn an_impossible_count_is_skipped_until_it_is_mended() {
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1), reply("b", u64::MAX)]);
    let (report, warning) = warned(&desk, &[]);
    assert_has(&warning, &["1 damaged"]);
    transcript(&desk, "p/s.jsonl", &[reply("a", 1), reply("b", 20)]);
    assert_eq!((all_tokens(&report), total(&desk)), (1, 21));
}

#[test]
fn several_folders_of_claude_code_give_one_total() {
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1)]);
    desk.write(".config/claude/projects/p/t.jsonl", reply("a", 1).line() + &reply("b", 20).line());
    assert_eq!(total(&desk), 21);
    desk.write("work/projects/p/u.jsonl", reply("c", 300).line());
    let list = format!("{0}/.claude/, {0}/work,{0}/work", desk.home.display());
    let mut listed = desk.command("pw");
    assert_eq!(all_tokens(&desk.output(listed.args(["report", "--json"]).env("CLAUDE_CONFIG_DIR", list)).json()), 301);
}
