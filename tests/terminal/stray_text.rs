//! Text that lands in the side pane, and the keys that its foot names.

use super::*;
use crate::harness::StandIn;

const OWN_ROUTES: &str = "[routes]\nExplore = { model = \"opus\", effort = \"max\" }\n";
const IGNORED: &str = "Texto ignorado";

fn on_the_routes_tab() -> (Desk, StandIn, String) {
    let desk = in_tmux(160, "", OWN_ROUTES);
    let session = StandIn::start(&desk, "%0", "app", 1_000);
    press(&desk, "3");
    desk.expect(&[ROUTES_TAB]);
    let side = desk.side_panes().remove(0);
    (desk, session, side)
}

#[test]
fn text_changes_nothing_however_it_arrives_and_the_keys_still_work() {
    let (desk, _session, side) = on_the_routes_tab();
    let before = settings(&desk);
    let paste = |flags: &str, text: &str| {
        desk.tmux(&["set-buffer", text]);
        desk.tmux(&["paste-buffer", flags, "-t", &side]);
    };
    let ways: [&dyn Fn(&str); 4] = [
        &|text| paste("-dp", text),
        &|text| paste("-d", text),
        &|text| _ = desk.tmux(&["send-keys", "-t", &side, text, "Enter"]),
        &|text| {
            // tmux keeps the pace. On a busy machine, starting a client for each letter would make pauses of the gaps.
            let letters: Vec<String> = text.chars().take(8).map(String::from).collect();
            let mut typing = Vec::new();
            for letter in &letters {
                typing.extend(["run-shell", "-d", "0.08", ";", "send-keys", "-t", &side, "-l", letter, ";"]);
            }
            typing.pop();
            desk.tmux(&typing);
        },
    ];
    for (way, text) in ways.iter().flat_map(|way| [(way, "continue"), (way, "fix the 3 failing cases in parser\n")]) {
        way(text);
        desk.expect(&[IGNORED]);
        desk.expect_gone(&[IGNORED]);
        assert_eq!(settings(&desk), before, "{text}");
    }
    desk.tmux(&["send-keys", "-t", &side, "c"]);
    expect_setting(&desk, "keep_cache = true");
}

#[test]
fn a_change_is_saved_though_the_pane_is_killed_straight_after_it() {
    let (desk, _session, side) = on_the_routes_tab();
    desk.tmux(&["send-keys", "-t", &side, "d"]);
    desk.expect_gone(&["max"]);
    desk.try_tmux(&["kill-pane", "-t", &side]);
    desk.until_true("the row to go", || !settings(&desk).contains("max"));
}

#[test]
fn the_foot_names_the_keys_that_work_from_where_the_focus_is() {
    let (desk, _session, side) = on_the_routes_tab();
    desk.expect(&["C-b a 1-", "? teclas"]);
    assert_eq!(desk.pane_format(&side, "#{pane_title}"), "pw");
    desk.keys(&["C-b", "o"]);
    assert!(!desk.expect(&["↵ cambiar", "[ Recomendados ] r"]).contains("C-b a"));
    desk.tmux(&["set", "-g", "prefix", "C-x", ";", "last-pane"]);
    assert!(!desk.expect(&["C-x a 1-"]).contains("] r"));
}
