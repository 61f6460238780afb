//! Economy, with the real host and a clock that is moved past the renewal.

use std::fs;
use std::time::{Duration, SystemTime};

use super::budget::{NOTIFY, notices};
use super::{ending_at, quit};
use crate::harness::{Desk, Step};

/// Has the session launch an Explore and a general-purpose agent, and returns their models' families.
fn families(desk: &Desk, name: &str, run: impl FnOnce(&str)) -> [String; 2] {
    let scripts = ["explore", "general"].map(|kind| format!("{name}-{kind}"));
    let launch = Step::default().agent("Explore", "look", &scripts[0]).agent("general-purpose", "work", &scripts[1]);
    desk.api.script(name, [launch, Step::say("launched")]);
    scripts.iter().for_each(|script| desk.api.script(script, [Step::say("done")]));
    run(&format!("run:{name}"));
    assert_eq!(desk.expect_requests(name, 1)[0].model, "claude-opus-5-5");
    scripts.map(|script| desk.expect_requests(&script, 1)[0].model.split('-').nth(1).unwrap().to_owned())
}

#[test]
fn economy_holds_in_every_session_of_one_account_until_the_week_renews() {
    let settings = format!(
        "auto_open = false\n{NOTIFY}\n[routes]\ngeneral-purpose = 'haiku'\n[budget]\neconomy_at = 85\n[economy]\nthreshold = 300_000"
    );
    let desk = Desk::new().with_movable_clock().set_up(&settings);
    let other_account = |program: &str, args: &[&str]| {
        desk.output(desk.command(program).env("CLAUDE_CONFIG_DIR", desk.home.join("other")).args(args)).success()
    };
    other_account("pw", &["setup"]);
    let saved = fs::read(desk.settings_path()).unwrap();
    let claude = desk.start(200, &[]);
    let in_pane = |name| {
        let found = families(&desk, name, |prompt| desk.type_line(prompt));
        desk.expect_status(claude, "idle");
        found
    };
    let unattended = |name| families(&desk, name, |prompt| _ = desk.run(&["claude", "-p", prompt]).success());
    assert_eq!(in_pane("before"), ["opus", "haiku"]);

    desk.api.set_limit("7d", 0.90, SystemTime::now() + Duration::from_hours(72));
    desk.api.script("more", [ending_at(30_000, "more done")]);
    desk.turn(claude, "run:more", "more done");
    desk.expect(&["Ahorro: sí (semana al 90%)"]);
    desk.until_true("economy's threshold", || desk.sessions()[0]["compacts_at"] == 300_000);
    desk.api.remove_limits();

    assert_eq!([in_pane("during"), unattended("beside")], [["haiku", "haiku"], ["haiku", "haiku"]]);
    assert_eq!(families(&desk, "foreign", |prompt| _ = other_account("claude", &["-p", prompt])), ["opus", "haiku"]);
    assert_eq!((fs::read(desk.settings_path()).unwrap(), notices(&desk, "Ahorro: sí")), (saved, 1));

    quit(&desk, claude);
    desk.skip_time(Duration::from_hours(73));
    assert_eq!(unattended("renewed"), ["opus", "haiku"]);
    assert_eq!(desk.pw_json(&["budget", "--json"])["economy"]["is_on"], false);
}
