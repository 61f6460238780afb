//! How far a file or a folder has been read. These are stored, so a change to a field needs a new edition of the
//! ledger's index, or of the listings.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use serde::{Deserialize, Serialize};

use crate::model::Millis;

/// What changes when a file does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileStamp {
    pub length: u64,
    pub inode: u64,
    /// Seconds and nanoseconds of the last change of status, which no program can set back.
    pub changed: (i64, i64),
}

impl From<&Metadata> for FileStamp {
    fn from(file: &Metadata) -> Self {
        Self { length: file.len(), inode: file.ino(), changed: (file.ctime(), file.ctime_nsec()) }
    }
}

/// Where the reading of a file stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FilePosition {
    pub stamp: FileStamp,
    /// The end of the last finished line.
    pub offset: u64,
    /// A checksum of the bytes just before `offset`, which tells a file that grew from one that was rewritten.
    pub tail_crc: u32,
}

/// By the digest of a transcript's path.
pub type Cursors = BTreeMap<u64, ScanCursor>;

/// Where a report stopped in a transcript.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScanCursor {
    pub position: FilePosition,
    /// The offset and the order of the last reply. Going on from there finds what leads up to the next.
    pub resume: (u64, Millis),
    /// An agent's `.meta.json` can arrive after its transcript.
    pub has_meta: bool,
    /// Tools' results were read too.
    pub has_sizes: bool,
    /// Finished lines that could not be counted.
    pub skipped: u64,
    /// Of what follows the last line break.
    pub ending: LineState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum LineState {
    #[default]
    Sound,
    Unfinished,
    Damaged,
}

/// By the digest of a folder's path.
pub type KnownFolders = BTreeMap<u64, FolderContents>;

/// What a folder holds that matters to a report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FolderContents {
    /// The folder's own. It changes when a name in it does, and not when a file grows.
    pub stamp: FileStamp,
    /// Each with whether an agent's `.meta.json` is beside it.
    pub transcripts: Vec<(String, bool)>,
    pub folders: Vec<String>,
}
