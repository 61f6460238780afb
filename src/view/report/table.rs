//! The columns that reports share, and the order in which a narrow table gives them up.

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::Look;
use super::fields::{dollars_by_kind, tokens_by_kind};
use crate::model::pricing::prices::short_name;
use crate::model::report::{Amount, Cost, Tally};
use crate::text::{UNKNOWN, number, one_line};
use crate::view::limit::words;
use crate::view::table::{Column, Table};

// Ranks: the highest goes first.
pub const EXTRA: u8 = 9;
pub const SPELLING: u8 = 8;
pub const KINDS: u8 = 7;
pub const DETAIL: u8 = 6;
pub const BARS: u8 = 5;
pub const PLACE: u8 = 4;
pub const TOKENS: u8 = 3;
pub const NEEDED: u8 = 2;
pub const TITLE: u8 = 1;

/// A line of a table, with its figures: a row of the report, a part of one, or a sum of several.
pub struct Entry<Subject, Figures> {
    /// Only a row has one.
    pub subject: Option<Subject>,
    /// For a line that is no row.
    pub label: String,
    pub figures: Figures,
    pub is_dim: bool,
}

/// The lines of a table, of which the last is the total.
pub struct Entries<'a, Subject, Figures> {
    pub all: Vec<Entry<Subject, Figures>>,
    /// The index of the line that sums up the rows left out.
    omitted_at: Option<usize>,
    look: &'a Look<'a>,
}

impl<'a, Subject: Copy, Figures> Entries<'a, Subject, Figures> {
    pub fn new(look: &'a Look<'a>) -> Self {
        Self { all: Vec::new(), omitted_at: None, look }
    }

    pub fn row(&mut self, subject: Subject, figures: Figures) {
        self.all.push(Entry { subject: Some(subject), label: String::new(), figures, is_dim: false });
    }

    /// A dim line that is no row.
    pub fn aside(&mut self, label: String, figures: Figures) {
        self.all.push(Entry { subject: None, label, figures, is_dim: true });
    }

    /// The sum of the rows that were left out, if any were.
    pub fn omitted(&mut self, (rows, figures): (usize, Figures)) {
        if rows > 0 {
            self.omitted_at = Some(self.all.len());
            self.aside(self.look.more(rows), figures);
        }
    }

    pub fn total(&mut self, figures: Figures) {
        self.all.push(Entry { subject: None, label: "Total".to_owned(), figures, is_dim: false });
    }

    pub fn cells(&self, text: impl Fn(&Entry<Subject, Figures>) -> String) -> Vec<Span<'static>> {
        self.all.iter().map(|entry| if entry.is_dim { text(entry).dim() } else { text(entry).into() }).collect()
    }

    /// Each row's name, and the other lines' labels.
    pub fn names(&self, name: impl Fn(Subject) -> String) -> Vec<Span<'static>> {
        self.cells(|entry| entry.subject.map_or_else(|| entry.label.clone(), &name))
    }

    /// Something that only rows have.
    pub fn details(&self, detail: impl Fn(Subject) -> String) -> Vec<Span<'static>> {
        self.cells(|entry| entry.subject.map(&detail).unwrap_or_default())
    }

    pub fn figure(&self, heading: &str, text: impl Fn(&Figures) -> String) -> Column {
        Column::figure(heading, self.cells(|entry| text(&entry.figures)))
    }

    pub fn cost(&self, heading: &str, cost: impl Fn(&Figures) -> Cost) -> Column {
        self.figure(heading, |figures| self.look.cost(cost(figures)))
    }

    /// In full, or rounded under the second heading.
    pub fn tokens(&self, [heading, brief]: [&str; 2], count: impl Fn(&Figures) -> u64) -> Column {
        let full = self.figure(heading, |figures| number(count(figures), self.look.lang));
        self.either(full, self.figure(brief, |figures| self.look.rounded(count(figures))))
    }

    pub fn either(&self, full: Column, brief: Column) -> Column {
        if self.look.compact { brief } else { full.or_briefly(SPELLING, brief) }
    }

    /// The points of the week's limit that each row used, and all of them. There is no column if none are known.
    pub fn points_column(&self, of_row: impl Fn(Subject) -> Option<f64>, total: Option<f64>) -> Option<Column> {
        let lang = self.look.lang;
        let shown =
            |points: Option<f64>| points.map_or_else(|| UNKNOWN.to_owned(), |points| words::points(points, lang));
        let mut cells = self.details(|row| shown(of_row(row)));
        let total = total?;
        if let Some(index) = self.omitted_at {
            let listed: f64 = self.all.iter().filter_map(|entry| of_row(entry.subject?)).sum();
            // Summed in another order, equal figures can differ in their last bits.
            cells[index] = shown(Some(total - listed).filter(|rest| *rest > 1e-9)).dim();
        }
        *cells.last_mut()? = shown(Some(total)).into();
        Some(Column::figure(lang.pick("Puntos", "Points"), cells).rank(NEEDED))
    }

    /// Bars of cost would draw a model with no price as free, so then they show tokens.
    pub fn bars(&self, total: Cost, sizes: impl Fn(&Figures) -> (Cost, u64)) -> Column {
        let is_by_cost = total.exact().is_some_and(|usd| usd > 0.0);
        let size = |entry: &Entry<Subject, Figures>| match sizes(&entry.figures) {
            _ if entry.subject.is_none() => 0.0,
            (cost, _) if is_by_cost => cost.or_zero(),
            (_, tokens) => tokens as f64,
        };
        // Bars of cost stand beside the cost, and share its heading.
        let heading = if is_by_cost { "" } else { "tokens" };
        Column::bars(heading, self.all.iter().map(size)).rank(BARS)
    }
}

