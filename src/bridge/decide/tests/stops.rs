//! Stops, with facts, replies and orders arriving in every order, and a new bridge at any point.

use std::collections::VecDeque;

use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

/// The cost of each reply, in cents.
const REPLY: u32 = 40;

#[derive(Clone, Copy, Debug)]
enum Move {
    Type,
    /// A scheduled prompt, a message or a report tries to start a turn.
    Wake,
    Reply,
    EndTurn,
    /// In cents, with 0 for none.
    SetCap(u32),
    DeliverFact,
    DeliverReply,
    DeliverOrder,
    EndCount,
    Restart,
    /// Everything under way arrives.
    Settle,
}

/// A bridge, a plugin as `stops.ts` has it, and what travels between them.
struct World {
    rig: Rig,
    is_day_cap: bool,
    facts: VecDeque<(Millis, Value)>,
    /// A bridge can die between recording a fact and acknowledging it, and the next one gets it again.
    last_fact: Option<(Millis, Value)>,
    replies: VecDeque<Millis>,
    orders: VecDeque<Order>,
    counts: usize,
    is_working: bool,
    is_halted: bool,
    typed_at: Millis,
    /// When "Stopped" was last said, unless the stop was since said to be over.
    said_at: Option<Millis>,
    cap: u32,
    spent: u32,
    /// What was spent at the last typed prompt.
    spent_when_typed: u32,
    /// The user typed with nothing under way, and nothing has changed since.
    must_go_through: bool,
    is_settled: bool,
}

impl World {
    fn new(is_day_cap: bool) -> Self {
        let mut world = Self {
            rig: Rig::new(Settings::default()),
            is_day_cap,
            facts: VecDeque::new(),
            last_fact: None,
            replies: VecDeque::new(),
            orders: VecDeque::new(),
            counts: 0,
            is_working: false,
            is_halted: false,
            typed_at: 0,
            said_at: None,
            cap: 0,
            spent: 0,
            spent_when_typed: 0,
            must_go_through: false,
            is_settled: false,
        };
        world.play(Move::Restart);
        world.play(Move::SetCap(100));
        world
    }

    fn play(&mut self, chosen: Move) {
        self.rig.now += 1;
        let (now, was_settled) = (self.rig.now, std::mem::take(&mut self.is_settled));
        match chosen {
            Move::Type => {
                (self.typed_at, self.is_halted, self.spent_when_typed) = (now, false, self.spent);
                self.must_go_through = was_settled;
                self.send(json!({"type": "typed"}));
                self.start_turn();
            }
            Move::Wake => self.start_turn(),
            Move::Reply if self.is_working => {
                (self.spent, self.must_go_through) = (self.spent + REPLY, false);
                self.replies.push_back(now);
            }
            Move::Reply => {}
            Move::EndTurn => self.end_turn(),
            Move::SetCap(cents) => {
                (self.cap, self.must_go_through) = (cents, false);
                let usd = (cents > 0).then(|| f64::from(cents) / 100.0);
                let (day_usd, session_usd) = if self.is_day_cap { (usd, None) } else { (None, usd) };
                self.rig.context.settings.budget = Budget { stops: true, day_usd, session_usd, ..Budget::default() };
                self.rig.feed(Input::SettingsChanged);
            }
            Move::DeliverFact => self.deliver_fact(),
            Move::DeliverReply => {
                if let Some(at) = self.replies.pop_front() {
                    let output = u64::from(REPLY) * 500;
                    self.rig.session.apply(&reply(&at.to_string(), None, "opus-5-5", [0, output, 0, 0]).at(at));
                    self.rig.feed(Input::Worked);
                }
            }
            Move::DeliverOrder => self.deliver_order(),
            Move::EndCount if self.counts > 0 => {
                self.counts -= 1;
                self.rig.feed(Input::DayCounted);
            }
            Move::EndCount => {}
            Move::Restart => self.restart(),
            Move::Settle => self.settle(),
        }
        self.listen();
    }

    fn send(&mut self, fact: Value) {
        self.facts.push_back((self.rig.now, fact));
    }

    fn start_turn(&mut self) {
        if !std::mem::replace(&mut self.is_working, true) {
            self.send(json!({"type": "turn_start"}));
        }
        if self.is_halted {
            self.end_turn();
        }
    }

