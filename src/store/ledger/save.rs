//! Saving a ledger, and clearing away what it has taken in.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};

use super::damage::{self, Damage, Loss};
use super::folder::Folder;
use super::{ALWAYS, Ledger, accounts, notes};
use crate::store::files::{self, cannot_write};
use crate::store::paths::Paths;

impl Ledger {
    /// Writes what is new, if anything is. After a failure the files are as they were, and this still has everything.
    pub fn save(&mut self, paths: &Paths) -> Result<()> {
        let has_chores = !(self.pending.arrivals.is_empty() && self.pending.adopted.is_empty());
        if self.saved.is_out_of_reach || !(self.has_news() || has_chores) {
            return Ok(());
        }
        let _turn = self.folder.lock()?;
        if self.folder.stamps() != self.saved.stamps {
            self.catch_up()?;
        }
        let mut can_append = Folder::can_append(&self.contents, self.saved.length);
        if self.contents.read_fingerprints().is_err() || (!can_append && self.contents.check(&ALWAYS).is_err()) {
            self.mend();
            can_append = false;
        }
        if self.saved.is_out_of_reach {
            return Ok(());
        }
        // A loss is on record before the files that show it are replaced.
        self.record_damage()?;
        if can_append && self.has_news() {
            self.folder.append(&self.contents, &self.progress, self.saved.length)?;
        } else if !can_append {
            self.folder.write_anew(&self.contents, &self.progress)?;
        }
        self.clear_away(paths)?;
        // This frees what was unsaved. An empty period is asked for, since what was just written needs no check.
        if let Ok(saved) = Self::read(&self.folder, &(0..0))? {
            (self.contents, self.saved) = (saved.contents, saved.saved);
        }
        Ok(())
    }

    fn has_news(&self) -> bool {
        self.is_mended()
            || self.progress != self.saved.progress
            || self.contents.repos.0.len() != self.saved.repos
            || !self.contents.unsaved_keys().is_empty()
    }

    /// Goes on from what another process has saved. The few files that only this one had read will be read again.
    fn catch_up(&mut self) -> Result<()> {
        let theirs = Self::read_or_mend(&self.folder, &self.times)?;
        let ours = std::mem::replace(self, theirs);
        ours.contents.hand_over(&ours.contents.unsaved_keys(), |log| self.take_in(log));
        self.pending = ours.pending;
        self.unread.extend(ours.unread);
        Ok(())
    }

    fn record_damage(&mut self) -> Result<()> {
        let folder = &self.folder;
        if let Some(loss) = self.loss() {
            let path = if loss == Loss::Nothing { folder.0.clone() } else { folder.set_aside(&folder.main_files())? };
            damage::add(&folder.0, &Damage { loss, path })?;
        }
        self.diagnosis = None;
        if self.pending.damaged_arrivals.iter().any(|path| path.exists()) {
            let path = folder.set_aside(&self.pending.damaged_arrivals)?;
            damage::add(&folder.0, &Damage { loss: Loss::Unknown, path })?;
        }
        self.pending.damaged_arrivals.clear();
        for damage in &self.pending.damage {
            damage::add(&folder.0, damage)?;
        }
        self.pending.damage.clear();
        Ok(())
    }

    fn clear_away(&mut self, paths: &Paths) -> Result<()> {
        for path in self.pending.arrivals.drain(..) {
            // One that stays is taken in again, which changes nothing.
            fs::remove_file(path).ok();
        }
        let mut former_names = BTreeSet::new();
        for name in &self.pending.adopted {
            former_names.extend(accounts::owner(paths, name).unwrap_or_default().former_names);
            former_names.insert(name.clone());
        }
        accounts::remember(paths, &former_names)?;
        for name in self.pending.adopted.drain(..) {
            let (theirs, kept) = (accounts::folder(paths, &name), self.folder.free_name("adopted"));
            notes::copy_all(&theirs, &self.folder.0)?;
            for path in [accounts::older_file(&theirs), theirs].into_iter().filter(|path| path.exists()) {
                files::private_folder(&kept)?;
                fs::rename(&path, kept.join(path.file_name().unwrap_or_default()))
                    .with_context(|| cannot_write(&kept))?;
            }
        }
        Ok(())
    }
}
