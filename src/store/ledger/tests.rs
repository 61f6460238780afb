use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::model::books::timeline::{
    Added, Cause, CompactionReason, Detail, Instance, LeadUp, OutputSizes, Request, RequestKind, RewindPoint, Setup,
    Source,
};
use crate::model::books::totals::Totals;
use crate::model::books::usage_log::PullRequest;
use crate::model::pricing::prices::Surcharges;
use crate::model::pricing::usage::Usage;
use crate::testing::{seeded, usage};

fn sighting(session: &str, id: u64, at: Millis, output: u64) -> UsageLog {
    let request = Request { id, at, order: at, usage: usage([0, output, 0, 0]), ..Request::default() };
    let thread = ThreadLog { session: session.into(), requests: vec![request], ..ThreadLog::default() };
    UsageLog { threads: vec![thread], ..UsageLog::default() }
}

/// The id, conversation and output of each request that was paid for.
fn paid(archive: &dyn Archive) -> Vec<(u64, String, u64)> {
    let mut all = Vec::new();
    for thread in archive.keys_in(&ALWAYS).into_iter().flat_map(|key| archive.conversation(key, Depth::Whole)) {
        let paid = thread.requests.iter().filter(|request| !request.usage.is_empty());
        all.extend(paid.map(|request| (request.id, thread.session.clone(), request.usage.output)));
    }
    all.sort();
    all
}

fn save(paths: &Paths, log: UsageLog) {
    let mut ledger = Ledger::open(paths, &ALWAYS).unwrap();
    ledger.take_in(log);
    ledger.save(paths).unwrap();
}

fn with_every_field() -> ThreadLog {
    let added = [Source::Tool("T".into()), Source::Prompts].map(|source| Added { source, target: None, size: 30 });
    let mut lead_up = LeadUp {
        read_again_percent: 40,
        is_after_compaction: true,
        compaction_reason: Some(CompactionReason::Break),
        is_after_resume: true,
        rewound_to: Some(RewindPoint { context: 31, output: 32 }),
        added: added.into(),
        told_cause: Some(Cause::Tools),
        ..LeadUp::default()
    };
    lead_up.load_tool("L");
    lead_up.use_skill("K");
    let counts = Usage { input: 4, output: 5, write: 7, write_1h: 6, read: 8, searches: 2, ..Usage::default() };
    let request = Request {
        id: 9,
        instance: Some(Instance { shape: 21, moment: 22, line: 23 }),
        at: 3,
        order: 4,
        kind: RequestKind::Ping,
        setup: Arc::new(Setup { model: "m".into(), effort: Some("e".into()), version: Some("v".into()) }),
        branch: Some("b".into()),
        usage: counts,
        output_sizes: OutputSizes { thinking: 41, tool_inputs: 42, text: 43, thinking_tokens: 44 },
        surcharges: Surcharges { is_fast: true, is_us: false },
        context: 20,
        calls_tools: true,
        detail: Detail::Sizes,
        lead_up,
        ..Request::default()
    };
    let inherited =
        Request { id: 10, context: 19, is_inherited: true, inherited_usage: Some(counts.into()), ..Request::default() };
    let mut thread = ThreadLog { session: "s".into(), folder: "f".into(), first: 1, last: 2, ..ThreadLog::default() };
    (thread.agent, thread.agent_type) = (Some("a".into()), Some("t".into()));
    (thread.routed_from, thread.cwd) = (Some("r".into()), Some("c".into()));
    thread.requests = vec![inherited, request];
    thread.pull_requests = vec![PullRequest { number: 12, repository: Some("o/n".into()), after: 4 }];
    thread.totals = vec![Totals { since: 1, at: 5, usd: 0.5, model: "m".into(), by_model: vec![("m".into(), counts)] }];
    thread
}

/// Users' ledgers hold these bytes. If they change, the format's version must rise and the old ones must still be read.
#[test]
fn format_3_keeps_every_field_and_its_bytes() {
    let (threads, mut read) = (vec![with_every_field()], Vec::new());
    let bytes = file::frames_of(&threads);
    file::read(&bytes, |log| read.extend(log.threads));
    assert_eq!(read, threads);
    let lines = bytes.chunks(32).map(|line| line.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn of_two_reports_that_overlap_neither_loses_what_the_other_counted() {
    let home = tempfile::tempdir().unwrap();
    let paths = Paths::under(home.path());
    save(&paths, sighting("s", 3, 3, 3));
    for (id, mut ledger) in [1, 2].map(|id| (id, Ledger::open(&paths, &ALWAYS).unwrap())) {
        ledger.take_in(sighting("s", id, 5, id));
        ledger.save(&paths).unwrap();
    }
    assert_eq!(paid(&Ledger::open(&paths, &ALWAYS).unwrap()), [1, 2, 3].map(|id| (id, "s".to_owned(), id)));
}

#[test]
fn a_conversation_that_keeps_growing_leaves_the_files_in_proportion() {
    let home = tempfile::tempdir().unwrap();
    let paths = Paths::under(home.path());
    for round in 0..40 {
        let threads = (0..50).flat_map(|id| sighting("s", round * 50 + id, 5, 1).threads).collect();
        save(&paths, UsageLog { threads, ..UsageLog::default() });
    }
    let ledger = Ledger::open(&paths, &ALWAYS).unwrap();
    let current = u64::from(ledger.contents.entries[&digest("s")].summary.length);
    assert_eq!((ledger.requests(), ledger.is_mended()), (2000, false));
    assert!(ledger.saved.length < 4 * current, "{} bytes for {current}", ledger.saved.length);
}

#[test]
fn damage_outside_the_period_is_mended_when_a_copy_of_its_request_arrives() {
    let home = tempfile::tempdir().unwrap();
    let paths = Paths::under(home.path());
    save(&paths, sighting("old", 1, 5, 7));
    let requests = accounts::folder(&paths, &paths.account()).join("requests");
    let mut bytes = fs::read(&requests).unwrap();
    bytes[30] ^= 1;
    fs::write(requests, bytes).unwrap();

    let mut ledger = Ledger::open(&paths, &(100..200)).unwrap();
    assert!(!ledger.is_mended());
    ledger.take_in(sighting("fork", 1, 150, 7));
    assert_eq!((paid(&ledger), ledger.loss()), (vec![(1, "old".to_owned(), 7)], Some(Loss::Nothing)));
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn saving_each_sighting_apart_gives_what_merging_them_at_once_does(
        seen in prop::collection::vec(("[abc]", 0..4u64, 0..3i64, 1..9u64), 1..10),
    ) {
        let home = tempfile::tempdir().unwrap();
        let (paths, mut at_once) = (Paths::under(home.path()), UsageLog::default());
        let logs = Vec::from_iter(seen.iter().map(|(session, id, at, output)| sighting(session, *id, *at, *output)));
        at_once.absorb(logs.iter().flat_map(|log| log.threads.clone()).collect());
        for log in logs {
            save(&paths, log);
        }
        prop_assert_eq!(paid(&Ledger::open(&paths, &ALWAYS).unwrap()), paid(&at_once));
    }
}
