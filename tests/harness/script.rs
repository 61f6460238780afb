//! What a test tells the API to answer.

use std::iter::Sum;
use std::ops::Add;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_write: u64,
    pub cache_read: u64,
}

impl Usage {
    pub const fn new(input: u64, output: u64, cache_write: u64, cache_read: u64) -> Self {
        Self { input, output, cache_write, cache_read }
    }

    /// The size of the prompt that was answered.
    pub fn context(self) -> u64 {
        self.input + self.cache_write + self.cache_read
    }

    /// Everything but cache reads.
    pub fn new_tokens(self) -> u64 {
        self.input + self.output + self.cache_write
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input + other.input,
            output: self.output + other.output,
            cache_write: self.cache_write + other.cache_write,
            cache_read: self.cache_read + other.cache_read,
        }
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}

/// Holds replies back until the test opens it. It then stays open.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    open: Arc<AtomicBool>,
    reached: Arc<AtomicBool>,
}

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.open.store(true, SeqCst);
    }

    /// Whether the request for a step that it holds has arrived.
    pub fn is_reached(&self) -> bool {
        self.reached.load(SeqCst)
    }

    pub(super) fn try_pass(&self) -> bool {
        self.reached.store(true, SeqCst);
        self.open.load(SeqCst)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Failure {
    Always { status: u16 },
    Once { status: u16, spent: Arc<AtomicBool> },
}

/// The answer to one request. A step without tools ends the turn.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub(super) text: String,
    pub(super) tools: Vec<(String, Value)>,
    pub(super) usage: Usage,
    pub(super) five_minute_cache: bool,
    pub(super) usage_fields: Vec<(String, Value)>,
    pub(super) model: Option<String>,
    pub(super) gate: Option<Gate>,
    pub(super) is_paced: bool,
    pub(super) delay: Duration,
    pub(super) failure: Option<Failure>,
}

impl Step {
    pub fn say(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    /// An answer to a compaction request, in the tags that Claude Code asks for.
    pub fn summary(text: &str) -> Self {
        Self::say(&format!("<analysis>scripted analysis</analysis>\n<summary>\n{text}\n</summary>"))
    }

    /// An HTTP error that Claude Code is told not to retry.
    pub fn error(status: u16, message: &str) -> Self {
        Self { failure: Some(Failure::Always { status }), ..Self::say(message) }
    }

    /// The first attempt gets this HTTP error, and Claude Code's retry gets the reply.
    pub fn failing_once(self, status: u16) -> Self {
        Self { failure: Some(Failure::Once { status, spent: Arc::default() }), ..self }
    }

    pub fn usage(self, input: u64, output: u64, cache_write: u64, cache_read: u64) -> Self {
        Self { usage: Usage::new(input, output, cache_write, cache_read), ..self }
    }

    /// Adds a tool call. The calls of one step are made together.
    pub fn tool(mut self, name: &str, input: Value) -> Self {
        self.tools.push((name.to_owned(), input));
        self
    }

    /// Reports the cache write as lasting five minutes instead of an hour.
    pub fn five_minute_cache(self) -> Self {
        Self { five_minute_cache: true, ..self }
    }

    /// Adds a field to the reply's `usage`.
    pub fn usage_field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.usage_fields.push((key.to_owned(), value.into()));
        self
    }

    /// Answers as this model instead of the one that was asked for.
    pub fn model(self, model: &str) -> Self {
        Self { model: Some(model.to_owned()), ..self }
    }

    pub fn held(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    /// Waits until the thread's last paced reply is in its transcript. The real API always takes longer than that.
    pub fn paced(self) -> Self {
        Self { is_paced: true, ..self }
    }

    /// For benchmarks. A test uses [`Step::held`] or [`Step::paced`], which do not depend on the machine's speed.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}
