//! `/pw`, `/agentes` and `/tokens-compact`, typed in Claude Code, at tmux's prompt and in a shell.

use super::*;
use crate::harness::{Gate, Signal, StandIn, Step};

const VALID: &str = "valen: agentes, tareas";

#[test]
fn in_claude_code_they_work_at_80_columns_in_mid_turn_and_with_no_model_call() {
    let (desk, gate) = (Desk::new().set_up(""), Gate::new());
    desk.api.script("long", [Step::say("turn is over").usage(5, 5, 30_000, 0).held(&gate)]);
    let claude = desk.start(80, &[]);
    desk.expect_last_rows(&["Contexto:", "Semana:   —"]);

    desk.type_line("/agentes  SESIÓN");
    desk.expect(&[SESSION_TAB]);
    desk.type_line("/agentes cerrar");
    desk.expect_gone(&[SESSION_TAB]);
    desk.type_line("/agentes abrir");
    desk.expect(&["no entiendo «abrir»"]);
    desk.type_line("/agentes Caché Sí");
    expect_setting(&desk, "keep_cache = true");
    desk.type_line("/tokens-compact 850k");
    desk.expect(&["Umbral: 850.000 tokens."]);
    desk.type_line("/agentes limpiar");
    desk.expect(&["fuera de pantalla"]);
    assert!(desk.api.requests().is_empty());

    desk.type_line("run:long");
    desk.expect_held(&gate);
    desk.type_line("/agentes tasks");
    desk.expect(&[TASKS_TAB]);
    assert_eq!(desk.active_pane(), "%0");
    gate.open();
    desk.expect(&["turn is over", "80% usado"]);
    desk.expect_status(claude, "idle");
    assert_eq!((desk.api.requests_for("long").len(), desk.log()), (1, String::new()));
}

#[test]
fn pw_answers_every_kind_of_word_and_the_model_reads_none_of_it() {
    let desk = Desk::builder().env("PW_LANG", "en").build().set_up("");
    desk.api.script("main", [Step::say("turn is over").usage(5, 5, 30_000, 0)]);
    let claude = desk.start(120, &[]);

    for (typed, shows) in [
        ("/pw threshold 300k", "Threshold: 300,000 tokens."),
        ("/pw Budget day $5", "$5.00"),
        ("/pw budget day five", "a cap is a positive amount"),
        ("/pw advise", "nothing to advise"),
        ("/pw economy", "Economy: off."),
        ("/pw nonsense", "valid: agents, tasks"),
        ("/pw help", "/pw fresh           start again"),
        ("/pw routes", "Agent type"),
    ] {
        desk.type_line(typed);
        desk.expect(&[shows]);
    }
    assert!(desk.api.requests().is_empty());
    desk.turn(claude, "run:main", "turn is over");
    let body = desk.api.requests_for("main").remove(0).body;
    assert!(
        ["Threshold: 300", "positive amount", "nothing to advise", "valid: agents"]
            .iter()
            .all(|told| !body.contains(told))
    );
}

#[test]
fn a_slow_word_holds_nothing_up_and_answers_when_it_can() {
    let desk = Desk::builder().env("PW_LANG", "en").build().set_up("");
    desk.start(120, &[]);
    let settings_lock = fs::File::create(desk.state().join("settings.lock")).unwrap();
    settings_lock.lock().unwrap();

    desk.type_line("/pw budget day 7");
    // Stopped, it cannot give up on the lock, however long the rest takes.
    let slow = desk.until("the word's process", || desk.pw_pids_of("budget").pop());
    desk.signal(slow, Signal::STOP);
    desk.expect(&["the answer will appear here"]);
    desk.type_line("/pw economy");
    desk.expect(&["Economy: off."]);
    drop(settings_lock);
    desk.signal(slow, Signal::CONT);

    desk.expect(&["pw: Day cap", "$7.00"]);
}

