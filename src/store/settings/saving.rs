//! The `[saving]` table.

use toml_edit::TableLike;

use super::read::{switch, written};
use super::spelling::plain_key;
use crate::model::settings::saving::{Saving, parse_break_after, parse_break_at};

/// Reads the table into `saving`. A key with a bad value takes the one in `last_good`.
pub fn read(
    saving: &mut Saving,
    table: &dyn TableLike,
    text: &str,
    last_good: &dyn Fn() -> Saving,
    complain: &mut dyn FnMut(&dyn TableLike, &str, String),
) {
    for (key, item) in table.iter() {
        macro_rules! set {
            ($field:ident, $checked:expr) => {
                saving.$field = $checked.unwrap_or_else(|problem| {
                    complain(table, key, problem);
                    last_good().$field
                })
            };
        }
        match plain_key(key).as_str() {
            "break_at" => set!(break_at, parse_break_at(&written(item, text))),
            "break_after_seconds" => set!(break_after_seconds, parse_break_after(&written(item, text))),
            "fit_tools" => set!(fit_tools, switch(item)),
            _ => complain(table, key, say!("ajuste desconocido", "unknown setting")),
        }
    }
}
