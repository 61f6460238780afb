//! The real Claude Code, against an API whose week does not count cache reads.

use std::time::{Duration, SystemTime};

use pw::store::readings;
use serde_json::{Value, json};

use super::{assert_near, english, figure, limit, points_of};
use crate::harness::{Desk, Step};

const REQUESTS: usize = 24;
/// Of the week, for a token of input, output, cache writes and cache reads: a point for each $0.20 but reads.
const WEIGHTS: [f64; 4] = [2e-7, 1e-6, 4e-7, 0.0];

/// Each request of both scripts costs $0.21. One of `writer` uses a point, and one of `reader` a fifth of that.
fn desk_with_scripts(settings: &str) -> Desk {
    let desk = english().set_up(settings);
    desk.api.set_limit("7d", 0.10, SystemTime::now() + Duration::from_hours(72));
    desk.api.use_up_limit("7d", WEIGHTS);
    for (name, output, read) in [("writer", 10_000, 50_000), ("reader", 2_000, 850_000)] {
        let working = Step::default().usage(0, output, 0, read).tool("Bash", json!({"command": "true"})).paced();
        let last = Step::say(&format!("{name} done")).usage(0, output, 0, read).paced();
        desk.api.script(name, std::iter::repeat_n(working, REQUESTS - 1).chain([last]));
    }
    desk
}

/// A threshold that the reader's context stays under.
const ROOMY: &str = "threshold = 950000";

fn run_script(desk: &Desk, claude: u32, name: &str) {
    desk.turn(claude, &format!("run:{name}"), &format!("{name} done"));
}

fn week_at(desk: &Desk, percent: f64) -> Value {
    desk.until(&format!("the week at {percent}%"), || {
        let week = limit(desk, &[]);
        let is_whole = desk.pw_json(&["report", "--json"])["totals"]["outputTokens"] == desk.api.served().output;
        (week["used_percent"] == percent && is_whole).then(|| limit(desk, &[]))
    })
}

#[test]
fn equal_dollars_get_very_different_points_and_a_jump_between_them_is_elsewhere() {
    let desk = desk_with_scripts(ROOMY);
    let claude = desk.start(160, &[]);
    run_script(&desk, claude, "writer");
    let writer = desk.session_id(claude);
    desk.api.raise_limit("7d", 0.12);
    desk.type_line("/clear");
    let reader = desk.until("a new conversation", || Some(desk.session_id(claude)).filter(|id| *id != writer));
    run_script(&desk, claude, "reader");

    let week = week_at(&desk, 50.8);
    assert_near(points_of(&week, &writer) + figure(&week["unseen_points"]), 34.0, 1.0, &week);
    assert_near(points_of(&week, &writer), 23.0, 2.0, &week);
    assert_near(points_of(&week, &reader), 4.8, 1.0, &week);
    assert_near(figure(&week["elsewhere_points"]), 12.0, 1.0, &week);
    assert_near(figure(&week["read_weight"]), 0.0, 0.1, &week);
    assert!(desk.pw(&["limit"]).success().contains("Re-reading is nearly free"));

    let advice = desk.pw_json(&["advise", "--json"]);
    assert!(advice["notes"].to_string().contains("compacting saves dollars, but little of the limit"), "{advice:#}");
    let compacting = advice["advice"].as_array().unwrap().iter().find(|one| one["name"] == "threshold").unwrap();
    assert!(figure(&compacting["saves_usd"]) > 3.0 && figure(&compacting["saves_points"]) < 1.0, "{compacting:#}");
    let shown = format!("≈{:.1} points of this week", points_of(&week, &reader));
    for tab in ["session", "turns"] {
        desk.pw_in(&desk.active_pane(), &["agentes", tab]).success();
        let pane = desk.until("the side pane", || desk.side_panes().pop());
        desk.until_true(&shown, || {
            let text = desk.pane_text(&pane).split_whitespace().collect::<Vec<_>>().join(" ");
            text.contains(&shown) && text.contains("API cost") == (tab == "session")
        });
    }
    desk.type_line("/pw limit");
    desk.expect(&["Elsewhere: the web"]);
}

