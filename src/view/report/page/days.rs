//! The chart of cost by day, stacked by model. Only its bars are SVG, so that its labels keep their size at any width.

use chrono::{Datelike, NaiveDate};
use maud::{Markup, html};

use super::parts::{GREY, Item, table, wide_card};
use super::{long_date, month_name, start_of};
use crate::model::pricing::prices::short_name;
use crate::model::report::{Grouping, Report, Row, Subject};
use crate::text::{Lang, excerpt, money};
use crate::view::report::{Look, groups};

/// A longer span is drawn by month.
const MOST_DAYS: i64 = 2 * 366;
/// A shorter span gets bars as thin as this one's, so that they are not slabs.
const FEWEST_DAYS: i64 = 14;
const MOST_LABELS: usize = 12;

/// The days along the chart.
struct Axis {
    first: NaiveDate,
    days: i64,
}

impl Axis {
    fn place(&self, day: NaiveDate) -> f64 {
        (day - self.first).num_days() as f64
    }

    /// Days, months or years, evenly spread, each with its place in percent.
    fn labels(&self, lang: Lang) -> Vec<(f64, String)> {
        let label = |day: NaiveDate| match self.days {
            ..=100 => Some(format!("{} {}", day.day(), month_name(day, lang))),
            _ if day.ordinal() == 1 => Some(day.year().to_string()),
            days => (day.day() == 1 && days <= MOST_DAYS).then(|| month_name(day, lang).to_owned()),
        };
        let placed = |day| Some(((self.place(day) + 0.5) / self.days as f64 * 100.0, label(day)?));
        let all = self.first.iter_days().take(self.days as usize).filter_map(placed);
        // One at the very end would stick out.
        let all: Vec<_> = all.filter(|(place, _)| *place < 94.0).collect();
        let step = all.len().div_ceil(MOST_LABELS).max(1);
        all.into_iter().step_by(step).collect()
    }
}

