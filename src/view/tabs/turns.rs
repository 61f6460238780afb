//! Tab 6: what each prompt cost, its agents included, and where the cache missed.

use std::collections::BTreeMap;

use crossterm::event::KeyCode;
use ratatui::style::Stylize;
use ratatui::text::Span;

use super::agent_row::name_of;
use super::scroll::{Page, Scroll};
use super::sheet::Sheet;
use super::tab::{Hint, TabView};
use super::wrap::whole;
use super::{Response, Scene};
use crate::model::books::timeline::{Cause, Miss};
use crate::model::conversation::insight::{Insight, SessionMiss};
use crate::model::conversation::session::Session;
use crate::model::pricing::prices::Prices;
use crate::model::{HOUR, Millis};
use crate::text::{
    Lang, UNKNOWN, clock_minutes, cut, duration, local, minutes, money, money_or_unknown, number, one_line, percent,
    short_number,
};

const WIDEST: usize = 72;
/// The cells of each column of figures, with the gap before it. With the number and the time they fit in 39.
const TIME: usize = 7;
const REQUESTS: usize = 8;
const GROWTH: usize = 6;
const COST: usize = 8;

#[derive(Default)]
pub struct TurnsTab {
    insight: Insight,
    is_by_cost: bool,
    /// The turns' numbers, dearest first, while that is the order.
    by_cost: Vec<usize>,
    /// The newest miss of each cause, which is the one that says how to avoid it.
    advised: BTreeMap<Cause, Millis>,
    /// What the misses cost when those were found.
    advised_at_usd: Option<f64>,
}

impl TurnsTab {
    fn follow(&mut self, session: &Session, prices: &Prices, scroll: &mut Scroll) {
        let known = self.insight.turns.len();
        self.insight.update(session, prices);
        let Insight { turns, misses_usd, .. } = &self.insight;
        // Whoever has scrolled stays on the same turn as new ones arrive above it.
        if scroll.top.0 > 0 && !self.is_by_cost {
            scroll.top.0 = scroll.top.0.saturating_add(turns.len().saturating_sub(known));
        }
        let has_unpriced = turns.last().is_some_and(|turn| turn.has_unpriced);
        if self.advised_at_usd.replace(*misses_usd) != Some(*misses_usd) || has_unpriced {
            self.advised = self.insight.misses().map(|one| (one.miss.cause, one.miss.at)).collect();
        }
        if self.is_by_cost {
            self.by_cost = (self.first()..turns.len()).rev().collect();
            self.by_cost.sort_by(|a, b| turns[*b].dollars.total().total_cmp(&turns[*a].dollars.total()));
        }
    }

    /// What came before the first prompt is a turn only if it made requests.
    fn first(&self) -> usize {
        usize::from(self.insight.turns.first().is_none_or(|turn| turn.requests == 0))
    }

    fn number_at(&self, place: usize) -> usize {
        if self.is_by_cost { self.by_cost[place] } else { self.insight.turns.len() - 1 - place }
    }

