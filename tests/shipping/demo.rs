//! `pw demo`

use std::fs;

use crate::harness::{Desk, Signal};

#[track_caller]
fn expect_nothing_left(desk: &Desk) {
    let is_the_demos = |entry: fs::DirEntry| entry.file_name().to_string_lossy().starts_with("pw-demo");
    desk.until_true("the demo's folder to go", || {
        !fs::read_dir(desk.root.join("tmp")).unwrap().flatten().any(is_the_demos)
    });
    assert!(!desk.state().exists() && !desk.settings_path().exists());
}

#[test]
fn it_plays_to_its_end_with_no_claude_code_and_stays_live() {
    let desk = Desk::builder().without("claude").build();
    desk.open_shell(160);
    desk.type_line("pw demo --speed 10");

    desk.expect(&["Fin del guion", "Contexto: ", "1 espera", "Límites del plan"]);
    desk.keys(&["C-b", "a", "1"]);
    desk.expect(&["✓ ", "✗ ", "portar el lector", "«14 llamadas en 3 crates:»"]);
    desk.keys(&["C-b", "a", "6"]);
    desk.expect(&["⚠ caché caducada tras 2h10m", "↓ compactado"]);
    desk.keys(&["C-b", "a", "2"]);
    desk.expect(&["5/5"]);
    desk.keys(&["C-b", "a", "n"]);
    desk.expect(&["¿Permitir"]);

    desk.keys(&["C-b", "d"]);
    desk.expect(&["La demo no ha dejado nada"]);
    expect_nothing_left(&desk);
}

#[test]
fn it_opens_with_a_break_the_proof_of_the_saving_and_what_used_the_limit() {
    let desk = Desk::builder().env("PW_LANG", "en").without("claude").build();
    desk.open_shell(120);
    desk.type_line("pw demo");
    desk.expect(&["Summary saved"]);
    desk.expect(&["Saved ≈$", "Already counted"]);
    desk.expect(&["Add credit notes", "Elsewhere"]);
    desk.keys(&["C-b", "d"]);
    expect_nothing_left(&desk);
}

#[test]
fn it_clears_up_when_it_is_ended_by_a_signal() {
    let desk = Desk::builder().env("PW_LANG", "en").build();
    desk.open_shell(80);
    desk.type_line("pw demo");
    desk.expect(&["This session is scripted", "Context: "]);

    desk.signal(desk.pw_pids_of("demo")[0], Signal::TERM);

    desk.expect(&["The demo left nothing behind"]);
    expect_nothing_left(&desk);
}

#[test]
fn what_it_lacks_is_named() {
    let desk = Desk::new();
    assert!(desk.pw(&["demo"]).failure().contains("necesita un terminal"));
    assert!(desk.pw(&["demo", "--speed", "0"]).failure().contains("de 0.1 a 1000"));
    assert!(desk.pw(&["demo", "--act", "lead"]).failure().contains("uso interno"));
    assert!(Desk::builder().without("tmux").build().pw(&["demo"]).failure().contains("tmux"));
}
