//! `pw.tmux`, run from tmux.conf as TPM runs it.

use super::*;
use crate::harness::StandIn;

const RUN: &str = concat!("run-shell '", env!("CARGO_MANIFEST_DIR"), "/pw.tmux'");

#[test]
fn it_gives_keys_and_commands_before_any_session_and_bears_a_reload() {
    let desk = in_tmux(140, RUN, "");
    press(&desk, "2");
    desk.expect(&[TASKS_TAB]);
    desk.expect_last_rows(&["[main] "]);
    desk.tmux_prompt("/agentes cerrar");
    desk.expect_gone(&[TABS]);

    let _session = StandIn::start(&desk, "%0", "app", 111_000);
    let wiring = || desk.tmux(&["list-keys", ";", "show-hooks", "-g", ";", "show-options", "-s", "command-alias"]);
    let before = wiring();
    desk.tmux(&["source-file", desk.home.join(".tmux.conf").to_str().unwrap()]);
    desk.expect_last_rows(&["[main] ", "Contexto: 111.000", "Semana:"]);
    assert_eq!(wiring(), before);
}

#[test]
fn with_band_always_the_first_tmux_session_has_the_band() {
    let desk = in_tmux(140, RUN, "band_always = true");
    desk.expect_last_rows(&["[main] ", "Contexto: —", "Semana:"]);
}
