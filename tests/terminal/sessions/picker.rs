//! The picker of `pw resume`, with the real Claude Code.

use super::*;
use crate::harness::Step;

/// tmux, a shell and a terminal would each obey a part of it.
const AWKWARD: &str = "it's #(touch hit) #[fg=red] $(touch hit);";

#[test]
fn a_word_of_a_reply_finds_a_conversation_and_enter_resumes_it_in_its_folder_once() {
    let desk = Desk::new().set_up("");
    let project = another_project(&desk, AWKWARD);
    desk.api.script("one", [Step::say("La migración está lista").usage(7, 800, 2_000, 220_000)]);
    desk.output(desk.command("claude").args(["-p", "run:one"]).current_dir(&project)).success();
    Past::new(1, &desk.project, "another subject").says("nothing").save(&desk);
    let requests = desk.api.requests().len();

    desk.open(160);
    // New windows would start as another account.
    desk.tmux(&["set-environment", "-g", "CLAUDE_CONFIG_DIR", desk.root.join("other").to_str().unwrap()]);
    desk.type_line("pw resume MIGRACION");
    let screen = desk.expect(&["1 de 2", "run:one", "La migración está lista", "0,08 $", "≈1,78 $"]);
    assert!(!screen.contains("another subject"), "{screen}");
    desk.keys(&["Enter"]);
    desk.expect(&["● La migración está lista", "Contexto: 222.007", "sesión: 2.807"]);
    let pane = desk.active_pane();
    assert_eq!(desk.pane_format(&pane, "#{pane_current_path}"), project.to_str().unwrap());
    assert_eq!(expect_sessions(&desk, 1)[0]["project"], json!(project));

    desk.tmux(&["select-window", "-t", "%0"]);
    press(&desk, "r");
    desk.expect(&["2 de 2 · 0,90 $", "abierta", "Intro ir a ella"]);
    desk.keys(&["Enter"]);
    desk.until_true("the jump", || desk.active_pane() == pane);
    assert_eq!((desk.panes().len(), desk.claude_pids().len(), desk.api.requests().len()), (2, 1, requests));
    assert!([&project, &desk.project, &desk.home].iter().all(|folder| !folder.join("hit").exists()));
}

#[test]
fn typing_narrows_the_list_and_a_failure_leaves_it_open() {
    let desk = in_tmux(100, "", "");
    Past::new(1, &desk.root.join("gone"), "the \x1b[31mshop's #{host} cart").says("ok").save(&desk);
    let transcript = Past::new(2, &desk.project, "the blog").says("ok").save(&desk);
    desk.type_line("pw resume");
    desk.expect(&["2 de 2", "› 2026-03-02", "the [31mshop's #{host} cart", "0,82 $"]);

    fs::remove_file(transcript).unwrap();
    desk.keys(&["Enter"]);
    desk.expect(&["su transcripción se ha borrado"]);
    desk.client().type_text("SHOPq");
    desk.expect(&["Buscar: SHOPq", "Ninguna conversación tiene"]);
    desk.keys(&["BSpace"]);
    desk.resize(60);
    desk.expect(&["1 de 2", "› 2026-03-01"]);
    desk.keys(&["Enter"]);
    desk.expect(&["su carpeta ya no existe"]);

    // A paste's line break is no Enter.
    desk.keys(&["C-u"]);
    desk.client().type_text("\x1b[200~the\rblog\r\x1b[201~");
    assert!(!desk.expect(&["Buscar: the blog", "› 2026-03-02"]).contains("borrado"));
    desk.keys(&["Escape"]);
    desk.expect(&["$ pw resume"]);
    assert_eq!(desk.panes(), ["%0"]);
}

#[test]
fn outside_tmux_it_starts_a_session_and_never_a_second_copy() {
    let desk = Desk::new().set_up("");
    let [open, closed] =
        [1, 2].map(|number| Past::new(number, &desk.project, &format!("subject{number}")).says("said before"));
    for past in [&open, &closed] {
        past.save(&desk);
    }
    desk.open_shell(160).claude(&["--resume", &open.id]);
    let terminal = desk.open_shell(160);
    terminal.type_line("pw resume subject1");
    terminal.expect(&["1 de 2", "abierta"]);
    terminal.keys(&["Enter"]);
    terminal.expect(&["ya está abierta, fuera de este tmux"]);

    terminal.keys(&["BSpace", "2"]);
    terminal.expect(&["Buscar: subject2", "› 2026-03-02"]);
    terminal.keys(&["Enter"]);
    terminal.expect(&["● said before", "Contexto: 100.000"]);
    assert_eq!(desk.claude_pids().len(), 2);
}
