//! Bills a request by what it holds, through a cache of prefixes, as the real API does. See [`Api::bill_by_size`].
//!
//! [`Api::bill_by_size`]: super::Api::bill_by_size

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::desk::Desk;
use super::request::items;
use super::script::{Step, Usage};

const BYTES_PER_TOKEN: f64 = 3.5;
const HOUR: Duration = Duration::from_hours(1);
const FIVE_MINUTES: Duration = Duration::from_mins(5);

#[derive(Default)]
pub struct Meter {
    /// By the hash of a prefix: when it expires, and how long each use keeps it.
    cached: HashMap<u64, (Instant, Duration)>,
    /// How far the test has moved the clock.
    pub skipped: Duration,
}

impl Meter {
    /// The same reply, with the usage that this request really has.
    pub fn bill(&mut self, body: &Value, step: Step) -> Step {
        let now = Instant::now() + self.skipped;
        let mut prefix = DefaultHasher::new();
        body["model"].as_str().hash(&mut prefix);
        let (mut size, mut read, mut marked, mut last_lifetime) = (0, 0, 0, HOUR);
        for mut block in blocks(body) {
            let mark = block.as_object_mut().and_then(|fields| fields.remove("cache_control"));
            block.to_string().hash(&mut prefix);
            size += tokens(&block) + loaded_tools(&block, body);
            if let Some((expiry, lifetime)) = self.cached.get_mut(&prefix.finish())
                && *expiry > now
            {
                (read, *expiry) = (size, now + *lifetime);
            }
            if let Some(mark) = mark {
                last_lifetime = if mark["ttl"] == "1h" { HOUR } else { FIVE_MINUTES };
                marked = size;
                if read < size {
                    self.cached.insert(prefix.finish(), (now + last_lifetime, last_lifetime));
                }
            }
        }
        let output = tokens(&json!(step.text)) + step.tools.iter().map(|(_, input)| tokens(input)).sum::<u64>();
        let usage = Usage::new(size - marked.max(read), output, marked.saturating_sub(read), read);
        Step { usage, five_minute_cache: last_lifetime < HOUR, ..step }
    }
}

/// What the model reads, in the order in which it is cached. It reads no deferred tool, and no billing header.
fn blocks(body: &Value) -> Vec<Value> {
    let mut blocks: Vec<Value> =
        items(&body["tools"]).iter().filter(|tool| tool["defer_loading"] != true).cloned().collect();
    let messages = items(&body["messages"]).iter().map(|message| &message["content"]);
    for content in [&body["system"]].into_iter().chain(messages) {
        match content.as_str() {
            Some(text) => blocks.push(json!({"type": "text", "text": text})),
            None => blocks.extend_from_slice(items(content)),
        }
    }
    blocks.retain(|block| !block["text"].as_str().is_some_and(|text| text.starts_with("x-anthropic-billing-header")));
    blocks
}

/// A deferred tool is read where a result refers to it.
fn loaded_tools(block: &Value, body: &Value) -> u64 {
    let is_referred_to = |tool: &&Value| items(&block["content"]).iter().any(|part| part["tool_name"] == tool["name"]);
    items(&body["tools"]).iter().filter(is_referred_to).map(tokens).sum()
}

fn tokens(value: &Value) -> u64 {
    (value.to_string().len() as f64 / BYTES_PER_TOKEN).round() as u64
}

impl Desk {
    /// A step that really adds about this many tokens to the context, by writing a new file in the project.
    pub fn filling(&self, tokens: usize) -> Step {
        static FILES: AtomicUsize = AtomicUsize::new(0);
        // With its line end as JSON spells it, a line is 70 bytes, or 20 tokens.
        let content = format!("{}\n", "word ".repeat(13) + "end").repeat(tokens / 20);
        let path = self.project.join(format!("filler-{}.txt", FILES.fetch_add(1, SeqCst)));
        Step::default().tool("Write", json!({"file_path": path, "content": content}))
    }
}
