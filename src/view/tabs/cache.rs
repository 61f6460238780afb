//! The cache block of tab 4: how long the cache lasts, what losing it costs, and what the keeper will do.

use ratatui::style::Stylize;

use super::Scene;
use super::sheet::{Sheet, next_less};
use super::wrap::whole;
use crate::model::event::Cache;
use crate::model::keeper::{Costs, Intent};
use crate::model::prices::is_long;
use crate::model::usage::Usage;
use crate::model::{HOUR, MINUTE};
use crate::text::{UNKNOWN, clock_minutes, minutes, money};

pub fn write(sheet: &mut Sheet, scene: &Scene) {
    let (lang, cache) = (scene.lang, scene.card.and_then(|card| card.cache));
    let known = |text: Option<String>| [text.unwrap_or_else(|| UNKNOWN.to_owned()).into()];
    sheet.heading(lang.pick("Caché", "Cache"));
    let lifetime = cache.map(|cache| match cache.lifetime {
        HOUR => "1 h".to_owned(),
        other => format!("{} min", other / MINUTE),
    });
    sheet.field(lang.pick("Duración", "Lifetime"), known(lifetime));

    let left = cache.map(|cache| cache.expires_at - scene.now).filter(|left| *left > 0);
    let expiry = cache.map(|cache| clock_minutes(cache.expires_at)).map(|at| match left.map(minutes) {
        Some(left) => format!("{at} · {}", whole(tr!(lang, "dentro de {left}", "in {left}"))),
        None => tr!(lang, "{at} · caducada", "{at} · expired"),
    });
    let tick = left.map(|left| next_less(left, MINUTE));
    sheet.changing(tick, |sheet| sheet.field(lang.pick("Caduca", "Expires"), known(expiry)));
    let rewrite = cache.and_then(|cache| rewrite_cost(scene, cache)).map(|usd| money(usd, lang));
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
    sheet.text(plan(scene));
    sheet.buttons([scene.button(button.into(), 'c')]);
}

fn rewrite_cost(scene: &Scene, cache: Cache) -> Option<f64> {
    let session = scene.session?;
    let (context, price) = (session.context()?, scene.settings.prices.of(session.model()?)?);
    let brief = Usage { write: context, ..Usage::default() };
    Some(if cache.lifetime < HOUR { price.cost(brief, is_long(brief)) } else { Costs::at(context, price).expire })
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
