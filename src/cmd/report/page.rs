//! `pw report --html`

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result};

use super::Args;
use crate::model::report::{Scope, Selection};
use crate::model::{DAY, Millis};
use crate::records;
use crate::records::advice::Machines;
use crate::store::context::Context;
use crate::store::files::cannot_write;
use crate::view::report::{Look, Page};

/// As for `pw advise`.
const ADVISED_SPAN: Millis = 30 * DAY;

pub fn write(
    file: &Path,
    context: &Context,
    args: &Args,
    scope: &Scope,
    selection: &Selection,
    look: &Look,
) -> Result<()> {
    let machines = if args.with.is_empty() { Machines::ThisOne } else { Machines::Several };
    let page = Page {
        selection,
        prices: &context.settings.prices,
        advice: &records::advice::of(context, &advised(selection, look.now), machines, look.now),
        first_weekday: args.first_weekday()?,
        place: scope.repo.as_deref().or(scope.project.as_deref()),
    };
    fs::write(file, page.html(look)).with_context(|| cannot_write(file))
}

/// The last 30 days, or if the selection has no usage in them, the last 30 in which it has.
fn advised<'a>(selection: &Selection<'a>, now: Millis) -> Selection<'a> {
    let latest = selection.latest();
    let end = latest.filter(|at| *at < now - ADVISED_SPAN).unwrap_or(now);
    let times = selection.times.start.max(end - ADVISED_SPAN)..selection.times.end;
    selection.during(times)
}
