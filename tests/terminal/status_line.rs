//! The user's own status line, while the band is under it and after.

use super::*;
use crate::harness::StandIn;

const BAND: [&str; 2] = ["Contexto: 111.000", "Semana:"];

fn own_options(desk: &Desk) -> String {
    desk.tmux(&["show-options", "-t", "main"])
}

/// The band goes under these rows, and leaves them and the session's options as they were.
#[track_caller]
fn expect_band_under(desk: &Desk, rows: &[&str]) {
    let before = own_options(desk);
    let session = StandIn::start(desk, "%0", "app", 111_000);
    desk.expect_last_rows(&[rows, &BAND].concat());
    assert_eq!(desk.pane_format("%0", "#{window_height}"), (48 - rows.len()).to_string());
    session.end();
    desk.expect_gone(&BAND);
    desk.expect_last_rows(rows);
    assert_eq!(own_options(desk), before);
}

#[test]
fn the_band_goes_under_whatever_rows_the_user_has() {
    let desk = in_tmux(120, "set -g status-left 'mía #S %% '", "");
    expect_band_under(&desk, &["mía main "]);
    desk.tmux(&["set", "-g", "status", "off"]);
    expect_band_under(&desk, &[]);
    desk.tmux(&["set", "-g", "status", "2", ";", "set", "-g", "status-format[1]", "segunda #{session_name}, ##1"]);
    expect_band_under(&desk, &["mía main ", "segunda main, #1"]);
    desk.tmux(&["set", "-t", "main", "status", "on", ";", "set", "-t", "main", "status-format[0]", "propia #S"]);
    expect_band_under(&desk, &["propia main"]);
}

#[test]
fn with_room_for_one_row_the_context_has_it() {
    let desk = in_tmux(120, "set -g status 4\nset -g status-format[3] cuarta", "");
    let _session = StandIn::start(&desk, "%0", "app", 111_000);
    desk.expect_last_rows(&["cuarta", BAND[0]]);
}

#[test]
fn a_status_line_at_the_top_has_the_band_under_it_in_the_terminals_colours() {
    let desk = in_tmux(120, "set -g status-position top\nset -g status-style bg=colour53", "");
    let _session = StandIn::start(&desk, "%0", "app", 111_000);
    assert_eq!([desk.locate("[main]"), desk.locate(BAND[0]), desk.locate(BAND[1])], [(0, 0), (0, 1), (0, 2)]);
    let screen = desk.screen_in_colour();
    let coloured: Vec<bool> = screen.lines().take(3).map(|row| row.contains("48;5;53")).collect();
    assert_eq!(coloured, [true, false, false], "{screen}");
}

#[test]
fn a_theme_that_loads_later_shows_at_once_and_the_band_stays_single() {
    let desk = in_tmux(120, "set -g status-right 'antes'", "");
    let before = own_options(&desk);
    let session = StandIn::start(&desk, "%0", "app", 111_000);
    desk.expect(&["antes", BAND[0]]);
    let theme = "set -g status-right 'después'\nset -g status 2\nset -g status-format[1] 'del tema'\n\
                 set-hook -g session-created 'set -g @made 1'";
    let theme = desk.write("theme.conf", theme);
    for _ in 0..2 {
        desk.tmux(&["source-file", theme.to_str().unwrap()]);
        let screen = desk.expect_last_rows(&["[main] ", "del tema", BAND[0], BAND[1]]);
        assert_eq!((screen.matches("Contexto").count(), screen.contains("después")), (1, true), "{screen}");
    }
    session.end();
    desk.expect_last_rows(&["[main] ", "del tema"]);
    assert_eq!(own_options(&desk), before);
}

#[test]
fn what_the_user_sets_on_the_session_meanwhile_is_kept() {
    let desk = in_tmux(120, "", "");
    let session = StandIn::start(&desk, "%0", "app", 111_000);
    desk.tmux(&["set", "-t", "main", "status", "off"]);
    desk.until_true("the band alone", || desk.pane_format("%0", "#{window_height}") == "48");
    desk.expect_last_rows(&BAND);
    desk.tmux(&["set", "-t", "main", "status", "on"]);
    desk.expect_last_rows(&["[main] ", BAND[0], BAND[1]]);
    desk.tmux(&["set", "-t", "main", "status-format[0]", "propia"]);
    desk.expect_last_rows(&["propia", BAND[0], BAND[1]]);
    session.end();
    assert!(own_options(&desk).ends_with("status on\nstatus-format[0] propia"), "{}", own_options(&desk));
}

