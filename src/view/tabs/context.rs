//! Tab 5: what fills the main thread's context, and what each thing in it has cost to carry.

use crossterm::event::KeyCode;
use ratatui::style::{Color, Stylize};
use ratatui::text::Span;

use super::scroll::{Page, Scroll};
use super::sheet::Sheet;
use super::tab::{Hint, Response, TabView};
use super::wrap::whole;
use super::{Scene, call_in_brief, ways};
use crate::model::books::timeline::Source;
use crate::model::conversation::insight::{ContextSum, Insight};
use crate::model::conversation::session::Session;
use crate::model::pricing::prices::{Prices, Tariff};
use crate::model::pricing::usage::Usage;
use crate::model::sorting::Sorting;
use crate::text::{Lang, money_or_unknown, number, percent_of};

/// The marks of the largest parts, which differ without colour too. All other parts share the last.
const MARKS: [(&str, Color); 6] = [
    ("█", Color::Cyan),
    ("▓", Color::Yellow),
    ("▒", Color::Green),
    ("░", Color::Magenta),
    ("▪", Color::Blue),
    ("·", Color::Reset),
];
/// A wider pane would put the figures too far from their names.
const WIDEST: usize = 72;
/// The cells of each column of figures, with the gap before it.
const TOKENS: usize = 9;
const SHARE: usize = 5;
const COST: usize = 9;

#[derive(Default)]
pub struct ContextTab {
    insight: Insight,
    /// The session, revision and prices of which the sums are.
    summed: (String, u64, Prices),
    parts: Vec<ContextSum>,
    items: Vec<ContextSum>,
}

impl ContextTab {
    fn follow(&mut self, session: &Session, prices: &Prices) {
        if (&self.summed.0, self.summed.1, &self.summed.2) != (&session.id, session.revision, prices) {
            self.insight.update(session, prices);
            self.summed = (session.id.clone(), session.revision, prices.clone());
            (self.parts, self.items) = (self.insight.context_parts(), self.insight.context_items());
        }
    }
}

impl TabView for ContextTab {
    fn page<'a>(&'a mut self, scene: &'a Scene, _: &mut Scroll) -> Page<'a> {
        let lang = scene.lang;
        let session = scene.session.inspect(|session| self.follow(session, &scene.settings.prices));
        let Some(session) = session.filter(|_| !self.parts.is_empty()) else {
            return Page::empty(match session.filter(|session| !session.compactions.is_empty()) {
                Some(_) => lang.pick(
                    "Tras una compactación, el contexto no se conoce hasta la próxima respuesta.",
                    "After a compaction, the context is not known until the next reply.",
                ),
                None => lang.pick(
                    "Aquí aparecerá qué llena el contexto, y cuánto ha costado llevar cada cosa.",
                    "What fills the context will appear here, with what each thing has cost to carry.",
                ),
            });
        };
        let Self { parts, items, .. } = &*self;
        let total: u64 = parts.iter().map(|part| part.tokens).sum();
        Page::new(1 + parts.len() + items.len(), move |index, sheet| {
            sheet.width = sheet.width.min(WIDEST);
            match index.checked_sub(1) {
                None => write_headline(sheet, scene, session, parts, total),
                Some(rank) if rank < parts.len() => write_part(sheet, session, &parts[rank], rank, total, lang),
                Some(after) => write_item(sheet, session, &items[after - parts.len()], after == parts.len(), lang),
            }
        })
    }

    fn hints(&self, scene: &Scene) -> Vec<Hint> {
        ways::hints(scene)
    }

    fn key(&mut self, code: KeyCode, scene: &Scene, _: &mut Scroll) -> Response {
        ways::key(code, scene)
    }
}

fn mark(rank: usize, cells: usize) -> Span<'static> {
    let (mark, colour) = MARKS[rank.min(MARKS.len() - 1)];
    mark.repeat(cells).fg(colour)
}

