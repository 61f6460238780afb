//! From TOML to settings, one key at a time, so that a bad value costs only itself.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use anyhow::{Result, anyhow};
use toml_edit::{Document, Item, TableLike};

use super::Loaded;
use super::spelling::{self, plain_key};
use crate::model::pricing::prices::{Price, Prices};
use crate::model::settings::Settings;
use crate::model::settings::routes::Route;
use crate::model::settings::threshold;
use crate::text::{Lang, fold, one_line};

type Checked<T> = Result<T, String>;

pub fn parse<'t>(text: &'t str, path: &Path) -> Result<Document<&'t str>> {
    Document::parse(text).map_err(|error| anyhow!(fault(text, path, error.span(), error.message())))
}

/// Fails only if the text is not TOML. A key with a bad value takes the one in `last_good`.
pub fn read(text: &str, path: &Path, last_good: &dyn Fn() -> Settings) -> Result<Loaded> {
    let document = parse(text, path)?;
    let Loaded { mut settings, mut faults } = Loaded::default();
    let mut complain = |table: &dyn TableLike, key: &str, problem: String| {
        let span = table.key(key).and_then(toml_edit::Key::span);
        faults.push(fault(text, path, span, &format!("{key}: {problem}")));
    };
    for (key, item) in document.iter() {
        macro_rules! set {
            ($field:ident, $checked:expr) => {
                settings.$field = $checked.unwrap_or_else(|problem| {
                    complain(document.as_table(), key, problem);
                    last_good().$field
                })
            };
        }
        match (plain_key(key).as_str(), item.as_table_like()) {
            ("language", _) => set!(language, language(item)),
            ("threshold", _) => set!(threshold, threshold::parse(&written(item, text))),
            ("auto_attach", _) => set!(auto_attach, switch(item)),
            ("auto_open", _) => set!(auto_open, switch(item)),
            ("band_rows", _) => set!(band_rows, whole(item, 0..=2).map(|rows| rows as u8)),
            ("band_always", _) => set!(band_always, switch(item)),
            ("ascii", _) => set!(ascii, switch(item)),
            ("key", _) => set!(key, tmux_key(item)),
            ("plan_tool", _) => set!(plan_tool, switch(item)),
            ("summaries", _) => set!(summaries, switch(item)),
            ("history", _) => set!(history, switch(item)),
            ("keep_cache", _) => set!(keep_cache, switch(item)),
            ("cache_lead_seconds", _) => set!(cache_lead_seconds, whole(item, 1..=3599)),
            ("model_limits", _) => set!(model_limits, switch(item)),
            ("notices", _) => set!(notices, switch(item)),
            ("notify_command", _) => set!(notify_command, argv(item)),
            ("journal_days", _) => set!(journal_days, whole(item, 0..=36_500)),
            ("routes", Some(rows)) => {
                for (kind, row) in rows.iter() {
                    // A row at fault inherits: following `*` could spend money in a way that nobody chose.
                    let route = route(row).map_err(|problem| complain(rows, kind, problem)).unwrap_or_default();
                    settings.routes.0.push((one_line(kind), route));
                }
            }
            ("prices", Some(rows)) => {
                for (model, row) in rows.iter() {
                    match price(model, row) {
                        Ok(price) => settings.prices.set(model, price),
                        Err(problem) => complain(rows, model, problem),
                    }
                }
            }
            (name @ ("budget" | "economy"), Some(table)) => {
                super::budget::read(&mut settings.budget, (name, table), text, &|| last_good().budget, &mut complain)
            }
            ("saving", Some(table)) => {
                super::saving::read(&mut settings.saving, table, text, &|| last_good().saving, &mut complain)
            }
            ("routes" | "prices" | "budget" | "economy" | "saving", None) => {
                complain(document.as_table(), key, say!("debe ser una tabla", "must be a table"))
            }
            _ => complain(document.as_table(), key, say!("ajuste desconocido", "unknown setting")),
        }
    }
    for (earlier, later) in spelling::clashes(document.as_table()) {
        let (name, other, line) = (later.get(), earlier.get(), line_of(text, earlier.span()));
        let problem = say!(
            "{name}: es lo mismo que {other}, en la línea {line}; deja solo uno",
            "{name}: is the same as {other} on line {line}; keep only one"
        );
        faults.push(fault(text, path, later.span(), &problem));
    }
    Ok(Loaded { settings, faults })
}

fn fault(text: &str, path: &Path, span: Option<Range<usize>>, problem: &str) -> String {
    let (line, problem) = (line_of(text, span), one_line(problem));
    say!("{}, línea {line}: {problem}", "{}, line {line}: {problem}", path.display())
}

