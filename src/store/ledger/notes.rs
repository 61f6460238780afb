//! An account's dated facts that are not requests, such as the readings of its limits.
//!
//! Each kind has a file for each week, with a line for each note: a checksum, the time and the note as JSON. A line is
//! added in one write, so writers need no lock, and damage costs only the lines that it hits.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::accounts;
use super::damage::{self, Damage, Loss};
use crate::model::sorting::Sorting;
use crate::model::{DAY, Millis};
use crate::store::files::{self, cannot_read, cannot_write};
use crate::store::paths::Paths;

const NOTES: &str = "notes";
const WEEK: Millis = 7 * DAY;
/// The time of a line that is no note, but the number of damaged lines that are already on record.
const DAMAGE_ON_RECORD: Millis = Millis::MIN;

/// Every time there is.
pub const ALWAYS: Range<Millis> = Millis::MIN..Millis::MAX;

/// The stored type of one kind of note. Users keep these, so a field may be added, with a default, but never changed.
pub trait Note: Serialize + DeserializeOwned {
    /// The name of its folder.
    const KIND: &'static str;
}

/// Adds a note to the account's ledger. It waits for nothing, so a bridge may call it.
pub fn add<N: Note>(paths: &Paths, at: Millis, note: &N) -> Result<()> {
    let path = folder_of::<N>(paths).join(at.div_euclid(WEEK).to_string());
    if !path.exists() {
        accounts::remember(paths, &Default::default())?;
    }
    add_line(&path, at, &serde_json::to_string(note)?)
}

fn add_line(path: &Path, at: Millis, json: &str) -> Result<()> {
    let text = format!("{at} {json}");
    // The first line break ends a line that a crash or a full disk left unfinished.
    let line = format!("\n{:08x} {text}\n", crc32fast::hash(text.as_bytes()));
    files::appendable(path)?.write_all(line.as_bytes()).with_context(|| cannot_write(path))
}

/// The account's notes of one kind in a period, oldest first.
pub fn read<N: Note>(paths: &Paths, times: Range<Millis>) -> Result<Vec<(Millis, N)>> {
    let mut notes = Vec::new();
    for path in weeks::<N>(paths, &times) {
        notes.extend(read_week(&path, &times)?);
    }
    Ok(notes)
}

/// The account's last note of one kind that is older than `before`.
pub fn latest<N: Note>(paths: &Paths, before: Millis) -> Result<Option<(Millis, N)>> {
    let times = Millis::MIN..before;
    for path in weeks::<N>(paths, &times).iter().rev() {
        if let Some(last) = read_week(path, &times)?.pop() {
            return Ok(Some(last));
        }
    }
    Ok(None)
}

fn folder_of<N: Note>(paths: &Paths) -> PathBuf {
    accounts::folder(paths, &paths.account()).join(NOTES).join(N::KIND)
}

/// Adds all the notes of one ledger's folder to another's.
pub(super) fn copy_all(from: &Path, to: &Path) -> Result<()> {
    for week in all_weeks(from) {
        let (lines, path) = (fs::read(&week).with_context(|| cannot_read(&week))?, to.join(week.strip_prefix(from)?));
        files::appendable(&path)?.write_all(&lines).with_context(|| cannot_write(&path))?;
    }
    Ok(())
}

/// The files that may hold notes of these times, oldest first.
fn weeks<N: Note>(paths: &Paths, times: &Range<Millis>) -> Vec<PathBuf> {
    let wanted = times.start.div_euclid(WEEK)..=times.end.div_euclid(WEEK);
    let numbered = |path: PathBuf| Some((path.file_name()?.to_str()?.parse::<i64>().ok()?, path));
    let mut weeks: Vec<_> = files::entries(&folder_of::<N>(paths)).filter_map(numbered).collect();
    weeks.retain(|(week, _)| wanted.contains(week));
    weeks.sort_with(Ord::cmp);
    weeks.into_iter().map(|(_, path)| path).collect()
}

