//! Tab 4: the session's figures, block by block.

use ratatui::style::Stylize;
use ratatui::text::Span;

use super::scroll::{Page, Scroll};
use super::sheet::{Sheet, next_whole};
use super::tab::TabView;
use super::wrap::whole;
use super::{Scene, budget, cache, in_project, saving};
use crate::model::conversation::compaction_size::SizeAfter;
use crate::model::conversation::event::StepStatus;
use crate::model::conversation::session::{Compaction, Cost, Session};
use crate::model::limits::{Standing, Window};
use crate::model::pricing::prices::short_name;
use crate::model::{MINUTE, Millis};
use crate::text::{
    UNKNOWN, date_and_time, estimated, minutes, moment, money, number, number_or_unknown, one_line, pad_left, percent,
    roughly,
};
use crate::view::band::{context_colour, share_colour};

/// The entries that come before the compactions, each of which is one more.
const BLOCKS: usize = 6;

pub struct SessionTab;

impl TabView for SessionTab {
    fn page<'a>(&'a mut self, scene: &'a Scene, _: &mut Scroll) -> Page<'a> {
        let lang = scene.lang;
        let Some(session) = scene.session else {
            return Page::new(1, move |_, sheet| {
                sheet.text(lang.pick(
                    "Aquí aparecerán el contexto, el gasto y las compactaciones cuando empiece una conversación.",
                    "Context, spend and compactions will appear here once a conversation starts.",
                ));
                write_limits(sheet, scene);
                budget::write(sheet, scene);
                saving::write(sheet, scene);
                cache::write(sheet, scene);
            });
        };
        Page::new(BLOCKS + session.compactions.len() + 1, move |index, sheet| match index {
            0 => write_start(sheet, scene, session),
            1 => {
                write_context(sheet, scene, session);
                write_spend(sheet, scene, session);
            }
            2 => {
                write_limits(sheet, scene);
                budget::write(sheet, scene);
                saving::write(sheet, scene);
            }
            3 => cache::write(sheet, scene),
            4 => write_work(sheet, scene, session),
            5 => {
                sheet.heading(lang.pick("Compactaciones", "Compactions"));
                if session.compactions.is_empty() {
                    sheet.text(lang.pick("Ninguna.", "None.").dim());
                }
            }
            _ => match session.compactions.get(index - BLOCKS) {
                Some(compaction) => write_compaction(sheet, scene, session, compaction),
                None => write_history(sheet, scene, session),
            },
        })
    }
}

fn write_start(sheet: &mut Sheet, scene: &Scene, session: &Session) {
    let lang = scene.lang;
    sheet.text(lang.pick("Sesión", "Session").bold());
    let age = session.started_at.map(|start| scene.clock(session) - start);
    let start = session.started_at.zip(age.map(minutes)).map_or(UNKNOWN.to_owned(), |(start, age)| {
        let age = if scene.is_live() {
            tr!(lang, "hace {age}", "{age} ago")
        } else {
            tr!(lang, "duró {age}", "lasted {age}")
        };
        format!("{} · {}", date_and_time(start), whole(age))
    });
    let tick = age.filter(|_| scene.is_live()).map(|age| next_whole(age, MINUTE));
    sheet.changing(tick, |sheet| sheet.field(lang.pick("Inicio", "Started"), [start.into()]));
    let model = session.model().map_or(UNKNOWN.to_owned(), |model| one_line(&short_name(model)));
    sheet.field(lang.pick("Modelo", "Model"), [model.into()]);
    sheet.field(lang.pick("Turnos", "Turns"), [number(session.turns() as u64, lang).into()]);
}

fn write_context(sheet: &mut Sheet, scene: &Scene, session: &Session) {
    let (lang, now, window) = (scene.lang, scene.now, session.window().filter(|window| *window > 0));
    sheet.heading("Tokens");
    let mut context = vec![number_or_unknown(session.context(), lang).bold()];
    context.extend(window.map(|window| tr!(lang, " de {}", " of {}", number(window, lang)).into()));
    if let Some((tokens, window)) = session.context().zip(window) {
        context[0].style.fg = Some(context_colour(tokens, window));
        context.push(format!(" · {}", share(tokens, window)).into());
    }
    sheet.field(lang.pick("Contexto", "Context"), context);
    if session.trail.len() > 1 {
        let indent = sheet.value_indent();
        sheet.hang(" ".repeat(indent), sparkline(&session.trail, sheet.width.saturating_sub(indent)));
    }
    let due_in = scene.card.and_then(|card| card.compaction_due).map(|due| due - now).filter(|left| *left > 0);
    let mut point = vec![number_or_unknown(session.compacts_at(), lang).into()];
    point.extend(due_in.map(|left| tr!(lang, " · dentro de {}", " · in {}", whole(roughly(left))).into()));
    let tick = due_in.map(|left| left.min(next_whole(now, MINUTE)));
    sheet.changing(tick, |sheet| sheet.field(lang.pick("Compacta en", "Compacts at"), point));
}

/// The readings in at most `cells` bars, scaled to the highest, with an arrow for each that holds a compaction.
fn sparkline(trail: &[(Millis, Option<u64>)], cells: usize) -> Vec<Span<'static>> {
    const BARS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
    let peak = trail.iter().filter_map(|(_, tokens)| *tokens).fold(1, u64::max);
    let cells = cells.min(trail.len());
    let bar = |cell: usize| {
        let readings = &trail[cell * trail.len() / cells..(cell + 1) * trail.len() / cells];
        match readings.iter().try_fold(0, |highest: u64, (_, tokens)| Some(highest.max((*tokens)?))) {
            Some(tokens) => BARS[(tokens as f64 / peak as f64 * 7.0).round() as usize].cyan(),
            None => "↓".bold(),
        }
    };
    (0..cells).map(bar).collect()
}

