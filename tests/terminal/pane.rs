//! When the side pane opens and closes, and what the mouse does in it.

mod inside_agents;
mod why_tabs;

use super::*;
use crate::harness::{Mouse, StandIn};

#[test]
fn it_opens_by_itself_at_144_columns_and_not_at_143() {
    let desk = in_tmux(143, "", "");
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    session.spawn("primero");
    // The worker opens the pane after a push, so by the second of these it has decided.
    for thousands in [2, 3] {
        session.measure(thousands * 1_000, 1_000_000, 650_000);
        desk.expect(&[&format!("Contexto: {thousands}.000")]);
    }
    assert_eq!(desk.panes(), ["%0"]);

    desk.resize(144);
    session.spawn("segundo");
    assert_eq!(desk.panes(), ["%0"], "only a conversation's first agent opens it");

    session.begin_another_conversation();
    session.spawn("tercero");
    desk.expect(&[TABS, "tercero"]);
    assert_eq!(desk.pane_format(&desk.side_panes()[0], "#{pane_width}"), "48");
    assert_eq!((desk.active_pane(), desk.log()), ("%0".into(), String::new()));
}

#[test]
fn once_closed_in_any_way_it_stays_closed_until_asked_for() {
    let desk = in_tmux(160, "", "");
    type Way<'a> = &'a dyn Fn(&str, &str);
    let ways: [Way; 4] = [
        &|owner, _| _ = desk.pw_in(owner, &["agentes", "cerrar"]).success(),
        &|_, _| press(&desk, "q"),
        &|_, side| _ = desk.tmux(&["send-keys", "-t", side, "q"]),
        &|_, side| _ = desk.tmux(&["kill-pane", "-t", side]),
    ];
    for close in ways {
        let owner = desk.new_window();
        let mut session = StandIn::start(&desk, &owner, "app", 1_000);
        session.spawn("primero");
        desk.expect(&[TABS, "primero"]);
        close(&owner, &desk.side_panes()[0]);
        expect_side_panes(&desk, 0);

        session.begin_another_conversation();
        session.spawn("segundo");
        assert!(desk.side_panes().is_empty());

        desk.pw_in(&owner, &["agentes"]).success();
        desk.expect(&[TABS, "segundo"]);
        desk.tmux(&["kill-window", "-t", &owner]);
        session.end();
    }
}

#[test]
fn it_does_not_open_by_itself_where_it_is_turned_off_or_has_no_room() {
    let desk = in_tmux(160, "", "auto_open = false");
    StandIn::start(&desk, "%0", "app", 1_000).spawn("primero");
    assert_eq!(desk.panes(), ["%0"]);

    desk.configure("");
    let narrow = desk.tmux(&["split-window", "-h", "-l", "36", "-P", "-F", "#{pane_id}"]);
    StandIn::start(&desk, &narrow, "app", 1_000).spawn("primero");
    assert_eq!((desk.panes().len(), desk.log()), (2, String::new()));
}

#[test]
fn a_window_too_narrow_for_it_gets_one_clear_line() {
    let desk = in_tmux(40, "", "");
    let _session = StandIn::start(&desk, "%0", "app", 1_000);
    assert_one_line(&desk.pw_in("%0", &["agentes"]).failure(), "no cabe en 40 columnas");
    press(&desk, "1");
    desk.expect(&["pw: el panel no cabe en 40 columnas"]);
    assert_eq!(desk.panes(), ["%0"]);
}

#[test]
fn it_goes_when_its_owner_goes_even_where_dead_panes_remain() {
    let desk = in_tmux(160, "set -g remain-on-exit on", "");
    let owner = desk.new_window();
    desk.pw_in(&owner, &["agentes"]).success();
    desk.expect(&[TABS]);
    desk.tmux(&["kill-pane", "-t", &owner]);
    desk.until_true("the window to close", || desk.panes() == ["%0"] && desk.pw_pids().is_empty());
}

