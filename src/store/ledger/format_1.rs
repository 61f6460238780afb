//! Format 1 of the ledger, frozen: each request's time, model and tokens. It is only ever read.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use crate::model::books::timeline::{Request, Setup};
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::pricing::usage::Usage;

#[derive(Deserialize)]
pub struct Body {
    models: Vec<String>,
    threads: Vec<StoredThread>,
    /// Oldest first.
    requests: Vec<StoredRequest>,
    /// How far each transcript was read. Left behind, so that those that exist are read again for their detail.
    _cursors: BTreeMap<u64, StoredCursor>,
}

/// Length, inode, change time and `.meta.json`; then offset, checksum, skipped lines and ending.
type StoredCursor = ((u64, u64, (i64, i64), bool), u64, u32, u64, u32);

#[derive(Deserialize)]
struct StoredThread {
    session: String,
    agent: Option<String>,
    agent_type: Option<String>,
    folder: String,
    cwd: Option<String>,
    first: i64,
    last: i64,
}

#[derive(Deserialize)]
struct StoredRequest {
    id: u64,
    at: i64,
    thread: u32,
    model: u32,
    is_inherited: bool,
    tokens: [u64; 5],
}

impl Body {
    /// `None` if an index points nowhere.
    pub fn migrate(self) -> Option<UsageLog> {
        let setups: Vec<_> =
            self.models.into_iter().map(|model| Arc::new(Setup { model, ..Setup::default() })).collect();
        let thread = |StoredThread { session, agent, agent_type, folder, cwd, first, last }| ThreadLog {
            session,
            agent,
            agent_type,
            folder,
            cwd,
            first,
            last,
            ..ThreadLog::default()
        };
        let mut threads: Vec<_> = self.threads.into_iter().map(thread).collect();
        for StoredRequest { id, at, thread, model, is_inherited, tokens: [input, output, write, write_1h, read] } in
            self.requests
        {
            let (setup, usage) = (
                setups.get(model as usize)?.clone(),
                Usage { input, output, write, write_1h, read, ..Usage::default() },
            );
            let request = Request {
                id,
                at,
                order: at,
                setup,
                usage,
                context: usage.context(),
                is_inherited,
                ..Request::default()
            };
            // It took any number for a count.
            threads.get_mut(thread as usize)?.requests.extend(usage.is_plausible().then_some(request));
        }
        Some(UsageLog { threads, ..UsageLog::default() })
    }
}
