//! The picker of past conversations: typing narrows the list, and Enter takes one.

mod work;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind};
use ratatui::buffer::Buffer;

use super::terminal::{Input, Screen, paint_lines};
use crate::model::conversation::past::{PastConversation, Said};
use crate::model::report::Cost;
use crate::model::report::past_search::PastSearch;
use crate::model::time::zone::Zone;
use crate::model::{MINUTE, Millis};
use crate::os::system::now;
use crate::records::catalog::{self, Catalog, Spending};
use crate::store::context::Context;
use crate::text::search::SearchWords;
use crate::text::{Lang, one_line};
use crate::view::list::{Move, SelectList};
use crate::view::resume::{LINES_ABOVE, Listed, Picker, room_for_rows};
use work::{News, Work};

/// How often results are taken in while any are to come.
const FRAME: Millis = 16;
/// Transcripts are searched only when typing pauses.
const TYPING_PAUSE: Duration = Duration::from_millis(120);
/// In characters. More is a paste that was meant for something else.
const LONGEST_SEARCH: usize = 500;

#[derive(Default)]
struct PickerState {
    typed: String,
    /// The newest first.
    all: Vec<PastConversation>,
    said: HashMap<String, Said>,
    /// `None` until the ledger has been read.
    spending: Option<Spending>,
    open: HashSet<String>,
    /// The matches, as places in `all`.
    list: SelectList<usize>,
    /// Until the user moves it, the selection stays on the first match.
    chosen: Option<String>,
    has_all_titles: bool,
    is_searching: bool,
    failure: Option<String>,
}

enum Step {
    Stay,
    Search,
    Take,
    Close,
}

/// Returns what `take` made of the chosen conversation. If that fails, the picker says why and goes on.
pub fn run<T>(
    context: &Context,
    catalog: Catalog,
    typed: &str,
    mut take: impl FnMut(&PastConversation) -> Result<T>,
) -> Result<Option<T>> {
    let (all, open) = (catalog.conversations(), catalog::open_ids(&context.paths));
    let mut state = PickerState { all, open, ..PickerState::default() };
    let (mut screen, work) = (Screen::take(&context.paths)?, Work::start(context, catalog));
    state.add_text(&one_line(typed));
    state.search(&work, Duration::ZERO);
    let mut has_changed = true;
    loop {
        if has_changed {
            screen.draw(|buffer| state.draw(buffer, context.lang))?;
        }
        let is_busy = state.is_searching || state.spending.is_none();
        let inputs = screen.wait(Vec::new(), if is_busy { FRAME } else { MINUTE });
        has_changed = !inputs.is_empty();
        for input in inputs {
            let Input::Terminal(event) = input else { continue };
            match state.on_event(&event) {
                Step::Stay => {}
                Step::Search => state.search(&work, TYPING_PAUSE),
                Step::Close => return Ok(None),
                Step::Take => match state.selected().map(&mut take).transpose() {
                    Ok(None) => {}
                    Ok(taken) => return Ok(taken),
                    Err(error) => state.failure = Some(format!("{error:#}")),
                },
            }
        }
        let news = work.news();
        if !news.is_empty() {
            news.into_iter().for_each(|news| state.on_news(news));
            state.filter();
            has_changed = true;
        }
    }
}

impl PickerState {
    fn selected(&self) -> Option<&PastConversation> {
        self.all.get(*self.list.selected()?)
    }

    fn search(&mut self, work: &Work, delay: Duration) {
        let words = SearchWords::new(&self.typed);
        (self.said, self.chosen, self.is_searching) = (HashMap::new(), None, !words.is_empty());
        work.search(words, delay);
        self.filter();
    }

    fn filter(&mut self) {
        let search = PastSearch::new(&self.typed, Zone::Local.day(now()));
        let is_match = |one: &PastConversation| {
            search.matches(one, self.said.get(&one.id), self.spending.as_ref().and_then(|spending| spending.work(one)))
        };
        self.list.set_items((0..self.all.len()).filter(|place| is_match(&self.all[*place])));
        let chosen = self.chosen.as_ref().and_then(|id| self.all.iter().position(|one| one.id == *id));
        if !chosen.is_some_and(|place| self.list.select(&place)) {
            self.list.go(Move::First);
        }
    }

