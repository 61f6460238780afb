//! What the plugin and the bridge say to each other, one JSON value to a line. `plugin/hooks/wire.ts` is the
//! other end. Each side skips what it does not know, so either may be the newer.

mod fact;
mod measure;
mod order;
mod piece;
#[cfg(test)]
mod tests;

pub use fact::*;
pub use measure::*;
pub use order::*;
pub use piece::Piece;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::Millis;
use crate::os::jsonl::mend;
use crate::text::excerpt;

/// Rises only if a fact changes its meaning.
pub const VERSION: u32 = 1;
/// The end of the year 9999.
const LATEST: Millis = 253_402_300_799_999;

#[derive(Debug, Serialize, Deserialize)]
pub struct Envelope {
    v: u32,
    pub session: String,
    #[serde(deserialize_with = "time")]
    pub at: Millis,
    pub seq: u64,
    /// The plugin waits for an [`Order::Ack`], or keeps the fact until it has one.
    pub ack: bool,
}

/// The plugin's side of the wire, for what stands in for it: the demo, tests and benchmarks.
pub struct FactWriter {
    pub session: String,
    /// The `seq` of the last line.
    pub sent: u64,
}

impl FactWriter {
    pub fn new(session: &str) -> Self {
        Self { session: session.to_owned(), sent: 0 }
    }

    /// `fact` is a [`Fact`], or for a test of bad input any JSON object.
    pub fn line(&mut self, at: Millis, fact: &impl Serialize) -> String {
        #[derive(Serialize)]
        struct Framed<F> {
            #[serde(flatten)]
            envelope: Envelope,
            #[serde(flatten)]
            fact: F,
        }
        self.sent += 1;
        let envelope = Envelope { v: VERSION, session: self.session.clone(), at, seq: self.sent, ack: true };
        format!("{}\n", json!(Framed { envelope, fact }))
    }
}

/// A fact that cannot be read still has to be acknowledged, or it would come again for ever.
pub fn parse(line: &[u8]) -> Result<(Envelope, Result<Fact, String>), String> {
    let fault = |error: serde_json::Error| excerpt(&error.to_string(), 120);
    let value: Value = serde_json::from_str(&mend(line)).map_err(fault)?;
    let envelope = Envelope::deserialize(&value).map_err(fault)?;
    let fact = match envelope.v {
        VERSION => Fact::deserialize(&value).map_err(fault),
        other => Err(format!("wire version {other}")),
    };
    Ok((envelope, fact))
}

/// Keeps instants within a range in which no sum of them overflows.
fn time<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Millis, D::Error> {
    f64::deserialize(input).map(clamped)
}

fn clamped(at: f64) -> Millis {
    (at as Millis).clamp(0, LATEST)
}
