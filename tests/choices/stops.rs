//! What a stop does to each way of starting work: the table in `docs/budget.md`, with the real host.

use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use super::budget::{
    assert_stopped_after, looping, never_answered, notices, requests, until_stopped, with_budget, working,
};
use super::quit;
use crate::harness::{COMPACTION, Desk, Gate, SIDE, Step};

const SESSION_CAP: &str = "session_usd = 1\nat_cap = 'stop'";
const DAY_CAP: &str = "day_usd = 1\nat_cap = 'stop'";
const STOPPED: &str = "Parado en el tope";
const REFUSED: &str = "Prompt dropped by a hook";

fn costing(cents: u64, text: &str) -> Step {
    Step::say(text).usage(0, cents * 500, 0, 0)
}

fn calling(tool: &str, input: Value) -> Step {
    Step::default().tool(tool, input)
}

/// Every request but Claude Code's own small ones, such as for a title.
fn work(desk: &Desk) -> usize {
    desk.api.requests().iter().filter(|request| request.script != SIDE).count()
}

#[track_caller]
fn expect_stopped(desk: &Desk, is_stopped: bool) {
    desk.until_true(&format!("is_stopped to be {is_stopped}"), || {
        desk.sessions().first().is_some_and(|one| one["is_stopped"] == is_stopped && one["state"] == "idle")
    });
}

/// Starts a session whose first turn takes these steps, and then passes the cap with its last reply.
fn stopped_after(desk: &Desk, steps: impl IntoIterator<Item = Step>, flags: &[&str]) -> u32 {
    desk.api.script("main", steps.into_iter().chain([costing(120, "main done")]));
    let claude = desk.start(200, flags);
    desk.type_line("run:main");
    desk.expect_in_transcript("main done");
    expect_stopped(desk, true);
    claude
}

/// A typed prompt goes through, and its request is the only one since there were `before`. Returns what it sent.
#[track_caller]
fn expect_only_a_typed_prompt_to_run(desk: &Desk, before: usize) -> String {
    desk.api.script("typed", [costing(10, "typed done")]);
    desk.type_line("run:typed");
    desk.expect(&["typed done"]);
    expect_stopped(desk, false);
    assert_eq!(work(desk), before + 1);
    desk.api.requests_for("typed")[0].body.clone()
}

#[track_caller]
fn expect_loop_to_stop(desk: &Desk, replies: usize) {
    desk.expect(&[STOPPED]);
    expect_stopped(desk, true);
    assert_stopped_after(desk, "loop", replies);
}

#[test]
fn a_typed_prompt_goes_on_to_the_next_multiple_which_every_screen_shows() {
    let desk = with_budget(SESSION_CAP);
    desk.api.script("loop", until_stopped(4));
    stopped_after(&desk, [], &[]);
    desk.expect(&["parada en el tope de sesión: 1,20 $ de 1,00 $"]);
    assert!(desk.pw(&["sessions"]).success().contains("parada en un tope"));
    desk.until_true("tmux's option to say idle", || desk.client().format("#{@pw_state}").as_deref() == Some("idle"));
    assert_eq!(desk.pw_in(&desk.active_pane(), &["budget", "--check"]).status.code(), Some(1));

    assert!(expect_only_a_typed_prompt_to_run(&desk, 1).contains("session budget cap"));
    desk.expect(&["tope de sesión: 1,30 $ de 2,00 $"]);
    let shown = desk.pw_in(&desk.active_pane(), &["budget"]).success();
    assert!(shown.contains("1,30 $ de 2,00 $ (el tope es de 1,00 $)"), "{shown}");

    desk.type_line("run:loop");
    desk.expect(&["seguir hasta 3,00 $"]);
    expect_loop_to_stop(&desk, 4);
}

