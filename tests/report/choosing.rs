//! Titles, sorting, repositories, and times that are named or counted back.

use std::fs;

use chrono::{TimeDelta, Utc};

use super::*;

/// Three conversations of $2, $6 and $4 on three days, each with its own project, model and agent type.
fn three() -> Desk {
    let desk = english();
    let all = [("s1", OPUS, 100_000), ("s2", SONNET, 600_000), ("s3", "claude-haiku-4-5", 800_000)];
    for ((id, model, output), day) in all.into_iter().zip(1..) {
        let line = reply(id, output).model(model).with("cwd", format!("/home/ana/{id}-app"));
        let path = format!("-{id}/{id}/subagents/agent-{id}");
        transcript(&desk, &format!("{path}.jsonl"), &[line.at(&format!("2026-0{day}-01T12:00:00Z"))]);
        file(&desk, &format!("{path}.meta.json"), json!({"agentType": id}).to_string());
    }
    desk
}

#[test]
fn every_grouping_is_sorted_by_cost_and_cut_to_its_most_expensive_rows() {
    let desk = three();
    let lists = ["daily", "weekly", "monthly", "sessions", "projects", "repos", "models", "agents", "blocks"];
    for list in lists {
        let costs = |flags: &[&str]| columns(&report(&desk, &[&[list], flags].concat())[list], &["pricedCost"]);
        assert_eq!(costs(&["--sort", "cost"]), json!([[6.0], [4.0], [2.0]]), "{list}");
        assert_eq!(costs(&["--top", "2", "--order", "asc"]), json!([[4.0], [6.0]]), "{list}");
        assert_eq!(costs(&["--top", "1", "--sort", "Tokens"]), json!([[4.0]]), "{list}");
        assert_eq!(costs(&["--top", "2", "--sort", "fecha"]), json!([[6.0], [4.0]]), "{list}");
        assert_has(&run(&desk, &[list, "--top", "1"]).success(), &["2 more", "$12.00"]);
    }
    assert_has(&run(&desk, &["--top", "0"]).failure(), &["--top"]);
    assert_has(&run(&desk, &["--sort", "size"]).failure(), &["--sort", "cost, tokens, date"]);
}

#[test]
fn instances_go_by_their_projects_names_and_by_more_of_their_paths_only_where_those_clash() {
    let desk = three();
    transcript(&desk, "-srv-s1-app/t.jsonl", &[reply("t", 1).with("cwd", "/srv/s1-app")]);
    let table = run(&desk, &["-i"]).success();
    assert_has(&table, &[" s2-app ", " ana/s1-app", " srv/s1-app"]);
    assert!(!table.contains("-srv"), "{table}");
}

#[test]
fn a_conversation_has_its_title_and_date_at_any_usual_width_while_its_transcript_lasts() {
    let desk = english();
    let title = Reply(json!({"type": "custom-title", "customTitle": "Migrate the importer to the new parser"}));
    let path = transcript(&desk, "p/s.jsonl", &[reply("a", 1), title]);
    for columns in ["40", "60", "80", "120", "200"] {
        let table = desk.output(desk.command("pw").args(["report", "session"]).env("COLUMNS", columns)).success();
        assert_has(&table, &["2026-12-01  Migrate the"]);
    }
    assert_eq!(report(&desk, &["session"])["sessions"][0]["title"], "Migrate the importer to the new parser");
    assert_has(&run(&desk, &["session", "--csv"]).success(), &["modelsUsed,title\n", ",Migrate the importer"]);
    fs::remove_file(path).unwrap();
    assert_eq!(columns(&report(&desk, &["session"])["sessions"], &["title", "totalTokens"]), json!([[null, 1]]));
}

#[test]
fn worktrees_and_subfolders_count_as_their_repository_also_after_they_are_deleted() {
    let desk = english();
    let at = |folder: &str| desk.root.join("code").join(folder).display().to_string();
    let git = |args: &[&str]| {
        desk.run(
            &[&["git", "-c", "user.name=Ana", "-c", "user.email=ana@example.com", "-C", &at("shop")], args].concat(),
        )
        .success()
    };
    ["shop/src", "shop/vendor/lib", "notes"].iter().for_each(|folder| fs::create_dir_all(at(folder)).unwrap());
    git(&["init", "-q"]);
    git(&["init", "-q", "vendor/lib"]);
    git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    ["fix", "early"].iter().for_each(|name| _ = git(&["worktree", "add", "-q", &at(name)]));
    // These two, and Claude Code's own worktree, are gone before any report has seen them.
    fs::remove_dir_all(at("early")).unwrap();
    let folders =
        ["shop", "shop/src", "fix", "early/src", "shop/old", "shop/.claude/worktrees/w", "notes", "shop/vendor/lib"];
    for (folder, index) in folders.into_iter().zip(0..) {
        let id = format!("s{index}");
        transcript(&desk, &format!("p/{id}.jsonl"), &[reply(&id, 1000 >> index).with("cwd", at(folder))]);
    }
    let repos = || columns(&report(&desk, &["repo"])["repos"], &["repo", "folders", "totalTokens"]);
    let expected = json!([[at("shop"), 6, 1968], [at("notes"), 1, 15], [at("shop/vendor/lib"), 1, 7]]);
    assert_eq!(repos(), expected);
    let from_inside = desk.output(desk.command("pw").args(["report", "--repo", ".", "--json"]).current_dir(at("fix")));
    assert_eq!(all_tokens(&from_inside.json()), 1968);

    fs::remove_dir_all(desk.root.join("code")).unwrap();
    assert_eq!(repos(), expected);
    for name in ["Shop", &at("shop/"), &at("fix")] {
        assert_eq!(all_tokens(&report(&desk, &["--repo", name])), 1968, "{name}");
    }
}

#[test]
fn since_takes_a_time_ago_a_weekday_or_the_plans_renewal() {
    let (desk, now) = (english(), Utc::now());
    let ago = |hours| now - TimeDelta::hours(hours);
    let lines = [(1, 1), (20, 49), (300, 51), (4000, 24 * 10)];
    transcript(
        &desk,
        "p/s.jsonl",
        &lines.map(|(output, hours)| reply(&hours.to_string(), output).at(&ago(hours).to_rfc3339())),
    );
    let since = |typed: &str| all_tokens(&report(&desk, &["--since", typed]));
    assert_eq!(["5h", "7d", "hace 2 semanas", &ago(24 * 5).format("%A").to_string()].map(since), [1, 321, 4321, 321]);

    assert_has(&run(&desk, &["--since", "renewal"]).failure(), &["--since", "the plan's week is not known"]);
    let account = pw::store::paths::Paths::under(&desk.home).account();
    let read_limits = |renewed_hours_ago: i64| {
        let (read_at, resets_at) =
            (ago(renewed_hours_ago - 1).timestamp_millis(), ago(renewed_hours_ago - 24 * 7).timestamp_millis());
        let limits = json!({"week": {"resets_at": resets_at, "read_at": read_at, "trail": [[read_at, 40.0]]}});
        desk.write(desk.state().join(format!("shared/limits-{account}.json")), limits.to_string());
    };
    read_limits(50);
    assert_eq!(["renewal", "Renovación"].map(since), [21, 21]);
    read_limits(24 * 8);
    assert_has(&run(&desk, &["--since", "renewal"]).failure(), &["not known"]);
}
