//! Tab 6: what each prompt cost, its agents included, and where the cache missed. Enter opens one.

use std::collections::BTreeMap;

use crossterm::event::KeyCode;
use ratatui::style::Stylize;
use ratatui::text::Span;

use super::agent_row::name_of;
use super::scroll::{Page, Scroll};
use super::sheet::Sheet;
use super::tab::{Hint, TabView};
use super::wrap::whole;
use super::{Response, Scene, Target, turn_detail};
use crate::model::Millis;
use crate::model::books::timeline::Reason;
use crate::model::conversation::compaction_size::SizeAfter;
use crate::model::conversation::insight::{Insight, SessionMiss};
use crate::model::conversation::session::Session;
use crate::model::conversation::turn_detail::TurnDetail;
use crate::model::pricing::prices::Prices;
use crate::model::sorting::Sorting;
use crate::text::{
    Lang, UNKNOWN, clock_minutes, cut, duration, local, minutes, money, money_or_unknown, number, one_line, percent,
    short_number,
};
use crate::view::list::Move;

const WIDEST: usize = 72;
/// The cells of each column of figures, with the gap before it. With the number and the time they fit in 39.
const TIME: usize = 7;
const REQUESTS: usize = 8;
const REQUESTS_IN_WORDS: usize = 16;
const LEAST_FOR_WORDS: usize = 48;
const GROWTH: usize = 6;
const COST: usize = 8;

#[derive(Default)]
pub struct TurnsTab {
    session_id: String,
    insight: Insight,
    is_by_cost: bool,
    /// The turns' numbers, most expensive first, while that is the order.
    by_cost: Vec<usize>,
    /// The newest miss of each reason, which is the one that says how to avoid it.
    advised: BTreeMap<Reason, Millis>,
    /// What the misses cost when those were found.
    advised_at_usd: Option<f64>,
    /// The number of the turn that Enter opens. Until the user picks one, it is whichever is listed first.
    selected: Option<usize>,
    open: Option<OpenTurn>,
}

struct OpenTurn {
    number: usize,
    /// Where the list was scrolled to.
    list: Scroll,
    detail: TurnDetail,
    /// The session's revision, and the prices, that the detail is of.
    worked_out: Option<(u64, Prices)>,
}

impl OpenTurn {
    fn follow(&mut self, session: &Session, prices: &Prices) {
        if self.worked_out.as_ref().is_none_or(|(revision, known)| *revision != session.revision || known != prices) {
            self.detail = TurnDetail::of(session, self.number, prices);
            self.worked_out = Some((session.revision, prices.clone()));
        }
    }
}

impl TurnsTab {
    fn follow(&mut self, session: &Session, prices: &Prices, scroll: &mut Scroll) {
        if self.session_id != session.id {
            self.session_id.clone_from(&session.id);
            self.close(scroll);
            self.selected = None;
        }
        let known = self.insight.turns.len();
        self.insight.update(session, prices);
        let Insight { turns, misses_usd, .. } = &self.insight;
        let scroll = match &mut self.open {
            Some(open) => {
                open.follow(session, prices);
                &mut open.list
            }
            None => scroll,
        };
        // Whoever has scrolled stays on the same turn as new ones arrive above it.
        if scroll.top.0 > 0 && !self.is_by_cost {
            scroll.top.0 = scroll.top.0.saturating_add(turns.len().saturating_sub(known));
        }
        let has_unpriced = turns.last().is_some_and(|turn| turn.has_unpriced);
        if self.advised_at_usd.replace(*misses_usd) != Some(*misses_usd) || has_unpriced {
            self.advised = self.insight.misses().map(|one| (one.miss.reason, one.miss.at)).collect();
        }
        if self.is_by_cost {
            self.by_cost = (self.first()..turns.len()).rev().collect();
            self.by_cost.sort_largest_first(|one| turns[*one].dollars.total());
        }
    }

    /// What came before the first prompt is a turn only if it made requests.
    fn first(&self) -> usize {
        usize::from(self.insight.turns.first().is_none_or(|turn| turn.requests == 0))
    }

    fn number_at(&self, place: usize) -> usize {
        if self.is_by_cost { self.by_cost[place] } else { self.insight.turns.len() - 1 - place }
    }

    fn count(&self) -> usize {
        self.insight.turns.len().saturating_sub(self.first())
    }

