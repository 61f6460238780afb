//! The cache keeper in a live conversation: the state of its cache, and what the keeper will do next.

use serde::{Deserialize, Serialize};

use super::pause::{Act, Pause, Rules, Step};
use super::sizes;
use crate::model::books::cache::lifetime;
use crate::model::conversation::event::Cache;
use crate::model::conversation::session::Session;
use crate::model::pricing::prices::{self, Prices};
use crate::model::pricing::usage::Usage;
use crate::model::settings::Settings;
use crate::model::{HOUR, Millis};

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
    let timeline = session.main().timeline();
    let (used_at, lifetime) = (timeline.last()?.at, lifetime(timeline)?);
    Some(Cache { lifetime, expires_at: used_at + lifetime }).filter(|cache| cache.expires_at <= now)
}

/// After a change of model the cache is the old model's, and any request writes the whole context again.
pub fn has_switched_model(session: &Session) -> bool {
    let models = session.main().model.as_deref().zip(session.model());
    models.is_some_and(|(cached, chosen)| prices::short_name(cached) != prices::short_name(chosen))
}

/// The conversation as the policy sees it in a pause. `None` if it has no cache for its model and its context.
pub fn pause_of(session: &Session, cache: Cache, prices: &Prices) -> Option<Pause> {
    if has_switched_model(session) {
        return None;
    }
    // Claude Code's own expiry does not move with a ping.
    let reported = session.gauges.cache.unwrap_or(cache);
    let worked_at = reported.expires_at - reported.lifetime;
    Some(Pause {
        context: session.context()?,
        remainder: sizes::after_compaction(session),
        prices: session.cache_prices(prices),
        lifetime: cache.lifetime,
        worked_at,
        expires_at: cache.expires_at,
        quiet_since: worked_at,
        pings: session.pings_this_pause(),
    })
}

/// What the keeper does if no break comes first.
pub fn intent(session: &Session, cache: Option<Cache>, settings: &Settings, is_idle: bool, now: Millis) -> Intent {
    if !settings.keep_cache {
        return Intent::Off;
    }
    if !is_idle || session.agents.running().next().is_some() {
        return Intent::Working;
    }
    let Some(pause) = cache.and_then(|cache| pause_of(session, cache, &settings.prices)) else {
        return Intent::NoCache;
    };
    if pause.lifetime < HOUR {
        return Intent::ShortCache;
    }
    if now >= pause.expires_at {
        return Intent::Expired;
    }
    let Some(costs) = pause.costs() else { return Intent::NoPrice };
    if session.keeper_has_stopped() {
        return Intent::Stopped;
    }
    match pause.next_step(&Rules { breaks: None, ..Rules::new(settings, None) }) {
        Some(Step { at, act: Act::Ping }) => {
            Intent::Ping { at, left: pause.pings_left(), then_compact: costs.ends_in_compaction() }
        }
        Some(Step { at, act: Act::Compact(_) }) => Intent::Compact { at },
        None => Intent::LetExpire,
    }
}

/// Whether a ping found the cache. One that missed paid to write it again.
pub fn is_hit(ping: Usage) -> bool {
    ping.read > ping.context() / 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::MINUTE;
    use crate::model::conversation::event::{AgentFacts, Charge, Event, Gauges, Reply};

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
}