    fn on_news(&mut self, news: News) {
        match news {
            News::Titles { all, is_complete } => (self.all, self.has_all_titles) = (all, is_complete),
            News::Spending(Ok(spending)) => self.spending = Some(spending),
            News::Spending(Err(error)) => {
                (self.spending, self.failure) = (Some(Spending::default()), Some(format!("{error:#}")))
            }
            News::Said { id, said } => _ = self.said.insert(id, said),
            News::SearchEnded => self.is_searching = false,
        }
    }

    fn on_event(&mut self, event: &Event) -> Step {
        let key = event.as_key_event().filter(|key| key.kind != KeyEventKind::Release);
        let key = key.map(|key| (key.code, key.modifiers - KeyModifiers::SHIFT));
        if key.is_some() {
            self.failure = None;
        }
        const CONTROL: KeyModifiers = KeyModifiers::CONTROL;
        match (event, key) {
            (_, Some((KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), CONTROL))) => return Step::Close,
            (_, Some((KeyCode::Enter, _))) => return Step::Take,
            (_, Some((KeyCode::Char(letter), KeyModifiers::NONE))) => self.add_text(letter.encode_utf8(&mut [0; 4])),
            (Event::Paste(text), _) => self.add_text(&one_line(text)),
            (_, Some((KeyCode::Char('w'), CONTROL) | (KeyCode::Backspace, KeyModifiers::ALT))) => {
                self.typed.truncate(self.typed.trim_end().rfind(' ').map_or(0, |blank| blank + 1))
            }
            (_, Some((KeyCode::Backspace, _) | (KeyCode::Char('h'), CONTROL))) => _ = self.typed.pop(),
            (_, Some((KeyCode::Char('u'), CONTROL))) => self.typed.clear(),
            _ => {
                self.move_selection(event, key);
                return Step::Stay;
            }
        }
        Step::Search
    }

    fn move_selection(&mut self, event: &Event, key: Option<(KeyCode, KeyModifiers)>) {
        let has_moved = match (event, key) {
            (Event::Mouse(mouse), _) if mouse.kind == MouseEventKind::Down(MouseButton::Left) => {
                usize::from(mouse.row).checked_sub(LINES_ABOVE).is_some_and(|place| self.list.click(place))
            }
            (_, Some((KeyCode::Char('p'), KeyModifiers::CONTROL))) => self.list.go(Move::Up),
            (_, Some((KeyCode::Char('n'), KeyModifiers::CONTROL))) => self.list.go(Move::Down),
            _ => Move::of_event(event).is_some_and(|step| self.list.go(step)),
        };
        if has_moved {
            (self.chosen, self.failure) = (self.selected().map(|one| one.id.clone()), None);
        }
    }

    fn add_text(&mut self, text: &str) {
        let room = LONGEST_SEARCH.saturating_sub(self.typed.chars().count());
        self.typed.extend(text.chars().filter(|letter| !letter.is_control()).take(room));
    }

    fn cost_of_matches(&self) -> Cost {
        let Some(spending) = &self.spending else { return Cost::Unknown };
        // One that the ledger lacks has made no request.
        let costs = self.list.items().iter().filter_map(|place| self.all[*place].cost(&spending.costs));
        costs.map(|cost| cost.usd.map_or(Cost::Unknown, Cost::Exact)).sum()
    }

    fn draw(&mut self, buffer: &mut Buffer, lang: Lang) {
        let (columns, height) = (buffer.area.width.into(), buffer.area.height.into());
        let window = self.list.window(room_for_rows(height));
        let listed = |place: &usize| {
            let conversation = &self.all[*place];
            Listed {
                conversation,
                cost: self.spending.as_ref().and_then(|spending| conversation.cost(&spending.costs)),
                work: self.spending.as_ref().and_then(|spending| spending.work(conversation)),
                is_open: self.open.contains(&conversation.id),
                passage: self.said.get(&conversation.id).map(|said| said.passage.as_str()),
            }
        };
        let picker = Picker {
            typed: &self.typed,
            in_sight: self.list.items()[window.clone()].iter().map(listed).collect(),
            selected: self.list.index().map(|index| index - window.start),
            matches: self.list.items().len(),
            total: self.all.len(),
            cost_of_matches: self.cost_of_matches(),
            is_searching: self.is_searching
                || !self.has_all_titles
                || (self.spending.is_none() && !self.typed.is_empty()),
            failure: self.failure.as_deref(),
        };
        paint_lines(buffer, &picker.lines(columns, height, lang, now()));
    }
}
