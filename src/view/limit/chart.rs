//! A limit filling up over its period, in the terminal.

use chrono::Timelike;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use crate::model::Millis;
use crate::model::limits::Window;
use crate::model::report::limit::LimitReport;
use crate::text::{Lang, local, pad_left, weekday};

const ROWS: usize = 6;
/// Three hours of a week to a column.
const MOST_COLUMNS: usize = 56;
const FEWEST_COLUMNS: usize = 21;
/// For `100% │`.
const MARGIN: usize = 6;

/// What the conversations used lies on top of the rest. Nothing if there is no room, or nothing has risen.
pub fn chart(report: &LimitReport, width: usize, lang: Lang, now: Millis) -> Vec<Line<'static>> {
    let columns = width.saturating_sub(MARGIN).min(MOST_COLUMNS);
    if columns < FEWEST_COLUMNS || report.levels.len() < 2 {
        return Vec::new();
    }
    let span = report.span();
    let start_of = |column: usize| span.start + (span.end - span.start) * column as Millis / columns as Millis;
    let known_until = if report.is_present { now } else { report.period.last_read_at };
    let top = report.period.used.max(100.0);
    // Each column's height in rows: of what no conversation used, and of all.
    let heights = (0..columns).take_while(|column| start_of(*column) <= known_until).map(|column| {
        let Some(level) = report.level_at(start_of(column + 1)) else { return [0.0; 2] };
        let others = report.period.unseen + level.elsewhere;
        [others, others + level.conversations].map(|points| points / top * ROWS as f64)
    });
    let heights: Vec<[f64; 2]> = heights.collect();

    let mut lines = Vec::new();
    for row in (0..ROWS).rev() {
        let is_labelled = row + 1 == ROWS || row + 1 == ROWS / 2;
        let label = if is_labelled { format!("{:.0}%", top * (row + 1) as f64 / ROWS as f64) } else { String::new() };
        let mut line = Line::from(format!("{} │", pad_left(&label, MARGIN - 2)).dim());
        let reaching = heights.iter().rposition(|[_, all]| *all > row as f64).map_or(0, |last| last + 1);
        line.extend(heights[..reaching].iter().map(|[others, all]| cell(others - row as f64, all - row as f64)));
        lines.push(line);
    }
    let starts: Vec<Millis> = (0..=columns).map(start_of).collect();
    lines.push(format!("{}└{}", " ".repeat(MARGIN - 1), "─".repeat(columns)).dim().into());
    lines.push(format!("{}{}", " ".repeat(MARGIN), axis(&report.window, &starts, lang)).dim().into());
    lines
}

/// A cell that these heights, measured from its floor, reach into.
fn cell(others: f64, all: f64) -> Span<'static> {
    let eighths = (all * 8.0).ceil().clamp(0.0, 8.0) as usize;
    let block = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"][eighths];
    match others >= all.min(1.0) / 2.0 {
        true if eighths == 8 => "░".dim(),
        true => block.dim(),
        false => block.cyan(),
    }
}

/// Names each day, or each hour, at the column in which it begins.
fn axis(window: &Window, starts: &[Millis], lang: Lang) -> String {
    let name = |at: Millis| match window {
        Window::FiveHours => format!("{:02}:00", local(at).hour()),
        _ => weekday(&local(at), lang).to_owned(),
    };
    let mut axis = String::new();
    for (column, edges) in starts.windows(2).enumerate() {
        let (label, used) = (name(edges[1] - 1), axis.chars().count());
        let has_room = (used == 0 || used < column) && column + label.chars().count() < starts.len();
        if label != name(edges[0] - 1) && has_room {
            axis += &format!("{}{label}", " ".repeat(column - used));
        }
    }
    axis
}