fn line_of(text: &str, span: Option<Range<usize>>) -> usize {
    let before = &text.as_bytes()[..span.map_or(0, |span| span.start.min(text.len()))];
    1 + memchr::memchr_iter(b'\n', before).count()
}

/// A value as it was typed: TOML takes `850.000` for a fraction, which is not what its author meant.
pub fn written(item: &Item, text: &str) -> String {
    item.as_str().or_else(|| text.get(item.span()?)).unwrap_or_default().to_owned()
}

fn language(item: &Item) -> Checked<Option<Lang>> {
    match item.as_str().map(fold).as_deref() {
        Some("auto" | "") => Ok(None),
        name => name
            .and_then(Lang::parse)
            .map(Some)
            .ok_or_else(|| say!("valen \"es\", \"en\" y \"auto\"", "valid: \"es\", \"en\", \"auto\"")),
    }
}

pub fn switch(item: &Item) -> Checked<bool> {
    let word = || match item.as_str().map(fold).or_else(|| Some(item.as_integer()?.to_string()))?.as_str() {
        "true" | "on" | "yes" | "si" | "1" => Some(true),
        "false" | "off" | "no" | "0" => Some(false),
        _ => None,
    };
    item.as_bool().or_else(word).ok_or_else(|| say!("debe ser true o false", "must be true or false"))
}

fn whole(item: &Item, range: RangeInclusive<u32>) -> Checked<u32> {
    let number = item.as_integer().or_else(|| item.as_str()?.trim().parse().ok());
    number.and_then(|n| u32::try_from(n).ok()).filter(|n| range.contains(n)).ok_or_else(|| {
        say!("debe ser un entero de {} a {}", "must be a whole number from {} to {}", range.start(), range.end())
    })
}

fn tmux_key(item: &Item) -> Checked<String> {
    let name =
        item.as_str().map(str::trim).filter(|name| !name.contains(|c: char| c.is_whitespace() || c.is_control()));
    name.map(str::to_owned).ok_or_else(|| {
        say!("debe ser una tecla de tmux, como \"a\" o \"C-g\"", "must be a tmux key, such as \"a\" or \"C-g\"")
    })
}

fn argv(item: &Item) -> Checked<Vec<String>> {
    let words = item.as_array().and_then(|words| words.iter().map(|word| word.as_str().map(str::to_owned)).collect());
    words.ok_or_else(|| {
        say!("debe ser una lista, como [\"notify-send\", \"pw\"]", "must be a list, such as [\"notify-send\", \"pw\"]")
    })
}

/// `{ model = "haiku", effort = "low" }`, or for short `"haiku"` or `"haiku/low"`.
pub fn route(row: &Item) -> Checked<Route> {
    let shape =
        || say!("escribe {{ model = \"haiku\", effort = \"low\" }}", "write {{ model = \"haiku\", effort = \"low\" }}");
    if let Some(short) = row.as_str() {
        let mut words = short.split(['/', ',', ' ']).filter(|word| !word.is_empty());
        let route = Route::parse(words.next(), words.next())?;
        return words.next().map_or(Ok(route), |_| Err(shape()));
    }
    let (mut model, mut effort) = (None, None);
    for (key, cell) in row.as_table_like().ok_or_else(shape)?.iter() {
        match (plain_key(key).as_str(), cell.as_str()) {
            ("model", Some(word)) => model = Some(word),
            ("effort", Some(word)) => effort = Some(word),
            _ => return Err(shape()),
        }
    }
    Route::parse(model, effort)
}

/// A listed model keeps the built-in value of what the row leaves out.
fn price(model: &str, row: &Item) -> Checked<Price> {
    let shape = || {
        say!(
            "escribe {{ input = 4, output = 20, cache_read = 0.2 }}, en dólares por millón de tokens",
            "write {{ input = 4, output = 20, cache_read = 0.2 }}, in dollars per million tokens"
        )
    };
    let unset = Price::flat(f64::NAN, f64::NAN, f64::NAN);
    let mut price = Prices::default().of(model).unwrap_or(unset);
    for (key, cell) in row.as_table_like().ok_or_else(shape)?.iter() {
        let field = match plain_key(key).as_str() {
            "input" => &mut price.input,
            "output" => &mut price.output,
            "cache_read" => &mut price.read,
            "long_factor" => &mut price.long_factor,
            "fast_factor" => &mut price.fast_factor,
            _ => return Err(shape()),
        };
        *field = cell.as_float().or_else(|| Some(cell.as_integer()? as f64)).ok_or_else(shape)?;
    }
    let is_whole = [price.input, price.output, price.read, price.long_factor, price.fast_factor]
        .iter()
        .all(|n| n.is_finite() && *n >= 0.0);
    is_whole.then_some(price).ok_or_else(shape)
}
