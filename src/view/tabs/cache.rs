//! The cache block of tab 4: how long the cache lasts, what losing it costs, and what the keeper will do.

use ratatui::style::Stylize;

use super::Scene;
use super::sheet::{Sheet, next_less};
use super::wrap::whole;
use crate::model::books::cache::CachePrices;
use crate::model::budget::caps::CapUse;
use crate::model::saving::costs::Costs;
use crate::model::saving::keeper::Intent;
use crate::model::{HOUR, MINUTE, Millis};
use crate::text::{UNKNOWN, clock, clock_minutes, estimated, minutes, moment, money};

pub fn write(sheet: &mut Sheet, scene: &Scene) {
    let (lang, cache) = (scene.lang, scene.card.and_then(|card| card.cache));
    let known = |text: Option<String>| [text.unwrap_or_else(|| UNKNOWN.to_owned()).into()];
    sheet.heading(lang.pick("Caché", "Cache"));
    let lifetime = cache.map(|cache| match cache.lifetime {
        HOUR => "1 h".to_owned(),
        other => format!("{} min", other / MINUTE),
    });
    sheet.field(lang.pick("Duración", "Lifetime"), known(lifetime));

    let left = scene.card.and_then(|card| card.cache_left(scene.now)).filter(|left| *left > 0);
    let has_switched_model = scene.card.is_some_and(|card| card.has_switched_model);
    let expiry =
        cache.map(|cache| whole(moment(cache.expires_at, scene.now, lang))).map(|at| match left.map(minutes) {
            Some(left) => format!("{at} · {}", whole(tr!(lang, "dentro de {left}", "in {left}"))),
            None if has_switched_model => tr!(lang, "fría: es de otro modelo", "cold: it is another model's"),
            None => tr!(lang, "{at} · caducada", "{at} · expired"),
        });
    let tick = left.map(|left| next_less(left, MINUTE));
    sheet.changing(tick, |sheet| sheet.field(lang.pick("Caduca", "Expires"), known(expiry)));
    let context = scene.session.and_then(|session| session.context());
    let rewrite = prices(scene).zip(context).map(|(prices, context)| money(prices.write(context), lang));
    sheet.field(lang.pick("Reescribirla", "To rewrite"), known(rewrite));
    if let Some(session) = scene.session.filter(|session| scene.settings.keep_cache || !session.pings.is_empty()) {
        let cost = session.cost_of_pings(&scene.settings.prices).map_or(UNKNOWN.to_owned(), |usd| money(usd, lang));
        sheet.field("Pings", [format!("{} · {}", session.pings.len(), whole(cost)).into()]);
    }

    let (state, button) = match scene.settings.keep_cache {
        true => (lang.pick("sí", "on").green(), lang.pick("[ Desactivar ]", "[ Turn off ]")),
        false => (lang.pick("no", "off").into(), lang.pick("[ Activar ]", "[ Turn on ]")),
    };
    sheet.field(lang.pick("Mantenerla", "Keeper"), [state]);
    if let Some(at) = scene.card.and_then(|card| card.break_due).map(clock) {
        sheet.text(tr!(
            lang,
            "Si el descanso dura, pw compactará a las {at}. /pw saltar lo evita.",
            "If the break lasts, pw will compact at {at}. /pw skip prevents it."
        ));
    } else {
        [plan(scene)].into_iter().chain(unkept_pause(scene)).for_each(|text| sheet.text(text));
    }
    sheet.buttons([scene.button(button.into(), 'c')]);
}

/// `None` unless the session runs and has a cache.
fn prices(scene: &Scene) -> Option<CachePrices> {
    let lifetime = scene.card?.cache?.lifetime;
    Some(CachePrices { lifetime, ..scene.session?.cache_prices(&scene.settings.prices)? })
}

