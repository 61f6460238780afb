//! The points of a limit that each request used. Every view of points goes through [`Points::of`].

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::{PlacedThread, Selection};
use crate::model::books::archive::Depth;
use crate::model::books::timeline::Request;
use crate::model::limits::history::History;
use crate::model::limits::share::{Shares, looks_back};
use crate::model::limits::work::{Load, Scales, Work};
use crate::model::pricing::prices::Prices;
use crate::model::{Millis, digest, parallel};

/// Some periods of one limit, shared out.
pub struct Points {
    pub history: History,
    /// By the index of the period.
    pub shares: BTreeMap<usize, Shares>,
    /// The digests of the account's conversations. A report may also hold those of other accounts and machines.
    sessions: HashSet<u64>,
}

/// A limit's history, and which of its periods are to be shared out.
pub struct Wanted {
    pub history: History,
    pub periods: Vec<usize>,
}

impl Wanted {
    /// The times of the requests that are needed, which reach back before the periods.
    pub fn times(&self) -> Option<Range<Millis>> {
        let periods = || self.periods.iter().map(|index| &self.history.periods[*index]);
        let first = periods().map(|period| period.first_read_at).min()?;
        Some(first - looks_back(&self.history.window)..periods().map(|period| period.last_read_at).max()? + 1)
    }
}

impl Points {
    /// Counts several limits in one pass. `account` is all the account's requests, at the times that they need.
    pub fn count(wanted: Vec<Wanted>, account: &Selection, prices: &Prices) -> Vec<Self> {
        let work: Vec<_> = wanted.iter().map(|one| vec![Work::default(); one.history.steps.len()]).collect();
        let work = Mutex::new(work);
        let add_conversation = |threads: &[PlacedThread]| {
            let (mut scales, mut loads) = (Scales::new(prices), Vec::new());
            for request in account.requests(threads) {
                let load = scales.load(request);
                for (limit, Wanted { history, .. }) in wanted.iter().enumerate() {
                    if let Some(step) = step_of(history, request) {
                        loads.push((limit, step, load, history.steps[step].to - request.at));
                    }
                }
            }
            let mut work = work.lock().unwrap_or_else(PoisonError::into_inner);
            for (limit, step, load, before_reading) in loads {
                work[limit][step].add(load, before_reading);
            }
            digest(&threads[0].log.session)
        };
        let mut sessions = HashSet::new();
        account.gather(Depth::Counts, add_conversation, |session| _ = sessions.insert(session));
        let work = work.into_inner().unwrap_or_else(PoisonError::into_inner);
        let share_out = |(Wanted { history, periods }, work): (Wanted, Vec<Work>)| {
            let shares = parallel::map(periods, |period| (period, Shares::of(&history, &work, period)));
            Self { history, shares: shares.into_iter().collect(), sessions: sessions.clone() }
        };
        parallel::map(wanted.into_iter().zip(work), share_out)
    }

    /// The period of a conversation's request, and its points. `None` if no reading of the limit covers it.
    /// `load` is the request's, or a part of that.
    pub fn of(&self, session: &str, request: &Request, load: Load) -> Option<(usize, f64)> {
        let step = step_of(&self.history, request).filter(|_| self.sessions.contains(&digest(session)))?;
        let period = self.history.steps[step].period;
        Some((period, self.shares.get(&period)?.points(step, load)))
    }

    pub fn last_rise_at(&self) -> Option<Millis> {
        let last = self.shares.values().filter_map(|shares| shares.rises.last()).map(|rise| rise.last_step).max()?;
        Some(self.history.steps[last].to)
    }

    /// The points of any of a conversation's requests together. `None` if no reading covers any of them.
    pub fn of_requests<'r>(
        &self,
        session: &str,
        requests: impl IntoIterator<Item = &'r Request>,
        prices: &Prices,
    ) -> Option<f64> {
        let mut scales = Scales::new(prices);
        let each = requests.into_iter().filter_map(|request| self.of(session, request, scales.load(request)));
        each.map(|(_, points)| points).reduce(|sum, points| sum + points)
    }
}

fn step_of(history: &History, request: &Request) -> Option<usize> {
    history.step_at(request.at).filter(|_| history.window.covers(&request.setup.model))
}
