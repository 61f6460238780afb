//! Inside one agent: its prompt, its whole answer, and its calls, newest first.

use crossterm::event::KeyCode;
use ratatui::style::Stylize;
use ratatui::text::Span;

use super::agent_row::{AgentRow, changes_in, count_of_calls, is_at_work};
use super::scroll::Page;
use super::sheet::Sheet;
use super::{Target, call_in_brief};
use crate::model::conversation::activity::{Activity, Call, CallState};
use crate::model::conversation::agents::Status;
use crate::text::{clock, cut, width};

/// A longer prompt starts at the top, and is whole after the calls.
const PROMPT_ROWS_AT_TOP: usize = 6;
const ROWS_OF_ITS_START: usize = 3;

/// Each line of a text and each call is an entry, so that only those in sight are ever written.
pub fn page(row: AgentRow<'_>) -> Page<'_> {
    let (scene, lang) = (row.scene, row.scene.lang);
    let Some(activity) = scene.activities.get(&row.agent.id) else {
        return Page::new(1, move |_, sheet| {
            write_head(sheet, &row);
            sheet.row();
            sheet.text(lang.pick("No se encuentra su transcripción.", "Its transcript is not to be found.").dim());
        });
    };
    let Activity { prompt, answer, calls, .. } = activity;
    Page::new(1 + answer.len() + calls.len() + prompt.len(), move |index, sheet| {
        let (in_answer, in_calls) = (index.wrapping_sub(1), index.wrapping_sub(1 + answer.len()));
        if index == 0 {
            write_head(sheet, &row);
            write_prompt_at_top(sheet, prompt, lang.pick("Encargo", "Prompt"));
        } else if let Some(line) = answer.get(in_answer) {
            if in_answer == 0 {
                let is_answer = row.agent.status == Status::Done;
                sheet.heading(if is_answer {
                    lang.pick("Respuesta", "Answer")
                } else {
                    lang.pick("Lo último que dijo", "Latest words")
                });
            }
            write_line(sheet, line);
        } else if let Some(call) = calls.iter().nth_back(in_calls) {
            if in_calls == 0 {
                let count =
                    if activity.is_whole { count_of_calls(activity, lang) } else { tr!(lang, "Llamadas", "Calls") };
                sheet.row();
                sheet.hang("", [count.bold(), lang.pick(" · la última, primero", " · newest first").dim()]);
            }
            write_call(sheet, &row, call);
        } else if !fits_at_top(prompt, sheet.width) {
            let in_prompt = in_calls - calls.len();
            if in_prompt == 0 {
                sheet.heading(lang.pick("El encargo entero", "The whole prompt"));
            }
            write_line(sheet, &prompt[in_prompt]);
        }
    })
}

fn write_head(sheet: &mut Sheet, row: &AgentRow) {
    let scene = row.scene;
    let back = (scene.lang.pick("[ ‹ Volver ]", "[ ‹ Back ]").into(), None, Target::Key(KeyCode::Esc));
    let stop = scene.can_stop(row.agent).then(|| scene.button(scene.lang.pick("[ Detener ]", "[ Stop ]").into(), 'd'));
    sheet.buttons([back].into_iter().chain(stop));
    sheet.changing(changes_in(row.agent, scene), |sheet| {
        row.write_figures(sheet, false);
        row.write_wait(sheet);
    });
}

fn fits_at_top(prompt: &[String], cells: usize) -> bool {
    let rows = prompt.iter().take(PROMPT_ROWS_AT_TOP + 1).map(|line| width(line).div_ceil(cells.max(1)).max(1));
    rows.sum::<usize>() <= PROMPT_ROWS_AT_TOP
}

fn write_prompt_at_top(sheet: &mut Sheet, prompt: &[String], title: &'static str) {
    if prompt.is_empty() {
        return;
    }
    sheet.heading(title);
    if fits_at_top(prompt, sheet.width) {
        return prompt.iter().for_each(|line| write_line(sheet, line));
    }
    let start: Vec<&str> = prompt.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).take(8).collect();
    sheet.text(cut(&format!("{}…", start.join(" ")), (ROWS_OF_ITS_START * sheet.width).saturating_sub(16)));
}

/// What wraps stays under the line's own indentation.
fn write_line(sheet: &mut Sheet, line: &str) {
    let text = line.trim_start();
    sheet.hang(" ".repeat((line.len() - text.len()).min(sheet.width / 3)), [text.to_owned().into()]);
}

fn write_call(sheet: &mut Sheet, row: &AgentRow, call: &Call) {
    let mark: Span = match call.outcome {
        CallState::Pending if is_at_work(row.agent, row.scene) => "● ".yellow(),
        CallState::Done => "✓ ".green(),
        CallState::Pending | CallState::Failed => "✗ ".red(),
    };
    let [tool, target] = call_in_brief(&call.tool, call.target.as_deref(), usize::MAX, row.session);
    sheet.changing(changes_in(row.agent, row.scene), |sheet| {
        sheet.hang(mark, [format!("{} ", clock(call.at)).dim(), tool, target]);
    });
}
