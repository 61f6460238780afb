//! An account's past conversations: their titles, kept in step with the transcripts, and a search of what was said.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::{accounts, usage};
use crate::claude::decoder::Wants;
use crate::claude::registry;
use crate::claude::transcript::{self, outline};
use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::conversation::past::{PastConversation, PastCost, Said};
use crate::model::report::past_search::{PastWork, past_work};
use crate::model::report::{Scope, past_costs};
use crate::model::sorting::Sorting;
use crate::model::time::zone::Zone;
use crate::model::{digest, parallel};
use crate::os::system;
use crate::store::context::Context;
use crate::store::live;
use crate::store::paths::Paths;
use crate::store::titles::{self, Indexed, TitleIndex};
use crate::text::search::SearchWords;

#[derive(Clone)]
pub struct MainFile {
    path: PathBuf,
    pub id: String,
    version: u64,
    modified: (i64, i64),
}

pub struct Catalog {
    paths: Paths,
    /// One for each conversation, the last written first.
    pub files: Vec<MainFile>,
    index: TitleIndex,
    /// The files that have changed since they were indexed, the last written last.
    unread: Vec<MainFile>,
    has_changed: bool,
}

impl Catalog {
    /// As the index has it, less what was deleted. No transcript is read yet.
    pub fn open(paths: &Paths) -> Self {
        let described = |(path, id): (PathBuf, String)| {
            let file = path.metadata().ok().filter(|file| file.is_file())?;
            let version = digest(&format!("{:?}", FileStamp::from(&file)));
            Some(MainFile { path, id, version, modified: (file.mtime(), file.mtime_nsec()) })
        };
        let mut files: Vec<MainFile> = transcript::main_files(&paths.claude).filter_map(described).collect();
        files.sort_on(|file| Reverse(file.modified));
        let mut ids = HashSet::new();
        files.retain(|file| ids.insert(file.id.clone()));

        let mut saved = titles::load(paths);
        let index: TitleIndex = files.iter().filter_map(|file| saved.remove_entry(&*file.key())).collect();
        let is_unread = |file: &&MainFile| index.get(&*file.key()).is_none_or(|known| known.version != file.version);
        let unread = files.iter().rev().filter(is_unread).cloned().collect();
        Self { paths: paths.clone(), files, index, unread, has_changed: !saved.is_empty() }
    }

    /// Up to date with every transcript.
    pub fn read(paths: &Paths) -> Self {
        let mut catalog = Self::open(paths);
        catalog.read_more(usize::MAX);
        catalog
    }

    /// Reads at most so many of the transcripts that have changed, the latest first, and says whether more are left.
    /// After the last it saves the index.
    pub fn read_more(&mut self, most: usize) -> bool {
        let batch = self.unread.split_off(self.unread.len().saturating_sub(most));
        // One that cannot be read is left out, and tried again the next time.
        let read = |file: &MainFile| {
            Some((
                file.key().into_owned(),
                Indexed { version: file.version, outline: outline::outline(&file.path).ok()? },
            ))
        };
        let outlines: Vec<_> = parallel::map(&batch, read).into_iter().flatten().collect();
        self.has_changed |= !outlines.is_empty();
        self.index.extend(outlines);
        if self.unread.is_empty() && std::mem::take(&mut self.has_changed) {
            // Unsaved, it only costs time.
            titles::save(&self.paths, &self.index).ok();
        }
        !self.unread.is_empty()
    }

    /// The newest first.
    pub fn conversations(&self) -> Vec<PastConversation> {
        let known = |file: &MainFile| {
            let mut outline = self.index.get(&*file.key())?.outline.clone()?;
            outline.last_activity.get_or_insert(file.modified.0.saturating_mul(1000));
            Some(PastConversation { id: file.id.clone(), outline })
        };
        let mut all: Vec<_> = self.files.iter().filter_map(known).collect();
        all.sort_on(|one| Reverse(one.outline.last_activity));
        all
    }
}

impl MainFile {
    /// Where its conversation last was.
    pub fn folder(&self) -> Option<String> {
        outline::outline(&self.path).ok()??.project
    }

    fn key(&self) -> std::borrow::Cow<'_, str> {
        Path::to_string_lossy(&self.path)
    }
}

/// The title of each conversation that still has a transcript, by session id, in the accounts that reports cover.
pub fn titles(paths: &Paths) -> HashMap<String, String> {
    let all = accounts::of_reports(paths).into_iter().flat_map(|account| Catalog::read(&account).conversations());
    let mut titles = HashMap::new();
    for PastConversation { id, outline } in all {
        let Some(title) = outline.title else { continue };
        // Reports know a copied or renamed transcript by the id in its lines.
        if let Some(named) = outline.named_session {
            titles.entry(named).or_insert_with(|| title.clone());
        }
        titles.insert(id, title);
    }
    titles
}

/// What the ledger knows of each conversation, by session id.
#[derive(Default)]
pub struct Spending {
    pub costs: HashMap<String, PastCost>,
    work: HashMap<String, PastWork>,
}

impl Spending {
    /// The first time it reads every transcript into the ledger.
    pub fn read(context: &Context) -> Result<Self> {
        let counted = usage::count(&context.paths, Wants::Requests, system::now())?;
        let all = Scope::default().select(&counted.log);
        Ok(Self { costs: past_costs(&all, &context.settings.prices), work: past_work(&all, |at| Zone::Local.day(at)) })
    }

    pub fn work(&self, conversation: &PastConversation) -> Option<&PastWork> {
        self.work.get(&conversation.id).or_else(|| self.work.get(conversation.outline.named_session.as_ref()?))
    }
}

/// The conversations that a Claude Code has open now.
pub fn open_ids(paths: &Paths) -> HashSet<String> {
    let with_bridge = live::cards(paths).into_iter().map(|card| card.session_id);
    with_bridge.chain(registry::running(&paths.claude).map(|entry| entry.session_id)).collect()
}

/// Hands over each conversation in which any of the words was said, roughly in the order of `files`, until told to stop.
pub fn search(
    files: &[MainFile],
    words: &SearchWords,
    goes_on: impl Fn() -> bool + Sync,
    take: impl Fn(&str, Said) + Sync,
) {
    files.iter().take_while(|_| !words.is_empty() && goes_on()).par_bridge().for_each(|file| {
        // One that cannot be read is not listed either.
        if let Ok(Some(said)) = outline::search(&file.path, words) {
            take(&file.id, said);
        }
    });
}
