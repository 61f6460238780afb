//! `pw uninstall`

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::*;
use crate::harness::{Signal, StandIn, Step};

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
    expect_side_panes(&desk, 1);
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

#[test]
fn after_a_purge_an_open_session_has_its_own_settings_and_records_nothing() {
    let desk = Desk::builder().env("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "900000").build().set_up("threshold = 300_000");
    let ask = Step::say("looking").tool("Bash", json!({"command": "echo window=$CLAUDE_CODE_AUTO_COMPACT_WINDOW."}));
    desk.api.script("before", [ask.clone(), Step::say("before done")]);
    desk.api.script("after", [ask, Step::say("after done")]);
    let claude = desk.start(160, &["--allowedTools", "Bash"]);
    desk.turn(claude, "run:before", "before done");

    desk.pw(&["uninstall", "--purge"]).success();
    desk.turn(claude, "run:after", "after done");
    desk.type_line("/exit");
    desk.until_true("all to end", || desk.claude_pids().is_empty() && desk.pw_pids().is_empty());
    let transcript = fs::read_to_string(&desk.transcripts()[0]).unwrap();
    assert!(transcript.contains("window=333000.") && transcript.contains("window=900000."));
    assert!(!desk.state().exists() && !desk.settings_path().parent().unwrap().exists());
}

#[test]
fn a_stopped_tmux_server_is_named_and_can_be_undone_later() {
    let desk = in_tmux(120, "", "");
    let before = configuration(&desk, "default");
    desk.pw_in("%0", &["tmux", "wire"]).success();
    let [server, socket] = ["#{pid}", "#{socket_path}"].map(|format| desk.pane_format("%0", format));
    desk.signal(server.parse().unwrap(), Signal::STOP);
    assert_one_line(&desk.pw(&["uninstall", "--purge"]).failure(), &format!("sigue en el servidor de tmux {socket}"));

    desk.signal(server.parse().unwrap(), Signal::CONT);
    desk.pw_in("%0", &["uninstall", "--purge"]).success();
    assert_eq!(configuration(&desk, "default"), before);
}

#[test]
fn a_purge_undoes_every_account_that_it_can_find_and_keeps_the_plugin_of_the_rest() {
    let desk = Desk::new().set_up("");
    let folders = [desk.root.join("noted"), desk.home.join(".claude-work"), desk.root.join("unknown")];
    let run_as = |folder: &Path, argv: &[&str]| {
        desk.output(desk.command(argv[0]).args(&argv[1..]).env("CLAUDE_CONFIG_DIR", folder))
    };
    let plugins = |folder: &Path| run_as(folder, &["claude", "plugin", "list", "--json"]).success();
    for folder in &folders {
        run_as(folder, &["pw", "setup"]).success();
    }
    // As earlier releases left them.
    for marketplace in fs::read_dir(desk.state().join("marketplaces")).unwrap() {
        let note = marketplace.unwrap().path().join("account");
        if !fs::read_to_string(&note).unwrap().ends_with("noted") {
            fs::remove_file(note).unwrap();
        }
    }
    assert_eq!(desk.pw(&["uninstall"]).success().matches("conserva el plugin").count(), 3);

    assert_one_line(&desk.pw(&["uninstall", "--purge"]).failure(), "el plugin sigue en otra cuenta");
    let listed = folders.each_ref().map(|folder| plugins(folder));
    assert_eq!(listed.each_ref().map(|list| list.contains("pw@plugin-work")), [false, false, true]);
    assert!(!listed[2].contains("error"), "{}", listed[2]);
    run_as(&folders[2], &["pw", "uninstall", "--purge"]).success();
    assert!(!desk.state().exists());
}
