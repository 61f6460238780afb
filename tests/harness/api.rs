//! A scripted Messages API on loopback.
//!
//! A prompt that holds `run:NAME` is answered by script NAME, one step to a request. The step is chosen by the number
//! of replies since that prompt, so any number of sessions and agents can run one script at once.

use std::collections::{BTreeMap, HashMap};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{io, thread};

use serde_json::Value;

use super::http::Exchange;
use super::message;
use super::meter::Meter;
use super::request::{Purpose, Request};
use super::script::{Failure, Step, Usage};
use super::transcripts;

/// Compaction requests. See [`Api::on_compaction`].
pub const COMPACTION: &str = "compaction";
/// The script that goes on from a summary, until a prompt names another. Replace it with [`Api::script`].
pub const AFTER_COMPACTION: &str = "after-compaction";
/// Requests whose last user message holds `pw cache ping`. See [`Api::on_ping`].
pub const PING: &str = "ping";
/// Requests that name no script, Claude Code's own included. They get `ok`, at no cost.
pub const SIDE: &str = "side";
/// The summary that a compaction gets by default.
pub const SUMMARY: &str = "The scripted summary.";

const JSON: &str = "application/json";

pub struct Api {
    address: SocketAddr,
    state: Shared,
}

impl Api {
    /// Starts with 34% of the five-hour limit used, which renews in two hours, and 80% of the week, in three days.
    /// `projects` is where Claude Code keeps its transcripts.
    pub fn start(projects: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("cannot listen on loopback");
        let api = Self { address: listener.local_addr().unwrap(), state: Shared::default() };
        api.state.lock().projects = projects;
        api.on_compaction(Step::summary(SUMMARY).usage(3, 900, 0, 0));
        api.script(AFTER_COMPACTION, [Step::say("after compaction").usage(5, 5, 40_000, 0)]);
        api.set_limit("5h", 0.34, SystemTime::now() + Duration::from_hours(2));
        api.set_limit("7d", 0.80, SystemTime::now() + Duration::from_hours(72));

        let state = api.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.lock().stopped) {
                let state = state.clone();
                // An error here is a client that hung up, as Claude Code does when it is interrupted.
                thread::spawn(move || serve(stream, &state).ok());
            }
        });
        api
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Adds or replaces a script. Past its end the answer is `ok`, which moves neither spend nor context.
    pub fn script(&self, name: &str, steps: impl IntoIterator<Item = Step>) {
        let steps = steps.into_iter().collect();
        self.state.lock().scripts.insert(name.to_owned(), steps);
    }

    /// From now on every reply is billed by what its request and the reply itself hold, whatever usage its step has.
    /// `Desk::filling` makes a context large.
    pub fn bill_by_size(&self) {
        self.state.lock().meter.get_or_insert_default();
    }

    pub(super) fn skip_time(&self, time: Duration) {
        if let Some(meter) = &mut self.state.lock().meter {
            meter.skipped += time;
        }
    }

    /// Sets the answer to every compaction request, usually a [`Step::summary`].
    pub fn on_compaction(&self, step: Step) {
        self.state.lock().compaction = step;
    }

    /// Sets the answer to every cache ping. By default it is a hit: 2 in, 1 out, and the session's context read.
    pub fn on_ping(&self, step: Step) {
        self.state.lock().ping = Some(step);
    }

    /// Reports a limit from the next reply on. `window` is `5h` or `7d`, and `used` goes from 0 to 1.
    pub fn set_limit(&self, window: &str, used: f64, renews: SystemTime) {
        let renews = renews.duration_since(UNIX_EPOCH).unwrap().as_secs();
        self.state.lock().limits.insert(window.to_owned(), (used, renews));
    }

    /// From now on each reply uses up a limit: this part of it for a token of input, output, cache writes and reads.
    pub fn use_up_limit(&self, window: &str, weights: [f64; 4]) {
        self.state.lock().weights.insert(window.to_owned(), weights);
    }

    /// As use on another machine would.
    pub fn raise_limit(&self, window: &str, by: f64) {
        self.state.lock().limits.get_mut(window).expect("no such limit").0 += by;
    }

    pub fn remove_limit(&self, window: &str) {
        self.state.lock().limits.remove(window);
    }

    pub fn remove_limits(&self) {
        self.state.lock().limits.clear();
    }

    /// Every request so far, in order of arrival, whether or not it has been answered.
    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().requests.clone()
    }

    pub fn request_count(&self) -> usize {
        self.state.lock().requests.len()
    }

    pub fn requests_for(&self, script: &str) -> Vec<Request> {
        self.state.lock().requests.iter().filter(|request| request.script == script).cloned().collect()
    }

    /// The usage of all replies sent. Errors, and held replies that the client gave up on, have none.
    pub fn served(&self) -> Usage {
        self.state.lock().served.values().copied().sum()
    }

    pub fn served_for(&self, script: &str) -> Usage {
        self.state.lock().served.get(script).copied().unwrap_or_default()
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.state.lock().stopped = true;
        // Only a connection wakes the listener.
        TcpStream::connect(self.address).ok();
    }
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
struct State {
    scripts: HashMap<String, Vec<Step>>,
    compaction: Step,
    ping: Option<Step>,
    /// By window: the part used, and the renewal in Unix seconds.
    limits: BTreeMap<String, (f64, u64)>,
    /// By window: see [`Api::use_up_limit`].
    weights: HashMap<String, [f64; 4]>,
    requests: Vec<Request>,
    served: HashMap<String, Usage>,
    /// By session: the context of the main thread's last reply.
    contexts: HashMap<String, u64>,
    /// By session and agent: how many old replies Claude Code kept after the last summary. They are not steps of
    /// `AFTER_COMPACTION`.
    kept_replies: HashMap<(String, Option<String>), usize>,
    /// By session and agent: the id of the last reply to a paced step.
    paced_replies: HashMap<(String, Option<String>), String>,
    projects: PathBuf,
    meter: Option<Meter>,
    stopped: bool,
}

