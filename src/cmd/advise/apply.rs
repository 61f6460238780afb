//! Following advice: the one place where it changes a setting.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::words::Word;
use crate::cmd::warn;
use crate::model::advice::{Advice, Change, Period};
use crate::model::settings::Settings;
use crate::model::settings::routes::{INHERIT, Route};
use crate::os::system;
use crate::store::advice::{self as memory, Applied, Edit};
use crate::store::paths::Paths;
use crate::store::settings::{self, Editor};
use crate::text::one_line;

/// The changes that these words name. One word that names none refuses them all. A number means what it did in the
/// list last `shown`, and so names nothing once the advice has moved.
pub fn chosen<'a>(advice: &'a Advice, words: &[String], shown: Option<&[String]>) -> Result<Vec<&'a Change>> {
    let changes: Vec<&Change> = advice.suggestions.iter().map(|one| &one.change).collect();
    let is_named = |word: &Word, index: usize| match (word.number(), shown) {
        (Some(number), Some(shown)) => shown.get(number.wrapping_sub(1)) == Some(&changes[index].key()),
        (Some(number), None) => number == index + 1,
        (None, _) => word.names(changes[index].name(), changes[index].agent_type()),
    };
    let named = |word: &Word| Vec::from_iter((0..changes.len()).filter(|index| is_named(word, *index)));
    if changes.is_empty() {
        bail!(say!(
            "ahora no hay ningún consejo que aplicar; no se cambia nada",
            "there is no advice to apply now; nothing was changed"
        ));
    }
    let words = Word::split(words, |word| !named(word).is_empty());
    let unknown = words.iter().find(|word| named(word).is_empty());
    if let Some(number) = unknown.and_then(Word::number)
        && shown.is_some_and(|shown| (1..=shown.len()).contains(&number))
    {
        bail!(say!(
            "el consejo {number} ya no es el que se mostró. No se cambia nada; `pw advise` da los de ahora",
            "advice {number} is no longer what was shown. Nothing was changed; `pw advise` gives today's"
        ));
    }
    if unknown.is_some() || words.is_empty() {
        let offered = changes.iter().zip(1..).map(|(change, number)| format!("{number} ({})", change.name()));
        let (word, offered) = (one_line(unknown.map_or("", |word| &word.typed)), Vec::from_iter(offered).join(", "));
        bail!(say!(
            "«{word}» no es ninguno de los consejos de ahora: {offered}. No se cambia nada",
            "\"{word}\" names none of today's advice: {offered}. Nothing was changed"
        ));
    }
    let places: BTreeSet<usize> = words.iter().flat_map(named).collect();
    Ok(places.into_iter().map(|index| changes[index]).collect())
}

/// Makes all the changes that are pw's in one edit, which running sessions take up, and remembers them with what they
/// were foretold to save. Returns the settings as they were.
pub fn apply(paths: &Paths, period: &Period, changes: &[&Change]) -> Result<Settings> {
    let own: Vec<&Change> = changes.iter().copied().filter(|change| change.lever().is_some()).collect();
    if own.is_empty() {
        return Ok(period.known.settings.clone());
    }
    let costs = period.costs_with(own.iter().copied());
    let (before, edits) = settings::edit(paths, |file| {
        (file.current.clone(), Vec::from_iter(own.iter().filter_map(|change| make(file, change))))
    })?;
    let remembered = memory::update_applied(paths, |applied| {
        for (edit, costs) in edits.into_iter().zip(costs.windows(2)) {
            let foretold_share = if costs[0] > 0.0 { 1.0 - costs[1] / costs[0] } else { 0.0 };
            applied.push(Applied { at: system::now(), edit, foretold_share, is_settled: false });
        }
    });
    if let Err(error) = remembered {
        warn(&say!(
            "el cambio está hecho, pero --undo no podrá deshacerlo: {error:#}",
            "the change is made, but --undo will not be able to put it back: {error:#}"
        ));
    }
    Ok(before)
}

fn make(file: &mut Editor, change: &Change) -> Option<Edit> {
    let current = file.current.clone();
    Some(match *change {
        Change::Threshold(after) => {
            let before = file.has(None, "threshold").then_some(current.threshold);
            file.set("threshold", after as i64);
            Edit::Threshold { before, after }
        }
        Change::Breaks(rule) => {
            let before = file.has(Some("saving"), "break_at").then_some(current.saving.break_at.unwrap_or(0));
            let after = rule.map_or(0, |rule| rule.from);
            file.set_in("saving", "break_at", Some((after as i64).into()));
            Edit::Breaks { before, after }
        }
        Change::Tools(after) => {
            let before = file.has(Some("saving"), "fit_tools").then_some(current.saving.fit_tools);
            file.set_in("saving", "fit_tools", Some(after.into()));
            Edit::Tools { before, after }
        }
        Change::Keeper(after) => {
            let before = file.has(None, "keep_cache").then_some(current.keep_cache);
            file.set("keep_cache", after);
            Edit::Keeper { before, after }
        }
        Change::Route { ref agent_type, model } => {
            let after = Route { model: Some(model), ..current.routes.effective(agent_type) };
            file.set_route(agent_type, Some(after));
            let before = current.routes.own(agent_type).map(cells);
            Edit::Route { agent_type: agent_type.clone(), before, after: cells(after) }
        }
        Change::CacheLifetime { .. } | Change::Start { .. } => return None,
    })
}

pub fn cells(route: Route) -> [String; 2] {
    [route.model, route.effort].map(|cell| cell.unwrap_or(INHERIT).to_owned())
}
