//! Looking inside an agent and stopping it, beside the real Claude Code.

use serde_json::json;

use crate::harness::{Gate, Step};
use crate::terminal::*;

#[test]
fn a_row_names_the_latest_call_enter_shows_the_answer_and_the_stop_key_ends_one_agent() {
    let (desk, never, later) = (Desk::new().set_up(""), Gate::new(), Gate::new());
    let file = desk.write(desk.project.join("notas.txt"), "hola\n");
    let launch = Step::say("two").agent("Explore", "el lector", "reader").agent("general-purpose", "el lento", "slow");
    desk.api.script("main", [launch, Step::say("both are off")]);
    let answer = Step::say("Dice hola.\nY nada más.").usage(0, 10, 0, 0).held(&later);
    desk.api.script("reader", [Step::default().usage(0, 5, 0, 0).tool("Read", json!({"file_path": file})), answer]);
    desk.api
        .script("slow", [Step::default().tool("Bash", json!({"command": "echo uno"})), Step::say("late").held(&never)]);
    let claude = desk.start(160, &[]);
    let session = desk.session_id(claude);
    desk.type_line("run:main");
    desk.expect(&["both are off", "Read notas.txt · 1 llamada · hace ", "Bash echo uno · 1 llamada"]);
    let side = expect_side_panes(&desk, 1).remove(0);
    let send = |key: &str| _ = desk.tmux(&["send-keys", "-t", &side, key]);
    let click_on = |text: &str| {
        let shown = desk.pane_text(&side);
        let cell = |(row, y): (&str, usize)| Some((row.split_once(text)?.0.chars().count() + 1, y));
        let (x, y) = shown.lines().zip(1..).find_map(cell).unwrap();
        desk.tmux(&["send-keys", "-t", &side, "-l", &format!("\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m")]);
    };
    let open = |description: &str| {
        click_on(description);
        desk.expect(&["Volver"]);
    };
    let status = |shown: &serde_json::Value, description: &str| {
        let agents = shown["agents"].as_array().unwrap();
        agents.iter().find(|agent| agent["description"] == description).unwrap()["status"].clone()
    };

    open("el lento");
    send("d");
    desk.expect(&["¿Detener a general-purpose · el lento?", "[ Sí ]"]);
    click_on("[ Sí ]");
    let shown = desk.shown(&session, |shown| status(shown, "el lento") == "failed");
    assert_eq!(status(&shown, "el lector"), "running");

    send("Left");
    later.open();
    desk.expect(&["«Dice hola.»"]);
    open("el lector");
    send("Left");
    desk.expect_gone(&["Volver"]);
    send("Enter");
    desk.expect(&["Encargo", "run:reader", "Respuesta", "Y nada más.", "Read notas.txt"]);
}

#[test]
fn an_agent_that_waits_for_permission_says_so_on_any_account() {
    for (account, words) in [("max", "◆ espera permiso: Bash"), ("team", "◆ parece esperar permiso: Bash")] {
        let desk = Desk::builder().env("CLAUDE_CODE_SUBSCRIPTION_TYPE", account).build().set_up("");
        desk.api.script("main", [Step::say("one").agent("general-purpose", "migrar", "migrate"), Step::say("off")]);
        let migrate = Step::default().tool("Bash", json!({"command": "python3 migrate.py"}));
        desk.api.script("migrate", [migrate, Step::say("hecho")]);
        desk.start(160, &["--permission-mode", "default"]);
        desk.type_line("run:main");
        desk.expect(&[words, "Do you want to proceed?"]);
        assert!(desk.pane_text(&desk.side_panes()[0]).contains("migrate.py"));

        // Claude Code takes no answer in a dialog's first moments.
        desk.until_true("the dialog to close", || {
            desk.keys(&["Enter"]);
            !desk.screen().contains("Do you want to proceed?")
        });
        desk.expect(&["«hecho»"]);
        assert!(!desk.pane_text(&desk.side_panes()[0]).contains('◆'));
    }
}
