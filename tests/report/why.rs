//! `pw report cache` and `pw report tool`, and dollars by kind of token.

use super::*;

/// A reply at this minute of the day that reads and writes these tokens, and makes 100 of output.
fn cached(id: &str, day_and_minute: (u32, u32), read: u64, write: u64) -> Reply {
    reply(id, 100)
        .at(&format!("2026-12-{:02}T12:{:02}:00Z", day_and_minute.0, day_and_minute.1))
        .usage("cache_read_input_tokens", read)
        .usage("cache_creation_input_tokens", write)
}

/// The reply as one that calls a tool, and the tool's result.
fn calling(mut reply: Reply, tool: &str) -> [Reply; 2] {
    let id = format!("toolu_{}", reply.0["message"]["id"].as_str().unwrap());
    reply.0["message"]["content"] =
        json!([{"type": "tool_use", "id": id, "name": tool, "input": {"file_path": "/secret"}}]);
    let content = json!([{"type": "tool_result", "tool_use_id": id, "content": "text"}]);
    let result =
        json!({"type": "user", "timestamp": reply.0["timestamp"], "message": {"role": "user", "content": content}});
    [reply, Reply(result)]
}

/// Read adds 40,000 tokens; the next day two tools of a server add 3,000 and 1,000. Each request writes what is new.
fn with_tools() -> Desk {
    let desk = english();
    let lines = [
        &calling(cached("a", (1, 0), 0, 20_000), "Read")[..],
        &calling(cached("b", (1, 1), 20_000, 40_100), "mcp__github__get_issue"),
        &calling(cached("c", (2, 0), 60_100, 3_100), "mcp__github__list_issues"),
        &[cached("d", (2, 1), 63_200, 1_100)],
    ];
    transcript(&desk, "p/s.jsonl", &lines.concat());
    desk
}

#[test]
fn misses_are_summed_by_cause_with_how_to_avoid_them() {
    let desk = english();
    let main = [
        cached("a", (1, 0), 0, 100_000),
        cached("b", (1, 20), 0, 100_000),
        cached("c", (2, 0), 20_000, 80_000),
        cached("d", (2, 1), 0, 100_000).model(SONNET),
    ];
    transcript(&desk, "p/s.jsonl", &main);
    transcript(&desk, "p/s/subagents/agent-1.jsonl", &[cached("e", (1, 0), 0, 10_000), cached("f", (1, 9), 0, 10_000)]);

    let all = report(&desk, &["cache"]);
    let keys =
        ["cause", "misses", "tokens", "mainMisses", "mainTokens", "totalCost", "cacheCreationCost", "costIfRead"];
    let expected = json!([
        ["expired", 3, 190_000, 2, 180_000, 0.912, 0.95, 0.038],
        ["model", 1, 100_000, 1, 100_000, 0.24, 0.25, 0.01],
    ]);
    assert_eq!(columns(&all["causes"], &keys), expected);
    assert_eq!(columns(&all["misses"], &["agentId", "pauseSeconds", "cost"])[0], json!([null, 1200, 0.48]));
    // The request before the first day still tells that this one missed.
    assert_eq!(report(&desk, &["cache", "--since", "20261202"])["totals"]["tokens"], 180_000);
    assert_has(
        &run(&desk, &["cache"]).success(),
        &["missed 4 times", "$1.15", "In agents", "pw advise works out whether", "20m00s"],
    );
    assert_has(
        &run(&desk, &["cache", "--csv"]).success(),
        &["cause,misses,tokens,", "\nmodel,1,100000,1,100000,0.24,"],
    );
}

#[test]
fn a_cache_that_never_missed_differs_from_one_that_was_never_used() {
    assert_has(&run(&with_tools(), &["cache"]).success(), &["never missed"]);
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1).usage("input_tokens", 50_000)]);
    assert_has(&run(&desk, &["cache"]).success(), &["No request used the cache"]);
}

