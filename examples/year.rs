//! Writes a made-up year of work into the folder that it is given, as Claude Code's account, for `scripts/picture-page`.

#[allow(dead_code)]
#[path = "../tests/corpus/dice.rs"]
mod dice;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::{DateTime, Datelike, Days, NaiveTime, TimeDelta, Utc};
use dice::Dice;
use serde_json::{Value, json};

const PROJECTS: [&str; 8] = ["shop", "shop", "shop", "billing", "billing", "parser", "infra", "mobile"];
const VERBS: [&str; 6] = ["Migrate", "Speed up", "Add tests to", "Fix a race in", "Redesign", "Document"];
const THINGS: [&str; 6] =
    ["the checkout", "the CSV importer", "search", "invoice numbering", "the job queue", "sign-in"];
/// Each with the most tokens that its result has.
const TOOLS: [(&str, u64); 9] = [
    ("Read", 20_000),
    ("Read", 12_000),
    ("Bash", 9_000),
    ("Bash", 4_000),
    ("Grep", 3_000),
    ("Edit", 300),
    ("Edit", 300),
    ("WebFetch", 2_000),
    ("mcp__github__get_issue", 6_000),
];
const AGENTS: [(&str, &str); 4] =
    [("Explore", "haiku-4-5"), ("Explore", "sonnet-5-6"), ("general-purpose", "sonnet-5-6"), ("Plan", "opus-5-5")];
const START: u64 = 24_000;
const COMPACTS_AT: u64 = 650_000;

struct Work<'a> {
    cwd: &'a str,
    model: &'a str,
    began: DateTime<Utc>,
    requests: u64,
    is_agent: bool,
}

impl Work<'_> {
    fn lines(&self, dice: &mut Dice) -> Vec<Value> {
        let (mut lines, mut now, mut cached, mut added) = (Vec::new(), self.began, 0, START);
        let lifetime = if self.is_agent { "ephemeral_5m_input_tokens" } else { "ephemeral_1h_input_tokens" };
        for _ in 0..self.requests {
            let is_after_pause = !self.is_agent && dice.one_in(110);
            now +=
                TimeDelta::seconds(if is_after_pause { dice.skewed(3_700, 7_000) } else { dice.skewed(3, 60) } as i64);
            if cached > COMPACTS_AT {
                lines.push(json!({"type": "system", "subtype": "compact_boundary", "timestamp": now.to_rfc3339()}));
                (cached, added) = (0, START);
            }
            let read = if is_after_pause || dice.one_in(500) { 0 } else { cached };
            let (id, (tool, most), output) = (dice.roll(), dice.pick(&TOOLS), dice.skewed(80, 2_500));
            let write = cached + added - read;
            let usage = json!({
                "input_tokens": 3,
                "output_tokens": output,
                "cache_read_input_tokens": read,
                "cache_creation_input_tokens": write,
                "cache_creation": {lifetime: write},
            });
            let call = json!([{"type": "tool_use", "id": format!("toolu_{id}"), "name": tool, "input": {}}]);
            let reply = json!({"id": format!("msg_{id}"), "model": format!("claude-{}", self.model), "content": call, "usage": usage});
            let result =
                json!({"content": [{"type": "tool_result", "tool_use_id": format!("toolu_{id}"), "content": "ok"}]});
            for (kind, message) in [("assistant", reply), ("user", result)] {
                lines.push(json!({"type": kind, "timestamp": now.to_rfc3339(), "cwd": self.cwd, "message": message}));
            }
            (cached, added) = (cached + added, output + dice.skewed(most / 30, most));
        }
        lines
    }
}

fn save(path: &Path, lines: &[Value]) -> Result<()> {
    fs::create_dir_all(path.parent().context("a file has a folder")?)?;
    Ok(fs::write(path, lines.iter().map(|line| line.to_string() + "\n").collect::<String>())?)
}

fn conversation(projects: &Path, began: DateTime<Utc>, model: &str, dice: &mut Dice) -> Result<()> {
    let cwd = &format!("/home/ana/{}", dice.pick(&PROJECTS));
    let path = projects.join(cwd.replace('/', "-")).join(dice.uuid());
    let mut lines = Work { cwd, model, began, requests: dice.skewed(25, 190), is_agent: false }.lines(dice);
    let (verb, thing) = (dice.pick(&VERBS), dice.pick(&THINGS));
    let branch = thing.trim_start_matches("the ").replace(' ', "-").to_lowercase();
    for line in &mut lines {
        line["gitBranch"] = json!(branch);
    }
    lines.push(json!({"type": "ai-title", "aiTitle": format!("{verb} {thing}")}));
    save(&path.with_extension("jsonl"), &lines)?;
    for _ in 0..dice.below(3) {
        let ((kind, model), path) = (dice.pick(&AGENTS), path.join(format!("subagents/agent-a{:x}", dice.roll())));
        let work = Work { cwd, model, began, requests: dice.skewed(8, 60), is_agent: true };
        save(&path.with_extension("jsonl"), &work.lines(dice))?;
        save(&path.with_extension("meta.json"), &[json!({"agentType": kind})])?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let projects = PathBuf::from(std::env::args_os().nth(1).context("name a folder")?).join("projects");
    let (mut dice, today) = (Dice::new(1), Utc::now().date_naive());
    let first =
        today.with_day(1).and_then(|day| day.checked_sub_months(chrono::Months::new(11))).context("no such day")?;
    for (day, index) in first.iter_days().take_while(|day| *day + Days::new(1) <= today).zip(0..) {
        let is_weekend = day.weekday().num_days_from_monday() > 4;
        let is_free = (215..231).contains(&index) || (is_weekend && !dice.one_in(6));
        for _ in 0..if is_free { 0 } else { 1 + dice.below(2 + index / 90) } {
            let newest = ["opus-4-7", "opus-5", "opus-5-5"][((index + dice.below(40)) / 135).min(2) as usize];
            let began = day.and_time(NaiveTime::MIN).and_utc() + TimeDelta::minutes(480 + dice.below(480) as i64);
            conversation(&projects, began, if dice.one_in(5) { "sonnet-5-6" } else { newest }, &mut dice)?;
        }
    }
    Ok(())
}
