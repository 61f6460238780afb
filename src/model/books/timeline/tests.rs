use proptest::prelude::*;

use super::attribution::Attribution;
use super::*;
use crate::model::conversation::event::{Charge, Reply};
use crate::model::conversation::event::{Event, Record};
use crate::model::conversation::insight::Insight;
use crate::model::conversation::session::Session;
use crate::model::pricing::prices::Prices;
use crate::model::{HOUR, MINUTE, SECOND};
use crate::testing::{agent, prompt, seeded, usage};

const OPUS: &str = "claude-opus-5-5";

fn reply(id: usize, model: &str, tokens: [u64; 4], added: &[(&str, u32)]) -> Reply {
    let added =
        added.iter().map(|&(tool, size)| Added { source: Source::Tool(tool.into()), target: None, size }).collect();
    let (usage, lead_up) = (usage(tokens), LeadUp { added, ..LeadUp::default() });
    let context = Some(usage.context());
    Reply {
        id: id.to_string(),
        model: model.into(),
        usage,
        context,
        detail: Detail::Sizes,
        lead_up,
        ..Reply::default()
    }
}

fn request(at: Millis, model: &str, tokens: [u64; 4], added: &[(&str, u32)]) -> Request {
    Request::of_reply(at, at, &reply(0, model, tokens, added), None)
}

fn attributed(timeline: &[Request]) -> Attribution {
    let mut attribution = Attribution::default();
    timeline.iter().for_each(|request| attribution.push(request, Prices::default().of(&request.setup.model)));
    attribution
}

fn sizes(timeline: &[Request]) -> Vec<(Source, u64, bool)> {
    attributed(timeline).items().map(|item| (item.source, item.tokens, item.is_estimate)).collect()
}

#[test]
fn one_result_has_all_the_growth_but_the_earlier_reply() {
    let timeline =
        [request(0, OPUS, [0, 100, 358_000, 0], &[]), request(1, OPUS, [0, 9, 41_900, 358_000], &[("Read", 7)])];
    let read = Source::Tool("Read".into());
    assert_eq!(
        sizes(&timeline),
        [(read, 41_800, false), (Source::Replies, 100, false), (Source::Start, 358_000, false)]
    );
    let costs: Vec<_> = attributed(&timeline).items().map(|item| (item.usd.unwrap() * 1e4).round()).collect();
    assert_eq!(costs, [3344.0, 8.0, 28_640.0 + 716.0]);
}

#[test]
fn parallel_results_share_the_growth_by_size() {
    let timeline = [request(0, OPUS, [1000, 0, 0, 0], &[]), request(1, OPUS, [2001, 0, 0, 0], &[("A", 10), ("B", 30)])];
    assert_eq!(sizes(&timeline)[..2], [(Source::Tool("B".into()), 751, true), (Source::Tool("A".into()), 250, true)]);
}

#[test]
fn a_switch_of_model_is_a_miss_at_the_new_models_prices() {
    let timeline =
        [request(0, OPUS, [0, 9, 41_900, 358_000], &[]), request(MINUTE, "claude-sonnet-5-6", [0, 9, 400_000, 0], &[])];
    let miss = miss_at(&timeline, 1).unwrap();
    let usd = miss.usd(&timeline[1], Prices::default().of("sonnet-5-6").unwrap());
    assert_eq!((miss.cause, miss.tokens, (usd * 100.0).round()), (Cause::Model, 399_900, 156.0));
}

#[test]
fn a_cause_is_what_was_told_else_what_the_record_shows() {
    let cause = |at, change: &dyn Fn(&mut Request)| {
        let mut timeline = [request(0, OPUS, [0, 9, 50_000, 0], &[]), request(at, OPUS, [0, 9, 50_100, 0], &[])];
        timeline.iter_mut().for_each(|request| Arc::make_mut(&mut request.setup).effort = Some("low".into()));
        change(&mut timeline[1]);
        miss_at(&timeline, 1).map(|miss| miss.cause)
    };
    assert_eq!(cause(HOUR + SECOND, &|_| {}), Some(Cause::Expired));
    assert_eq!(cause(HOUR - SECOND, &|_| {}), Some(Cause::Unknown));
    assert_eq!(
        cause(SECOND, &|request| Arc::make_mut(&mut request.setup).effort = Some("high".into())),
        Some(Cause::Effort)
    );
    assert_eq!(cause(2 * HOUR, &|request| request.lead_up.told_cause = Some(Cause::Tools)), Some(Cause::Tools));
    assert_eq!(cause(2 * HOUR, &|request| request.lead_up.is_after_compaction = true), None);
    assert_eq!(cause(2 * HOUR, &|request| request.usage = usage([50_100, 9, 0, 0])), None);
}

