//! `pw attach`

use super::*;
use crate::harness::{StandIn, Step};

const FIRST_SET_UP: [&str; 2] = ["650.000 tokens", "`pw tokens-compact 0`"];

fn script(desk: &Desk) {
    desk.api.script("one", [Step::say("first done").usage(7, 800, 2_000, 220_000)]);
    desk.api.script("two", [Step::say("second done").usage(3, 100, 500, 222_000)]);
}

/// Waits for the Claude Code that pw starts to take input.
fn expect_claude(desk: &Desk) -> u32 {
    desk.expect(&["❯", "Contexto:", TABS]);
    let pid = desk.until("the session's band", || desk.client().format("#{@pw_host}")?.parse().ok());
    desk.expect_status(pid, "idle");
    pid
}

#[test]
fn inside_tmux_it_prepares_the_window_for_the_next_session() {
    let desk = in_tmux(200, "", "auto_attach = false");
    script(&desk);
    desk.type_line("pw attach");
    desk.expect(&[
        FIRST_SET_UP[0],
        FIRST_SET_UP[1],
        "Listo: abre `claude`",
        "prefijo a ?",
        ".gitignore",
        "Contexto: —",
        AGENTS_TAB,
    ]);
    press(&desk, "4");
    desk.expect(&[SESSION_TAB]);

    let claude = desk.claude_with_band(&[]);
    desk.turn(claude, "run:one", "first done");
    desk.expect(&["Contexto: 222.007", "Coste API"]);
    assert_eq!(desk.panes().len(), 2);
    desk.type_line("/exit");
    desk.expect_last_rows(&["[main] "]);
}

#[test]
fn inside_tmux_it_takes_up_a_session_that_runs_or_starts_one_with_arguments() {
    let desk = Desk::new().set_up("auto_attach = false");
    script(&desk);
    desk.open(160);
    let claude = desk.claude(&[]);
    desk.turn(claude, "run:one", "first done");
    let shell = desk.tmux(&["split-window", "-d", "-l", "5", "-P", "-F", "#{pane_id}"]);
    assert_eq!(desk.pw_in(&shell, &["attach"]).success(), "pw sigue la sesión de esta ventana.\n");
    desk.expect(&["Contexto: 222.007", TABS]);
    assert_eq!(desk.pane_format(&desk.side_panes()[0], "#{@pw_owner}"), "%0");

    desk.new_window();
    desk.type_line("pw attach -- 'run:two'");
    desk.expect(&["second done", "\nContexto: 222.503", TABS]);
}

#[test]
fn outside_tmux_it_starts_claude_code_with_everything_and_ends_with_it() {
    let desk = Desk::new();
    desk.configure("");
    script(&desk);
    desk.open_shell(160);
    desk.type_line("pw attach");
    let claude = expect_claude(&desk);
    desk.expect(&["compactan en 650.000", "prefijo a ?", ".gitignore"]);
    assert_eq!(desk.client().format("#{mouse}").unwrap(), "1");
    assert_eq!(desk.pane_format(&desk.side_panes()[0], "#{pane_width}"), "48");
    desk.turn(claude, "run:one", "first done");
    press(&desk, "4");
    desk.expect(&["Contexto: 222.007", "Coste API"]);

    desk.type_line("/exit");
    desk.expect(&["[exited]", FIRST_SET_UP[0], FIRST_SET_UP[1]]);
    desk.until_true("pw to end", || desk.pw_pids().is_empty());
    assert_eq!(desk.log(), "");
}

#[test]
fn outside_tmux_a_complaint_about_the_arguments_stays_readable() {
    let desk = Desk::new().set_up("");
    desk.start_tmux(80);
    desk.open_shell(160);
    // As in a terminal that was started from a tmux which has ended since.
    desk.type_line(&format!(
        "TMUX={}/gone,{},0 TMUX_PANE=%0 pw attach -- '--no-such-flag;'",
        desk.root.display(),
        i32::MAX
    ));
    desk.expect(&["unknown option '--no-such-flag;'", "Pulsa Intro para cerrar."]);
    desk.keys(&["Enter"]);
    desk.until_true("its tmux session to end", || desk.panes() == ["%0"] && desk.pw_pids().is_empty());
}

