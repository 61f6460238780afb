//! Steps joined with their work, and how far the rounded readings at their ends can be trusted.

use std::ops::Range;

use super::history::History;
use super::work::Work;
use crate::model::{MINUTE, Millis};

/// A longer stretch holds a pause, in which use elsewhere is likelier.
const PAUSE: Millis = 20 * MINUTE;
/// How many times the usual request an outsized one is.
const OUTSIZED: f64 = 4.0;

/// One step, or a few in a row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stretch {
    pub period: usize,
    /// An index into the history's steps.
    pub last_step: usize,
    pub from: Millis,
    pub to: Millis,
    pub rise: f64,
    pub work: Work,
    /// At its start and at its end, how many points wide the range is in which the true figure lies. The range begins
    /// where the reading would change. One small request that changes a reading leaves the figure just past there.
    pub blur: [f64; 2],
}

impl Stretch {
    pub fn holds_pause(&self) -> bool {
        self.to - self.from > PAUSE
    }

    /// The likeliest rise before rounding.
    pub fn true_rise(&self) -> f64 {
        self.rise + (self.blur[1] - self.blur[0]) / 2.0
    }

    /// The variance that rounding gives it.
    pub fn rounding(&self) -> f64 {
        (self.blur[0].powi(2) + self.blur[1].powi(2)) / 12.0
    }

    pub fn extend(&mut self, next: &Self) {
        (self.last_step, self.to, self.blur[1]) = (next.last_step, next.to, next.blur[1]);
        self.rise += next.rise;
        self.work += &next.work;
    }
}

/// Whether a rise with this blur ends at a reading that leaves little doubt.
pub fn is_sharp(blur: [f64; 2]) -> bool {
    blur[1] <= 0.3
}

/// These steps of a history. `work` is that of each of its steps.
pub fn stretches(history: &History, work: &[Work], steps: Range<usize>) -> Vec<Stretch> {
    let mut total = Work::default();
    work[steps.clone()].iter().for_each(|work| total += work);
    let outsized = OUTSIZED * total.fresh_usd.iter().sum::<f64>() / f64::from(total.requests);
    let rough_rate = history.steps[steps.clone()].iter().map(|step| step.rise).sum::<f64>() / total.usd();

    let mut stretches: Vec<Stretch> = Vec::new();
    for index in steps {
        let step = history.steps[index];
        let grain = history.periods[step.period].grain;
        let (period, from, to, rise) = (step.period, step.from, step.to, step.rise);
        let next = Stretch { period, last_step: index, from, to, rise, work: work[index], blur: [grain; 2] };
        match stretches.last_mut().filter(|last| last.period == period && last.to == from) {
            // A reading that came with an outsized request, such as a cache miss, may or may not hold it.
            Some(last) if work[last.last_step].in_flight_usd > outsized => last.extend(&next),
            Some(last) => {
                let blur = [last.blur[1], grain];
                stretches.push(Stretch { blur, ..next });
            }
            None => stretches.push(next),
        }
        if let Some(last) = stretches.last_mut()
            && last.rise > 0.0
            && last.rise < 1.5 * grain
            && !last.holds_pause()
        {
            last.blur[1] = grain.min(rough_rate * last.work.usd());
        }
    }
    stretches
}
