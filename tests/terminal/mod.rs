//! pw in tmux: the band, the pane, the keys and the commands.

mod attach;
mod band;
mod band_command;
mod commands;
mod doctor;
mod drag;
mod escaping;
mod footprint;
mod keys;
mod outside_tmux;
mod pane;
mod sessions;
mod setup;
mod side_width;
mod status_line;
mod stray_text;
mod tpm;
mod uninstall;

use std::fs;

use crate::harness::Desk;

/// How each tab begins when it has nothing to show, or a text that only it has.
const AGENTS_TAB: &str = "los subagentes";
const TASKS_TAB: &str = "el plan de Claude";
const ROUTES_TAB: &str = "Tipo de agente";
const SESSION_TAB: &str = "Límites del plan";
/// On the screen whenever the side pane is.
const TABS: &str = "[1 Agentes]";

/// A terminal attached to tmux, with a shell in the pane `%0` and no plugin installed.
fn in_tmux(columns: u16, tmux_conf: &str, settings: &str) -> Desk {
    let desk = Desk::builder().tmux_conf(tmux_conf).build();
    desk.configure(settings);
    desk.open(columns);
    desk
}

#[track_caller]
fn expect_setting(desk: &Desk, line: &str) {
    desk.until_true(&format!("{line:?} in the settings"), || settings(desk).lines().any(|saved| saved == line));
}

fn settings(desk: &Desk) -> String {
    fs::read_to_string(desk.settings_path()).unwrap_or_default()
}

#[track_caller]
fn expect_side_panes(desk: &Desk, count: usize) -> Vec<String> {
    desk.until(&format!("{count} side panes"), || Some(desk.side_panes()).filter(|sides| sides.len() == count))
}

/// The command of a key. The whole table is listed, as tmux 3.7 does not print a single match.
fn bound_to(desk: &Desk, table: &str, key: &str) -> Option<String> {
    desk.tmux(&["list-keys", "-T", table]).lines().find_map(|line| {
        let mut words = line.split_whitespace().skip_while(|word| *word != table).skip(1);
        (words.next()? == key).then(|| words.collect::<Vec<_>>().join(" "))
    })
}

/// Presses a key of pw's table.
fn press(desk: &Desk, key: &str) {
    desk.keys(&["C-b", "a", key]);
}

#[track_caller]
fn assert_one_line(text: &str, holding: &str) {
    assert!(text.lines().count() == 1 && text.contains(holding), "not one line with {holding:?}:\n{text}");
}

/// Puts the real Claude Code under an older number, so that no plugin is installed in it. Returns its quoted path.
fn pass_claude_off_as(desk: &Desk, version: &str) -> String {
    let real = fs::read_link(desk.bin.join("claude")).unwrap();
    let real = shlex::try_quote(real.to_str().unwrap()).unwrap();
    desk.stub("claude", &format!("[ \"$1\" = --version ] && exec echo '{version} (Claude Code)'\nexec {real} \"$@\""));
    real.into_owned()
}
