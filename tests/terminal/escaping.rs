//! Text from users, models and paths stays text in tmux.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

use super::*;
use crate::harness::StandIn;

/// What means something to tmux's parser, its formats, its styles, strftime or a shell.
const PIECES: [&str; 26] = [
    "#", "##", "#(", "#{", "#[", "#S", "#,", "#{pid}", "#[bold]", "#(>made)", ")", "}", "]", "[", ",", ";", "\\", "\"",
    "'", "$HOME", "~", "%", "%H", "-", "é", "漢",
];

fn seeded_texts(count: usize, most_pieces: usize) -> Vec<String> {
    let text = prop::collection::vec(prop::sample::select(&PIECES[..]), 1..=most_pieces).prop_map(|all| all.concat());
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| text.new_tree(&mut runner).unwrap().current()).collect()
}

#[test]
fn any_project_name_is_the_bands_label_as_it_is() {
    let desk = in_tmux(160, "", "");
    desk.new_window();
    let names = seeded_texts(40, 3).into_iter().filter(|name| name.chars().count() < 10);
    for name in names.chain(["#(>made)".to_owned()]) {
        let mut session = StandIn::start(&desk, "%0", &name, 111_000);
        desk.expect(&[&format!("\n{name} ▸ Contexto: 111.000")]);
        session.begin_another_conversation();
        session.end();
        fs::remove_dir_all(desk.state()).unwrap();
    }
    assert!(!desk.project.join("made").exists());
}

#[test]
fn any_text_is_a_message_as_it_is() {
    let desk = in_tmux(200, "", "");
    desk.pw_in("%0", &["tmux", "wire"]).success();
    for text in seeded_texts(40, 10) {
        desk.tmux(&["set", "-g", "@pw_from", "%0 "]);
        desk.pw_in("%0", &["tmux", "slash", "agentes", "--", &text]).success();
        desk.expect(&[&format!("pw: no entiendo «{text}»; valen")]);
    }
    assert!(!desk.project.join("made").exists());
}

#[test]
fn any_argument_reaches_claude_code_as_it_is() {
    let desk = Desk::new();
    let mut words = seeded_texts(200, 5);
    words.extend([";", "a;", "\\;", "", "{", "}", "%if", "a b\n\tc", "X=1"].map(str::to_owned));
    desk.stub("claude", "[ \"$1\" = --version ] && exec echo 1.0.0\nprintf '%s\\0' \"$@\" >draft && mv draft got");
    desk.stub("start", &format!("exec pw attach -- {}", shlex::try_join(words.iter().map(String::as_str)).unwrap()));
    desk.open_shell(120);
    desk.type_line("start");
    let got = desk.until("the arguments", || fs::read_to_string(desk.project.join("got")).ok());
    assert_eq!(got.split_terminator('\0').collect::<Vec<_>>(), words);
    assert!(!desk.project.join("made").exists());
}

#[test]
fn a_folder_and_a_step_stay_text_in_notices_the_pane_and_the_list() {
    const NAME: &str = "#(touch made)#[bg=red]#{pid};%H\"'";
    let desk = in_tmux(200, "", "");
    let mut session = StandIn::start(&desk, "%0", NAME, 111_000);
    let steps = json!([{"title": NAME, "status": "in_progress"}]);
    session.tell(json!({"type": "plan", "call": {"tool_use_id": "plan", "steps": steps}}));
    press(&desk, "2");
    desk.expect(&[&format!("● {NAME}")]);

    desk.new_window();
    desk.expect(&["#(touch mad… ▸ Contexto: 111.000"]);
    session.wait_for_the_user();
    desk.expect(&[&format!("pw: La sesión de {NAME} te espera")]);
    press(&desk, "s");
    desk.expect(&["espera: permiso", "#(touch made)#["]);
    assert!(!desk.project.join("made").exists() && !desk.home.join("made").exists());
}