#[test]
fn a_tool_pays_for_its_writing_and_for_each_later_reading() {
    let desk = with_tools();
    // A ledger that was filled without the sizes of results gains them.
    let spent = report(&desk, &[])["totals"].clone();
    let tools = report(&desk, &["tool"]);
    let keys = ["name", "kind", "calls", "tokens", "isEstimate", "totalCost", "writeCost", "cacheReadCost"];
    let expected = json!([
        ["Read", "tool", 1, 40_000, false, 0.216, 0.2, 0.016],
        ["github", "mcp", 2, 4_000, false, 0.0206, 0.02, 0.0006]
    ]);
    assert_eq!(columns(&tools["tools"], &keys), expected);

    let others = tools["otherSources"].as_array().unwrap().iter().map(|row| &row["totalCost"]);
    let parts = others.chain([&tools["totals"]["totalCost"], &spent["outputCost"]]);
    assert!((parts.map(|usd| usd.as_f64().unwrap()).sum::<f64>() - spent["totalCost"].as_f64().unwrap()).abs() < 1e-9);

    let split = columns(&report(&desk, &["tool", "--breakdown"])["tools"], &["name", "tokens"]);
    assert_eq!(
        split,
        json!([["Read", 40_000], ["mcp__github__get_issue", 3_000], ["mcp__github__list_issues", 1_000]])
    );
    assert_has(&run(&desk, &["tool"]).success(), &["github (MCP)", "40,000", "At the start", "100%"]);
    assert_has(&run(&desk, &["tool", "--csv"]).success(), &["\nRead,tool,1,40000,false,0.216,"]);
}

#[test]
fn what_was_added_before_the_first_day_counts_only_for_its_carrying() {
    let rows =
        columns(&report(&with_tools(), &["tool", "--since", "20261202"])["tools"], &["name", "tokens", "totalCost"]);
    assert_eq!(rows, json!([["github", 4_000, 0.0206], ["Read", 0, 0.016]]));
}

#[test]
fn with_no_price_misses_and_tools_have_tokens_and_no_cost() {
    let (desk, unpriced) = (english(), |reply: Reply| reply.model("claude-opus-9"));
    let first = calling(unpriced(cached("a", (1, 0), 0, 20_000)), "Read");
    transcript(&desk, "p/s.jsonl", &[&first[..], &[unpriced(cached("b", (1, 30), 0, 25_100))]].concat());
    for (kind, tokens) in [("cache", 20_000), ("tool", 5_000)] {
        let (report, warning) = warned(&desk, &[kind]);
        assert_eq!(
            columns(&json!([report["totals"]]), &["tokens", "totalCost", "pricedCost"]),
            json!([[tokens, null, null]])
        );
        assert_has(&warning, &["no price for claude-opus-9"]);
        assert!(!run(&desk, &[kind]).success().contains('$'));
    }
}

#[test]
fn every_report_can_show_dollars_by_kind_of_token() {
    let desk = with_tools();
    let keys = ["inputCost", "outputCost", "cacheCreationCost", "cacheReadCost", "webSearchCost"];
    assert_eq!(columns(&report(&desk, &["monthly"])["monthly"], &keys), json!([[0.0, 0.008, 0.3215, 0.02866, 0.0]]));
    for kind in ["daily", "weekly", "monthly", "session", "project", "repo", "model", "agent", "blocks"] {
        let table = run(&desk, &[kind, "--dollars"]).success();
        assert_has(table.lines().last().unwrap(), &["Total", "$0.01", "$0.32", "$0.03", "$0.36"]);
        let [plain, longer] =
            [&["--csv"][..], &["--csv", "--dollars"]].map(|flags| run(&desk, &[&[kind], flags].concat()).success());
        assert_eq!(longer.lines().next().unwrap(), format!("{},{}", plain.lines().next().unwrap(), keys.join(",")));
    }
    assert_has(&run(&desk, &["tool", "--dollars"]).success(), &["Re-reading", "$0.20", "$0.02"]);
}

#[test]
fn no_report_outgrows_a_narrow_terminal() {
    let desk = with_tools();
    transcript(&desk, "p/t.jsonl", &[cached("x", (1, 0), 0, 100_000), cached("y", (1, 20), 0, 100_000)]);
    for (kind, columns) in
        ["cache", "tool", "blocks", "session"].into_iter().flat_map(|kind| [(kind, 16), (kind, 40), (kind, 80)])
    {
        let mut command = desk.command("pw");
        let shown = desk.output(
            command.args(["report", kind, "--dollars"]).envs([("COLUMNS", &*columns.to_string()), ("PW_LANG", "es")]),
        );
        let shown = shown.success();
        assert!(shown.contains("Total") && shown.lines().all(|line| line.chars().count() <= columns), "{shown}");
    }
}