#[test]
fn a_session_without_the_plugin_is_followed_and_counted_once_when_the_plugin_arrives() {
    let desk = in_tmux(160, "", "");
    script(&desk);
    let claude = desk.claude(&[]);
    desk.turn(claude, "run:one", "first done");
    // A Claude Code that runs may load a plugin as soon as it is installed, so at first there is none.
    let real = pass_claude_off_as(&desk, "2.1.100");
    desk.pw_in("%0", &["attach"]).success();
    desk.expect(&["Contexto: 222.007", "sesión: 2.807", "solo lectura", "Coste API: 0,08 $", TABS]);

    desk.stub("claude", &format!("exec {real} \"$@\""));
    assert!(desk.pw(&["setup"]).success().contains("/reload-plugins"));
    desk.type_line("/reload-plugins");
    desk.expect_gone(&["solo lectura"]);
    desk.turn(claude, "run:two", "second done");
    desk.expect(&["Contexto: 222.503", "sesión: 3.410", "80% usado"]);
    let shown = desk.shown(&desk.session_id(claude), |shown| shown["turns"] == 2);
    assert_eq!(shown["spent"]["total"], 3_410);
    assert_eq!((desk.pw_pids_of("bridge").len(), desk.side_panes().len()), (1, 1));
}

#[test]
fn a_claude_code_too_old_for_the_plugin_is_awaited_and_followed() {
    let desk = in_tmux(160, "", "");
    script(&desk);
    pass_claude_off_as(&desk, "2.1.100");
    let attached = desk.pw_in("%0", &["attach"]);
    assert_one_line(&attached.stderr, "necesita Claude Code 2.1.358 o posterior, y este es 2.1.100");
    attached.success();
    desk.pw_in("%0", &["attach"]).success();

    let claude = desk.claude_with_band(&[]);
    desk.turn(claude, "run:one", "first done");
    desk.expect(&["Contexto: 222.007", "solo lectura"]);
    assert_eq!(desk.pw_pids_of("bridge").len(), 1);
    desk.type_line("/exit");
    desk.expect_last_rows(&["[main] "]);
    desk.until_true("only the pane to be left", || desk.pw_pids() == desk.pw_pids_of("pane"));
}

#[test]
fn a_missing_or_old_program_gets_one_clear_line() {
    let failure = |desk: &Desk, command| desk.pw(&[command]).failure();
    assert_one_line(&failure(&Desk::builder().without("tmux").build(), "attach"), "apt install tmux");
    let desk = Desk::builder().without("claude").build();
    for command in ["attach", "setup"] {
        assert_one_line(&failure(&desk, command), "npm install -g @anthropic-ai/claude-code");
    }
    let desk = Desk::new();
    assert_one_line(&failure(&desk, "attach"), "necesita un terminal");
    pass_claude_off_as(&desk, "1.0.9");
    assert_one_line(&failure(&desk, "setup"), "y este es 1.0.9");
    desk.stub("tmux", "echo tmux 3.1c");
    assert_one_line(&failure(&desk, "attach"), "pw necesita tmux 3.2a o posterior, y este es 3.1c");
}

#[test]
fn outside_tmux_it_offers_to_return_to_a_detached_session_of_this_folder() {
    let desk = Desk::new().set_up("");
    desk.start_tmux(160);
    desk.tmux(&["new-session", "-d", "-s", "api"]);
    let _sessions = [StandIn::start(&desk, "%0", "app", 111_000), StandIn::start(&desk, "%1", "other", 222_000)];
    let first = desk.open_shell(160);
    first.type_line("pw attach");
    first.expect(&["sigue abierto en esta carpeta: tmux main", "[S/n]"]);
    first.keys(&["Enter"]);
    first.expect(&["[main]", "Contexto: 111.000"]);
    assert_eq!((desk.panes().len(), desk.claude_pids().len()), (2, 0));

    // With a client in that session, there is nothing to return to.
    let second = desk.open_shell(160);
    second.type_line("pw attach");
    second.expect(&["Claude Code v"]);
    assert_eq!([first, second].map(|client| client.format("#{mouse}").unwrap()), ["0", "1"]);
}
