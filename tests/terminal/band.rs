//! Which session the band shows, at which width, and for how long.

use serde_json::json;

use super::*;
use crate::harness::{StandIn, Step};

const OWN_ROW: &str = "[main] ";

#[test]
fn each_client_gets_the_widest_band_that_fits_it() {
    let desk = in_tmux(250, "", "");
    let _session = StandIn::start(&desk, "%0", "app", 222_807);
    let narrow = desk.open(40);
    narrow.expect_last_rows(&["Contexto: 222.807 ██●░░░┃░░░ · 5 h —", "Semana:   —"]);

    for (columns, cells) in [(250, 40), (120, 40), (119, 22), (100, 22), (99, 14), (80, 14), (64, 14), (63, 10)] {
        desk.resize(columns);
        desk.until_true(&format!("a bar of {cells} cells at {columns} columns"), || {
            let bar = |row: &str| row.chars().filter(|cell| "█●░┃".contains(*cell)).count();
            desk.screen().lines().any(|row| row.starts_with("Contexto: 222.807") && bar(row) == cells)
        });
    }
    narrow.expect_last_rows(&["Contexto: 222.807 ██●░░░┃░░░ · 5 h —", "Semana:   —"]);
}

#[test]
fn it_is_up_to_date_for_a_client_that_comes_back() {
    let desk = in_tmux(120, "", "");
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    desk.detach();
    session.measure(2_000, 1_000_000, 650_000);
    desk.open(90).expect_last_rows(&[OWN_ROW, "Contexto: 2.000 tokens", "Semana:"]);
}

#[test]
fn it_follows_the_active_pane_then_the_window_then_the_latest_session_and_leaves_with_the_last() {
    let desk = in_tmux(140, "", "");
    let shows = |start: &str| desk.expect_last_rows(&[OWN_ROW, start, ""]);
    let split = || desk.tmux(&["split-window", "-P", "-F", "#{pane_id}"]);
    let mut shop = StandIn::start(&desk, "%0", "tienda", 111_000);
    let second = split();
    let store = StandIn::start(&desk, &second, "almacen", 222_000);
    shows("Contexto: 222.000");
    desk.tmux(&["select-pane", "-t", "%0"]);
    shows("Contexto: 111.000");

    desk.pw_in(&second, &["agentes"]).success();
    desk.tmux(&["select-pane", "-t", &desk.side_panes()[0]]);
    shows("Contexto: 222.000");
    split();
    shows("Contexto: 111.000");

    desk.new_window();
    desk.expect_last_rows(&["almacen ▸ Contexto: 222.000", "          Semana:"]);
    shop.prompt("otra vez");
    shows("tienda ▸ Contexto: 111.000");
    shop.end();
    shows("almacen ▸ Contexto: 222.000");

    desk.tmux(&["new-session", "-d", "-s", "other"]);
    desk.attach("other", 100).expect_last_rows(&["[other] "]);
    store.end();
    desk.expect_last_rows(&[OWN_ROW]);
}

#[test]
fn it_goes_with_its_window_to_another_tmux_session() {
    let desk = in_tmux(140, "", "");
    let pane = desk.new_window();
    let _session = StandIn::start(&desk, &pane, "app", 111_000);
    desk.tmux(&["new-session", "-d", "-s", "other"]);
    desk.tmux(&["move-window", "-s", &pane, "-t", "other:"]);
    desk.attach("other", 100).expect_last_rows(&["[other] ", "Contexto: 111.000", "Semana:"]);
    desk.expect_last_rows(&[OWN_ROW]);
}

#[test]
fn two_claude_codes_in_two_windows_each_show_their_own_figures() {
    let desk = Desk::new().set_up("");
    desk.api.script("one", [Step::say("first done").usage(1, 10, 100, 111_000)]);
    desk.api.script("two", [Step::say("second done").usage(2, 20, 200, 222_000)]);
    let first = desk.start(140, &[]);
    desk.turn(first, "run:one", "first done");
    desk.new_window();
    let second = desk.claude_with_band(&[]);
    desk.turn(second, "run:two", "second done");
    desk.expect(&["\nContexto: 222.202 tokens", "sesión: 222 "]);
    desk.keys(&["C-b", "p"]);
    desk.expect(&["\nContexto: 111.101 tokens", "sesión: 111 "]);

    desk.type_line("/exit");
    desk.expect(&["app ▸ Contexto: 222.202 tokens"]);
    desk.tmux(&["kill-window", "-t", "main:1"]);
    desk.expect_last_rows(&[OWN_ROW]);
}

#[test]
fn the_cost_takes_the_weeks_place_only_once_a_reply_has_shown_no_limits() {
    let desk = Desk::new().set_up("");
    desk.api.remove_limits();
    desk.api.script("main", [Step::say("paid by use").usage(0, 50_000, 10, 0)]);
    let claude = desk.start(140, &["--model", "claude-opus-5-5"]);
    desk.expect_last_rows(&["Contexto:", "Semana:   —"]);
    desk.turn(claude, "run:main", "paid by use");
    desk.expect_last_rows(&["Contexto:", "Coste API: 1,00 $"]);
}

