//! Format 3's stretches: a few requests of one thread, with all that is needed to read them alone.
//! A change to a field here, or to their order, needs a format 4.

mod numbers;
mod request;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::numbers::{Reader, Writer};
use self::request::{counts_of, usage_of};
use super::frame;
use crate::model::books::archive::Depth;
use crate::model::books::timeline::{Request, Setup};
use crate::model::books::totals::Totals;
use crate::model::books::usage_log::moves::Moves;
use crate::model::books::usage_log::{PullRequest, ThreadLog};

/// The most that one place of damage can cost.
const REQUESTS_IN_A_STRETCH: usize = 64;
const USUAL_REQUEST_BYTES: usize = 40;
const THREADS_THAT_SHARE: usize = 6;

#[derive(Serialize, Deserialize)]
struct Stretch<'a> {
    #[serde(borrow)]
    thread: StoredThread<'a>,
    /// Model, effort and Claude Code's version.
    setups: Vec<StoredSetup<'a>>,
    branches: Vec<&'a str>,
    /// Of tools and skills.
    names: Vec<&'a str>,
    count: usize,
    /// One after another, as [`request::write`] has them.
    #[serde(with = "serde_bytes")]
    requests: &'a [u8],
    /// [`request::write_detail`] for each of them. They lie apart because most reports skip them.
    #[serde(with = "serde_bytes")]
    details: &'a [u8],
}

