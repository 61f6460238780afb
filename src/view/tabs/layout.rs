//! The frame around a tab: the tabs' names, notices, the signs that there is more, and the foot.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Span;

use super::colours::tone;
use super::scroll::{Page, Scroll};
use super::sheet::{Sheet, SheetRow};
use super::{Effect, Question, Scene, TabView, Target, foot, view_of};
use crate::model::Millis;
use crate::model::live::slash::Tab;
use crate::text::{Lang, one_line, width};

/// A lower pane gives the rows of its two rules to the tab, and keeps the names on one row.
const LEAST_FOR_RULES: usize = 9;

/// What lasts from one frame to the next.
pub struct View {
    pub question: Option<Question>,
    /// The note of a fresh start, which takes the tab's place while its question stands.
    note: Option<(String, Scroll)>,
    pub is_ignoring_text: bool,
    tabs: [(Box<dyn TabView>, Scroll); Tab::ALL.len()],
}

impl Default for View {
    fn default() -> Self {
        Self {
            question: None,
            note: None,
            is_ignoring_text: false,
            tabs: Tab::ALL.map(|tab| (view_of(tab), Scroll::default())),
        }
    }
}

#[derive(Default)]
pub struct Drawn {
    pub targets: Vec<(Rect, Target)>,
    /// The rows that the tab itself had.
    pub height: usize,
    pub changes_in: Option<Millis>,
}

impl View {
    pub fn tab(&mut self, tab: Tab) -> (&mut dyn TabView, &mut Scroll) {
        let (view, scroll) = &mut self.tabs[tab as usize];
        (view.as_mut(), scroll)
    }

    /// `write` is called only if a fresh start has just been asked about.
    pub fn show_note(&mut self, write: impl FnOnce() -> String) {
        if !self.asks_to_start_fresh() {
            self.note = None;
        } else if self.note.is_none() {
            self.note = Some((write(), Scroll::default()));
        }
    }

    pub fn note_scroll(&mut self) -> Option<&mut Scroll> {
        let is_shown = self.asks_to_start_fresh();
        self.note.as_mut().filter(|_| is_shown).map(|(_, scroll)| scroll)
    }

    fn asks_to_start_fresh(&self) -> bool {
        matches!(self.question, Some(Question { effect: Effect::StartFresh(_), .. }))
    }

    pub fn draw(&mut self, buffer: &mut Buffer, tab: Tab, scene: &Scene) -> Drawn {
        let (width, height, lang) = (usize::from(buffer.area.width), usize::from(buffer.area.height), scene.lang);
        let has_rules = height >= LEAST_FOR_RULES;
        let mut rows = names(tab, width, 1 + usize::from(has_rules), lang);
        let message = self.question.as_ref().map(|question| foot::question(question, width, lang));
        let message = message.or_else(|| self.is_ignoring_text.then(|| foot::ignored_text(width, lang)));
        let foot_rows = message.as_ref().map_or(usize::from(height > 2), Vec::len);
        let room = height.saturating_sub(rows.len() + foot_rows + 2 * usize::from(has_rules));

        let shows_note = self.asks_to_start_fresh();
        let (view, tab_scroll) = &mut self.tabs[tab as usize];
        let (mut page, scroll) = match self.note.as_mut().filter(|_| shows_note) {
            Some((note, scroll)) => (page_of_text(note), scroll),
            None => (view.page(scene, tab_scroll), tab_scroll),
        };
        // Notices stay in sight unless they would crowd the tab out; then they scroll with it.
        let mut pinned = Sheet::new(width);
        notices(scene, &mut pinned);
        if pinned.rows.len() > room / 3 {
            pinned.rows.clear();
            page = Page::new(page.entries, move |entry, sheet| {
                if entry == 0 {
                    notices(scene, sheet);
                }
                (page.write)(entry, sheet);
            });
        }
        let room = room - pinned.rows.len();
        let mut visible = scroll.show(&page, width, room);
        drop(page);
        visible.rows.resize_with(room, SheetRow::default);

        let signs =
            [(visible.more_above, "▲"), (visible.more_below, "▼")].map(|(is_more, sign)| is_more.then_some(sign));
        rows.extend(has_rules.then(|| rule(signs[0], width, lang)));
        rows.extend(pinned.rows.into_iter().chain(visible.rows));
        rows.extend(has_rules.then(|| rule(signs[1], width, lang)));
        let signs: String = signs.into_iter().flatten().filter(|_| !has_rules).collect();
        rows.extend(message.unwrap_or_else(|| vec![foot::hints(view.hints(scene), &signs, width, scene)]));
        Drawn { height: room, ..paint(buffer, rows, scene.colour) }
    }
}

