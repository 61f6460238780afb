//! `pw report branch`, `--branch`, `--pr` and `--markdown`

use std::fs;

use super::*;
use crate::corpus::{rows, tokens};
use crate::harness::Step;

const SHOP: &str = "/home/ana/shop";
const API: &str = "/home/ana/api";

/// A reply on a branch, so many minutes into a day of December.
fn on(branch: &str, (day, minute): (u32, u32), output: u64) -> Reply {
    let at = format!("2026-12-{day:02}T12:{minute:02}:00.000Z");
    reply(&format!("m{output}"), output).at(&at).with("gitBranch", branch)
}

fn link(number: u64) -> Reply {
    Reply(json!({"type": "pr-link", "prNumber": number, "prRepository": "ana/shop"}))
}

/// Each reply has a power of two of tokens, so that a sum tells which it holds.
fn account() -> Desk {
    let desk = english();
    let first = [
        on("main", (1, 0), 1),
        on("pay", (1, 10), 2),
        link(7),
        on("HEAD", (1, 20), 4),
        on("main", (1, 30), 8),
        link(7),
    ];
    transcript(&desk, "shop/a.jsonl", &first);
    // It starts during the rebase and goes on afterwards, when it launches another.
    let agent = [on("worktree-agent-1", (1, 21), 16), on("worktree-agent-1", (1, 40), 32)];
    transcript(&desk, "shop/a/subagents/agent-1.jsonl", &agent);
    transcript(&desk, "shop/a/subagents/agent-2.jsonl", &[on("main", (1, 41), 64)]);
    file(&desk, "shop/a/subagents/agent-2.meta.json", json!({"parentAgentId": "1"}).to_string());
    let moved = Reply(json!({"type": "relocated", "relocatedCwd": API}));
    transcript(&desk, "api/b.jsonl", &[on("pay", (2, 0), 128), moved, on("pay", (2, 10), 256).with("cwd", API)]);
    transcript(&desk, "notes/c.jsonl", &[on("HEAD", (3, 0), 512).with("cwd", "/home/ana/notes")]);
    transcript(&desk, "shop/d.jsonl", &[reply("old", 1024).at("2026-12-04T12:00:00Z")]);
    desk
}

#[track_caller]
fn branches(desk: &Desk, flags: &[&str]) -> Value {
    let report = report(desk, &[&["branch"], flags].concat());
    columns(&report["branches"], &["repo", "branch", "pullRequests", "sessions", "totalTokens"])
}

fn whole_account() -> Value {
    json!([
        [SHOP, null, [], 1, 1024],
        ["/home/ana/notes", null, [], 1, 512],
        [API, "pay", [], 1, 256],
        [SHOP, "pay", [7], 2, 2 + 4 + 16 + 32 + 64 + 128],
        [SHOP, "main", [], 1, 1 + 8],
    ])
}

#[test]
fn each_request_is_on_its_repository_and_branch_also_once_the_transcripts_are_gone() {
    let desk = account();
    assert_eq!(branches(&desk, &[]), whole_account());
    fs::remove_dir_all(desk.home.join(".claude/projects")).unwrap();
    assert_eq!(branches(&desk, &[]), whole_account());
    assert_has(&run(&desk, &["branch"]).success(), &["(unknown)", "(no branch)", "#7"]);
    let repos = columns(&report(&desk, &["repo"])["repos"], &["repo", "totalTokens"]);
    assert_eq!(repos, json!([[SHOP, 1024 + 255], ["/home/ana/notes", 512], [API, 256]]));
    assert_eq!(report(&desk, &["session"])["sessions"][1]["project"], API);
}