    fn write_turn(&self, sheet: &mut Sheet, scene: &Scene, session: &Session, place: usize, dear_from: f64) {
        let (lang, number) = (scene.lang, self.number_at(place));
        let (turn, began) = (&self.insight.turns[number], began_at(session, number));
        let above = place.checked_sub(1).map_or(scene.now, |above| began_at(session, self.number_at(above)));
        sheet.row();
        if local(above).date_naive() != local(began).date_naive() {
            sheet.text(local(began).format("%Y-%m-%d").to_string().dim());
        }
        let took = turn.replied_at.map_or(UNKNOWN.to_owned(), |end| duration(end - began));
        let growth = if turn.growth > 0 { format!("+{}", short_number(turn.growth, lang)) } else { String::new() };
        let cost = money_or_unknown(turn.usd(), lang);
        let figures = [
            (took.into(), TIME),
            (tr!(lang, "{} pet", "{} req", turn.requests).into(), REQUESTS),
            (growth.into(), GROWTH),
            (if turn.dollars.total() > dear_from { cost.bold() } else { cost.into() }, COST),
        ];
        sheet.columns(
            "",
            [format!("#{number}").cyan().bold(), whole(format!(" {}", clock_minutes(began))).into()],
            figures,
        );

        match number.checked_sub(1).map(|index| &session.prompts[index]) {
            Some(prompt) => {
                let text = cut(&one_line(&prompt.text), (2 * sheet.width).saturating_sub(16)).italic();
                let undone = session.is_rewound(prompt.order).then(|| lang.pick("(deshecho) ", "(rewound) ").dim());
                sheet.hang("  ", Vec::from_iter(undone.into_iter().chain([text])));
            }
            None => sheet.hang("  ", [lang.pick("antes del primer mensaje", "before the first prompt").dim()]),
        }
        turn.misses.iter().for_each(|miss| self.write_miss(sheet, session, miss, lang));
        let before = |at: Millis| session.compactions.partition_point(|compaction| compaction.at < at);
        let (start, end) = (before(began), before(session.prompts.get(number).map_or(Millis::MAX, |next| next.at)));
        for compaction in &session.compactions[start..end.max(start)] {
            let size = |tokens: Option<u64>| tokens.map_or(UNKNOWN.to_owned(), |tokens| short_number(tokens, lang));
            let (before, after) = (size(compaction.before), size(compaction.after));
            sheet.hang(
                "  ↓ ".dim(),
                [tr!(lang, "compactado: {before} → {after}", "compacted: {before} → {after}").dim()],
            );
        }
    }

    fn write_miss(&self, sheet: &mut Sheet, session: &Session, missed: &SessionMiss, lang: Lang) {
        let SessionMiss { miss, thread, usd } = missed;
        let whose = session.agents.of_thread(*thread).map(|agent| format!("{} · ", name_of(agent))).unwrap_or_default();
        let pause = match miss.cause {
            Cause::Expired => tr!(lang, " tras {}", " after {}", minutes(miss.pause)),
            _ => String::new(),
        };
        let lost = whole(tr!(lang, "{} reescritos,", "{} written again,", number(miss.tokens, lang)));
        let text = [
            format!("{whose}{}{pause}:", miss.cause.name(lang)).yellow(),
            format!(" {lost} {}", whole(money_or_unknown(*usd, lang))).into(),
        ];
        sheet.hang("  ⚠ ".yellow(), text);
        if self.advised.get(&miss.cause) == Some(&miss.at) {
            sheet.hang("    ", [remedy(miss, lang).dim()]);
        }
    }
}

impl TabView for TurnsTab {
    fn page<'a>(&'a mut self, scene: &'a Scene, scroll: &mut Scroll) -> Page<'a> {
        let session = scene.session.inspect(|session| self.follow(session, &scene.settings.prices, scroll));
        let count = self.insight.turns.len().saturating_sub(self.first());
        let Some(session) = session.filter(|_| count > 0) else {
            return Page::empty(scene.lang.pick(
                "Aquí aparecerá lo que cuesta cada turno, y por qué se perdió la caché cuando ocurra.",
                "What each turn costs will appear here, and why the cache missed when it does.",
            ));
        };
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
        let order =
            if self.is_by_cost { ("o", "por fecha", "newest first") } else { ("o", "por coste", "dearest first") };
        vec![order, ("↑↓", "mover", "scroll")]
    }

    fn key(&mut self, code: KeyCode, _: &Scene, scroll: &mut Scroll) -> Response {
        if code != KeyCode::Char('o') {
            return Response::NotMine;
        }
        self.is_by_cost = !self.is_by_cost;
        scroll.home();
        Response::Done
    }
}

/// A cache that expires within the hour had five minutes, which the keeper does not renew.
fn remedy(miss: &Miss, lang: Lang) -> &'static str {
    match miss.cause {
        Cause::Expired if miss.pause < HOUR => lang.pick(
            "Solo duraba cinco minutos; pw advise calcula si te compensa la de una hora",
            "It lasted only five minutes; pw advise works out whether an hour would pay",
        ),
        cause => cause.remedy(lang),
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
}
