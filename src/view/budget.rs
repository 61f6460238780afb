//! The budget in words: where it stands, and each thing that it does, with why and how to go on.

use crate::model::budget::allowance::Allowance;
use crate::model::budget::caps::{BudgetAction, CapAction, CapUse};
use crate::model::budget::economy::Economy;
use crate::model::conversation::session::Session;
use crate::model::limits::{Limits, Window};
use crate::model::live::card::Card;
use crate::model::settings::budget::{Amount, Budget, CapScope, Unit};
use crate::model::{DAY, Millis};
use crate::text::{Lang, UNKNOWN, cut, minutes, moment, money, number, one_line, percent};

/// What is known of the caps in one conversation, or outside any.
#[derive(Default)]
pub struct Spent {
    /// The first for each cap is shown.
    pub uses: Vec<CapUse>,
    /// The conversation's own cap.
    pub own_cap: Option<Amount>,
}

/// Where the budget stands, as labels and values. With `is_brief`, what is off is left out.
pub fn standing(
    budget: &Budget,
    limits: &Limits,
    spent: &Spent,
    is_brief: bool,
    lang: Lang,
    now: Millis,
) -> Vec<(&'static str, String)> {
    let economy = match (Economy::at(budget, limits, now), budget.economy_at) {
        (Some(economy), _) => Some(economy_state(&economy, lang, now)),
        (None, Some(mark)) if limits.economy.is_some_and(|choice| choice.holds_at(now)) => Some(tr!(
            lang,
            "no, hasta que el límite se renueve; después, al {}",
            "off until the limit renews; then at {}",
            percent(mark)
        )),
        (None, Some(mark)) if limits.are_in_force(now) => {
            Some(tr!(lang, "empieza al {} de un límite", "starts at {} of a limit", percent(mark)))
        }
        (None, Some(mark)) => Some(tr!(
            lang,
            "empezaría al {}, pero no se conoce ningún límite de esta cuenta",
            "would start at {}, but no limit of this account is known",
            percent(mark)
        )),
        (None, None) => None,
    };
    let cap = |scope| caps_of(scope, budget, spent, lang);
    let has_caps = budget.has_caps() || spent.own_cap.is_some();
    let at_cap = if budget.stops { lang.pick("detener el trabajo", "stop") } else { lang.pick("solo avisar", "warn") };
    let rows = [
        (lang.pick("Ahorro", "Economy"), economy),
        (lang.pick("  umbral", "  threshold"), budget.economy_threshold.map(|tokens| number(tokens, lang))),
        (lang.pick("Por agente", "Agent cap"), cap(CapScope::Agent)),
        (lang.pick("Por sesión", "Session cap"), cap(CapScope::Session)),
        (lang.pick("Por día", "Day cap"), cap(CapScope::Day)),
        (lang.pick("En un tope", "At a cap"), (has_caps || !is_brief).then(|| at_cap.to_owned())),
    ];
    let off = || (!is_brief).then(|| lang.pick("no", "off").to_owned());
    rows.into_iter().filter_map(|(label, value)| Some((label, value.or_else(off)?))).collect()
}

/// `$4.34 of $8.00 (the cap is $4.00)`
pub fn caps_of(scope: CapScope, budget: &Budget, spent: &Spent, lang: Lang) -> Option<String> {
    let own = spent.own_cap.filter(|_| scope == CapScope::Session);
    let mut parts = Vec::new();
    for cap in own.map_or_else(|| budget.caps(scope), |own| vec![own]) {
        let is_its_use = |used: &&CapUse| (used.scope, used.unit, used.cap) == (scope, cap.unit, cap.value);
        let size = amount(cap.value, cap.unit, lang);
        parts.push(match spent.uses.iter().find(is_its_use) {
            Some(used) if used.up_to.is_some() => {
                tr!(lang, "{} (el tope es de {size})", "{} (the cap is {size})", spent_of(*used, lang))
            }
            Some(used) => spent_of(*used, lang),
            None => size,
        });
    }
    if own.is_some() {
        parts.push(tr!(lang, "solo en esta conversación", "for this conversation only"));
    }
    (!parts.is_empty()).then(|| parts.join(" · "))
}

