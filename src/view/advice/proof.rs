//! What earlier changes did, in sentences, for the terminal and the page. Foreign text in them is not escaped.

use chrono::{Datelike, NaiveDateTime};

use super::applied::{command_for, route_command, undo_command};
use super::words::{LONGEST_NAME, estimate};
use crate::model::advice::{Charges, Effect, LEAST_REQUESTS, Lever, MadeChange, Proof};
use crate::model::settings::routes::{INHERIT, Route};
use crate::model::settings::threshold::OFF;
use crate::model::{Millis, SECOND};
use crate::text::{Lang, excerpt, money, month_name, number, percent_of};

/// Of the changes that have since been replaced, so many are shown.
const REPLACED: usize = 3;
const ROUTES: usize = 3;

/// One result.
pub struct Account {
    pub heading: String,
    pub verdict: String,
    pub is_a_loss: bool,
    pub counted: Option<String>,
    /// Commands, or what to write in the settings.
    pub way_back: Vec<String>,
}

/// How results are worded.
pub struct Voice<'v> {
    pub lang: Lang,
    pub local: &'v dyn Fn(Millis) -> NaiveDateTime,
    /// For a change that only the file can take back.
    pub settings_path: &'v str,
}

impl Voice<'_> {
    /// Oldest first: every change that still holds, and the latest few that do not.
    pub fn accounts(&self, proof: &Proof) -> Vec<Account> {
        let mut to_skip = proof.effects.iter().filter(|effect| effect.until.is_some()).count().saturating_sub(REPLACED);
        let (lang, mut accounts) = (self.lang, Vec::new());
        for effect in &proof.effects {
            if effect.until.is_some() && to_skip > 0 {
                to_skip -= 1;
                continue;
            }
            let is_to_undo = effect.is_a_loss() && effect.until.is_none();
            accounts.push(Account {
                heading: self.heading(effect),
                verdict: verdict(effect, lang),
                is_a_loss: effect.is_a_loss(),
                counted: counted(effect.charges, lang),
                way_back: if is_to_undo { way_back(&effect.changes, self.settings_path, lang) } else { Vec::new() },
            });
        }
        accounts
    }

    fn heading(&self, effect: &Effect) -> String {
        let lang = self.lang;
        let mut names: Vec<String> = effect.changes.iter().flat_map(|change| names(change, lang)).collect();
        let last = names.pop().unwrap_or_default();
        let changes = if names.is_empty() { last } else { tr!(lang, "{} y {last}", "{} and {last}", names.join(", ")) };
        let since = self.day(effect.since);
        match effect.until.map(|until| self.day(until)) {
            None => tr!(lang, "Desde el {since}, con {changes}", "Since {since}, with {changes}"),
            Some(until) if until == since => {
                tr!(lang, "Parte del {since}, con {changes}", "For part of {since}, with {changes}")
            }
            Some(until) => {
                tr!(lang, "Del {since} al {until}, con {changes}", "From {since} to {until}, with {changes}")
            }
        }
    }

    fn day(&self, at: Millis) -> String {
        let date = (self.local)(at).date();
        format!("{} {}", date.day(), month_name(date, self.lang))
    }
}

/// What all the changes did together, if there are several.
pub fn in_all(proof: &Proof, lang: Lang) -> Option<String> {
    let (count, amount) = (proof.measured().count(), saving(proof.saved_usd, lang));
    let verdict = match proof.saved_usd {
        ..=-0.005 => tr!(lang, "pérdida de ≈{amount}", "lost ≈{amount}"),
        0.01.. => tr!(lang, "ahorro de ≈{amount}", "saved ≈{amount}"),
        _ => tr!(lang, "ni ahorro ni pérdida", "nothing saved or lost"),
    };
    (count > 1).then(|| {
        tr!(
            lang,
            "Los {count} cambios juntos, frente a no hacer ninguno: {verdict}",
            "All {count} changes, against making none: {verdict}"
        )
    })
}

