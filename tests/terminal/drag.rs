//! Dragging the threshold's mark, which tmux can report from 3.3a.

use super::*;
use crate::harness::{Mouse, StandIn, Step};

const MOUSE: &str = "set -g mouse on";

fn can_drag(desk: &Desk) -> bool {
    desk.tmux_version() != "3.2a"
}

/// Takes hold of the mark and moves it a cell at a time. Returns where the pointer is.
fn pull_left(desk: &Desk, cells: u16) -> (u16, u16) {
    let (x, y) = desk.locate("┃");
    desk.mouse(Mouse::Press, x, y);
    (1..=cells).for_each(|cell| desk.mouse(Mouse::Move, x - cell, y));
    (x - cells, y)
}

/// tmux takes a client's input in order, so what is typed after the mouse shows that it has been dealt with.
#[track_caller]
fn expect_no_change(desk: &Desk) {
    desk.tmux_prompt("/tokens-compact");
    desk.expect(&["pw: Umbral: 650.000 tokens."]);
    assert!(!settings(desk).contains("threshold"));
}

#[test]
fn a_drag_shows_its_figure_and_its_release_moves_claude_codes_threshold() {
    let desk = Desk::builder().tmux_conf(MOUSE).build().set_up("");
    desk.api.script("main", [Step::say("ready").usage(7, 800, 2_000, 100_000)]);
    let claude = desk.start(140, &[]);
    desk.turn(claude, "run:main", "ready");
    let (x, y) = pull_left(&desk, 10);
    if !can_drag(&desk) {
        desk.mouse(Mouse::Release, x, y);
        return expect_no_change(&desk);
    }
    desk.expect(&["compacta en 410.000"]);
    assert_eq!((desk.locate("┃"), settings(&desk).contains("threshold")), ((x, y), false));

    desk.mouse(Mouse::Release, x, y);
    expect_setting(&desk, "threshold = 410000");
    desk.shown(&desk.session_id(claude), |shown| shown["threshold"] == 410_000);
    desk.expect_gone(&["compacta en", "pw: Umbral"]);
    assert_eq!(desk.locate("┃"), (x, y));
}

#[test]
fn a_drag_stays_in_range_and_may_end_off_the_band_or_in_one_flick() {
    let desk = in_tmux(140, &format!("{MOUSE}\nset -g status-position top"), "");
    let _session = StandIn::start(&desk, "%0", "tienda", 100_000);
    desk.new_window();
    desk.expect(&["tienda ▸ Contexto: 100.000"]);
    let (x, y) = pull_left(&desk, 2);
    desk.mouse(Mouse::Move, 0, y);
    if !can_drag(&desk) {
        // With pw or without, tmux 3.2a crashes if a drag goes from a status line at the top into a pane.
        desk.mouse(Mouse::Release, 0, y);
        return expect_no_change(&desk);
    }
    desk.mouse(Mouse::Move, x, 20);
    desk.mouse(Mouse::Release, x, 20);
    expect_setting(&desk, "threshold = 200000");

    desk.expect(&["pw: Umbral"]);
    desk.expect_gone(&["pw: Umbral"]);
    let (x, y) = pull_left(&desk, 0);
    desk.mouse(Mouse::Move, x + 40, y);
    desk.mouse(Mouse::Release, x + 40, y);
    expect_setting(&desk, "threshold = 950000");
}

#[test]
fn a_click_a_drag_beside_the_mark_and_a_small_window_move_nothing() {
    let desk = in_tmux(140, MOUSE, "");
    let mut session = StandIn::start(&desk, "%0", "app", 100_000);
    let (x, y) = desk.locate("┃");
    desk.click(x, y);
    expect_no_change(&desk);

    desk.mouse(Mouse::Press, x - 10, y);
    (1..4).for_each(|cell| desk.mouse(Mouse::Move, x - 10 - cell, y));
    desk.mouse(Mouse::Release, x - 13, y);
    expect_no_change(&desk);

    session.measure(100_000, 200_000, 167_000);
    desk.until_true("the mark at 167.000", || desk.locate("┃") == (x + 7, y));
    let (x, y) = pull_left(&desk, 5);
    desk.mouse(Mouse::Release, x, y);
    expect_no_change(&desk);
}

#[test]
fn the_users_mouse_bindings_work_as_before() {
    let own = "bind -n MouseDown1StatusDefault set -g @pressed yes\nbind -n WheelUpStatusDefault set -g @turned yes";
    let desk = in_tmux(140, &format!("{MOUSE}\n{own}\nset -g window-status-format 'ventana-#I'"), "");
    let before = desk.tmux(&["list-keys", "-T", "root"]);
    let _session = StandIn::start(&desk, "%0", "app", 100_000);
    let (x, y) = pull_left(&desk, 5);
    desk.mouse(Mouse::Release, x, y);
    desk.mouse(Mouse::WheelUp, x, y);
    expect_no_change(&desk);
    assert_eq!(desk.pane_format("%0", "#{@pressed} #{@turned}"), "yes yes");
    assert_eq!(desk.tmux(&["list-keys", "-T", "root"]), before);
}

#[test]
fn a_click_in_the_window_list_still_goes_to_that_window() {
    let desk = in_tmux(140, &format!("{MOUSE}\nset -g window-status-format 'ventana-#I'"), "");
    let _session = StandIn::start(&desk, "%0", "app", 100_000);
    desk.new_window();
    desk.expect(&["app ▸ Contexto"]);
    let (x, y) = desk.locate("ventana-0");
    desk.click(x + 2, y);
    desk.until_true("the first window", || desk.active_pane() == "%0");
}