fn write_spend(sheet: &mut Sheet, scene: &Scene, session: &Session) {
    let (lang, main) = (scene.lang, session.main_new_tokens());
    let total = session.new_tokens();
    let figure = number(total, lang);
    sheet.field(lang.pick("Nuevos", "New tokens"), [figure.clone().bold()]);
    let parts =
        [(lang.pick("  principal", "  main"), main), (lang.pick("  agentes", "  agents"), session.agents_new_tokens())];
    for (label, part) in parts {
        let share = if total > 0 { format!(" · {}", share(part, total)) } else { String::new() };
        sheet.field(label, [pad_left(&number(part, lang), figure.len()).into(), share.into()]);
    }
    let figure = session.cost(&scene.settings.prices);
    let marked = |cost: Cost| if cost.is_estimate { estimated(money(cost.usd, lang)) } else { money(cost.usd, lang) };
    let mut cost = vec![figure.map_or(UNKNOWN.to_owned(), |cost| whole(marked(cost))).into()];
    // It differs after a crash, or where `[prices]` has another price.
    let own = figure.map(|cost| money(cost.usd, lang));
    if let Some(other) =
        session.cost_by_claude_code().map(|usd| money(usd, lang)).filter(|other| Some(other) != own.as_ref())
    {
        cost.push(format!(" · {}", whole(format!("Claude Code: {other}"))).dim());
    }
    sheet.field(lang.pick("Coste API", "API cost"), cost);
    if let Some(points) = super::points_of(scene, session) {
        sheet.field(lang.pick("Del límite", "Of the limit"), [points.into()]);
    }
}

fn share(part: u64, of: u64) -> String {
    percent(part as f64 / of as f64 * 100.0)
}

fn write_limits(sheet: &mut Sheet, scene: &Scene) {
    let (lang, now) = (scene.lang, scene.now);
    sheet.heading(lang.pick("Límites del plan", "Plan limits"));
    let label = |window: &Window| match window {
        Window::FiveHours => tr!(lang, "5 horas", "5 hours"),
        Window::Week => tr!(lang, "Semana", "Week"),
        Window::ModelWeek(model) => tr!(lang, "Semana {}", "{} week", one_line(model)),
    };
    let models = scene.limits.all(now).into_iter().map(|standing| standing.window);
    let models = models.filter(|window| matches!(window, Window::ModelWeek(_)));
    for window in [Window::FiveHours, Window::Week].into_iter().chain(models) {
        let label = label(&window);
        let Some(Standing { percent: used, resets_at, runs_out_at, .. }) = scene.limits.standing(window, now) else {
            sheet.field(&label, [UNKNOWN.into()]);
            continue;
        };
        let mut value = vec![percent(used).fg(share_colour(used)).bold()];
        let renewal = resets_at.map(|at| whole(moment(at, now, lang)));
        value.extend(renewal.map(|at| tr!(lang, " · se renueva {at}", " · renews {at}").into()));
        let tick = next_whole(now, MINUTE).min(resets_at.map_or(MINUTE, |at| at - now));
        sheet.changing(Some(tick), |sheet| {
            sheet.field(&label, value);
            if let Some(left) = runs_out_at.map(|at| whole(roughly(at - now))) {
                let warning = tr!(lang, "a este ritmo se agota en {left}", "at this pace it runs out in {left}");
                sheet.hang(" ".repeat(sheet.value_indent()), [warning.red()]);
            }
        });
    }
}

fn write_work(sheet: &mut Sheet, scene: &Scene, session: &Session) {
    let lang = scene.lang;
    sheet.heading(lang.pick("Trabajo", "Work"));
    let steps = match (session.plan.count(StepStatus::Done), session.plan.steps().len()) {
        (_, 0) => tr!(lang, "sin plan", "no plan"),
        (done, all) => tr!(lang, "{done} de {all} hechos", "{done} of {all} done"),
    };
    sheet.field(lang.pick("Pasos", "Steps"), [steps.into()]);
    let running =
        lang.count(if scene.is_live() { session.agents.running().count() } else { 0 }, ["en curso"; 2], ["running"; 2]);
    let agents = format!("{} · {}", number(session.agents.iter().count() as u64, lang), whole(running));
    sheet.field(lang.pick("Agentes", "Agents"), [agents.into()]);
}

fn write_compaction(sheet: &mut Sheet, scene: &Scene, session: &Session, compaction: &Compaction) {
    let before = number_or_unknown(compaction.before, scene.lang);
    let after = SizeAfter::of(compaction, session).written(|tokens| number(tokens, scene.lang));
    // The day is named unless it is the one on which the conversation started.
    let at = moment(compaction.at, session.started_at.unwrap_or_default(), scene.lang);
    sheet.field(&at, [format!("{before} → {after}").into()]);
    if let Some(path) = &compaction.summary_path {
        sheet.hang("  ", [in_project(path, session).into()]);
    }
}

fn write_history(sheet: &mut Sheet, scene: &Scene, session: &Session) {
    let lang = scene.lang;
    sheet.heading(lang.pick("Historial", "History"));
    sheet.text(match &session.history_path {
        Some(path) => in_project(path, session).into(),
        None if !scene.settings.history => {
            lang.pick("Desactivado en los ajustes.", "Turned off in the settings.").dim()
        }
        None if scene.card.is_none_or(|card| card.read_only) => UNKNOWN.into(),
        None => Stylize::dim(lang.pick(
            "Se escribe tras un turno con pasos, agentes o compactaciones.",
            "Written after a turn with steps, agents or compactions.",
        )),
    });
}