#[test]
fn its_settings_apply_live() {
    let desk = in_tmux(140, "", "");
    let session = StandIn::start(&desk, "%0", "app", 111_000);
    desk.configure("band_rows = 1");
    assert!(desk.expect_last_rows(&[OWN_ROW, "Contexto: 111.000"]).contains("Semana: —"));
    desk.expect(&[" · Semana: —"]);
    desk.configure("band_rows = 0");
    desk.expect_last_rows(&[OWN_ROW]);
    assert_eq!(desk.pane_format("%0", "#{@pw_context}"), "111.000");
    desk.configure("band_always = true");
    desk.expect_last_rows(&[OWN_ROW, "Contexto: 111.000", "Semana:"]);

    session.end();
    desk.expect_last_rows(&[OWN_ROW, "Contexto: —", "Semana:"]);
    desk.tmux(&["new-session", "-d", "-s", "other"]);
    desk.attach("other", 100).expect_last_rows(&["[other] ", "Contexto: —", "Semana:"]);
}

#[test]
fn without_auto_attach_tmux_is_left_alone_until_pw_is_asked_for() {
    let desk = in_tmux(160, "", "auto_attach = false");
    let mut session = StandIn::start(&desk, "%0", "app", 111_000);
    session.spawn("primero");
    assert_eq!(desk.panes(), ["%0"]);
    assert!(!desk.tmux(&["show-options", "-g", ";", "show-options", ";", "show-options", "-p"]).contains("@pw"));

    session.tell(json!({"type": "command", "command": "agentes", "args": ""}));
    desk.expect(&["Contexto: 111.000", TABS, "primero"]);

    let pane = desk.new_window();
    let _second = StandIn::start(&desk, &pane, "app", 222_000);
    desk.pw_in(&pane, &["agentes"]).success();
    desk.expect(&["\nContexto: 222.000", AGENTS_TAB]);
}

#[test]
fn a_theme_has_the_figures_and_a_mark_for_a_window_that_waits() {
    let theme = "set -g status-right '<#{@pw_context}|#{@pw_context_percent}|#{@pw_agents}>'\n\
                 set -g window-status-format '#I#{@pw_mark}.'";
    let desk = in_tmux(120, theme, "band_rows = 0\nnotices = false");
    let mut session = StandIn::start(&desk, "%0", "app", 250_000);
    session.spawn("primero");
    desk.expect(&["<250.000|25%|1>"]);
    desk.new_window();
    session.measure(500_000, 1_000_000, 650_000);
    session.wait_for_the_user();
    desk.expect(&["<500.000|50%|1>", "0◆."]);
    session.end();
    desk.expect(&["<||>", "0."]);
}

#[test]
fn a_pane_of_the_same_id_on_another_server_is_another_pane() {
    let desk = in_tmux(160, "", "");
    let other = |args: &[&str]| desk.run(&[&["tmux", "-L", "other"], args].concat()).success();
    other(&["new-session", "-d"]);
    let mut here = StandIn::start(&desk, "%0", "app", 111_000);
    let there = StandIn::on_server(&desk, "other", "%0", "app", 222_000);
    desk.until_true("the other band", || other(&["display-message", "-p", "#{@pw_context}"]) == "222.000\n");
    there.end();
    here.spawn("de-antes");
    desk.expect(&["Contexto: 111.000", "de-antes"]);

    desk.detach();
    desk.tmux(&["kill-server"]);
    desk.until_true("the server to end", || desk.try_tmux(&["has-session"]).stderr.contains("no server running"));
    desk.open(160);
    desk.pw_in("%0", &["agentes"]).success();
    here.measure(333_000, 1_000_000, 650_000);
    here.end();
    let screen = desk.expect(&[AGENTS_TAB]);
    assert!(!screen.contains("de-antes") && !screen.contains("333.000"), "{screen}");
    assert_eq!(desk.panes().len(), 2);
}

#[test]
fn a_turn_that_ends_out_of_sight_shows_until_it_is_looked_at() {
    let desk = in_tmux(140, "", "");
    let mut first = StandIn::start(&desk, "%0", "tienda", 111_000);
    let _second = StandIn::start(&desk, &desk.new_window(), "almacen", 222_000);
    first.tell(json!({"type": "state", "state": {"status": "busy"}}));
    first.spend("turn", 10);
    first.tell(json!({"type": "state", "state": {"status": "idle"}}));
    desk.expect(&["Contexto: 222.000", "1 terminó"]);
    press(&desk, "n");
    desk.expect(&["Contexto: 111.000"]);
    desk.expect_gone(&["terminó"]);
}

#[test]
fn with_ascii_the_band_the_marks_the_pane_and_the_lists_have_no_other_glyph() {
    let desk = in_tmux(160, "set -g window-status-current-format '#I#{@pw_mark}.'", "");
    let mut session = StandIn::start(&desk, "%0", "app", 222_807);
    desk.configure("ascii = true");
    session.spawn("first");
    session.wait_for_the_user();
    desk.expect(&["########*.................|.............", "first", "0!."]);
    let has_glyph = |text: &str| text.chars().any(|c| !c.is_ascii() && !c.is_alphabetic());
    desk.until_true("a pane in ASCII", || !has_glyph(&desk.pane_text(&desk.side_panes()[0])));
    for command in ["band", "sessions"] {
        let printed = desk.pw_in("%0", &[command]).success();
        assert!(printed.contains("222") && !has_glyph(&printed), "{printed}");
    }
}