#[test]
fn at_tmuxs_prompt_a_long_answer_covers_the_pane_and_its_words_stay_text() {
    let desk = in_tmux(160, "", "");
    let _session = StandIn::start(&desk, "%0", "app", 1_000);

    desk.tmux_prompt("/pw presupuesto day 7");
    desk.expect(&["7,00 $"]);
    desk.keys(&["q"]);
    desk.expect_gone(&["7,00 $"]);
    desk.tmux_prompt("/pw budget day '$(touch ran);#(touch ran)'");
    desk.expect(&["«$(touch ran);#(touch ran)» no vale"]);
    assert_eq!((desk.project.join("ran").exists(), desk.panes()), (false, vec!["%0".to_owned()]));
}

#[test]
fn at_tmuxs_prompt_they_answer_in_a_message_and_leave_no_window() {
    let desk = in_tmux(160, "set -g remain-on-exit on", "");
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    for (typed, shows) in [
        ("/agentes", AGENTS_TAB),
        ("/agents  Sesión", SESSION_TAB),
        ("/agentes --help", VALID),
        ("/agentes CACHE si", "pw: Mantener la caché: sí."),
        ("/tokens-compact 850.000", "pw: Umbral: 850.000 tokens."),
        ("/tokens-compact -5", "el umbral va de 200.000 a 950.000"),
        ("/tokens-compact", "pw: Umbral: 850.000 tokens."),
        ("/tokens-compact 0", "pw: Umbral: lo decide Claude Code."),
        ("/pw umbral 300k", "pw: Umbral: 300.000 tokens."),
        ("/pw ahorro", "pw: Ahorro: no."),
        ("/pw compact", "escribe /reload-plugins"),
        ("/agentes agentes", AGENTS_TAB),
    ] {
        desk.tmux_prompt(typed);
        desk.expect(&[shows]);
        assert_eq!(desk.active_pane(), "%0");
    }
    session.spawn("acabado");
    session.finish("acabado");
    desk.expect(&["acabado"]);
    desk.tmux_prompt("/agentes limpiar");
    desk.expect_gone(&["acabado"]);
    desk.tmux_prompt("/agentes cerrar");
    desk.until_true("one pane", || desk.panes() == ["%0"]);
}

#[test]
fn in_a_shell_they_are_about_the_windows_session() {
    let desk = in_tmux(160, "", "");
    let mut session = StandIn::start(&desk, "%0", "app", 1_000);
    session.measure(1_000, 200_000, 167_000);
    let shell = desk.tmux(&["split-window", "-P", "-F", "#{pane_id}"]);

    assert_eq!(desk.pw_in(&shell, &["agents", "Rutas"]).success(), "Panel abierto.\n");
    desk.expect(&[ROUTES_TAB]);
    assert_eq!(desk.pane_format(&desk.side_panes()[0], "#{@pw_owner}"), "%0");
    assert_eq!(desk.active_pane(), shell);
    assert_one_line(&desk.pw_in(&shell, &["agentes", "abrir"]).failure(), VALID);
    assert_one_line(&desk.pw_in(&shell, &["tokens-compact", "300k"]).success(), "compacta en 167.000");
    assert_one_line(&desk.pw_in(&shell, &["tokens-compact", "199999"]).failure(), "de 200.000 a 950.000");
    assert_one_line(&desk.pw(&["tokens-compact"]).success(), "Umbral: 300.000 tokens.");
    assert_eq!(desk.pw(&["agentes", "caché", "sí"]).success(), "Mantener la caché: sí.\n");

    let elsewhere = desk.new_window();
    assert_one_line(&desk.pw_in(&elsewhere, &["agentes", "limpiar"]).failure(), "no hay ninguna sesión");
}

#[test]
fn outside_tmux_agentes_says_how_to_see_the_pane_and_the_session_is_recorded() {
    let desk = Desk::new().set_up("");
    desk.api.script("main", [Step::say("recorded").usage(7, 800, 2_000, 220_000)]);
    desk.open_shell(200);
    let claude = desk.claude(&[]);
    desk.turn(claude, "run:main", "recorded");
    desk.type_line("/agentes");
    desk.expect(&["el panel necesita tmux", "pw attach -- --continue"]);
    desk.shown(&desk.session_id(claude), |shown| shown["context"] == 222_007);
    assert_one_line(&desk.pw(&["agentes"]).failure(), "el panel necesita tmux");
    assert!(!desk.try_tmux(&["has-session"]).status.success());
}
