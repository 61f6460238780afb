//! The key table.

use super::*;
use crate::harness::StandIn;

#[test]
fn keys_open_turn_and_close_the_pane_without_moving_the_focus() {
    let desk = in_tmux(160, "", "");
    let _session = StandIn::start(&desk, "%0", "app", 1_000);
    for (key, shows) in [("2", TASKS_TAB), ("3", ROUTES_TAB), ("1", AGENTS_TAB), ("4", SESSION_TAB)] {
        press(&desk, key);
        desk.expect(&[shows]);
        assert_eq!((desk.active_pane().as_str(), desk.panes().len()), ("%0", 2));
    }
    press(&desk, "a");
    desk.expect_gone(&[TABS]);
    press(&desk, "a");
    desk.expect(&[SESSION_TAB]);

    desk.tmux(&["select-pane", "-t", &expect_side_panes(&desk, 1)[0]]);
    press(&desk, "2");
    desk.expect(&[TASKS_TAB]);
    press(&desk, "q");
    desk.expect_gone(&[TABS]);
    assert_eq!(desk.panes(), ["%0"]);
}

#[test]
fn the_band_lists_the_keys_until_one_is_pressed() {
    let desk = in_tmux(140, "", "");
    let _session = StandIn::start(&desk, "%0", "app", 1_000);
    desk.keys(&["C-b", "a"]);
    desk.expect_last_rows(&["Contexto: 1.000", "1-6 pestañas  a panel  q cerrar"]);
    desk.keys(&["Escape"]);
    desk.expect_last_rows(&["Contexto: 1.000", "Semana:"]);

    press(&desk, "?");
    desk.expect(&["Tras el prefijo de tmux y a:", "lista de sesiones", "Cualquier tecla cierra esto."]);
    desk.keys(&["z"]);
    desk.expect_gone(&["Cualquier tecla"]);
    assert_eq!(desk.pane_text("%0").trim(), "$");
}

#[test]
fn keys_type_and_step_the_threshold() {
    let desk = in_tmux(140, "set -g repeat-time 3000", "");
    let _session = StandIn::start(&desk, "%0", "app", 1_000);
    let answer = |typed: &str| {
        press(&desk, "t");
        desk.expect(&["Compactar en (200k-950k o 0):"]);
        desk.client().type_text(typed);
        desk.keys(&["Enter"]);
    };
    answer("400 000");
    desk.expect(&["pw: Umbral: 400.000 tokens."]);
    answer("\"$HOME\" '; -x");
    desk.expect(&["«\"$HOME\" '; -x» no vale"]);

    desk.keys(&["C-b", "a", "+", "+", "+", "-"]);
    expect_setting(&desk, "threshold = 450000");
    expect_table(&desk, "root");
}

#[track_caller]
fn expect_table(desk: &Desk, table: &str) {
    desk.until_true(&format!("the key table {table}"), || {
        desk.client().format("#{client_key_table}").unwrap() == table
    });
}

#[test]
fn text_that_meets_the_key_table_switches_nothing_on() {
    let desk = in_tmux(140, "set -g repeat-time 30000", "");
    let _session = StandIn::start(&desk, "%0", "app", 1_000);
    desk.expect(&["Contexto: 1.000"]);
    let type_and_expect = |text: &str, arrives: &str| {
        desk.client().type_text(text);
        desk.until_true(arrives, || desk.pane_text("%0").trim() == arrives);
        desk.keys(&["C-u"]);
    };
    press(&desk, "+");
    expect_setting(&desk, "threshold = 675000");
    let saved = settings(&desk);
    type_and_expect("continue", "$ continue");

    desk.keys(&["C-b", "a"]);
    type_and_expect("continue", "$ ntinue");

    // The table is left by itself, long after that `c` would have acted.
    desk.keys(&["C-b", "a"]);
    expect_table(&desk, "pw");
    expect_table(&desk, "root");
    desk.expect_last_rows(&["Contexto:", "Semana:"]);
    type_and_expect("- continue", "$ - continue");
    assert_eq!(settings(&desk), saved);
}

