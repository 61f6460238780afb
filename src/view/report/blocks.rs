//! `pw report blocks`

use ratatui::text::Line;
use serde_json::Value;

use super::fields;
use super::table::{DETAIL, EXTRA, Entries, NEEDED};
use super::{Look, ReportView};
use crate::model::report::Tally;
use crate::model::report::blocks::{Block, BlockReport};
use crate::model::{MINUTE, Millis};
use crate::text::{minutes, number, percent};
use crate::view::json::blocks as json;
use crate::view::table::Column;

/// A shorter burst of work says nothing about five hours. JSON projects it all the same, as ccusage does.
const LEAST_FOR_A_FORECAST: Millis = 30 * MINUTE;

impl ReportView for BlockReport {
    fn lines(&self, look: &Look) -> Vec<Line<'static>> {
        let (lang, rows) = (look.lang, without_gaps(self).map(|block| (block, &block.tally)));
        let entries = Entries::of_tallies(rows, self.omitted.iter().map(|block| &block.tally), &self.total, look);
        let state = |block: &Block| match block.used {
            _ if block.is_active => tr!(lang, "en curso", "active"),
            used => used.map(|(_, last)| minutes(last - block.start)).unwrap_or_default(),
        };
        let mut columns = vec![
            Column::text(lang.pick("Inicio", "Start"), entries.names(|block| look.date_and_time(block.start))),
            Column::figure(lang.pick("Duró", "Lasted"), entries.details(state)).rank(DETAIL),
            Column::figure(lang.pick("Peticiones", "Requests"), entries.details(|block| look.count(block.requests)))
                .rank(EXTRA),
        ];
        columns.extend(self.limit.map(|limit| {
            let used = entries.details(|block| percent(part_of(block.tally.amount.tokens(), limit)));
            Column::figure(lang.pick("Del límite", "Of limit"), used).rank(NEEDED)
        }));
        let mut lines = entries.table(columns, self.total.amount);
        for active in self.blocks.iter().filter(|block| block.is_active) {
            lines.extend(look.wrapped(&format!("\n{}", outlook(active, self.limit, look)), ""));
        }
        lines
    }

    fn json(&self, look: &Look) -> String {
        let blocks = self.blocks.iter().map(|block| json::block(block, self.limit, look.now));
        fields::document("blocks", fields::OneByOne::new(blocks), &self.total)
    }

    fn records(&self, look: &Look) -> Vec<Vec<Value>> {
        let rows = without_gaps(self).map(|block| (json::block(block, None, look.now), &block.tally));
        fields::tally_records([&["startTime", "endTime", "actualEndTime", "isActive", "entries"], &[]], rows, look)
    }

    fn spent(&self) -> &Tally {
        &self.total
    }
}

fn without_gaps(report: &BlockReport) -> impl Iterator<Item = &Block> {
    report.blocks.iter().filter(|block| block.used.is_some())
}

fn part_of(tokens: u64, limit: u64) -> f64 {
    tokens as f64 / limit as f64 * 100.0
}

fn outlook(active: &Block, limit: Option<u64>, look: &Look) -> String {
    let (lang, end, left) = (look.lang, (look.local)(active.end).format("%H:%M"), minutes(active.end - look.now));
    let ends =
        tr!(lang, "El bloque en curso acaba a las {end}, en {left}.", "The active block ends at {end}, in {left}.");
    let has_pace = active.used.is_some_and(|(first, last)| last - first >= LEAST_FOR_A_FORECAST);
    let Some(projection) = active.projection(look.now).filter(|_| has_pace) else { return ends };
    let of_limit = limit.map(|limit| {
        let part = percent(part_of(projection.tokens, limit));
        tr!(lang, ", el {part} del límite de {}", ", {part} of the limit of {}", number(limit, lang))
    });
    tr!(
        lang,
        "{ends} A su ritmo de {} por hora llegará a ≈{} y ≈{} tokens{}.",
        "{ends} At its pace of {} an hour it will reach ≈{} and ≈{} tokens{}.",
        look.cost(projection.cost_an_hour),
        look.cost(projection.cost),
        look.rounded(projection.tokens),
        of_limit.unwrap_or_default()
    )
}
