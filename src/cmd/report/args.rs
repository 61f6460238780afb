//! The flags of `pw report`, which include those of `ccusage claude`, and what they ask for.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use chrono::{NaiveDate, Weekday};

use super::zone::Zone;
use crate::model::report::calendar::{Period, parse_date};
use crate::model::report::{Grouping, Query};
use crate::text::{Lang, fold};

/// A value, with its names: Spanish, English, then any others that people type.
type Choice<T> = (T, &'static [&'static str]);

const WEEKDAYS: [Choice<Weekday>; 7] = [
    (Weekday::Sun, &["domingo", "sunday", "dom", "sun"]),
    (Weekday::Mon, &["lunes", "monday", "lun", "mon"]),
    (Weekday::Tue, &["martes", "tuesday", "mar", "tue"]),
    (Weekday::Wed, &["miércoles", "wednesday", "mie", "wed"]),
    (Weekday::Thu, &["jueves", "thursday", "jue", "thu"]),
    (Weekday::Fri, &["viernes", "friday", "vie", "fri"]),
    (Weekday::Sat, &["sábado", "saturday", "sab", "sat"]),
];

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = say!("AGRUPACIÓN", "GROUPING"), help = say!(
        "diario (si no se indica), semanal, mensual, sesión, proyecto, modelo o agente",
        "daily (the default), weekly, monthly, session, project, model or agent"
    ))]
    grouping: Option<String>,

    #[arg(short, long, value_name = say!("FECHA", "DATE"), help = say!(
        "Primer día: 20261201, 2026-12-01, hoy o ayer", "First day: 20261201, 2026-12-01, today or yesterday"
    ))]
    since: Option<String>,

    #[arg(short, long, value_name = say!("FECHA", "DATE"), help = say!("Último día, incluido", "Last day, included"))]
    until: Option<String>,

    #[arg(long, value_name = "N", conflicts_with_all = ["since", "until"], help = say!(
        "Solo los últimos N días, semanas o meses, contando el actual",
        "Only the last N days, weeks or months, counting the current one"
    ))]
    last: Option<u32>,

    #[arg(short = 'z', long, value_name = say!("ZONA", "ZONE"), allow_hyphen_values = true, help = say!(
        "Zona horaria: Europe/Madrid, UTC, +05:30. Si no se indica, la del sistema",
        "Time zone: Europe/Madrid, UTC, +05:30. The default is the system's"
    ))]
    timezone: Option<String>,

    #[arg(short = 'w', long, value_name = say!("DÍA", "DAY"), help = say!(
        "Primer día de la semana. Si no se indica, el domingo", "First day of the week. The default is Sunday"
    ))]
    start_of_week: Option<String>,

    // Claude Code's folders start with a hyphen.
    #[arg(short, long, value_name = say!("PROYECTO", "PROJECT"), allow_hyphen_values = true, help = say!(
        "Solo este proyecto: su ruta, su nombre o su carpeta en Claude Code",
        "Only this project: its path, its name or Claude Code's folder for it"
    ))]
    project: Option<String>,

    #[arg(short, long, help = say!("Separa cada periodo por proyecto", "Split each period by project"))]
    instances: bool,

    #[arg(short, long, help = say!("Separa cada fila por modelo", "Split each row by model"))]
    pub breakdown: bool,

    #[arg(short, long, value_name = "asc|desc", help = say!(
        "Orden: por fecha, o por coste si las filas no la tienen", "Order: by date, or by cost where rows have none"
    ))]
    order: Option<String>,

    #[arg(short, long, help = say!("Escribe JSON", "Print JSON"))]
    pub json: bool,

    #[arg(long, conflicts_with = "json", help = say!("Escribe CSV", "Print CSV"))]
    pub csv: bool,

    #[arg(long, help = say!("Cifras cortas, como 1,2M", "Short figures, such as 1.2M"))]
    pub compact: bool,

    #[arg(long, overrides_with = "no_color", help = say!("Con color, aun fuera de un terminal", "Use colour, even outside a terminal"))]
    pub color: bool,

    #[arg(long, help = say!("Sin color, como con NO_COLOR", "No colour, as with NO_COLOR"))]
    pub no_color: bool,

    #[arg(long, value_name = "A=B,…", allow_hyphen_values = true, help = say!(
        "Nombres con que la tabla muestra los proyectos", "Names under which the table shows projects"
    ))]
    project_aliases: Option<String>,

    #[arg(long, help = say!("Lee con un solo núcleo", "Read with one core"))]
    pub single_thread: bool,

    /// Taken so that scripts written for ccusage run: prices are always local, and costs always calculated.
    #[arg(short = 'O', long, alias = "no-offline", hide = true)]
    offline: bool,

    #[arg(short, long, hide = true, value_parser = ["auto", "calculate"], ignore_case = true)]
    mode: Option<String>,
}

