//! One key in several spellings, which TOML takes for different keys and pw for the same.

use std::collections::HashMap;

use toml_edit::{Item, Key, TableLike};

use crate::model::pricing::prices::short_name;
use crate::text::fold;

/// A key without its case and accents, with `-` and blanks as `_`, and in English.
pub fn plain_key(key: &str) -> String {
    match fold(key).replace(['-', ' '], "_") {
        plain if plain == "modelo" => "model".to_owned(),
        plain if plain == "esfuerzo" => "effort".to_owned(),
        plain => plain,
    }
}

/// Each key that repeats an earlier one of its table, at any depth, after that one.
pub fn clashes(table: &dyn TableLike) -> Vec<(&Key, &Key)> {
    let mut found = Vec::new();
    find_clashes(table, plain_key, &mut found);
    found
}

fn find_clashes<'t>(table: &'t dyn TableLike, meaning: fn(&str) -> String, found: &mut Vec<(&'t Key, &'t Key)>) {
    let mut seen = HashMap::new();
    for (key, item) in table.iter().filter_map(|(name, _)| table.get_key_value(name)) {
        let first: &Key = seen.entry(meaning(key.get())).or_insert(key);
        if first.get() != key.get() {
            found.push((first, key));
        }
        if let Some(inner) = item.as_table_like() {
            find_clashes(inner, if plain_key(key.get()) == "prices" { short_name } else { plain_key }, found);
        }
    }
}

/// The spelling that the table has for a key that is about to change. Its other spellings go, since one of them could
/// undo the change; where they are tables, their rows move to the one that stays.
pub fn settle(table: &mut dyn TableLike, key: &str) -> String {
    let names = table.iter().map(|(name, _)| name.to_owned());
    let spellings: Vec<String> = names.filter(|name| plain_key(name) == plain_key(key)).collect();
    let Some((kept, others)) = spellings.split_first() else { return key.to_owned() };
    for other in others {
        let removed = table.remove(other).unwrap_or_default();
        let (Some(rows), Some(into)) = (removed.as_table_like(), table.get_mut(kept).and_then(Item::as_table_like_mut))
        else {
            continue;
        };
        for (name, row) in rows.iter() {
            // As a value it fits a table of either kind.
            if let (false, Ok(value)) = (into.contains_key(name), row.clone().into_value()) {
                into.insert(name, Item::Value(value));
            }
        }
    }
    kept.clone()
}