#[test]
fn a_configuration_loaded_again_may_take_the_key_and_pw_says_which_it_has_then() {
    let desk = in_tmux(140, "", "");
    let _session = StandIn::start(&desk, "%0", "app", 1_000);
    desk.expect(&["Contexto: 1.000"]);
    let conf = desk.write("again.conf", "unbind -a -T pw\nbind a last-window\nbind g next-window");
    desk.tmux(&["source-file", conf.to_str().unwrap()]);
    desk.expect(&["pw: ya usas el prefijo y a, así que pw usa el prefijo y e"]);
    desk.keys(&["C-b", "e", "?"]);
    desk.expect(&["Tras el prefijo de tmux y e:"]);
    assert_eq!(["a", "g"].map(|key| bound_to(&desk, "prefix", key).unwrap()), ["last-window", "next-window"]);
}

#[test]
fn keys_clear_after_asking_switch_the_keeper_and_prompt_for_a_command() {
    let desk = in_tmux(160, "", "");
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    session.spawn("acabado");
    session.finish("acabado");
    desk.expect(&["✓ ", "acabado"]);
    press(&desk, "x");
    desk.expect(&["¿Quitar los agentes terminados y el plan?", "acabado"]);
    desk.keys(&["y"]);
    desk.expect_gone(&["acabado"]);

    press(&desk, "c");
    desk.expect(&["pw: Mantener la caché: sí."]);
    press(&desk, "c");
    desk.expect(&["pw: Mantener la caché: no."]);
    expect_setting(&desk, "keep_cache = false");

    press(&desk, "/");
    desk.until_true("the prompt", || desk.screen().lines().any(|row| row.trim_end() == ":/"));
    desk.client().type_text("agentes rutas");
    desk.keys(&["Enter"]);
    desk.expect(&[ROUTES_TAB]);
}

#[test]
fn keys_list_the_sessions_and_go_to_the_one_that_waits() {
    let desk = in_tmux(140, "", "notices = false");
    let mut first = StandIn::start(&desk, "%0", "tienda", 1_000);
    let pane = desk.new_window();
    let _second = StandIn::start(&desk, &pane, "almacen", 2_000);
    press(&desk, "n");
    desk.expect(&["pw: ninguna sesión espera"]);

    press(&desk, "s");
    desk.expect(&["tienda", "almacen"]);
    desk.keys(&["q"]);
    desk.expect_gone(&["tienda", "┌"]);
    desk.until_true("the popup to close", || desk.pw_pids_of("sessions").is_empty());

    first.wait_for_the_user();
    press(&desk, "n");
    desk.until_true("the jump", || desk.active_pane() == "%0");
}

#[test]
fn a_key_of_the_users_is_never_taken_and_the_setting_names_another() {
    let desk = in_tmux(140, "bind a display-message 'mi tecla'", "");
    let _session = StandIn::start(&desk, "%0", "app", 1_000);
    let is_bound =
        |key| bound_to(&desk, "prefix", key).is_some_and(|command| command.starts_with("switch-client -T pw"));
    desk.expect(&["pw usa el prefijo y g"]);
    desk.keys(&["C-b", "a"]);
    desk.expect(&["mi tecla"]);

    desk.configure("key = 'e'");
    desk.until_true("the new key", || is_bound("e") && !is_bound("g"));
    desk.keys(&["C-b", "e", "2"]);
    desk.expect(&[TASKS_TAB]);

    desk.configure("key = 'C-g'");
    desk.until_true("the key to move", || is_bound("C-g") && !is_bound("e"));
    desk.configure("key = ''");
    desk.until_true("no key", || !is_bound("C-g"));
    assert!(bound_to(&desk, "prefix", "a").unwrap().contains("mi tecla"));
    assert_eq!(desk.log(), "");
}

#[test]
fn a_key_that_tmux_does_not_know_spoils_only_itself() {
    let desk = in_tmux(140, "", "key = 'Ctrl+g'");
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    session.measure(2_000, 1_000_000, 650_000);
    desk.expect_last_rows(&["Contexto: 2.000", "Semana:"]);
    desk.tmux_prompt("/agentes tareas");
    desk.expect(&[TASKS_TAB]);
    assert_one_line(&desk.log(), "tmux no conoce la tecla «Ctrl+g»");
    assert!(desk.pw_in("%0", &["doctor"]).stdout.contains("✗ tmux no conoce la tecla «Ctrl+g»"));
}
