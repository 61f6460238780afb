//! The same work lived twice with the real host, with a change and without, and billed by its real size. What pw claims
//! to have saved must be within a fifth of the difference between the two bills.

use std::fs;

use serde_json::{Value, json};

use super::life::price;
use super::work::{HOUR, MINUTE};
use super::{advise, english, usd};
use crate::harness::{AFTER_COMPACTION, COMPACTION, Desk, Request, Step, poll};

const QUIET: &str = "auto_open = false\n";
const BREAKS: &str = "[saving]\nbreak_at = 100_000\nbreak_after_seconds = 2\n";

fn metered(desk: Desk, settings: &str) -> Desk {
    let desk = desk.set_up(&format!("{QUIET}{settings}"));
    desk.api.bill_by_size();
    desk
}

#[track_caller]
fn turn(desk: &Desk, claude: u32, name: &str, steps: impl IntoIterator<Item = Step>) {
    let end = format!("{name} done");
    desk.api.script(name, steps.into_iter().chain([Step::say(&end)]));
    desk.api.script(AFTER_COMPACTION, [Step::say(&end)]);
    desk.turn(claude, &format!("run:{name}"), &end);
}

fn small_steps(desk: &Desk, count: usize) -> Vec<Step> {
    (0..count).map(|_| desk.filling(200)).collect()
}

fn wait_for_the_break(desk: &Desk, claude: u32) {
    desk.expect_requests(COMPACTION, 1);
    desk.shown(&desk.session_id(claude), |shown| shown["compactions"][0].is_object());
    desk.expect_status(claude, "idle");
}

fn bill(desk: &Desk) -> f64 {
    let cost = |request: &Request| {
        let usage = request.usage;
        let lifetime = if request.body.contains("\"ttl\":\"1h\"") { HOUR } else { 5 * MINUTE };
        price(&request.model, [usage.input, usage.output, usage.cache_write, usage.cache_read], lifetime)
    };
    desk.api.requests().iter().map(cost).sum()
}

/// Lives the work both ways, checks the claim, and returns the desk with the change and the true saving.
#[track_caller]
fn assert_claim_is_true(name: &str, live: impl Fn(bool) -> Desk) -> (Desk, f64) {
    let unchanged = live(false);
    let (without, nothing) = (bill(&unchanged), advise(&unchanged));
    assert_eq!((&nothing["saved_usd"], &nothing["results"]), (&json!(0.0), &json!([])));
    drop(unchanged);

    let desk = live(true);
    let truth = without - bill(&desk);
    let mut advice = Value::Null;
    // A reply reaches its transcript a moment after the screen.
    let is_close = poll(|| {
        advice = advise(&desk);
        ((usd(&advice["saved_usd"]) - truth).abs() <= truth.abs() / 5.0).then_some(())
    });
    println!("{name}: claimed {}, truly {truth:.4} of {without:.4}", advice["saved_usd"]);
    assert!(is_close.is_some(), "truly {truth}\n{:#}\n{:#}", advice["results"], advice["assumptions"]);
    assert_eq!(advice["results"][0]["names"], json!([name]));
    (desk, truth)
}

#[test]
fn breaks_save_what_is_claimed_and_tab_4_shows_it() {
    let (desk, truth) = assert_claim_is_true("breaks", |is_changed| {
        let desk = metered(english(), if is_changed { BREAKS } else { "" });
        let claude = desk.start(160, &[]);
        turn(&desk, claude, "load", [desk.filling(200_000), desk.filling(200)]);
        if is_changed {
            wait_for_the_break(&desk, claude);
        }
        turn(&desk, claude, "work", small_steps(&desk, 20));
        desk
    });
    assert!(truth > 0.3, "{truth}");
    // The pane works the figure out by itself.
    let shared = desk.files(desk.state().join("shared"), "json");
    shared
        .iter()
        .filter(|path| path.to_string_lossy().contains("saving-"))
        .for_each(|path| fs::remove_file(path).unwrap());
    desk.type_line("/pw session");
    desk.expect(&["Your changes of settings", "Saved", "in 30 days"]);
}

