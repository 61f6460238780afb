use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::model::conversation::session::Session;
use crate::model::limits::Limits;
use crate::model::saving::policy::Policy;
use crate::model::settings::Settings;
use crate::model::settings::routes::{Route, Routes};
use crate::testing::{damaged, seeded};
use crate::text::Lang;

fn line(mut fact: Value) -> Vec<u8> {
    let envelope = json!({"v": 1, "session": "s", "at": 5, "seq": 1, "ack": true});
    envelope.as_object().unwrap().iter().for_each(|(key, value)| {
        fact.as_object_mut().unwrap().entry(key).or_insert(value.clone());
    });
    fact.to_string().into_bytes()
}

#[test]
fn an_unknown_fact_or_version_can_still_be_acknowledged() {
    for fact in [json!({"type": "novel"}), json!({"type": "plan_tool", "v": 2}), json!({"type": "end", "reason": 3})] {
        let (envelope, fact) = parse(&line(fact)).unwrap();
        assert!(envelope.ack && fact.is_err());
    }
}

#[test]
fn one_odd_limit_leaves_the_other() {
    let limits = json!([{"kind": "five_hour", "percentUsed": null}, null, {"kind": "seven_day", "percentUsed": 80}]);
    let fact = json!({"type": "measure", "reading": {"rateLimits": limits, "cost": null, "tokens": null}});
    let Ok(Fact::Measure { reading }) = parse(&line(fact)).unwrap().1 else { panic!("not a measure") };
    assert_eq!(reading.limits().iter().map(|limit| limit.percent).collect::<Vec<_>>(), [80.0]);
    assert_eq!((reading.cost(), reading.cache(), reading.compaction.is_some()), (None, None, false));
}

#[test]
fn only_what_a_person_typed_is_a_turn() {
    let mut session = Session::new("s");
    for (id, origin, command) in [("1", "composer", false), ("2", "task-notification", false), ("3", "composer", true)]
    {
        let fact = json!({"type": "prompt", "promptId": id, "text": "x", "origin": origin, "isCommand": command});
        parse(&line(fact)).unwrap().1.unwrap().records(5, "").iter().for_each(|record| _ = session.apply(record));
    }
    assert_eq!((session.turns(), session.prompts.len()), (1, 2));
}

#[test]
fn a_route_that_inherits_is_sent_as_an_empty_row() {
    let haiku = Route { model: Some("haiku"), effort: None };
    let routes = Routes(vec![("Plan".into(), Route::default()), ("*".into(), haiku)]);
    let settings = Settings { routes, ..Settings::default() };
    let order = json!(Order::Settings(SettingsOrder::new(
        &Policy::at(&settings, &Limits::default(), 0),
        &[],
        None,
        true,
        Lang::En
    )));
    assert_eq!((&order["routes"], &order["window"]), (&json!({"plan": {}, "*": {"model": "haiku"}}), &json!("683000")));
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn a_damaged_line_is_refused_or_counted_once(bytes in damaged(&line(json!({
        "type": "turn_end", "at": 9e18, "turnId": "t", "agentId": "a", "reason": "answer",
        "usage": {"input_tokens": u64::MAX, "output_tokens": 5, "model": "m"},
    })))) {
        if let Ok((envelope, Ok(fact))) = parse(&bytes) {
            let (mut session, records) = (Session::new("s"), fact.records(envelope.at, ""));
            prop_assert!((0..=LATEST).contains(&envelope.at));
            prop_assert!(records.iter().all(|record| session.apply(record)));
            prop_assert!(records.iter().all(|record| !session.apply(record)));
        }
    }
}
