//! Writing so that a reader never sees half a file, and taking turns with other processes.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use crate::os::watch::DRAFT_EXTENSION;

pub fn cannot_read(path: &Path) -> String {
    say!("no se puede leer {}", "cannot read {}", path.display())
}

pub fn cannot_write(path: &Path) -> String {
    say!("no se puede escribir {}", "cannot write {}", path.display())
}

/// Makes a folder and its parents, for the user alone.
pub fn private_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).with_context(|| cannot_write(path))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// A private file with these contents, beside `path` and ready to take its name.
pub fn draft(path: &Path, contents: &[u8]) -> Result<NamedTempFile> {
    private_folder(folder_of(path))?;
    let file = tempfile::Builder::new().suffix(&format!(".{DRAFT_EXTENSION}")).tempfile_in(folder_of(path));
    file.and_then(|mut file| file.write_all(contents).map(|()| file)).with_context(|| cannot_write(path))
}

/// Replaces a file in one step.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    put(draft(path, contents)?, path)
}

fn put(draft: NamedTempFile, path: &Path) -> Result<()> {
    draft.persist(path).map(drop).map_err(|failure| failure.error).with_context(|| cannot_write(path))
}

/// Opens a private file for adding to its end, and makes it if need be.
pub fn appendable(path: &Path) -> Result<File> {
    private_folder(folder_of(path))?;
    File::options().append(true).create(true).mode(0o600).open(path).with_context(|| cannot_write(path))
}

/// Waits for a lock, which ends with the returned file or with the process, however that dies.
pub fn lock(path: &Path, patience: Duration) -> Result<File> {
    let (file, began) = (appendable(path)?, Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(fs::TryLockError::Error(error)) => return Err(error).with_context(|| cannot_write(path)),
            Err(fs::TryLockError::WouldBlock) if began.elapsed() >= patience => {
                bail!(say!("otro proceso de pw no suelta {}", "another pw process is holding {}", path.display()))
            }
            // Less often as the wait goes on, or many that wait would take the processor from the one that holds it.
            Err(fs::TryLockError::WouldBlock) => {
                std::thread::sleep((began.elapsed() / 16).clamp(Duration::from_millis(2), Duration::from_millis(50)))
            }
        }
    }
}

/// A state file's value. These files can all be made again, so one that is missing or damaged is just absent.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Swaps the new file with the old where it can. Renaming over a file makes ext4 go to the disk each time.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let draft = draft(path, &serde_json::to_vec(value)?)?;
    renameat_with(CWD, draft.path(), CWD, path, RenameFlags::EXCHANGE).or_else(|_| put(draft, path))
}

/// Changes a state file that several processes share. It is written only if the change made a difference.
pub fn update_json<T, R>(path: &Path, change: impl FnOnce(&mut T) -> R) -> Result<R>
where
    T: Serialize + DeserializeOwned + Default + Clone + PartialEq,
{
    let _turn = lock(&folder_of(path).join(".lock"), Duration::from_secs(2))?;
    let before: T = read_json(path).unwrap_or_default();
    let mut value = before.clone();
    let result = change(&mut value);
    if value != before {
        write_json(path, &value)?;
    }
    Ok(result)
}

/// A large value that can be made again, and is read often. One that does not start with `format` is of another release.
pub fn read_index<T: DeserializeOwned>(path: &Path, format: &[u8]) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (checksum, body) = bytes.strip_prefix(format)?.split_first_chunk()?;
    postcard::from_bytes(body).ok().filter(|_| u32::from_le_bytes(*checksum) == crc32fast::hash(body))
}

pub fn write_index(path: &Path, format: &[u8], value: &impl Serialize) -> Result<()> {
    let body = postcard::to_stdvec(value)?;
    replace(path, &[format, &crc32fast::hash(&body).to_le_bytes(), &body].concat())
}

/// What a folder holds; nothing if it cannot be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn is_older(path: &Path, age: Duration) -> bool {
    fs::metadata(path).and_then(|file| file.modified()).is_ok_and(|at| at.elapsed().is_ok_and(|passed| passed > age))
}
