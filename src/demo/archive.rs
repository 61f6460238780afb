//! The account's last month, which gives `pw advise` a saving to prove, `pw limit` a week to explain, reports their
//! branches and `pw resume` something to find.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::thread::{Reply, SUMMARY_TOKENS, Thread};
use super::transcript::Transcript;
use super::week;
use crate::model::books::timeline::CompactionReason;
use crate::model::conversation::event::{Charge, Compacted, Event};
use crate::model::pricing::usage::Usage;
use crate::model::saving::tools::{Moved, ToolFit};
use crate::model::settings::threshold;
use crate::model::{DAY, HOUR, MINUTE, Millis, SECOND};
use crate::store::journal::Journal;
use crate::store::paths::Paths;
use crate::store::tool_notes;

/// How long ago the user switched on breaks and fitted tools.
pub const SAVING_FOR: Millis = 18 * DAY;
pub const BREAK_AT: u64 = 150_000;

const MODEL: &str = "claude-opus-5-5";
const HIDDEN_TOOLS: [(&str, u64); 3] = [("ReportFindings", 750), ("ScheduleWakeup", 1_290), ("Workflow", 1_670)];
const CALLS: [(&str, u64); 4] =
    [("Read(src/lib.rs)", 9_000), ("Bash(cargo test)", 6_000), ("Grep(TODO)", 1_500), ("Update(src/lib.rs)", 800)];
const CALLS_IN_TURN: usize = 24;
/// What follows each turn, in rotation. Some pauses outlast the cache.
const PAUSES: [Millis; 4] = [4 * MINUTE, 85 * MINUTE, 12 * MINUTE, 2 * HOUR];

/// What the demo looks for. Only a reply says it.
pub fn sought_word() -> String {
    say!("redondeo", "rounding")
}

struct Job {
    project: &'static str,
    branch: &'static str,
    pull_request: Option<u64>,
    days_ago: Millis,
    turns: usize,
    first_prompt: String,
    answer: String,
}

#[rustfmt::skip]
fn jobs() -> [Job; 10] {
    let job = |project, branch, pull_request, days_ago, turns, first_prompt| {
        Job { project, branch, pull_request, days_ago, turns, first_prompt, answer: say!("Hecho.", "Done.") }
    };
    [
        job("billing", "credit-notes", Some(212), 1, 8, say!("Añade las facturas rectificativas", "Add credit notes")),
        job("website", "help-pages", Some(48), 2, 4, say!("Traduce la ayuda", "Translate the help pages")),
        Job { answer: say!("El redondeo se hacía por línea, y no por factura.", "The rounding was done by line, not by invoice."),
            ..job("billing", "main", None, 3, 5, say!("Los totales bailan un céntimo", "Totals are a cent off")) },
        Job { answer: say!("Los precios anuales ya no llevan redondeo.", "Yearly prices no longer need rounding."),
            ..job("website", "pricing", Some(45), 4, 6, say!("Rehaz la página de precios", "Redo the pricing page")) },
        job("billing", "payments", Some(207), 9, 7, say!("Migra los pagos a la API nueva", "Move payments to the new API")),
        job("billing", "payments", Some(207), 12, 5, say!("Reintenta los pagos fallidos", "Retry failed payments")),
        job("website", "main", None, 15, 3, say!("Actualiza las dependencias", "Update the dependencies")),
        job("billing", "fast-tests", Some(198), 20, 6, say!("Acelera las pruebas", "Speed up the tests")),
        job("billing", "vat", Some(191), 24, 7, say!("Calcula el IVA por país", "Work out VAT by country")),
        job("website", "search", Some(39), 27, 4, say!("Añade un buscador", "Add a search box")),
    ]
}

pub fn write(paths: &Paths, home: &Path, now: Millis) -> Result<()> {
    let mut requests = Vec::new();
    for job in jobs() {
        requests.extend(live(&job, paths, home, now - job.days_ago * DAY)?);
    }
    week::write(paths, requests, now)
}

/// Writes what one conversation left behind. Returns the time of each request, and what it cost with any summary before it.
fn live(job: &Job, paths: &Paths, home: &Path, mut at: Millis) -> Result<Vec<(Millis, f64)>> {
    let (session, project) = (format!("earlier-{}", job.days_ago), home.join(job.project));
    fs::create_dir_all(project.join(".git"))?;
    let mut journal = Journal::of(paths, &session);
    journal.add(&Event::Began { project: project.to_string_lossy().into_owned() }.at(at));
    journal.add(&Event::Account(paths.account()).at(at));
    let is_saving = job.days_ago * DAY < SAVING_FOR;
    if is_saving {
        let hidden = HIDDEN_TOOLS.map(|(name, tokens)| Moved { name: name.to_owned(), tokens }).into();
        tool_notes::add_fitted(paths, at, &session, &ToolFit { hidden, ..ToolFit::default() })?;
    }

    let transcript = &mut Transcript::new(&paths.claude, project, &session, job.branch);
    let (mut thread, mut requests) = (Thread::new(None, MODEL, json!("high")), Vec::new());
    for turn in 0..job.turns {
        thread.prompt(transcript, at, &if turn == 0 { job.first_prompt.clone() } else { say!("Sigue", "Go on") })?;
        let calls = CALLS.into_iter().cycle().take(CALLS_IN_TURN).map(|(call, tokens)| Reply::Call(call, tokens));
        for reply in calls.chain([Reply::Answer(&job.answer)]) {
            at += 20 * SECOND;
            if thread.context >= threshold::SHIPPED {
                compact(&mut thread, transcript, &mut journal, at - SECOND, CompactionReason::Threshold)?;
            }
            thread.request(transcript, at, reply)?;
            requests.push((at, thread.take_usd()));
        }
        if is_saving && thread.context >= BREAK_AT {
            compact(&mut thread, transcript, &mut journal, at + MINUTE, CompactionReason::Break)?;
        }
        at += PAUSES[turn % PAUSES.len()];
    }
    if let Some(number) = job.pull_request {
        transcript.link_pull_request(at, number)?;
    }
    journal.add(&Event::Closed.at(at));
    journal.save()?;
    Ok(requests)
}

/// As a bridge would have recorded it, since no transcript holds a summary's request or its reason.
fn compact(
    thread: &mut Thread,
    transcript: &mut Transcript,
    journal: &mut Journal,
    at: Millis,
    reason: CompactionReason,
) -> Result<()> {
    let usage = Usage { read: thread.compact(transcript, at)?, output: SUMMARY_TOKENS, ..Usage::default() };
    journal.add(&Event::Summarised(Charge { id: at.to_string(), agent: None, model: MODEL.to_owned(), usage }).at(at));
    journal.add(&Event::Compacted(Compacted { from_wire: true, reason: Some(reason), ..Compacted::default() }).at(at));
    Ok(())
}
