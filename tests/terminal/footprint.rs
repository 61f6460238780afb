//! What a session's updates do to the rest of the user's tmux.

use super::*;
use crate::harness::StandIn;

/// The commands that tmux runs for a change, which ends with this text on the screen.
fn commands_for(desk: &Desk, change: impl FnOnce(), shows: &str) -> Vec<String> {
    desk.tmux(&["set-buffer", "start of the change"]);
    change();
    desk.expect(&[shows]);
    let shown = desk.tmux(&["show-messages"]);
    let newest_first = shown.lines().filter_map(|line| Some(line.split_once("command: ")?.1.to_owned()));
    newest_first.take_while(|command| !command.contains("start of the change")).collect()
}

#[test]
fn a_change_to_the_rows_alone_sets_no_option_and_a_figure_asks_tmux_nothing() {
    let desk = in_tmux(120, "set -g status-right '<#{@pw_context}>'", "");
    let mut session = StandIn::start(&desk, "%0", "app", 111_000);
    desk.expect(&["<111.000>", "░┃░░░░░░░░░░░░░ "]);
    desk.tmux(&["select-pane", "-d", "-t", "%0"]);

    let commands = commands_for(&desk, || session.measure(111_000, 1_000_000, 900_000), "░┃░░░ ");
    assert!(!commands.iter().any(|command| command.starts_with("set-option")), "{commands:#?}");
    assert!(commands.iter().any(|command| command.starts_with("select-pane")), "{commands:#?}");
    assert_eq!(desk.pane_format("%0", "#{pane_input_off}"), "1");

    let commands = commands_for(&desk, || session.measure(222_000, 1_000_000, 900_000), "<222.000>");
    let is_query =
        |command: &&String| ["show-options", "list-keys", "list-panes"].iter().any(|q| command.starts_with(q));
    assert_eq!(commands.iter().find(is_query), None);
    assert!(commands.iter().all(|command| !command.contains("@pw_week")), "{commands:#?}");
    assert_eq!(desk.tmux(&["show-options", "-pv", "-t", "%0", "@pw_context"]), "222.000");

    session.end();
    desk.until_true("the rows to go", || !desk.tmux(&["show-environment", "-gh"]).contains("PW_"));
}

#[test]
fn grouped_sessions_and_linked_windows_have_the_current_figures() {
    let desk = in_tmux(140, "set -g status-right '<#{@pw_context}>'", "");
    let mut session = StandIn::start(&desk, "%0", "app", 111_000);
    desk.expect(&["<111.000>"]);
    desk.new_window();
    desk.tmux(&["new-session", "-d", "-s", "twin", "-t", "main", ";", "select-window", "-t", "twin:1"]);
    desk.tmux(&["new-session", "-d", "-s", "other", ";", "link-window", "-d", "-s", "main:0", "-t", "other:7"]);
    let clients = [desk.client(), desk.attach("twin", 140), desk.attach("other", 140)];
    for context in [222, 333] {
        session.measure(context * 1000, 1_000_000, 650_000);
        for client in &clients {
            client.expect(&[&format!("<{context}.000>"), &format!("app ▸ Contexto: {context}.000")]);
        }
    }
    desk.tmux(&["unlink-window", "-t", "other:7", ";", "kill-session", "-t", "twin"]);
    session.measure(444_000, 1_000_000, 650_000);
    clients[0].expect(&["<444.000>"]);
    assert!(clients[2].expect_last_rows(&["[other] "]).contains("<>"));
    assert_eq!(desk.log(), "");
}

#[test]
fn a_press_that_the_user_has_bound_stays_theirs() {
    let desk = in_tmux(120, "bind -n MouseDown1StatusDefault display-message mine", "");
    let _session = StandIn::start(&desk, "%0", "app", 111_000);
    desk.expect(&["Contexto: 111.000"]);
    assert_eq!(bound_to(&desk, "root", "MouseDown1StatusDefault").unwrap(), "display-message mine");
}
