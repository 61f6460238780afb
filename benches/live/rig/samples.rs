//! Repeated timings of one thing.

use std::time::Duration;

#[derive(Default)]
pub struct Samples(Vec<Duration>);

impl Samples {
    pub fn add(&mut self, time: Duration) {
        self.0.insert(self.0.partition_point(|other| *other < time), time);
    }

    /// By nearest rank.
    pub fn percentile(&self, percent: usize) -> Duration {
        self.0[(self.0.len() * percent).div_ceil(100).max(1) - 1]
    }

    pub fn median(&self) -> Duration {
        self.percentile(50)
    }
}