#[test]
fn under_every_filter_the_rows_add_up_to_every_reports_total_here_and_on_another_machine() {
    let (desk, other) = (account(), english());
    let export = desk.root.join("export.pw").display().to_string();
    let filters: [(&[&str], u64); 11] = [
        (&[], 2047),
        (&["--branch", "pay"], 502),
        (&["--branch", " refs/heads/PAY "], 502),
        (&["--branch", "main"], 9),
        (&["--branch", "pay", "--repo", "api"], 256),
        (&["--pr", "7"], 246),
        (&["--pr", "https://github.com/ana/shop/pull/7/files"], 246),
        (&["--pr", "#7", "--since", "20261202"], 128),
        (&["--repo", "shop"], 1279),
        (&["--project", "api"], 384),
        (&["--until", "20261201"], 127),
    ];
    for (flags, expected) in filters {
        let rows = branches(&desk, flags);
        let sum: u64 = rows.as_array().unwrap().iter().map(|row| row[4].as_u64().unwrap()).sum();
        assert_eq!(sum, expected, "{flags:?}");
        for kind in ["branch", "daily", "session", "repo", "agent", "blocks", "cache", "tool"] {
            let report = report(&desk, &[&[kind], flags].concat());
            let totals = report.get("allRequests").unwrap_or(&report["totals"]);
            assert_eq!(totals["totalTokens"], expected, "{kind} {flags:?}");
        }
        run(&desk, &[&["--export", &export], flags].concat()).success();
        let without_links =
            |rows: &Value| Vec::from_iter(rows.as_array().unwrap().iter().map(|row| json!([row[0], row[1], row[4]])));
        assert_eq!(without_links(&branches(&other, &["--with", &export])), without_links(&rows), "{flags:?}");
        assert_eq!(branches(&desk, &["--with", &export]), whole_account(), "{flags:?}");
    }
    assert_eq!(branches(&desk, &["--since", "20261202", "--until", "20261202"])[1], json!([SHOP, "pay", [7], 1, 128]));

    // A link stays with its own branch, whatever an export leaves out.
    run(&desk, &["--export", &export, "--branch", "main"]).success();
    assert_eq!(branches(&other, &["--with", &export]), json!([[SHOP, "main", [], 1, 9]]));
    run(&desk, &["--export", &export, "--branch", "pay"]).success();
    assert_eq!(all_tokens(&report(&other, &["--with", &export, "--pr", "7"])), 246);
}

#[test]
fn what_is_not_on_record_or_not_in_git_gets_a_clear_sentence() {
    let desk = account();
    assert_has(&run(&desk, &["--branch", "nope"]).success(), &["No request is on record for the branch \"nope\""]);
    assert_has(&run(&desk, &["branch", "--pr", "8"]).success(), &["Pull request 8 is not on record"]);
    let (report, warning) = warned(&desk, &["branch", "--branch", "HEAD"]);
    assert_eq!((&report["branches"], warning.lines().count()), (&json!([]), 1));
    assert_has(&run(&desk, &["--branch", "."]).failure(), &["not in a git repository"]);
    assert_has(&run(&desk, &["--pr", "seven"]).failure(), &["\"seven\" is not the number"]);
    assert_has(&desk.pw(&["advise", "--branch", "nope"]).stderr, &["No request is on record"]);

    transcript(&desk, "api/e.jsonl", &[on("fix", (5, 0), 2048).with("cwd", API), link(7)]);
    assert_has(&warned(&desk, &["--pr", "7"]).1, &["several repositories", "api, shop"]);
    assert_eq!(all_tokens(&super::report(&desk, &["--pr", "7", "--repo", "api"])), 2048);
}

#[test]
fn a_branchs_name_stays_text() {
    let (desk, long) = (english(), "w".repeat(250));
    let names = ["a|b/<b>x</b>/*y*`z`", "=1+1", "-x", "@ana/fix", "red\u{1b}[31m", &long];
    let replies = (0..).zip(names).map(|(minute, name)| on(name, (1, minute), 1_000 - u64::from(minute)));
    transcript(&desk, "shop/a.jsonl", &Vec::from_iter(replies));
    // Git takes no control character in a name, so only a damaged transcript has one.
    for name in names.into_iter().filter(|name| !name.contains(char::is_control)) {
        assert_eq!(branches(&desk, &["--branch", name])[0][1], name);
    }
    let table = desk.output(desk.command("pw").args(["report", "branch"]).env("COLUMNS", "80")).success();
    assert!(table.lines().all(|line| line.chars().count() <= 80) && !table.contains('\u{1b}'), "{table}");
    assert_has(&table, &names[..4]);
    assert_has(
        &run(&desk, &["branch", "--csv"]).success(),
        &["repo,branch,pullRequests,", ",'=1+1,", ",'-x,", ",'@ana/fix,"],
    );

    let markdown = run(&desk, &["branch", "--markdown"]).success();
    assert_has(&markdown, &[r"| a\|b/\<b\>x\</b\>/\*y\*\`z\` ", "| =1+1 ", "| `@ana/fix` ", &long, "| **Total** "]);
    let cells = |line: &str| line.replace(r"\|", "").matches('|').count();
    assert!(markdown.lines().all(|line| cells(line) == 11), "{markdown}");
}

