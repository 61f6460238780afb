//! `pw budget`

use anyhow::{Error, Result, bail, ensure};
use ratatui::style::Stylize;
use ratatui::text::Line;
use toml_edit::Value;

use super::{print, print_lines, warn_of_faults};
use crate::control::commands::budget::{count_today, set_economy};
use crate::control::screen::subject::Origin;
use crate::model::budget::allowance::Allowance;
use crate::model::live::slash::Request;
use crate::model::settings::budget::{parse_at_cap, parse_dollars, parse_percent};
use crate::os::system::now;
use crate::store::context::Context;
use crate::store::{settings, shared};
use crate::text::{UNKNOWN, fold, money, one_line};
use crate::view::budget::{self, Spent};

const KEYS: &str = "agent, session, day, at_cap, economy_at, economy, threshold";

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = say!("AJUSTE", "SETTING"), help = KEYS)]
    key: Option<String>,

    #[arg(value_name = say!("VALOR", "VALUE"), allow_negative_numbers = true, help = say!(
        "Dólares para un tope; warn o stop; un porcentaje; on u off; tokens. Con off se quita",
        "Dollars for a cap; warn or stop; a percentage; on or off; tokens. With off it is removed"
    ))]
    value: Vec<String>,

    #[arg(long, help = say!("Escribe JSON", "Print JSON"))]
    json: bool,
}

pub fn run(mut context: Context, args: &Args) -> Result<()> {
    if let Some(key) = &args.key {
        let (key, inline) = key.split_once('=').unwrap_or((key, ""));
        change(&context, key, format!("{inline} {}", args.value.join(" ")).trim_start_matches([' ', '=']))?;
        context.reload();
    }
    let (lang, now, settings) = (context.lang, now(), &context.settings.budget);
    let limits = shared::limits(&context.paths, &context.paths.account()).value;
    // The session only adds to the answer, so a tmux that does not reply is no obstacle.
    let card = Origin::from_env(None).ok().flatten().and_then(|origin| origin.card(&context.paths));
    let spent = Spent { session: card.and_then(|card| Some(card.cost?.usd)), day: count_today(&context).ok() };
    if args.json {
        print(&format!("{:#}", budget::json(settings, &limits, spent, now)))?;
    } else {
        let allowance = Allowance::at(&limits, now).map(|allowance| budget::allowance(&allowance, lang));
        let today = spent.day.map(|usd| say!("{} a precios de API", "{} at API prices", money(usd, lang)));
        let facts = [(lang.pick("Semana", "Week"), allowance), (lang.pick("Hoy", "Today"), today)];
        let facts = facts.map(|(label, value)| (label, value.unwrap_or_else(|| UNKNOWN.to_owned())));
        let rows = facts.into_iter().chain(budget::standing(settings, &limits, spent, false, lang, now));
        let mut lines: Vec<_> =
            rows.map(|(label, value)| Line::from(vec![format!("{label:13}").dim(), value.into()])).collect();
        if args.key.is_none() {
            let examples = "`pw budget economy_at 85`, `pw budget day 100`, `pw budget at_cap stop`";
            lines
                .extend([Line::default(), say!("Para cambiarlo: {examples}", "To change it: {examples}").dim().into()]);
        }
        print_lines(&lines)?;
    }
    warn_of_faults(&context);
    Ok(())
}

fn change(context: &Context, key: &str, typed: &str) -> Result<()> {
    let number = |amount: Option<f64>| amount.map(|n| if n.fract() == 0.0 { Value::from(n as i64) } else { n.into() });
    let cap = |key| ("budget", key, parse_dollars(typed).map(number));
    let (table, key, value) = match fold(key).replace('-', "_").trim_end_matches("_usd") {
        "agent" | "agente" => cap("agent_usd"),
        "session" | "sesion" => cap("session_usd"),
        "day" | "dia" => cap("day_usd"),
        "at_cap" => {
            ("budget", "at_cap", parse_at_cap(typed).map(|stops| Some(if stops { "stop" } else { "warn" }.into())))
        }
        "economy_at" => ("budget", "economy_at", parse_percent(typed).map(number)),
        "threshold" | "umbral" => (
            "economy",
            "threshold",
            settings::parse_economy_threshold(typed).map(|tokens| tokens.map(|n| (n as i64).into())),
        ),
        "economy" | "ahorro" => {
            let Ok(Request::Economy(wanted)) = Request::parse(&format!("economy {typed}")) else {
                bail!(say!("«{}» no vale; valen: on, off", "\"{}\" is not valid; valid: on, off", one_line(typed)));
            };
            return set_economy(context, wanted).map(drop);
        }
        _ => bail!(say!("no entiendo «{}»; valen: {KEYS}", "\"{}\" is not known; valid: {KEYS}", one_line(key))),
    };
    // A shell turns an unquoted `$5` into nothing.
    ensure!(
        !typed.is_empty(),
        say!(
            "falta el valor de {key}; escribe los dólares sin $",
            "the value of {key} is missing; write dollars without $"
        )
    );
    let value = value.map_err(Error::msg)?;
    settings::edit(&context.paths, |file| file.set_in(table, key, value))
}