impl<'a, Subject: Copy> Entries<'a, Subject, Amount> {
    pub fn of_tallies<'t>(
        rows: impl Iterator<Item = (Subject, &'t Tally)>,
        omitted: impl ExactSizeIterator<Item = &'t Tally>,
        total: &Tally,
        look: &'a Look<'a>,
    ) -> Self {
        let mut entries = Self::new(look);
        for (subject, tally) in rows {
            entries.row(subject, tally.amount);
            for share in tally.shares.iter().filter(|_| look.by_model) {
                entries.aside(format!("└ {}", one_line(&short_name(&share.model))), share.amount);
            }
        }
        entries.omitted((omitted.len(), Tally::sum(omitted).amount));
        entries.total(total.amount);
        entries
    }

    /// The table: these columns, then tokens, cost and bars; and under it, what `Tokens` counts.
    pub fn table(&self, columns: Vec<Column>, total: Amount) -> Vec<Line<'static>> {
        self.table_with(columns, None, total)
    }

    /// The same, with one more column after the cost.
    pub fn table_with(
        &self,
        mut columns: Vec<Column>,
        beside_cost: Option<Column>,
        total: Amount,
    ) -> Vec<Line<'static>> {
        let Look { lang, in_dollars, .. } = *self.look;
        let kinds = lang.pick(
            [["Entrada", "Entr."], ["Salida", "Salida"], ["Caché escrita", "C.escr"], ["Caché leída", "C.leída"]],
            [["Input", "Input"], ["Output", "Output"], ["Cache write", "C.write"], ["Cache read", "C.read"]],
        );
        let searches = (in_dollars && total.usage.searches > 0).then(|| [lang.pick("Búsquedas", "Searches"), "Web"]);
        for (kind, headings) in kinds.into_iter().chain(searches).enumerate() {
            let dollars = |heading| self.cost(heading, |amount| dollars_by_kind(*amount)[kind]);
            columns.push(match in_dollars {
                // They were asked for, so they outlast all else that can go.
                true => self.either(dollars(headings[0]), dollars(headings[1])).rank(NEEDED),
                false => self.tokens(headings, |amount| tokens_by_kind(amount.usage)[kind]).rank(KINDS),
            });
        }
        let all_tokens = self.tokens([lang.pick("Tokens en total", "All tokens"), "Tokens"], Amount::tokens);
        columns.extend([
            all_tokens.rank(if in_dollars { KINDS } else { TOKENS }),
            self.cost(lang.pick("Coste", "Cost"), |amount| amount.cost),
        ]);
        columns.extend(beside_cost);
        columns.push(self.bars(total.cost, |amount| (amount.cost, amount.tokens())));
        let mut lines = self.look.table(Table::new(columns).with_total());
        if total.usage.read > 0 && !in_dollars {
            lines.extend(self.look.note(&tr!(
                lang,
                "Los tokens incluyen la caché leída. Sin ella, los tokens nuevos que cuenta la banda: {}.",
                "Tokens include cache reads. Without them, the new tokens that the band counts: {}.",
                number(total.usage.new_tokens(), lang)
            )));
        }
        lines
    }
}