impl State {
    /// The name of the script that answers, and its step.
    fn choose(&mut self, purpose: Purpose, request: &Request) -> (String, Step) {
        let thread = (request.session.clone(), request.agent.clone());
        let (name, step) = match &purpose {
            Purpose::Script { name, replies } => (name.as_str(), self.step(name, *replies)),
            Purpose::Compaction => {
                self.kept_replies.remove(&thread);
                (COMPACTION, self.compaction.clone())
            }
            Purpose::AfterCompaction { replies } => {
                let kept = *self.kept_replies.entry(thread).or_insert(*replies);
                (AFTER_COMPACTION, self.step(AFTER_COMPACTION, replies.saturating_sub(kept)))
            }
            Purpose::Ping => {
                let context = self.contexts.get(&request.session).copied().unwrap_or_default();
                (PING, self.ping.clone().unwrap_or_else(|| Step::say("ok").usage(2, 1, 0, context)))
            }
            Purpose::Side => (SIDE, Step::say("ok")),
        };
        (name.to_owned(), step)
    }

    fn step(&self, script: &str, index: usize) -> Step {
        let Some(steps) = self.scripts.get(script) else {
            return Step::error(400, &format!("the test has no script named {script}"));
        };
        steps.get(index).cloned().unwrap_or_else(|| {
            let last = steps.iter().rfind(|step| !matches!(step.failure, Some(Failure::Always { .. })));
            let Some(last) = last else { return Step::say("ok") };
            Step { model: last.model.clone(), ..Step::say("ok").usage(0, 0, 0, last.usage.context()) }
        })
    }

    fn count(&mut self, request: &Request, usage: Usage) {
        let total = self.served.entry(request.script.clone()).or_default();
        *total = *total + usage;
        if request.agent.is_none() && ![COMPACTION, PING, SIDE].contains(&request.script.as_str()) {
            self.contexts.insert(request.session.clone(), usage.context());
        }
    }

