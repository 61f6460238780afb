//! Sharing each rise of a limit among the requests made since the rise before, and *elsewhere*.

use super::Window;
use super::fit::Fit;
use super::history::History;
use super::stretch::{Stretch, is_sharp, stretches};
use super::work::{Load, Work};
use crate::model::{DAY, MINUTE, Millis};

/// A request can show in the limit this long after its own reading.
const LAG: Millis = 2 * MINUTE;
/// And this many rises before or after it.
const STRAYS_WITHIN: usize = 4;
/// Fewer points than this are not told apart from error.
const LEAST_ELSEWHERE: f64 = 0.4;

/// A period's weights are fitted on its own rises and on those of this long before it. So its points are the same
/// whatever else is asked for, and stay as they are once it is over.
pub fn looks_back(window: &Window) -> Millis {
    if *window == Window::FiveHours { 2 * DAY } else { 14 * DAY }
}

/// A rise, which the requests since the rise before it share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rise {
    /// An index into the history's steps.
    pub last_step: usize,
    pub at: Millis,
    pub points: f64,
    /// The part of `points` that its requests do not explain.
    pub elsewhere: f64,
    /// Its requests' weighted dollars.
    weight: f64,
    /// The part of `weight` after which the reading had still not moved.
    flat_weight: f64,
    requests: u32,
    /// The largest of those that its reading may not hold yet.
    in_flight_usd: f64,
    /// As a [`Stretch`] has them.
    true_rise: f64,
    blur: [f64; 2],
}

/// One period, shared out.
#[derive(Clone, Debug)]
pub struct Shares {
    pub period: usize,
    pub fit: Fit,
    pub rises: Vec<Rise>,
    /// All the work between its first and last readings.
    pub work: Work,
}

impl Shares {
    /// `work` is that of each of the history's steps.
    pub fn of(history: &History, work: &[Work], period: usize) -> Self {
        let (steps, facts) = (&history.steps, &history.periods[period]);
        let first = steps.partition_point(|step| step.from < facts.first_read_at - looks_back(&history.window));
        let end = steps.partition_point(|step| step.to <= facts.last_read_at);
        let stretches = stretches(history, work, first..end);
        let mut shares = Self { period, fit: Fit::of(&stretches), rises: Vec::new(), work: Work::default() };

        let mut open: Option<Stretch> = None;
        for stretch in stretches.iter().filter(|stretch| stretch.period == period) {
            shares.work += &stretch.work;
            match &mut open {
                Some(open) => open.extend(stretch),
                None => open = Some(*stretch),
            }
            if let Some(risen) = open.take_if(|open| open.rise > 0.0) {
                shares.add(&risen, &stretch.work);
            }
        }
        shares.find_elsewhere();
        shares
    }

    /// The points of a request in this step of the period. One made since the last rise has none yet.
    pub fn points(&self, step: usize, load: Load) -> f64 {
        match self.rises.get(self.rises.partition_point(|rise| rise.last_step < step)) {
            Some(rise) if rise.weight > 0.0 => (rise.points - rise.elsewhere) * self.fit.weights.of(load) / rise.weight,
            _ => 0.0,
        }
    }

    pub fn elsewhere(&self) -> f64 {
        self.rises.iter().fold(0.0, |sum, rise| sum + rise.elsewhere)
    }

    /// The points that went to requests.
    pub fn explained(&self) -> f64 {
        self.rises.iter().fold(0.0, |sum, rise| sum + rise.points - rise.elsewhere)
    }

    /// What a point bought at API prices. Under two points, rounding would decide it.
    pub fn usd_per_point(&self) -> Option<f64> {
        let is_known = self.explained() >= 2.0 && self.fit.is_confirmed && !self.work.has_unpriced;
        is_known.then(|| self.work.usd() / self.explained())
    }

    /// Joins a rise to the one before where it only completes it: by a request that showed late, or by making up for
    /// how that one was rounded.
    fn add(&mut self, risen: &Stretch, since_last_reading: &Work) {
        let completes = |last: &Rise| {
            let is_late = risen.work.requests == 0 && risen.to - last.at <= LAG;
            is_late || (last.requests > 0 && !is_sharp(last.blur) && is_sharp(risen.blur))
        };
        if !self.rises.last().is_some_and(completes) {
            self.rises.push(Rise { at: risen.to, blur: risen.blur, ..Rise::default() });
        }
        if let Some(rise) = self.rises.last_mut() {
            rise.last_step = risen.last_step;
            rise.points += risen.rise;
            rise.true_rise += risen.true_rise();
            rise.blur[1] = risen.blur[1];
            let weight = self.fit.weights.of_work(&risen.work);
            rise.weight += weight;
            rise.flat_weight += weight - self.fit.weights.of_work(since_last_reading);
            rise.requests += risen.work.requests;
            rise.in_flight_usd = risen.work.in_flight_usd;
        }
    }

