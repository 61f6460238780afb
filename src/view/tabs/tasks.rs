//! Tab 2: the main thread's plan, with its progress and each step's times.

use ratatui::style::{Style, Stylize};
use ratatui::text::Span;

use super::Scene;
use super::scroll::{Page, Scroll};
use super::sheet::{Sheet, next_whole};
use super::tab::TabView;
use super::wrap::whole;
use crate::model::conversation::event::StepStatus;
use crate::model::conversation::plan::Step;
use crate::model::conversation::session::Session;
use crate::model::{HOUR, MINUTE, Millis, SECOND};
use crate::text::{UNKNOWN, clock_minutes, duration, one_line, width};

const BAR: usize = 20;

pub struct TasksTab;

impl TabView for TasksTab {
    fn page<'a>(&'a mut self, scene: &'a Scene, _: &mut Scroll) -> Page<'a> {
        let Some(session) = scene.session.filter(|session| !session.steps_on_screen().is_empty()) else {
            return Page::empty(scene.lang.pick(
                "Aquí aparecerá el plan de Claude cuando haga uno: cada paso, cómo va y cuánto ha tardado.",
                "Claude's plan will appear here once it makes one: each step, how it stands and how long it took.",
            ));
        };
        let steps = session.steps_on_screen();
        Page::new(1 + steps.len(), move |index, sheet| match index.checked_sub(1) {
            None => write_progress(sheet, scene, session),
            Some(step) => write_step(sheet, scene, &steps[step], scene.clock(session)),
        })
    }
}

fn write_progress(sheet: &mut Sheet, scene: &Scene, session: &Session) {
    let (plan, lang) = (&session.plan, scene.lang);
    let [done, running, pending] =
        [StepStatus::Done, StepStatus::Running, StepStatus::Pending].map(|of| plan.count(of));
    let (all, took) = (plan.steps().len(), plan.duration(scene.clock(session)));
    let figures = format!(" {done}/{all} · {}", duration(took));
    let cells = BAR.min(sheet.width.saturating_sub(width(&figures)));
    let full = cells * done / all;
    // Each running step adds to the total, which shows seconds only in its first hour.
    let unit = if took < HOUR { SECOND } else { MINUTE };
    let tick = (running > 0 && scene.is_live()).then(|| (next_whole(took, unit) - 1) / running as Millis + 1);
    sheet.changing(tick, |sheet| {
        sheet.hang("", ["█".repeat(full).green(), "░".repeat(cells - full).dim(), figures.into()]);
    });
    let counts = [
        whole(format!("✓ {}", lang.count(done, ["hecha", "hechas"], ["done"; 2]))).green(),
        " · ".into(),
        whole(format!("● {}", lang.count(running, ["en curso"; 2], ["running"; 2]))).yellow(),
        " · ".into(),
        whole(format!("○ {}", lang.count(pending, ["pendiente", "pendientes"], ["pending"; 2]))).dim(),
    ];
    sheet.hang("", counts);
    sheet.row();
}

fn write_step(sheet: &mut Sheet, scene: &Scene, step: &Step, now: Millis) {
    let (mark, style) = match step.status {
        StepStatus::Done => ("✓ ", Style::new().green()),
        StepStatus::Running => ("● ", Style::new().yellow().bold()),
        StepStatus::Pending => ("○ ", Style::new().dim()),
    };
    let title_style = if step.status == StepStatus::Done { style.crossed_out() } else { style };
    sheet.hang(Span::styled(mark, style), [Span::styled(one_line(&step.title), title_style)]);

    let (lang, took) = (scene.lang, duration(step.duration(now)));
    let (start, end) = match (step.started_at.map(clock_minutes), step.ended_at.map(clock_minutes)) {
        (None, None) => return,
        (None, Some(end)) => (UNKNOWN.to_owned(), end),
        (Some(start), Some(end)) => (start, format!("{end}   {took}")),
        (Some(start), None) if step.status == StepStatus::Running && scene.is_live() => {
            (start, whole(lang.pick("en curso", "running")))
        }
        (Some(start), None) => (start, format!("{}   {took}", whole(lang.pick("en pausa", "paused")))),
    };
    sheet.hang("  ", [format!("{start} → {end}").dim()]);
}
