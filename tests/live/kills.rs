//! Processes that die, hang or are replaced.

use std::fs;
use std::os::unix::fs::symlink;

use super::{rows, working};
use crate::harness::{Desk, Gate, Signal, Step};

/// A turn that stops at the gate with an agent running. It spends 111 before the gate and 22,000 after.
fn script(desk: &Desk, gate: &Gate) {
    let launch = Step::say("launching").usage(0, 1, 0, 50_000).agent("Explore", "search", "search");
    let held = working("held").usage(0, 2_000, 0, 52_000).held(gate);
    desk.api.script(
        "main",
        [launch, working("more").usage(0, 10, 0, 51_000), held, Step::say("all over").usage(0, 0, 0, 53_000)],
    );
    desk.api
        .script("search", [working("begun").usage(0, 100, 0, 0), Step::say("found").usage(0, 20_000, 0, 0).held(gate)]);
}

/// Returns Claude Code's pid and its bridge's.
fn stop_in_mid_turn(desk: &Desk, gate: &Gate) -> (u32, u32) {
    script(desk, gate);
    let claude = desk.start(160, &[]);
    desk.type_line("run:main");
    desk.expect(&["sesión: 111", "en curso", "100 tok"]);
    (claude, desk.pw_pids_of("bridge")[0])
}

#[track_caller]
fn expect_all_counted_once(desk: &Desk, claude: u32) {
    desk.expect(&["all over", "sesión: 22.111", "Contexto: 53.000", "20.100 tok", "✓ "]);
    desk.expect_status(claude, "idle");
    let shown = desk.shown(&desk.session_id(claude), |shown| rows(shown) == [("done", 20_100)]);
    assert_eq!((&shown["spent"]["total"], &shown["turns"]), (&desk.api.served().new_tokens().into(), &1.into()));
    desk.until_true("one bridge to be left", || desk.pw_pids_of("bridge").len() == 1);
    assert_eq!(desk.screen().matches("Contexto: ").count(), 1);
}

#[test]
fn a_bridge_that_is_killed_in_mid_turn_comes_back() {
    let (desk, gate) = (Desk::new().set_up(""), Gate::new());
    let (claude, bridge) = stop_in_mid_turn(&desk, &gate);
    desk.signal(bridge, Signal::KILL);
    gate.open();
    expect_all_counted_once(&desk, claude);
}

#[test]
fn claude_code_works_on_while_its_bridge_is_stopped() {
    let (desk, gate) = (Desk::new().set_up(""), Gate::new());
    let (claude, bridge) = stop_in_mid_turn(&desk, &gate);
    desk.signal(bridge, Signal::STOP);
    gate.open();
    desk.expect(&["all over", "finished"]);
    desk.expect_status(claude, "idle");
    desk.type_line("/tokens-compact");
    desk.expect(&["pw program is not running", "sesión: 111"]);

    desk.signal(bridge, Signal::CONT);
    expect_all_counted_once(&desk, claude);
}

#[test]
fn reloading_the_plugins_in_mid_turn_loses_nothing() {
    let (desk, gate) = (Desk::new().set_up(""), Gate::new());
    desk.api.script(
        "main",
        [
            Step::say("launching").usage(0, 11, 0, 53_000).agent("Explore", "search", "search"),
            Step::say("all over").usage(0, 2_000, 0, 53_000),
        ],
    );
    desk.api.script(
        "search",
        [working("begun").usage(0, 100, 0, 0), Step::say("found").usage(0, 20_000, 0, 0).held(&gate)],
    );
    let claude = desk.start(160, &[]);
    desk.type_line("run:main");
    desk.expect(&["all over", "100 tok"]);

    desk.type_line("/reload-plugins");
    desk.expect(&["Reloaded"]);
    gate.open();

    expect_all_counted_once(&desk, claude);
    desk.type_line("/tokens-compact");
    desk.expect(&["Umbral: 650.000"]);
}

#[test]
fn an_upgrade_under_a_running_session_keeps_the_band_the_keys_and_the_count() {
    let (desk, gate) = (Desk::new(), Gate::new());
    let (link, built) = (desk.bin.join("pw"), fs::read_link(desk.bin.join("pw")).unwrap());
    let install = |version: &str| {
        let folder = desk.root.join(version);
        fs::create_dir(&folder).unwrap();
        desk.run(&["cp", built.to_str().unwrap(), folder.to_str().unwrap()]).success();
        fs::remove_file(&link).and_then(|()| symlink(folder.join("pw"), &link)).unwrap();
        folder
    };
    let old = install("1.0");
    desk.configure("");
    desk.pw(&["setup"]).success();
    let (claude, bridge) = stop_in_mid_turn(&desk, &gate);

    install("1.1");
    fs::remove_dir_all(old).unwrap();
    desk.keys(&["C-b", "a", "q"]);
    desk.until_true("the pane to close", || desk.side_panes().is_empty());
    desk.type_line("/agentes");
    desk.until_true("the pane to open", || desk.side_panes().len() == 1);
    desk.signal(bridge, Signal::KILL);
    gate.open();

    expect_all_counted_once(&desk, claude);
}

#[test]
fn a_killed_claude_code_leaves_the_list_and_the_band_and_its_agents_fail() {
    let desk = Desk::new().set_up("");
    let (claude, _) = stop_in_mid_turn(&desk, &Gate::new());
    let session = desk.session_id(claude);

    desk.signal(claude, Signal::KILL);

    desk.expect(&["✗ "]);
    desk.expect_gone(&["Contexto:"]);
    desk.until_true("the bridge to end", || desk.pw_pids_of("bridge").is_empty());
    assert!(desk.sessions().is_empty());
    assert_eq!(rows(&desk.pw_json(&["show", &session, "--json"])), [("failed", 100)]);
}

#[test]
fn a_session_that_is_killed_with_its_bridge_is_cleared_up_by_what_is_left() {
    let desk = Desk::new().set_up("");
    let (claude, bridge) = stop_in_mid_turn(&desk, &Gate::new());

    desk.signal(bridge, Signal::STOP);
    desk.signal(claude, Signal::KILL);
    desk.signal(bridge, Signal::KILL);

    desk.until_true("the list to be empty", || desk.sessions().is_empty());
    desk.expect(&["✗ "]);
    desk.expect_gone(&["Contexto:"]);
}

#[test]
fn a_killed_side_pane_disturbs_nothing_and_a_killed_tmux_server_leaves_no_process() {
    let (desk, gate) = (Desk::new().set_up(""), Gate::new());
    let (claude, _) = stop_in_mid_turn(&desk, &gate);
    desk.signal(desk.pw_pids_of("pane")[0], Signal::KILL);
    desk.until_true("the pane to close", || desk.side_panes().is_empty());
    gate.open();
    desk.keys(&["C-b", "a", "1"]);
    expect_all_counted_once(&desk, claude);

    desk.signal(desk.tmux(&["display-message", "-p", "#{pid}"]).parse().unwrap(), Signal::KILL);

    desk.until_true("every pw to end", || desk.pw_pids().is_empty());
    assert!(desk.sessions().is_empty());
}

#[test]
fn with_no_pw_to_start_claude_code_says_so_once_and_works() {
    let desk = Desk::new().set_up("");
    fs::remove_file(desk.bin.join("pw")).unwrap();
    desk.api.script("main", [Step::say("an answer")]);
    desk.open(200);
    let claude = desk.claude(&[]);

    desk.turn(claude, "run:main", "an answer");

    assert_eq!(desk.expect(&["pw setup"]).matches("pw program is not running").count(), 1);
}
