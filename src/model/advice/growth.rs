//! How a thread's context grows: by its work, and by what the model reads in again after a compaction.

use super::step::Step;

/// Reading in again is looked for in this many requests after a compaction. A conversation's opening reads as much.
pub const READ_BACK_REQUESTS: usize = 10;
/// How much is read in again after a compaction, in public conversations.
const USUAL_READ_BACK: f64 = 9_000.0;
/// How far one user is taken to lie from that figure.
const READ_BACK_SPREAD: f64 = 6_000.0;
/// A mean of fewer requests says too little.
const FEWEST_ORDINARY: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Growth {
    /// From one ordinary request to the next.
    pub usual: u64,
    pub largest: u64,
    ordinary_requests: f64,
    /// The squares of their distances from the usual growth, added up.
    scatter: f64,
    requests_after_compactions: f64,
    /// What those grew beyond the usual, less what they fell short of it.
    net_excess: f64,
    /// The sums of the steps' own.
    excess: f64,
    read_again: f64,
}

/// What an account's compactions make the model read in again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReadBack {
    /// In each of the next [`READ_BACK_REQUESTS`] requests.
    pub per_request: u64,
    /// The share of a step's excess that was read in again. The rest is work, which comes unevenly.
    pub share_of_excess: f64,
    /// The same with the doubt settled against compacting.
    pub most_share_of_excess: f64,
}

impl Growth {
    /// Also gives each step its excess.
    pub fn measure(steps: &mut [Step]) -> Self {
        let (mut ordinary, mut later_halves, mut largest) = (Vec::new(), Vec::new(), 0.0);
        for stretch in steps.split_inclusive(|step| step.pause().is_compacted) {
            let growths: Vec<f64> = stretch.windows(2).map(growth).collect();
            ordinary.extend(growths.iter().skip(READ_BACK_REQUESTS));
            later_halves.extend(growths.iter().skip(growths.len() / 2));
            largest = growths.iter().copied().fold(largest, f64::max);
        }
        let sample: Vec<f64> = if ordinary.len() >= FEWEST_ORDINARY { ordinary } else { later_halves };
        let usual = sample.iter().sum::<f64>() / sample.len().max(1) as f64;
        let mut measured = Self {
            usual: usual as u64,
            largest: largest as u64,
            read_again: steps.windows(2).map(|pair| pair[1].read_again(&pair[0]) as f64).sum(),
            ordinary_requests: sample.len() as f64,
            scatter: sample.iter().map(|growth| (growth - usual).powi(2)).sum(),
            ..Self::default()
        };
        for stretch in steps.split_inclusive_mut(|step| step.pause().is_compacted).skip(1) {
            for index in 1..stretch.len().min(READ_BACK_REQUESTS + 1) {
                let excess = growth(&stretch[index - 1..=index]) - usual;
                stretch[index].excess = excess as u32;
                measured.requests_after_compactions += 1.0;
                measured.net_excess += excess;
                measured.excess += excess.max(0.0);
            }
        }
        measured
    }
}

/// Without what the record shows to have been read again. A rewind counts as no growth.
fn growth(pair: &[Step]) -> f64 {
    pair[1].context().saturating_sub(pair[0].context() + pair[1].read_again(&pair[0])) as f64
}

impl ReadBack {
    /// The user's own mean counts for as much as the scatter of their requests lets it.
    pub fn learn<'g>(threads: impl Iterator<Item = &'g Growth> + Clone) -> Self {
        let sum = |figure: fn(&Growth) -> f64| threads.clone().map(figure).sum::<f64>();
        let (requests, net_excess) = (sum(|one| one.requests_after_compactions), sum(|one| one.net_excess));
        let variance = sum(|one| one.scatter) / sum(|one| one.ordinary_requests).max(1.0);
        let [default, spread] = [USUAL_READ_BACK, READ_BACK_SPREAD].map(|tokens| tokens / READ_BACK_REQUESTS as f64);
        let default_weight = variance / spread.powi(2) + f64::EPSILON;
        let shown = sum(|one| one.read_again);
        let per_request = ((net_excess + shown + default * default_weight) / (requests + default_weight)).max(0.0);
        let (likely, excess) = (per_request * requests - shown, sum(|one| one.excess));
        let share = |tokens: f64| (tokens / excess.max(1.0)).clamp(0.0, 1.0);
        Self {
            per_request: per_request.round() as u64,
            share_of_excess: share(likely),
            most_share_of_excess: share(likely.max(net_excess)),
        }
    }

    pub fn in_all(self) -> u64 {
        self.per_request * READ_BACK_REQUESTS as u64
    }
}
