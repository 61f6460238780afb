mod stops;

use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::claude::wire::{self, FactWriter};
use crate::model::budget::day::DayCost;
use crate::model::conversation::event::Event;
use crate::model::conversation::session::Session;
use crate::model::limits::Limits;
use crate::model::limits::counted::CountedPoints;
use crate::model::live::machine::Machine;
use crate::model::settings::Settings;
use crate::model::settings::budget::Budget;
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
    pub points: CountedPoints,
    pub day: DayCost,
    pub session: Session,
    effects: Vec<Effect>,
}

impl Rig {
    pub fn new(settings: Settings) -> Self {
        let context = Context { paths: Paths::under(Path::new("/")), settings, faults: Vec::new(), lang: Lang::En };
        let (bridge, session) = (Bridge::new(Card::default(), None, Some(0)), Session::new("s"));
        let mut rig = Self {
            bridge,
            now: 100 * DAY,
            context,
            limits: Limits::default(),
            points: CountedPoints::default(),
            day: DayCost::default(),
            session,
            effects: Vec::new(),
        };
        rig.tell(json!({"type": "hello", "interactive": true, "canStop": true, "cwd": "/app"}));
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
        let seen = Snapshot {
            now,
            context,
            limits,
            points: &self.points,
            machine,
            day: &self.day,
            current,
            has_transcript: true,
            earlier,
        };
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

    pub fn tell(&mut self, fact: Value) {
        self.now += 1;
        let (envelope, fact) = wire::parse(FactWriter::new("s").line(self.now, &fact).as_bytes()).unwrap();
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

    rig.wait(16 * SECOND);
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
    assert_eq!((rig.bridge.card.is_cache_cold(rig.now), rig.bridge.card.rewrite_usd), (true, Some(2.000004)));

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

fn capped(budget: Budget) -> Rig {
    let mut rig =
        Rig::new(Settings { keep_cache: true, budget: Budget { stops: true, ..budget }, ..Settings::default() });
    rig.tell(json!({"type": "state", "state": {"status": "busy"}}));
    rig
}

impl Rig {
    /// A reply of the main thread that costs a dollar.
    fn spend(&mut self, model: &str) {
        self.read(reply(&self.now.to_string(), None, model, [0, 50_000, 0, 0]));
    }

    fn halts(&mut self) -> usize {
        self.orders().iter().filter(|order| matches!(order, Order::Halt { .. })).count()
    }
}

#[test]
fn after_a_stop_only_a_typed_turn_goes_through_and_the_next_stop_is_at_the_next_multiple() {
    let mut rig = capped(Budget { session_usd: Some(2.0), ..Budget::default() });
    (0..2).for_each(|_| rig.spend("opus-5-5"));
    assert_eq!((rig.halts(), rig.bridge.card.keeper), (1, crate::model::saving::keeper::Intent::Stopped));

    rig.tell(json!({"type": "turn_start"}));
    assert_eq!(rig.halts(), 1);
    rig.tell(json!({"type": "route", "agentType": "Explore"}));
    assert!(rig.effects().iter().any(|effect| matches!(effect, Effect::Answer(_, Answer { error: Some(_), .. }))));

    rig.tell(json!({"type": "turn_start", "isTyped": true}));
    rig.spend("opus-5-5");
    assert_eq!(rig.halts(), 0);
    rig.spend("opus-5-5");
    assert_eq!(rig.halts(), 1);
}

#[test]
fn a_model_with_no_price_is_named_and_stops_nothing() {
    let mut rig = capped(Budget { session_usd: Some(0.01), day_usd: Some(0.01), ..Budget::default() });
    rig.spend("mine");
    rig.tell(json!({"type": "measure", "reading": {"cost": {"usd": 9.0, "hasUnknownPrice": true}}}));

    assert_eq!(rig.session.budget.0, []);
    assert!(matches!(&rig.notices()[..], [only] if only.contains("has no price")));
}

#[test]
fn a_first_prompt_goes_through_though_the_day_turns_out_to_be_spent() {
    let mut rig = capped(Budget { day_usd: Some(5.0), ..Budget::default() });
    rig.tell(json!({"type": "typed"}));
    rig.day.raise("this morning", 6.0, rig.now);
    rig.feed(Input::DayCounted);
    rig.spend("opus-5-5");
    assert_eq!((rig.halts(), rig.bridge.card.today_usd), (0, Some(7.0)));

    rig.day.raise("another", 3.0, rig.now);
    rig.feed(Input::Time);
    assert_eq!(rig.halts(), 1);
}
