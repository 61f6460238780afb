//! The account's earlier conversations, which give `pw advise` something to replay and `pw resume` something to find.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::thread::{Reply, Thread};
use super::transcript::Transcript;
use crate::model::settings::threshold;
use crate::model::{DAY, HOUR, MINUTE, Millis, SECOND};
use crate::store::paths::Paths;

const CALLS: [(&str, u64); 4] =
    [("Read(src/lib.rs)", 9_000), ("Bash(cargo test)", 6_000), ("Grep(TODO)", 1_500), ("Update(src/lib.rs)", 800)];
const CALLS_IN_TURN: usize = 24;
/// What follows each turn, in rotation. Some pauses outlast the cache.
const PAUSES: [Millis; 4] = [4 * MINUTE, 85 * MINUTE, 12 * MINUTE, 2 * HOUR];

/// What the demo looks for. Only a reply says it.
pub fn sought_word() -> String {
    say!("redondeo", "rounding")
}

/// Each with its project, its age in days, its turns, its first prompt and its answers.
#[rustfmt::skip]
fn conversations() -> [(&'static str, Millis, usize, String, String); 6] {
    let done = || say!("Hecho.", "Done.");
    [
        ("billing", 2, 7, say!("Añade las facturas rectificativas", "Add credit notes"), done()),
        ("billing", 4, 5, say!("Los totales bailan un céntimo", "Totals are a cent off"),
            say!("El redondeo se hacía por línea, y no por factura.", "The rounding was done by line, not by invoice.")),
        ("website", 6, 3, say!("Rehaz la página de precios", "Redo the pricing page"),
            say!("Los precios anuales ya no llevan redondeo.", "Yearly prices no longer need rounding.")),
        ("billing", 9, 8, say!("Migra los pagos a la API nueva", "Move payments to the new API"), done()),
        ("website", 13, 4, say!("Traduce la ayuda", "Translate the help pages"), done()),
        ("billing", 17, 6, say!("Acelera las pruebas", "Speed up the tests"), done()),
    ]
}

pub fn write(paths: &Paths, home: &Path, now: Millis) -> Result<()> {
    for (project, days, turns, first_prompt, answer) in conversations() {
        fs::create_dir_all(home.join(project))?;
        let transcript = &mut Transcript::new(&paths.claude, home.join(project), &format!("earlier-{days}"));
        let (mut thread, mut at) = (Thread::new(None, "claude-opus-5-5", json!("high")), now - days * DAY);
        for turn in 0..turns {
            thread.prompt(transcript, at, &if turn == 0 { first_prompt.clone() } else { say!("Sigue", "Go on") })?;
            for (call, tokens) in CALLS.into_iter().cycle().take(CALLS_IN_TURN) {
                at += 20 * SECOND;
                if thread.context >= threshold::SHIPPED {
                    thread.compact(transcript, at)?;
                }
                thread.request(transcript, at, Reply::Call(call, tokens))?;
            }
            thread.request(transcript, at + SECOND, Reply::Answer(&answer))?;
            at += PAUSES[turn % PAUSES.len()];
        }
    }
    Ok(())
}
