//! Tab 3: the routing table, its presets, and what each model has cost.

use crossterm::event::KeyCode;
use ratatui::style::Stylize;
use ratatui::text::Span;

use super::agent_row::tokens;
use super::scroll::{Page, Scroll};
use super::sheet::Sheet;
use super::tab::{Hint, TabView};
use super::wrap::whole;
use super::{Effect, Question, Response, Scene, Target};
use crate::model::saving::policy::Policy;
use crate::model::settings::routes::{Column, INHERIT, REST, Routes};
use crate::text::{Lang, UNKNOWN, money, one_line, pad_right, width};
use crate::view::list::{Move, SelectList};
use crate::view::routes::lowered_from;

/// Marks a value that comes from the table's last row.
const FOLLOWS: &str = "↓";
const CELL: usize = 8;
/// The two values, with a gap of two before each.
const VALUES: usize = 2 * (CELL + 2);
/// The pointer and the longest built-in name. With less room for names, the values go under them.
const LEAST_NAME: usize = 19;

#[derive(Default)]
pub struct RoutesTab {
    /// The agent types, and then `None` for the row of the two presets.
    rows: SelectList<Option<String>>,
    column: Column,
}

impl RoutesTab {
    fn follow(&mut self, scene: &Scene) {
        let offered: Vec<String> = scene.session.iter().flat_map(|session| &session.agent_types).cloned().collect();
        self.rows.set_items(scene.settings.routes.types(&offered).into_iter().map(Some).chain([None]));
    }

    fn turn_selected(&self, forwards: bool, scene: &Scene) -> Response {
        match (self.rows.selected().cloned().flatten(), self.column) {
            (Some(kind), column) => {
                let route = scene.settings.routes.effective(&kind).turned(column, forwards);
                Response::Do(Effect::Route(kind, Some(route)))
            }
            _ if !forwards => Response::Done,
            (None, Column::Model) => replace_table(Routes::recommended(), scene),
            (None, Column::Effort) => replace_table(Routes::default(), scene),
        }
    }
}

impl TabView for RoutesTab {
    fn page<'a>(&'a mut self, scene: &'a Scene, _: &mut Scroll) -> Page<'a> {
        self.follow(scene);
        let (rows, lang) = (self.rows.items(), scene.lang);
        let longest = rows.iter().flatten().map(|kind| 2 + width(&name(kind, lang))).max().unwrap_or_default();
        let (cursor, column) = (self.rows.index(), self.column);
        Page::new(rows.len() + 1, move |index, sheet| {
            let names = Some(longest.min(sheet.width.saturating_sub(VALUES))).filter(|cells| *cells >= LEAST_NAME);
            let selected = (Some(index) == cursor).then_some(column);
            if index == 0 {
                write_header(sheet, names, lang);
            }
            match rows.get(index) {
                Some(Some(kind)) => write_route(sheet, scene, kind, names, selected),
                Some(None) => write_presets(sheet, selected, scene),
                None => write_spent(sheet, scene),
            }
        })
    }

    fn hints(&self, _: &Scene) -> Vec<Hint> {
        vec![("↵", "cambiar", "change"), ("↑↓←→", "elegir", "select"), ("d", "quitar", "unset")]
    }

    fn key(&mut self, code: KeyCode, scene: &Scene, scroll: &mut Scroll) -> Response {
        self.follow(scene);
        let mut response = Response::Done;
        match (code, Move::of_key(code)) {
            (KeyCode::Char('r'), _) => return replace_table(Routes::recommended(), scene),
            (KeyCode::Char('i'), _) => return replace_table(Routes::default(), scene),
            // Past the presets there is nothing to select, but there is more to scroll to.
            (_, Some(Move::Down)) if self.rows.selected() == Some(&None) => return Response::NotMine,
            (_, Some(step @ (Move::Up | Move::Down))) => _ = self.rows.go(step),
            (KeyCode::Left | KeyCode::Char('h'), _) => self.column = Column::Model,
            (KeyCode::Right | KeyCode::Char('l'), _) => self.column = Column::Effort,
            (KeyCode::Enter | KeyCode::Char(' '), _) => response = self.turn_selected(true, scene),
            (KeyCode::Backspace, _) => response = self.turn_selected(false, scene),
            (KeyCode::Delete | KeyCode::Char('d'), _) => {
                if let Some(Some(kind)) = self.rows.selected() {
                    response = Response::Do(Effect::Route(kind.clone(), None));
                }
            }
            _ => return Response::NotMine,
        }
        scroll.reveal(self.rows.index().unwrap_or_default());
        response
    }

    fn click(&mut self, kind: &str, column: Option<usize>, is_left: bool, scene: &Scene, _: &mut Scroll) -> Response {
        let is_listed = self.rows.select(&Some(kind.to_owned()));
        let Some(column) = column.filter(|_| is_listed) else { return Response::Done };
        self.column = [Column::Model, Column::Effort][column];
        self.turn_selected(is_left, scene)
    }
}

/// Asks first if the table has rows that no preset would bring back.
fn replace_table(preset: Routes, scene: &Scene) -> Response {
    let (routes, recommended, lang) = (&scene.settings.routes, Routes::recommended(), scene.lang);
    let is_a_preset = routes.0.is_empty()
        || (routes.0.len() == recommended.0.len()
            && routes.0.iter().all(|(kind, route)| recommended.own(kind) == Some(*route)));
    let lost = routes.0.iter().filter(|(kind, route)| preset.own(kind) != Some(*route)).count();
    if is_a_preset || lost == 0 {
        return Response::Do(Effect::Routes(preset));
    }
    let rows = lang.count(lost, ["fila tuya", "filas tuyas"], ["row of yours", "rows of yours"]);
    let text = match preset.0.is_empty() {
        true => tr!(lang, "¿Heredar en todo, y perder {rows}?", "Inherit all, and lose {rows}?"),
        false => tr!(lang, "¿Poner los recomendados, y perder {rows}?", "Use the recommended table, and lose {rows}?"),
    };
    Response::Ask(Question { text, effect: Effect::Routes(preset), is_grave: true })
}

