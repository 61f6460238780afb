//! `pw uninstall`

use std::collections::BTreeSet;

use super::*;
use crate::harness::StandIn;

const OWN: &str = "set -g mouse on\nset -g automatic-rename off\nbind g display-message mine\n\
                   set-hook -g session-created 'set -g @made 1'\nset -s command-alias[50] 'mine=list-panes'";

/// Everything of a server's that pw could leave changed, a line for each.
fn configuration(desk: &Desk, server: &str) -> BTreeSet<String> {
    let tmux = |args: &[&str]| desk.run(&[&["tmux", "-L", server], args].concat()).success();
    let whole =
        ["show -s", "show -g", "show -gw", "show-hooks -g", "show-hooks -gw", "list-keys", "showenv -g", "showenv -gh"];
    let mut commands = whole.map(str::to_owned).to_vec();
    for pane in tmux(&["list-panes", "-a", "-F", "#{pane_id}"]).lines() {
        commands.extend(["show", "show -w", "show -p", "showenv"].map(|command| format!("{command} -t {pane}")));
    }
    let lines = |command: &String| -> Vec<String> {
        let printed = tmux(&command.split(' ').collect::<Vec<_>>());
        printed.lines().map(|line| format!("{command}: {line}")).collect()
    };
    commands.iter().flat_map(lines).collect()
}

#[test]
fn every_server_is_left_as_it_was_with_sessions_still_running() {
    let desk = in_tmux(160, OWN, "").set_up("");
    desk.tmux(&["set", "-t", "main", "status", "2"]);
    desk.run(&["tmux", "-L", "other", "new-session", "-d"]).success();
    let (ended, prepared) = (desk.new_window(), desk.new_window());
    desk.tmux(&["select-window", "-t", "%0"]);
    let both = || ["default", "other"].map(|server| configuration(&desk, server));
    let before = both();

    let mut first = StandIn::start(&desk, &ended, "app", 1_000);
    first.spawn("primero");
    first.end();
    desk.pw_in(&prepared, &["attach"]).success();
    let mut here = StandIn::start(&desk, "%0", "app", 111_000);
    let mut there = StandIn::on_server(&desk, "other", "%0", "app", 222_000);
    desk.tmux_prompt("/agentes");
    desk.expect(&[TABS, "Contexto: 111.000"]);
    desk.until_true("the command's window to close", || desk.panes().len() == 6);

    let said = desk.pw(&["uninstall"]).success();
    assert_eq!(said.matches("Quitado del servidor de tmux").count(), 2, "{said}");
    assert!(said.contains("Plugin quitado") && said.contains("--purge"), "{said}");
    here.spawn("segundo");
    there.measure(333_000, 1_000_000, 650_000);
    for (before, after) in before.iter().zip(both()) {
        assert_eq!(before.symmetric_difference(&after).collect::<Vec<_>>(), Vec::<&String>::new());
    }
    for list in [&["claude", "plugin", "list", "--json"][..], &["claude", "plugin", "marketplace", "list", "--json"]] {
        assert!(!desk.run(list).success().contains("plugin-work"));
    }
    assert!(desk.settings_path().exists() && desk.state().exists());
}

#[test]
fn purging_ends_a_follower_and_leaves_no_file_of_pws() {
    let desk = in_tmux(160, "", "");
    desk.claude(&[]);
    pass_claude_off_as(&desk, "2.1.100");
    desk.pw_in("%0", &["attach"]).success();
    desk.expect(&["solo lectura", TABS]);

    assert!(desk.pw(&["uninstall", "--purge"]).success().contains("Borrados"));
    desk.until_true("pw to end", || desk.pw_pids().is_empty());
    desk.expect_last_rows(&["[main] "]);
    assert!(!desk.state().exists() && !desk.settings_path().parent().unwrap().exists());
    assert!(desk.pw(&["uninstall", "--purge"]).success().contains("no estaba instalado"));
}

#[test]
fn with_claude_code_gone_the_rest_is_still_removed() {
    let desk = Desk::builder().without("claude").build();
    desk.configure("");
    desk.start_tmux(120);
    desk.pw_in("%0", &["tmux", "wire"]).success();
    let outcome = desk.pw(&["uninstall", "--purge"]);
    assert!(outcome.stdout.contains("Quitado del servidor") && outcome.stdout.contains("Borrados"), "{outcome:?}");
    assert_one_line(&outcome.failure(), "no encuentro Claude Code");
    assert!(!desk.state().exists());
}