#[test]
fn asking_for_it_brings_it_beside_an_owner_that_has_moved() {
    let desk = in_tmux(160, "", "");
    desk.tmux(&["split-window", "-d"]);
    desk.pw_in("%0", &["agentes"]).success();
    desk.expect(&[TABS]);
    desk.tmux(&["break-pane", "-s", "%0"]);
    desk.expect_gone(&[TABS]);

    desk.pw_in("%0", &["agentes"]).success();
    desk.expect(&[TABS]);
    assert_eq!(desk.side_panes().len(), 1);
}

#[test]
fn a_zoom_lasts_until_the_user_asks_for_the_pane() {
    let desk = in_tmux(160, "", "");
    let zoom = || desk.tmux(&["resize-pane", "-Z", "-t", "%0"]);
    desk.tmux(&["split-window", "-d"]);
    zoom();
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    session.spawn("primero");
    expect_side_panes(&desk, 1);
    assert_eq!(desk.pane_format("%0", "#{window_zoomed_flag} #{pane_active}"), "1 1");

    desk.pw_in("%0", &["agentes"]).success();
    desk.expect(&[TABS, "primero"]);

    zoom();
    desk.expect_gone(&[TABS]);
    press(&desk, "a");
    desk.expect(&[TABS, "primero"]);

    zoom();
    desk.pw_in("%0", &["agentes", "cerrar"]).success();
    assert_eq!(desk.pane_format("%0", "#{window_zoomed_flag} #{pane_active} #{window_panes}"), "1 1 2");
}

#[test]
fn clicks_choose_tabs_and_the_wheel_scrolls() {
    let desk = in_tmux(160, "set -g mouse on", "");
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    session.prompt("muchos agentes");
    (10..40).for_each(|number| session.spawn(&format!("agente-{number}")));
    let (x, y) = desk.locate("muchos agentes");

    desk.mouse(Mouse::WheelDown, x, y + 5);
    desk.expect_gone(&["muchos agentes"]);
    desk.mouse(Mouse::WheelUp, x, y + 5);
    desk.expect(&["muchos agentes"]);
    assert_eq!(desk.active_pane(), "%0");

    for (tab, shows) in [("2 Tareas", TASKS_TAB), ("3 Enrutadores", ROUTES_TAB), ("4 Sesión", SESSION_TAB)] {
        let (x, y) = desk.locate(&format!("[{tab}]"));
        desk.click(x + 3, y);
        desk.expect(&[shows]);
    }
    desk.expect_last_rows(&["Contexto: 1.000", "Semana:"]);
}

#[test]
fn clearing_takes_ended_agents_off_the_screen_and_leaves_them_on_record() {
    let desk = in_tmux(160, "", "");
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    session.spawn("terminado");
    session.spawn("en-marcha");
    session.finish("terminado");
    desk.expect(&["terminado", "en-marcha"]);

    desk.pw_in("%0", &["agentes", "limpiar"]).success();
    assert!(desk.expect_gone(&["terminado"]).contains("en-marcha"));
    assert_eq!(desk.pw_in("%0", &["show", "--json"]).json()["agents"].as_array().unwrap().len(), 2);
}

#[test]
fn no_color_leaves_the_pane_without_colours() {
    let desk = in_tmux(160, "", "auto_open = false");
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    session.spawn("en-marcha");
    let has_colour = |no_color: &str| {
        desk.output(desk.command_in("%0", "pw").arg("agentes").env("NO_COLOR", no_color)).success();
        desk.expect(&["en-marcha"]);
        let drawn = desk.tmux(&["capture-pane", "-p", "-e", "-t", &desk.side_panes()[0]]);
        desk.pw_in("%0", &["agentes", "cerrar"]).success();
        desk.expect_gone(&["en-marcha"]);
        drawn.contains("38;5;")
    };
    assert_eq!([has_colour(""), has_colour("1")], [true, false]);
}
