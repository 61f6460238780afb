//! Steps and agents on a timeline, and its source for Mermaid.

use std::cmp::Reverse;

use super::block::{Bar, Block, section};
use super::{Page, words};
use crate::model::conversation::agents::Status;
use crate::model::conversation::event::StepStatus;
use crate::model::sorting::Sorting;
use crate::model::{DAY, MINUTE, Millis, SECOND};
use crate::text::{excerpt, local};

/// More would not be legible, and Mermaid refuses a source of over 50,000 characters.
pub const MOST_BARS: usize = 60;
const LABEL_CHARACTERS: usize = 48;
/// How far a full-width form lies from its ASCII character.
const FULL_WIDTH: u32 = 0xfee0;

/// The blocks of the section; none if nothing has begun.
pub fn timeline(page: &Page) -> Vec<Block> {
    let (lang, all) = (page.lang, bars(page));
    let total = all.len();
    let mut kept: Vec<_> = all.into_iter().enumerate().collect();
    kept.sort_on(|(_, bar)| Reverse(bar.end - bar.start));
    kept.truncate(MOST_BARS);
    kept.sort_on(|(place, _)| *place);
    let bars: Vec<Bar> = kept.into_iter().map(|(_, bar)| bar).collect();
    let note = tr!(
        lang,
        "Se dibujan los {MOST_BARS} más largos de {total}; las tablas los recogen todos.",
        "The {MOST_BARS} longest of {total} are drawn; the tables list them all."
    );
    let blocks = [(total > 0).then_some(Block::Chart(bars)), (total > MOST_BARS).then_some(Block::Paragraph(note))];
    section(2, lang.pick("Cronología", "Timeline"), blocks.into_iter().flatten())
}

fn bars(page: &Page) -> Vec<Bar> {
    let (plan, mut bars) = (&page.session.plan, Vec::new());
    for step in plan.earlier().chain(plan.steps()) {
        let Some(start) = step.started_at else { continue };
        let (tag, end) = match step.status {
            StepStatus::Done => ("done, ", step.ended_at.unwrap_or(start)),
            StepStatus::Running => ("active, ", page.until),
            StepStatus::Pending => ("", start + step.duration(page.now)),
        };
        let (sign, title) = (words::step_status(step.status, page.lang).0, step.title.clone());
        bars.push(Bar { section: "Plan".to_owned(), sign, title, tag, start, end });
    }
    for group in page.session.groups() {
        for (_, agent) in &group.agents {
            let tag = match agent.status {
                Status::Running => "active, ",
                Status::Done => "done, ",
                Status::Failed => "crit, ",
            };
            let title = [Some(words::agent_name(agent)), agent.facts.description.clone()];
            let title = title.into_iter().flatten().collect::<Vec<_>>().join(" · ");
            bars.push(Bar {
                section: words::group_name(&group, page.lang),
                sign: words::agent_status(agent.status, page.lang).0,
                title,
                tag,
                start: agent.started_at(),
                end: agent.ended_at.unwrap_or(page.until),
            });
        }
    }
    bars
}

/// The first start and the last end.
pub fn span(bars: &[Bar]) -> (Millis, Millis) {
    let (starts, ends) = (bars.iter().map(|bar| bar.start), bars.iter().map(|bar| bar.end));
    starts.min().zip(ends.max()).unwrap_or_default()
}

pub fn mermaid(bars: &[Bar]) -> String {
    let (start, end) = span(bars);
    let axis = match end - start {
        span if span < 10 * MINUTE => "%H:%M:%S",
        span if span < DAY => "%H:%M",
        _ => "%m-%d %H:%M",
    };
    let mut chart =
        format!("```mermaid\ngantt\n    dateFormat YYYY-MM-DD HH:mm:ss\n    axisFormat {axis}\n    todayMarker off\n");
    for section in bars.chunk_by(|one, next| one.section == next.section) {
        chart += &format!("    section {}\n", section[0].section);
        for Bar { sign, title, tag, start, end, .. } in section {
            let label = label(*sign, title);
            // A length, since a local end can come before its start when the clocks go back.
            let (from, seconds) = (local(*start).format("%Y-%m-%d %H:%M:%S"), ((end - start) / SECOND).max(1));
            chart += &format!("    {label} :{tag}{from}, {seconds}s\n");
        }
    }
    chart + "```"
}

/// A gantt has no quoting. The sign keeps a title from starting with a keyword, and punctuation that could mean
/// something gives way to its full-width twin.
fn label(sign: char, title: &str) -> String {
    let harmless = |c: char| match c {
        ':' | ';' | '#' | '%' | '<' | '>' | '&' | '`' | '$' | '\\' | '"' | '{' | '}' | '[' | ']' | '|' => {
            char::from_u32(u32::from(c) + FULL_WIDTH).unwrap_or(' ')
        }
        _ => c,
    };
    [sign, ' '].into_iter().chain(excerpt(title, LABEL_CHARACTERS).chars().map(harmless)).collect()
}