    fn selected_place(&self) -> usize {
        let is_selected = |place: &usize| Some(self.number_at(*place)) == self.selected;
        self.selected.and_then(|_| (0..self.count()).find(is_selected)).unwrap_or(0)
    }

    /// Keys never act on a turn that scrolling has left out of sight. Says whether the selection had to move.
    fn select_in_sight(&mut self, scroll: &Scroll) -> bool {
        // The first entry is the total.
        let in_sight = scroll.in_sight().start.max(1) - 1..scroll.in_sight().end.saturating_sub(1).min(self.count());
        let is_lost = !in_sight.is_empty() && !in_sight.contains(&self.selected_place());
        if is_lost {
            self.selected = Some(self.number_at(in_sight.start));
        }
        is_lost
    }

    /// Says whether there was a turn to go to.
    fn select_next(&mut self, is_down: bool, scroll: &mut Scroll) -> bool {
        let next = if is_down { Some(self.selected_place() + 1) } else { self.selected_place().checked_sub(1) };
        let Some(place) = next.filter(|place| *place < self.count()) else { return false };
        self.selected = (place > 0).then(|| self.number_at(place));
        scroll.reveal(place + 1);
        true
    }

    fn open_selected(&mut self, scroll: &mut Scroll) {
        let (number, list) = (self.number_at(self.selected_place()), std::mem::take(scroll));
        self.open = Some(OpenTurn { number, list, detail: TurnDetail::default(), worked_out: None });
    }

    fn close(&mut self, scroll: &mut Scroll) {
        if let Some(open) = self.open.take() {
            *scroll = open.list;
        }
    }

    /// Each agent and each miss is an entry, so that only those in sight are ever written.
    fn open_page<'a>(&'a self, open: &'a OpenTurn, scene: &'a Scene, session: &'a Session) -> Page<'a> {
        let (lang, turn, agents) = (scene.lang, &self.insight.turns[open.number], &open.detail.agents);
        let (results_at, misses_at) = (1 + agents.len(), 2 + agents.len());
        Page::new(misses_at + turn.misses.len() + 1, move |index, sheet| {
            sheet.width = sheet.width.min(WIDEST);
            if index == 0 {
                sheet.buttons([(lang.pick("[ ‹ Volver ]", "[ ‹ Back ]").into(), None, Target::Key(KeyCode::Esc))]);
                self.write_figures(sheet, session, open.number, false, f64::MAX, lang);
                write_prompt(sheet, session, open.number, usize::MAX, lang);
                write_compactions(sheet, session, open.number, lang);
                write_heading(sheet, lang.pick("Agentes", "Agents"), agents.is_empty(), lang);
            } else if index < results_at {
                turn_detail::write_agent(sheet, session, &agents[index - 1], lang);
            } else if index == results_at {
                turn_detail::write_results(sheet, session, &open.detail.results, lang);
                write_heading(sheet, lang.pick("Fallos de caché", "Cache misses"), turn.misses.is_empty(), lang);
            } else if let Some(missed) = turn.misses.get(index - misses_at) {
                let mut earlier = turn.misses[..index - misses_at].iter();
                write_miss(sheet, session, missed, earlier.all(|one| one.miss.reason != missed.miss.reason), lang);
            } else {
                turn_detail::write_thinking(sheet, &open.detail, lang);
            }
        })
    }

    fn write_turn(&self, sheet: &mut Sheet, scene: &Scene, session: &Session, place: usize, bold_from: f64) {
        let (lang, number) = (scene.lang, self.number_at(place));
        let began = began_at(session, number);
        let above = place.checked_sub(1).map_or(scene.now, |above| began_at(session, self.number_at(above)));
        sheet.row();
        if local(above).date_naive() != local(began).date_naive() {
            sheet.text(local(began).format("%Y-%m-%d").to_string().dim());
        }
        let (first_row, is_selected) = (sheet.rows.len(), self.selected.map_or(place == 0, |picked| picked == number));
        self.write_figures(sheet, session, number, is_selected && scene.has_focus(), bold_from, lang);
        write_prompt(sheet, session, number, (2 * sheet.width).saturating_sub(16), lang);
        for missed in &self.insight.turns[number].misses {
            write_miss(sheet, session, missed, self.advised.get(&missed.miss.reason) == Some(&missed.miss.at), lang);
        }
        write_compactions(sheet, session, number, lang);
        let target = (0..sheet.width, Target::Item(number.to_string(), None));
        sheet.rows[first_row..].iter_mut().for_each(|row| row.targets.push(target.clone()));
    }