#[test]
fn the_threshold_saves_what_is_claimed() {
    let (_, truth) = assert_claim_is_true("threshold", |is_changed| {
        let desk = metered(english(), if is_changed { "threshold = 200000" } else { "" });
        let claude = desk.start(160, &[]);
        turn(&desk, claude, "load", (0..6).map(|_| desk.filling(26_000)));
        turn(&desk, claude, "more", [desk.filling(32_000)]);
        turn(&desk, claude, "work", small_steps(&desk, 30));
        assert_eq!(desk.api.requests_for(COMPACTION).len(), usize::from(is_changed));
        desk
    });
    assert!(truth > 0.3, "{truth}");
}

#[test]
fn a_route_saves_what_is_claimed() {
    let (_, truth) = assert_claim_is_true("routes", |is_changed| {
        let route = "[routes]\ngeneral-purpose = { model = \"sonnet\" }";
        let desk = metered(english(), if is_changed { route } else { "" });
        let claude = desk.start(160, &[]);
        desk.api.script("helper", (0..20).map(|_| desk.filling(1000)).chain([Step::say("helped")]));
        turn(&desk, claude, "main", [Step::default().agent("general-purpose", "help", "helper")]);
        desk.expect_in_transcript("helped");
        desk.expect_requests("main", 3);
        desk.expect_status(claude, "idle");
        desk
    });
    assert!(truth > 0.2, "{truth}");
}

#[test]
#[cfg(target_os = "linux")]
fn fitted_tools_save_what_is_claimed_with_a_load_counted() {
    let (desk, truth) = assert_claim_is_true("tools", |is_changed| {
        let builder = Desk::builder().env("PW_LANG", "en").env("ENABLE_TOOL_SEARCH", "true");
        let desk = metered(builder.build().with_movable_clock(), "");
        let claude = desk.start(160, &[]);
        let session = desk.session_id(claude);
        turn(&desk, claude, "earlier", []);
        desk.copy_to_earlier_days(&session, 12);
        // Both find the cache cold, as the first conversation of a day does.
        desk.skip_time(std::time::Duration::from_hours(2));
        if is_changed {
            desk.configure(&format!("{QUIET}[saving]\nfit_tools = true"));
            desk.pw(&["bridge", "--tools"]).success();
        }
        desk.type_line("/clear");
        desk.until_true("a new conversation", || desk.session_id(claude) != session);
        let load = is_changed.then(|| Step::default().tool("ToolSearch", json!({"query": "select:ListAgents"})));
        let call = Step::default().tool("ListAgents", json!({}));
        turn(&desk, claude, "work", load.into_iter().chain([call]).chain(small_steps(&desk, 20)));
        desk
    });
    assert!(truth > 0.02, "{truth}");
    assert_eq!(advise(&desk)["results"][0]["counted"]["tools_loaded"], 1);
}

#[test]
fn breaks_after_which_everything_is_read_again_are_a_loss_with_the_way_back() {
    let (desk, truth) = assert_claim_is_true("breaks", |is_changed| {
        let desk = metered(english(), if is_changed { BREAKS } else { "" });
        let claude = desk.start(160, &[]);
        let read = |number: usize| {
            let line = format!("{}{number}\n", "word ".repeat(30));
            let path = desk.write(desk.project.join(format!("large-{number}.txt")), line.repeat(250));
            Step::default().tool("Read", json!({"file_path": path}))
        };
        let reads: Vec<Step> = (0..12).map(read).collect();
        turn(&desk, claude, "load", reads.clone());
        if is_changed {
            wait_for_the_break(&desk, claude);
        }
        let again = if is_changed { reads } else { Vec::new() };
        turn(&desk, claude, "work", again.into_iter().chain(small_steps(&desk, 8)));
        if is_changed {
            desk.expect_requests(COMPACTION, 2);
        }
        desk
    });
    assert!(truth < -0.5, "{truth}");
    let said = desk.pw(&["advise"]).success();
    assert!(["Lost ≈$", "files read again $", "break_at = 0"].iter().all(|text| said.contains(text)), "{said}");
}
