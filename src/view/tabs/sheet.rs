//! Rows of styled text, each with what can be clicked in it and when time will change it.

use std::ops::Range;

use ratatui::style::Stylize;
use ratatui::text::Span;

use super::Target;
use super::wrap::{whole, wrap};
use crate::model::Millis;
use crate::text::{pad_left, pad_right, width};

const LABEL_WIDTH: usize = 13;
/// Below this width a value follows its label instead of standing in a column.
const LEAST_FOR_LABELS: usize = 36;
const LEAST_BESIDE_FIGURES: usize = 12;

#[derive(Default)]
pub struct SheetRow {
    pub spans: Vec<Span<'static>>,
    pub targets: Vec<(Range<usize>, Target)>,
    pub changes_in: Option<Millis>,
}

impl SheetRow {
    pub fn width(&self) -> usize {
        width_of(&self.spans)
    }

    pub fn push(&mut self, span: impl Into<Span<'static>>) {
        self.spans.push(span.into());
    }

    pub fn push_target(&mut self, span: Span<'static>, target: Target) {
        let start = self.width();
        self.push(span);
        self.targets.push((start..self.width(), target));
    }

    pub fn pad_to(&mut self, cells: usize) {
        self.push(" ".repeat(cells.saturating_sub(self.width())));
    }
}

pub struct Sheet {
    pub width: usize,
    pub rows: Vec<SheetRow>,
}

impl Sheet {
    pub fn new(width: usize) -> Self {
        Self { width, rows: Vec::new() }
    }

    /// Starts a row, which is a blank line if nothing is put in it.
    pub fn row(&mut self) -> &mut SheetRow {
        self.rows.push_mut(SheetRow::default())
    }

    pub fn text(&mut self, text: impl Into<Span<'static>>) {
        self.hang("", [text.into()]);
    }

    /// Wraps text beside a lead, under which the later lines leave room.
    pub fn hang(&mut self, lead: impl Into<Span<'static>>, text: impl AsRef<[Span<'static>]>) {
        let mut lead = Some(lead.into());
        let indent = width_of(lead.as_slice());
        for line in wrap(text.as_ref(), self.width.saturating_sub(indent)) {
            let row = self.row();
            row.push(lead.take().unwrap_or_else(|| " ".repeat(indent).into()));
            row.spans.extend(line);
        }
    }

    /// The title of a block, after a blank line.
    pub fn heading(&mut self, title: &'static str) {
        self.row();
        self.text(title.bold());
    }

    pub fn field(&mut self, label: &str, value: impl AsRef<[Span<'static>]>) {
        if self.width >= LEAST_FOR_LABELS && width(label) < LABEL_WIDTH {
            return self.hang(pad_right(label, LABEL_WIDTH).dim(), value);
        }
        let label = format!("{label} ").dim();
        if width(&label.content) + width_of(value.as_ref()) <= self.width {
            return self.hang(label, value);
        }
        self.text(label);
        self.hang(" ".repeat(self.value_indent()), value);
    }

    /// Where a field's value starts on a row of its own.
    pub fn value_indent(&self) -> usize {
        if self.width >= LEAST_FOR_LABELS { LABEL_WIDTH } else { 2 }
    }

    /// Text, then figures that each end at their column. Where those do not fit, the figures just follow.
    pub fn figures(&mut self, lead: Span<'static>, text: Span<'static>, figures: [(String, usize); 2]) {
        let figures = figures.into_iter().filter(|(figure, _)| !figure.is_empty());
        let (mut aligned, mut flowing, mut fits) = (vec![text.clone()], vec![text], true);
        for (figure, end) in figures {
            let room = end.saturating_sub(width(&lead.content) + width_of(&aligned));
            fits &= width(&figure) < room && end <= self.width;
            aligned.push(pad_left(&figure, room).into());
            flowing.push(format!("  {}", whole(figure)).into());
        }
        self.hang(lead, if fits { aligned } else { flowing });
    }

    /// Text that wraps on the left, and figures on its first row, each at the right of its own cells. Where those leave
    /// too little room, the figures follow the text.
    pub fn columns<const N: usize>(
        &mut self,
        lead: impl Into<Span<'static>>,
        text: impl AsRef<[Span<'static>]>,
        figures: [(Span<'static>, usize); N],
    ) {
        let (lead, first, whole_width) = (lead.into(), self.rows.len(), self.width);
        let padded = figures.clone().map(|(figure, cells)| {
            Span::styled(pad_left(&figure.content, cells.max(width(&figure.content) + 1)), figure.style)
        });
        let room = self.width.saturating_sub(width_of(&padded));
        if room < width(&lead.content) + width_of(text.as_ref()).min(LEAST_BESIDE_FIGURES) {
            let figures = figures.into_iter().filter(|(figure, _)| !figure.content.is_empty());
            let following =
                figures.map(|(figure, _)| Span::styled(format!("  {}", whole(&figure.content)), figure.style));
            return self.hang(lead, Vec::from_iter(text.as_ref().iter().cloned().chain(following)));
        }
        self.width = room;
        self.hang(lead, text);
        self.width = whole_width;
        self.rows[first].pad_to(room);
        self.rows[first].spans.extend(padded);
    }

    /// Buttons side by side while they fit, each followed by its key.
    pub fn buttons(&mut self, buttons: impl IntoIterator<Item = (Span<'static>, Option<char>, Target)>) {
        let mut row = SheetRow::default();
        for (label, key, target) in buttons {
            if row.width() > 0 && row.width() + width(&label.content) + 2 > self.width {
                self.rows.push(std::mem::take(&mut row));
            }
            row.push_target(label, target);
            row.spans.extend(key.map(|key| format!(" {key}").dim()));
            row.pad_to(self.width.min(row.width() + 3));
        }
        self.rows.push(row);
    }

    /// Marks what `write` adds as changing after some time.
    pub fn changing(&mut self, changes_in: Option<Millis>, write: impl FnOnce(&mut Self)) {
        let first = self.rows.len();
        write(self);
        self.rows[first..].iter_mut().for_each(|row| row.changes_in = changes_in);
    }
}

/// How long until a time that rises reaches its next whole `unit`.
pub fn next_whole(elapsed: Millis, unit: Millis) -> Millis {
    unit - elapsed.rem_euclid(unit)
}

/// How long until a time that falls loses a whole `unit`, or runs out.
pub fn next_less(left: Millis, unit: Millis) -> Millis {
    (left % unit + 1).min(left)
}

fn width_of(spans: &[Span]) -> usize {
    spans.iter().map(|span| width(&span.content)).sum()
}
