//! Following Claude Code's own figure in dollars, which alone shows side requests while it runs.

use crate::claude::wire::Measure;
use crate::model::Millis;
use crate::model::books::totals::Totals;

/// One conversation's, from when this bridge took it up. The figure itself may start anywhere: a resume restores an
/// earlier one or none, and a fork may have its parent's. So only its rise counts.
#[derive(Default)]
pub struct Meter {
    /// The time and the dollars of the first reading.
    start: Option<(Millis, f64)>,
    latest_at: Millis,
    has_risen: bool,
}

impl Meter {
    /// What Claude Code has counted since the first reading. `is_mid_request` says that one may be under way, whose
    /// reply is dated before this reading and charged after it.
    pub fn read(&mut self, at: Millis, measure: &Measure, is_mid_request: bool) -> Option<Totals> {
        let usd = measure.cost().filter(|_| !measure.cost.as_ref().is_some_and(|cost| cost.has_unknown_price))?;
        // A full reading takes longer than a light one, so they arrive out of order.
        if at < self.latest_at {
            return None;
        }
        self.latest_at = at;
        let Some((since, start_usd)) = self.start else {
            self.start = (usd == 0.0 || !is_mid_request).then_some((at, usd));
            return None;
        };
        self.has_risen |= usd > start_usd;
        let model = measure.model.clone().filter(|_| self.has_risen)?;
        Some(Totals { since, at, usd: (usd - start_usd).max(0.0), model, by_model: Vec::new() })
    }
}
