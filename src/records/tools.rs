//! The account's choice of fitted tools, from its ledger and from the start of a few transcripts.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;

use super::usage;
use crate::claude::decoder::Wants;
use crate::claude::transcript::offer;
use crate::model::Millis;
use crate::model::report::Scope;
use crate::model::saving::tools::{self, CHOICE_LASTS, Offer, PERIOD, Placement, Sighting, ToolFit, ToolUse};
use crate::model::sorting::Sorting;
use crate::store::context::Context;
use crate::store::ledger::Ledger;
use crate::store::paths::Paths;
use crate::store::tool_notes::{self, Choice};

/// How far back a first choice looks for a use of a skill. Later ones remember.
const LOOKS_BACK: Millis = 3 * PERIOD;
/// Each project may have skills of its own. Those of the latest so many are looked at.
const MOST_PROJECTS: usize = 20;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    at: Millis,
    folder: String,
    session: String,
}

/// The choice that conversations get now, unless it is time for another.
pub fn standing_choice(paths: &Paths, now: Millis) -> Result<Option<Choice>> {
    Ok(tool_notes::choice_at(paths, now)?.filter(|choice| now - choice.at < CHOICE_LASTS))
}

/// Makes this week's choice and puts it on record.
pub fn choose_for_the_week(context: &Context, now: Millis) -> Result<()> {
    let paths = &context.paths;
    let counted = usage::count_period(paths, &surveyed_times(now), Wants::Requests, now)?;
    let Survey { used, offer, .. } = survey(context, &counted.log, now)?;
    let fit = tools::choose(&used, &offer, now);
    // A first choice that finds too few conversations must not hold off the next for a week.
    let is_worth_keeping = fit.is_some() || tool_notes::choice_at(paths, now)?.is_some();
    // Another conversation may have chosen meanwhile.
    if is_worth_keeping && standing_choice(paths, now)?.is_none() {
        tool_notes::add_choice(paths, &Choice { at: now, fit: fit.unwrap_or_default(), offer })?;
    }
    Ok(())
}

/// What `fit_tools` would move in a conversation like the latest. `None` if nothing, or if the record cannot tell.
/// The ledger must be this machine's alone, opened for times that [`with_surveyed`] has widened.
pub fn forecast(context: &Context, ledger: &Ledger, now: Millis) -> Option<ToolFit> {
    let Survey { used, offer, latest } = survey(context, ledger, now).ok()?;
    let fit = match standing_choice(&context.paths, now).ok()? {
        Some(choice) => choice.fit,
        None => tools::choose(&used, &offer, now)?,
    };
    let latest = latest?;
    let mut fit = fit.within(&latest.whole_placement());
    fit.skills.retain(|skill| latest.skill_names.contains(&skill.name));
    Some(fit).filter(|fit| !fit.is_empty())
}

/// What each conversation of a period ran with, by session id. One that is not there ran unfitted.
pub fn fitted(paths: &Paths, times: Range<Millis>) -> HashMap<String, ToolFit> {
    // A conversation is fitted when it opens, which may be long before. Notes that cannot be read prove no saving.
    tool_notes::fitted(paths, times.start.saturating_sub(LOOKS_BACK)..times.end).unwrap_or_default()
}

struct Survey {
    used: ToolUse,
    offer: Offer,
    /// Of the latest conversation that ran unfitted, and so shows where Claude Code itself places its tools.
    latest: Option<Sighting>,
}

/// These times, and those that a forecast looks at.
pub fn with_surveyed(times: &Range<Millis>, now: Millis) -> Range<Millis> {
    times.start.min(surveyed_times(now).start)..Millis::MAX
}

fn surveyed_times(now: Millis) -> Range<Millis> {
    now - LOOKS_BACK..Millis::MAX
}

fn survey(context: &Context, ledger: &Ledger, now: Millis) -> Result<Survey> {
    let (paths, prices) = (&context.paths, &context.settings.prices);
    let times = surveyed_times(now);
    let selection = Scope { times: times.clone(), ..Scope::default() }.select(ledger);
    let conversations = selection.map_conversations(|threads| {
        let used = ToolUse::of_conversation(threads.iter().map(|thread| thread.log), prices, now - PERIOD);
        let main = threads.iter().map(|thread| thread.log).find(|log| log.agent.is_none());
        (used, main.map(|log| Start { at: log.first, folder: log.folder.clone(), session: log.session.clone() }))
    });
    let (mut used, mut starts) = (ToolUse::default(), Vec::new());
    for (of_one, start) in conversations {
        used.add(of_one);
        starts.extend(start);
    }
    starts.sort_with(Ord::cmp);

    let mut offer = tool_notes::choice_at(paths, now)?.map(|choice| choice.offer).unwrap_or_default();
    for sighting in telling(&starts, paths, now).into_iter().filter_map(|start| start.sighting(paths)) {
        offer.see(&sighting);
    }
    offer.used_skills.extend(used.skills.iter().cloned());
    offer.forget_unlisted(now);

    let fitted = fitted(paths, times);
    let unfitted = starts.iter().rev().filter(|start| !fitted.contains_key(&start.session));
    let mut sightings = unfitted.filter_map(|start| start.sighting(paths)).take(MOST_PROJECTS);
    let latest = sightings.find(|sighting| sighting.placement != Placement::default());
    Ok(Survey { used, offer, latest })
}

/// The few conversations that tell most, oldest first: of each project the latest, and the one that best shows which
/// skills it had a month ago.
fn telling<'a>(starts: &'a [Start], paths: &Paths, now: Millis) -> BTreeSet<&'a Start> {
    let mut projects: HashMap<&str, [&Start; 2]> = HashMap::new();
    for start in starts.iter().rev().filter(|start| start.transcript(paths).exists()) {
        if projects.len() == MOST_PROJECTS && !projects.contains_key(start.folder.as_str()) {
            continue;
        }
        let [_latest, older] = projects.entry(&start.folder).or_insert([start, start]);
        if now - older.at < PERIOD {
            *older = start;
        }
    }
    projects.into_values().flatten().collect()
}

impl Start {
    fn transcript(&self, paths: &Paths) -> PathBuf {
        paths.claude.join("projects").join(&self.folder).join(format!("{}.jsonl", self.session))
    }

    /// `None` once the transcript is gone.
    fn sighting(&self, paths: &Paths) -> Option<Sighting> {
        offer::sighting(&self.transcript(paths)).ok()
    }
}
