//! When a change may next be pushed to the screen. A push of the band starts a tmux client, and a frame of the pane
//! wakes the server, so a lone change goes at once and a stream of changes is folded.

use std::time::{Duration, Instant};

/// The least time between two pushes.
const SHORTEST_GAP: Duration = Duration::from_millis(30);
/// A change after this much quiet is a lone one.
const QUIET: Duration = Duration::from_millis(250);
/// The pushes that come without delay after quiet: enough for a reply, the end of its turn and the new limits.
const PROMPT_PUSHES: u32 = 3;
/// Between the pushes of a stream, which leaves time to show each within a second.
const STREAM_GAP: Duration = Duration::from_millis(800);
/// Between pushes that set options, since each redraws every client of the server.
const OPTIONS_GAP: Duration = Duration::from_secs(1);
/// After tmux has failed to answer.
const RETRY_AFTER: Duration = Duration::from_secs(5);

pub struct Cadence {
    new_tokens: u64,
    changed_at: Instant,
    pushed_at: Instant,
    /// No push is made before this.
    rows_free_at: Instant,
    options_free_at: Instant,
    pushes_since_quiet: u32,
    pushes: u32,
}

impl Cadence {
    pub fn new(now: Instant) -> Self {
        Self {
            new_tokens: 0,
            changed_at: now,
            pushed_at: now,
            rows_free_at: now,
            options_free_at: now,
            pushes_since_quiet: 0,
            pushes: 0,
        }
    }

    /// Takes the session's new tokens at each change. Only replies make a stream, so a sample of the load delays none.
    pub fn changed(&mut self, now: Instant, new_tokens: u64) {
        let is_reply = std::mem::replace(&mut self.new_tokens, new_tokens) != new_tokens;
        if is_reply && now - std::mem::replace(&mut self.changed_at, now) >= QUIET {
            self.pushes_since_quiet = 0;
        }
    }

    pub fn pushed(&mut self, now: Instant, had_options: bool) {
        (self.pushed_at, self.rows_free_at) = (now, now + SHORTEST_GAP);
        (self.pushes, self.pushes_since_quiet) = (self.pushes.saturating_add(1), self.pushes_since_quiet + 1);
        // A session's first figures arrive in a few steps.
        if had_options && self.pushes > PROMPT_PUSHES {
            self.options_free_at = now + OPTIONS_GAP;
        }
    }

    pub fn failed(&mut self, now: Instant) {
        self.rows_free_at = now + RETRY_AFTER;
    }

    /// The user is waiting for it.
    pub fn hurry(&mut self, now: Instant) {
        (self.rows_free_at, self.pushes_since_quiet) = (now, 0);
    }

    pub fn next_push(&self) -> Instant {
        match self.pushes_since_quiet {
            ..PROMPT_PUSHES => self.rows_free_at,
            _ => (self.pushed_at + STREAM_GAP).min(self.changed_at + QUIET).max(self.rows_free_at),
        }
    }

    pub fn next_push_of_options(&self) -> Instant {
        self.next_push().max(self.options_free_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For changes at these milliseconds, when the rows and when the options are pushed.
    fn pushes(changes: impl Iterator<Item = u64>) -> [Vec<u64>; 2] {
        let (start, changes) = (Instant::now(), Vec::from_iter(changes));
        let (mut cadence, mut is_stale, mut pushed) = (Cadence::new(start), [false; 2], [Vec::new(), Vec::new()]);
        for millis in 0..20_000 {
            let now = start + Duration::from_millis(millis);
            if changes.contains(&millis) {
                cadence.changed(now, millis + 1);
                is_stale = [true; 2];
            }
            let is_due =
                [is_stale[0] && now >= cadence.next_push(), is_stale[1] && now >= cadence.next_push_of_options()];
            for kind in (0..2).filter(|kind| is_due[*kind]) {
                pushed[kind].push(millis);
                is_stale[kind] = false;
            }
            if is_due.contains(&true) {
                cadence.pushed(now, is_due[1]);
            }
        }
        pushed
    }

    #[test]
    fn lone_changes_go_at_once() {
        let changes = (0..15_000).step_by(300);
        assert_eq!(pushes(changes.clone())[0].len(), changes.clone().count());
        assert!(pushes(changes.clone())[0].iter().zip(changes).all(|(at, change)| at - change <= 30));
    }

    #[test]
    fn a_reply_is_lone_whatever_else_has_just_changed() {
        let (start, millis) = (Instant::now(), Duration::from_millis);
        let mut cadence = Cadence::new(start);
        for (at, new_tokens) in [(0, 1), (40, 2), (80, 3), (300, 3)] {
            cadence.changed(start + millis(at), new_tokens);
            cadence.pushed(start + millis(at), false);
        }
        cadence.changed(start + millis(400), 4);
        assert!(cadence.next_push() <= start + millis(400));
    }

    #[test]
    fn in_a_stream_rows_are_under_a_second_behind_and_options_a_second_apart() {
        for every in [10, 100, 500] {
            let [rows, options] = pushes((0..15_000).step_by(every));
            assert!(rows.windows(2).all(|pair| pair[1] - pair[0] <= 800), "{rows:?}");
            assert!(options[3..].windows(2).all(|pair| pair[1] - pair[0] >= 1000), "{options:?}");
            let last_change = 15_000 - every as u64;
            assert!(rows.last() >= Some(&last_change) && options.last() >= Some(&last_change));
            assert!(every == 500 || rows.len() <= 22, "{rows:?}");
        }
    }
}
