//! What a report says of the ledger itself, and `pw report --adopt`.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;

use crate::cmd::{print, warn};
use crate::model::Millis;
use crate::records::usage::{self, Counted};
use crate::store::context::Context;
use crate::store::ledger::damage::{self, Loss, Teller};
use crate::store::ledger::{ALWAYS, Ledger, accounts, export};
use crate::text::{Lang, one_line};

/// Warns of damage, and of what could not be read or saved. A program may hide its warnings from the user, so a loss
/// that only a program was told of is told again.
pub fn tell_faults(counted: &Counted, is_for_programs: bool, lang: Lang) {
    for paths in &counted.accounts {
        let folder = accounts::folder(paths, &paths.account());
        for damage in damage::untold(&folder, Teller::Report) {
            warn(&damage.words(lang));
            if damage.loss == Loss::Nothing || io::stderr().is_terminal() || !(is_for_programs || is_stderr_discarded())
            {
                damage::mark_told(&folder, &damage, Teller::Report);
            }
        }
    }
    for damage in counted.log.damage() {
        warn(&damage.words(lang));
    }
    for error in &counted.log.unread {
        warn(&tr!(
            lang,
            "parte del libro de cuentas no se ha podido leer, así que puede que solo cuenten las transcripciones que aún existen: {error:#}",
            "part of the ledger could not be read, so it may be that only the transcripts that still exist count: {error:#}"
        ));
    }
    for error in &counted.unsaved {
        warn(&tr!(lang, "el libro de cuentas no se ha guardado: {error:#}", "the ledger was not saved: {error:#}"));
    }
}

fn is_stderr_discarded() -> bool {
    let (stderr, null) = (rustix::fs::fstat(io::stderr()), rustix::fs::stat("/dev/null"));
    stderr.is_ok_and(|stderr| null.is_ok_and(|null| (stderr.st_dev, stderr.st_ino) == (null.st_dev, null.st_ino)))
}

pub fn adopt(context: &Context, path: &Path, now: Millis) -> Result<()> {
    let (paths, lang) = (&context.paths, context.lang);
    let mut ledger = Ledger::open(paths, &ALWAYS)?;
    usage::update(&mut ledger, paths, now);
    let before = ledger.requests();
    // The ledger of an account that is still in use is only copied.
    let is_orphan = |name: &String| {
        *name != paths.account() && accounts::owner(paths, name).is_none_or(|owner| !owner.folder.exists())
    };
    match accounts::name_at(paths, path).filter(is_orphan) {
        Some(name) => ledger.take_over(paths, name)?,
        None => ledger.adopt(export::read(path)?),
    }
    ledger.save(paths)?;
    if let Some(error) = ledger.unread.pop() {
        return Err(error);
    }
    let added =
        lang.count(ledger.requests().saturating_sub(before), ["petición", "peticiones"], ["request", "requests"]);
    let name = one_line(&path.display().to_string());
    print(&tr!(lang, "He añadido {added} de {name} a esta cuenta.", "Added {added} from {name} to this account."))?;
    let counted = Counted { log: ledger, accounts: vec![paths.clone()], scan: Default::default(), unsaved: Vec::new() };
    tell_faults(&counted, false, lang);
    Ok(())
}
