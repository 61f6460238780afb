//! The line that ends a first `pw attach` or `pw setup`.

use crate::claude::decoder::Wants;
use crate::cmd::report;
use crate::model::advice::usual_times;
use crate::model::report::Scope;
use crate::os::system;
use crate::records::advice::Background;
use crate::store::context::Context;
use crate::{records, store, view};

/// What the last month cost and how much of it was avoidable: once for an account, and only if some was.
pub fn first_line(context: &Context) -> Option<String> {
    let (paths, now) = (&context.paths, system::now());
    if !store::advice::introduce(paths) || !paths.claude.join("projects").exists() {
        return None;
    }
    let scope = Scope { times: usual_times(now), ..Scope::default() };
    let times = records::tools::with_surveyed(&scope.times, now);
    let ledger = report::count(context, &times, Wants::Requests, now).ok()?.log;
    let advice =
        records::advice::of(context, &scope.select(&ledger), Background::of(context, &ledger, false, now), now);
    view::advice::in_a_line(&advice, context.lang)
}