    fn end_turn(&mut self) {
        if std::mem::take(&mut self.is_working) {
            self.send(json!({"type": "turn_end", "turnId": self.rig.now.to_string(), "reason": "answer"}));
        }
    }

    fn deliver_fact(&mut self) {
        let Some((at, fact)) = self.facts.pop_front() else { return };
        let (envelope, parsed) = wire::parse(FactWriter::new("s").line(at, &fact).as_bytes()).unwrap();
        self.rig.feed(Input::Fact(envelope, parsed.into()));
        self.last_fact = Some((at, fact));
    }

    fn deliver_order(&mut self) {
        match self.orders.pop_front() {
            Some(Order::Halt { since, .. }) if self.typed_at <= since => {
                self.is_halted = true;
                self.end_turn();
            }
            Some(Order::GoOn) => self.is_halted = false,
            _ => {}
        }
    }

    fn restart(&mut self) {
        self.rig.bridge = Bridge::new(Card::default(), None, Some(0));
        (self.is_halted, self.counts) = (false, 0);
        self.orders.clear();
        if let Some(fact) = self.last_fact.take() {
            self.facts.push_front(fact);
        }
        let state = json!({"status": if self.is_working { "busy" } else { "idle" }});
        let hello =
            json!({"type": "hello", "interactive": true, "canStop": true, "tellsOfTyping": true, "state": state});
        self.rig.tell(hello);
    }

    /// Takes what the bridge has decided, and checks its words.
    fn listen(&mut self) {
        for effect in self.rig.effects() {
            match effect {
                Effect::CountDay => (self.counts, self.rig.day.counted_at) = (self.counts + 1, self.rig.now),
                Effect::Order(Order::Notice { text }) if text.starts_with("Stopped") => {
                    assert!(self.cap > 0 && self.spent >= self.cap, "{text}");
                    self.said_at = Some(self.rig.now);
                }
                Effect::Order(Order::Notice { text }) if text.starts_with("The stop has ended") => self.said_at = None,
                Effect::Order(order @ (Order::Halt { .. } | Order::GoOn)) => self.orders.push_back(order),
                _ => {}
            }
        }
    }

    fn settle(&mut self) {
        for round in 0.. {
            if self.facts.len() + self.replies.len() + self.orders.len() + self.counts == 0 {
                break;
            }
            assert!(round < 200, "the bridge and the plugin never come to rest");
            for chosen in [Move::DeliverFact, Move::DeliverReply, Move::DeliverOrder, Move::EndCount] {
                self.play(chosen);
            }
        }
        self.is_settled = true;

        let is_said = self.said_at > Some(self.typed_at);
        assert_eq!(self.is_halted, is_said, "the work stops exactly when that is said");
        assert_eq!(self.rig.bridge.card.is_stopped, is_said);
        assert!(!(self.is_halted && self.is_working));
        if self.cap == 0 || self.spent < self.cap || self.must_go_through {
            assert!(!self.is_halted);
        } else if self.spent / self.cap > self.spent_when_typed / self.cap {
            assert!(self.is_halted, "only a typed prompt lifts a stop");
        }
    }
}

fn any_move() -> impl Strategy<Value = Move> {
    prop_oneof![
        3 => Just(Move::Type),
        3 => Just(Move::Wake),
        7 => Just(Move::Reply),
        1 => Just(Move::EndTurn),
        1 => prop::sample::select(vec![0, 100, 150, 300]).prop_map(Move::SetCap),
        5 => Just(Move::DeliverFact),
        5 => Just(Move::DeliverReply),
        3 => Just(Move::DeliverOrder),
        1 => Just(Move::EndCount),
        2 => Just(Move::Restart),
        3 => Just(Move::Settle),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn stopped_is_said_exactly_when_the_work_stops(is_day_cap: bool, moves in prop::collection::vec(any_move(), 0..60)) {
        let mut world = World::new(is_day_cap);
        for chosen in moves {
            world.play(chosen);
        }
        world.play(Move::Settle);

        // A new bridge stops what was stopped, and says nothing again.
        let before = (world.is_halted, world.said_at);
        world.last_fact = None;
        world.play(Move::Restart);
        world.play(Move::Settle);
        prop_assert_eq!((world.is_halted, world.said_at), before);
    }
}
