//! `pw report --html`: one page with no script and nothing to fetch. maud escapes all text that goes into it.

mod advice;
mod calendar;
mod days;
mod header;
mod limit;
mod parts;
mod proof;
mod rankings;

use chrono::{Datelike, NaiveDate, Weekday};
use maud::{DOCTYPE, PreEscaped, html};

pub use self::advice::Advised;
pub use self::header::Skipped;
use super::Look;
use crate::model::pricing::prices::Prices;
use crate::model::report::branches::BranchReport;
use crate::model::report::cache::CacheReport;
use crate::model::report::calendar::Period;
use crate::model::report::limit::LimitReport;
use crate::model::report::missing_agents::missing_agents;
use crate::model::report::tools::{ToolOptions, ToolReport};
use crate::model::report::{DailySums, Grouping, Ranking, Report, Row, Selection, SortKey, Subject};
use crate::text::Lang;
use crate::text::month_name;

/// With this policy a browser refuses every request, whatever the page holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub struct Page<'a> {
    pub selection: &'a Selection<'a>,
    pub prices: &'a Prices,
    pub advised: Advised<'a>,
    /// The weekly limit, if the page covers its time and the whole account.
    pub week: Option<LimitReport>,
    pub first_weekday: Weekday,
    /// What was asked for besides dates, in words.
    pub filters: Vec<String>,
    pub skipped: Skipped,
}

impl Page<'_> {
    pub fn html(&self, look: &Look) -> String {
        let (lang, sums) = (look.lang, DailySums::new(self.selection, |at| (look.local)(at).date()));
        let dated = |period| sums.report(Grouping::Period(period), Ranking::default(), self.prices);
        let by_cost = |by| sums.report(by, Ranking { by: Some(SortKey::Cost), ..Ranking::default() }, self.prices);
        let (days, months, sessions) = (dated(Period::Day), dated(Period::Month), by_cost(Grouping::Session));
        let cache = CacheReport::new(self.selection, Ranking::default(), self.prices);
        let tools = ToolReport::new(self.selection, ToolOptions::default(), Ranking::default(), self.prices);
        let title = lang.pick("Consumo de Claude Code", "Claude Code usage");
        let branches = BranchReport::new(self.selection, Ranking::default(), self.prices, None);
        let (span, filters) = (span(&days, lang), header::filters(&self.selection.times, &self.filters, look));
        let subtitle = Vec::from_iter(span.iter().chain(&filters).map(String::as_str)).join(" · ");
        let other_theme = lang.pick("Tema claro u oscuro", "Light or dark theme");
        let page = html! {
            (DOCTYPE)
            html lang=(lang.pick("es", "en")) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    link rel="icon" href="data:,";
                    title { (title) " · " (subtitle) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    header {
                        div {
                            h1 { (title) }
                            @if let Some(span) = &span { p { (span) } }
                            @if !filters.is_empty() { ul.filters { @for filter in &filters { li { (filter) } } } }
                        }
                        label title=(other_theme) { input #theme type="checkbox" aria-label=(other_theme); }
                    }
                    (header::headline(&days, sessions.rows.len(), &cache, look))
                    @for warning in header::warnings(self.skipped, &days.total, lang) { p.warning { (warning) } }
                    @if days.rows.is_empty() {
                        p.warning { (lang.pick("No hay consumo que mostrar.", "There is no usage to show.")) }
                    } @else {
                        main {
                            (days::section(&days, &months, &by_cost(Grouping::Model), look))
                            @if let Some(week) = &self.week { (limit::section(week, look)) }
                            (calendar::section(&days, &months, &self.selection.times, self.first_weekday, look))
                            (rankings::kinds(days.total.amount, look))
                            (rankings::misses(&cache, look))
                            (rankings::agents(&by_cost(Grouping::Agent), missing_agents(self.selection), look))
                            (rankings::repos(&by_cost(Grouping::Repo), look))
                            (rankings::tools(&tools, look))
                            (rankings::branches(&branches, look))
                            (rankings::sessions(&sessions, look))
                            (proof::section(&self.advised.advice.proof, look))
                            (advice::section(&self.advised, look))
                        }
                    }
                    footer {
                        (tr!(
                            lang,
                            "Hecho con pw el {}. Los costes son los precios de la API, no lo que cobra una suscripción.",
                            "Made with pw on {}. Costs are at API prices, which is not what a subscription charges.",
                            long_date((look.local)(look.now).date(), lang)
                        ))
                    }
                }
            }
        };
        page.into_string()
    }
}

/// The first day of a row of a report by period.
fn start_of(row: &Row) -> NaiveDate {
    if let Subject::Period { start, .. } = row.subject { start } else { NaiveDate::default() }
}

fn span(days: &Report, lang: Lang) -> Option<String> {
    let [first, last] = [days.rows.first()?, days.rows.last()?].map(|row| long_date(start_of(row), lang));
    Some(if first == last { first } else { format!("{first} – {last}") })
}

fn long_date(day: NaiveDate, lang: Lang) -> String {
    format!("{} {} {}", day.day(), month_name(day, lang), day.year())
}
