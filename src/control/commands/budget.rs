//! Turning economy on or off, and counting what the account has spent today.

use anyhow::Result;

use crate::claude::decoder::Wants;
use crate::model::Millis;
use crate::model::budget::day::{priced, start_of_day};
use crate::model::budget::economy::Economy;
use crate::model::limits::EconomyChoice;
use crate::model::limits::Limits;
use crate::model::report::Scope;
use crate::os::system::now;
use crate::records::usage;
use crate::store::context::Context;
use crate::store::shared;
use crate::view::budget::economy_state;

/// For the whole account. With `None` it only says how things stand.
pub fn set_economy(context: &Context, wanted: Option<bool>) -> Result<String> {
    let (budget, mut limits) = (&context.settings.budget, shared::limits(&context.paths, &context.paths.account()));
    if let Some(is_on) = wanted {
        limits.save(|limits: &mut Limits| limits.economy = EconomyChoice::new(is_on, budget, limits, now()))?;
    }
    let state = Economy::at(budget, &limits.value, now()).map(|economy| economy_state(&economy, context.lang, now()));
    Ok(say!("Ahorro: {}.", "Economy: {}.", state.unwrap_or_else(|| say!("no", "off"))))
}

/// Reads the account's transcripts, shares each conversation's cost today with the bridges, and returns the total.
pub fn count_today(context: &Context) -> Result<f64> {
    let (paths, now) = (&context.paths, now());
    let scope = Scope { times: start_of_day(now)..Millis::MAX, ..Scope::default() };
    let counted = usage::count_period(paths, &scope.times, Wants::Requests, now, |_, _| {})?;
    let selection = scope.select(&counted.log);
    let costs = selection.map_conversations(|threads| {
        let today = selection.requests(threads).filter(|request| start_of_day(request.at) == scope.times.start);
        (threads[0].log.session.clone(), priced(today, &context.settings.prices))
    });
    let mut day = shared::day_spend(paths, &paths.account());
    day.update(|day| costs.iter().for_each(|(id, usd)| day.raise(id, *usd, now)));
    Ok(day.value.total(now))
}
