//! A seeded conversation as Claude Code would write it, with what it truly cost.

use pw::model::{MINUTE, Millis, SECOND};
use serde_json::{Value, json};

use crate::corpus::dice::Dice;
use crate::harness::Desk;

const MODEL: &str = "claude-opus-5-5";
/// Input, output, write for five minutes, write for an hour, read, and searches.
type Counts = [u64; 6];
const USD_EACH: [f64; 6] = [4e-6, 20e-6, 5e-6, 8e-6, 0.2e-6, 0.01];
const SEARCH: Counts = [40_000, 500, 0, 0, 0, 5];

/// Where the conversation stands after a reply.
#[derive(Clone, Default)]
struct Point {
    uuid: Option<String>,
    cached: u64,
}

#[derive(Clone, Default)]
pub struct Life {
    pub id: String,
    pub folder: String,
    /// Of all that the record can show.
    pub usd: f64,
    /// A search was made that no count of Claude Code's tells apart.
    pub lacks_a_search: bool,
    pub has_agents: bool,
    /// The tokens that each of its own misses wrote again.
    pub misses: Vec<u64>,
    lines: Vec<Value>,
    agents: Vec<(String, Value)>,
    now: Millis,
    point: Point,
    turn_ends: Vec<Point>,
    used_cache_at: Millis,
    lifetime: Millis,
    /// When Claude Code began to count, and what it has counted: in the running process, and as it last wrote it.
    count: (Millis, Counts),
    written: Option<(Millis, Counts)>,
    /// That count still includes a parent's.
    is_parents_count: bool,
}

fn dollars(counts: Counts) -> f64 {
    counts.iter().zip(USD_EACH).map(|(count, each)| *count as f64 * each).sum()
}

impl Life {
    pub fn new(desk: &Desk, dice: &mut Dice, start: Millis) -> Self {
        let id = dice.uuid();
        Self { folder: desk.project.join(&id).display().to_string(), id, now: start, ..Self::default() }
    }

    /// As `--fork-session` makes one, three hours later.
    pub fn fork(&self, desk: &Desk, dice: &mut Dice) -> Self {
        let new = Self::new(desk, dice, self.now + 180 * MINUTE);
        let mut lines: Vec<_> = self.lines.iter().filter(|line| line["type"] != "cost-state").cloned().collect();
        for line in &mut lines {
            if line["type"] == "assistant" && line["requestSessionId"].is_null() {
                line["requestSessionId"] = self.id.clone().into();
            }
            (line["sessionId"], line["cwd"]) = (new.id.clone().into(), new.folder.clone().into());
        }
        let Self { point, used_cache_at, lifetime, written, .. } = self.clone();
        Self { lines, point, used_cache_at, lifetime, written, is_parents_count: written.is_some(), ..new }
    }

    /// One process: a few turns, and then it leaves or is killed.
    pub fn run(&mut self, dice: &mut Dice) {
        self.now += MINUTE;
        self.count = self.written.unwrap_or((self.now, Counts::default()));
        let searches: u64 = (0..=dice.below(4)).map(|_| self.turn(dice)).sum();
        let is_killed = dice.one_in(3);
        if is_killed || self.is_parents_count {
            self.lacks_a_search |= searches > 0;
        } else {
            self.usd += searches as f64 * dollars(SEARCH);
        }
        if !is_killed {
            let (since, counts @ [input, output, write_5m, write_1h, read, searches]) = self.count;
            let used = json!({
                "inputTokens": input, "outputTokens": output, "cacheReadInputTokens": read, "webSearchRequests": searches,
                "cacheCreationInputTokens": write_5m + write_1h, "cacheCreationEphemeral1hInputTokens": write_1h,
            });
            self.lines.push(json!({
                "type": "cost-state", "sessionId": self.id, "totalCostUSD": dollars(counts), "startTime": since,
                "modelUsage": {MODEL: used},
            }));
            (self.written, self.is_parents_count) = (Some(self.count), false);
        }
    }

