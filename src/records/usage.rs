//! An account's whole usage: its ledger, brought up to date from the transcripts and the journals.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use super::conversation::Conversation;
use super::{accounts, repos};
use crate::claude::decoder::Wants;
use crate::claude::transcript::scan::{self, Outcome};
use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::conversation::session::Session;
use crate::model::{Millis, digest};
use crate::store::journal::{self, Journal};
use crate::store::ledger::Ledger;
use crate::store::paths::Paths;

const LOOKS_FOR_TOTALS: u32 = 20;
const LOOK_EVERY: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Counted {
    pub log: UsageLog,
    /// The folders in which transcripts were looked for.
    pub folders: Vec<PathBuf>,
    /// What the scans had to leave out.
    pub scan: Outcome,
    /// The new names of ledgers that were damaged.
    pub set_aside: Vec<PathBuf>,
    /// Why a ledger was not saved, and whether it could not be read either.
    pub unsaved: Vec<(anyhow::Error, bool)>,
}

/// Every request of the accounts that reports cover. Only [`Wants::Everything`] is sure to give the sizes of tools'
/// results. `progress` is told the bytes read so far and the bytes to read.
pub fn count(paths: &Paths, wants: Wants, now: Millis, progress: impl Fn(u64, u64) + Sync) -> Result<Counted> {
    let mut counted = Counted::default();
    for paths in accounts::of_reports(paths) {
        let (account, projects) = (paths.account(), paths.claude.join("projects"));
        let (ledger, mut log) = Ledger::load(&paths, &account)?;
        let outcome = scan::update(&mut log, &projects, wants, now, &progress);
        let was_unusable = ledger.is_unusable();
        let has_news = take_journals(&mut log, &paths, &account) | repos::note(&mut log);
        if has_news || outcome.changed || ledger.needs_saving() {
            let saved = ledger.save(&mut log, |kept| counted.set_aside.push(kept.to_owned()));
            counted.unsaved.extend(saved.err().map(|error| (error, was_unusable)));
        }
        counted.scan.damaged.extend(outcome.damaged);
        counted.scan.unreadable.extend(outcome.unreadable);
        counted.folders.push(projects);
        match counted.log.threads.is_empty() {
            true => counted.log = log,
            false => counted.log.join(log),
        }
    }
    Ok(counted)
}

/// Puts a conversation that has ended into its account's ledger, so that it outlives its transcript and its journal.
pub fn enter(paths: &Paths, id: &str) -> Result<()> {
    complete_journal(paths, id);
    let (Some(stamp), session) = (stamp_of(paths, id), replay(paths, id)) else { return Ok(()) };
    let (Some(account), threads) = (&session.account, session.thread_logs()) else { return Ok(()) };
    if threads.is_empty() {
        return Ok(());
    }
    let (ledger, mut log) = Ledger::load(paths, account)?;
    // A report tells the user of a damaged ledger, and then takes this journal in.
    if ledger.is_unusable() {
        return Ok(());
    }
    log.absorb(threads);
    repos::note(&mut log);
    log.journals.insert(digest(id), stamp);
    ledger.save(&mut log, |_| {})
}

/// Adds what reaches the transcript only as Claude Code leaves: its last reply, and the totals that alone tell what a
/// compaction used on some accounts.
fn complete_journal(paths: &Paths, id: &str) {
    let mut conversation = Conversation::open(paths, id, None);
    if conversation.session.account != Some(paths.account()) {
        return;
    }
    for _ in 0..LOOKS_FOR_TOTALS {
        conversation.catch_up(None);
        let Conversation { session, transcripts, .. } = &conversation;
        if transcripts.totals().is_some()
            || !transcripts.exists()
            || (session.uncharged_compactions().is_empty() && session.main().unseen().usage.is_empty())
        {
            break;
        }
        thread::sleep(LOOK_EVERY);
    }
    let charges = conversation.session.charges_from(conversation.transcripts.totals().unwrap_or_default());
    charges.iter().for_each(|charge| conversation.record(charge));
    // `pw uninstall --purge` may have run meanwhile. If it cannot be saved, the transcript still has the replies.
    if conversation.journal.path.exists() {
        conversation.journal.save().ok();
    }
}

/// Takes in the account's journals that have changed, and says whether any has.
fn take_journals(log: &mut UsageLog, paths: &Paths, account: &str) -> bool {
    let stamped: Vec<_> = journal::ids(paths).filter_map(|id| Some((stamp_of(paths, &id)?, id))).collect();
    let stamps: BTreeMap<u64, FileStamp> = stamped.iter().map(|(stamp, id)| (digest(id), *stamp)).collect();
    if stamps == log.journals {
        return false;
    }
    // Journals of format 1 may name no account.
    let known: HashSet<&str> = log.threads.iter().map(|thread| thread.session.as_str()).collect();
    let is_ours =
        |session: &Session| session.account.as_deref().map_or(known.contains(&*session.id), |its| its == account);
    let changed = stamped.par_iter().filter(|(stamp, id)| log.journals.get(&digest(id)) != Some(stamp));
    let threads: Vec<ThreadLog> = changed
        .map(|(_, id)| replay(paths, id))
        .filter(is_ours)
        .flat_map_iter(|session| session.thread_logs())
        .collect();
    log.absorb(threads);
    log.journals = stamps;
    true
}

fn stamp_of(paths: &Paths, id: &str) -> Option<FileStamp> {
    Journal::of(paths, id).path.metadata().ok().as_ref().map(FileStamp::from)
}

/// A journal that cannot be read adds nothing, and `pw show` says why.
fn replay(paths: &Paths, id: &str) -> Session {
    let mut session = Session::new(id);
    Journal::of(paths, id).read(&mut |record| _ = session.apply(&record)).ok();
    session
}
