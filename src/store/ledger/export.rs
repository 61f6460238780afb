//! Requests as a file to take to another machine, and reading such a file or a backup of a ledger.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{Ledger, file, frame, older};
use crate::model::books::timeline::{Request, RequestKind};
use crate::model::books::usage_log::repos::Repos;
use crate::model::report::branch_rules::links_within;
use crate::model::report::{PlacedThread, Selection};
use crate::store::files::{cannot_read, cannot_write};

/// Writes the requests that a selection counts, and returns how many they are.
pub fn write(path: &Path, selection: &Selection) -> Result<usize> {
    let encode = |conversation: &[PlacedThread]| {
        let mut threads = Vec::from_iter(conversation.iter().map(|placed| placed.log.clone()));
        // What a fork inherited costs nothing, and explains its first request.
        let is_kept = |request: &Request| selection.counts(request) || request.usage.is_empty();
        let is_whole = threads.iter().flat_map(|thread| &thread.requests).all(is_kept);
        for (thread, whole) in threads.iter_mut().zip(conversation) {
            thread.requests.retain(is_kept);
            // Side requests are worked out from the totals, which would take all that is left out for one too.
            if is_whole {
                thread.requests.retain(|request| request.kind != RequestKind::Side);
            } else {
                thread.totals.clear();
                thread.requests.retain(|request| request.usage.worth == 0);
                thread.pull_requests = links_within(whole.log, &thread.requests);
            }
        }
        let count =
            threads.iter().flat_map(|thread| &thread.requests).filter(|request| selection.counts(request)).count();
        let in_repos = conversation[0].whereabouts.stays.iter().filter(|stay| stay.folder != stay.repo);
        let in_repos: Vec<_> = in_repos.map(|stay| (stay.folder.clone(), stay.repo.clone())).collect();
        (count > 0).then(|| (count, file::frames_of(&threads), in_repos))
    };
    let (mut parts, mut repos, mut total) = (vec![frame::title(frame::EXPORT)], Repos::default(), 0);
    for (count, frames, in_repos) in selection.map_conversations(encode).into_iter().flatten() {
        total += count;
        parts.push(frames);
        repos.learn(in_repos);
    }
    parts.push(file::ending(&repos));
    replace(path, &parts).with_context(|| cannot_write(path))?;
    Ok(total)
}

/// An earlier export stays until the new one is whole.
fn replace(path: &Path, parts: &[Vec<u8>]) -> io::Result<()> {
    let write = |mut file: &File| parts.iter().try_for_each(|part| file.write_all(part));
    let permissions = match fs::metadata(path) {
        // A pipe or a device cannot be replaced.
        Ok(existing) if !existing.is_file() => return write(&File::create(path)?),
        Ok(existing) => existing.permissions(),
        Err(_) => Permissions::from_mode(0o666),
    };
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let draft = tempfile::Builder::new().permissions(permissions).tempfile_in(path.parent().unwrap_or(&path))?;
    write(draft.as_file())?;
    draft.as_file().sync_data()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Reads an export, or a backup of a ledger: its folder, or a file of it. A damaged export is refused, since it can be
/// made again. Of a damaged backup it takes what is sound, and [`Ledger::damage`] tells.
pub fn read(path: &Path) -> Result<Ledger> {
    let name = path.display();
    let is_neither = || {
        say!(
            "{name} no es una exportación de pw ni la copia de un libro de cuentas; se crean con pw report --export",
            "{name} is not an export of pw, nor a copy of a ledger; pw report --export makes one"
        )
    };
    if path.is_dir() {
        return Ledger::of_backup(path)?.with_context(is_neither);
    }
    let (mut file, mut bytes) = (File::open(path).with_context(|| cannot_read(path))?, Vec::new());
    // Any other file is refused before it is read whole.
    (&file).take(frame::LONGEST_TITLE as u64).read_to_end(&mut bytes).with_context(|| cannot_read(path))?;
    let is_export = bytes.starts_with(frame::EXPORT.as_bytes());
    ensure!(is_export || bytes.starts_with(frame::LEDGER.as_bytes()), is_neither());
    frame::refuse_newer(path, &bytes)?;
    file.read_to_end(&mut bytes).with_context(|| cannot_read(path))?;

    let mut ledger = Ledger::empty(path);
    if let Some(log) = older::decode(&bytes) {
        ledger.take_in(log);
        return Ok(ledger);
    }
    if frame::is_whole(&bytes) {
        file::read(&bytes, |log| ledger.take_in(log));
        return Ok(ledger);
    }
    if !is_export {
        ledger.salvage(path, &bytes);
    }
    if ledger.is_empty() {
        bail!(say!(
            "{name} está dañado, o no tiene peticiones: vuelve a copiarlo o a exportarlo",
            "{name} is damaged, or holds no requests: copy or export it again"
        ));
    }
    Ok(ledger)
}
