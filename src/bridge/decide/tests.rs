use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::claude::wire;
use crate::model::event::Event;
use crate::model::limits::Limits;
use crate::model::machine::Machine;
use crate::model::session::Session;
use crate::model::settings::Settings;
use crate::model::{DAY, HOUR, MINUTE, SECOND};
use crate::store::context::Context;
use crate::store::paths::Paths;
use crate::testing::reply;
use crate::text::Lang;

/// A bridge with a world in memory: it applies the effects that change what the bridge sees, and keeps the rest.
pub struct Rig {
    pub bridge: Bridge,
    pub now: Millis,
    pub context: Context,
    pub limits: Limits,
    pub session: Session,
    effects: Vec<Effect>,
}

impl Rig {
    pub fn new(settings: Settings) -> Self {
        let context = Context { paths: Paths::under(Path::new("/")), settings, faults: Vec::new(), lang: Lang::En };
        let (bridge, session) = (Bridge::new(Card::default(), None, Some(0)), Session::new("s"));
        let mut rig = Self { bridge, now: 100 * DAY, context, limits: Limits::default(), session, effects: Vec::new() };
        rig.tell(json!({"type": "hello", "interactive": true, "cwd": "/app"}));
        rig
    }

    pub fn feed(&mut self, input: Input) {
        self.decide(input);
        self.decide(Input::Time);
        self.decide(Input::Refresh);
    }

    fn decide(&mut self, input: Input) {
        let (now, context, limits, machine) = (self.now, &self.context, &self.limits, &Machine::default());
        let (current, earlier) = (Some(&self.session), Vec::new());
        let seen = Snapshot { now, context, limits, machine, current, has_transcript: true, earlier };
        for effect in self.bridge.decide(input, &seen) {
            match effect {
                Effect::SwitchTo { .. } => self.decide(Input::JournalRead),
                Effect::ReadPast => self.decide(Input::PastRead { has_twin: false }),
                Effect::LookForTwin => self.decide(Input::TwinLookedFor { has_twin: false }),
                Effect::Record { record, .. } => _ = self.session.apply(&record),
                Effect::ShareLimits(readings) => {
                    self.limits.follow_clock(self.now);
                    readings.iter().for_each(|(at, reading)| _ = self.limits.read(*at, reading));
                }
                other => self.effects.push(other),
            }
        }
    }

    pub fn tell(&mut self, mut fact: Value) {
        self.now += 1;
        let envelope = json!({"v": 1, "session": "s", "at": self.now, "seq": 1, "ack": true});
        fact.as_object_mut().unwrap().extend(envelope.as_object().unwrap().clone());
        let (envelope, fact) = wire::parse(fact.to_string().as_bytes()).unwrap();
        self.feed(Input::Fact(envelope, fact.into()));
    }

    /// Something from the transcript.
    pub fn read(&mut self, event: Event) {
        self.now += 1;
        self.session.apply(&event.at(self.now));
        self.feed(Input::Worked);
    }

    pub fn wait(&mut self, time: Millis) {
        self.now += time;
        self.feed(Input::Time);
    }

    /// The effects since the last call.
    pub fn effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn orders(&mut self) -> Vec<Order> {
        let order = |effect| if let Effect::Order(order) = effect { Some(order) } else { None };
        self.effects().into_iter().filter_map(order).collect()
    }

    pub fn notices(&mut self) -> Vec<String> {
        let text = |order| if let Order::Notice { text } = order { Some(text) } else { None };
        self.orders().into_iter().filter_map(text).collect()
    }

    fn measure(&mut self, model: &str, expires_at: Millis) {
        let cache = json!({"ttl": "1h", "expiresAt": expires_at});
        self.tell(json!({"type": "measure", "reading": {"model": model, "promptCache": cache, "compaction": {"at": 650_000}}}));
    }

    /// Ends a turn at 500,000 tokens, and returns when the cache expires.
    fn pause(&mut self) -> Millis {
        self.read(reply("m", None, "opus-5-5", [0, 1, 0, 500_000]));
        let expires_at = self.now + HOUR;
        self.measure("claude-opus-5-5", expires_at);
        expires_at
    }
}

fn keeping() -> Rig {
    Rig::new(Settings { keep_cache: true, ..Settings::default() })
}

#[test]
fn the_keeper_holds_claude_codes_own_compaction_only_while_it_has_a_plan() {
    let mut rig = keeping();
    let expires_at = rig.pause();
    assert!(rig.orders().contains(&Order::IdleCompaction { is_held: true }));

    rig.context.settings.keep_cache = false;
    rig.feed(Input::SettingsChanged);
    assert_eq!(rig.orders(), [Order::IdleCompaction { is_held: false }]);
    assert_eq!(rig.bridge.card.idle_compaction_at, Some(expires_at - 6 * MINUTE));
}

