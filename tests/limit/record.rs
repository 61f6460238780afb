//! Weeks that are already on record: transcripts, and readings in the ledger.

use std::collections::BTreeMap;

use pw::model::limits::{Reading, Window};
use pw::model::{DAY, HOUR, MINUTE, Millis};
use pw::os::system::now;
use pw::store::paths::Paths;
use pw::store::readings;
use pw::view::json::instant;
use serde_json::json;

use super::{assert_near, english, figure, limit, points_of};
use crate::harness::Desk;

const OPUS: &str = "claude-opus-5-5";

/// An account at work, a request every ten minutes. A request of `usd` dollars is all output.
struct Account<'d> {
    desk: &'d Desk,
    paths: Paths,
    at: Millis,
    percent: f64,
    resets_at: Millis,
    transcripts: BTreeMap<String, String>,
}

impl<'d> Account<'d> {
    /// Its week began this long ago.
    fn new(desk: &'d Desk, ago: Millis, percent: f64) -> Self {
        let (paths, at) = (desk.paths(), (now() - ago) / HOUR * HOUR);
        Self { desk, paths, at, percent, resets_at: at + 7 * DAY, transcripts: BTreeMap::new() }
    }

    fn read(&mut self, window: Window, percent: f64) {
        readings::add(&self.paths, self.at, &Reading { window, percent, resets_at: Some(self.resets_at) }).unwrap();
    }

    fn read_week(&mut self) -> &mut Self {
        self.read(Window::Week, self.percent.round());
        self
    }

    /// Requests of $1 at Opus's prices, each of which uses this many points and brings a reading.
    fn work(&mut self, session: &str, model: &str, requests: usize, points: f64) -> &mut Self {
        for _ in 0..requests {
            (self.at, self.percent) = (self.at + 10 * MINUTE, self.percent + points);
            let line = json!({
                "type": "assistant", "timestamp": instant(self.at), "cwd": "/home/ana/shop", "sessionId": session,
                "message": {"id": format!("m{}", self.at), "model": model, "usage": {"output_tokens": 50_000}},
            });
            let title =
                json!({"type": "custom-title", "customTitle": format!("About {session}"), "sessionId": session});
            *self.transcripts.entry(session.to_owned()).or_insert_with(|| format!("{title}\n")) += &format!("{line}\n");
            self.read_week();
        }
        self.desk.write(self.paths.claude.join(format!("projects/shop/{session}.jsonl")), &self.transcripts[session]);
        self
    }

    fn elsewhere(&mut self, points: f64) -> &mut Self {
        (self.at, self.percent) = (self.at + 5 * HOUR, self.percent + points);
        self
    }

    fn renew(&mut self) -> &mut Self {
        (self.at, self.percent, self.resets_at) = (self.resets_at, 0.0, self.resets_at + 7 * DAY);
        self.read_week()
    }
}

#[test]
fn an_account_with_no_limits_gets_one_sentence() {
    let desk = english();
    for args in [&["limit"][..], &["limit", "5h", "--ago", "2"]] {
        let said = desk.pw(args).success();
        assert!(said.starts_with("No session with pw has reported a limit") && said.lines().count() == 1, "{said}");
    }
    assert_eq!(desk.pw_json(&["limit", "--json"]), json!({"windows": []}));
}

#[test]
fn a_week_that_began_before_pw_has_rows_a_chart_and_the_week_before() {
    let desk = english();
    let mut account = Account::new(&desk, 11 * DAY, 9.0);
    account.read_week().work("old", OPUS, 60, 0.5).renew();
    account.work("importer", OPUS, 84, 0.5).elsewhere(6.0).work("pricing", OPUS, 18, 0.5);

    let week = limit(&desk, &[]);
    // The readings are rounded to a whole point.
    assert_near(points_of(&week, "importer"), 42.0, 1.0, &week);
    assert_near(points_of(&week, "pricing"), 9.0, 1.0, &week);
    assert_near(figure(&week["elsewhere_points"]), 6.0, 1.0, &week);
    assert_eq!((&week["name"], &week["read_weight"]), (&json!("week"), &json!(null)));
    assert_eq!(week["conversations"][0]["title"], "About importer");
    let earlier = limit(&desk, &["--ago", "1"]);
    assert_eq!((points_of(&earlier, "old"), figure(&earlier["unseen_points"])), (30.0, 9.0));

    let shown = desk.pw(&["limit"]).success();
    for text in ["Week 57% used · renews", "last week ≈$2.00", "100% │", "About importer", "Elsewhere: the web"] {
        assert!(shown.contains(text), "{text} in\n{shown}");
    }
    for columns in [20, 40, 80] {
        let narrow = desk.output(desk.command("pw").arg("limit").env("COLUMNS", columns.to_string())).success();
        assert!(narrow.lines().all(|line| pw::text::width(line) <= columns), "{narrow}");
    }
    assert!(desk.pw(&["limit", "--ago", "2"]).failure().contains("no readings from that far back"));
    assert!(desk.pw(&["limit", "month"]).failure().contains("there are of: week"));
}