fn page_of_text(text: &str) -> Page<'_> {
    Page::new(1, move |_, sheet| {
        for line in text.lines().map(one_line) {
            if line.is_empty() { _ = sheet.row() } else { sheet.text(line) }
        }
    })
}

/// The tabs' numbers and names, in the roomiest form that fits in `most_rows`. They never touch.
fn names(current: Tab, cells: usize, most_rows: usize, lang: Lang) -> Vec<SheetRow> {
    let written = |gap: &'static str, label: &dyn Fn(Tab) -> String| {
        let mut rows = vec![SheetRow::default()];
        for tab in Tab::ALL {
            let (label, used) = (Span::from(label(tab)), rows[rows.len() - 1].width());
            let is_full = used > 0 && used + gap.len() + label.width() > cells;
            let row = if is_full { rows.push_mut(SheetRow::default()) } else { rows.last_mut().expect("it has a row") };
            row.push(if row.width() > 0 { gap } else { "" });
            let label = if tab == current { label.bold().reversed() } else { label };
            row.push_target(label, Target::Key(KeyCode::Char(tab.key())));
        }
        rows
    };
    let named = |tab: Tab| format!("{} {}", tab.key(), tab.name(lang));
    let short = |tab: Tab| if tab == current { named(tab) } else { tab.key().to_string() };
    let forms = [
        (written("  ", &|tab| format!("[{}]", named(tab))), 1),
        (written(" ", &|tab| format!("[{}]", named(tab))), most_rows),
        (written("  ", &named), most_rows),
        (written(" ", &|tab| format!("[{}]", short(tab))), most_rows),
        (written(" ", &short), most_rows),
    ];
    let fitting = forms.into_iter().find(|(rows, most)| rows.len() <= *most).map(|(rows, _)| rows);
    fitting.unwrap_or_else(|| written(" ", &|tab| tab.key().to_string()).into_iter().take(most_rows).collect())
}

fn rule(sign: Option<&str>, cells: usize, lang: Lang) -> SheetRow {
    let sign = sign.map_or_else(String::new, |sign| tr!(lang, " {sign} más ", " {sign} more "));
    let before = "─".repeat(cells.saturating_sub(width(&sign) + 1));
    SheetRow { spans: vec![before.dim(), sign.into(), "─".dim()], ..SheetRow::default() }
}

fn notices(scene: &Scene, sheet: &mut Sheet) {
    for fault in scene.faults {
        sheet.hang("! ".red().bold(), [one_line(fault).red()]);
    }
    let (es, en) = match (scene.session, scene.card) {
        (_, Some(card)) if card.read_only => {
            ("Solo lectura: seguida por su transcripción.", "Read-only: followed through its transcript.")
        }
        (Some(_), None) => ("Esta sesión ha terminado.", "This session has ended."),
        _ => return,
    };
    sheet.text(scene.lang.pick(es, en).italic());
}

fn paint(buffer: &mut Buffer, rows: Vec<SheetRow>, colour: bool) -> Drawn {
    let mut drawn = Drawn::default();
    buffer.reset();
    for (area, row) in buffer.area.rows().zip(rows) {
        let mut x = area.x;
        for Span { content, style } in row.spans {
            let style = Style { fg: style.fg.filter(|_| colour).map(tone), ..style };
            x = buffer.set_stringn(x, area.y, content, usize::from(area.right() - x), style).0;
        }
        let place = |cell: usize| area.x + cell.min(area.width.into()) as u16;
        for (cells, target) in row.targets {
            let x = place(cells.start);
            drawn.targets.push((Rect { x, width: place(cells.end) - x, ..area }, target));
        }
        drawn.changes_in = drawn.changes_in.into_iter().chain(row.changes_in).min();
    }
    drawn
}