/// `$4.34 of $8.00`, or `≈12.5 of 15 points`, against the cap in force.
pub fn spent_of(used: CapUse, lang: Lang) -> String {
    let spent = match used.unit {
        Unit::Dollars => money(used.spent, lang),
        Unit::Points => format!("≈{}", tenths(used.spent, lang)),
    };
    tr!(lang, "{spent} de {}", "{spent} of {}", amount(used.in_force(), used.unit, lang))
}

pub fn amount(value: f64, unit: Unit, lang: Lang) -> String {
    match unit {
        Unit::Dollars => money(value, lang),
        Unit::Points if value == 1.0 => tr!(lang, "1 punto", "1 point"),
        Unit::Points => tr!(lang, "{} puntos", "{} points", tenths(value, lang)),
    }
}

fn tenths(value: f64, lang: Lang) -> String {
    ((value * 10.0).round() / 10.0).to_string().replace('.', lang.pick(",", "."))
}

/// What is unusual about the caps of a live session, if anything is.
pub fn session_note(card: &Card, budget: &Budget, lang: Lang) -> Option<String> {
    let is_meant_to_stop = budget.stops && (budget.has_caps() || card.own_cap.is_some());
    let lifted = card.caps.iter().find(|used| used.up_to.is_some());
    let note = if card.is_stopped {
        tr!(lang, "está parada en un tope", "is stopped at a cap")
    } else if card.read_only && is_meant_to_stop {
        tr!(lang, "no tiene el plugin, y ningún tope la detiene", "has no plugin, so no cap stops it")
    } else if (card.can_stop.is_none() && budget.has_caps()) || (card.can_stop == Some(false) && is_meant_to_stop) {
        tr!(
            lang,
            "usa un pw anterior, que puede no aplicar los topes: escribe /reload-plugins en ella",
            "runs an older pw, which may not enforce the caps: type /reload-plugins there"
        )
    } else if let Some(used) = lifted {
        tr!(lang, "sigue tras un mensaje tuyo: {}", "goes on after your prompt: {}", spent_of(*used, lang))
    } else {
        let own = amount(card.own_cap?.value, card.own_cap?.unit, lang);
        tr!(lang, "tiene su propio tope, de {own}", "has its own cap of {own}")
    };
    let title = card.title.as_deref().map(|title| format!("{}, ", cut(&one_line(title), 30))).unwrap_or_default();
    let (name, pid) = (one_line(card.name()), card.host);
    Some(tr!(
        lang,
        "La sesión de {name} ({title}pid {pid}) {note}.",
        "The session in {name} ({title}pid {pid}) {note}."
    ))
}

/// `15% left · 4 days · 3.7% a day; today 6%`
pub fn allowance(allowance: &Allowance, lang: Lang) -> String {
    let left = match &allowance.window {
        Window::ModelWeek(model) => format!("{} ({})", percent(allowance.left), one_line(model)),
        _ => percent(allowance.left),
    };
    let today = allowance.today.map_or(UNKNOWN.to_owned(), percent);
    if allowance.renews_in < DAY {
        let time = minutes(allowance.renews_in);
        return tr!(lang, "queda {left} · {time}; hoy {today}", "{left} left · {time}; today {today}");
    }
    let days = lang.count(((allowance.renews_in + DAY / 2) / DAY) as usize, ["día", "días"], ["day", "days"]);
    // Rounded down, so that keeping to it is enough.
    let share = format!("{:.1}%", (allowance.per_day * 10.0).floor() / 10.0).replace('.', lang.pick(",", "."));
    tr!(
        lang,
        "queda {left} · {days} · {share} al día; hoy {today}",
        "{left} left · {days} · {share} a day; today {today}"
    )
}

pub fn economy_state(economy: &Economy, lang: Lang, now: Millis) -> String {
    let why = economy.limit.as_ref().map_or_else(String::new, |limit| match (&limit.window, percent(limit.percent)) {
        (Window::FiveHours, used) => tr!(lang, " (5 horas al {used})", " (5 hours at {used})"),
        (_, used) => tr!(lang, " (semana al {used})", " (week at {used})"),
    });
    let until = economy.until.map(|at| tr!(lang, ", hasta {}", ", until {}", moment(at, now, lang)));
    tr!(lang, "sí{why}{}", "on{why}{}", until.unwrap_or_default())
}

