//! The harness against real Claude Code and tmux, without pw. A failure here is a change in one of those.

use std::fs;

use serde_json::json;

use crate::harness::{AFTER_COMPACTION, COMPACTION, Desk, Gate, Mouse, PING, Step, Usage};

#[test]
fn a_script_with_a_subagent_runs_in_tmux() {
    let desk = Desk::builder().home("the user's home").build();
    let gate = Gate::new();
    let launch = json!({"subagent_type": "Explore", "description": "find uses", "prompt": "run:search"});
    desk.api.script(
        "main",
        [
            Step::say("launching").usage(7, 800, 2_000, 220_000).tool("Agent", launch),
            Step::say("agent is off").usage(3, 100, 500, 222_000),
        ],
    );
    desk.api.script("search", [Step::say("found").usage(10, 240, 9_300, 0).held(&gate)]);
    desk.open(120);
    let claude = desk.claude(&[]);

    desk.type_line("run:main");
    desk.expect(&["agent is off", "[main]"]);
    desk.expect_held(&gate);
    assert_eq!(desk.api.served_for("search"), Usage::default());

    gate.open();
    desk.expect(&["\"find uses\" finished", "● ok"]);
    assert_eq!(desk.api.served().new_tokens(), 12_960);
    assert_eq!(desk.api.served_for("main").cache_read, 220_000 + 222_000 + 222_503);

    let session = desk.session_id(claude);
    let (main, search) = (&desk.api.requests_for("main")[0], &desk.api.requests_for("search")[0]);
    assert_eq!((&main.session, &main.agent), (&session, &None));
    assert!(main.tools.iter().any(|tool| tool == "Agent"));
    let transcript = desk.until("the agent's transcript", || desk.agent_transcripts().pop());
    assert!(transcript.ends_with(format!("{session}/subagents/agent-{}.jsonl", search.agent.as_ref().unwrap())));
}

#[test]
fn a_compaction_is_recognised_and_the_script_after_it_starts_at_its_first_step() {
    let desk = Desk::new();
    desk.api.script("main", [Step::say("first answer").usage(5, 50, 90_000, 0)]);
    desk.api.on_compaction(Step::summary("We were testing.").usage(4, 700, 0, 90_000));
    desk.api.script(AFTER_COMPACTION, [Step::say("going on").usage(1, 2, 30_000, 0), Step::say("and on")]);
    desk.open(80);
    let claude = desk.claude(&[]);
    desk.type_line("run:main");
    desk.expect(&["first answer"]);
    desk.expect_status(claude, "idle");

    desk.type_line("/compact keep the names");
    desk.expect(&["Compacted"]);
    assert!(desk.api.requests_for(COMPACTION)[0].prompt().contains("keep the names"));
    assert_eq!(desk.api.served_for(COMPACTION), Usage::new(4, 700, 0, 90_000));

    desk.type_line(&"a prompt that wraps; ".repeat(8));
    desk.expect(&["going on"]);
    assert!(desk.api.requests_for(AFTER_COMPACTION)[0].body.contains("We were testing."));
    desk.expect_status(claude, "idle");
    desk.type_line("more");
    desk.expect(&["and on"]);
}

