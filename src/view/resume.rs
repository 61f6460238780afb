//! The picker of past conversations.

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::table::{Column, Table};
use crate::model::Millis;
use crate::model::conversation::past::{PastConversation, PastCost};
use crate::model::live::card::project_name;
use crate::model::report::Cost;
use crate::model::report::past_search::PastWork;
use crate::text::search::SearchWords;
use crate::text::{Lang, UNKNOWN, cut, estimated, local, moment, money, number, one_line, pad_left, pad_right, width};

/// The lines above the first conversation: what was typed, and the headings.
pub const LINES_ABOVE: usize = 2;
/// A rule, two lines about the selection, and the keys.
const LINES_BELOW: usize = 4;
/// Columns keep these widths whatever rows are in sight, so that scrolling moves none.
const DATE_CELLS: usize = 13;
const PROJECT_CELLS: usize = 14;
const MONEY_CELLS: usize = 10;
/// The pointer, and the gaps between five columns.
const SPACING_CELLS: usize = 10;

pub struct Listed<'l> {
    pub conversation: &'l PastConversation,
    /// `None` while it is not known.
    pub cost: Option<PastCost>,
    pub work: Option<&'l PastWork>,
    pub is_open: bool,
    /// Where the words were said.
    pub passage: Option<&'l str>,
}

pub struct Picker<'p> {
    pub typed: &'p str,
    pub in_sight: Vec<Listed<'p>>,
    /// Among those in sight.
    pub selected: Option<usize>,
    pub matches: usize,
    pub total: usize,
    pub cost_of_matches: Cost,
    /// More matches may come.
    pub is_searching: bool,
    pub failure: Option<&'p str>,
}

pub fn room_for_rows(height: usize) -> usize {
    height.saturating_sub(LINES_ABOVE + LINES_BELOW).max(1)
}

