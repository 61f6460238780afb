//! Figures that take a pass over every agent, kept until the session or the prices change.

use crate::model::prices::Prices;
use crate::model::session::Session;

#[derive(Default)]
pub struct Memo<T> {
    of: Option<(String, u64, Prices)>,
    value: T,
}

impl<T> Memo<T> {
    pub fn get(&mut self, session: &Session, prices: &Prices, work_out: impl FnOnce() -> T) -> &T {
        let of = Some((session.id.clone(), session.revision, prices.clone()));
        if self.of != of {
            (self.of, self.value) = (of, work_out());
        }
        &self.value
    }
}
