//! A long history: the generated account's conversations again and again, further back in time, with no transcripts.

use anyhow::Result;
use pw::model::DAY;
use pw::model::books::archive::{Archive, Depth};
use pw::model::books::usage_log::UsageLog;
use pw::store::ledger::{ALWAYS, Ledger};
use pw::store::paths::Paths;
use serde_json::json;

/// Longer than the corpus lasts.
const STEP: i64 = 100 * DAY;
const REPLIES_OF_A_CONVERSATION: i64 = 200;

/// Makes the account's ledger this many times as large.
pub fn multiply(paths: &Paths, times: i64) -> Result<()> {
    let mut ledger = Ledger::open(paths, &ALWAYS)?;
    let threads: Vec<_> =
        ledger.keys_in(&ALWAYS).into_iter().flat_map(|key| ledger.conversation(key, Depth::Whole)).collect();
    for copy in 1..times {
        let (mut threads, back) = (threads.clone(), copy * STEP);
        for thread in &mut threads {
            thread.session = format!("{}-{copy}", thread.session);
            thread.agent = thread.agent.as_ref().map(|agent| format!("{agent}-{copy}"));
            (thread.first, thread.last) = (thread.first - back, thread.last - back);
            for request in &mut thread.requests {
                request.id = pw::model::digest(&format!("{} {copy}", request.id));
                (request.at, request.order) = (request.at - back, request.order - back);
            }
        }
        ledger.take_in(UsageLog { threads, ..UsageLog::default() });
    }
    ledger.save(paths)
}

/// The journal of a conversation that has ended.
pub fn journal(paths: &Paths) -> String {
    let began = 1_796_000_000_000;
    let line = |at: i64, event| format!("{}\n", json!({"at": began + at * 1000, "event": event}));
    let mut text = format!("{}\n", json!({"pw_journal": 1}));
    text += &line(0, json!({"began": {"project": "/home/ana/shop"}}));
    text += &line(0, json!({"account": paths.account()}));
    for reply in 1..=REPLIES_OF_A_CONVERSATION {
        let usage = json!({"input": 3, "output": 500, "write": 1000, "read": reply * 1000});
        let context = reply * 1000 + 1003;
        let id = format!("ended-{reply}");
        text +=
            &line(reply, json!({"reply": {"id": id, "model": "claude-opus-5-5", "usage": usage, "context": context}}));
    }
    text + &line(REPLIES_OF_A_CONVERSATION, json!("closed"))
}
