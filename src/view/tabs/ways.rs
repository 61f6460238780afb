//! The block of tab 5 that prices the three ways on: to go on, to compact, or to start fresh.

use crossterm::event::KeyCode;
use ratatui::style::Stylize;
use ratatui::text::Span;

use super::Scene;
use super::sheet::Sheet;
use super::tab::{Effect, Hint, Question, Response};
use super::wrap::whole;
use crate::model::books::cache::lifetime;
use crate::model::conversation::session::Session;
use crate::model::live::card::Card;
use crate::model::saving::ways::{Way, Ways};
use crate::text::{Lang, estimated, money};
use crate::view::notice::ways::{refusal_to_compact, refusal_to_start_fresh};

const COMPACT_KEY: char = 'p';
const FRESH_KEY: char = 'f';
const HINTS: [Hint; 2] = [("p", "compactar", "compact"), ("f", "nueva", "fresh")];

/// Only a live session has a way on.
pub fn write(sheet: &mut Sheet, scene: &Scene) {
    let (Some(session), Some(card), lang) = (scene.session, scene.card, scene.lang) else { return };
    let left = card.cache_left(scene.now);
    if let Some(ways) = priced(session, card, scene) {
        sheet.row();
        let title = match left {
            Some(0) => lang.pick("Con la caché fría", "With the cache cold"),
            Some(_) => lang.pick("Con la caché caliente", "With the cache warm"),
            None => lang.pick("Si la caché está fría", "If the cache is cold"),
        };
        sheet.changing(left.filter(|left| *left > 0), |sheet| sheet.text(title.bold()));
        let each = tr!(lang, " por petición", " a request");
        sheet.field(lang.pick("Seguir", "Go on"), [price(ways.go_on, &each, lang)]);
        let payoff = format!(" · {}", whole(payoff(&ways, lang)));
        sheet.field(lang.pick("Compactar", "Compact"), [price(ways.compact, "", lang), payoff.dim()]);
        let note = format!(" · {}", whole(lang.pick("con una nota", "with a note")));
        sheet.field(lang.pick("Nueva", "Start fresh"), [price(ways.fresh, "", lang), note.dim()]);
    }
    if can_act(scene) {
        sheet.buttons([
            scene.button(lang.pick("[ Compactar ]", "[ Compact ]").into(), COMPACT_KEY),
            scene.button(lang.pick("[ Nueva ]", "[ Start fresh ]").into(), FRESH_KEY),
        ]);
    }
}

pub fn hints(scene: &Scene) -> Vec<Hint> {
    if can_act(scene) { HINTS.into() } else { Vec::new() }
}

/// Either key asks first, or says why it cannot be done now.
pub fn key(code: KeyCode, scene: &Scene) -> Response {
    let (Some(card), lang) = (scene.card, scene.lang) else { return Response::NotMine };
    let id = card.session_id.clone();
    let (refusal, text, effect) = match code {
        KeyCode::Char(COMPACT_KEY) => (
            refusal_to_compact(card, lang),
            tr!(lang, "¿Compactar ahora la conversación?", "Compact the conversation now?"),
            Effect::Compact(id),
        ),
        KeyCode::Char(FRESH_KEY) => (
            refusal_to_start_fresh(card, lang),
            tr!(lang, "¿Empezar una conversación nueva con esta nota?", "Start a fresh conversation with this note?"),
            Effect::StartFresh(id),
        ),
        _ => return Response::NotMine,
    };
    match refusal {
        Some(refusal) => Response::Do(Effect::Refuse(refusal)),
        None => Response::Ask(Question { text, effect, is_grave: true }),
    }
}

fn can_act(scene: &Scene) -> bool {
    scene.card.is_some_and(|card| card.has_pw_command && card.interactive)
}

/// `None` with no price, and behind a gateway with no cache.
fn priced(session: &Session, card: &Card, scene: &Scene) -> Option<Ways> {
    lifetime(session.main().timeline())?;
    let is_warm = card.cache_left(scene.now).is_some_and(|left| left > 0);
    Some(Ways::of(session, session.context()?, session.cache_prices(&scene.settings.prices)?, is_warm))
}

fn price(way: Way, each: &str, lang: Lang) -> Span<'static> {
    let (first, then) = (whole(estimated(money(way.first_usd, lang))), whole(money(way.then_usd, lang)));
    if way.first_usd == way.then_usd {
        return format!("{first}{each}").into();
    }
    tr!(lang, "{first}, luego {then}{each}", "{first}, then {then}{each}").into()
}

fn payoff(ways: &Ways, lang: Lang) -> String {
    match ways.compaction_pays_after() {
        None => tr!(lang, "no compensa", "does not pay"),
        Some(0) => tr!(lang, "compensa ya", "pays at once"),
        Some(count) => {
            let requests = lang.count(count, ["petición", "peticiones"], ["request", "requests"]);
            tr!(lang, "compensa en {requests}", "pays in {requests}")
        }
    }
}