#[test]
fn a_fork_that_pings_reads_the_main_context() {
    let desk = Desk::new();
    desk.write("pinger/.claude-plugin/plugin.json", r#"{"name": "pinger"}"#);
    desk.write("pinger/hooks/hooks.json", r#"{"modules": ["./register.ts"]}"#);
    desk.write(
        "pinger/hooks/register.ts",
        "export function register(on) {
          on('session.start', async ($, e, next) => {
            await $.command.register({ name: 'ping', description: 'Ping', immediate: true })
            return next(e)
          })
          on('command.run', { command: 'ping' }, async $ => {
            const { usage } = await $.model.fork({ prompt: 'pw cache ping' })
            return { text: `read ${usage.cache_read_input_tokens}`, isTextDisplayOnly: true }
          })
        }",
    );
    desk.api.script("main", [Step::say("first answer").usage(5, 50, 1_000, 70_000)]);
    desk.open_shell(100);
    let claude = desk.claude(&["--plugin-dir", desk.home.join("pinger").to_str().unwrap()]);
    desk.type_line("run:main");
    desk.expect(&["first answer"]);
    desk.expect_status(claude, "idle");

    desk.type_line("/ping");
    desk.expect(&["read 71005"]);
    assert_eq!(desk.api.served_for(PING), Usage::new(2, 1, 0, 71_005));
}

#[test]
fn print_mode_retries_an_error_and_reports_the_scripted_reply() {
    let desk = Desk::new();
    let reply = Step::say("printed").usage(11, 22, 33, 44).model("claude-haiku-4-5").failing_once(529);
    desk.api.script("main", [reply]);

    let result = desk.run(&["claude", "-p", "run:main", "--effort", "low", "--output-format", "json"]).json();

    assert_eq!(result["result"], "printed");
    assert_eq!(result["usage"]["cache_creation"]["ephemeral_1h_input_tokens"], 33);
    assert_eq!(desk.api.served(), Usage::new(11, 22, 33, 44));
    let efforts: Vec<_> = desk.api.requests_for("main").into_iter().map(|request| request.effort.unwrap()).collect();
    assert_eq!(efforts, ["low", "low"]);
    assert!(fs::read_to_string(&desk.transcripts()[0]).unwrap().contains(r#""model":"claude-haiku-4-5""#));

    let unknown = desk.run(&["claude", "-p", "run:typo"]);
    assert!(!unknown.status.success() && unknown.stdout.contains("no script named typo"), "{unknown:?}");
}

#[test]
fn each_client_has_its_own_width_keys_and_mouse() {
    let conf = "set -g mouse on
        set -g status-left-length 60
        set -g status-left 'width=#{client_width} #[fg=colour208]last=#{@last}.'
        bind -n WheelUpPane set -g @last wheel
        bind -n MouseDown1Pane set -gF @last '#{mouse_x},#{mouse_y}'
        bind a switch-client -T test
        bind -T test 4 set -g @last keys";
    let desk = Desk::builder().tmux_conf(conf).build();
    let window_width = || desk.tmux(&["display-message", "-p", "#{window_width}"]);
    desk.start_tmux(144);
    assert_eq!(window_width(), "144");
    let (wide, narrow) = (desk.open(150), desk.open(70));
    assert_eq!(wide.locate("width=150"), (0, 49));
    narrow.expect(&["width=70"]);
    assert!(wide.screen_in_colour().contains("38;5;208"));

    wide.keys(&["C-b", "a", "4"]);
    narrow.expect(&["last=keys."]);
    narrow.click(12, 3);
    narrow.expect(&["last=12,3."]);
    narrow.mouse(Mouse::WheelUp, 0, 0);
    narrow.expect(&["last=wheel."]);
    narrow.tmux_prompt("set -g @last prompt");
    wide.expect(&["last=prompt."]);

    wide.detach();
    desk.resize(90);
    narrow.expect(&["width=90"]);
    desk.until_true("the window to follow its client", || window_width() == "90");
    let pane = desk.active_pane();
    desk.type_line("echo \"$TMUX $TMUX_PANE\";");
    desk.expect(&[desk.run_in(&pane, &["sh", "-c", "echo $TMUX $TMUX_PANE"]).success().trim()]);
}

#[test]
fn programs_can_be_hidden_and_replaced() {
    let desk = Desk::builder().without("tmux").build();
    desk.stub("claude", "echo 1.0.0");

    assert!(desk.run(&["sh", "-c", "tmux -V"]).failure().contains("not found"));
    assert_eq!(desk.run(&["sh", "-c", "claude --version"]).success(), "1.0.0\n");
}

#[test]
fn a_dropped_desk_ends_its_own_processes_and_no_others() {
    let (desk, other) = (Desk::new(), Desk::new());
    let mut own = desk.command("sleep").arg("600").spawn().unwrap();
    let mut foreign = other.command("sleep").arg("600").spawn().unwrap();
    desk.until_true("the process to be listed", || desk.all_pids() == [own.id()]);
    let root = desk.root.clone();

    drop(desk);

    assert!(!own.wait().unwrap().success());
    assert!(!root.exists());
    assert!(foreign.try_wait().unwrap().is_none());
    drop(other);
    assert!(!foreign.wait().unwrap().success());
}
