//! An account's usage: its ledger, brought up to date from the transcripts and the journals.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::conversation::Conversation;
use super::{accounts, repos};
use crate::claude::decoder::Wants;
use crate::claude::transcript::listing::{self, Listing};
use crate::claude::transcript::scan::{self, Unread};
use crate::model::books::archive::Archive;
use crate::model::books::usage_log::UsageLog;
use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::conversation::session::Session;
use crate::model::{Millis, digest, parallel};
use crate::store::journal::{self, Journal};
use crate::store::ledger::{self, ALWAYS, Ledger};
use crate::store::paths::Paths;
use crate::store::{listings, log};

const LOOKS_FOR_TOTALS: u32 = 20;
const LOOK_EVERY: Duration = Duration::from_millis(150);
const JOURNALS_AT_ONCE: usize = 256;

pub struct Counted {
    /// Of all the accounts together.
    pub log: Ledger,
    pub accounts: Vec<Paths>,
    /// What the scans had to leave out.
    pub scan: Unread,
    /// Why a ledger was not saved.
    pub unsaved: Vec<anyhow::Error>,
}

/// [`count_period`], for all times.
pub fn count(paths: &Paths, wants: Wants, now: Millis) -> Result<Counted> {
    count_period(paths, &ALWAYS, wants, now)
}

/// The ledgers of the accounts that reports cover, up to date, for selections within these times. Only
/// [`Wants::Everything`] is sure to give the sizes of tools' results.
pub fn count_period(paths: &Paths, times: &Range<Millis>, wants: Wants, now: Millis) -> Result<Counted> {
    count_with_progress(paths, times, wants, now, &|_, _| {})
}

/// The same, where `progress` is told the bytes read so far and the bytes to read.
pub fn count_with_progress(
    paths: &Paths,
    times: &Range<Millis>,
    wants: Wants,
    now: Millis,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<Counted> {
    let (accounts, mut scan, mut unsaved) = (accounts::of_reports(paths), Unread::default(), Vec::new());
    let mut all: Option<Ledger> = None;
    for paths in &accounts {
        let (ledger, listing) = rayon::join(|| Ledger::open(paths, times), || list_transcripts(paths, now));
        let mut ledger = ledger?;
        let was_mended = ledger.is_mended();
        let mut outcome = take_changes(&mut ledger, paths, listing, wants, now, progress);
        if ledger.is_mended() && !was_mended {
            // Damage came to light halfway, so files that had been passed over may be needed after all.
            outcome = take_changes(&mut ledger, paths, list_transcripts(paths, now), wants, now, progress);
        }
        let failure = ledger.save(paths).err();
        // Only a report shows these, and this may be a background job.
        for error in ledger.unread.iter().chain(&failure) {
            log::write(paths, now, &format!("{error:#}"));
        }
        unsaved.extend(failure);
        scan.damaged.extend(outcome.damaged);
        scan.unreadable.extend(outcome.unreadable);
        match &mut all {
            Some(all) => all.join(ledger),
            None => all = Some(ledger),
        }
    }
    Ok(Counted { log: all.expect("there is always an account"), accounts, scan, unsaved })
}

/// Takes in the transcripts and the journals that have changed.
pub fn update(ledger: &mut Ledger, paths: &Paths, now: Millis) {
    take_changes(ledger, paths, list_transcripts(paths, now), Wants::Requests, now, &|_, _| {});
}

fn list_transcripts(paths: &Paths, now: Millis) -> Listing {
    let mut known = listings::load(paths);
    let listing = listing::transcripts(&paths.claude.join("projects"), &mut known, now);
    if listing.has_changed_what_is_known {
        // Unsaved, those folders are only read again.
        listings::save(paths, &known).ok();
    }
    listing
}

fn take_changes(
    ledger: &mut Ledger,
    paths: &Paths,
    listing: Listing,
    wants: Wants,
    now: Millis,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Unread {
    let (mut cursors, was_mended) = (std::mem::take(&mut ledger.progress.cursors), ledger.is_mended());
    let mut take = |threads| ledger.take_in(UsageLog { threads, ..UsageLog::default() });
    let outcome = scan::update(&mut cursors, listing, wants, now, progress, &mut take);
    let journals = take_journals(ledger, paths);
    if ledger.is_mended() == was_mended {
        (ledger.progress.cursors, ledger.progress.journals) = (cursors, journals);
    }
    let mut found = UsageLog { repos: ledger.repos().clone(), ..UsageLog::default() };
    repos::note(&mut found.repos, ledger.progress.folders.iter().map(String::as_str));
    ledger.take_in(found);
    outcome
}

/// Puts a conversation that has ended into its account's ledger, so that it outlives its transcript and its journal.
pub fn enter(paths: &Paths, id: &str) -> Result<()> {
    complete_journal(paths, id);
    let session = replay(paths, id);
    let mut log = UsageLog { threads: session.thread_logs(), ..UsageLog::default() };
    let Some(account) = session.account.clone().or_else(|| only_account(paths)) else { return Ok(()) };
    if log.threads.is_empty() {
        return Ok(());
    }
    repos::note(&mut log.repos, log.threads.iter().flat_map(|thread| thread.folders()));
    ledger::enter(paths, &account, &log)
}

/// Adds what reaches the transcript only as Claude Code leaves: its last reply, and the totals that alone tell the tokens
/// of side requests.
fn complete_journal(paths: &Paths, id: &str) {
    let mut conversation = Conversation::open(paths, id, None);
    if conversation.session.account != Some(paths.account()) {
        return;
    }
    for _ in 0..LOOKS_FOR_TOTALS {
        conversation.catch_up(None);
        let Conversation { session, transcripts, .. } = &conversation;
        if transcripts.ends_in_totals() || !transcripts.exists() || !session.awaits_totals() {
            break;
        }
        thread::sleep(LOOK_EVERY);
    }
    // `pw uninstall --purge` may have run meanwhile. If it cannot be saved, the transcript still has the replies.
    if conversation.journal.path.exists() {
        conversation.journal.save().ok();
    }
}

/// Takes in the account's journals that have changed, and returns the stamps of all that there are.
fn take_journals(ledger: &mut Ledger, paths: &Paths) -> BTreeMap<u64, FileStamp> {
    let stamped: Vec<_> = journal::ids(paths).filter_map(|id| Some((stamp_of(paths, &id)?, id))).collect();
    let has_changed = |(stamp, id): &&(FileStamp, String)| ledger.progress.journals.get(&digest(id)) != Some(stamp);
    let changed: Vec<_> = stamped.iter().filter(has_changed).collect();
    for batch in changed.chunks(JOURNALS_AT_ONCE) {
        let (names, is_only_account) = (ledger::accounts::all_names(paths), only_account(paths).is_some());
        let is_ours = |session: &Session| match &session.account {
            Some(account) => names.contains(account),
            None => is_only_account || ledger.has(&session.id),
        };
        let threads_of = |id| Some(replay(paths, id)).filter(is_ours).map(|session| session.thread_logs());
        let threads = parallel::map(batch, |(_, id)| threads_of(id)).into_iter().flatten().flatten().collect();
        ledger.take_in(UsageLog { threads, ..UsageLog::default() });
    }
    stamped.iter().map(|(stamp, id)| (digest(id), *stamp)).collect()
}

/// This account's name, if pw has met no other. The earliest journals name no account, and can then only be this one's.
fn only_account(paths: &Paths) -> Option<String> {
    let met: BTreeSet<String> = &ledger::accounts::names(paths) | &ledger::accounts::with_plugin(paths);
    met.is_subset(&ledger::accounts::all_names(paths)).then(|| paths.account())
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
