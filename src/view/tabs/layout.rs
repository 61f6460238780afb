//! The frame around a tab: the tabs' names, notices, the signs that there is more, and the foot.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Span;

use super::colours::tone;
use super::scroll::{Page, Scroll};
use super::sheet::{Row, Sheet};
use super::{Cursor, Scene, Target, agents, routes, session, tasks};
use crate::model::Millis;
use crate::model::agentes::Tab;
use crate::text::{Lang, one_line, width};

/// A lower pane gives the rows of its two rules to the tab.
const LEAST_FOR_RULES: usize = 9;

/// What lasts from one frame to the next.
#[derive(Default)]
pub struct View {
    pub cursor: Cursor,
    /// Whether the foot asks if the screen is to be cleared.
    pub is_asking: bool,
    scrolls: [Scroll; 4],
    outline: agents::Outline,
}

#[derive(Default)]
pub struct Drawn {
    pub targets: Vec<(Rect, Target)>,
    /// The rows that the tab itself had.
    pub height: usize,
    pub changes_in: Option<Millis>,
}

impl View {
    pub fn scroll(&mut self, tab: Tab) -> &mut Scroll {
        &mut self.scrolls[tab as usize]
    }

    pub fn draw(&mut self, buffer: &mut Buffer, tab: Tab, scene: &Scene) -> Drawn {
        let (width, height, lang) = (usize::from(buffer.area.width), usize::from(buffer.area.height), scene.lang);
        let has_rules = height >= LEAST_FOR_RULES;
        let question = self.is_asking.then(|| question(width, lang));
        let foot = question.as_ref().map_or(usize::from(height > 2), Vec::len);
        let room = height.saturating_sub(1 + foot + 2 * usize::from(has_rules));

        let scroll = &mut self.scrolls[tab as usize];
        let mut page = match tab {
            Tab::Agents => agents::page(scene, &mut self.outline, scroll),
            Tab::Tasks => tasks::page(scene),
            Tab::Routes => routes::page(scene, &self.cursor),
            Tab::Session => session::page(scene),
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
        visible.rows.resize_with(room, Row::default);

        let signs =
            [(visible.more_above, "▲"), (visible.more_below, "▼")].map(|(is_more, sign)| is_more.then_some(sign));
        let mut rows = vec![names(tab, width, lang)];
        rows.extend(has_rules.then(|| rule(signs[0], width, lang)));
        rows.extend(pinned.rows.into_iter().chain(visible.rows));
        rows.extend(has_rules.then(|| rule(signs[1], width, lang)));
        let signs: String = signs.into_iter().flatten().filter(|_| !has_rules).collect();
        rows.extend(question.unwrap_or_else(|| vec![hints(tab, signs, width, lang)]));
        Drawn { height: room, ..paint(buffer, rows, scene.colour) }
    }
}

/// The tabs' names, in the roomiest form that fits.
fn names(current: Tab, width: usize, lang: Lang) -> Row {
    let names = lang.pick(["Agentes", "Tareas", "Enrutadores", "Sesión"], ["Agents", "Tasks", "Routes", "Session"]);
    // The gap, the brackets, and how many tabs are named rather than numbered.
    let forms = [
        ("  ", ["[ ", " ]"], 4),
        (" ", ["[ ", " ]"], 4),
        ("", ["[ ", " ]"], 4),
        (" ", ["[", "]"], 4),
        (" ", ["", ""], 4),
        ("", ["[", "]"], 1),
        (" ", ["", ""], 1),
    ];
    let written = |(gap, [open, close], named): (&'static str, [&str; 2], usize)| {
        let mut row = Row::default();
        for (index, tab) in Tab::ALL.into_iter().enumerate() {
            let is_named = named == 4 || (named == 1 && tab == current);
            let name = if is_named { names[index].to_owned() } else { (index + 1).to_string() };
            let label = Span::from(format!("{open}{name}{close}"));
            row.push(if index > 0 { gap } else { "" });
            row.push_target(if tab == current { label.bold().reversed() } else { label }, Target::Tab(tab));
        }
        row
    };
    forms.into_iter().map(written).find(|row| row.width() <= width).unwrap_or_else(|| written((" ", ["", ""], 0)))
}

fn rule(sign: Option<&str>, cells: usize, lang: Lang) -> Row {
    let sign = sign.map_or_else(String::new, |sign| tr!(lang, " {sign} más ", " {sign} more "));
    let before = "─".repeat(cells.saturating_sub(width(&sign) + 1));
    Row { spans: vec![before.dim(), sign.into(), "─".dim()], ..Row::default() }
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

fn question(width: usize, lang: Lang) -> Vec<Row> {
    let mut sheet = Sheet::new(width);
    sheet.text(lang.pick("¿Ocultar los agentes terminados y el plan?", "Hide the ended agents and the plan?").bold());
    let (yes, key) = lang.pick(("[ Sí ]", 's'), ("[ Yes ]", 'y'));
    sheet.buttons([(yes.into(), key, Target::Answer(true)), ("[ No ]".into(), 'n', Target::Answer(false))]);
    sheet.rows
}

/// As many of the tab's keys as fit, the most useful first, and always the one that closes.
fn hints(tab: Tab, signs: String, cells: usize, lang: Lang) -> Row {
    let (tabs, scroll) = (("1-4", "pestaña", "tab"), ("↑↓", "mover", "scroll"));
    let (clear, cache) = (("x", "limpiar", "clear"), ("c", "caché", "cache"));
    let keys = match tab {
        Tab::Agents | Tab::Tasks => [tabs, clear, scroll, cache],
        Tab::Routes => [("↵", "cambiar", "change"), ("↑↓←→", "elegir", "select"), ("d", "seguir *", "follow *"), tabs],
        Tab::Session => [tabs, cache, scroll, clear],
    };
    let hint = |(key, es, en): (&'static str, &str, &str)| [key.into(), format!(" {}", lang.pick(es, en)).dim()];
    let written = |count: usize| {
        let mut row = Row::default();
        row.spans.extend((!signs.is_empty()).then(|| format!("{signs} ").into()));
        row.spans.extend(keys[..count].iter().flat_map(|key| hint(*key).into_iter().chain(["  ".into()])));
        row.spans.extend(hint(("q", "cerrar", "close")));
        row
    };
    (1..=keys.len()).rev().map(written).find(|row| row.width() <= cells).unwrap_or_else(|| written(0))
}

fn paint(buffer: &mut Buffer, rows: Vec<Row>, colour: bool) -> Drawn {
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