    fn write_figures(
        &self,
        sheet: &mut Sheet,
        session: &Session,
        number: usize,
        is_selected: bool,
        bold_from: f64,
        lang: Lang,
    ) {
        let (turn, began) = (&self.insight.turns[number], began_at(session, number));
        let took = turn.replied_at.map_or(UNKNOWN.to_owned(), |end| duration(end - began));
        let growth = if turn.growth > 0 { format!("+{}", short_number(turn.growth, lang)) } else { String::new() };
        let cost = money_or_unknown(turn.usd(), lang);
        let requests = match sheet.width >= LEAST_FOR_WORDS {
            true => (lang.count(turn.requests, ["petición", "peticiones"], ["request", "requests"]), REQUESTS_IN_WORDS),
            false => (format!("×{}", turn.requests), REQUESTS),
        };
        let figures = [
            (took.into(), TIME),
            (requests.0.into(), requests.1),
            (growth.into(), GROWTH),
            (if turn.dollars.total() > bold_from { cost.bold() } else { cost.into() }, COST),
        ];
        let name = format!("#{number}").cyan().bold();
        let name = if is_selected { name.reversed() } else { name };
        sheet.columns("", [name, whole(format!(" {}", clock_minutes(began))).into()], figures);
    }
}

fn write_heading(sheet: &mut Sheet, title: &'static str, has_none: bool, lang: Lang) {
    sheet.heading(title);
    if has_none {
        sheet.text(lang.pick("Ninguno.", "None.").dim());
    }
}

fn write_prompt(sheet: &mut Sheet, session: &Session, number: usize, most_cells: usize, lang: Lang) {
    let Some(prompt) = number.checked_sub(1).map(|index| &session.prompts[index]) else {
        return sheet.hang("  ", [lang.pick("antes del primer mensaje", "before the first prompt").dim()]);
    };
    let text = cut(&one_line(&prompt.text), most_cells).italic();
    let undone = session.is_rewound(prompt.order).then(|| lang.pick("(deshecho) ", "(rewound) ").dim());
    sheet.hang("  ", Vec::from_iter(undone.into_iter().chain([text])));
}

fn write_compactions(sheet: &mut Sheet, session: &Session, number: usize, lang: Lang) {
    let before = |at: Millis| session.compactions.partition_point(|compaction| compaction.at < at);
    let start = before(began_at(session, number));
    let end = before(session.prompts.get(number).map_or(Millis::MAX, |next| next.at));
    for compaction in &session.compactions[start..end.max(start)] {
        let before = compaction.before.map_or(UNKNOWN.to_owned(), |tokens| short_number(tokens, lang));
        let after = SizeAfter::of(compaction, session).written(|tokens| short_number(tokens, lang));
        sheet.hang("  ↓ ".dim(), [tr!(lang, "compactado: {before} → {after}", "compacted: {before} → {after}").dim()]);
    }
}

fn write_miss(sheet: &mut Sheet, session: &Session, missed: &SessionMiss, with_remedy: bool, lang: Lang) {
    let SessionMiss { miss, thread, usd } = missed;
    let whose = session.agents.of_thread(*thread).map(|agent| format!("{} · ", name_of(agent))).unwrap_or_default();
    let pause = match miss.reason {
        Reason::Expired => tr!(lang, " tras {}", " after {}", minutes(miss.pause)),
        _ => String::new(),
    };
    let lost = whole(tr!(lang, "{} reescritos,", "{} written again,", number(miss.tokens, lang)));
    let text = [
        format!("{whose}{}{pause}:", miss.name(lang)).yellow(),
        format!(" {lost} {}", whole(money_or_unknown(*usd, lang))).into(),
    ];
    sheet.hang("  ⚠ ".yellow(), text);
    if with_remedy {
        sheet.hang("    ", [miss.reason.remedy(lang).dim()]);
    }
}

