//! Waits for conditions, with one deadline that only a failing test should reach.

use std::thread;
use std::time::{Duration, Instant};

use super::desk::Desk;
use super::request::Request;
use super::script::Gate;

const DEADLINE: Duration = Duration::from_secs(30);
/// Ends the wait for a session that never stops sending requests.
const MOST_DEADLINES: usize = 5;

/// Asks until there is an answer or the deadline passes: often at first, for what is quick.
pub fn poll<T>(mut check: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let waited = start.elapsed();
        let answer = check();
        if answer.is_some() || waited > DEADLINE {
            return answer;
        }
        thread::sleep((waited / 4).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
}

impl Desk {
    /// Like [`poll`], but starts again while requests reach the API: on a busy machine a long turn outlasts a deadline.
    pub(super) fn poll_while_working<T>(&self, mut check: impl FnMut() -> Option<T>) -> Option<T> {
        for _ in 0..MOST_DEADLINES {
            let before = self.api.request_count();
            let answer = poll(&mut check);
            if answer.is_some() || self.api.request_count() == before {
                return answer;
            }
        }
        None
    }

    /// Waits for `check` to give a value. At the deadline, fails with every screen and the API's requests.
    #[track_caller]
    pub fn until<T>(&self, what: &str, check: impl FnMut() -> Option<T>) -> T {
        let Some(value) = self.poll_while_working(check) else {
            let screens: Vec<_> = self.clients().iter().map(|client| client.screen()).collect();
            let scripts: Vec<_> = self.api.requests().into_iter().map(|request| request.script).collect();
            panic!(
                "gave up waiting for {what}\n{}\nrequests to the API: {scripts:?}\n{}",
                screens.join("\n"),
                self.log()
            );
        };
        value
    }

    #[track_caller]
    pub fn until_true(&self, what: &str, mut check: impl FnMut() -> bool) {
        self.until(what, || check().then_some(()));
    }

    #[track_caller]
    pub fn expect_held(&self, gate: &Gate) {
        self.until_true("a request to reach the gate", || gate.is_reached());
    }

    /// Waits for a script to have received at least `count` requests, and returns them.
    #[track_caller]
    pub fn expect_requests(&self, script: &str, count: usize) -> Vec<Request> {
        self.until(&format!("{count} requests for {script}"), || {
            Some(self.api.requests_for(script)).filter(|requests| requests.len() >= count)
        })
    }
}