#[test]
fn every_report_can_be_markdown() {
    let desk = english();
    crate::corpus::generate(&desk.home.join(".claude"), 7, 1_000_000);
    let writes = |id, at| reply(id, 1).at(at).usage("cache_creation_input_tokens", 90_000);
    transcript(&desk, "p/miss.jsonl", &[writes("a", "2026-12-01T10:00:00Z"), writes("b", "2026-12-01T14:00:00Z")]);
    for kind in ["daily", "session", "project", "repo", "branch", "model", "agent", "blocks", "cache", "tool"] {
        let mut command = desk.command("pw");
        let text = desk.output(command.args(["report", kind, "--markdown", "--color"]).env("COLUMNS", "40")).success();
        let is_row = |line: &str| line.starts_with("| ") && line.ends_with(" |");
        let tables: Vec<&str> = text.trim_end().split("\n\n").filter(|block| block.starts_with('|')).collect();
        assert!(!tables.is_empty() && !text.contains(['█', '─', '\u{1b}']), "{text}");
        for table in tables {
            assert!(table.lines().all(is_row) && table.lines().nth(1).unwrap().starts_with("| ---"), "{text}");
        }
    }
}

#[test]
fn resume_finds_a_conversation_by_its_project_branch_pull_request_or_day() {
    let desk = account();
    let found = |typed: &str| {
        let listed = desk.pw_json(&["resume", "--json", typed]);
        listed.as_array().unwrap().iter().map(|one| one["session_id"].as_str().unwrap()).collect::<String>()
    };
    let searches = [
        ("notes", "c"),
        ("ana", ""),
        ("ana/api", "b"),
        ("PAY", "ba"),
        ("pay main", "a"),
        ("#7", "ba"),
        ("7", "ba"),
        ("77", ""),
    ];
    for (typed, ids) in
        searches.into_iter().chain([("2026-12-02", "b"), ("pay 20261201", "a"), ("notes 2026-12-01", "")])
    {
        assert_eq!(found(typed), ids, "{typed}");
    }
    let listed = desk.pw_json(&["resume", "--json", "main"]);
    assert_eq!(columns(&listed, &["branches", "pull_requests"]), json!([[["main", "pay"], [7]]]));
}

#[test]
fn a_real_conversation_that_switches_rebases_and_launches_an_agent_in_a_worktree() {
    let (desk, other) = (english(), english());
    let git = |script: &str| {
        let identity = "git() { command git -c user.name=Ana -c user.email=ana@example.com \"$@\"; }";
        desk.run(&["sh", "-ec", &format!("{identity}; {script}")]).success()
    };
    desk.stub("gh", "[ \"$1 $2\" = 'pr create' ] && echo https://github.com/ana/app/pull/12");
    let step = |output| Step::say("ok").usage(0, output, 0, 0);
    let launch = json!({"subagent_type": "general-purpose", "description": "try", "prompt": "run:agent", "isolation": "worktree"});
    desk.api.script("first", [step(1)]);
    desk.api.script("feature", [step(2).tool("Agent", launch), step(4)]);
    desk.api.script("agent", [step(8).tool("Bash", json!({"command": "git checkout -q -b its-own"})), step(16)]);
    desk.api.script("rebasing", [step(32)]);
    desk.api.script("opening", [step(64).tool("Bash", json!({"command": "gh pr create --fill"})), step(128)]);
    desk.api.script("last", [step(256)]);
    let session = "ffffffff-0000-4000-8000-000000000000";
    let claude = |prompt: &str, flag: &str| {
        desk.run(&["claude", "-p", prompt, flag, session, "--allowedTools", "Bash"]).success()
    };

    git("git init -q -b main; git commit -q --allow-empty -m first");
    claude("run:first", "--session-id");
    git("git checkout -q -b feature/pay; touch pay; git add pay; git commit -q -m pay");
    claude("run:feature", "--resume");
    git("git rebase -q --exec false main || test -d .git/rebase-merge");
    claude("run:rebasing", "--resume");
    let on_feature = all_tokens(&report(&desk, &["--branch", "."]));
    git("git rebase --continue");
    claude("run:opening", "--resume");
    git("git checkout -q main; git branch -q -D feature/pay");
    claude("run:last", "--resume");

    let on_main = desk.api.served_for("first") + desk.api.served_for("last");
    assert_eq!(on_feature, 2 + 4 + 8 + 16 + 32);
    let check = |desk: &Desk, flags: &[&str]| {
        let all = report(desk, &[&["branch"], flags].concat());
        assert_eq!(
            columns(&all["branches"], &["branch", "pullRequests"]),
            json!([["main", []], ["feature/pay", [12]]])
        );
        assert_eq!(rows(&all["branches"], "branch")["main"][1], on_main.output);
        assert_eq!(tokens(&report(desk, &[&["--pr", "12"], flags].concat())["totals"])[1], 254);
    };
    check(&desk, &[]);
    fs::remove_dir_all(desk.home.join(".claude/projects")).unwrap();
    check(&desk, &[]);
    let export = desk.root.join("export.pw").display().to_string();
    run(&desk, &["--export", &export]).success();
    check(&other, &["--with", &export]);
}