fn write_headline(sheet: &mut Sheet, scene: &Scene, session: &Session, parts: &[ContextSum], total: u64) {
    let lang = scene.lang;
    let cost = money_or_unknown(cost_of_reading(session, total, &scene.settings.prices), lang);
    let reading = tr!(lang, "cada petición los relee: {cost}", "re-read by each request: {cost}");
    sheet.hang("", [whole(format!("{} tokens", number(total, lang))).bold(), format!(" · {}", whole(reading)).into()]);

    let (cells, mut tokens) = (sheet.width as f64, 0);
    let bar = sheet.row();
    for (rank, part) in parts.iter().enumerate() {
        tokens += part.tokens;
        let end = (cells * tokens as f64 / total as f64).round() as usize;
        bar.push(mark(rank, end.saturating_sub(bar.width())));
    }
    ways::write(sheet, scene);
    sheet.row();
    write_titles(sheet, lang.pick("Origen", "Source"), SHARE, lang);
}

/// From the cache, or as plain input where the latest reply shows that there is no cache.
fn cost_of_reading(session: &Session, tokens: u64, prices: &Prices) -> Option<f64> {
    let latest = session.main().timeline().iter().rfind(|request| request.is_reply());
    let usage = match latest.is_some_and(|latest| latest.usage.read == 0 && latest.usage.write == 0) {
        true => Usage { input: tokens, ..Usage::default() },
        false => Usage { read: tokens, ..Usage::default() },
    };
    let tariff = Tariff::of(usage, latest.map(|one| one.surcharges).unwrap_or_default());
    Some(prices.of(session.model()?)?.dollars(usage, tariff).total())
}

fn write_titles(sheet: &mut Sheet, title: &'static str, between: usize, lang: Lang) {
    let figures = [("tokens".dim(), TOKENS), (lang.pick("pagado", "so far").dim(), between + COST)];
    sheet.columns("", [title.bold()], figures);
}

fn write_part(sheet: &mut Sheet, session: &Session, part: &ContextSum, rank: usize, total: u64, lang: Lang) {
    let share = percent_of(part.tokens as f64, total as f64);
    let count = if matches!(part.source, Source::Tool(_)) { times(part.count) } else { "".into() };
    let figures = [(tokens(part, lang), TOKENS), (share.dim(), SHARE), (cost(part, lang), COST)];
    let lead = mark(rank, 1);
    sheet.columns(Span::styled(format!("{lead} "), lead.style), [part.source.name(lang).into(), count], figures);
    if part.source == Source::Start {
        write_start(sheet, session, lang);
    }
}

/// Claude Code's own itemising of the first request, which it estimates.
fn write_start(sheet: &mut Sheet, session: &Session, lang: Lang) {
    let mut pieces: Vec<_> = session.starting_context.iter().filter(|(_, tokens)| *tokens > 0).collect();
    pieces.sort_on(|(_, tokens)| std::cmp::Reverse(*tokens));
    let named = |(id, tokens): &(String, u64)| whole(Source::piece_of_start(id, *tokens, lang));
    let summary = (!session.compactions.is_empty()).then(|| tr!(lang, "con el resumen", "with the summary"));
    let pieces: Vec<String> = pieces.into_iter().map(named).chain(summary.map(whole)).collect();
    if !pieces.is_empty() {
        sheet.hang("    ", [pieces.join(" · ").dim()]);
    }
}

fn write_item(sheet: &mut Sheet, session: &Session, item: &ContextSum, is_first: bool, lang: Lang) {
    if is_first {
        sheet.row();
        write_titles(sheet, lang.pick("Lo más caro", "Most expensive"), 0, lang);
    }
    let room = 2 * sheet.width.saturating_sub(TOKENS + COST).max(16);
    let [tool, target] = call_in_brief(&item.source.name(lang), item.target.as_deref(), room, session);
    sheet.columns("", [tool, target, times(item.count)], [(tokens(item, lang), TOKENS), (cost(item, lang), COST)]);
}

fn times(count: usize) -> Span<'static> {
    if count > 1 { whole(format!(" ×{count}")).dim() } else { "".into() }
}

fn tokens(sum: &ContextSum, lang: Lang) -> Span<'static> {
    format!("{}{}", if sum.is_estimate { "≈" } else { "" }, number(sum.tokens, lang)).into()
}

fn cost(sum: &ContextSum, lang: Lang) -> Span<'static> {
    money_or_unknown(sum.usd, lang).into()
}