fn name(kind: &str, lang: Lang) -> String {
    if kind == REST { lang.pick("Los demás (*)", "The rest (*)").to_owned() } else { one_line(kind) }
}

/// Where the model and the effort start, beside names of this width or under them.
fn columns(names: Option<usize>) -> [usize; 2] {
    names.map_or([2, CELL + 3], |names| [names + 2, names + CELL + 4])
}

fn write_header(sheet: &mut Sheet, names: Option<usize>, lang: Lang) {
    let row = sheet.row();
    row.spans.extend(names.map(|_| lang.pick("  Tipo de agente", "  Agent type").bold()));
    for (start, title) in columns(names).into_iter().zip(lang.pick(["Modelo", "Esfuerzo"], ["Model", "Effort"])) {
        row.pad_to(start);
        row.push(title.bold());
    }
}

fn write_route(sheet: &mut Sheet, scene: &Scene, kind: &str, names: Option<usize>, selected: Option<Column>) {
    let (routes, lang) = (&scene.settings.routes, scene.lang);
    let mut label = Sheet::new(names.unwrap_or(sheet.width));
    label.hang(if selected.is_some() { "› " } else { "  " }, [name(kind, lang).cyan()]);
    for row in &mut label.rows {
        row.targets.push((0..label.width, Target::Item(kind.to_owned(), None)));
    }
    let row = if names.is_some() { &mut label.rows[0] } else { label.row() };
    let parent = scene.session.map_or([None; 2], |session| [session.model(), session.main().effort.as_deref()]);
    let route = Policy::at(scene.settings, scene.limits, scene.now).usual_route(kind, parent);
    let own = routes.effective(kind);
    let follows = route == own && kind != REST && routes.own(kind).is_none();
    let cells = [(Column::Model, route.model), (Column::Effort, route.effort)];
    for (start, (column, choice)) in columns(names).into_iter().zip(cells) {
        let value = choice.unwrap_or(lang.pick("heredar", INHERIT));
        let cell = Span::from(pad_right(&format!("{value}{}", if follows { FOLLOWS } else { "" }), CELL));
        let cell = match (selected == Some(column), follows) {
            (true, _) => cell.reversed(),
            (false, true) => cell.dim(),
            (false, false) => cell,
        };
        row.pad_to(start);
        row.push_target(cell, Target::Item(kind.to_owned(), Some(column as usize)));
    }
    sheet.rows.append(&mut label.rows);
    if route != own {
        sheet.hang("    ", [lowered_from(own, lang).yellow()]);
    }
}

fn write_presets(sheet: &mut Sheet, selected: Option<Column>, scene: &Scene) {
    let lang = scene.lang;
    let legend = lang.pick("sin fijar: sigue a «Los demás»", "not set: follows \"The rest\"");
    sheet.hang(format!("  {FOLLOWS} ").dim(), [legend.dim()]);
    sheet.row();
    let label = |text: &'static str, column| if selected == Some(column) { text.reversed() } else { text.into() };
    sheet.buttons([
        scene.button(label(lang.pick("[ Recomendados ]", "[ Recommended ]"), Column::Model), 'r'),
        scene.button(label(lang.pick("[ Todo heredar ]", "[ Inherit all ]"), Column::Effort), 'i'),
    ]);
    let advice = lang.pick(" calcula qué rutas te compensan.", " works out which routes would pay.");
    sheet.hang("", [whole("pw advise").into(), advice.dim()]);
}

fn write_spent(sheet: &mut Sheet, scene: &Scene) {
    let (prices, lang) = (&scene.settings.prices, scene.lang);
    sheet.heading(lang.pick("Por modelo", "By model"));
    let Some(bill) = scene.session.map(|session| session.bill()).filter(|bill| bill.new_tokens() > 0) else {
        return sheet.text(lang.pick(
            "Aquí aparecerán los tokens y el coste de cada modelo, y lo que ahorra el enrutado.",
            "Each model's tokens and cost will appear here, and what routing saves.",
        ));
    };
    let end = sheet.width.min(44);
    for (model, (usage, cost)) in &bill.by_model(prices) {
        let cost = cost.map_or_else(|| tr!(lang, "sin precio", "no price"), |usd| money(usd, lang));
        let figures = [(tokens(usage.new_tokens(), lang), end.saturating_sub(12)), (cost, end)];
        sheet.figures("".into(), one_line(model).into(), figures);
    }
    let amount = |usd: f64| whole(money(usd.abs(), lang));
    let (label, amount) = match bill.routing_saving(prices) {
        Some(usd) if usd < 0.0 => (lang.pick("Sobrecoste estimado: ", "Estimated extra cost: "), amount(usd).red()),
        saving => {
            let amount = saving.map_or(UNKNOWN.into(), |usd| amount(usd).green());
            (lang.pick("Ahorro estimado: ", "Estimated saving: "), amount)
        }
    };
    sheet.row();
    sheet.hang("", [label.into(), amount]);
    let basis = lang.pick(
        "Frente a los mismos tokens de los agentes enrutados al precio del modelo que los lanzó.",
        "Against the routed agents' same tokens at the prices of the model that launched them.",
    );
    sheet.text(basis.dim());
}