impl Picker<'_> {
    pub fn lines(&self, columns: usize, height: usize, lang: Lang, now: Millis) -> Vec<Line<'static>> {
        let mut lines = vec![self.prompt(columns, lang)];
        match self.in_sight.is_empty() {
            true => lines.extend([Line::default(), Line::from(self.why_empty(lang)).dim()]),
            false => lines.extend(self.table(columns, lang, now)),
        }
        lines.resize(LINES_ABOVE + room_for_rows(height), Line::default());
        lines.push(Line::from("─".repeat(columns)).dim());
        let mut about = match (self.failure, self.selected.and_then(|row| self.in_sight.get(row))) {
            (Some(failure), _) => textwrap::wrap(&one_line(failure), columns.max(1))
                .iter()
                .map(|row| row.to_string().red().into())
                .collect(),
            (None, Some(one)) => self.about(one, columns),
            (None, None) => Vec::new(),
        };
        about.resize(2, Line::default());
        lines.extend(about);
        lines.push(self.hints(lang));
        lines
    }

    fn prompt(&self, columns: usize, lang: Lang) -> Line<'static> {
        let (matches, total) = (number(self.matches as u64, lang), number(self.total as u64, lang));
        let searching = if self.is_searching { lang.pick("buscando… ", "searching… ") } else { "" };
        let cost = match self.cost_of_matches {
            _ if self.matches == 0 => String::new(),
            Cost::Exact(usd) => format!(" · {}", money(usd, lang)),
            Cost::AtLeast(usd) => format!(" · ≥{}", money((usd * 100.0).floor() / 100.0, lang)),
            Cost::Unknown => String::new(),
        };
        let (label, count) = (
            lang.pick("Buscar: ", "Search: "),
            tr!(lang, "{searching}{matches} de {total}{cost}", "{searching}{matches} of {total}{cost}"),
        );
        let room = columns.saturating_sub(width(label) + 1);
        // The end of what was typed is where the user is looking.
        let mut ends = self.typed.char_indices().map(|(start, _)| &self.typed[start..]);
        let typed = ends.find(|end| width(end) <= room).unwrap_or_default().to_owned();
        let left = room - width(&typed);
        let count = if width(&count) < left { pad_left(&count, left) } else { String::new() };
        Line::from(vec![label.bold(), typed.into(), " ".reversed(), count.dim()])
    }

    fn why_empty(&self, lang: Lang) -> &'static str {
        match (self.is_searching, self.total) {
            (true, _) => "",
            (false, 0) => {
                lang.pick("  Esta cuenta aún no tiene conversaciones.", "  This account has no conversations yet.")
            }
            (false, _) => {
                lang.pick("  Ninguna conversación tiene todas esas palabras.", "  No conversation has all those words.")
            }
        }
    }

    fn table(&self, columns: usize, lang: Lang, now: Millis) -> Vec<Line<'static>> {
        let cells = |cell: &dyn Fn(&Listed) -> Span<'static>| self.in_sight.iter().map(cell).collect::<Vec<_>>();
        let or_unknown = |text: Option<String>| text.unwrap_or_else(|| UNKNOWN.to_owned());
        let dates =
            cells(&|one| or_unknown(one.conversation.outline.last_activity.map(|at| date(at, now, lang))).dim());
        let projects = cells(&|one| {
            or_unknown(one.conversation.outline.project.as_deref().map(project_name).map(one_line)).cyan()
        });
        let titles = cells(&|one| or_unknown(one.conversation.outline.title.as_deref().map(one_line)).into());
        let costs = cells(&|one| or_unknown(one.cost.and_then(|cost| Some(money(cost.usd?, lang)))).into());
        let resuming = cells(&|one| match one.is_open {
            true => lang.pick("abierta", "open").green(),
            false => or_unknown(one.cost.and_then(|cost| Some(estimated(money(cost.resume_usd?, lang))))).dim(),
        });
        let title_cells = columns.saturating_sub(DATE_CELLS + PROJECT_CELLS + 2 * MONEY_CELLS + SPACING_CELLS);
        let table = Table::new([
            Column::text(&pad_right(lang.pick("Fecha", "Date"), DATE_CELLS), dates).rank(1),
            Column::text(&pad_right(lang.pick("Proyecto", "Project"), PROJECT_CELLS), projects)
                .within(PROJECT_CELLS, PROJECT_CELLS)
                .rank(2),
            Column::text(&pad_right(lang.pick("Título", "Title"), title_cells), titles).within(20, columns).rank(0),
            Column::figure(&pad_left(lang.pick("Coste", "Cost"), MONEY_CELLS), costs).rank(3),
            Column::figure(&pad_left(lang.pick("Reanudar", "To resume"), MONEY_CELLS), resuming).rank(4),
        ]);
        table.selected(self.selected).lines(columns)
    }

    /// Its folder, id, pull requests and branches, then the passage that was found or else its title in full.
    fn about(&self, one: &Listed, columns: usize) -> Vec<Line<'static>> {
        let PastConversation { id, outline } = one.conversation;
        let mut place = vec![outline.project.as_deref().unwrap_or(UNKNOWN).to_owned(), id.clone()];
        if let Some(work) = one.work {
            place.extend(work.pull_requests.iter().map(|number| format!("#{number}")));
            place.extend(work.branches.iter().cloned());
        }
        let place = one_line(&place.join(" · "));
        let text = cut(&one_line(one.passage.or(outline.title.as_deref()).unwrap_or_default()), columns);
        let words = SearchWords::new(self.typed);
        let marked = |piece: &str| {
            if words.is_any_in(piece) { piece.to_owned().yellow().bold() } else { piece.to_owned().into() }
        };
        vec![Line::from(cut(&place, columns)).dim(), text.split_inclusive(' ').map(marked).collect()]
    }

    fn hints(&self, lang: Lang) -> Line<'static> {
        let is_open = self.selected.and_then(|row| self.in_sight.get(row)).is_some_and(|one| one.is_open);
        Line::from(vec![
            "↑↓".bold(),
            lang.pick(" elegir  ", " select  ").into(),
            lang.pick("Intro", "Enter").bold(),
            if is_open { lang.pick(" ir a ella  ", " go to it  ") } else { lang.pick(" reanudar  ", " resume  ") }
                .into(),
            "Esc".bold(),
            lang.pick(" cerrar", " close").into(),
        ])
    }
}

/// People remember a recent conversation by its weekday, and an old one by its date.
fn date(at: Millis, now: Millis, lang: Lang) -> String {
    let day = local(at).date_naive();
    match (local(now).date_naive() - day).num_days() {
        0 => tr!(lang, "hoy, {}", "today, {}", moment(at, now, lang)),
        1..7 => moment(at, now, lang),
        _ => day.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::conversation::past::Outline;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn any_text_fits_any_screen(texts in any::<[Vec<char>; 4]>(), at: i32, columns in 20..200usize, height in 7..60usize) {
            let [title, project, passage, typed] = texts.map(String::from_iter);
            let outline = Outline { title: Some(title), project: Some(project), last_activity: Some(Millis::from(at) << 12), named_session: None };
            let (conversation, typed) = (PastConversation { id: passage.clone(), outline }, one_line(&typed));
            let cost = Some(PastCost { usd: Some(1234.5), resume_usd: None });
            let in_sight = vec![Listed { conversation: &conversation, cost, work: None, is_open: false, passage: Some(&passage) }];
            let picker =
                Picker { typed: &typed, in_sight, selected: Some(0), matches: 1, total: 9, cost_of_matches: Cost::AtLeast(9.0), is_searching: true, failure: None };
            let lines = picker.lines(columns, height, Lang::Es, 0);
            prop_assert_eq!(lines.len(), height);
            for line in &lines[..height - 1] {
                let cells: usize = line.iter().map(|span| width(&span.content)).sum();
                prop_assert!(cells <= columns && !line.to_string().contains(char::is_control), "{}", line);
            }
        }
    }
}