fn read_week<N: Note>(path: &Path, times: &Range<Millis>) -> Result<Vec<(Millis, N)>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        result => result.with_context(|| cannot_read(path))?,
    };
    let (mut notes, mut seen) = (Vec::new(), HashSet::new());
    // A line is there twice if the adoption of a ledger was interrupted.
    for (at, json) in sound_lines(path, &bytes).into_iter().filter(|note| seen.insert(*note)) {
        // One that does not parse was written by a later pw.
        if times.contains(&at)
            && let Ok(note) = serde_json::from_str(json)
        {
            notes.push((at, note));
        }
    }
    notes.sort_on(|(at, _)| *at);
    Ok(notes)
}

/// Puts on record the damage in all the notes of a ledger's folder.
pub fn examine(folder: &Path) {
    for path in all_weeks(folder) {
        sound_lines(&path, &fs::read(&path).unwrap_or_default());
    }
}

fn all_weeks(folder: &Path) -> impl Iterator<Item = PathBuf> {
    files::entries(&folder.join(NOTES)).flat_map(|kind| files::entries(&kind))
}

/// The time and the JSON of each note in a week's file. Damage that is new is put on record, where it can be.
fn sound_lines<'a>(path: &Path, bytes: &'a [u8]) -> Vec<(Millis, &'a str)> {
    let (mut notes, mut damaged, mut on_record) = (Vec::new(), 0, 0);
    for line in bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
        match sound(line) {
            Some((DAMAGE_ON_RECORD, count)) => on_record = count.parse().unwrap_or(on_record),
            Some(note) => notes.push(note),
            None => damaged += 1,
        }
    }
    if damaged > on_record
        && let Some(ledger) = path.ancestors().nth(3)
        && damage::add(ledger, &Damage { loss: Loss::Notes(damaged - on_record), path: path.to_owned() }).is_ok()
    {
        add_line(path, DAMAGE_ON_RECORD, &damaged.to_string()).ok();
    }
    notes
}

/// The time and the JSON of a line whose checksum is right.
fn sound(line: &[u8]) -> Option<(Millis, &str)> {
    let (checksum, text) = str::from_utf8(line).ok()?.split_once(' ')?;
    if u32::from_str_radix(checksum, 16) != Ok(crc32fast::hash(text.as_bytes())) {
        return None;
    }
    let (at, json) = text.split_once(' ')?;
    Some((at.parse().ok()?, json))
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Mark(u32);

    impl Note for Mark {
        const KIND: &'static str = "marks";
    }

    #[test]
    fn notes_come_back_by_period_and_in_order_of_time() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        for (day, mark) in [(20, 3), (1, 1), (9, 2), (8, 4)] {
            add(&paths, day * DAY, &Mark(mark)).unwrap();
        }
        assert_eq!(read(&paths, 2 * DAY..20 * DAY).unwrap(), [(8 * DAY, Mark(4)), (9 * DAY, Mark(2))]);
        assert_eq!(latest(&paths, 20 * DAY).unwrap(), Some((9 * DAY, Mark(2))));
        assert_eq!(latest::<Mark>(&paths, DAY).unwrap(), None);
    }

    #[test]
    fn a_torn_line_costs_no_other_and_is_put_on_record_once() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        add(&paths, 1, &Mark(1)).unwrap();
        files::appendable(&folder_of::<Mark>(&paths).join("0")).unwrap().write_all(b"\n0badf00d 2 2").unwrap();
        add(&paths, 3, &Mark(3)).unwrap();
        assert_eq!(read(&paths, ALWAYS).unwrap(), [(1, Mark(1)), (3, Mark(3))]);

        let ledger = accounts::folder(&paths, &paths.account());
        let [told] = damage::untold(&ledger, damage::Teller::Report).try_into().unwrap();
        damage::mark_told(&ledger, &told, damage::Teller::Report);
        examine(&ledger);
        assert_eq!((told.loss, damage::untold(&ledger, damage::Teller::Report)), (Loss::Notes(1), vec![]));
    }
}
