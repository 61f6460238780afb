use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;
use crate::testing::{seeded, usage};

fn sighting(id: u64, at: Millis, session: &str, agent: Option<&str>, is_inherited: bool, output: u64) -> ThreadLog {
    let request = Request { id, at, order: at, is_inherited, usage: usage([0, output, 0, 0]), ..Request::default() };
    ThreadLog {
        session: session.into(),
        agent: agent.map(str::to_owned),
        requests: vec![request],
        ..ThreadLog::default()
    }
}

/// Session, agent and output.
type Owner<'a> = (&'a str, Option<&'a str>, u64);

fn owners(log: &UsageLog) -> BTreeMap<u64, Vec<Owner<'_>>> {
    let mut owners = BTreeMap::<_, Vec<_>>::new();
    for thread in &log.threads {
        for request in thread.requests.iter().filter(|request| !request.is_only_inherited()) {
            owners.entry(request.id).or_default().push((
                &*thread.session,
                thread.agent.as_deref(),
                request.usage.output,
            ));
        }
    }
    owners
}

#[test]
fn a_copy_adds_its_counts_but_does_not_take_the_request() {
    let copies = [
        sighting(1, 6, "a", None, false, 9),
        sighting(1, 5, "a", None, true, 9),
        sighting(1, 5, "a", Some("fork"), false, 9),
    ];
    for copy in copies {
        let mut log = UsageLog::default();
        log.absorb(vec![copy, sighting(1, 5, "z", None, false, 2)]);
        assert_eq!(owners(&log)[&1], [("z", None, 9)]);
    }
}

#[test]
fn a_fork_keeps_the_reply_that_it_began_with_and_does_not_pay_for_it() {
    let (mut log, copy) = (UsageLog::default(), sighting(1, 5, "a", None, true, 9));
    log.absorb(vec![copy.clone(), sighting(1, 5, "z", None, false, 9)]);
    log.absorb(vec![copy.clone()]);
    assert_eq!(log.threads[0].requests, [copy.requests[0].clone().into_inherited()]);
}

#[test]
fn a_threads_total_gives_way_to_its_replies() {
    let (mut log, mut total) = (UsageLog::default(), sighting(1, 5, "a", None, false, 9));
    total.requests[0].kind = RequestKind::Total;
    log.absorb(vec![total]);
    assert_eq!(owners(&log).into_keys().collect::<Vec<_>>(), [1]);
    log.absorb(vec![sighting(2, 4, "a", None, false, 9)]);
    assert_eq!(owners(&log).into_keys().collect::<Vec<_>>(), [2]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn order_and_repetition_change_nothing(
        seen in prop::collection::vec((0..5u64, 0..3i64, "[ab]", prop::option::of("[xy]"), any::<bool>(), 1..9u64), 0..20),
    ) {
        let threads: Vec<ThreadLog> = seen
            .iter()
            .map(|(id, at, session, agent, inherited, output)| {
                sighting(*id, *at, session, agent.as_deref(), *inherited, *output)
            })
            .collect();
        let (mut at_once, mut backwards) = (UsageLog::default(), UsageLog::default());
        at_once.absorb(threads.clone());
        for thread in threads.into_iter().rev() {
            backwards.absorb(vec![thread.clone(), thread]);
        }
        prop_assert_eq!(owners(&at_once), owners(&backwards));
    }
}