/// What the figures cannot show, or why there are none.
pub fn caveat(proof: &Proof, lang: Lang) -> Option<String> {
    if proof.is_withheld {
        return Some(tr!(
            lang,
            "Con --with no se puede decir qué ahorraron tus cambios: pw no conoce los ajustes de otra máquina.",
            "With --with there is no saying what your changes saved: pw does not know another machine's settings."
        ));
    }
    proof.measured().next().map(|_| {
        tr!(
            lang,
            "El registro no muestra si las respuestas fueron peores, ni si el mismo trabajo llevó más pasos.",
            "The record cannot show whether answers were worse, or whether the same work took more steps."
        )
    })
}

/// The size of a saving rounded down, or of a loss rounded up.
pub fn saving(usd: f64, lang: Lang) -> String {
    let per_dollar = if usd.abs() < 10.0 { 100.0 } else { 1.0 };
    estimate(((usd * per_dollar + 1e-6).floor() / per_dollar).abs(), lang)
}

fn names(MadeChange { lever, before, after, .. }: &MadeChange, lang: Lang) -> Vec<String> {
    let instead = |now: String, then: String| tr!(lang, "{now} en vez de {then}", "{now} instead of {then}");
    let threshold =
        |tokens| if tokens == OFF { tr!(lang, "el de Claude Code", "Claude Code's") } else { number(tokens, lang) };
    vec![match lever {
        Lever::Threshold if after.threshold == OFF => {
            instead(tr!(lang, "el umbral de Claude Code", "Claude Code's threshold"), threshold(before.threshold))
        }
        Lever::Threshold => instead(
            tr!(lang, "el umbral en {}", "the threshold at {}", threshold(after.threshold)),
            threshold(before.threshold),
        ),
        Lever::Breaks => match (before.breaks, after.breaks) {
            (_, None) => tr!(lang, "los descansos desactivados", "breaks off"),
            (None, Some(_)) => tr!(lang, "descansos", "breaks"),
            (Some(then), Some(now)) if then.from != now.from => instead(
                tr!(lang, "descansos desde {}", "breaks from {}", number(now.from, lang)),
                number(then.from, lang),
            ),
            (Some(then), Some(now)) => instead(
                tr!(lang, "descansos de {} s", "breaks of {} s", now.after / SECOND),
                (then.after / SECOND).to_string(),
            ),
        },
        Lever::Tools if after.fit_tools => tr!(lang, "herramientas ajustadas", "fitted tools"),
        Lever::Tools => tr!(lang, "las herramientas sin ajustar", "tools no longer fitted"),
        Lever::Keeper if after.keep_cache => tr!(lang, "la caché mantenida", "the keeper on"),
        Lever::Keeper => tr!(lang, "la caché sin mantener", "the keeper off"),
        Lever::Routes => {
            let rows = after.routes_unlike(before);
            if rows.len() > ROUTES {
                return vec![tr!(lang, "{} rutas nuevas", "{} new routes", rows.len())];
            }
            let row = |(kind, route): &(String, Route)| {
                tr!(lang, "{} en {}", "{} on {}", excerpt(kind, LONGEST_NAME), route.model.unwrap_or(INHERIT))
            };
            return rows.iter().map(row).collect();
        }
    }]
}

