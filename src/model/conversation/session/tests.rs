use proptest::prelude::*;

use super::*;
use crate::model::conversation::event::{AgentFacts, StepStatus};
use crate::model::pricing::prices::Prices;
use crate::testing::*;

const OPUS: &str = "opus-5-5";

fn total(id: &str, agent: Option<&str>, tokens: [u64; 4]) -> Event {
    let (agent, model) = (agent.map(str::to_owned), OPUS.to_owned());
    Event::TurnTotal(Charge { id: id.into(), agent, model, usage: usage(tokens) })
}

fn compacted(from_wire: bool, summary_path: Option<&str>) -> Event {
    let summary_path = summary_path.map(str::to_owned);
    Event::Compacted(Compacted { from_wire, before: Some(160_000), after: Some(12_000), summary_path, reason: None })
}

#[test]
fn a_turns_total_is_a_floor_and_adds_nothing_to_its_replies() {
    let mut session =
        session(0, [(1, reply("m1", None, OPUS, [7, 800, 2000, 0])), (3, total("t", None, [10, 900, 2500, 0]))]);
    assert_eq!(session.main_new_tokens(), 3410);
    session.apply(&reply("m2", None, OPUS, [3, 100, 500, 0]).at(2000));
    assert_eq!(session.main_new_tokens(), 3410);
}

#[test]
fn a_turns_total_that_comes_long_after_the_last_reading_is_not_paid_twice_in_the_ledger() {
    let reading = Totals { usd: 2.0, model: OPUS.into(), ..Totals::default() };
    let session = session(0, [(1, Event::Totals(reading)), (5, total("t", None, [0, 100_000, 0, 0]))]);
    let mut threads = session.thread_logs();
    crate::model::books::side::settle(&mut threads);
    let kept: Vec<_> = threads[0].requests.iter().map(|request| request.usage).collect();
    assert_eq!(kept, [usage([0, 100_000, 0, 0])]);
}

#[test]
fn a_forks_copy_of_its_parents_reply_is_the_parents_in_either_order() {
    let (whole, copy) = (reply("m", None, OPUS, [10, 340, 0, 0]), reply("m", Some("f"), OPUS, [10, 2, 0, 0]));
    for replies in [[whole.clone(), copy.clone()], [copy, whole]] {
        let session = session(0, replies.into_iter().chain([agent("f", "fork", "", None)]).map(|event| (1, event)));
        assert_eq!((session.main_new_tokens(), session.agents_new_tokens()), (350, 0));
    }
}

#[test]
fn context_is_unknown_from_a_compaction_to_the_next_reply() {
    let first = reply("m1", None, OPUS, [0, 5, 0, 160_000]);
    let mut session = session(0, [(10, compacted(true, Some("s.md"))), (1, first), (11, compacted(false, None))]);
    assert_eq!((session.context(), session.new_tokens()), (None, 5));
    let listed: Vec<_> = session.compactions.iter().map(|c| (c.before, c.after, c.summary_path.as_deref())).collect();
    assert_eq!(listed, [(Some(160_000), Some(12_000), Some("s.md"))]);
    session.apply(&reply("m2", None, OPUS, [0, 5, 30_000, 0]).at(12_000));
    assert_eq!(session.context(), Some(30_000));
}

#[test]
fn two_compactions_close_together_stay_two() {
    let told = [(1, true), (1, false), (3, true), (3, false)];
    assert_eq!(session(0, told.map(|(second, from_wire)| (second, compacted(from_wire, None)))).compactions.len(), 2);
}

#[test]
fn an_end_that_never_started_makes_no_row() {
    let events =
        [agent("a", "Plan", "", None), agent("b", "Plan", "", None), ended("x", false), total("t", Some("x"), [9; 4])];
    let session = session(0, events.map(|event| (1, event)));
    assert_eq!((session.agents.iter().count(), session.agents.running().count(), session.new_tokens()), (2, 2, 0));
}

#[test]
fn a_resumed_agent_keeps_its_row_and_adds_to_it() {
    let first_run =
        [(0, agent("a", "Plan", "", None)), (5, reply("m1", Some("a"), OPUS, [0, 500, 0, 0])), (10, ended("a", false))];
    let mut session = session(0, first_run.into_iter().chain([(60, Event::AgentRan { id: "a".into() })]));
    session.apply(&ended("a", false).at(10_050));
    assert_eq!(session.agents.running().count(), 1);
    session.apply(&reply("m2", Some("a"), "haiku-5-5", [0, 200, 0, 0]).at(62_000));
    session.apply(&ended("a", false).at(65_000));
    let agent = session.agents.get("a").unwrap();
    assert_eq!((agent.status, agent.duration(900_000), session.new_tokens_of(agent)), (Status::Done, 15_000, 700));
    assert_eq!(session.ran_on(agent).0, Some("claude-haiku-5-5"));
}

#[test]
fn only_the_sessions_end_stops_a_silent_agent() {
    let mut session = session(0, [(0, agent("a", "Plan", "", None)), (9000, prompt("later"))]);
    assert_eq!(session.agents.running().count(), 1);
    for record in session.ending(9_001_000) {
        session.apply(&record);
    }
    assert_eq!(session.agents.get("a").unwrap().status, Status::Failed);
    assert_eq!(session.ending(9_002_000), []);
}

