//! Which failures are news. The log gets each different one, and the user one of each kind.

use std::collections::BTreeSet;

use crate::model::digest;
use crate::os::watch::DRAFT_EXTENSION;

#[derive(Default)]
pub struct Troubles {
    logged: BTreeSet<u64>,
    told: BTreeSet<u64>,
}

impl Troubles {
    pub fn is_new(&mut self, text: &str) -> bool {
        // A temporary file has another name at each attempt.
        let lasting: String = text.split(' ').filter(|word| !word.contains(DRAFT_EXTENSION)).collect();
        self.logged.insert(digest(&lasting))
    }

    /// The kind is what failed, which comes before the first colon; the cause comes after it.
    pub fn is_new_kind(&mut self, text: &str) -> bool {
        self.told.insert(digest(text.split(": ").next().unwrap_or_default()))
    }
}