/// What Claude Code does by itself in a pause, which is what the keeper has to beat.
fn unkept_pause(scene: &Scene) -> Option<String> {
    let (lang, card) = (scene.lang, scene.card?);
    let costs = Costs::at(card.context?, prices(scene)?);
    let [compact, ping] = [costs.compact, costs.ping].map(|usd| whole(estimated(money(usd, lang))));
    let is_coming = |at: &Millis| *at > scene.now && !card.keeper.takes_over_pauses();
    if let Some(at) = card.idle_compaction_at.filter(is_coming).map(clock_minutes) {
        return Some(tr!(
            lang,
            "Si la pausa dura, Claude Code compactará por su cuenta a las {at} ({compact}).",
            "If the pause lasts, Claude Code will compact by itself at {at} ({compact})."
        ));
    }
    matches!(card.keeper, Intent::Ping { .. }).then(|| match card.idle_compaction_at.is_some() {
        true => tr!(
            lang,
            "Cada ping cuesta {ping}, y aplaza la compactación que Claude Code haría a los 54 minutos ({compact}).",
            "Each ping costs {ping}, and puts off the compaction that Claude Code would make at 54 minutes ({compact})."
        ),
        false => tr!(
            lang,
            "Cada ping cuesta {ping}, y evita reescribirla.",
            "Each ping costs {ping}, and saves the rewrite."
        ),
    })
}

/// The keeper's plan in words. The setting goes first, as the card follows it a moment later.
fn plan(scene: &Scene) -> String {
    let lang = scene.lang;
    let (es, en) = match scene.card.map_or(Intent::Unavailable, |card| card.keeper) {
        _ if !scene.settings.keep_cache => (
            "Si se activa, la renueva en las pausas mientras salga más barato que perderla.",
            "When on, it renews the cache in pauses while that is cheaper than losing it.",
        ),
        Intent::Off => ("Esta sesión aún no ha recibido el cambio.", "This session has not picked up the change yet."),
        Intent::Unavailable => (
            "Solo actúa en una sesión interactiva abierta con el plugin.",
            "It acts only in an open, interactive session with the plugin.",
        ),
        Intent::Working => ("Espera a que la sesión quede en reposo.", "It waits for the session to be idle."),
        Intent::NoCache => ("Aún no hay caché que mantener.", "There is no cache to keep yet."),
        Intent::ShortCache => {
            ("No renueva una caché de cinco minutos.", "It does not renew a cache that lasts five minutes.")
        }
        Intent::Expired => {
            ("Ya caducó: la próxima petición la reescribirá.", "It has expired: the next request will write it again.")
        }
        Intent::NoPrice => ("No hará nada: el modelo no tiene precio.", "It will do nothing: the model has no price."),
        Intent::Stopped
            if scene.settings.budget.stops
                && scene.card.and_then(|card| card.near_cap).is_some_and(CapUse::is_past) =>
        {
            ("Descansa: se ha alcanzado un tope.", "It rests: a cap has been reached.")
        }
        Intent::Stopped => ("No hará más hasta que haya trabajo nuevo.", "It will do no more until there is new work."),
        Intent::LetExpire => {
            ("La dejará caducar: ya no compensa renovarla.", "It will let the cache expire: renewing no longer pays.")
        }
        Intent::Compact { at } => {
            return tr!(
                lang,
                "Compactará a las {}: sale más barato que dejarla caducar.",
                "It will compact at {}: that is cheaper than letting the cache expire.",
                clock_minutes(at)
            );
        }
        Intent::Ping { at, left, then_compact } => {
            let (at, left) = (clock_minutes(at), lang.count(left, ["ping", "pings"], ["ping", "pings"]));
            let then = match then_compact {
                true => lang.pick("compactará", "compact"),
                false => lang.pick("la dejará caducar", "let the cache expire"),
            };
            return tr!(
                lang,
                "Hará {left} más, el próximo a las {at}; después {then}.",
                "{left} to go, the next at {at}; then it will {then}."
            );
        }
    };
    lang.pick(es, en).to_owned()
}