#[test]
fn a_prompt_that_was_queued_before_the_stop_does_not_lift_it() {
    let (desk, held) = (with_budget(SESSION_CAP), Gate::new());
    let bash = costing(120, "").tool("Bash", json!({"command": "sleep 60"}));
    desk.api.script("main", [bash.held(&held)]);
    desk.api.script("queued", [never_answered()]);
    desk.start(200, &["--allowedTools", "Bash"]);
    desk.type_line("run:main");
    desk.expect_held(&held);
    desk.type_line("run:queued");
    desk.expect(&["queued messages"]);

    held.open();
    desk.expect_gone(&["queued messages"]);
    expect_stopped(&desk, true);

    assert!(expect_only_a_typed_prompt_to_run(&desk, 1).contains("run:queued"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_scheduled_prompt_is_refused_until_the_cap_is_raised() {
    let desk = Desk::new().with_movable_clock().set_up(&format!("auto_open = false\n[budget]\n{SESSION_CAP}"));
    desk.api.script("scheduled", [costing(10, "scheduled done")]);
    let schedule = |recurring| json!({"cron": "* * * * *", "prompt": "run:scheduled", "recurring": recurring});
    stopped_after(&desk, [calling("CronCreate", schedule(true)).tool("CronCreate", schedule(false))], &[]);

    desk.skip_time(Duration::from_mins(2));
    desk.until_true("both to be refused", || desk.screen().matches(REFUSED).count() >= 2);
    expect_stopped(&desk, true);
    assert_eq!(requests(&desk, "scheduled"), 0);

    desk.pw(&["budget", "session", "5"]).success();
    desk.expect(&["Terminó la parada"]);
    desk.skip_time(Duration::from_mins(2));
    desk.expect(&["scheduled done"]);
}

#[test]
fn the_end_of_a_background_command_starts_nothing_and_is_told_with_the_next_prompt() {
    let desk = with_budget(SESSION_CAP);
    let command = "until [ -e go ]; do sleep 0.1; done";
    let start = calling("Bash", json!({"command": command, "description": "the watcher", "run_in_background": true}));
    stopped_after(&desk, [start], &["--allowedTools", "Bash"]);

    fs::write(desk.project.join("go"), "").unwrap();
    desk.expect(&[REFUSED]);

    assert!(expect_only_a_typed_prompt_to_run(&desk, 2).contains("This arrived during the stop"));
}

#[test]
fn a_teammates_message_starts_nothing() {
    let desk = Desk::builder().env("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1").build();
    let desk = desk.set_up("auto_open = false\n[budget]\nat_cap = 'stop'");
    let hire = calling("Agent", json!({"name": "bob", "description": "a teammate", "prompt": "run:bob"}));
    desk.api.script("main", [hire, costing(120, "main done")]);
    desk.api.script("bob", [Step::say("bob is ready")]);
    let claude = desk.start(200, &[]);
    desk.turn(claude, "run:main", "● ok");
    desk.pw(&["budget", "session", "1"]).success();
    expect_stopped(&desk, true);
    let before = work(&desk);

    let inboxes = desk.files(".claude/teams", "json").into_iter().find(|path| path.ends_with("team-lead.json"));
    let message = json!([{"from": "bob", "text": "bob has news", "timestamp": "2026-01-01T00:00:00Z", "read": false}]);
    fs::write(inboxes.expect("the lead's inbox"), message.to_string()).unwrap();
    desk.until_true("the message to arrive", || {
        fs::read_to_string(&desk.transcripts()[0]).unwrap().contains("bob has news")
    });
    expect_stopped(&desk, true);

    assert!(expect_only_a_typed_prompt_to_run(&desk, before).contains("bob has news"));
}

#[test]
fn the_model_cannot_resume_an_agent_that_was_stopped_at_its_cap() {
    let (desk, held) = (with_budget("agent_usd = 1\nat_cap = 'stop'"), Gate::new());
    desk.api.script("main", [Step::default().agent("general-purpose", "the looper", "loop"), Step::say("launched")]);
    desk.api.script("loop", until_stopped(5));
    desk.api.script("again", [costing(10, "again done")]);
    let claude = desk.start(200, &[]);
    desk.type_line("run:main");
    let id = desk.expect_requests("loop", 1)[0].agent.clone().unwrap();
    let resume = calling("SendMessage", json!({"to": id, "message": "run:again", "summary": "go on"}));
    desk.api.script("main", [Step::default(), Step::say("launched"), resume.clone(), Step::say("gave up").held(&held)]);

    desk.expect_held(&held);
    assert_eq!(desk.api.requests_for("main")[3].body.matches("agent budget cap").count(), 2);
    held.open();
    desk.expect(&["gave up"]);
    desk.expect_status(claude, "idle");
    assert_eq!(requests(&desk, "again"), 0);

    desk.api.script("asked", [resume, Step::say("resumed")]);
    desk.type_line("run:asked");
    desk.expect_requests("again", 1);
}

#[test]
fn a_workflows_agents_are_stopped_and_it_starts_no_more() {
    let desk = with_budget(SESSION_CAP);
    let script = "export const meta = {name: 'two', description: 'two agents', phases: []}\n\
                  await agent('run:loop')\nawait agent('run:second')";
    desk.api.script("main", [calling("Workflow", json!({"script": script})), Step::say("launched")]);
    desk.api.script("loop", until_stopped(5));
    desk.start(200, &["--allowedTools", "Workflow"]);

    desk.type_line("run:main");
    desk.expect(&[REFUSED]);

    expect_loop_to_stop(&desk, 5);
    assert_eq!([requests(&desk, "main"), requests(&desk, "second")], [2, 0]);
}

#[test]
fn a_hook_that_continues_the_turn_is_stopped_with_it() {
    let desk = with_budget(SESSION_CAP);
    let hook = json!({"type": "command", "command": r#"echo '{"decision": "block", "reason": "go on"}'"#});
    desk.write(desk.project.join(".claude/settings.json"), json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string());
    let past_the_cap = vec![costing(40, "not yet"); 3];
    desk.api.script("loop", past_the_cap.iter().cloned().chain([never_answered()]));
    let claude = desk.start(200, &[]);

    desk.type_line("run:loop");
    expect_loop_to_stop(&desk, 3);
    quit(&desk, claude);

    // A script that has its answer is left to end, so it takes one more reply to show that the hook has continued it.
    let next = Gate::new();
    desk.api.script("script", past_the_cap.into_iter().chain([costing(40, "nor now").held(&next), never_answered()]));
    thread::scope(|threads| {
        let run = threads.spawn(|| desk.run(&["claude", "-p", "run:script"]));
        desk.until_true("the script's stop", || {
            pw::store::live::cards(&desk.paths()).iter().any(|card| card.is_stopped)
        });
        next.open();
        assert!(run.join().unwrap().stdout.contains(STOPPED));
    });
    assert!((3..=5).contains(&requests(&desk, "script")));
}

#[test]
fn a_typed_command_does_its_own_work_and_only_one_that_is_a_prompt_lifts_the_stop() {
    let desk = with_budget(SESSION_CAP);
    desk.write(
        ".claude/skills/apart/SKILL.md",
        "---\nname: apart\ndescription: apart\ncontext: fork\n---\nrun:skill\n",
    );
    desk.api.script("skill", [Step::say("skill done")]);
    desk.api.script("aside", [Step::say("aside done")]);
    stopped_after(&desk, [], &[]);

    desk.type_line("!echo sh$((1+1))");
    desk.expect(&["sh2"]);
    expect_stopped(&desk, true);
    desk.type_line("/btw run:aside");
    desk.expect(&["aside done"]);
    desk.keys(&["Escape"]);
    desk.expect_gone(&["aside done"]);
    desk.type_line("/compact");
    desk.expect(&["Compacted"]);
    expect_stopped(&desk, true);
    assert_eq!([work(&desk), requests(&desk, "aside"), requests(&desk, COMPACTION)], [3, 1, 1]);

    desk.type_line("/apart");
    desk.expect_requests("skill", 1);
    expect_stopped(&desk, false);
}

#[test]
fn a_resumed_conversation_keeps_what_it_spent_and_its_stop() {
    let desk = with_budget(SESSION_CAP);
    desk.api.script("main", [costing(90, "main done")]);
    desk.api.script("loop", until_stopped(1));
    let claude = desk.start(200, &[]);
    desk.turn(claude, "run:main", "main done");
    quit(&desk, claude);

    let claude = desk.claude_with_band(&["--continue"]);
    desk.type_line("run:loop");
    expect_loop_to_stop(&desk, 1);
    quit(&desk, claude);

    desk.claude_with_band(&["--continue"]);
    expect_stopped(&desk, true);
    expect_only_a_typed_prompt_to_run(&desk, work(&desk));
    desk.until_true("one notice", || notices(&desk, STOPPED) == 1);
}

#[test]
fn a_fork_or_a_cleared_conversation_has_a_new_session_cap_and_the_same_day() {
    let desk = with_budget(SESSION_CAP);
    let claude = stopped_after(&desk, [], &[]);
    let first = desk.session_id(claude);
    desk.type_line("/clear");
    expect_stopped(&desk, false);
    desk.pw(&["budget", "day", "1"]).success();
    expect_stopped(&desk, true);
    quit(&desk, claude);

    desk.api.script("fork", [costing(10, "fork done")]);
    let fork = ["claude", "-p", "run:fork", "--resume", &first, "--fork-session"];
    desk.run(&fork).failure();
    assert_eq!(requests(&desk, "fork"), 0);
    desk.pw(&["budget", "day", "off"]).success();
    assert!(desk.run(&fork).success().contains("fork done"));
}

#[test]
fn a_first_prompt_on_the_command_line_is_typed_though_the_day_is_spent() {
    let desk = with_budget(DAY_CAP);
    desk.api.script("morning", [costing(120, "morning done")]);
    desk.api.script("main", looping(2, "main done"));
    desk.run(&["claude", "-p", "run:morning", "--safe-mode"]).success();

    desk.start(200, &["run:main"]);

    desk.expect(&["main done", "tope diario: 1,60 $ de 2,00 $"]);
}

#[test]
fn claude_p_sends_nothing_once_a_cap_is_spent_and_fails() {
    let desk = with_budget(DAY_CAP);
    desk.api.script("morning", [costing(120, "morning done")]);
    desk.api.script("loop", [never_answered()]);
    assert_eq!(desk.pw(&["budget", "--check"]).success(), "");
    // No plugin sees it, so only its transcript tells of it.
    desk.run(&["claude", "-p", "run:morning", "--safe-mode"]).success();
    let morning = desk.api.requests_for("morning")[0].session.clone();

    for flags in [&[][..], &["--resume", &morning], &["--resume", &morning], &["--no-session-persistence"]] {
        let run = desk.run(&[&["claude", "-p", "run:loop"], flags].concat());
        assert!(run.stdout.contains(STOPPED) && !run.status.success(), "{run:?}");
    }
    assert_eq!(desk.api.requests().len(), 1);
    let check = desk.pw(&["budget", "--check"]);
    assert_eq!((check.status.code(), &*check.stdout), (Some(1), "El tope del día está gastado: 1,20 $ de 1,00 $.\n"));
}

#[test]
fn claude_p_is_stopped_in_mid_run_and_says_why_with_or_without_a_transcript() {
    let unsaved = &["--no-session-persistence"][..];
    for (cap, flags) in [(SESSION_CAP, &[][..]), (SESSION_CAP, unsaved), (DAY_CAP, unsaved)] {
        let desk = with_budget(cap);
        desk.api.script("loop", [vec![working(); 5], vec![never_answered()]].concat());

        let run = desk.run(&[&["claude", "-p", "run:loop"], flags].concat());

        assert!(run.stdout.contains(STOPPED), "{cap} {flags:?}: {run:?}");
        assert!((5..=6).contains(&work(&desk)), "{cap} {flags:?}: {}", work(&desk));
    }
}

#[test]
fn claude_p_whose_last_reply_passes_the_cap_has_finished() {
    let desk = with_budget(SESSION_CAP);
    desk.api.script("main", [costing(120, "main done")]);

    assert_eq!(desk.run(&["claude", "-p", "run:main"]).success(), "main done\n");
}

#[test]
fn the_sdks_next_prompt_does_not_lift_a_stop() {
    let desk = with_budget(SESSION_CAP);
    desk.api.script("loop", until_stopped(5));
    desk.api.script("next", [never_answered()]);
    let send = |text| format!("echo '{}'", json!({"type": "user", "message": {"role": "user", "content": text}}));
    let host = format!(
        ": >out; ({}; until grep -q '\"result\"' out; do sleep 0.1; done; {}) | \
         claude -p --input-format stream-json --output-format stream-json --verbose >out",
        send("run:loop"),
        send("run:next")
    );

    desk.run(&["sh", "-c", &host]);

    assert!(fs::read_to_string(&desk.transcripts()[0]).unwrap().contains("run:next"));
    assert!((5..=6).contains(&work(&desk)) && requests(&desk, "next") == 0, "{}", work(&desk));
}

#[cfg(target_os = "linux")]
#[test]
fn a_pause_brings_no_ping_and_no_compaction() {
    use super::ending_at;
    use crate::harness::PING;

    let settings =
        format!("auto_open = false\nkeep_cache = true\n[saving]\nbreak_at = 150000\n[budget]\n{SESSION_CAP}");
    let desk = Desk::new().with_movable_clock().set_up(&settings);
    desk.api.script("main", [ending_at(500_000, "main done").usage(5, 60_000, 1_000, 498_995)]);
    let claude = desk.start(200, &[]);
    desk.turn(claude, "run:main", "main done");
    expect_stopped(&desk, true);
    desk.let_orders_be_applied(690_000);

    // Claude Code compacts by itself with six minutes of the cache left, and the keeper pings with five.
    for (left, threshold) in [(359, 700_000), (240, 750_000)] {
        let now_left = desk.sessions()[0]["cache_seconds_left"].as_u64().unwrap();
        desk.skip_time(Duration::from_secs(now_left - left));
        desk.let_orders_be_applied(threshold);
    }

    expect_only_a_typed_prompt_to_run(&desk, 1);
    assert_eq!([PING, COMPACTION].map(|script| requests(&desk, script)), [0, 0]);
}
