//! Turning economy on or off, and counting what the account has spent today.

use anyhow::Result;

use crate::claude::decoder::Wants;
use crate::model::books::archive::Depth;
use crate::model::budget::day::{Quarters, recent};
use crate::model::budget::economy::Economy;
use crate::model::limits::EconomyChoice;
use crate::model::limits::Limits;
use crate::model::report::{PlacedThread, Scope};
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

/// Brings the ledger up to date, shares what each conversation has used lately with the bridges, and returns today's cost.
pub fn count_today(context: &Context) -> Result<f64> {
    let (paths, read_at) = (&context.paths, now());
    let scope = Scope { times: recent(read_at), ..Scope::default() };
    let counted = usage::count_period(paths, &scope.times, Wants::Requests, read_at)?;
    let (selection, mut read) = (scope.select(&counted.log), Vec::new());
    let of_conversation =
        |threads: &[PlacedThread]| (threads[0].log.session.clone(), Quarters::of(selection.requests(threads), read_at));
    selection.gather(Depth::Counts, of_conversation, |conversation| read.push(conversation));
    let mut day = shared::day_cost(paths, &paths.account());
    day.update(|day| day.put(read.iter().map(|(session, quarters)| (session.as_str(), quarters)), read_at, now()));
    Ok(day.value.day_usd(&context.settings.prices, now()))
}
