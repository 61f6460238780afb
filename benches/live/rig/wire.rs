//! The plugin's end of the wire: it sends facts, and answers when the bridge asks for a reading.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use super::transcript::MODEL;

struct Sender {
    facts: File,
    session: String,
    seq: u64,
}

#[derive(Clone)]
pub struct Wire(Arc<Mutex<Sender>>);

impl Wire {
    pub fn new(session: &str, facts: File, orders: File) -> Self {
        let wire = Self(Arc::new(Mutex::new(Sender { facts, session: session.to_owned(), seq: 0 })));
        let answering = wire.clone();
        thread::spawn(move || {
            for order in BufReader::new(orders).lines().map_while(Result::ok) {
                if serde_json::from_str::<Value>(&order).is_ok_and(|order| order["type"] == "measure") {
                    answering.send(json!({"type": "measure", "reading": reading(), "ack": false}));
                }
            }
        });
        wire
    }

    pub fn send(&self, mut fact: Value) {
        let mut sender = self.0.lock().unwrap();
        sender.seq += 1;
        let envelope = [
            ("v", json!(1)),
            ("session", json!(sender.session)),
            ("at", json!(Utc::now().timestamp_millis())),
            ("seq", json!(sender.seq)),
            ("ack", json!(true)),
        ];
        for (key, value) in envelope {
            fact.as_object_mut().unwrap().entry(key).or_insert(value);
        }
        // A bridge that has gone shows as a figure that never comes.
        sender.facts.write_all(format!("{fact}\n").as_bytes()).ok();
    }
}

/// What Claude Code would measure: a subscription with a warm cache, so that the band has all its parts.
pub fn reading() -> Value {
    static RENEWS: LazyLock<String> = LazyLock::new(|| (Utc::now() + TimeDelta::hours(4)).to_rfc3339());
    json!({
        "model": MODEL,
        "window": 1_000_000,
        "compaction": {"at": 650_000},
        "cost": {"usd": 12.5},
        "promptCache": {"ttl": "1h", "expiresAt": (Utc::now() + TimeDelta::hours(1)).timestamp_millis()},
        "rateLimits": [
            {"kind": "five_hour", "percentUsed": 34, "resetsAt": *RENEWS},
            {"kind": "seven_day", "percentUsed": 80, "resetsAt": *RENEWS},
        ],
    })
}
