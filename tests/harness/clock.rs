//! A clock that a test can move forward, for Claude Code and pw together. Linux only.

use std::fs::File;
use std::process::Command;
use std::time::Duration;

use super::desk::Desk;

impl Desk {
    /// Call it before anything is started.
    pub fn with_movable_clock(mut self) -> Self {
        let (source, library) =
            (self.write(self.root.join("clock.c"), include_str!("clock.c")), self.root.join("clock.so"));
        let built = Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).status();
        assert!(built.is_ok_and(|status| status.success()), "cannot build the test clock with cc");
        let offset = self.write(self.root.join("clock"), "");
        for (name, path) in [("LD_PRELOAD", library), ("PW_TEST_CLOCK", offset)] {
            self.env.insert(name.to_owned(), path.to_str().unwrap().to_owned());
        }
        self
    }

    pub fn skip_time(&self, time: Duration) {
        self.api.skip_time(time);
        let offset = File::options().write(true).open(self.root.join("clock")).unwrap();
        offset.set_len(offset.metadata().unwrap().len() + time.as_secs()).unwrap();
        // Bridges sleep for seconds at a time, and wake on any change in this folder.
        self.write(self.state().join("shared/time-passed"), "now");
    }

    /// The plugin applies orders in turn, so once a new threshold holds, so does all that the bridge had decided before.
    pub fn let_orders_be_applied(&self, new_threshold: u64) {
        self.pw(&["tokens-compact", &new_threshold.to_string()]).success();
        self.until_true("Claude Code to take the threshold", || {
            self.sessions().first().is_some_and(|one| one["compacts_at"] == new_threshold)
        });
    }
}
