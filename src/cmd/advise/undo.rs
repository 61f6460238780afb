//! Putting back what `--apply` changed.

use anyhow::{Result, bail};
use toml_edit::Value;

use super::apply::cells;
use super::words::Word;
use crate::model::advice::Lever;
use crate::model::settings::Settings;
use crate::model::settings::routes::{Route, is_same_type};
use crate::store::advice::{self as memory, Applied, Edit};
use crate::store::paths::Paths;
use crate::store::settings::{self, Editor};
use crate::text::one_line;
use crate::view::advice::Undone;

/// With no word, or `all`, everything goes back. A name takes back the latest change of that setting.
pub fn undo(paths: &Paths, words: &[String]) -> Result<Vec<Undone>> {
    let applied = memory::applied(paths);
    let names_one = |word: &Word| applied.iter().any(|one| is_named(word, one));
    let words = Word::split(words, names_one);
    let is_a_setting = |word: &&Word| Lever::ALL.iter().any(|lever| word.names(lever.name(), None));
    if let Some(unknown) = words.iter().find(|word| !is_a_setting(word) && !names_one(word)) {
        let (word, valid) = (one_line(&unknown.typed), Lever::ALL.map(Lever::name).join(", "));
        bail!(say!(
            "«{word}» no es nada que haya cambiado --apply; valen: {valid}, un tipo de agente o todos. No se cambia nada",
            "\"{word}\" names nothing that --apply changed; valid: {valid}, an agent type or all. Nothing was changed"
        ));
    }
    if to_undo(&applied, &words).is_empty() {
        return Ok(Vec::new());
    }
    memory::update_applied(paths, |applied| {
        let places = to_undo(applied, &words);
        let undone = settings::edit(paths, |file| {
            Vec::from_iter(places.iter().map(|index| put_back(file, &applied[*index].edit)))
        })?;
        for index in places {
            applied[index].is_settled = true;
        }
        Ok(undone)
    })?
}

fn is_named(word: &Word, applied: &Applied) -> bool {
    word.names(applied.edit.lever().name(), applied.edit.agent_type())
}

/// Their places, latest first.
fn to_undo(applied: &[Applied], words: &[Word]) -> Vec<usize> {
    let takes_all = words.is_empty() || words.iter().any(Word::is_all);
    let mut places: Vec<usize> = Vec::new();
    for (index, one) in applied.iter().enumerate().rev().filter(|(_, one)| !one.is_settled) {
        let is_same_setting = |later: &usize| {
            let (later, own) = (&applied[*later].edit, &one.edit);
            later.lever() == own.lever()
                && later.agent_type().zip(own.agent_type()).is_none_or(|(a, b)| is_same_type(a, b))
        };
        if takes_all || (words.iter().any(|word| is_named(word, one)) && !places.iter().any(is_same_setting)) {
            places.push(index);
        }
    }
    places
}

/// Keeps `file.current` up to date, since an earlier change of the same setting may be put back next.
fn put_back(file: &mut Editor, edit: &Edit) -> Undone {
    let shipped = Settings::default();
    let mut now = file.current.clone();
    let is_restored = match *edit {
        Edit::Threshold { before, after } if now.threshold == after => {
            now.threshold = before.unwrap_or(shipped.threshold);
            restore(file, None, "threshold", before.is_some(), now.threshold as i64)
        }
        Edit::Breaks { before, after } if now.saving.break_at.unwrap_or(0) == after => {
            now.saving.break_at = before.filter(|tokens| *tokens > 0);
            restore(file, Some("saving"), "break_at", before.is_some(), before.unwrap_or(0) as i64)
        }
        Edit::Tools { before, after } if now.saving.fit_tools == after => {
            now.saving.fit_tools = before.unwrap_or(shipped.saving.fit_tools);
            restore(file, Some("saving"), "fit_tools", before.is_some(), now.saving.fit_tools)
        }
        Edit::Keeper { before, after } if now.keep_cache == after => {
            now.keep_cache = before.unwrap_or(shipped.keep_cache);
            restore(file, None, "keep_cache", before.is_some(), now.keep_cache)
        }
        Edit::Route { ref agent_type, ref before, ref after }
            if now.routes.own(agent_type).map(cells).as_ref() == Some(after) =>
        {
            let before = before.as_ref().and_then(|[model, effort]| Route::parse(Some(model), Some(effort)).ok());
            now.routes.0.retain(|(kind, _)| !is_same_type(kind, agent_type));
            now.routes.0.extend(before.map(|route| (agent_type.clone(), route)));
            if before.is_some() || !file.remove_if_uncommented(Some("routes"), agent_type) {
                file.set_route(agent_type, Some(now.routes.effective(agent_type)));
            }
            true
        }
        _ => false,
    };
    file.current = now.clone();
    Undone { lever: edit.lever(), agent_type: edit.agent_type().map(str::to_owned), is_restored, now }
}

/// A key that `--apply` added goes again, unless the user has written a comment on it.
fn restore(file: &mut Editor, table: Option<&str>, key: &str, was_there: bool, value: impl Into<Value>) -> bool {
    if was_there || !file.remove_if_uncommented(table, key) {
        match table {
            Some(table) => file.set_in(table, key, Some(value.into())),
            None => file.set(key, value),
        }
    }
    true
}