#[test]
fn toggling_the_status_line_does_what_it_would_without_the_band() {
    for (scope, left) in [(&["-t", "main"][..], "\nstatus off"), (&["-g"], "")] {
        let desk = in_tmux(120, "", "");
        let before = own_options(&desk);
        let session = StandIn::start(&desk, "%0", "app", 111_000);
        let toggle = [&["set"], scope, &["status"]].concat();
        let expect_own_row = |is_shown| {
            let height = if is_shown { "47" } else { "48" };
            desk.until_true("the new height", || desk.pane_format("%0", "#{window_height}") == height);
            desk.until_true("the status line", || desk.expect_last_rows(&BAND).contains("[main]") == is_shown);
        };
        for is_shown in [true, false, true] {
            expect_own_row(is_shown);
            desk.tmux(&toggle);
        }
        expect_own_row(false);
        session.end();
        desk.expect_gone(&BAND);
        assert_eq!(own_options(&desk).trim(), (before + left).trim());
        assert_eq!(desk.pane_format("%0", "#{status}"), "off");
    }
}

#[test]
fn a_height_that_is_the_bands_own_and_an_unset_array_are_the_users_too() {
    let desk = in_tmux(120, "", "");
    let before = own_options(&desk);
    desk.tmux(&["set", "-t", "main", "status-format[0]", "propia"]);
    let session = StandIn::start(&desk, "%0", "app", 111_000);
    desk.expect_last_rows(&["propia", BAND[0], BAND[1]]);
    desk.tmux(&["set", "-ut", "main", "status-format"]);
    desk.expect_last_rows(&["[main] ", BAND[0], BAND[1]]);
    desk.tmux(&["set", "-t", "main", "status", "3"]);
    desk.until_true("five rows", || desk.pane_format("%0", "#{window_height}") == "45");
    session.end();
    desk.until_true("the band to go", || own_options(&desk) == format!("{before}\nstatus 3").trim());
}

/// Loads the configuration again twice while the band shows, and expects these rows above it and after it has gone.
#[track_caller]
fn expect_to_survive_reloads(conf: &str, rows: &[&str]) {
    let desk = in_tmux(120, "", "");
    let conf = desk.write("own.conf", conf);
    let load = || desk.tmux(&["source-file", "-q", conf.to_str().unwrap()]);
    let options = || ["status", "status-format"].map(|name| desk.tmux(&["show-options", "-g", name]));
    load();
    let before = (options(), own_options(&desk));
    let session = StandIn::start(&desk, "%0", "app", 111_000);
    for _ in 0..2 {
        desk.expect_last_rows(&[rows, &BAND].concat());
        load();
        assert_eq!(options(), before.0);
        desk.until_true("pw to look", || !desk.tmux(&["show-environment", "-gh"]).contains("PW_DUE_"));
    }
    desk.expect_last_rows(&[rows, &BAND].concat());
    desk.until_true("pw's key", || bound_to(&desk, "prefix", "a").is_some());
    press(&desk, "4");
    desk.expect(&[SESSION_TAB]);
    session.end();
    desk.until_true("the options as they were", || (options(), own_options(&desk)) == before);
    desk.expect_last_rows(rows);
}

#[test]
fn a_configuration_that_sets_rows_and_keys_can_be_loaded_again() {
    let conf = "set -g status 2\nset -g status-format[1] 'segunda #S'\nunbind -a -T prefix\nbind c new-window";
    expect_to_survive_reloads(conf, &["[main] ", "segunda main"]);
}

#[test]
fn a_configuration_that_moves_its_rows_down_only_once_can_be_loaded_again() {
    let guarded = |commands: &str| format!("if-shell -F '#{{==:#{{status}},2}}' '' \"{commands}\"");
    let (copy, fill) = ("set -gF status-format[1] '#{status-format[0]}'", "set -g status-format[0] 'hueco'");
    let rows = ["hueco", "[main] "];
    expect_to_survive_reloads(&guarded(&format!("{copy} ; {fill} ; set -g status 2")), &rows);
    expect_to_survive_reloads(&guarded(&format!("set -g status 2 ; {copy} ; {fill}")), &rows);
    let on_the_session = "set -F status-format[1] '#{status-format[0]}' ; set status-format[0] hueco ; set status 2";
    expect_to_survive_reloads(&guarded(on_the_session), &rows);
}

#[test]
fn rows_that_are_first_moved_down_while_the_band_shows_stay_moved() {
    let desk = in_tmux(120, "", "");
    let session = StandIn::start(&desk, "%0", "app", 111_000);
    desk.expect_last_rows(&["[main] ", BAND[0], BAND[1]]);
    let conf = "if-shell -F '#{==:#{status},2}' '' \
                \"set -gF status-format[1] '#{status-format[0]}' ; set -g status-format[0] hueco ; set -g status 2\"";
    let conf = desk.write("own.conf", conf);
    for _ in 0..2 {
        desk.tmux(&["source-file", conf.to_str().unwrap()]);
        desk.expect_last_rows(&["hueco", "[main] ", BAND[0], BAND[1]]);
    }
    session.end();
    desk.expect_last_rows(&["hueco", "[main] "]);
}