impl TabView for TurnsTab {
    fn page<'a>(&'a mut self, scene: &'a Scene, scroll: &mut Scroll) -> Page<'a> {
        let session = scene.session.inspect(|session| self.follow(session, &scene.settings.prices, scroll));
        let count = self.count();
        let Some(session) = session.filter(|_| count > 0) else {
            return Page::empty(scene.lang.pick(
                "Aquí aparecerá lo que cuesta cada turno, y por qué se perdió la caché cuando ocurra.",
                "What each turn costs will appear here, and why the cache missed when it does.",
            ));
        };
        if let Some(open) = &self.open {
            return self.open_page(open, scene, session);
        }
        let (tab, total) = (&*self, session.bill().cost(&scene.settings.prices));
        let average = total.map_or(0.0, |usd| usd / count as f64);
        Page::new(1 + count, move |index, sheet| {
            sheet.width = sheet.width.min(WIDEST);
            match index.checked_sub(1) {
                None => write_total(sheet, scene, session, tab.insight.misses_usd),
                Some(place) => tab.write_turn(sheet, scene, session, place, average),
            }
        })
    }

    fn hints(&self, _: &Scene) -> Vec<Hint> {
        if self.open.is_some() {
            return vec![("Esc", "volver", "back"), ("↑↓", "mover", "scroll")];
        }
        let order = if self.is_by_cost { ("o", "por fecha", "by date") } else { ("o", "por coste", "by cost") };
        vec![("↵", "abrir", "open"), order, ("↑↓", "elegir", "select")]
    }

    fn key(&mut self, code: KeyCode, scene: &Scene, scroll: &mut Scroll) -> Response {
        use KeyCode::{Backspace, Char, Enter, Esc, Left, Right};
        // A key can come before the frame that would have caught up with the one before it.
        if let Some(session) = scene.session {
            self.follow(session, &scene.settings.prices, scroll);
        }
        match (code, Move::of_key(code), self.open.is_some()) {
            (Esc | Left | Backspace | Enter | Char('h'), _, true) => self.close(scroll),
            (Enter | Right | Char('l'), _, false) if self.count() > 0 => {
                self.select_in_sight(scroll);
                self.open_selected(scroll);
            }
            (Char('o'), _, _) => {
                self.close(scroll);
                (self.is_by_cost, self.selected) = (!self.is_by_cost, None);
                scroll.home();
            }
            (_, Some(step @ (Move::Up | Move::Down)), false) => {
                // Past the first turn and the last there may still be rows to scroll to.
                if !self.select_in_sight(scroll) && !self.select_next(step == Move::Down, scroll) {
                    return Response::NotMine;
                }
            }
            _ => return Response::NotMine,
        }
        Response::Done
    }

    fn click(&mut self, id: &str, _: Option<usize>, is_left: bool, scene: &Scene, scroll: &mut Scroll) -> Response {
        let Some(session) = scene.session.filter(|_| self.open.is_none()) else { return Response::Done };
        self.follow(session, &scene.settings.prices, scroll);
        self.selected = id.parse().ok();
        if is_left && self.count() > 0 {
            self.open_selected(scroll);
        }
        Response::Done
    }
}

fn began_at(session: &Session, number: usize) -> Millis {
    number.checked_sub(1).map_or(session.started_at.unwrap_or_default(), |index| session.prompts[index].at)
}

/// The session's cost at pw's prices, by what was paid for.
fn write_total(sheet: &mut Sheet, scene: &Scene, session: &Session, misses_usd: f64) {
    let lang = scene.lang;
    let Some(dollars) = session.bill().dollars(&scene.settings.prices) else {
        let reason = lang.pick("  hay un modelo sin precio", "  a model has no price");
        return sheet.hang("", [UNKNOWN.bold(), reason.dim()]);
    };
    let kinds = [
        (lang.pick("lectura", "reads"), dollars.read, false),
        (lang.pick("escritura", "writes"), dollars.write - misses_usd, false),
        (lang.pick("caché perdida", "misses"), misses_usd, true),
        (lang.pick("salida", "output"), dollars.output, false),
        (lang.pick("entrada", "input"), dollars.input, false),
        (lang.pick("búsquedas", "searches"), dollars.searches, false),
    ];
    let mut shares: Vec<Span> = Vec::new();
    for (name, usd, is_waste) in kinds {
        let share = usd / dollars.total() * 100.0;
        if share >= 0.5 {
            let text = whole(format!("{name} {}", percent(share)));
            shares.extend((!shares.is_empty()).then(|| " · ".into()));
            shares.push(if is_waste { text.yellow() } else { text.into() });
        }
    }
    shares.insert(0, whole(money(dollars.total(), lang)).bold());
    shares.insert(1, "  ".into());
    sheet.hang("", shares);
    if let Some(points) = super::points_of(scene, session) {
        sheet.text(points);
    }
}
