//! Which past conversations `pw resume` lists for what was typed.

use std::collections::{BTreeSet, HashMap};

use chrono::NaiveDate;

use super::calendar::parse_date;
use super::known_branches::KnownBranches;
use super::scope::{PlacedThread, Selection, last_part};
use crate::model::books::archive::Depth;
use crate::model::conversation::past::{PastConversation, Said, names_id};
use crate::model::{MINUTE, Millis};
use crate::text::search::SearchWords;

/// Where and when a conversation worked.
#[derive(Clone, Debug, Default)]
pub struct PastWork {
    pub branches: BTreeSet<String>,
    /// Those of its branches, in whichever conversation they were linked.
    pub pull_requests: BTreeSet<u64>,
    /// The names of its repositories.
    repos: BTreeSet<String>,
    days: BTreeSet<NaiveDate>,
}

/// By session id. `day_of` gives an instant's date in the reader's zone.
pub fn past_work(selection: &Selection, day_of: impl Fn(Millis) -> NaiveDate + Sync) -> HashMap<String, PastWork> {
    let of_conversation = |threads: &[PlacedThread]| {
        // A zone is slow to ask, and its days begin on quarters of an hour.
        let mut quarters: Vec<Millis> =
            selection.requests(threads).map(|one| one.at - one.at % (15 * MINUTE)).collect();
        quarters.dedup();
        let work = PastWork {
            repos: threads[0].whereabouts.stays.iter().map(|stay| last_part(&stay.repo).to_owned()).collect(),
            days: quarters.into_iter().map(&day_of).collect(),
            ..PastWork::default()
        };
        (threads[0].log.session.clone(), work, KnownBranches::of_conversation(threads))
    };
    let (mut conversations, mut known) = (Vec::new(), KnownBranches::default());
    selection.gather(Depth::Counts, of_conversation, |(session, work, own)| {
        let branches: Vec<_> = own.all().map(|(repo, branch)| (repo.to_owned(), branch.to_owned())).collect();
        conversations.push((session, work, branches));
        known.join(own);
    });
    let mut all = HashMap::new();
    for (session, mut work, branches) in conversations {
        for (repo, branch) in branches {
            work.pull_requests.extend(known.pull_requests(&repo, &branch));
            work.branches.insert(branch);
        }
        all.insert(session, work);
    }
    all
}

pub struct PastSearch<'t> {
    typed: &'t str,
    pub words: SearchWords,
    /// For each word, what else it may stand for.
    meanings: Vec<Meaning>,
}

struct Meaning {
    number: Option<u64>,
    /// The day that the word names, alone or with its neighbours, as in `last tuesday`.
    day: Option<NaiveDate>,
}

impl<'t> PastSearch<'t> {
    pub fn new(typed: &'t str, today: NaiveDate) -> Self {
        /// As in `el martes pasado`.
        const LONGEST_DATE: usize = 3;
        let words = SearchWords::new(typed);
        let texts = words.texts();
        let meaning = |word: &String| Meaning { number: word.trim_start_matches('#').parse().ok(), day: None };
        let mut meanings: Vec<Meaning> = texts.iter().map(meaning).collect();
        // A longer phrase comes later, and has the last word.
        for length in 1..=LONGEST_DATE {
            for (start, phrase) in texts.windows(length).enumerate() {
                let Some(day) = parse_date(&phrase.join(" "), today) else { continue };
                for meaning in &mut meanings[start..start + length] {
                    meaning.day = Some(day);
                }
            }
        }
        Self { typed, words, meanings }
    }

    /// Whether every word is in its title, in what was said, or in the name of its project or of a branch, or else
    /// names one of its pull requests or days. Its session id matches too.
    pub fn matches(&self, conversation: &PastConversation, said: Option<&Said>, work: Option<&PastWork>) -> bool {
        let mut found = said.map_or_else(|| self.words.none_found(), |said| said.found.clone());
        let outline = &conversation.outline;
        // The start of a path is the same for all, so it counts only for a search that has a slash.
        let project =
            outline.project.as_deref().map(|path| if self.typed.contains('/') { path } else { last_part(path) });
        let places = work.iter().flat_map(|work| work.repos.iter().chain(&work.branches)).map(String::as_str);
        for name in outline.title.as_deref().into_iter().chain(project).chain(places) {
            if found.contains(&false) {
                self.words.mark(name, &mut found);
            }
        }
        let is_meant = |meaning: &Meaning| {
            let Some(work) = work else { return false };
            meaning.number.is_some_and(|number| work.pull_requests.contains(&number))
                || meaning.day.is_some_and(|day| work.days.contains(&day))
        };
        found.iter().zip(&self.meanings).all(|(is_found, meaning)| *is_found || is_meant(meaning))
            || names_id(self.typed, &conversation.id)
    }
}
