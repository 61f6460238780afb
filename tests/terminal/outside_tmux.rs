//! A session outside tmux has the band above its prompt, and leaves nothing for git to see.

use crate::harness::{Desk, Step};

/// Starts Claude Code in a terminal that it does not know to be tmux, and ends one turn.
fn after_a_turn(desk: &Desk, columns: u16) {
    desk.api.script("main", [Step::say("main done").usage(7, 800, 2_000, 220_000)]);
    desk.open(columns);
    desk.type_line("unset TMUX TMUX_PANE; clear");
    let claude = desk.claude(&[]);
    desk.turn(claude, "run:main", "main done");
}

#[test]
fn the_band_is_above_the_prompt_and_follows_the_width_and_the_settings() {
    for plan in ["max", "team"] {
        let desk = Desk::builder().env("CLAUDE_CODE_SUBSCRIPTION_TYPE", plan).build().set_up("");
        after_a_turn(&desk, 80);
        let screen = desk.expect(&["Contexto: 222.007 tokens", "0,08 $", "80% usado", "caché 59m"]);
        assert!(screen.find("Semana:") < screen.rfind('❯'), "{screen}");
        assert!(desk.screen_in_colour().contains("38;5;34m222.007"), "{}", desk.screen_in_colour());

        desk.resize(200);
        desk.expect(&["sesión: 2.807 tokens nuevos", "se renueva", "opus-5-5"]);
        desk.configure("band_rows = 0");
        desk.expect_gone(&["Contexto:"]);
    }
}

#[test]
fn in_tmux_the_band_shows_once() {
    let desk = Desk::new().set_up("auto_open = false");
    desk.api.script("main", [Step::say("main done").usage(7, 800, 2_000, 220_000)]);
    let claude = desk.start(120, &[]);
    desk.turn(claude, "run:main", "main done");

    assert_eq!(desk.expect(&["Contexto: 222.007"]).matches("Contexto:").count(), 1);
}

#[test]
fn git_sees_nothing_after_a_compaction() {
    let desk = Desk::new().set_up("");
    desk.run(&["git", "init", "-q"]).success();
    after_a_turn(&desk, 120);

    desk.type_line("/compact");
    desk.until_true("the summary and the history", || desk.files(desk.project.join(".claude"), "md").len() == 2);

    assert_eq!(desk.run(&["git", "status", "--porcelain"]).success(), "");
}
