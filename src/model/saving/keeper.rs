//! The cache keeper's policy: rent the cache with pings until that has cost as much as buying, then buy.

use serde::{Deserialize, Serialize};

use crate::model::conversation::event::Cache;
use crate::model::conversation::session::Session;
use crate::model::pricing::prices::{self, Price, Prices};
use crate::model::pricing::usage::Usage;
use crate::model::settings::Settings;
use crate::model::{HOUR, MINUTE, Millis, SECOND};

const MOST_PINGS: usize = 12;
/// The requests among which one that wrote to the cache is looked for. Behind a gateway with no cache, none has.
const LOOKS_BACK: usize = 50;
const SUMMARY_TOKENS: u64 = 15_000;
/// What is left after a compaction. It is written once, and about as much again is read back in.
const REMAINDER_TOKENS: u64 = 45_000;

/// Left to itself, Claude Code compacts a context of this size or more…
pub const IDLE_COMPACTION_FROM: u64 = 200_000;
/// …this long after its last request, if the cache lasts an hour.
pub const IDLE_COMPACTION_AFTER: Millis = 54 * MINUTE;

/// Dollars for each way of getting through a pause.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub ping: f64,
    pub expire: f64,
    pub compact: f64,
}

impl Costs {
    pub fn at(context: u64, price: Price) -> Self {
        let cost = |usage| price.cost(usage, prices::is_long(usage));
        let written = |tokens| Usage { write: tokens, write_1h: tokens, ..Usage::default() };
        let read = Usage { read: context, ..Usage::default() };
        Self {
            ping: cost(read),
            expire: cost(written(context)),
            compact: cost(Usage { output: SUMMARY_TOKENS, ..read }) + cost(written(2 * REMAINDER_TOKENS)),
        }
    }

    pub fn pings(self) -> usize {
        // A quotient that is whole on paper must not fall just short in floating point.
        (((self.expire.min(self.compact) / self.ping) + 1e-9) as usize).min(MOST_PINGS)
    }

    pub fn ends_in_compaction(self) -> bool {
        self.compact < self.expire
    }
}

/// What the keeper will do next, or why it will do nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    #[default]
    Off,
    /// Nobody is at the prompt, or there is no plugin to carry out an order.
    Unavailable,
    Working,
    NoCache,
    ShortCache,
    Expired,
    NoPrice,
    Stopped,
    /// `left` counts this one.
    Ping {
        at: Millis,
        left: usize,
        then_compact: bool,
    },
    Compact {
        at: Millis,
    },
    LetExpire,
}

impl Intent {
    pub fn due_at(self) -> Option<Millis> {
        match self {
            Self::Ping { at, .. } | Self::Compact { at } => Some(at),
            _ => None,
        }
    }

    /// Whether the keeper has a plan for this pause, which Claude Code's own compaction would spoil.
    pub fn takes_over_pauses(self) -> bool {
        matches!(self, Self::Ping { .. } | Self::Compact { .. } | Self::LetExpire)
    }
}

/// The main thread's cache. Claude Code's expiry leaves the pings out, and each starts the lifetime again.
pub fn cache(session: &Session) -> Option<Cache> {
    let reported = session.gauges.cache?;
    let renewed =
        session.pings.last().filter(|(_, ping)| ping.usage.context() > 0).map(|(at, _)| at + reported.lifetime);
    let is_latest = |expiry: &Millis| *expiry > reported.expires_at || session.pings_this_pause() > 0;
    Some(Cache { expires_at: renewed.filter(is_latest).unwrap_or(reported.expires_at), ..reported })
}

/// The main thread's cache, if the record shows that it has expired. Claude Code tells nothing of it after a resume.
/// The record cannot show that a cache is still warm, since a new process may start the prompt differently.
pub fn lapsed_cache(session: &Session, now: Millis) -> Option<Cache> {
    let mut recent = session.main().timeline().iter().rev().take(LOOKS_BACK).peekable();
    let used_at = recent.peek()?.at;
    let lifetime = recent.find(|request| request.is_reply() && request.usage.write > 0)?.usage.cache_lifetime();
    Some(Cache { lifetime, expires_at: used_at + lifetime }).filter(|cache| cache.expires_at <= now)
}

/// After a change of model the cache is the old model's, and any request writes the whole context again.
pub fn has_switched_model(session: &Session) -> bool {
    let models = session.main().model.as_deref().zip(session.model());
    models.is_some_and(|(cached, chosen)| prices::short_name(cached) != prices::short_name(chosen))
}

/// Dollars to write the whole context again.
pub fn rewrite_cost(session: &Session, cache: Option<Cache>, prices: &Prices) -> Option<f64> {
    let (context, price) = (session.context()?, prices.of(session.model()?)?);
    let written =
        Usage { write: context, write_1h: if cache?.lifetime < HOUR { 0 } else { context }, ..Usage::default() };
    Some(price.cost(written, prices::is_long(written)))
}

/// When Claude Code, which does so from a context of `from`, would compact this pause.
pub fn idle_compaction_at(session: &Session, from: u64) -> Option<Millis> {
    let cache = session.gauges.cache.filter(|cache| cache.lifetime >= HOUR && session.context() >= Some(from))?;
    Some(cache.expires_at - cache.lifetime + IDLE_COMPACTION_AFTER)
}

