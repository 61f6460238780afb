//! What the page's sections are made of: a card, a list of bars, and the table behind a chart.

use maud::{Markup, html};

use crate::model::report::{Amount, Cost};
use crate::text::number;
use crate::view::report::Look;
use crate::view::report::look::share;

/// The style sheet's colours are the classes `c0` to this, which is grey.
pub const GREY: usize = 6;
const MOST_BARS: usize = 8;

/// A bar of a chart, and its row in the table.
#[derive(Default)]
pub struct Item {
    pub name: String,
    /// Beside the name in a chart, and under it in a table.
    pub detail: String,
    /// Under the bar.
    pub hint: Option<String>,
    pub colour: usize,
    /// For the table's columns between the name and the cost.
    pub figures: Vec<String>,
    pub cost: Cost,
}

impl Item {
    /// With a count, and all its tokens.
    pub fn counted(name: String, count: String, amount: Amount, look: &Look) -> Self {
        Self { name, figures: vec![count, number(amount.tokens(), look.lang)], cost: amount.cost, ..Self::default() }
    }
}

pub fn card(id: &str, title: &str, lead: &str, body: Markup) -> Markup {
    html! { section id=(id) { div { h2 { (title) } p.lead { (lead) } } (body) } }
}

/// A card with a row to itself.
pub fn wide_card(id: &str, title: &str, lead: &str, body: Markup) -> Markup {
    html! { section.wide id=(id) { div { h2 { (title) } p.lead { (lead) } } (body) } }
}

/// A long name is cut after two lines, and its detail never is.
pub fn bar_name(name: &str, detail: &str) -> Markup {
    html! { span.named { span title=(name) { (name) } @if !detail.is_empty() { " " small { (detail) } } } }
}

/// The first few items, each with its share of `whole`.
pub fn bars(items: &[Item], whole: Cost, look: &Look) -> Markup {
    let (shown, rest) = items.split_at(if items.len() > MOST_BARS + 1 { MOST_BARS } else { items.len() });
    let longest = shown.iter().map(|item| item.cost.or_zero()).fold(f64::MIN_POSITIVE, f64::max);
    let rest_cost = rest.iter().map(|item| item.cost).sum();
    html! {
        ul.bars {
            @for item in shown {
                li class={ "c" (item.colour) } {
                    (bar_name(&item.name, &item.detail))
                    b { (look.cost(item.cost)) }
                    small { (share(item.cost, whole)) }
                    div { @if item.cost.or_zero() > 0.0 { i style=(format!("width:{:.1}%", item.cost.or_zero() / longest * 100.0)) {} } }
                    @if let Some(hint) = &item.hint { p { (hint) } }
                }
            }
            @if !rest.is_empty() {
                li { span { small { (look.more(rest.len())) } } b { (look.cost(rest_cost)) } small { (share(rest_cost, whole)) } }
            }
        }
    }
}

/// Closed until it is asked for. `headings` are those of the names and the figures. Items past `most` are summed up.
pub fn table(headings: &[&str], items: &[Item], most: usize, look: &Look) -> Markup {
    let (shown, rest) = items.split_at(items.len().min(most));
    html! {
        details {
            summary { (look.lang.pick("Tabla", "Table")) }
            table {
                thead { tr { @for heading in headings { th { (heading) } } th { (look.lang.pick("Coste", "Cost")) } } }
                tbody {
                    @for item in shown {
                        tr {
                            td { (item.name) @if !item.detail.is_empty() { small { (item.detail) } } }
                            @for figure in &item.figures { td { (figure) } }
                            td { (look.cost(item.cost)) }
                        }
                    }
                    @if !rest.is_empty() {
                        tr {
                            td colspan=(headings.len()) { (look.more(rest.len())) }
                            td { (look.cost(rest.iter().map(|item| item.cost).sum())) }
                        }
                    }
                }
            }
        }
    }
}
