//! The advice for an account's requests, with what only Claude Code's settings and the journals can add.

use std::cmp::Reverse;
use std::env;

use crate::claude;
use crate::model::Millis;
use crate::model::advice::Advice;
use crate::model::conversation::event::Event;
use crate::model::report::Selection;
use crate::store::context::Context;
use crate::store::journal::Journal;

/// The projects whose starting context is itemised.
const ITEMISED: usize = 3;

pub fn of(context: &Context, selection: &Selection, now: Millis) -> Advice {
    let claude = claude::settings::read(&context.paths.claude, |name| env::var(name).ok());
    let mut advice = Advice::of(selection, &context.settings, &claude, now);
    for start in advice.starts.iter_mut().take(ITEMISED) {
        let mut journal = Journal::of(&context.paths, &start.latest_session);
        let read = journal.read(&mut |record| {
            if let Event::StartingContext(parts) = record.event {
                start.parts = parts;
            }
        });
        // A journal that cannot be read leaves the parts unknown.
        read.ok();
        start.parts.sort_by_key(|(_, tokens)| Reverse(*tokens));
    }
    advice
}