#[test]
fn a_reason_is_the_first_thing_on_record_that_can_have_brought_the_cause() {
    let explained = |told, change: &dyn Fn(&mut Request)| {
        let mut timeline = [request(0, OPUS, [0, 9, 50_000, 0], &[]), request(MINUTE, OPUS, [0, 9, 50_100, 0], &[])];
        Arc::make_mut(&mut timeline[0].setup).version = Some("2.1.1".into());
        change(&mut timeline[1]);
        miss_told(&timeline, 1, told).map(|miss| (miss.cause, miss.name(crate::text::Lang::En))).unwrap()
    };
    type Change = &'static dyn Fn(&mut Request);
    let loaded: Change = &|request| request.lead_up.load_tool("Monitor");
    let resumed: Change = &|request| request.lead_up.is_after_resume = true;
    let cases: [(Option<Cause>, Change, Cause, &str); 13] = [
        (None, loaded, Cause::Tools, "tool loaded (Monitor)"),
        (Some(Cause::Tools), loaded, Cause::Tools, "tool loaded (Monitor)"),
        (Some(Cause::Messages), loaded, Cause::Messages, "earlier messages changed"),
        (None, resumed, Cause::Other, "conversation resumed"),
        (Some(Cause::System), resumed, Cause::System, "conversation resumed"),
        (Some(Cause::Model), resumed, Cause::Model, "model changed"),
        (None, &|it| (it.lead_up.is_after_resume, it.at) = (true, 2 * HOUR), Cause::Expired, "cache expired"),
        (None, &|it| it.lead_up.is_after_microcompaction = true, Cause::Messages, "microcompaction"),
        (None, &|it| it.lead_up.rewound_to = Some(RewindPoint::default()), Cause::Messages, "rewind"),
        (None, &|it| it.context = 49_000, Cause::Messages, "context trimmed"),
        (None, &|it| it.surcharges.is_fast = true, Cause::Other, "fast mode switched"),
        (
            None,
            &|it| Arc::make_mut(&mut it.setup).version = Some("2.1.2".into()),
            Cause::Other,
            "resumed in another version",
        ),
        (None, &|it| it.lead_up.use_skill("review"), Cause::Unknown, "cause unknown"),
    ];
    for (told, change, cause, name) in cases {
        assert_eq!(explained(told, change), (cause, name.to_owned()));
    }
}

#[test]
fn a_reply_enters_the_context_in_parts_and_its_thinking_is_the_first_to_be_left_out() {
    let parts = |thinking_tokens, growth: u64| {
        let output_sizes = OutputSizes { thinking: 60, text: 10, tool_inputs: 30, thinking_tokens };
        let first = Request { output_sizes, ..request(0, OPUS, [5000, 1000, 0, 0], &[]) };
        let timeline = [first, request(1, OPUS, [5000 + growth, 0, 0, 0], &[])];
        assert_eq!(attributed(&timeline).totals().values().map(|carried| carried.count).sum::<u64>(), 2);
        let of = |part| sizes(&timeline).into_iter().find(|item| item.0 == Source::Output(part));
        OutputPart::ALL.map(|part| of(part).map(|(_, tokens, is_estimate)| (tokens, is_estimate)))
    };
    assert_eq!(parts(0, 1000), [Some((600, true)), Some((100, true)), Some((300, true))]);
    assert_eq!(parts(200, 1000), [Some((200, false)), Some((200, true)), Some((600, true))]);
    assert_eq!(parts(0, 400), [None, Some((100, true)), Some((300, true))]);
}

