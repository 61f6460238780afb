//! What can be saved of a damaged ledger of format 1 or 2, which has one checksum for all of it.

use super::damage::Loss;
use super::{frame, older};
use crate::model::books::usage_log::UsageLog;

/// `pw ledger 2` and a line break.
const TITLE: usize = frame::LEDGER.len() + 2;
/// CRC-32's, with its lowest power first.
const POLYNOMIAL: u32 = 0xEDB8_8320;
/// How much may be missing from a file that was cut.
const PADDINGS: [usize; 3] = [1 << 12, 1 << 20, 1 << 26];

/// Mends one flipped bit, or reads up to a cut. After other damage no figure could be trusted.
pub fn salvage(file: &[u8]) -> Option<(UsageLog, Loss)> {
    let (checksum, body) = file.get(TITLE..)?.split_first_chunk()?;
    let difference = u32::from_le_bytes(*checksum) ^ crc32fast::hash(body);
    let Some((version @ (1 | 2), _)) = frame::after_title(file).filter(|_| difference != 0) else {
        // The title is what was hit.
        let log = [2, 1].into_iter().filter(|_| difference == 0).find_map(|version| decode(version, body))?;
        return Some((log, Loss::Nothing));
    };
    if difference.is_power_of_two() {
        return Some((decode(version, body)?, Loss::Nothing));
    }
    let mut body = body.to_vec();
    if let Some(bit) = flipped_bit(difference, body.len() * 8) {
        body[bit / 8] ^= 1 << (bit % 8);
        if let Some(log) = decode(version, &body) {
            return Some((log, Loss::Nothing));
        }
        body[bit / 8] ^= 1 << (bit % 8);
    }
    if decode(version, &body).is_some() {
        // It has all its parts, so it was not cut.
        return None;
    }
    Some((up_to_the_cut(version, body)?, Loss::Unknown))
}

fn decode(version: u32, body: &[u8]) -> Option<UsageLog> {
    let title = format!("{}{version}\n", frame::LEDGER);
    older::decode(&[title.as_bytes(), &crc32fast::hash(body).to_le_bytes(), body].concat())
}

/// A bit changes the checksum by an amount that depends only on how far from the end it is.
fn flipped_bit(difference: u32, bits: usize) -> Option<usize> {
    let mut change = 1;
    for bit in (0..bits).rev() {
        change = if change & 1 == 1 { change >> 1 ^ POLYNOMIAL } else { change >> 1 };
        if change == difference {
            return Some(bit);
        }
    }
    None
}

/// Zeros stand in for what is missing. They decode as empty threads and requests, which are then left out.
fn up_to_the_cut(version: u32, mut body: Vec<u8>) -> Option<UsageLog> {
    let length = body.len();
    let mut log = PADDINGS.into_iter().find_map(|padding| {
        body.resize(length + padding, 0);
        decode(version, &body)
    })?;
    for thread in &mut log.threads {
        thread.requests.retain(|request| !request.usage.is_empty() && request.usage.is_plausible());
    }
    log.threads.retain(|thread| !thread.requests.is_empty());
    log.repos.0.retain(|_, root| !root.is_empty() && !root.contains('\0'));
    Some(log)
}
