//! Tab 3: the routing table, its presets, and what each model has cost.

use ratatui::style::Stylize;
use ratatui::text::Span;

use super::agents::tokens;
use super::scroll::Page;
use super::sheet::Sheet;
use super::wrap::whole;
use super::{Scene, Target};
use crate::model::routes::{Column, INHERIT, REST};
use crate::text::{Lang, UNKNOWN, money, one_line, pad_right, width};

const CELL: usize = 8;
/// The two values, with a gap of two before each.
const VALUES: usize = 2 * (CELL + 2);
/// The pointer and the longest built-in name. With less room for names, the values go under them.
const LEAST_NAME: usize = 19;

/// The selected cell. The two presets are one more row, under the table.
#[derive(Default)]
pub struct Cursor {
    pub row: usize,
    pub column: Column,
}

pub fn page<'a>(scene: &'a Scene, cursor: &'a Cursor) -> Page<'a> {
    let (types, lang) = (scene.agent_types(), scene.lang);
    let longest = types.iter().map(|kind| 2 + width(&name(kind, lang))).max().unwrap_or_default();
    Page::new(types.len() + 2, move |index, sheet| {
        let names = Some(longest.min(sheet.width.saturating_sub(VALUES))).filter(|cells| *cells >= LEAST_NAME);
        let selected = (index == cursor.row.min(types.len())).then_some(cursor.column);
        if index == 0 {
            write_header(sheet, names, lang);
        }
        match types.get(index) {
            Some(kind) => write_route(sheet, scene, kind, names, selected),
            None if index == types.len() => write_presets(sheet, selected, lang),
            None => write_spent(sheet, scene),
        }
    })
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
        row.targets.push((0..label.width, Target::Route(kind.to_owned(), None)));
    }
    let row = if names.is_some() { &mut label.rows[0] } else { label.row() };
    let (route, follows) = (routes.effective(kind), kind != REST && routes.own(kind).is_none());
    let cells = [(Column::Model, route.model), (Column::Effort, route.effort)];
    for (start, (column, choice)) in columns(names).into_iter().zip(cells) {
        let value = choice.unwrap_or(lang.pick("heredar", INHERIT));
        let cell = Span::from(pad_right(&format!("{value}{}", if follows { REST } else { "" }), CELL));
        let cell = match (selected == Some(column), follows) {
            (true, _) => cell.reversed(),
            (false, true) => cell.dim(),
            (false, false) => cell,
        };
        row.pad_to(start);
        row.push_target(cell, Target::Route(kind.to_owned(), Some(column)));
    }
    sheet.rows.append(&mut label.rows);
}

fn write_presets(sheet: &mut Sheet, selected: Option<Column>, lang: Lang) {
    let legend = lang.pick("sin fijar: sigue a «Los demás»", "not set: follows \"The rest\"");
    sheet.hang("  * ".dim(), [legend.dim()]);
    sheet.row();
    let label = |text: &'static str, column| if selected == Some(column) { text.reversed() } else { text.into() };
    sheet.buttons([
        (label(lang.pick("[ Recomendados ]", "[ Recommended ]"), Column::Model), 'r', Target::Recommended),
        (label(lang.pick("[ Todo heredar ]", "[ Inherit all ]"), Column::Effort), 'i', Target::InheritAll),
    ]);
}

fn write_spent(sheet: &mut Sheet, scene: &Scene) {
    let (prices, lang) = (&scene.settings.prices, scene.lang);
    sheet.heading(lang.pick("Por modelo", "By model"));
    let Some(bill) = scene.session.map(|session| &session.spend.bill).filter(|bill| bill.spend() > 0) else {
        return sheet.text(lang.pick(
            "Aquí aparecerán los tokens y el coste de cada modelo, y lo que ahorra el enrutado.",
            "Each model's tokens and cost will appear here, and what routing saves.",
        ));
    };
    let end = sheet.width.min(44);
    for (model, (usage, cost)) in &bill.by_model(prices) {
        let cost = cost.map_or_else(|| tr!(lang, "sin precio", "no price"), |usd| money(usd, lang));
        let figures = [(tokens(usage.spend(), lang), end.saturating_sub(12)), (cost, end)];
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