fn verdict(effect: &Effect, lang: Lang) -> String {
    let (Some(saved_usd), Some(without_usd)) = (effect.saved_usd, effect.without_usd()) else {
        let requests = lang.count(effect.requests, ["petición", "peticiones"], ["request", "requests"]);
        return tr!(
            lang,
            "Aún es pronto para saberlo: {requests} desde entonces, y hacen falta {LEAST_REQUESTS}.",
            "It is too early to say: {requests} since then, and it takes {LEAST_REQUESTS}."
        );
    };
    let (spent, without) = (money(effect.cost_usd, lang), estimate(without_usd, lang));
    let facts = match effect.changes.as_slice() {
        [one] if one.lever == Lever::Threshold || one.lever == Lever::Keeper || one.lever == Lever::Routes => {
            tr!(lang, "Gastaste {spent}. Sin ello, ≈{without}.", "You spent {spent}. Without it ≈{without}.")
        }
        _ => tr!(lang, "Gastaste {spent}. Sin ello, ≈{without}.", "You spent {spent}. Without them ≈{without}."),
    };
    let foretold = effect.foretold_share.map(|share| percent_of(share.max(0.0), 1.0));
    let (amount, share) = (saving(saved_usd, lang), percent_of(saved_usd.abs(), without_usd.max(saved_usd.abs())));
    let result = if effect.is_a_loss() {
        let more = number((100.0 * -saved_usd / without_usd.max(0.01)).ceil() as u64, lang);
        let foretold = foretold.map(|it| tr!(lang, "; se preveía ahorrar un {it}", "; a saving of {it} was foretold"));
        tr!(
            lang,
            "Pérdida de ≈{amount} (un {more}% más{})",
            "Lost ≈{amount} ({more}% more{})",
            foretold.unwrap_or_default()
        )
    } else if saved_usd >= 0.01 {
        let foretold = foretold.map(|it| tr!(lang, "; se preveía un {it}", "; {it} was foretold"));
        tr!(lang, "Ahorro de ≈{amount} ({share}{})", "Saved ≈{amount} ({share}{})", foretold.unwrap_or_default())
    } else {
        return tr!(
            lang,
            "Gastaste {spent}. El registro no muestra ningún ahorro.",
            "You spent {spent}. The record shows no saving."
        );
    };
    format!("{facts} {result}")
}

fn counted(charges: Charges, lang: Lang) -> Option<String> {
    let mut parts = Vec::new();
    let mut add =
        |is_any: bool, what: String, usd: f64| parts.extend(is_any.then(|| format!("{what} {}", estimate(usd, lang))));
    let compactions =
        lang.count(charges.compactions, ["compactación", "compactaciones"], ["compaction", "compactions"]);
    add(charges.compactions > 0, compactions, charges.compactions_usd);
    add(charges.read_again_usd >= 0.005, tr!(lang, "archivos releídos", "files read again"), charges.read_again_usd);
    let pings = lang.count(charges.pings, ["renovación", "renovaciones"], ["ping", "pings"]);
    let pings = tr!(lang, "{pings} ({} en balde)", "{pings} ({} wasted)", number(charges.wasted_pings as u64, lang));
    add(charges.pings > 0, pings, charges.pings_usd);
    let loaded = lang.count(
        charges.tools_loaded,
        ["herramienta cargada", "herramientas cargadas"],
        ["tool loaded", "tools loaded"],
    );
    add(charges.tools_loaded > 0, loaded, charges.tools_loaded_usd);
    (!parts.is_empty()).then(|| tr!(lang, "Ya descontado: {}", "Already counted: {}", parts.join(", ")))
}

fn way_back(changes: &[MadeChange], settings_path: &str, lang: Lang) -> Vec<String> {
    let applied: Vec<Lever> = changes.iter().filter(|change| change.is_applied).map(|change| change.lever).collect();
    let mut steps = Vec::from_iter((!applied.is_empty()).then(|| undo_command(&applied)));
    for MadeChange { lever, before, after, .. } in changes.iter().filter(|change| !change.is_applied) {
        let in_the_file = |line: String| {
            tr!(lang, "{line}, bajo [saving] en {settings_path}", "{line}, under [saving] in {settings_path}")
        };
        match (lever, before.breaks) {
            (Lever::Threshold | Lever::Keeper, _) => steps.extend(command_for(*lever, before)),
            (Lever::Tools, _) => steps.push(in_the_file(format!("fit_tools = {}", before.fit_tools))),
            (Lever::Breaks, Some(rule)) if after.breaks.is_some_and(|now| now.from == rule.from) => {
                steps.push(in_the_file(format!("break_after_seconds = {}", rule.after / SECOND)));
            }
            (Lever::Breaks, rule) => {
                steps.push(in_the_file(format!("break_at = {}", rule.map_or(0, |rule| rule.from))))
            }
            (Lever::Routes, _) => {
                let kinds = after.routes_unlike(before);
                steps.extend(kinds.iter().filter_map(|(kind, _)| route_command(kind, before.routes.own(kind))));
            }
        }
    }
    steps
}
