//! What damage to a ledger has cost. It is kept until the user has seen it, since a background job may find it first.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::Millis;
use crate::store::files;
use crate::text::{Lang, local};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Damage {
    pub loss: Loss,
    /// Where the damaged files are.
    pub path: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    Nothing,
    /// With the span of the conversations that they were in.
    Requests {
        count: usize,
        first: Millis,
        last: Millis,
    },
    /// This many lines of a file of notes.
    Notes(usize),
    Unknown,
}

/// Each tells of a damage once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Teller {
    Report,
    Doctor,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Untold {
    damage: Damage,
    by: Teller,
}

fn path(folder: &Path) -> PathBuf {
    folder.join("damage.json")
}

pub fn add(folder: &Path, damage: &Damage) -> Result<()> {
    files::update_json(&path(folder), |all: &mut Vec<Untold>| {
        for by in [Teller::Report, Teller::Doctor] {
            let untold = Untold { damage: damage.clone(), by };
            if !all.contains(&untold) {
                all.push(untold);
            }
        }
    })
}

pub fn untold(folder: &Path, by: Teller) -> Vec<Damage> {
    let all: Vec<Untold> = files::read_json(&path(folder)).unwrap_or_default();
    all.into_iter().filter(|untold| untold.by == by).map(|untold| untold.damage).collect()
}

/// If that cannot be saved, the damage is told again.
pub fn mark_told(folder: &Path, damage: &Damage, by: Teller) {
    let told = Untold { damage: damage.clone(), by };
    files::update_json(&path(folder), |all: &mut Vec<Untold>| all.retain(|untold| *untold != told)).ok();
}

impl Damage {
    pub fn words(&self, lang: Lang) -> String {
        let path = self.path.display();
        match self.loss {
            Loss::Nothing => tr!(
                lang,
                "el libro de cuentas de {path} estaba dañado y se ha reparado; no se ha perdido nada",
                "the ledger in {path} was damaged and has been mended; nothing was lost"
            ),
            Loss::Requests { count, first, last } => tr!(
                lang,
                "el libro de cuentas estaba dañado y ha perdido {}, de conversaciones del {} al {}. Los archivos dañados quedan en {path}; si tienes una copia de seguridad: pw report --adopt ARCHIVO",
                "the ledger was damaged and lost {}, of conversations from {} to {}. The damaged files are kept in {path}; if you have a backup: pw report --adopt FILE",
                lang.count(count, ["petición", "peticiones"], ["request", "requests"]),
                local(first).format("%F"),
                local(last).format("%F")
            ),
            Loss::Notes(count) => tr!(
                lang,
                "{path} estaba dañado, y el libro de cuentas ha perdido {}; las peticiones siguen todas",
                "{path} was damaged, and the ledger lost {}; every request remains",
                lang.count(count, ["apunte", "apuntes"], ["dated note", "dated notes"])
            ),
            Loss::Unknown => tr!(
                lang,
                "parte del libro de cuentas estaba dañada y queda en {path}: lo que solo constaba allí se ha perdido, y no se sabe cuánto es. Si tienes una copia de seguridad: pw report --adopt ARCHIVO",
                "part of the ledger was damaged and is kept as {path}: what only that part held is lost, and pw cannot tell how much. If you have a backup: pw report --adopt FILE"
            ),
        }
    }
}