#[test]
fn a_ping_starts_the_pause_again() {
    let ping = Request { kind: RequestKind::Ping, ..request(55 * MINUTE, OPUS, [0, 1, 0, 50_000], &[]) };
    let timeline = [request(0, OPUS, [0, 9, 50_000, 0], &[]), ping, request(70 * MINUTE, OPUS, [0, 9, 50_100, 0], &[])];
    assert_eq!(miss_at(&timeline, 2).map(|miss| (miss.cause, miss.pause)), Some((Cause::Unknown, 15 * MINUTE)));
}

/// Growth, shrinking, compactions, rewinds, pings, agents and replies whose output comes late.
fn any_session() -> impl Strategy<Value = Vec<Record>> {
    let step = (0..12u8, prop::array::uniform4(0..9000u64), prop::collection::vec(0..500u32, 0..3));
    prop::collection::vec(step, 1..40).prop_map(|steps| {
        let mut events = vec![agent("a", "Plan", "", None)];
        for (id, (kind, mut tokens, sizes)) in steps.into_iter().enumerate() {
            tokens[3] += 1 + 3000 * id as u64;
            let added: Vec<_> = sizes.iter().map(|size| (["Read", "Bash"][*size as usize % 2], *size)).collect();
            let mut reply = reply(id, [OPUS, "claude-haiku-5-5"][id / 7 % 2], tokens, &added);
            let [thinking, text, tool_inputs, thinking_tokens] = tokens.map(|count| count as u32 % 3 * 500);
            reply.output_sizes = OutputSizes { thinking, text, tool_inputs, thinking_tokens };
            match kind {
                0 => reply.lead_up.is_after_compaction = true,
                1 => reply.lead_up.rewound_to = Some(RewindPoint { context: tokens[0], output: 50 }),
                2 => events.push(Event::Pinged(Charge {
                    id: id.to_string(),
                    agent: None,
                    model: OPUS.into(),
                    usage: reply.usage,
                })),
                3 | 4 => events.push(prompt(&id.to_string())),
                5 => reply.agent = Some("a".into()),
                6 => reply.context = Some(tokens[3]),
                7 | 8 => {
                    let usage = Usage { output: if kind == 7 { 0 } else { reply.usage.output }, ..reply.usage };
                    events.push(Event::Reply(Reply { usage, output_sizes: OutputSizes::default(), ..reply.clone() }))
                }
                _ => {}
            }
            events.push(Event::Reply(reply));
        }
        (0..).zip(events).map(|(second, event)| event.at(second * SECOND)).collect()
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn parts_items_and_turns_add_up_live_as_afterwards(records in any_session()) {
        let (prices, mut session, mut live) = (Prices::default(), Session::new("s"), Insight::default());
        for record in &records {
            session.apply(record);
            live.update(&session, &prices);
            let parts = live.context_parts();
            prop_assert_eq!(parts.iter().map(|part| part.tokens).sum::<u64>(), session.context().unwrap_or(0));
            prop_assert!(parts.iter().all(|part| part.usd >= Some(0.0)));
        }
        let is_near = |a: f64, b: f64| (a - b).abs() < 1e-6;
        let output = |request: &Request| request.dollars(prices.of(&request.setup.model).unwrap()).output;
        let (main, afterwards) = (session.main(), Insight::of(&session, &prices));
        let carried: f64 = live.carried().values().map(|carried| carried.usd).sum();
        prop_assert!(is_near(carried + main.timeline().iter().map(output).sum::<f64>(), main.cost(&prices).unwrap()));
        let turns = |insight: &Insight| insight.turns.iter().map(|turn| turn.usd().unwrap()).collect::<Vec<_>>();
        prop_assert!(is_near(turns(&live).iter().sum(), session.book.bill.cost(&prices).unwrap()));
        prop_assert!(turns(&live).into_iter().zip(turns(&afterwards)).all(|(a, b)| is_near(a, b)));
        prop_assert_eq!(live.context_parts(), afterwards.context_parts());
        prop_assert!(live.misses().eq(afterwards.misses()));
    }
}