#[test]
fn a_miss_names_the_tool_that_was_loaded_the_resume_or_the_microcompaction_in_every_view() {
    let desk = english();
    let [search, mut found] = calling(cached("a", (1, 0), 0, 50_000), "ToolSearch");
    found.0["message"]["content"][0]["content"] = json!([{"type": "tool_reference", "tool_name": "Monitor"}]);
    let mut resumed = cached("c", (1, 2), 0, 70_000);
    resumed.0["message"]["diagnostics"] = json!({"cache_miss_reason": {"type": "system_changed"}});
    let lines = [
        search,
        found,
        cached("b", (1, 1), 0, 60_000),
        Reply(json!({"type": "cost-state"})),
        resumed,
        Reply(json!({"type": "system", "subtype": "microcompact_boundary"})),
        cached("d", (1, 3), 0, 40_000),
    ];
    let file = transcript(&desk, "p/s.jsonl", &lines);
    let expected =
        json!([["system", "resume", []], ["tools", "tool_loaded", ["Monitor"]], ["messages", "microcompaction", []]]);
    assert_eq!(columns(&report(&desk, &["cache"])["misses"], &["cause", "reason", "toolsLoaded"]), expected);
    let show = |flags: &[&str]| desk.output(desk.command("pw").arg("show").arg(&file).args(flags)).success();
    let shown: Value = serde_json::from_str(&show(&["--json"])).unwrap();
    let in_order = json!([expected[1], expected[0], expected[2]]);
    assert_eq!(columns(&shown["cache_misses"], &["cause", "reason", "tools_loaded"]), in_order);
    for screen in [run(&desk, &["cache"]).success(), show(&[])] {
        assert_has(&screen, &["tool loaded (Monitor)", "conversation resumed", "microcompaction"]);
        assert!(!screen.contains("MCP") && !screen.contains("unknown"), "{screen}");
    }
    assert_has(
        &run(&desk, &["cache", "--csv"]).success(),
        &["howToAvoid,reasons,toolsLoaded\n", ",tool_loaded,Monitor\n"],
    );
}

#[test]
fn the_parts_of_replies_are_rows_on_screen_and_keys_of_one_row_for_programs() {
    let desk = english();
    let mut first = cached("a", (1, 0), 0, 20_000).usage("output_tokens_details", json!({"thinking_tokens": 70}));
    first.0["message"]["content"] = json!([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "yes"}]);
    transcript(&desk, "p/s.jsonl", &[first, cached("b", (1, 1), 20_000, 500)]);
    assert_has(&run(&desk, &["tool"]).success(), &["Replies: thinking", "Replies: text"]);
    let keys =
        ["name", "calls", "tokens", "isEstimate", "thinkingTokens", "textTokens", "toolInputTokens", "thinkingCost"];
    let rows = columns(&report(&desk, &["tool"])["otherSources"], &keys);
    assert_eq!(rows[2], json!(["replies", 1, 100, false, 70, 30, 0, 0.00035]));
    assert_has(
        &run(&desk, &["tool", "--csv"]).success(),
        &["\nreplies,other,1,100,false,0.0005,", ",70,0,30,0.00035,0,"],
    );
}

#[test]
fn tools_that_cost_under_a_hundredth_share_a_row_unless_they_are_asked_for() {
    let desk = english();
    let lines = [
        &calling(cached("a", (1, 0), 0, 20_000), "Read")[..],
        &calling(cached("b", (1, 1), 20_000, 40_100), "Glob"),
        &calling(cached("c", (1, 2), 60_100, 150), "Grep"),
        &[cached("d", (1, 3), 60_250, 150)],
    ];
    transcript(&desk, "p/s.jsonl", &lines.concat());
    let table = run(&desk, &["tool"]).success();
    assert_has(&table, &["Read", "2 more"]);
    assert!(!table.contains("Glob") && !table.contains("  cost\n"), "{table}");
    assert_has(&run(&desk, &["tool", "--top", "9"]).success(), &["Glob", "Grep"]);
    assert_eq!(report(&desk, &["tool"])["tools"].as_array().unwrap().len(), 3);
}

#[test]
fn agents_with_no_transcript_are_said_not_to_be_counted() {
    let desk = english();
    let launches =
        [("a", "Agent"), ("b", "Task"), ("c", "Agent")].map(|(id, tool)| calling(cached(id, (1, 0), 0, 9), tool));
    transcript(&desk, "p/s.jsonl", &[&launches.concat()[..], &[cached("d", (1, 1), 0, 9)]].concat());
    assert_has(&run(&desk, &["agent"]).success(), &["Not counted: 3 agents with no transcript."]);
    transcript(&desk, "p/s/subagents/agent-1.jsonl", &[cached("e", (1, 0), 0, 9)]);
    assert_eq!(report(&desk, &["agent"])["agentsNotCounted"], 2);
}
