//! The tokens of compactions that the plugin was not told of, as on Team accounts.

use super::{Compaction, Session};
use crate::model::books::timeline::{Request, RequestKind};
use crate::model::conversation::event::{Charge, Event, Record};
use crate::model::pricing::prices::{Prices, short_name};
use crate::model::pricing::usage::Usage;

impl Session {
    /// The main thread's compactions whose own request is not on record.
    pub fn uncharged_compactions(&self) -> Vec<&Compaction> {
        let charged = self.main().timeline().iter().filter(|request| request.kind == RequestKind::Compaction);
        let times: Vec<_> = charged.map(|request| request.at).collect();
        let is_charged =
            |compaction: &&Compaction| times.iter().any(|at| (at - compaction.at).abs() <= super::SAME_COMPACTION);
        // A fork's totals may include its parent's.
        let is_fork = self.main().timeline().iter().any(|request| request.is_reply() && request.usage.is_empty());
        self.compactions.iter().filter(|compaction| !is_fork && !is_charged(compaction)).collect()
    }

    /// Shares among those compactions what Claude Code's totals by model hold beyond the requests on record.
    pub fn charges_from(&self, totals: &[(String, Usage)]) -> Vec<Record> {
        let model_at = |compaction: &Compaction| {
            let is_before = |request: &&Request| request.is_reply() && request.at <= compaction.at;
            Some(&self.main().timeline().iter().rfind(is_before)?.setup.model)
        };
        let uncharged: Vec<_> =
            self.uncharged_compactions().into_iter().filter_map(|one| Some((one.at, model_at(one)?))).collect();
        let counted = self.spend.bill.by_model(&Prices::default());
        let mut charges = Vec::new();
        for (name, (counted, _)) in counted {
            let told = totals.iter().filter(|(model, _)| short_name(model) == name).map(|(_, usage)| *usage);
            let mut rest = told.sum::<Usage>() - counted;
            let of_model: Vec<_> = uncharged.iter().filter(|(_, model)| short_name(model) == name).collect();
            for (&&(at, model), left) in of_model.iter().zip((1..=of_model.len() as u64).rev()) {
                let usage = rest.divided_by(left);
                rest = rest - usage;
                let charge = Charge { id: format!("{at} "), agent: None, model: model.clone(), usage };
                charges.extend((!usage.is_empty()).then(|| Event::Summarised(charge).at(at)));
            }
        }
        charges
    }
}