    fn use_up_limits(&mut self, usage: Usage) {
        let tokens = [usage.input, usage.output, usage.cache_write, usage.cache_read];
        for (window, (used, _)) in &mut self.limits {
            let weights = self.weights.get(window).into_iter().flatten();
            *used += weights.zip(tokens).map(|(weight, count)| weight * count as f64).sum::<f64>();
        }
    }

    fn limit_headers(&self) -> Vec<(String, String)> {
        let header = |name: &str, value: String| (format!("anthropic-ratelimit-unified-{name}"), value);
        let mut headers = Vec::new();
        for (window, (used, renews)) in &self.limits {
            headers.push(header(&format!("{window}-utilization"), used.to_string()));
            headers.push(header(&format!("{window}-reset"), renews.to_string()));
        }
        if !headers.is_empty() {
            headers.push(header("status", "allowed".to_owned()));
        }
        headers
    }
}

fn serve(stream: TcpStream, state: &Shared) -> io::Result<()> {
    let exchange = Exchange::read(stream)?;
    match (exchange.path.as_str(), serde_json::from_str(&exchange.body)) {
        ("/v1/messages", Ok(body)) => answer(exchange, &body, state),
        ("/v1/messages/count_tokens", _) => exchange.respond(200, JSON, &[], r#"{"input_tokens": 100}"#),
        _ => exchange.respond(404, JSON, &[], &message::error(404, "not scripted").to_string()),
    }
}

fn answer(exchange: Exchange, body: &Value, state: &Shared) -> io::Result<()> {
    let mut request = Request::new(&exchange, body);
    let purpose = Purpose::of(body);
    let (step, id) = {
        let mut state = state.lock();
        let (script, mut step) = state.choose(purpose, &request);
        if let Some(meter) = state.meter.as_mut().filter(|_| !matches!(step.failure, Some(Failure::Always { .. }))) {
            step = meter.bill(body, step);
        }
        (request.script, request.usage) = (script, step.usage);
        state.requests.push(request.clone());
        // The time keeps ids apart when transcripts from several APIs are read together.
        (step, format!("{:x}n{}", UNIX_EPOCH.elapsed().unwrap().as_nanos(), state.requests.len()))
    };

    while step.gate.as_ref().is_some_and(|gate| !gate.try_pass()) {
        exchange.linger()?;
    }
    let thread = (request.session.clone(), request.agent.clone());
    if step.is_paced {
        let (projects, last) = {
            let state = state.lock();
            (state.projects.clone(), state.paced_replies.get(&thread).map(|id| format!("\"msg_{id}\"")))
        };
        while last.as_ref().is_some_and(|id| !transcripts::have(&projects, id)) {
            exchange.linger()?;
        }
        state.lock().paced_replies.insert(thread, id.clone());
    }
    thread::sleep(step.delay);

    let mut headers = {
        let mut state = state.lock();
        state.use_up_limits(step.usage);
        state.limit_headers()
    };
    headers.push(("request-id".to_owned(), format!("req_{id}")));
    let failure = match &step.failure {
        Some(Failure::Always { status }) => Some((*status, false)),
        Some(Failure::Once { status, spent }) if !spent.swap(true, SeqCst) => Some((*status, true)),
        _ => None,
    };
    if let Some((status, retry)) = failure {
        headers.push(("x-should-retry".to_owned(), retry.to_string()));
        let text = if retry { "try again" } else { &step.text };
        return exchange.respond(status, JSON, &headers, &message::error(status, text).to_string());
    }

    // Counted first, so that a test that has seen the reply finds it in the totals.
    state.lock().count(&request, step.usage);
    let reply = message::whole(&step, &request.model, &id);
    if body["stream"] == true {
        exchange.respond(200, "text/event-stream", &headers, &message::streamed(&reply))
    } else {
        exchange.respond(200, JSON, &headers, &reply.to_string())
    }
}
