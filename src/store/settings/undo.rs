//! Taking a key out of the settings again without losing a comment.

use toml_edit::{Decor, Item, Key, TableLike};

use super::spelling::plain_key;

/// The entry of a key, under whatever spelling the table has for it.
pub fn find<'t>(table: &'t dyn TableLike, key: &str) -> Option<(&'t Key, &'t Item)> {
    let (name, _) = table.iter().find(|(name, _)| plain_key(name) == plain_key(key))?;
    table.get_key_value(name)
}

/// Removes a key, unless a comment stands above, beside or inside it. Says whether it is gone.
pub fn remove_if_uncommented(table: &mut dyn TableLike, key: &str) -> bool {
    let Some((key, item)) = find(table, key) else { return true };
    if has_comment(key, item) {
        return false;
    }
    let name = key.get().to_owned();
    table.remove(&name);
    true
}

fn has_comment(key: &Key, item: &Item) -> bool {
    let holds_one = |decor: &Decor| {
        [decor.prefix(), decor.suffix()]
            .into_iter()
            .flatten()
            .any(|text| text.as_str().is_some_and(|it| it.contains('#')))
    };
    let own = item.as_value().map(|value| value.decor()).or(item.as_table().map(|table| table.decor()));
    let has_one_inside = item.as_table_like().is_some_and(|inner| {
        inner.iter().filter_map(|(name, _)| inner.get_key_value(name)).any(|(key, item)| has_comment(key, item))
    });
    holds_one(key.leaf_decor()) || own.is_some_and(holds_one) || has_one_inside
}
