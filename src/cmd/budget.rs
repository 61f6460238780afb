//! `pw budget`

use anyhow::{Error, Result, bail, ensure};
use ratatui::style::Stylize;
use ratatui::text::Line;
use toml_edit::Value;

use super::{AlreadySaid, print, print_lines, warn, warn_of_faults};
use crate::control::commands::budget::set_economy;
use crate::control::commands::caps;
use crate::control::screen::subject::Origin;
use crate::model::live::card::Card;
use crate::model::live::slash::Request;
use crate::model::settings::budget::{
    CapScope, Unit, parse_at_cap, parse_cap, parse_dollars, parse_percent, parse_points,
};
use crate::os::system::{lineage, now};
use crate::store::context::Context;
use crate::store::live::LiveSessionDir;
use crate::store::settings;
use crate::text::{fold, one_line};
use crate::view::budget::scope_word;
use crate::view::{budget_overview, json};

const KEYS: &str = "agent, session, day, at_cap, economy_at, economy, threshold";

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = say!("AJUSTE", "SETTING"), help = KEYS)]
    key: Option<String>,

    #[arg(value_name = say!("VALOR", "VALUE"), allow_negative_numbers = true, help = say!(
        "Para un tope, dólares (20) o puntos de la semana (15%); warn o stop; un porcentaje; on u off; tokens. Con off se quita",
        "For a cap, dollars (20) or points of the week (15%); warn or stop; a percentage; on or off; tokens. With off it is removed"
    ))]
    value: Vec<String>,

    #[arg(long, help = say!("Escribe JSON", "Print JSON"))]
    json: bool,

    #[arg(long, conflicts_with = "key", help = say!(
        "Sale con 1 si está gastado el tope del día, o el de la sesión de esta ventana",
        "Exit with 1 if the day's cap is spent, or that of this window's session"
    ))]
    check: bool,
}

pub fn run(mut context: Context, args: &Args) -> Result<()> {
    if let Some(key) = &args.key {
        let (key, inline) = key.split_once('=').unwrap_or((key, ""));
        change(&context, key, format!("{inline} {}", args.value.join(" ")).trim_start_matches([' ', '=']))?;
        context.reload();
    }
    let card = own_session(&context);
    let (overview, lang) = (caps::overview(&context, card, now()), context.lang);
    if args.json {
        print(&serde_json::to_string_pretty(&json::budget::Budget::new(&overview))?)?;
    } else if args.check {
        overview.spent_caps.iter().try_for_each(|used| print(&budget_overview::spent_cap(*used, lang)))?;
    } else {
        let mut lines = budget_overview::lines(&overview, lang);
        if args.key.is_none() {
            let examples = "`pw budget day 100`, `pw budget day 15%`, `pw budget at_cap stop`";
            lines
                .extend([Line::default(), say!("Para cambiarlo: {examples}", "To change it: {examples}").dim().into()]);
        }
        print_lines(&lines)?;
    }
    overview.problems.iter().for_each(|problem| warn(problem));
    warn_of_faults(&context);
    if args.check && !overview.spent_caps.is_empty() {
        bail!(AlreadySaid);
    }
    Ok(())
}

/// The session that runs this command, else the one in its tmux window.
fn own_session(context: &Context) -> Option<Card> {
    let paths = &context.paths;
    if let Some(card) = lineage(std::process::id()).find_map(|pid| LiveSessionDir::of(paths, pid).card()) {
        return Some(card);
    }
    // The session only adds to the answer, so a tmux that does not reply is no obstacle.
    let origin = Origin::from_env(None).ok()??;
    origin.card(paths).filter(|card| origin.session_id(paths).as_ref() == Some(&card.session_id))
}

fn change(context: &Context, key: &str, typed: &str) -> Result<()> {
    let key = fold(key).replace('-', "_");
    if matches!(key.as_str(), "economy" | "ahorro") {
        let Ok(Request::Economy(wanted)) = Request::parse(&format!("economy {typed}")) else {
            bail!(say!("«{}» no vale; valen: on, off", "\"{}\" is not valid; valid: on, off", one_line(typed)));
        };
        return set_economy(context, wanted).map(drop);
    }
    let Some(changes) = changes(&key, typed) else {
        bail!(say!("no entiendo «{}»; valen: {KEYS}", "\"{}\" is not known; valid: {KEYS}", one_line(&key)));
    };
    // A shell turns an unquoted `$5` into nothing.
    ensure!(
        !typed.is_empty(),
        say!(
            "falta el valor de {key}; escribe los dólares sin $",
            "the value of {key} is missing; write dollars without $"
        )
    );
    let changes = changes.map_err(Error::msg)?;
    settings::edit(&context.paths, |file| {
        for Change { table, key, value } in changes {
            file.set_in(table, &key, value);
        }
    })
}

/// A setting to write, or with no value to remove.
struct Change {
    table: &'static str,
    key: String,
    value: Option<Value>,
}

/// `None` for a key that is not known.
fn changes(key: &str, typed: &str) -> Option<Result<Vec<Change>, String>> {
    let one = |table, key: &str, value| vec![Change { table, key: key.to_owned(), value }];
    Some(match key {
        "at_cap" => {
            parse_at_cap(typed).map(|stops| one("budget", key, Some(if stops { "stop" } else { "warn" }.into())))
        }
        "economy_at" => parse_percent(typed).map(|percent| one("budget", key, percent.map(number))),
        "threshold" | "umbral" => settings::parse_economy_threshold(typed)
            .map(|tokens| one("economy", "threshold", tokens.map(|tokens| (tokens as i64).into()))),
        _ => return cap_changes(key, typed),
    })
}

/// `day` takes either unit, and `off` removes both. `day_usd` and `day_points` are one each.
fn cap_changes(key: &str, typed: &str) -> Option<Result<Vec<Change>, String>> {
    let (scope, unit) = key.split_once('_').unwrap_or((key, ""));
    let scope = match scope {
        "agent" | "agente" => CapScope::Agent,
        "session" | "sesion" => CapScope::Session,
        "day" | "dia" => CapScope::Day,
        _ => return None,
    };
    let change = |unit: Unit, value: Option<f64>| {
        let key = format!("{}_{}", scope_word(scope), if unit == Unit::Points { "points" } else { "usd" });
        Change { table: "budget", key, value: value.map(number) }
    };
    Some(match unit {
        "" => parse_cap(typed).map(|cap| match cap {
            Some(cap) => vec![change(cap.unit, Some(cap.value))],
            None => vec![change(Unit::Dollars, None), change(Unit::Points, None)],
        }),
        "usd" => parse_dollars(typed).map(|usd| vec![change(Unit::Dollars, usd)]),
        "points" | "puntos" => parse_points(typed).map(|points| vec![change(Unit::Points, points)]),
        _ => return None,
    })
}

fn number(amount: f64) -> Value {
    if amount.fract() == 0.0 { Value::from(amount as i64) } else { amount.into() }
}
