//! Several sessions at once.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::harness::{Desk, Gate, StandIn, Step};

const NOTIFY: &str = r#"notify_command = ["sh", "-c", "printf '%s\n' \"$0\" >>\"$HOME/notices\""]"#;

fn notices(desk: &Desk) -> Vec<String> {
    fs::read_to_string(desk.home.join("notices")).unwrap_or_default().lines().map(str::to_owned).collect()
}

#[test]
fn a_session_that_waits_out_of_sight_is_told_listed_first_and_jumped_to() {
    let (desk, asks, ends) = (Desk::new().set_up(NOTIFY), Gate::new(), Gate::new());
    let write = json!({"file_path": desk.project.join("new.txt"), "content": "text"});
    let asking = Step::say("writing").usage(1, 5, 70_000, 0).tool("Write", write).held(&asks);
    desk.api.script("main", [asking, Step::say("written").usage(1, 5, 0, 70_000).held(&ends)]);
    let waiter = desk.start(160, &["--permission-mode", "default"]);
    let its_pane = desk.active_pane();
    desk.type_line("run:main");
    desk.expect_held(&asks);
    desk.tmux(&["new-window"]);
    desk.claude_with_band(&[]);
    let (other_pane, mark) =
        (desk.active_pane(), || desk.tmux(&["display-message", "-p", "-t", &its_pane, "#{@pw_mark}"]));

    asks.open();
    // The limits are the account's, so this session has them before a reply of its own.
    desk.expect(&["La sesión de app te espera: permiso"]);
    desk.expect(&["1 espera", "Contexto: —", "80% usado"]);
    // The wire tells of the wait before Claude Code has written the reply to its transcript.
    desk.until_true("the reply on a card", || desk.sessions().iter().any(|one| one["context"].is_u64()));
    let first = &desk.sessions()[0];
    assert_eq!(
        (&first["pid"], &first["state"], &first["context"]),
        (&json!(waiter), &json!("waiting"), &json!(70_001))
    );
    desk.until_true("the mark, which may wait a second with the other options", || mark() == "◆");
    assert!(desk.pw(&["sessions"]).success().lines().nth(1).unwrap().contains("permiso"));

    desk.keys(&["C-b", "a", "n"]);
    desk.expect(&["Do you want to", "Contexto: 70.001"]);
    assert_eq!(desk.active_pane(), its_pane);
    desk.until_true("the permission to be given", || {
        desk.keys(&["Enter"]);
        ends.is_reached()
    });
    desk.until_true("the mark to go", || mark().is_empty());

    desk.tmux(&["select-window", "-t", &other_pane]);
    desk.expect_gone(&["1 espera", "Contexto: 70.001"]);
    ends.open();
    desk.until_true("the finished turn to be marked", || mark() == "●" && desk.sessions()[0]["unseen"] == true);
    desk.tmux(&["select-window", "-t", &its_pane]);
    desk.until_true("the look to clear the mark", || mark().is_empty());
    desk.until_true("the second notice", || notices(&desk).len() > 1);
    assert_eq!(notices(&desk), ["La sesión de app te espera: permiso", "La sesión de app ha terminado su turno"]);
}

#[test]
fn the_popup_lists_every_session_and_jumps_to_another_tmux_session() {
    let desk = Desk::new().set_up("");
    desk.api.script("main", [Step::say("answer").usage(1, 5, 70_000, 0)]);
    let claude = desk.start(160, &[]);
    let its_pane = desk.active_pane();
    desk.turn(claude, "run:main", "answer");
    desk.tmux(&["new-session", "-d", "-s", "other", ";", "switch-client", "-c", &desk.client().tty(), "-t", "other"]);
    desk.expect_gone(&["Contexto:"]);

    desk.keys(&["C-b", "a", "s"]);
    desk.expect(&["› app", "70.001", "Intro ir"]);
    let mut outside = StandIn::outside(&desk, "elsewhere");
    outside.tell(json!({"type": "state", "state": {"status": "waiting", "waitingFor": "input needed"}}));
    desk.expect(&["elsewhere", "respuesta", "› app"]);

    desk.keys(&["Up", "Enter"]);
    desk.expect(&["no está en este servidor de tmux"]);
    desk.keys(&["Down", "Enter"]);
    desk.until_true("the jump", || desk.active_pane() == its_pane);
    desk.expect(&["Contexto: 70.001", "1 espera"]);
}

#[test]
fn a_limit_that_passes_ninety_percent_is_told_once_for_all_sessions() {
    let desk = Desk::new().set_up(NOTIFY);
    desk.api.script("main", [Step::say("answer").usage(1, 5, 70_000, 0)]);
    let mut other = StandIn::outside(&desk, "other");
    other.week(89);
    let claude = desk.start(160, &[]);
    desk.expect(&["89% usado"]);

    desk.api.set_limit("7d", 0.91, SystemTime::now() + Duration::from_secs(86_400));
    desk.type_line("run:main");
    desk.expect(&["Límite semanal: 91% usado"]);
    desk.expect_status(claude, "idle");
    other.week(92);
    desk.expect(&["Semana:   92% usado"]);

    assert_eq!(notices(&desk).len(), 1);
}

#[test]
fn each_account_has_its_own_limits_and_an_idle_sessions_stale_reading_does_not_win() {
    let desk = Desk::new();
    desk.configure("");
    let week_of = |account: &str| {
        let band =
            desk.output(desk.command("pw").env("CLAUDE_CONFIG_DIR", desk.home.join(account)).arg("band")).success();
        band.lines().nth(1).unwrap().split_whitespace().nth(1).unwrap().to_owned()
    };
    let start = |account: &str, session| {
        StandIn::outside_as(&desk, session, desk.command("pw").env("CLAUDE_CONFIG_DIR", desk.home.join(account)))
    };
    let (mut idle, mut busy, mut foreign) = (start("a", "idle"), start("a", "busy"), start("b", "foreign"));
    idle.week(48);
    foreign.week(15);
    busy.week(61);

    idle.tell(json!({"type": "measure", "reading": {"rateLimits": [{"kind": "seven_day", "percentUsed": 48}]}}));

    assert_eq!(["a", "b", "c"].map(week_of), ["61%", "15%", "—"]);
}
