//! The plugin's end of the wire: it sends facts, and answers when the bridge asks for a reading.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use chrono::{TimeDelta, Utc};
use pw::claude::wire::{CompactionRules, Fact, FactWriter, Measure, Order, PromptCache, RateLimit, ReportedCost};
use pw::os::system::now;

use super::transcript::MODEL;

#[derive(Clone)]
pub struct Wire(Arc<Mutex<(FactWriter, File)>>);

impl Wire {
    pub fn new(session: &str, facts: File, orders: File) -> Self {
        let wire = Self(Arc::new(Mutex::new((FactWriter::new(session), facts))));
        let answering = wire.clone();
        thread::spawn(move || {
            for order in BufReader::new(orders).lines().map_while(Result::ok) {
                if matches!(serde_json::from_str(&order), Ok(Order::Measure)) {
                    answering.send(Fact::Measure { reading: reading().into() });
                }
            }
        });
        wire
    }

    pub fn send(&self, fact: Fact) {
        let (writer, facts) = &mut *self.0.lock().unwrap();
        // A bridge that has gone shows as a figure that never comes.
        facts.write_all(writer.line(now(), &fact).as_bytes()).ok();
    }
}

/// The percentage of the week that readings give.
static WEEK: AtomicU32 = AtomicU32::new(80);

pub fn set_week(percent: u32) {
    WEEK.store(percent, Relaxed);
}

/// What Claude Code would measure: a subscription with a warm cache, so that the band has all its parts.
pub fn reading() -> Measure {
    static RENEWS: LazyLock<String> = LazyLock::new(|| (Utc::now() + TimeDelta::hours(4)).to_rfc3339());
    let limit = |(kind, used)| RateLimit::new(kind, used, Some(RENEWS.clone()));
    Measure {
        model: Some(MODEL.to_owned()),
        window: Some(1_000_000),
        compaction: Some(CompactionRules::at(650_000)),
        cost: Some(ReportedCost { usd: 12.5, ..ReportedCost::default() }),
        prompt_cache: Some(PromptCache::of_an_hour_from(now())),
        rate_limits: [("five_hour", 34.0), ("seven_day", WEEK.load(Relaxed).into())].map(limit).into(),
        ..Measure::default()
    }
}