    /// What a rise's requests explain. API prices may overrate them by far, but those that left a reading as it was
    /// cannot have used more than a point.
    fn expected(&self, rise: &Rise) -> f64 {
        let rate = self.fit.rate_at(rise.at).unwrap_or_default();
        let overrated = if self.fit.read.is_none() { (rate * rise.flat_weight - 1.0).max(0.0) } else { 0.0 };
        rate * rise.weight - overrated
    }

    /// Follows how far the rises run ahead of the work. Once that is more than rounding and a request in flight can
    /// account for, all that they gained in that run came from elsewhere.
    fn find_elsewhere(&mut self) {
        let expected: Vec<f64> = self.rises.iter().map(|rise| self.expected(rise)).collect();
        self.return_strays(&expected);
        let (mut run_from, mut ahead) = (0, 0.0);
        for index in 0..self.rises.len() {
            let rise = &mut self.rises[index];
            if rise.weight <= 0.0 {
                rise.elsewhere = rise.points;
                continue;
            }
            ahead += rise.true_rise - expected[index] * (1.0 + self.fit.slack);
            let one_request = expected[index] / f64::from(rise.requests);
            let last_blur = rise.blur[1];
            let rounding = (self.rises[run_from].blur[0] + last_blur) / 2.0;
            if ahead > LEAST_ELSEWHERE + rounding + one_request {
                give_away(&mut self.rises[run_from..=index], &expected[run_from..=index]);
                ahead = 0.0;
            }
            if ahead <= 0.0 {
                (run_from, ahead) = (index + 1, 0.0);
            }
        }
    }

    /// With several requests in flight, one can show in a reading a little before or after its own. Where a rise lacks
    /// a request's points and one nearby has about that many to spare, they go back.
    fn return_strays(&mut self, expected: &[f64]) {
        for index in 0..self.rises.len() {
            let Rise { at, in_flight_usd, .. } = self.rises[index];
            let in_flight = in_flight_usd * self.fit.rate_at(at).unwrap_or_default();
            for other in index.saturating_sub(STRAYS_WITHIN)..self.rises.len().min(index + STRAYS_WITHIN + 1) {
                let lacking = (expected[index] - self.rises[index].true_rise).min(in_flight);
                let spare = self.rises[other].true_rise - expected[other];
                let moved = lacking.min(spare).min(self.rises[other].points);
                if moved > in_flight / 2.0 && spare < 2.0 * in_flight && (self.rises[other].at - at).abs() <= LAG {
                    for (rise, change) in [(index, moved), (other, -moved)] {
                        self.rises[rise].points += change;
                        self.rises[rise].true_rise += change;
                    }
                }
            }
        }
    }
}

/// Puts down to elsewhere what a run of rises has above what was expected, each by its own excess.
fn give_away(run: &mut [Rise], expected: &[f64]) {
    let excess: Vec<f64> = run.iter().zip(expected).map(|(rise, own)| rise.true_rise - rise.elsewhere - own).collect();
    let net = excess.iter().sum::<f64>();
    let gross: f64 = excess.iter().map(|points| points.max(0.0)).sum();
    for (rise, points) in run.iter_mut().zip(excess).filter(|(_, points)| *points > 0.0) {
        rise.elsewhere = (rise.elsewhere + points * net.max(0.0) / gross).min(rise.points);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::SECOND;
    use crate::model::limits::Reading;

    /// Two conversations take turns, at a point and at a fifth of one. One large request shows this many readings late.
    fn elsewhere_with_a_stray(late_by: Millis) -> f64 {
        let usd = |turn: Millis| if turn % 2 == 0 { 1.0 } else { 0.2 };
        let reading = |turn: Millis| {
            let shown = (1..=turn).filter(|made| *made != 30).map(usd).sum::<f64>() + f64::from(turn >= 30 + late_by);
            (turn * SECOND, Reading { window: Window::Week, percent: (shown * 10.0).round() / 10.0, resets_at: None })
        };
        let history = History::new(&Window::Week, &(0..=60).map(reading).collect::<Vec<_>>());
        let mut work = vec![Work::default(); history.steps.len()];
        for (turn, work) in (1..).zip(&mut work) {
            work.add(Load { fresh_usd: usd(turn), ..Load::default() }, 0);
        }
        Shares::of(&history, &work, 0).elsewhere()
    }

    #[test]
    fn a_request_that_shows_a_few_readings_early_or_late_is_not_elsewhere() {
        assert_eq!([-3, -1, 1, 3].map(elsewhere_with_a_stray), [0.0; 4]);
    }
}