#[test]
fn a_ping_that_hits_moves_the_expiry_to_an_hour_after_its_start() {
    let mut rig = keeping();
    let before = rig.pause();
    rig.wait(55 * MINUTE);
    assert!(rig.orders().contains(&Order::Ping { before }));

    rig.tell(json!({"type": "pinged", "usage": {"cache_read_input_tokens": 500_000}}));
    let pinged_at = rig.now;
    rig.tell(json!({"type": "kept", "isDone": true}));
    assert_eq!(rig.bridge.card.keeper.due_at(), Some(pinged_at + 55 * MINUTE));
}

#[test]
fn a_clock_set_back_moves_the_timers_and_the_cache_with_it() {
    let mut rig = keeping();
    let expires_at = rig.pause();
    rig.effects();
    rig.wait(-HOUR);
    assert_eq!(rig.bridge.card.cache.map(|cache| cache.expires_at), Some(expires_at - HOUR));

    rig.wait(13 * SECOND);
    assert!(rig.effects().contains(&Effect::ClaimSample));
    rig.wait(55 * MINUTE);
    assert!(rig.orders().contains(&Order::Ping { before: expires_at - HOUR }));
}

#[test]
fn another_model_makes_the_cache_cold_until_it_has_replied() {
    let mut rig = Rig::new(Settings::default());
    let expires_at = rig.pause();
    assert!(!rig.bridge.card.is_cache_cold(rig.now));

    rig.measure("claude-sonnet-5-6", expires_at);
    assert_eq!((rig.bridge.card.is_cache_cold(rig.now), rig.bridge.card.rewrite_usd), (true, Some(2.0)));

    rig.measure("claude-sonnet-5-6", expires_at + MINUTE);
    assert!(!rig.bridge.card.is_cache_cold(rig.now));
}

#[test]
fn each_different_failure_is_logged_and_each_kind_told_once() {
    let mut rig = Rig::new(Settings::default());
    for text in ["tmux: no space", "tmux: no space", "tmux: unknown key"] {
        rig.feed(Input::Tmux(TmuxNews::Failed(text.into())));
    }
    let effects = rig.effects();
    assert_eq!(effects.iter().filter(|effect| matches!(effect, Effect::Log(_))).count(), 2);
    assert_eq!(effects.iter().filter(|effect| matches!(effect, Effect::Order(Order::Notice { .. }))).count(), 1);

    rig.feed(Input::LinesSkipped(1));
    assert!(rig.notices()[0].contains("too long (1)"));
}

#[test]
fn a_permission_is_on_the_card_until_it_is_answered() {
    let mut rig = Rig::new(Settings::default());
    let state = |status| json!({"type": "state", "state": {"status": status}});
    rig.tell(state("busy"));
    rig.tell(json!({"type": "permission", "agentId": "a", "tool": "Bash", "input": {"command": "make"}}));
    rig.tell(state("waiting"));
    let wait = &rig.bridge.card.permissions[0];
    assert_eq!((wait.agent.as_deref(), &*wait.tool, wait.target.as_deref()), (Some("a"), "Bash", Some("make")));

    rig.tell(state("busy"));
    assert_eq!(rig.bridge.card.permissions, []);
}

#[test]
fn a_turn_that_ends_out_of_sight_is_marked_and_handed_to_the_users_command() {
    let mut rig = Rig::new(Settings::default());
    rig.tell(json!({"type": "turn_end", "turnId": "t", "reason": "answer"}));
    assert!(rig.effects().contains(&Effect::CheckSight));

    rig.feed(Input::Tmux(TmuxNews::OutOfSight));
    assert!(rig.bridge.card.unseen);
    assert!(rig.effects().contains(&Effect::Notify(Audience::None, "The session in app has finished its turn".into())));
}

#[test]
fn once_it_has_stood_down_it_only_answers() {
    let mut rig = keeping();
    rig.pause();
    rig.feed(Input::Inbox(InboxMessage::StandDown));
    assert!(rig.orders().ends_with(&[Order::Settings(Default::default()), Order::StandDown]));

    rig.tell(json!({"type": "prompt", "promptId": "p", "text": "secret", "origin": "composer"}));
    rig.wait(55 * MINUTE);
    assert_eq!((rig.effects(), rig.session.prompts.len()), (vec![Effect::Answer(1, Answer::default())], 0));
}
