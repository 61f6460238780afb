//! How the ledgers stand, for `pw doctor`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::{accounts, usage};
use crate::model::Millis;
use crate::store::ledger::accounts::Orphan;
use crate::store::ledger::damage::{self, Damage, Teller};
use crate::store::ledger::{self, ALWAYS, Ledger, notes};
use crate::store::paths::Paths;

pub struct Checkup {
    pub folder: PathBuf,
    pub requests: usize,
    /// What the doctor has not told of before.
    pub damage: Vec<Damage>,
    /// Why the ledger cannot be read or written.
    pub faults: Vec<anyhow::Error>,
}

/// Reads all of the account's ledger, and mends what is damaged.
pub fn of(paths: &Paths, now: Millis) -> Result<Checkup> {
    let folder = ledger::accounts::folder(paths, &paths.account());
    let mut ledger = Ledger::open(paths, &ALWAYS)?;
    let mut faults = Vec::from_iter(ledger.examine().err());
    if !ledger.damage().is_empty() {
        usage::update(&mut ledger, paths, now);
        if faults.is_empty() {
            faults.extend(ledger.save(paths).err());
        }
    }
    notes::examine(&folder);
    let mut damage = damage::untold(&folder, Teller::Doctor);
    for one in &damage {
        damage::mark_told(&folder, one, Teller::Doctor);
    }
    damage.extend(ledger.damage());
    faults.append(&mut ledger.unread);
    Ok(Checkup { folder, requests: ledger.requests(), damage, faults })
}

/// The ledgers that none of the accounts of a report has, and whose own account is gone or unknown.
pub fn orphans(paths: &Paths) -> Vec<Orphan> {
    let known: BTreeSet<String> = accounts::of_reports(paths).iter().flat_map(ledger::accounts::all_names).collect();
    ledger::accounts::orphans(paths, &known)
}
