//! A seeded month of work: what was asked, read and written, and when. None of it depends on a setting.

use crate::corpus::dice::Dice;

pub const MINUTE: i64 = 60_000;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
pub const OPUS: &str = "claude-opus-5-5";
pub const SONNET: &str = "claude-sonnet-5-6";

#[derive(Clone)]
pub struct Call {
    pub at: i64,
    pub model: &'static str,
    /// The prompt or the tools' results before it.
    pub added: u64,
    pub output: u64,
    pub ends_turn: bool,
    /// An MCP server was connected just before it.
    pub tools_changed: bool,
    /// The user typed `/compact` just before it.
    pub after_manual_compaction: bool,
}

pub struct Job {
    pub session: String,
    pub project: &'static str,
    /// An agent's id and type.
    pub agent: Option<(String, &'static str)>,
    pub start: u64,
    pub calls: Vec<Call>,
}

/// How someone works. Of every hundred pauses between turns, so many are of each kind, and the rest are short.
#[derive(Clone, Copy)]
pub struct Person {
    pub conversations: u64,
    pub most_turns: u64,
    pub coffee_breaks: u64,
    pub meetings: u64,
    pub nights: u64,
    /// Their main threads read and write so little that no compaction pays.
    pub is_light: bool,
}

pub const MARATHONER: Person =
    Person { conversations: 16, most_turns: 64, coffee_breaks: 14, meetings: 4, nights: 2, is_light: false };
/// Comes back to the same conversations after an hour or three, many times a day.
pub const JUGGLER: Person =
    Person { conversations: 20, most_turns: 28, coffee_breaks: 15, meetings: 30, nights: 1, is_light: false };
/// Never stops for three minutes.
pub const TIRELESS: Person =
    Person { conversations: 10, most_turns: 64, coffee_breaks: 0, meetings: 0, nights: 0, is_light: false };
pub const SPRINTER: Person =
    Person { conversations: 20, most_turns: 24, coffee_breaks: 0, meetings: 0, nights: 0, is_light: false };

pub fn month(person: Person, seed: u64, now: i64) -> Vec<Job> {
    let (mut dice, mut jobs) = (Dice::new(seed), Vec::new());
    for _ in 0..person.conversations {
        let (session, (project, start)) = (dice.uuid(), dice.pick(&[("/w/shop", 27_000), ("/w/api", 41_000)]));
        let mut at = now - 29 * DAY + dice.below(22 * DAY as u64) as i64;
        let (mut model, mut calls) = (if dice.one_in(6) { SONNET } else { OPUS }, Vec::new());
        for turn in 0..2 + dice.below(person.most_turns) {
            let after_manual_compaction = turn > 8 && dice.one_in(120);
            if dice.one_in(90) {
                model = if model == OPUS { SONNET } else { OPUS };
            }
            let length = dice.skewed(1, 20);
            for step in 0..length {
                let added = if step == 0 { dice.skewed(20, 600) } else { dice.skewed(200, 20_000) };
                let (ends_turn, after_manual_compaction) = (step + 1 == length, after_manual_compaction && step == 0);
                let (output, tools_changed) = (dice.skewed(80, 3000), dice.one_in(250));
                let [added, output] = [added, output].map(|tokens| if person.is_light { tokens / 25 } else { tokens });
                calls.push(Call { at, model, added, output, ends_turn, tools_changed, after_manual_compaction });
                at += if dice.one_in(60) { 7 * MINUTE } else { 4000 + dice.below(50_000) as i64 };
            }
            if dice.one_in(10) {
                jobs.push(agent(&mut dice, &session, project, model, at));
            }
            at += pause(&mut dice, person);
        }
        calls.retain(|call| call.at < now - MINUTE);
        jobs.push(Job { session, project, agent: None, start: start + dice.below(2000), calls });
    }
    jobs
}

fn pause(dice: &mut Dice, Person { coffee_breaks, meetings, nights, .. }: Person) -> i64 {
    let (least, spread) = match dice.below(100) {
        roll if roll < nights => (9 * HOUR, 12 * HOUR),
        roll if roll < nights + meetings => (50 * MINUTE, 2 * HOUR),
        roll if roll < nights + meetings + coffee_breaks => (4 * MINUTE, 35 * MINUTE),
        _ if coffee_breaks + meetings + nights == 0 => (10_000, MINUTE),
        _ => (10_000, 3 * MINUTE),
    };
    least + dice.below(spread as u64) as i64
}

fn agent(dice: &mut Dice, session: &str, project: &'static str, model: &'static str, mut at: i64) -> Job {
    let (id, kind) = (format!("a{:016x}", dice.roll()), dice.pick(&["Explore", "Explore", "general-purpose"]));
    let length = 5 + dice.below(20);
    let call = |step| {
        at += if dice.one_in(25) { 8 * MINUTE } else { 3000 + dice.below(20_000) as i64 };
        let (added, output, ends_turn) = (dice.skewed(400, 20_000), dice.skewed(80, 1500), step + 1 == length);
        Call { at, model, added, output, ends_turn, tools_changed: false, after_manual_compaction: false }
    };
    let calls = (0..length).map(call).collect();
    Job { session: session.to_owned(), project, agent: Some((id, kind)), start: 14_000, calls }
}
