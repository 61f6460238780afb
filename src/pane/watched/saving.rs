//! The month's saving, for tab 4. Working it out takes the ledger, so another process does, and only while the tab shows.

use crate::control::sessions::sweep;
use crate::model::advice::MonthsSaving;
use crate::model::{MINUTE, Millis};
use crate::store::paths::Paths;
use crate::store::shared::Shared;
use crate::store::{advice, settings};

const RENEWED_EVERY: Millis = 2 * MINUTE;

pub struct WatchedSaving {
    pub file: Shared<Option<MonthsSaving>>,
    /// When it was last asked for since the tab came into sight, and the session's new tokens then.
    asked: Option<(Millis, u64)>,
}

impl WatchedSaving {
    pub fn of(paths: &Paths, account: &str) -> Self {
        Self { file: advice::months_saving(paths, account), asked: None }
    }

    /// Asks as the tab comes into sight, and again once more has been spent.
    pub fn keep_current(&mut self, paths: &Paths, is_shown: bool, new_tokens: u64, now: Millis) {
        if !is_shown {
            self.asked = None;
        } else if self.asked.is_none_or(|(at, then)| new_tokens != then && (now - at).abs() >= RENEWED_EVERY) {
            self.asked = Some((now, new_tokens));
            if settings::history(paths, now).is_ok_and(|history| !history.changes().is_empty()) {
                sweep::in_background(["--saving"], || {});
            }
        }
    }
}
