//! The `[budget]` and `[economy]` tables.

use toml_edit::{Item, TableLike};

use super::read::{route, written};
use super::spelling::plain_key;
use crate::model::settings::budget::{Budget, is_off, parse_at_cap, parse_dollars, parse_percent, parse_points};
use crate::model::settings::routes::Routes;
use crate::model::settings::threshold;
use crate::text::one_line;

/// Reads one of the two tables into `budget`. A key with a bad value takes the one in `last_good`.
pub fn read(
    budget: &mut Budget,
    (name, table): (&str, &dyn TableLike),
    text: &str,
    last_good: &dyn Fn() -> Budget,
    complain: &mut dyn FnMut(&dyn TableLike, &str, String),
) {
    for (key, item) in table.iter() {
        let typed = written(item, text);
        macro_rules! set {
            ($field:ident, $checked:expr) => {
                budget.$field = $checked.unwrap_or_else(|problem| {
                    complain(table, key, problem);
                    last_good().$field
                })
            };
        }
        match (name, plain_key(key).as_str()) {
            ("budget", "economy_at") => set!(economy_at, parse_percent(&typed)),
            ("budget", "agent_usd") => set!(agent_usd, parse_dollars(&typed)),
            ("budget", "session_usd") => set!(session_usd, parse_dollars(&typed)),
            ("budget", "day_usd") => set!(day_usd, parse_dollars(&typed)),
            ("budget", "agent_points") => set!(agent_points, parse_points(&typed)),
            ("budget", "session_points") => set!(session_points, parse_points(&typed)),
            ("budget", "day_points") => set!(day_points, parse_points(&typed)),
            ("budget", "at_cap") => set!(stops, parse_at_cap(&typed)),
            ("economy", "threshold") => set!(economy_threshold, parse_threshold(&typed)),
            ("economy", "routes") => set!(economy_routes, routes(item).map(Some)),
            _ => complain(table, key, say!("ajuste desconocido", "unknown setting")),
        }
    }
}

/// Economy's threshold. `0` and `off` leave it as usual.
pub fn parse_threshold(typed: &str) -> Result<Option<u64>, String> {
    if is_off(typed) {
        Ok(None)
    } else {
        threshold::parse(typed).map(|tokens| (tokens != threshold::OFF).then_some(tokens))
    }
}

fn routes(item: &Item) -> Result<Routes, String> {
    let rows = item.as_table_like().ok_or_else(|| say!("debe ser una tabla", "must be a table"))?;
    rows.iter().map(|(kind, row)| Ok((one_line(kind), route(row)?))).collect::<Result<_, _>>().map(Routes)
}
