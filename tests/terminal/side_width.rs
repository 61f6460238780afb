//! The side pane's width through changes of layout.

use super::*;

fn with_side(columns: u16) -> (Desk, String) {
    let desk = in_tmux(columns, "", "");
    desk.pw_in("%0", &["tmux", "wire"]).success();
    desk.pw_in("%0", &["agentes"]).success();
    let side = expect_side_panes(&desk, 1).remove(0);
    (desk, side)
}

/// Waits until the pane has this width, and pw has nothing more to do about it.
#[track_caller]
fn expect_width(desk: &Desk, side: &str, width: u16) {
    let is_settled = || desk.pane_format(side, "#{pane_width}#{E:@pw_misfit}") == width.to_string();
    desk.until_true(&format!("a side pane of {width} columns"), is_settled);
}

#[test]
fn it_keeps_a_usable_width_as_the_window_and_its_layout_change() {
    let (desk, side) = with_side(200);
    for (columns, width) in [(120, 48), (80, 39), (200, 48)] {
        desk.resize(columns);
        expect_width(&desk, &side, width);
    }
    desk.tmux(&["select-layout", "even-horizontal"]);
    expect_width(&desk, &side, 48);
    desk.tmux(&["resize-pane", "-Z", "-t", "%0"]);
    desk.resize(110);
    assert_eq!(desk.pane_format("%0", "#{window_zoomed_flag}"), "1");
    desk.tmux(&["resize-pane", "-Z", "-t", "%0"]);
    expect_width(&desk, &side, 48);
}

#[test]
fn it_keeps_the_width_that_the_user_gave_it() {
    let (desk, side) = with_side(200);
    desk.tmux(&["resize-pane", "-t", &side, "-x", "70"]);
    expect_width(&desk, &side, 70);
    for (columns, width) in [(150, 70), (80, 39), (220, 70)] {
        desk.resize(columns);
        expect_width(&desk, &side, width);
    }
}