#[test]
fn a_conversation_has_the_same_points_in_reports_and_on_the_page() {
    let desk = english();
    let mut account = Account::new(&desk, 10 * DAY, 0.0);
    account.read_week().work("both", OPUS, 20, 0.5).renew();
    account.work("both", OPUS, 30, 0.5).elsewhere(6.0).work("<b>", OPUS, 18, 0.5);

    let [week, earlier] = [limit(&desk, &[]), limit(&desk, &["--ago", "1"])];
    let reported = |flags: &[&str], session: &str| {
        let report = desk.pw_json(&[&["report", "session", "--json"], flags].concat());
        figure(
            &report["sessions"].as_array().unwrap().iter().find(|row| row["sessionId"] == session).unwrap()["points"],
        )
    };
    assert_near(reported(&[], "both"), points_of(&week, "both") + points_of(&earlier, "both"), 1e-3, &week);
    assert_near(reported(&["--since", "5d", "--project", "shop"], "<b>"), points_of(&week, "<b>"), 1e-3, &week);
    let branches = desk.pw_json(&["report", "branch", "--json"]);
    assert_near(figure(&branches["branches"][0]["points"]), reported(&[], "both") + reported(&[], "<b>"), 1e-3, &week);
    assert!(desk.pw(&["report", "session"]).success().contains("Points"));

    let page = desk.pw(&["report", "--html", "-"]).success();
    let section = page.split("<section").find(|section| section.contains("The weekly limit")).unwrap();
    assert!(
        section.contains("About &lt;b&gt;") && section.contains(&format!("{:.1}", points_of(&week, "both"))),
        "{section}"
    );
    assert!(!desk.pw(&["report", "--html", "-", "--project", "shop"]).success().contains("The weekly limit"));
}

#[test]
fn with_little_to_go_on_a_jump_is_not_handed_to_work_that_never_moved_the_limit() {
    let desk = english();
    Account::new(&desk, DAY, 10.0).read_week().work("free", OPUS, 8, 0.0).elsewhere(12.0).work("paid", OPUS, 8, 1.0);
    let week = limit(&desk, &[]);
    assert_near(figure(&week["elsewhere_points"]), 12.0, 2.0, &week);
    assert!(desk.pw(&["limit"]).success().replace('\n', " ").contains("There is little to go on yet"));
}

#[test]
fn a_first_reading_is_no_evidence() {
    let desk = english();
    Account::new(&desk, DAY, 10.0).read_week();
    let said = desk.pw(&["limit"]).success().replace('\n', " ");
    assert!(said.contains("yet (0 of 20 points)"), "{said}");
}

#[test]
fn an_early_renewal_an_overrun_and_a_model_with_no_price_still_add_up() {
    let desk = english();
    let mut account = Account::new(&desk, 4 * DAY, 50.0);
    account.read_week().work("before", OPUS, 10, 1.0);
    account.percent = 2.0;
    account.work("after", OPUS, 30, 3.0).work("local", "some-other-model", 4, 3.0);

    let week = limit(&desk, &[]);
    assert_eq!([&week["used_percent"], &week["fell_from_percent"]].map(figure), [104.0, 60.0]);
    assert_eq!((points_of(&week, "before"), &week["usd_per_point"]), (0.0, &json!(null)));
    assert!(points_of(&week, "local") > 0.0, "{week:#}");
    let shown = desk.pw(&["limit"]).success().replace('\n', " ");
    assert!(shown.contains("fell from 60% ahead of time") && shown.contains("A model has no price"), "{shown}");
    assert_eq!(points_of(&limit(&desk, &["--ago", "1"]), "before"), 10.0);
}

#[test]
fn a_models_own_week_goes_only_to_its_requests() {
    let desk = english();
    let mut account = Account::new(&desk, 2 * DAY, 0.0);
    account.read_week().read(Window::ModelWeek("Fable".into()), 1.0);
    for percent in [3.0, 5.0, 7.0] {
        account.work("plain", OPUS, 1, 1.0).work("fabled", "claude-fable-5-2", 1, 2.0);
        account.read(Window::ModelWeek("Fable".into()), percent);
    }
    let own = limit(&desk, &["FABLE"]);
    assert_eq!((&own["name"], points_of(&own, "plain"), points_of(&own, "fabled")), (&json!("Fable"), 0.0, 6.0));
    assert!(desk.pw(&["limit"]).success().contains("Week of Fable 7% used"));
}

#[test]
fn each_account_has_its_own_points() {
    let desk = english();
    Account::new(&desk, DAY, 0.0).read_week().work("mine", OPUS, 8, 1.0);
    let mut other = Account::new(&desk, DAY, 40.0);
    other.paths.claude = desk.home.join(".config/claude");
    std::fs::create_dir_all(&other.paths.claude).unwrap();
    other.at += MINUTE;
    other.read_week().work("theirs", OPUS, 8, 2.0);

    let week = limit(&desk, &[]);
    assert_eq!((points_of(&week, "mine"), points_of(&week, "theirs")), (8.0, 0.0));
    let mut command = desk.command("pw");
    let theirs = desk.output(command.args(["limit", "-j"]).env("CLAUDE_CONFIG_DIR", &other.paths.claude)).json();
    assert_eq!(points_of(&theirs["windows"][0], "theirs"), 16.0);
}
