//! The calendar: each month that had usage, with its days coloured by cost.

use std::collections::HashMap;
use std::ops::Range;

use chrono::{Datelike, NaiveDate, Weekday};
use maud::{Markup, html};

use super::parts::{Item, card, table, wide_card};
use super::{days, long_date, month_name, start_of};
use crate::model::Millis;
use crate::model::report::{Cost, Report};
use crate::model::sorting::Sorting;
use crate::view::report::Look;

/// Only the latest are drawn. The table has them all.
const MOST_MONTHS: usize = 24;
/// With more, the calendar takes the page's whole width.
const MONTHS_BESIDE_OTHERS: usize = 4;
/// The style sheet has the classes `heat1` to this.
const HEATS: usize = 4;

/// `times` are those that were asked for. Other days are left blank, and so are those still to come.
pub fn section(days: &Report, months: &Report, times: &Range<Millis>, first_weekday: Weekday, look: &Look) -> Markup {
    let lang = look.lang;
    let costs: HashMap<NaiveDate, Cost> = days.rows.iter().map(|row| (start_of(row), row.tally.amount.cost)).collect();
    let mut sorted: Vec<f64> = costs.values().filter_map(|cost| cost.exact()).collect();
    sorted.sort_with(f64::total_cmp);
    // Each colour has as many days, so that one expensive day does not wash out the others.
    let colour = |cost: Cost| match cost.exact() {
        Some(usd) => format!("heat{}", (sorted.partition_point(|other| *other <= usd) * HEATS).div_ceil(sorted.len())),
        None => "unknown".to_owned(),
    };
    let asked = (look.local)(times.start.max(0)).date()..=(look.local)((times.end - 1).min(look.now)).date();
    let initials = lang.pick(["L", "M", "X", "J", "V", "S", "D"], ["M", "T", "W", "T", "F", "S", "S"]);
    let items: Vec<Item> = months.rows.iter().map(|row| days::item(row, months.grouping, look)).collect();
    let body = html! {
        .months.many[months.rows.len() > MONTHS_BESIDE_OTHERS] {
            @for month in &months.rows[months.rows.len().saturating_sub(MOST_MONTHS)..] {
                @let first = start_of(month);
                .month {
                    h3 { (month_name(first, lang)) " " (first.year()) small { (look.cost(month.tally.amount.cost)) } }
                    ol {
                        @for initial in initials.iter().cycle().skip(first_weekday.num_days_from_monday() as usize).take(7) {
                            li.initial { (initial) }
                        }
                        @for day in first.iter_days().take_while(|day| day.month() == first.month()) {
                            @let cost = costs.get(&day).copied();
                            @let column = day.weekday().days_since(first_weekday) + 1;
                            @let is_shown = cost.is_some() || asked.contains(&day);
                            li class=[if is_shown { cost.map(&colour) } else { Some("outside".to_owned()) }]
                                title=[cost.map(|cost| format!("{}: {}", long_date(day, lang), look.cost(cost)))]
                                style=[(day == first).then(|| format!("grid-column:{column}"))] { @if is_shown { (day.day()) } }
                        }
                    }
                }
            }
        }
        small.scale {
            @if !sorted.is_empty() {
                (lang.pick("Más barato", "Cheaper"))
                @for heat in 1..=HEATS { i class={ "heat" (heat) } {} }
                (lang.pick("Más caro", "More expensive"))
            }
            @if sorted.len() < costs.len() { span { i.unknown {} (lang.pick("Coste desconocido", "Cost unknown")) } }
        }
        (table(&[lang.pick("Mes", "Month"), lang.pick("Sesiones", "Sessions"), "Tokens"], &items, usize::MAX, look))
    };
    let runs = days.rows.chunk_by(|a, b| start_of(a).succ_opt() == Some(start_of(b)));
    let longest = lang.count(runs.map(<[_]>::len).max().unwrap_or_default(), ["día", "días"], ["day", "days"]);
    let lead = tr!(lang, "La racha más larga fue de {longest}.", "The longest streak was {longest}.");
    let card = if months.rows.len() > MONTHS_BESIDE_OTHERS { wide_card } else { card };
    card("calendar", lang.pick("Calendario", "Calendar"), &lead, body)
}