pub fn economy_began(economy: &Economy, lang: Lang, now: Millis) -> String {
    tr!(
        lang,
        "Ahorro: {}. Los agentes nuevos salen más baratos; /pw ahorro no lo termina.",
        "Economy: {}. New agents run cheaper; /pw economy off ends it.",
        economy_state(economy, lang, now)
    )
}

/// One line of the history. `session` names the agents.
pub fn action(action: &BudgetAction, session: &Session, lang: Lang) -> String {
    match action {
        BudgetAction::Cap(done) => what_happened(done, session, lang),
        BudgetAction::WentOn => tr!(lang, "Seguiste con un mensaje.", "You went on with a prompt."),
        BudgetAction::StopEnded => {
            tr!(lang, "Terminó la parada: ningún tope la pide ya.", "The stop has ended: no cap calls for it now.")
        }
        BudgetAction::OwnCap(cap) => own_cap(*cap, lang),
        BudgetAction::EconomyBegan { .. } => tr!(lang, "Empezó el ahorro.", "Economy began."),
        BudgetAction::EconomyEnded => {
            tr!(
                lang,
                "Terminó el ahorro: vuelven tus rutas y tu umbral.",
                "Economy ended: your own routes and threshold are back."
            )
        }
    }
}

/// What happened and how to go on.
pub fn cap_notice(done: &CapAction, session: &Session, is_interactive: bool, lang: Lang) -> String {
    let CapUse { scope, unit, .. } = done.used;
    let size = if unit == Unit::Points { "N%" } else { "N" };
    let command = if scope == CapScope::Session && session.budget.own_cap().is_some() {
        tr!(lang, "`/pw tope {size}`", "`/pw cap {size}`")
    } else {
        format!("`pw budget {} {size}`", scope_word(scope))
    };
    let next = amount(done.used.next_multiple(), unit, lang);
    let way_on = match (done.is_stop, scope) {
        (true, CapScope::Session | CapScope::Day) if is_interactive => tr!(
            lang,
            "Escribe un mensaje para seguir hasta {next}, o sube el tope con {command}.",
            "Type a prompt to go on up to {next}, or raise the cap with {command}."
        ),
        (true, _) => tr!(lang, "Sube el tope con {command}.", "Raise the cap with {command}."),
        (false, _) => {
            tr!(lang, "El trabajo sigue; {command} cambia el tope.", "The work goes on; {command} changes the cap.")
        }
    };
    format!("{} {way_on}", what_happened(done, session, lang))
}

/// For a cap that was spent before the prompt that the user has just typed.
pub fn lift_notice(done: &CapAction, session: &Session, lang: Lang) -> String {
    let (what, next) = (what_happened(done, session, lang), amount(done.used.next_multiple(), done.used.unit, lang));
    tr!(
        lang,
        "{what} Con tu mensaje, el trabajo sigue hasta {next}.",
        "{what} With your prompt, work goes on up to {next}."
    )
}

fn what_happened(done: &CapAction, session: &Session, lang: Lang) -> String {
    let who = match done.used.scope {
        CapScope::Agent => {
            let facts = session.agents.get(&done.subject).map(|agent| &agent.facts);
            let name = facts.and_then(|facts| facts.description.as_ref().or(facts.kind.as_ref()));
            tr!(
                lang,
                "el agente «{}» lleva",
                "the agent \"{}\" has spent",
                cut(&one_line(name.unwrap_or(&done.subject)), 40)
            )
        }
        CapScope::Session => tr!(lang, "esta sesión lleva", "this session has spent"),
        CapScope::Day => tr!(lang, "hoy la cuenta lleva", "today the account has spent"),
    };
    let headline = match (done.is_stop, done.times) {
        (true, _) => lang.pick("Parado en el tope", "Stopped at the cap"),
        (false, 0) => lang.pick("Cerca del tope (80%)", "Near the cap (80%)"),
        (false, _) => lang.pick("Tope alcanzado", "Cap reached"),
    };
    let of_what = if done.used.unit == Unit::Points { lang.pick(" de la semana", " of the week") } else { "" };
    format!("{headline}: {who} {}{of_what}.", spent_of(done.used, lang))
}

