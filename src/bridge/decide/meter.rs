//! Following Claude Code's own figure in dollars, which alone shows side requests while it runs.

use super::Bridge;
use crate::claude::wire::Measure;
use crate::model::Millis;
use crate::model::books::totals::Totals;
use crate::model::conversation::event::Event;
use crate::model::conversation::session::Session;
use crate::model::live::card::State;

/// One conversation's, from when this bridge took it up. The figure itself may start anywhere: a resume restores an
/// earlier one or none, and a fork may have its parent's. So only its rise counts.
#[derive(Default)]
pub struct Meter {
    /// The time and the dollars of the first reading.
    start: Option<(Millis, f64)>,
    latest: (Millis, f64),
}

impl Meter {
    /// What Claude Code has counted since the first reading. `is_mid_request` says that one may be under way, whose
    /// reply is dated before this reading and charged after it.
    fn read(&mut self, at: Millis, measure: &Measure, is_mid_request: bool) -> Option<Totals> {
        let is_guess = measure.cost.as_ref()?.has_unknown_price;
        let usd = measure.cost().filter(|_| !is_guess)?;
        // A full reading takes longer than a light one, so they arrive out of order.
        if at < self.latest.0 || usd < self.latest.1 {
            return None;
        }
        self.latest = (at, usd);
        let Some((since, start_usd)) = self.start else {
            self.start = (usd == 0.0 || !is_mid_request).then_some((at, usd));
            return None;
        };
        let model = measure.model.clone().filter(|_| usd > start_usd)?;
        Some(Totals { since, at, usd: usd - start_usd, model, by_model: Vec::new() })
    }
}

impl Bridge {
    pub(super) fn follow_meter(&mut self, at: Millis, measure: &Measure, session: &Session) {
        if measure.cost().is_some() && !session.is_metered {
            self.record(&session.id, Event::Totals(Totals { since: at, at, ..Totals::default() }).at(at));
        }
        let is_working = self.card.state != State::Idle || session.agents.running().next().is_some();
        let totals = self.meter.read(at, measure, self.card.interactive && is_working);
        // Once it is closed, the figure may already be that of the conversation that follows.
        if let Some(totals) = totals.filter(|_| session.closed_at.is_none()) {
            self.record(&session.id, Event::Totals(totals).at(at));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(meter: &mut Meter, at: Millis, usd: f64, is_mid_request: bool) -> Option<(Millis, f64)> {
        let measure = serde_json::from_value(json!({"model": "opus", "cost": {"usd": usd}})).unwrap();
        meter.read(at, &measure, is_mid_request).map(|totals| (totals.since, totals.usd))
    }

    #[test]
    fn only_the_rise_since_a_quiet_moment_counts() {
        let mut meter = Meter::default();
        let readings =
            [(1, 3.0, true), (2, 4.0, false), (3, 4.0, true), (5, 4.5, true), (4, 4.25, true), (6, 0.0, false)];
        let counted = readings.map(|(at, usd, is_mid_request)| read(&mut meter, at, usd, is_mid_request));
        assert_eq!(counted, [None, None, None, Some((2, 0.5)), None, None]);
    }
}
