//! Claude Code's list of skills: an entry for each, `- name: description`, which may go on for more lines.

use super::{ShortSkill, tokens_in};
use crate::model::digest;

pub struct Entry<'a> {
    pub name: &'a str,
    /// The same for as long as the entry is.
    pub digest: u64,
    /// All that follows its first sentence.
    pub rest: &'a str,
    rest_start: usize,
}

pub fn entries(listing: &str) -> Vec<Entry<'_>> {
    let mut starts: Vec<usize> = listing.match_indices("\n- ").map(|(at, _)| at + 1).collect();
    if listing.starts_with("- ") {
        starts.insert(0, 0);
    }
    let ends = starts.iter().skip(1).copied().chain([listing.len()]);
    let mut entries = Vec::new();
    for (&start, end) in starts.iter().zip(ends) {
        let text = listing[start..end].trim_end();
        let Some((name, description)) = text["-".len()..].split_once(": ") else { continue };
        let rest = &description[first_sentence(description).len()..];
        entries.push(Entry {
            name: name.trim(),
            digest: digest(text),
            rest,
            rest_start: start + text.len() - rest.len(),
        });
    }
    entries
}

/// The list with the entries of these digests cut to their first sentence, and the skills that were.
pub fn shorten(listing: &str, digests: &[u64]) -> (String, Vec<ShortSkill>) {
    let (mut short, mut skills, mut copied) = (String::new(), Vec::new(), 0);
    for entry in entries(listing).iter().filter(|entry| digests.contains(&entry.digest)) {
        short += &listing[copied..entry.rest_start];
        copied = entry.rest_start + entry.rest.len();
        skills.push(ShortSkill {
            name: entry.name.to_owned(),
            tokens: tokens_in(entry.rest.len()),
            digest: entry.digest,
        });
    }
    (short + &listing[copied..], skills)
}

/// A sentence ends at a stop that a space and no small letter follow, unless the stop is that of `e.g.` or `i.e.`.
fn first_sentence(text: &str) -> &str {
    for (at, stop) in text.match_indices(['.', '!', '?', '。']) {
        let (sentence, after) = text.split_at(at + stop.len());
        let is_abbreviation = ["e.g.", "i.e.", " vs.", " ej."].iter().any(|word| sentence.ends_with(word));
        let starts_another =
            after.starts_with(char::is_whitespace) && !after.trim_start().starts_with(char::is_lowercase);
        if stop == "。" || (starts_another && !is_abbreviation) {
            return sentence;
        }
    }
    text
}