#[test]
fn conversations_side_by_side_get_their_own_points() {
    let desk = desk_with_scripts(ROOMY);
    let first = desk.start(160, &[]);
    let window = desk.active_pane();
    desk.tmux(&["new-window"]);
    let second = desk.claude_with_band(&[]);
    desk.tmux(&["send-keys", "-t", &window, "-l", "run:writer"]);
    desk.until_true("the draft", || desk.pane_text(&window).contains("run:writer"));
    desk.tmux(&["send-keys", "-t", &window, "Enter"]);
    desk.expect_requests("writer", 4);
    run_script(&desk, second, "reader");
    desk.expect_in_transcript("writer done");

    let week = week_at(&desk, 38.8);
    assert_near(points_of(&week, &desk.session_id(first)), 23.0, 2.0, &week);
    assert_near(points_of(&week, &desk.session_id(second)), 4.8, 2.0, &week);
    // A reading may hold the other session's request before that has its reply, more so on a busy machine.
    assert_near(figure(&week["elsewhere_points"]), 0.0, 3.0, &week);
}

#[test]
fn a_script_and_a_fork_of_it_each_get_the_points_of_their_one_request() {
    let desk = desk_with_scripts(ROOMY);
    desk.api.use_up_limit("7d", [0.0, 1e-6, 0.0, 0.0]);
    desk.api.script("once", [Step::say("done").usage(0, 30_000, 0, 0)]);
    let run = |flags: &[&str]| {
        desk.run(&[&["claude", "-p", "run:once"], flags].concat()).success();
        desk.api.requests_for("once").pop().unwrap().session
    };

    // What was used up to the first reading is unseen.
    run(&[]);
    let script = run(&[]);
    let fork = run(&["--resume", &script, "--fork-session"]);

    let week = week_at(&desk, 19.0);
    for session in [script, fork] {
        assert_near(points_of(&week, &session), 3.0, 0.1, &week);
    }
}

#[test]
fn the_warning_names_the_largest_user_and_the_next_step() {
    let desk = desk_with_scripts(r#"notify_command = ["sh", "-c", "echo \"$0\" >> ~/told"]"#);
    desk.api.set_limit("7d", 0.70, SystemTime::now() + Duration::from_hours(72));
    let claude = desk.start(80, &[]);
    // A message shows for seconds only, so the test reads tmux's log of them.
    let messages = || desk.tmux(&["show-messages"]);
    run_script(&desk, claude, "writer");
    let told = desk.until("the warning", || {
        let told = std::fs::read_to_string(desk.home.join("told")).ok()?;
        told.lines().find(|line| line.starts_with("Weekly limit: 9")).map(str::to_owned)
    });
    assert!(told.contains("The largest user that pw saw: \"run:writer\" in app, ≈"), "{told}");
    assert!(told.ends_with("/pw economy on stretches the rest"), "{told}");
    desk.until_true("each sentence by itself, on this narrow screen", || {
        ["pw: The largest user", "pw: /pw economy on"].iter().all(|start| messages().contains(start))
    });

    // The bridge has the points counted by itself, for its caps and the pane.
    let paths = desk.paths();
    let session = desk.session_id(claude);
    desk.until_true("the count", || {
        readings::counted_points(&paths, &paths.account())
            .value
            .conversations
            .get(&session)
            .is_some_and(|points| *points > 21.0)
    });
}

#[test]
fn a_run_with_no_terminal_gets_its_points_of_both_limits_and_its_agent_and_its_miss_are_told_apart() {
    let desk = desk_with_scripts("");
    desk.api.use_up_limit("5h", WEIGHTS.map(|weight| 2.0 * weight));
    let step = |write, read| Step::default().usage(0, 10_000, write, read).paced();
    let working = |write, read| step(write, read).tool("Bash", json!({"command": "true"}));
    desk.api.script("helper", [working(0, 0), working(0, 0), Step::say("helped").usage(0, 10_000, 0, 0)]);
    let mut main = vec![working(0, 5_000); 6];
    main.extend([working(5_000, 0), step(0, 5_000).agent("general-purpose", "help", "helper"), Step::say("done")]);
    desk.api.script("main", main);
    desk.run(&["claude", "-p", "run:main", "--allowedTools", "Bash"]).success();

    let week = week_at(&desk, 21.2);
    assert_near(figure(&week["conversations"][0]["points"]), 11.2, 1.1, &week);
    assert_near(figure(&week["agents_points"]), 3.0, 1.0, &week);
    assert_near(figure(&week["cache_misses_points"]), 0.2, 0.1, &week);
    let five_hours = limit(&desk, &["5h"]);
    assert_near(figure(&five_hours["conversations"][0]["points"]), 22.4, 2.2, &five_hours);
}