#[test]
fn an_agents_agents_stay_in_its_group() {
    let session = session(
        0,
        [
            (0, prompt("one")),
            (1, agent("a", "Plan", "", None)),
            (2, agent("b", "Plan", "", None)),
            (3, prompt("no agents")),
            (4, prompt("three")),
            (5, agent("c", "Plan", "", None)),
            (6, agent("a1", "Plan", "", Some("a"))),
        ],
    );
    let shape = |group: &Group| {
        let rows: Vec<_> = group.agents.iter().map(|(depth, agent)| format!("{depth}{}", agent.id)).collect();
        format!("{} {}: {}", group.number, group.prompt.unwrap().text, rows.join(" "))
    };
    assert_eq!(session.groups().iter().map(shape).collect::<Vec<_>>(), ["1 one: 0a 1a1 0b", "2 three: 0c"]);
}

#[test]
fn clearing_hides_what_has_ended_until_it_changes() {
    let steps = |id| plan(id, &[("x", StepStatus::Running)]);
    let events =
        [agent("a", "Plan", "", None), agent("b", "Plan", "", None), steps("1"), ended("a", false), Event::Cleared];
    let mut session = session(0, (0..).zip(events));
    assert_eq!(session.agents.iter().map(|agent| session.is_on_screen(agent)).collect::<Vec<_>>(), [false, true]);
    assert_eq!((session.steps_on_screen().len(), session.plan.steps().len()), (0, 1));
    session.apply(&steps("2").at(9000));
    assert_eq!(session.steps_on_screen().len(), 1);
}

#[test]
fn the_saving_is_the_same_tokens_at_the_parents_prices() {
    let facts = AgentFacts { routed_from: Some(OPUS.into()), ..AgentFacts::default() };
    let events = [Event::Agent { id: "a".into(), facts }, reply("m", Some("a"), "sonnet-5-5", [0, 1_000_000, 0, 0])];
    assert_eq!(session(0, (0..).zip(events)).book.bill.routing_saving(&Prices::default()), Some(10.0));
}

#[test]
fn the_cost_is_pws_own_and_a_guess_only_where_a_model_has_no_price() {
    let mut session = session(0, [(1, reply("m1", None, OPUS, [0, 50_000, 0, 0])), (1, Event::Cost(0.0))]);
    assert_eq!(session.cost(&Prices::default()), Some(Cost { usd: 1.0, is_estimate: false }));
    session.apply(&reply("m3", None, "unheard-of", [0, 1, 0, 0]).at(6000));
    assert_eq!(session.cost(&Prices::default()), Some(Cost { usd: 1.0, is_estimate: true }));
    session.apply(&Event::Cost(1.25).at(7000));
    assert_eq!(session.cost(&Prices::default()), Some(Cost { usd: 1.25, is_estimate: true }));
    assert_eq!(session.known_usd(&Prices::default()), 1.0);
}

#[test]
fn plan_events_give_the_same_plan_in_any_order() {
    let steps = |second: i64, status| (second, plan(&format!("{second}"), &[("x", status)]));
    let events = [
        steps(1, StepStatus::Running),
        (4, Event::Closed),
        (9, Event::Opened { interactive: true }),
        steps(11, StepStatus::Done),
    ];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [1, 3, 0, 2]] {
        let session = session(0, order.map(|index| events[index].clone()));
        let step = &session.plan.steps()[0];
        assert_eq!((step.status, step.duration(99_000)), (StepStatus::Done, 5000), "{order:?}");
    }
}

/// Ids come from a small set, so that events meet; an id always has the same thread and, if it has one, content.
fn any_record() -> impl Strategy<Value = Record> {
    (0..11u8, 0..6u64, 0..400u64, 0..100_000i64).prop_map(|(kind, n, tokens, time)| {
        let (id, thread) = (n.to_string(), (n % 3 > 0).then(|| (n % 3).to_string()));
        let event = match kind {
            0 | 1 => reply(&id, thread.as_deref(), OPUS, [10, tokens, n, 1000 + n]),
            2 => total(&id, thread.as_deref(), [n, 100 * n, 0, 0]),
            3 => agent(&id, "Plan", "", Some(&((n + 1) % 6).to_string())),
            4 => Event::AgentRan { id },
            5 => ended(&id, tokens % 2 == 0),
            6 => prompt(&id),
            7 => plan(&id, &[("x", [StepStatus::Running, StepStatus::Done][n as usize % 2])]),
            8 => compacted(n % 2 == 0, None),
            9 => Event::Closed,
            _ => Event::Opened { interactive: true },
        };
        event.at(time)
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn order_and_repetition_do_not_change_what_is_counted(
        (records, shuffled) in prop::collection::vec(any_record(), 0..60).prop_flat_map(|records| {
            (Just(records.clone()), Just([records.clone(), records].concat()).prop_shuffle())
        }),
    ) {
        let outcome = |records: &[Record]| {
            let mut session = Session::new("s");
            for record in records {
                session.apply(record);
            }
            assert!(records.iter().all(|record| !session.apply(record)));
            assert_eq!(session.groups().iter().map(|group| group.agents.len()).sum::<usize>(), session.agents.iter().count());
            assert!(session.plan.duration(100_000) >= 0);
            assert_eq!(session.new_tokens(), session.main_new_tokens() + session.new_tokens_of_all(session.agents.iter()));
            let row = |agent: &crate::model::conversation::agents::Agent| {
                (agent.id.clone(), agent.status, agent.duration(100_000), session.new_tokens_of(agent))
            };
            (session.main_new_tokens(), session.turns(), session.agents.iter().map(row).collect::<BTreeSet<_>>())
        };
        prop_assert_eq!(outcome(&records), outcome(&shuffled));
    }
}
