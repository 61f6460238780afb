//! A model's own weekly limit, which only `/usage` tells.

use std::fs;

use super::{ending_at, expect_in_pane, open_tab, quit};
use crate::harness::Desk;

const USAGE: &str = "Current session: 34% used\nCurrent week (all models): 80% used\nCurrent week (Fable): 12% used";

/// A desk on which `claude -p /usage` runs this shell script, and is counted.
fn answering_usage(script: &str) -> Desk {
    let desk = Desk::new().set_up("model_limits = true");
    let real = desk.root.join("claude");
    fs::rename(desk.bin.join("claude"), &real).unwrap();
    let usage = format!("echo \"$*\" >>\"$HOME/asked\"\n{script}\nexit");
    desk.stub("claude", &format!("if [ \"$2\" = /usage ]; then\n{usage}\nfi\nexec '{}' \"$@\"", real.display()));
    desk.api.script("main", [ending_at(30_000, "an answer")]);
    desk
}

fn times_asked(desk: &Desk) -> usize {
    fs::read_to_string(desk.home.join("asked")).unwrap_or_default().lines().count()
}

#[test]
fn the_week_of_the_model_in_use_is_shown_and_asked_for_once_per_account() {
    let desk = answering_usage(&format!("echo '{USAGE}'"));
    desk.run(&["claude", "-p", "run:main"]).success();
    desk.until_true("the bridge to end", || desk.pw_pids_of("bridge").is_empty());
    assert_eq!(times_asked(&desk), 0);

    desk.start(160, &["--model", "fable"]);
    desk.expect(&["Semana Fable: 12% usado"]);
    expect_in_pane(&desk, &open_tab(&desk, "sesion"), &["Semana 80%", "Semana Fable 12%"]);
    desk.type_line("/model opus");
    desk.expect(&["80% usado"]);
    desk.expect_gone(&["Semana Fable:"]);

    desk.tmux(&["new-window"]);
    let second = desk.claude_with_band(&["--model", "fable"]);
    desk.turn(second, "run:main", "an answer");
    desk.expect(&["Semana Fable: 12% usado", "Contexto: 30.000"]);
    assert_eq!(times_asked(&desk), 1);
}

#[test]
fn a_failing_usage_leaves_the_week_of_all_models() {
    let desk = answering_usage("echo 'no luck' >&2; exit 1");
    let claude = desk.start(160, &["--model", "fable"]);
    desk.until_true("the failure in the log", || desk.log().contains("no luck"));

    desk.turn(claude, "run:main", "an answer");

    let screen = desk.expect(&["80% usado"]);
    assert!(!screen.contains("no luck") && !screen.contains("Semana Fable"), "{screen}");
}

#[test]
fn a_hung_usage_delays_nothing_and_ends_with_the_session() {
    let desk = answering_usage("sleep 600 & echo $! >\"$HOME/hung\"; wait");
    let claude = desk.start(160, &[]);
    let hung: u32 =
        desk.until("/usage to hang", || fs::read_to_string(desk.home.join("hung")).ok()?.trim().parse().ok());

    desk.turn(claude, "run:main", "an answer");
    desk.expect(&["Contexto: 30.000", "80% usado"]);
    assert!(desk.all_pids().contains(&hung));

    quit(&desk, claude);
    desk.until_true("the hung process to end", || !desk.all_pids().contains(&hung));
}

#[test]
fn the_real_usage_command_makes_no_model_call_and_leaves_no_session() {
    let desk = answering_usage("\"$HOME/../claude\" \"$@\"; echo $? >\"$HOME/status\"");
    desk.start(160, &[]);

    desk.until_true("/usage to succeed", || fs::read_to_string(desk.home.join("status")).is_ok_and(|s| s == "0\n"));

    assert_eq!((desk.api.requests().len(), desk.sessions().len(), desk.log()), (0, 1, String::new()));
    assert_eq!(desk.files(desk.state(), "jsonl").len(), 1);
}
