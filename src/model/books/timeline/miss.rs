//! Requests that paid to write again what the cache had held, and why.

use serde::{Deserialize, Serialize};

use super::{Detail, Request, RequestKind};
use crate::model::Millis;
use crate::model::pricing::prices::{Price, short_name};
use crate::model::pricing::usage::Usage;
use crate::text::Lang;

/// A smaller loss is the usual wear at the cache's end. It must also be a twentieth of the context.
const LEAST_TOKENS: u64 = 2000;
/// The requests among which one that wrote to the cache is looked for. Behind a gateway with no cache, none has.
const LOOKS_BACK: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Expired,
    Model,
    Effort,
    Tools,
    System,
    Messages,
    Other,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss {
    /// The request's place in its timeline.
    pub index: usize,
    pub at: Millis,
    pub cause: Cause,
    /// What was written again.
    pub tokens: u64,
    /// The time since the cache was last used.
    pub pause: Millis,
}

impl Cause {
    /// As JSON and CSV have it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Expired => "expired",
            Self::Model => "model",
            Self::Effort => "effort",
            Self::Tools => "tools",
            Self::System => "system",
            Self::Messages => "messages",
            Self::Other => "other",
            Self::Unknown => "unknown",
        }
    }

    pub fn name(self, lang: Lang) -> &'static str {
        match self {
            Self::Expired => lang.pick("caché caducada", "cache expired"),
            Self::Model => lang.pick("cambio de modelo", "model changed"),
            Self::Effort => lang.pick("cambio de esfuerzo", "effort changed"),
            Self::Tools => lang.pick("cambio de herramientas", "tools changed"),
            Self::System => lang.pick("cambio de instrucciones", "system prompt changed"),
            Self::Messages => lang.pick("cambio en mensajes anteriores", "earlier messages changed"),
            Self::Other => lang.pick("otro cambio", "another change"),
            Self::Unknown => lang.pick("causa desconocida", "cause unknown"),
        }
    }

    /// How to avoid it.
    pub fn remedy(self, lang: Lang) -> &'static str {
        match self {
            Self::Expired => lang.pick(
                "Compacta antes de una pausa larga, o mantén la caché: /agentes cache si",
                "Compact before a long pause, or keep the cache warm: /pw cache on",
            ),
            Self::Model => lang.pick(
                "Cambia de modelo al empezar o justo después de compactar",
                "Switch model at the start, or just after a compaction",
            ),
            Self::Effort => lang.pick(
                "Cambia el esfuerzo al empezar o justo después de compactar",
                "Change the effort at the start, or just after a compaction",
            ),
            Self::Tools => lang.pick(
                "Conecta los servidores MCP y los plugins antes de empezar",
                "Connect MCP servers and plugins before you start",
            ),
            Self::System => lang.pick(
                "Cambia el estilo de salida y las instrucciones entre conversaciones",
                "Change the output style and instructions between conversations",
            ),
            Self::Messages => lang.pick(
                "Claude Code reescribió el pasado; compactar antes lo hace más barato",
                "Claude Code rewrote the past; compacting sooner makes that cheaper",
            ),
            Self::Other => lang.pick(
                "Actualiza Claude Code y cambia sus ajustes entre conversaciones",
                "Update Claude Code and change its settings between conversations",
            ),
            Self::Unknown => lang.pick(
                "Nada en el historial lo explica; con menos contexto cuesta menos",
                "Nothing on record explains it; a smaller context makes it cheaper",
            ),
        }
    }
}

impl Miss {
    /// The lost tokens at the price at which `request` wrote, less what reading them would have cost.
    pub fn usd(&self, request: &Request, price: Price) -> f64 {
        let share = self.tokens as f64 / request.usage.write as f64;
        let as_read = price.dollars(Usage { read: self.tokens, ..Usage::default() }, request.tariff());
        (request.dollars(price).write * share - as_read.read).max(0.0)
    }
}

/// How long the cache lasts after these requests. `None` if none of the recent ones wrote to it.
pub fn lifetime(timeline: &[Request]) -> Option<Millis> {
    let recent = timeline.iter().rev().take(LOOKS_BACK).filter(|request| request.is_reply());
    recent.map(Request::usage_as_made).find(|usage| usage.write > 0).map(Usage::cache_lifetime)
}

pub fn misses(timeline: &[Request]) -> impl Iterator<Item = Miss> {
    (0..timeline.len()).filter_map(|index| miss_at(timeline, index))
}

/// The miss that the request at `index` was, if it was one.
pub fn miss_at(timeline: &[Request], index: usize) -> Option<Miss> {
    let request = timeline.get(index).filter(|request| request.is_reply() && request.usage.write >= LEAST_TOKENS)?;
    let previous_index = timeline[..index].iter().rposition(Request::is_reply)?;
    let previous = &timeline[previous_index];
    let may_follow_compaction = request.detail == Detail::Counts && request.context < previous.context;
    if request.lead_up.is_after_compaction || may_follow_compaction {
        return None;
    }
    // A reply of several passes counts the same tokens in each.
    let left = previous.usage_as_made();
    let cached = left.write.saturating_add(left.read).min(previous.context);
    let tokens = cached.saturating_sub(request.usage.read).min(request.usage.write);
    if tokens < LEAST_TOKENS || tokens.saturating_mul(20) < previous.context {
        return None;
    }
    let ping = timeline[previous_index..index].iter().rfind(|between| between.kind == RequestKind::Ping);
    let pause = (request.at - ping.unwrap_or(previous).at).max(0);
    let lifetime = lifetime(&timeline[..index]).unwrap_or(request.usage.cache_lifetime());
    let cause = request.lead_up.told_cause.unwrap_or_else(|| cause_on_record(previous, request, pause > lifetime));
    Some(Miss { index, at: request.at, cause, tokens, pause })
}

fn cause_on_record(previous: &Request, request: &Request, has_expired: bool) -> Cause {
    let (before, now) = (&previous.setup, &request.setup);
    let differ = |a: &Option<String>, b: &Option<String>| a.is_some() && b.is_some() && a != b;
    if before.model != now.model && short_name(&before.model) != short_name(&now.model) {
        Cause::Model
    } else if differ(&before.effort, &now.effort) {
        Cause::Effort
    } else if has_expired {
        Cause::Expired
    } else if differ(&before.version, &now.version) || previous.surcharges.is_fast != request.surcharges.is_fast {
        Cause::Other
    } else {
        Cause::Unknown
    }
}