/// For the model, which reads English whatever the user's language.
pub fn reason_for_model(used: CapUse) -> String {
    let (scope, spent) = (scope_word(used.scope), spent_of(used, Lang::En));
    format!(
        "pw stopped this work: it reached the user's {scope} budget cap ({spent} spent). \
         Do not resume it or start it again unless the user asks."
    )
}

pub fn has_no_price(model: &str, lang: Lang) -> String {
    tr!(
        lang,
        "Los topes no cuentan {0}, que no tiene precio. Dáselo en [prices], en los ajustes de pw.",
        "Caps do not count {0}, which has no price. Give it one under [prices] in pw's settings.",
        cut(&one_line(model), 40)
    )
}

/// The answer to `/pw cap`.
pub fn conversations_cap(budget: &Budget, spent: &Spent, lang: Lang) -> String {
    match caps_of(CapScope::Session, budget, spent, lang) {
        Some(caps) => tr!(lang, "Tope: {caps}.", "Cap: {caps}."),
        None => tr!(
            lang,
            "Esta conversación no tiene tope. `/pw tope 20` le pone uno en dólares, y `/pw tope 5%` en puntos de la semana.",
            "This conversation has no cap. `/pw cap 20` sets one in dollars, and `/pw cap 5%` in points of the week."
        ),
    }
}

pub fn own_cap_is_set(cap: Option<Amount>, budget: &Budget, lang: Lang) -> String {
    let what_follows = match (cap, caps_of(CapScope::Session, budget, &Spent::default(), lang)) {
        (Some(_), _) if budget.stops => tr!(lang, " Al llegar, el trabajo se detiene.", " Work stops there."),
        (Some(_), _) => tr!(
            lang,
            " Solo avisa; con `/pw presupuesto at_cap stop`, los topes detienen el trabajo.",
            " It only warns; with `/pw budget at_cap stop`, caps stop the work."
        ),
        (None, Some(usual)) => tr!(lang, " Vale el de toda sesión: {usual}.", " That of every session holds: {usual}."),
        (None, None) => String::new(),
    };
    own_cap(cap, lang) + &what_follows
}

fn own_cap(cap: Option<Amount>, lang: Lang) -> String {
    match cap.map(|cap| amount(cap.value, cap.unit, lang)) {
        Some(size) => tr!(lang, "Esta conversación tiene un tope de {size}.", "This conversation has a cap of {size}."),
        None => tr!(lang, "Esta conversación ya no tiene tope propio.", "This conversation no longer has its own cap."),
    }
}

pub fn week_is_unknown(lang: Lang) -> String {
    tr!(
        lang,
        "Los topes en puntos no se aplican mientras no se conozca el límite semanal de esta cuenta. Los de dólares, sí.",
        "Caps in points are not enforced while this account's weekly limit is unknown. Caps in dollars are."
    )
}

pub fn points_are_not_firm(lang: Lang) -> String {
    tr!(
        lang,
        "Un tope en puntos parece gastado, pero no detiene nada hasta que lo confirmen lecturas recientes del límite.",
        "A cap in points seems spent, but stops nothing until recent readings of the limit confirm it."
    )
}

pub fn plugin_cannot_stop(lang: Lang) -> String {
    tr!(
        lang,
        "Aquí los topes solo avisan, porque el plugin de pw es anterior. Escribe /reload-plugins.",
        "Caps only warn here, because pw's plugin is an older one. Type /reload-plugins."
    )
}

pub fn agents_are_not_counted(lang: Lang) -> String {
    tr!(
        lang,
        "El tope por agente no se aplica aquí, porque esta sesión no guarda transcripciones.",
        "The agent cap is not enforced here, because this session keeps no transcripts."
    )
}

/// pw applies the threshold and the keeper's hold through Claude Code's variables.
pub fn variable_is_denied(variable: &str, reason: &str, lang: Lang) -> String {
    let (variable, reason) = (one_line(variable), cut(&one_line(reason), 200));
    tr!(
        lang,
        "Claude Code no deja que pw fije sus variables, así que compacta según sus propios ajustes: {variable}, {reason}",
        "Claude Code does not let pw set its variables, so it compacts by its own settings: {variable}, {reason}"
    )
}

pub fn scope_word(scope: CapScope) -> &'static str {
    match scope {
        CapScope::Agent => "agent",
        CapScope::Session => "session",
        CapScope::Day => "day",
    }
}