pub fn intent(session: &Session, cache: Option<Cache>, settings: &Settings, is_idle: bool, now: Millis) -> Intent {
    if !settings.keep_cache {
        return Intent::Off;
    }
    if !is_idle || session.agents.running().next().is_some() {
        return Intent::Working;
    }
    let (Some(cache), Some(context), Some(model)) = (cache, session.context(), session.model()) else {
        return Intent::NoCache;
    };
    if has_switched_model(session) {
        return Intent::NoCache;
    }
    if cache.lifetime < HOUR {
        return Intent::ShortCache;
    }
    if now >= cache.expires_at {
        return Intent::Expired;
    }
    let Some(price) = settings.prices.of(model) else { return Intent::NoPrice };
    if session.keeper_has_stopped() {
        return Intent::Stopped;
    }
    let costs = Costs::at(context, price);
    let at = cache.expires_at - Millis::from(settings.cache_lead_seconds) * SECOND;
    match (costs.pings().saturating_sub(session.pings_this_pause()), costs.ends_in_compaction()) {
        (0, true) => Intent::Compact { at },
        (0, false) => Intent::LetExpire,
        (left, then_compact) => Intent::Ping { at, left, then_compact },
    }
}

/// Whether a ping found the cache. One that missed paid to write it again.
pub fn is_hit(ping: Usage) -> bool {
    ping.read > ping.context() / 2
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::conversation::event::{AgentFacts, Charge, Event, Gauges, Reply};
    use crate::testing::seeded;

    const OPUS: &str = "claude-opus-5-5";

    fn gauges(model: &str, lifetime: Millis, since: Millis) -> Event {
        let cache = Some(Cache { lifetime, expires_at: since + lifetime });
        Event::Gauges(Gauges { model: Some(model.into()), cache, ..Gauges::default() })
    }

    fn paused(model: &str, context: u64, lifetime: Millis) -> Session {
        let mut session = Session::new("s");
        let usage = Usage { read: context, ..Usage::default() };
        let reply = Reply { id: "m".into(), model: model.into(), usage, context: Some(context), ..Reply::default() };
        session.apply(&Event::Reply(reply).at(0));
        session.apply(&gauges(model, lifetime, 0).at(0));
        session
    }

    fn intent(session: &Session, settings: &Settings, is_idle: bool, now: Millis) -> Intent {
        super::intent(session, cache(session), settings, is_idle, now)
    }

    fn on() -> Settings {
        Settings { keep_cache: true, ..Settings::default() }
    }

    /// Obeys the keeper until it stops pinging.
    fn pause(session: &mut Session) -> (usize, Intent) {
        let mut now = 0;
        loop {
            match intent(session, &on(), true, now) {
                Intent::Ping { at, .. } => now = at,
                last => return (session.pings_this_pause(), last),
            }
            let usage = Usage { read: 1, ..Usage::default() };
            session.apply(&Event::Pinged(Charge { id: now.to_string(), usage, ..Charge::default() }).at(now));
        }
    }

    #[test]
    fn opus_at_500_000_pings_11_times_and_compacts() {
        assert_eq!(pause(&mut paused(OPUS, 500_000, HOUR)), (11, Intent::Compact { at: 12 * 55 * MINUTE }));
    }

    #[test]
    fn opus_at_100_000_pings_12_times_and_lets_go() {
        assert_eq!(pause(&mut paused(OPUS, 100_000, HOUR)), (12, Intent::LetExpire));
    }

    #[test]
    fn new_work_resets_the_count_and_lifts_a_stop() {
        let mut session = paused(OPUS, 100_000, HOUR);
        pause(&mut session);
        session.apply(&Event::KeeperStopped.at(11 * HOUR));
        assert_eq!(intent(&session, &on(), true, 11 * HOUR), Intent::Stopped);
        session.apply(&Event::Prompt { id: "p".into(), text: String::new(), typed: true }.at(11 * HOUR + 1));
        assert!(matches!(intent(&session, &on(), true, 11 * HOUR + 2), Intent::Ping { left: 12, .. }));
    }

    #[test]
    fn in_doubt_it_does_nothing() {
        let warm = paused(OPUS, 500_000, HOUR);
        assert_eq!(intent(&warm, &Settings::default(), true, 56 * MINUTE), Intent::Off);
        assert_eq!(intent(&warm, &on(), true, HOUR), Intent::Expired);
        assert_eq!(intent(&warm, &on(), false, 56 * MINUTE), Intent::Working);
        assert_eq!(intent(&paused(OPUS, 500_000, 5 * MINUTE), &on(), true, MINUTE), Intent::ShortCache);
        assert_eq!(intent(&paused("mine", 500_000, HOUR), &on(), true, MINUTE), Intent::NoPrice);

        let mut switched = paused(OPUS, 500_000, HOUR);
        switched.apply(&gauges("claude-fable-5", HOUR, 0).at(1));
        assert_eq!(intent(&switched, &on(), true, 56 * MINUTE), Intent::NoCache);

        let mut with_agent = paused(OPUS, 500_000, HOUR);
        with_agent.apply(&Event::Agent { id: "a".into(), facts: AgentFacts::default() }.at(1));
        assert_eq!(intent(&with_agent, &on(), true, 56 * MINUTE), Intent::Working);
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn pings_never_cost_more_than_the_cheaper_way_out(
            context in 1..1_000_000u64,
            model in prop::sample::select(&["fable-5", "fable-5-2", "opus-5-5", "sonnet-5", "haiku-5-5", "haiku-4-5"][..]),
        ) {
            let costs = Costs::at(context, Prices::default().of(model).unwrap());
            prop_assert!(costs.pings() <= 12);
            prop_assert!(costs.pings() as f64 * costs.ping <= costs.compact.min(costs.expire) * (1.0 + 1e-9));
        }
    }
}
