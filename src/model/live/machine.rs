//! The whole machine's load, which one process samples for all sessions.

use serde::{Deserialize, Serialize};

use crate::model::{Millis, SECOND};

pub const SAMPLE_EVERY: Millis = 15 * SECOND;
const READINGS: usize = 4;

/// Percentages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub cpu: f64,
    pub ram: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    /// When a process last took the job of sampling.
    pub claimed_at: Millis,
    readings: Vec<(Millis, Load)>,
}

impl Machine {
    pub fn is_due(&self, now: Millis) -> bool {
        !(0..SAMPLE_EVERY).contains(&(now - self.claimed_at))
    }

    /// Takes the next sample for the caller, if it is due.
    pub fn claim(&mut self, now: Millis) -> bool {
        let is_due = self.is_due(now);
        if is_due {
            self.claimed_at = now;
        }
        is_due
    }

    pub fn read(&mut self, at: Millis, load: Load) {
        self.readings.push((at, load));
        self.readings.drain(..self.readings.len().saturating_sub(READINGS));
    }

    /// The mean of the recent readings.
    pub fn mean(&self, now: Millis) -> Option<Load> {
        let is_recent = |at: Millis| (now - at).abs() <= (READINGS as Millis + 1) * SAMPLE_EVERY;
        let recent: Vec<Load> = self.readings.iter().filter(|(at, _)| is_recent(*at)).map(|(_, load)| *load).collect();
        let mean = |part: fn(&Load) -> f64| recent.iter().map(part).sum::<f64>() / recent.len() as f64;
        (!recent.is_empty()).then(|| Load { cpu: mean(|load| load.cpu), ram: mean(|load| load.ram) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_is_of_the_last_four_readings_and_never_stale() {
        let mut machine = Machine::default();
        for (index, cpu) in [99.0, 10.0, 20.0, 30.0, 40.0, 50.0].into_iter().enumerate() {
            machine.read(index as Millis * SAMPLE_EVERY, Load { cpu, ram: 61.0 });
        }
        assert_eq!(machine.mean(5 * SAMPLE_EVERY), Some(Load { cpu: 35.0, ram: 61.0 }));
        assert_eq!(machine.mean(50 * SAMPLE_EVERY), None);
    }

    #[test]
    fn one_caller_gets_each_sample() {
        let mut machine = Machine::default();
        assert_eq!([100_000, 100_001, 114_999, 115_000].map(|now| machine.claim(now)), [true, false, false, true]);
    }
}