fn choose<T: Copy>(typed: &str, choices: &[Choice<T>]) -> Result<T> {
    let word = fold(typed);
    let chosen = choices.iter().find(|(_, names)| names.iter().any(|name| fold(name) == word));
    chosen.map(|(value, _)| *value).with_context(|| {
        let valid: Vec<&str> = choices.iter().map(|(_, names)| Lang::current().pick(names[0], names[1])).collect();
        say!("no conozco «{typed}»; valen: {}", "unknown word \"{typed}\"; use one of: {}", valid.join(", "))
    })
}

fn date(flag: &str, typed: Option<&str>, today: NaiveDate) -> Result<Option<NaiveDate>> {
    let parse = |typed| {
        parse_date(typed, today).with_context(|| {
            say!(
                "{flag}: «{typed}» no es una fecha; escribe año, mes y día (20261201 o 2026-12-01), hoy o ayer",
                "{flag}: \"{typed}\" is not a date; write year, month and day (20261201 or 2026-12-01), today or yesterday"
            )
        })
    };
    typed.map(parse).transpose()
}

impl Args {
    pub(super) fn zone(&self) -> Result<Zone> {
        self.timezone.as_deref().map_or(Ok(Zone::Local), Zone::parse)
    }

    fn grouping(&self) -> Result<Grouping> {
        let first_day = self.start_of_week.as_deref().map_or(Ok(Weekday::Sun), |typed| choose(typed, &WEEKDAYS));
        let week = Period::Week(first_day.context("--start-of-week")?);
        let groupings: [Choice<Grouping>; 7] = [
            (Grouping::Period(Period::Day), &["diario", "daily", "dia", "dias", "day", "days"]),
            (Grouping::Period(week), &["semanal", "weekly", "semana", "semanas", "week", "weeks"]),
            (Grouping::Period(Period::Month), &["mensual", "monthly", "mes", "meses", "month", "months"]),
            (Grouping::Session, &["sesión", "session", "sesiones", "sessions"]),
            (Grouping::Project, &["proyecto", "project", "proyectos", "projects"]),
            (Grouping::Model, &["modelo", "model", "modelos", "models"]),
            (Grouping::Agent, &["agente", "agent", "agentes", "agents"]),
        ];
        match choose(self.grouping.as_deref().unwrap_or("daily"), &groupings)? {
            grouping if !self.instances => Ok(grouping),
            Grouping::Period(period) => Ok(Grouping::PeriodAndFolder(period)),
            _ => bail!(say!(
                "--instances solo vale con diario, semanal o mensual",
                "--instances only goes with daily, weekly or monthly"
            )),
        }
    }

    pub(super) fn query(&self, today: NaiveDate) -> Result<Query> {
        let grouping = self.grouping()?;
        let period = match grouping {
            Grouping::Period(period) | Grouping::PeriodAndFolder(period) => period,
            _ => Period::Day,
        };
        ensure!(self.last != Some(0), say!("--last debe ser 1 o más", "--last must be 1 or more"));
        let since = date("--since", self.since.as_deref(), today)?.unwrap_or(NaiveDate::MIN);
        let until = date("--until", self.until.as_deref(), today)?.unwrap_or(NaiveDate::MAX);
        ensure!(
            since <= until,
            say!("--since {since} es posterior a --until {until}", "--since {since} is later than --until {until}")
        );
        let days = self.last.map_or(since..=until, |count| period.start_of_last(count, today)..=today);
        Ok(Query { grouping, days, project: self.project.clone(), descending: self.descending()? })
    }

    fn descending(&self) -> Result<Option<bool>> {
        let orders: [Choice<bool>; 2] = [
            (false, &["asc", "asc", "ascendente", "ascending"]),
            (true, &["desc", "desc", "descendente", "descending"]),
        ];
        self.order.as_deref().map(|typed| choose(typed, &orders)).transpose().context("--order")
    }

    pub(super) fn aliases(&self) -> Result<BTreeMap<String, String>> {
        let alias = |pair: &str| {
            let (project, name) = pair.split_once('=').with_context(|| {
                say!(
                    "--project-aliases: en «{pair}» falta el signo de proyecto=nombre",
                    "--project-aliases: \"{pair}\" lacks the sign in project=name"
                )
            })?;
            Ok((project.trim().to_owned(), name.trim().to_owned()))
        };
        let pairs = self.project_aliases.iter().flat_map(|list| list.split(','));
        pairs.filter(|pair| !pair.trim().is_empty()).map(alias).collect()
    }
}