type StoredSetup<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredThread<'a> {
    session: &'a str,
    agent: Option<&'a str>,
    agent_type: Option<&'a str>,
    parent: Option<&'a str>,
    routed_from: Option<&'a str>,
    folder: &'a str,
    cwd: Option<&'a str>,
    /// The order before each move, and the folder.
    moves: Vec<(i64, &'a str)>,
    first: i64,
    last: i64,
    /// Number, repository, and the order of the reply before the link.
    pull_requests: Vec<(u64, Option<&'a str>, i64)>,
    #[serde(borrow)]
    totals: Vec<StoredTotals<'a>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredTotals<'a> {
    since: i64,
    at: i64,
    usd: f64,
    model: &'a str,
    /// With counts as a request has them.
    by_model: Vec<(&'a str, [u64; 6])>,
}

/// Adds a thread's frames. One with no requests still has one.
pub fn encode(thread: &ThreadLog, bytes: &mut Vec<u8>) {
    if thread.requests.is_empty() {
        encode_stretch(thread, &[], bytes);
    }
    for requests in thread.requests.chunks(REQUESTS_IN_A_STRETCH) {
        encode_stretch(thread, requests, bytes);
    }
}

fn encode_stretch(thread: &ThreadLog, requests: &[Request], bytes: &mut Vec<u8>) {
    let (mut setups, mut branches, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let room = requests.len() * USUAL_REQUEST_BYTES;
    let (mut stored, mut details, mut before) = (Writer(Vec::with_capacity(room)), Writer(Vec::with_capacity(room)), 0);
    for request in requests {
        let setup = number(&mut setups, &request.setup) as u8;
        let branch = request.branch.as_deref().map(|branch| number(&mut branches, branch) as u8);
        request::write(&mut stored, request, before, setup, branch);
        request::write_detail(&mut details, request, &mut names);
        before = request.at;
    }
    let (thread, count) = (StoredThread::of(thread), requests.len());
    let setups = setups.into_iter().map(|setup| stored_setup(setup)).collect();
    let stretch = Stretch { thread, setups, branches, names, count, requests: &stored.0, details: &details.0 };
    frame::push(bytes, frame::STRETCH, &stretch);
}

/// Adds a stretch's requests to the last of `threads`, if they are that thread's, or else adds their thread.
/// `None` if it is no stretch.
pub fn decode(body: &[u8], depth: Depth, threads: &mut Vec<ThreadLog>) -> Option<()> {
    let stretch: Stretch = postcard::from_bytes(body).ok()?;
    if !threads.last().is_some_and(|last| stretch.thread.continues(last)) {
        threads.push(stretch.thread.to_log());
    }
    // Most stretches have the setup that some earlier thread of their conversation ended with.
    let setup = |&(model, effort, version): &StoredSetup| {
        let mut known = threads.iter().rev().take(THREADS_THAT_SHARE).filter_map(|thread| thread.requests.last());
        let same = known.find(|known| stored_setup(&known.setup) == (model, effort, version));
        let new = || Arc::new(Setup { model: owned(model), effort: effort.map(owned), version: version.map(owned) });
        same.map_or_else(new, |same| same.setup.clone())
    };
    let setups: Vec<Arc<Setup>> = stretch.setups.iter().map(setup).collect();
    let requests = &mut threads.last_mut()?.requests;
    requests.reserve(stretch.count.min(REQUESTS_IN_A_STRETCH));
    let shared = |texts: &[&str]| -> Vec<Arc<str>> { texts.iter().map(|text| Arc::from(*text)).collect() };
    let branches = shared(&stretch.branches);
    let names = if depth == Depth::Whole { shared(&stretch.names) } else { Vec::new() };
    let (mut stored, mut details, mut before) = (Reader(stretch.requests), Reader(stretch.details), 0);
    for _ in 0..stretch.count {
        let request = requests.push_mut(request::read(&mut stored, before, &setups, &branches)?);
        if depth == Depth::Whole {
            request::read_detail(&mut details, request, &names)?;
        }
        before = request.at;
    }
    Some(())
}

impl<'a> StoredThread<'a> {
    fn of(thread: &'a ThreadLog) -> Self {
        let pull_request = |one: &'a PullRequest| (one.number, one.repository.as_deref(), one.after);
        Self {
            session: &thread.session,
            agent: thread.agent.as_deref(),
            agent_type: thread.agent_type.as_deref(),
            routed_from: thread.routed_from.as_deref(),
            folder: &thread.folder,
            cwd: thread.cwd.as_deref(),
            parent: thread.parent.as_deref(),
            moves: thread.moves.0.iter().map(|(order, folder)| (*order, folder.as_str())).collect(),
            first: thread.first,
            last: thread.last,
            pull_requests: thread.pull_requests.iter().map(pull_request).collect(),
            totals: thread.totals.iter().map(StoredTotals::of).collect(),
        }
    }

    /// A later copy of the same thread may know more of it, and is then no mere continuation.
    fn continues(&self, thread: &ThreadLog) -> bool {
        self.agent == thread.agent.as_deref() && *self == StoredThread::of(thread)
    }

    fn to_log(&self) -> ThreadLog {
        let pull_request = |&(number, repository, after): &(u64, Option<&str>, i64)| PullRequest {
            number,
            repository: repository.map(owned),
            after,
        };
        ThreadLog {
            session: owned(self.session),
            agent: self.agent.map(owned),
            agent_type: self.agent_type.map(owned),
            routed_from: self.routed_from.map(owned),
            folder: owned(self.folder),
            cwd: self.cwd.map(owned),
            parent: self.parent.map(owned),
            moves: Moves(self.moves.iter().map(|(order, folder)| (*order, owned(folder))).collect()),
            first: self.first,
            last: self.last,
            requests: Vec::new(),
            pull_requests: self.pull_requests.iter().map(pull_request).collect(),
            totals: self.totals.iter().map(StoredTotals::to_totals).collect(),
        }
    }
}

impl<'a> StoredTotals<'a> {
    fn of(Totals { since, at, usd, model, by_model }: &'a Totals) -> Self {
        let by_model = by_model.iter().map(|(model, usage)| (model.as_str(), counts_of(*usage))).collect();
        Self { since: *since, at: *at, usd: *usd, model, by_model }
    }

    fn to_totals(&self) -> Totals {
        let by_model = self.by_model.iter().map(|(model, counts)| (owned(model), usage_of(*counts))).collect();
        Totals { since: self.since, at: self.at, usd: self.usd, model: owned(self.model), by_model }
    }
}

fn stored_setup(Setup { model, effort, version }: &Setup) -> StoredSetup<'_> {
    (model, effort.as_deref(), version.as_deref())
}

fn owned(text: &str) -> String {
    text.to_owned()
}

/// The value's place among `known`, to which it is added if it is new.
fn number<T: PartialEq>(known: &mut Vec<T>, value: T) -> usize {
    known.iter().rposition(|one| *one == value).unwrap_or_else(|| {
        known.push(value);
        known.len() - 1
    })
}
