//! `pw report --html`: one page with no script and nothing to fetch. maud escapes all text that goes into it.

mod advice;
mod calendar;
mod days;
mod parts;
mod proof;
mod rankings;

use chrono::{Datelike, NaiveDate, Weekday};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Look;
use super::look::share;
use crate::model::advice::Advice;
use crate::model::pricing::prices::Prices;
use crate::model::report::cache::CacheReport;
use crate::model::report::calendar::Period;
use crate::model::report::missing_agents::missing_agents;
use crate::model::report::tools::{ToolOptions, ToolReport};
use crate::model::report::{DailySums, Grouping, Ranking, Report, Row, Selection, SortKey, Subject, last_part};
use crate::text::month_name;
use crate::text::{Lang, one_line};

/// With this policy a browser refuses every request, whatever the page holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub struct Page<'a> {
    pub selection: &'a Selection<'a>,
    pub prices: &'a Prices,
    pub advice: &'a Advice,
    pub first_weekday: Weekday,
    /// The project or repository that was asked for.
    pub place: Option<&'a str>,
}

impl Page<'_> {
    pub fn html(&self, look: &Look) -> String {
        let (lang, sums) = (look.lang, DailySums::new(self.selection, |at| (look.local)(at).date()));
        let dated = |period| sums.report(Grouping::Period(period), Ranking::default(), self.prices);
        let dearest = |by| sums.report(by, Ranking { by: Some(SortKey::Cost), ..Ranking::default() }, self.prices);
        let (days, months, sessions) = (dated(Period::Day), dated(Period::Month), dearest(Grouping::Session));
        let cache = CacheReport::new(self.selection, Ranking::default(), self.prices);
        let tools = ToolReport::new(self.selection, ToolOptions::default(), Ranking::default(), self.prices);
        let title = lang.pick("Consumo de Claude Code", "Claude Code usage");
        let subtitle = self.place.map(|place| one_line(last_part(place))).into_iter().chain(span(&days, lang));
        let subtitle = subtitle.collect::<Vec<_>>().join(" · ");
        let unpriced = one_line(&Vec::from_iter(days.total.unpriced()).join(", "));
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
                        div { h1 { (title) } p { (subtitle) } }
                        label title=(other_theme) { input #theme type="checkbox" aria-label=(other_theme); }
                    }
                    (headline(&days, sessions.rows.len(), &cache, look))
                    @if !unpriced.is_empty() {
                        p.warning {
                            (tr!(
                                lang,
                                "No hay precio para {unpriced}: sus tokens cuentan, y su coste falta en cifras y gráficos.",
                                "There is no price for {unpriced}: the tokens are counted, and the cost is missing from figures and charts."
                            ))
                        }
                    }
                    @if days.rows.is_empty() {
                        p.warning { (lang.pick("No hay consumo que mostrar.", "There is no usage to show.")) }
                    } @else {
                        main {
                            (days::section(&days, &months, &dearest(Grouping::Model), look))
                            (calendar::section(&days, &months, self.first_weekday, look))
                            (rankings::kinds(days.total.amount, look))
                            (rankings::misses(&cache, look))
                            (rankings::agents(&dearest(Grouping::Agent), missing_agents(self.selection), look))
                            (rankings::repos(&dearest(Grouping::Repo), look))
                            (rankings::tools(&tools, look))
                            (rankings::sessions(&sessions, look))
                            (proof::section(&self.advice.proof, look))
                            (advice::section(self.advice, look))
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

fn headline(days: &Report, sessions: usize, cache: &CacheReport, look: &Look) -> Markup {
    let (lang, total) = (look.lang, days.total.amount);
    let daily = total.cost.part(total.cost.or_zero() / days.rows.len().max(1) as f64);
    let figures = [
        (look.cost(total.cost), lang.pick("a precios de la API", "at API prices")),
        (look.cost(daily), lang.pick("por día de uso", "per day of use")),
        (look.count(sessions), lang.pick("conversaciones", "conversations")),
        (look.rounded(total.tokens()), lang.pick("tokens, con la caché leída", "tokens, with cache reads")),
        (share(cache.total.cost, total.cost), lang.pick("perdido en fallos de caché", "lost to cache misses")),
    ];
    html! { dl.headline { @for (figure, name) in figures { div { dt { (name) } dd { (figure) } } } } }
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