    /// Returns how many searches it made.
    fn turn(&mut self, dice: &mut Dice) -> u64 {
        self.now += dice.pick(&[10 * SECOND, 10 * SECOND, 10 * MINUTE, 65 * MINUTE]);
        let cached_before = self.point.cached;
        if self.turn_ends.len() > 1 && dice.one_in(4) {
            self.turn_ends.pop();
            self.point = self.turn_ends.last().unwrap().clone();
        }
        let (is_fast, prompt) = (dice.one_in(4), format!("prompt {}", self.lines.len()));
        self.add(dice, json!({"type": "user", "message": {"role": "user", "content": prompt}}));
        let tools: Vec<_> = (0..dice.below(3)).map(|_| dice.pick(&["Read", "Bash", "Bash", "WebSearch"])).collect();
        let mut last_cached = cached_before;
        for tool in tools.iter().map(Some).chain([None]) {
            let call = format!("toolu_{}", dice.uuid());
            let block = match tool {
                Some(name) => json!({"type": "tool_use", "id": call, "name": name, "input": {"query": "rust"}}),
                None => json!({"type": "text", "text": "done"}),
            };
            self.reply(dice, block, is_fast, last_cached);
            last_cached = self.point.cached;
            if tool == Some(&"WebSearch") {
                self.charge(SEARCH);
            }
            if tool.is_some() {
                let result = json!({"type": "tool_result", "tool_use_id": call, "content": "x".repeat(900)});
                self.add(dice, json!({"type": "user", "message": {"role": "user", "content": [result]}}));
            }
        }
        if dice.one_in(8) {
            self.agent(dice);
        }
        self.turn_ends.push(self.point.clone());
        tools.iter().filter(|tool| **tool == "WebSearch").count() as u64
    }

    /// `last_cached` is what the request before it left, which after a rewind is more than this one can find.
    fn reply(&mut self, dice: &mut Dice, block: Value, is_fast: bool, last_cached: u64) {
        let is_first = self.point.cached == 0;
        let read = if self.now - self.used_cache_at > self.lifetime { 0 } else { self.point.cached };
        let write = self.point.cached - read + if is_first { 30_000 } else { 700 + dice.below(900) };
        let write_1h = dice.pick(&[write, write, 0, write / 3, write * 2 / 3]);
        let lost = last_cached.saturating_sub(read).min(write);
        if lost >= 2_000 && lost * 20 >= last_cached + 3 {
            self.misses.push(lost);
        }
        let counts = [3, 100 + dice.below(400), write - write_1h, write_1h, read, 0];
        let line = self.reply_line(dice, block, counts, is_fast);
        self.add(dice, line);
        (self.point.cached, self.used_cache_at) = (read + write, self.now);
        self.lifetime = if write_1h > write / 2 { 60 * MINUTE } else { 5 * MINUTE };
    }

    fn agent(&mut self, dice: &mut Dice) {
        let mut line = self.reply_line(dice, json!({"type": "text", "text": "found"}), [9, 240, 9_000, 0, 0, 0], false);
        let id = format!("a{:016x}", dice.roll());
        (line["agentId"], line["isSidechain"]) = (id.clone().into(), true.into());
        self.stamp(dice, &mut line);
        self.agents.push((id, line));
        self.has_agents = true;
    }

    fn reply_line(&mut self, dice: &mut Dice, block: Value, counts: Counts, is_fast: bool) -> Value {
        let [input, output, write_5m, write_1h, read, _] = counts;
        self.usd += dollars(counts) * if is_fast { 2.0 } else { 1.0 };
        self.charge(counts);
        let usage = json!({
            "input_tokens": input, "output_tokens": output, "cache_read_input_tokens": read,
            "cache_creation_input_tokens": write_5m + write_1h, "speed": if is_fast { "fast" } else { "standard" },
            "cache_creation": {"ephemeral_5m_input_tokens": write_5m, "ephemeral_1h_input_tokens": write_1h},
        });
        let id = format!("msg_{}", dice.uuid().replace('-', ""));
        json!({"type": "assistant", "message": {"id": id, "role": "assistant", "model": MODEL, "content": [block], "usage": usage}})
    }

    fn charge(&mut self, counts: Counts) {
        for (sum, count) in self.count.1.iter_mut().zip(counts) {
            *sum += count;
        }
    }

    fn stamp(&mut self, dice: &mut Dice, line: &mut Value) {
        self.now += 2 * SECOND;
        line["timestamp"] = chrono::DateTime::from_timestamp_millis(self.now).unwrap().to_rfc3339().into();
        (line["sessionId"], line["cwd"]) = (self.id.clone().into(), self.folder.clone().into());
        line["uuid"] = dice.uuid().into();
    }

    fn add(&mut self, dice: &mut Dice, mut line: Value) {
        self.stamp(dice, &mut line);
        line["parentUuid"] = self.point.uuid.replace(line["uuid"].as_str().unwrap().to_owned()).into();
        self.lines.push(line);
    }

    pub fn ends_at(&self) -> Millis {
        self.now
    }

    pub fn save(&self, desk: &Desk) {
        let place =
            format!(".claude/projects/{}/{}", pw::model::books::usage_log::project_folder(&self.folder), self.id);
        desk.write(format!("{place}.jsonl"), self.lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        for (id, line) in &self.agents {
            desk.write(format!("{place}/subagents/agent-{id}.jsonl"), format!("{line}\n"));
        }
    }
}
