//! What the picker does in the background, so that it answers keys at once: reading titles and costs, and searching.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::model::conversation::past::{PastConversation, Said};
use crate::records::catalog::{self, Catalog, MainFile, Spending};
use crate::store::context::Context;
use crate::text::search::SearchWords;

/// A screenful, so that the first rows come at once. Each later batch is four times the last, up to the most.
const FIRST_BATCH: usize = 32;
const LARGEST_BATCH: usize = 512;

pub enum News {
    Titles { all: Vec<PastConversation>, is_complete: bool },
    Spending(Result<Spending>),
    Said { id: String, said: Said },
    SearchEnded,
}

pub struct Work {
    files: Arc<[MainFile]>,
    /// The number of the search whose results are wanted.
    search: Arc<AtomicUsize>,
    /// Results of a search go with its number.
    sender: Sender<(Option<usize>, News)>,
    news: Receiver<(Option<usize>, News)>,
}

impl Work {
    pub fn start(context: &Context, mut catalog: Catalog) -> Self {
        let ((sender, news), files) = (mpsc::channel(), catalog.files.clone().into());
        let (context, tell) = (context.clone(), sender.clone());
        thread::spawn(move || {
            let (mut batch, mut is_complete) = (FIRST_BATCH, false);
            while !is_complete {
                is_complete = !catalog.read_more(batch);
                tell.send((None, News::Titles { all: catalog.conversations(), is_complete })).ok();
                batch = LARGEST_BATCH.min(4 * batch);
            }
            // On threads of its own, a first reading of the ledger does not keep a search waiting.
            let pool = rayon::ThreadPoolBuilder::new().build().map_err(anyhow::Error::from);
            tell.send((None, News::Spending(pool.and_then(|pool| pool.install(|| Spending::read(&context))))))
        });
        Self { files, search: Arc::default(), sender, news }
    }

    /// Ends the search before. This one starts after `delay`, unless another has come by then.
    pub fn search(&self, words: SearchWords, delay: Duration) {
        let number = self.search.fetch_add(1, Relaxed) + 1;
        let (files, wanted, sender) = (self.files.clone(), self.search.clone(), self.sender.clone());
        thread::spawn(move || {
            thread::sleep(delay);
            let tell = |news| _ = sender.send((Some(number), news));
            let take = |id: &str, said| tell(News::Said { id: id.to_owned(), said });
            catalog::search(&files, &words, || wanted.load(Relaxed) == number, take);
            tell(News::SearchEnded);
        });
    }

    pub fn news(&self) -> Vec<News> {
        let is_wanted = |search: Option<usize>| search.is_none_or(|number| number == self.search.load(Relaxed));
        self.news.try_iter().filter(|(search, _)| is_wanted(*search)).map(|(_, news)| news).collect()
    }
}
