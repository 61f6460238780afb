//! The budget in words: where it stands, and each thing that it does, with why and how to go on.

use serde_json::{Value, json};

use super::json::{dollars, instant};
use crate::model::budget::allowance::Allowance;
use crate::model::budget::caps::CapUse;
use crate::model::budget::caps::{BudgetAction, CapAction};
use crate::model::budget::economy::Economy;
use crate::model::conversation::session::Session;
use crate::model::limits::{Limits, Window};
use crate::model::settings::budget::Budget;
use crate::model::settings::budget::CapScope;
use crate::model::{DAY, Millis};
use crate::text::{Lang, UNKNOWN, cut, minutes, moment, money, number, one_line, percent};

/// What has been spent against each cap, where it is known.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub session: Option<f64>,
    pub day: Option<f64>,
}

/// Where the budget stands, as labels and values. With `is_brief`, what is off is left out.
pub fn standing(
    budget: &Budget,
    limits: &Limits,
    spent: Spent,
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
    let cap = |scope, spent: Option<f64>| {
        let cap = money(budget.cap(scope)?, lang);
        Some(spent.map_or(cap.clone(), |usd| tr!(lang, "{} de {cap}", "{} of {cap}", money(usd, lang))))
    };
    let has_caps = budget.agent_usd.or(budget.session_usd).or(budget.day_usd).is_some();
    let at_cap = if budget.stops { lang.pick("para", "stop") } else { lang.pick("avisa", "warn") };
    let rows = [
        (lang.pick("Ahorro", "Economy"), economy),
        (lang.pick("  umbral", "  threshold"), budget.economy_threshold.map(|tokens| number(tokens, lang))),
        (lang.pick("Por agente", "Agent cap"), cap(CapScope::Agent, None)),
        (lang.pick("Por sesión", "Session cap"), cap(CapScope::Session, spent.session)),
        (lang.pick("Por día", "Day cap"), cap(CapScope::Day, spent.day)),
        (lang.pick("Al tope", "At a cap"), (has_caps || !is_brief).then(|| at_cap.to_owned())),
    ];
    let off = || (!is_brief).then(|| lang.pick("no", "off").to_owned());
    rows.into_iter().filter_map(|(label, value)| Some((label, value.or_else(off)?))).collect()
}

/// `15% left · 4 days · 3.7% a day; today 6%`
pub fn allowance(allowance: &Allowance, lang: Lang) -> String {
    let (left, today) = (percent(allowance.left), allowance.today.map_or(UNKNOWN.to_owned(), percent));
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
        "Ahorro: {}. Los agentes nuevos salen más baratos; /agentes ahorro no lo termina.",
        "Economy: {}. New agents run cheaper; /agentes economy off ends it.",
        economy_state(economy, lang, now)
    )
}

/// One line of the history. `session` names the agents.
pub fn action(action: &BudgetAction, session: &Session, lang: Lang) -> String {
    match action {
        BudgetAction::Cap(done) => what_happened(done, session, lang),
        BudgetAction::WentOn => tr!(lang, "Seguiste con un mensaje.", "You went on with a prompt."),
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
    let command = format!("`pw budget {} N`", scope_word(done.used.scope));
    let next = money(done.used.next_multiple(), lang);
    let way_on = match (done.is_stop, done.used.scope) {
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

fn what_happened(done: &CapAction, session: &Session, lang: Lang) -> String {
    let (spent, cap) = (money(done.used.spent_usd, lang), money(done.used.cap_usd, lang));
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
    tr!(lang, "{headline}: {who} {spent} de {cap}.", "{headline}: {who} {spent} of {cap}.")
}

/// For the model, which reads English whatever the user's language.
pub fn reason_for_model(used: CapUse) -> String {
    let (scope, spent, cap) = (scope_word(used.scope), money(used.spent_usd, Lang::En), money(used.cap_usd, Lang::En));
    format!(
        "pw stopped this work: it reached the user's {scope} budget cap ({spent} spent, cap {cap}). \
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

pub fn scope_word(scope: CapScope) -> &'static str {
    match scope {
        CapScope::Agent => "agent",
        CapScope::Session => "session",
        CapScope::Day => "day",
    }
}

pub fn json(budget: &Budget, limits: &Limits, spent: Spent, now: Millis) -> Value {
    let economy = Economy::at(budget, limits, now);
    let allowance = Allowance::at(limits, now).map(|it| {
        json!({"percent_left": it.left, "renews_at": instant(now + it.renews_in), "percent_a_day": it.per_day, "percent_today": it.today})
    });
    json!({
        "economy_at": budget.economy_at,
        "agent_usd": budget.agent_usd,
        "session_usd": budget.session_usd,
        "day_usd": budget.day_usd,
        "at_cap": if budget.stops { "stop" } else { "warn" },
        "economy": {
            "is_on": economy.is_some(),
            "until": economy.and_then(|economy| instant(economy.until?)),
            "threshold": budget.economy_threshold,
        },
        "today_usd": dollars(spent.day),
        "allowance": allowance,
    })
}