pub fn section(days: &Report, months: &Report, models: &Report, look: &Look) -> Markup {
    let (lang, last) = (look.lang, start_of(&days.rows[days.rows.len() - 1]));
    let length = (last - start_of(&days.rows[0])).num_days() + 1;
    let (report, slot, axis) = if length > MOST_DAYS {
        let first = start_of(&months.rows[0]);
        (months, 30.0, Axis { first, days: (last - first).num_days() + 31 })
    } else {
        (days, 1.0, Axis { first: start_of(&days.rows[0]), days: length })
    };
    let width = slot * 0.8 * (length as f64 / FEWEST_DAYS as f64).min(1.0);
    let is_known = |row: &Row| row.tally.amount.cost.exact().is_some();
    let labels = axis.labels(lang);
    let usd = |row: &Row| row.tally.amount.cost.or_zero();
    let highest = report.rows.iter().map(usd).fold(0.01, f64::max);
    let step = round_step(highest / 6.0);
    let steps = (highest / step).ceil();
    let items: Vec<Item> = report.rows.iter().map(|row| item(row, report.grouping, look)).collect();
    let (named, others) = models.rows.split_at(models.rows.len().min(GREY));
    let (title, heading) = match length > MOST_DAYS {
        true => (lang.pick("Coste por mes y modelo", "Cost by month and model"), lang.pick("Mes", "Month")),
        false => (lang.pick("Coste por día y modelo", "Cost by day and model"), lang.pick("Día", "Day")),
    };
    let body = html! {
        .plot {
            @for line in 0..=steps as u32 {
                div style=(format!("bottom:{:.2}%", f64::from(line) / steps * 100.0)) {
                    @if days.total.amount.cost.priced().is_some() { span { (tick(f64::from(line) * step, step, lang)) } }
                }
            }
            svg viewBox=(format!("0 0 {} 100", axis.days)) preserveAspectRatio="none" role="img" aria-label=(title) {
                @for (row, item) in report.rows.iter().zip(&items) {
                    g {
                        title { (item.name) ": " (look.cost(item.cost)) "\n" (item.detail) }
                        @let (x, width) = (format!("{:.2}", axis.place(start_of(row)) + (slot - width) / 2.0), format!("{width:.2}"));
                        @if !is_known(row) { rect.unknown x=(x) width=(width) y="0" height="100" {} }
                        @for (colour, below, usd) in stack(row, named) {
                            @let percent = |usd: f64| usd / (steps * step) * 100.0;
                            rect class={ "c" (colour) }
                                x=(x) width=(width)
                                y=(format!("{:.2}", 100.0 - percent(below + usd))) height=(format!("{:.2}", percent(usd))) {}
                        }
                    }
                }
            }
            @for (index, (place, label)) in labels.iter().enumerate() {
                span.minor[labels.len() > 4 && index % 3 != 0] style=(format!("left:{place:.2}%")) { (label) }
            }
        }
        ul.legend {
            @for (colour, row) in named.iter().enumerate() {
                li class=(if is_known(row) { format!("c{colour}") } else { "unknown".to_owned() }) { (groups::name(row, models.grouping, look)) " " b { (look.cost(row.tally.amount.cost)) } }
            }
            @if !others.is_empty() {
                li class={ "c" (GREY) } { (look.more(others.len())) " " b { (look.cost(others.iter().map(|row| row.tally.amount.cost).sum())) } }
            }
        }
        (table(&[heading, lang.pick("Sesiones", "Sessions"), "Tokens"], &items, usize::MAX, look))
    };
    // While a day's cost is not known, neither is which cost most.
    let costliest = days.rows.iter().max_by(|a, b| usd(a).total_cmp(&usd(b)));
    let costliest = costliest.filter(|row| usd(row) > 0.0 && days.rows.iter().all(is_known)).map(|row| {
        let (day, cost) = (long_date(start_of(row), lang), look.cost(row.tally.amount.cost));
        tr!(lang, " El más caro fue el {day}, con {cost}.", " The most expensive was {day}, at {cost}.")
    });
    let used = lang.count(days.rows.len(), ["día de uso", "días de uso"], ["day of use", "days of use"]);
    wide_card("days", title, &format!("{used}.{}", costliest.unwrap_or_default()), body)
}

pub fn item(row: &Row, grouping: Grouping, look: &Look) -> Item {
    let models = row.tally.shares.iter();
    let models =
        models.map(|share| format!("{} {}", excerpt(&short_name(&share.model), 40), look.cost(share.amount.cost)));
    Item {
        detail: models.collect::<Vec<_>>().join(" · "),
        ..Item::counted(groups::name(row, grouping, look), look.count(row.sessions), row.tally.amount, look)
    }
}

/// A bar's pieces from the bottom up: the colour, the dollars below it, and its own.
fn stack(row: &Row, models: &[Row]) -> impl Iterator<Item = (usize, f64, f64)> {
    let mut by_colour = [0.0; GREY + 1];
    for share in &row.tally.shares {
        let model = Subject::Model(short_name(&share.model));
        by_colour[models.iter().position(|row| row.subject == model).unwrap_or(GREY)] += share.amount.cost.or_zero();
    }
    let pieces = by_colour.into_iter().enumerate().filter(|(_, usd)| *usd > 0.0);
    pieces.scan(0.0, |below, (colour, usd)| Some((colour, std::mem::replace(below, *below + usd), usd)))
}

/// The first of 1, 2, 5, 10, 20… cents that is at least this much.
fn round_step(usd: f64) -> f64 {
    let power = 10f64.powf(usd.max(0.01).log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|step| *step >= usd).unwrap_or(10.0 * power)
}

fn tick(usd: f64, step: f64, lang: Lang) -> String {
    let text = money(usd, lang);
    if step >= 1.0 { text.replace(lang.pick(",00", ".00"), "") } else { text }
}
