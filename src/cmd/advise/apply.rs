//! Following advice: the one place where it changes a setting.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::model::advice::{Advice, Change};
use crate::model::settings::routes::{INHERIT, Route};
use crate::store::paths::Paths;
use crate::store::settings::{self, Editor};
use crate::text::one_line;

/// The places of the suggestions that these words name. One word that names none refuses them all.
pub fn chosen(advice: &Advice, words: &[String]) -> Result<BTreeSet<usize>> {
    let mut chosen = BTreeSet::new();
    let words: Vec<&str> =
        words.iter().flat_map(|word| word.split(',')).filter(|word| !word.trim().is_empty()).collect();
    for word in if words.is_empty() { vec![""] } else { words } {
        let mut named = advice.named(word);
        if named.is_empty() && word.contains(' ') {
            let each: Vec<_> = word.split_whitespace().map(|part| advice.named(part)).collect();
            named = if each.iter().any(Vec::is_empty) { named } else { each.concat() };
        }
        if named.is_empty() {
            let offered =
                advice.suggestions.iter().zip(1..).map(|(one, number)| format!("{number} ({})", one.change.name()));
            let (word, offered) = (one_line(word), Vec::from_iter(offered).join(", "));
            bail!(match offered.is_empty() {
                true => say!(
                    "ahora no hay ningún consejo que aplicar; no se cambia nada",
                    "there is no advice to apply now; nothing was changed"
                ),
                false => say!(
                    "«{word}» no es ninguno de los consejos de ahora: {offered}. No se cambia nada",
                    "\"{word}\" names none of today's advice: {offered}. Nothing was changed"
                ),
            });
        }
        chosen.extend(named);
    }
    Ok(chosen)
}

/// Makes all the changes that are pw's in one edit, which running sessions take up. Returns the commands that undo it.
pub fn apply<'c>(paths: &Paths, changes: impl Iterator<Item = &'c Change>) -> Result<Vec<String>> {
    let mut own = changes.filter(|change| change.is_a_setting_of_pw()).peekable();
    if own.peek().is_none() {
        return Ok(Vec::new());
    }
    settings::edit(paths, |file| own.filter_map(|change| make(file, change)).collect())
}

fn make(file: &mut Editor, change: &Change) -> Option<String> {
    match change {
        Change::Threshold(tokens) => {
            file.set("threshold", *tokens as i64);
            Some(format!("pw tokens-compact {}", file.current.threshold))
        }
        Change::Keeper(is_on) => {
            file.set("keep_cache", *is_on);
            Some(format!("pw agentes cache {}", if file.current.keep_cache { "on" } else { "off" }))
        }
        Change::Route { agent_type, model } => {
            let (own, effective) = (file.current.routes.own(agent_type), file.current.routes.effective(agent_type));
            file.set_route(agent_type, Some(Route { model: Some(model), ..effective }));
            let kind = one_line(agent_type);
            let kind = format!("{}{}", if kind.starts_with('-') { "-- " } else { "" }, shlex::try_quote(&kind).ok()?);
            Some(match own {
                Some(Route { model, effort }) => {
                    format!("pw route {kind} {} {}", model.unwrap_or(INHERIT), effort.unwrap_or(INHERIT))
                }
                None => format!("pw route --unset {kind}"),
            })
        }
        Change::CacheLifetime { .. } | Change::Start { .. } => None,
    }
}
