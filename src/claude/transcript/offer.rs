//! The tools and skills that a conversation started with.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use crate::claude::decoder::note_offer;
use crate::model::saving::tools::Sighting;
use crate::os::jsonl::{self, Line};

/// Claude Code records them around the first reply, in some 100 KB.
const START_BYTES: u64 = 512 << 10;

pub fn sighting(transcript: &Path) -> io::Result<Sighting> {
    let mut sighting = Sighting::default();
    jsonl::read_lines(BufReader::new(File::open(transcript)?.take(START_BYTES)), |line| {
        if let Line::Whole(line) = line {
            note_offer(line, &mut sighting);
        }
    })?;
    Ok(sighting)
}
