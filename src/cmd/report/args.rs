//! The flags of `pw report`, which include those of `ccusage claude`, and what they ask for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use chrono::Weekday;

use super::blocks::BlockArgs;
use super::branch::BranchArgs;
use super::kind::{Choice, ReportKind, choose};
use super::when;
use crate::model::Millis;
use crate::model::report::calendar::{Period, WEEKDAYS};
use crate::model::report::{Grouping, Ranking, Scope, SortKey};
use crate::model::time::zone::Zone;
use crate::records::repos::Repo;
use crate::store::paths::Paths;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = say!("AGRUPACIÓN", "GROUPING"), help = say!(
        "diario (si no se indica), semanal, mensual, bloques (de 5 horas), sesión, proyecto, repo, rama, modelo, agente, caché (sus fallos) o herramienta",
        "daily (the default), weekly, monthly, blocks (of 5 hours), session, project, repo, branch, model, agent, cache (its misses) or tool"
    ))]
    grouping: Option<String>,

    #[arg(short, long, value_name = say!("FECHA", "DATE"), help = when::since_help())]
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
    pub(super) timezone: Option<String>,

    #[arg(short = 'w', long, value_name = say!("DÍA", "DAY"), help = say!(
        "Primer día de la semana. Si no se indica, el domingo", "First day of the week. The default is Sunday"
    ))]
    start_of_week: Option<String>,

    // Claude Code's folders start with a hyphen.
    #[arg(short, long, value_name = say!("PROYECTO", "PROJECT"), allow_hyphen_values = true, help = say!(
        "Solo este proyecto: su ruta, su nombre o su carpeta en Claude Code",
        "Only this project: its path, its name or Claude Code's folder for it"
    ))]
    pub project: Option<String>,

    #[arg(long, value_name = "REPO", help = say!(
        "Solo este repositorio, con sus worktrees y subcarpetas: su nombre o una ruta, como .",
        "Only this repository, with its worktrees and subfolders: its name or a path, such as ."
    ))]
    repo: Option<String>,

    #[command(flatten)]
    pub(super) branch: BranchArgs,

    #[arg(short, long, help = say!("Separa cada periodo por proyecto", "Split each period by project"))]
    instances: bool,

    #[arg(short, long, help = say!(
        "Separa cada fila por modelo, o cada servidor MCP por herramienta", "Split each row by model, or each MCP server by tool"
    ))]
    pub breakdown: bool,

    #[arg(long, help = say!("Dólares por tipo de token", "Dollars by kind of token"))]
    pub dollars: bool,

    #[arg(long, value_name = say!("CRITERIO", "KEY"), help = say!("Ordena por coste, tokens o fecha", "Sort by cost, tokens or date"))]
    sort: Option<String>,

    #[arg(long, value_name = "N", help = say!(
        "Solo las N filas más caras, o las mayores según --sort", "Only the N most expensive rows, or the greatest by --sort"
    ))]
    top: Option<usize>,

    #[arg(short, long, value_name = "asc|desc", help = say!(
        "Orden ascendente o descendente", "Ascending or descending order"
    ))]
    order: Option<String>,

    #[arg(short, long, help = say!("Escribe JSON", "Print JSON"))]
    pub json: bool,

    #[arg(long, conflicts_with = "json", help = say!("Escribe CSV", "Print CSV"))]
    pub csv: bool,

    #[arg(long, conflicts_with_all = ["json", "csv", "html", "export"], help = say!(
        "Escribe la tabla en Markdown, para pegarla en un pull request", "Print the table as Markdown, to paste into a pull request"
    ))]
    pub markdown: bool,

    #[arg(long, value_name = say!("ARCHIVO", "FILE"), conflicts_with_all = ["json", "csv", "export"], help = say!(
        "Guarda todos los informes en una página con gráficos, que no usa la red; - la escribe en la salida",
        "Save all the reports as one page with charts, which needs no network; - prints it"
    ))]
    pub html: Option<PathBuf>,

    #[arg(long, value_name = say!("ARCHIVO", "FILE"), conflicts_with_all = ["json", "csv"], help = say!(
        "Guarda las cuentas, sin ningún texto, para sumarlas en otra máquina",
        "Save the counts, with no words, to add them up on another machine"
    ))]
    pub export: Option<PathBuf>,

    #[arg(long, value_name = say!("ARCHIVO", "FILE"), help = say!(
        "Suma lo que exportó otra máquina, o la copia de un libro de cuentas; se puede repetir",
        "Add what another machine exported, or a backup of a ledger; may be repeated"
    ))]
    pub with: Vec<PathBuf>,

    #[arg(long, value_name = say!("ARCHIVO", "FILE"), exclusive = true, help = say!(
        "Incorpora para siempre a esta cuenta otro libro de cuentas, una copia o una exportación",
        "Make another ledger, a backup or an export part of this account for good"
    ))]
    pub adopt: Option<PathBuf>,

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

    #[command(flatten)]
    pub(super) blocks: BlockArgs,
}

impl Args {
    pub(super) fn zone(&self) -> Result<Zone> {
        self.timezone.as_deref().map_or(Ok(Zone::Local), Zone::parse)
    }

    pub(super) fn first_weekday(&self) -> Result<Weekday> {
        self.start_of_week
            .as_deref()
            .map_or(Ok(Weekday::Sun), |typed| choose(typed, &WEEKDAYS))
            .context("--start-of-week")
    }

    pub(super) fn kind(&self) -> Result<ReportKind> {
        let kind = ReportKind::parse(self.grouping.as_deref().unwrap_or("daily"), self.first_weekday()?)?;
        ensure!(
            kind == ReportKind::Blocks || self.blocks == BlockArgs::default(),
            say!(
                "--active, --recent, --token-limit y --session-length solo valen con bloques",
                "--active, --recent, --token-limit and --session-length only go with blocks"
            )
        );
        match kind {
            _ if !self.instances => Ok(kind),
            ReportKind::Groups(Grouping::Period(period)) => Ok(ReportKind::Groups(Grouping::PeriodAndFolder(period))),
            _ => bail!(say!(
                "--instances solo vale con diario, semanal o mensual",
                "--instances only goes with daily, weekly or monthly"
            )),
        }
    }

    pub(super) fn scope(&self, paths: &Paths, now: Millis) -> Result<Scope> {
        let zone = self.zone()?;
        let span = |flag, typed: &Option<String>| {
            typed.as_ref().map(|typed| when::span(flag, typed, &zone, paths, now)).transpose()
        };
        let since = span("--since", &self.since)?.map_or(Millis::MIN, |span| span.start);
        let until = span("--until", &self.until)?.map_or(Millis::MAX, |span| span.end);
        if since >= until {
            let (since, until) = (zone.day(since), zone.day(until - 1));
            bail!(say!(
                "--since {since} es posterior a --until {until}",
                "--since {since} is later than --until {until}"
            ));
        }
        ensure!(self.last != Some(0), say!("--last debe ser 1 o más", "--last must be 1 or more"));
        let period = match self.kind()? {
            ReportKind::Groups(Grouping::Period(period) | Grouping::PeriodAndFolder(period)) => period,
            _ => Period::Day,
        };
        let today = zone.day(now);
        let last = self.last.map(|count| zone.span(period.start_of_last(count, today)).start..zone.span(today).end);
        Ok(Scope {
            times: last.unwrap_or(since..until),
            project: self.project.as_deref().map(absolute),
            repo: self
                .repo
                .as_deref()
                .map(absolute)
                .map(|typed| Repo::around(Path::new(&typed)).map_or(typed, |repo| repo.root.display().to_string())),
            branches: None,
        })
    }

    pub(super) fn ranking(&self) -> Result<Ranking> {
        let keys: [Choice<SortKey>; 3] = [
            (SortKey::Cost, &["coste", "cost", "costo", "precio", "price"]),
            (SortKey::Tokens, &["tokens", "tokens", "token"]),
            (SortKey::Date, &["fecha", "date", "time"]),
        ];
        let orders: [Choice<bool>; 2] = [
            (false, &["asc", "asc", "ascendente", "ascending"]),
            (true, &["desc", "desc", "descendente", "descending"]),
        ];
        ensure!(self.top != Some(0), say!("--top debe ser 1 o más", "--top must be 1 or more"));
        Ok(Ranking {
            by: self.sort.as_deref().map(|typed| choose(typed, &keys)).transpose().context("--sort")?,
            descending: self.order.as_deref().map(|typed| choose(typed, &orders)).transpose().context("--order")?,
            top: self.top,
        })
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

/// The folder that `.` or `../shop` stands for. A name or a whole path stays as it was typed.
pub fn absolute(typed: &str) -> String {
    let is_relative = matches!(typed, "." | "..") || (typed.contains('/') && Path::new(typed).is_relative());
    let folder = is_relative.then(|| Path::new(typed).canonicalize().ok()).flatten();
    folder.map_or_else(|| typed.to_owned(), |folder| folder.display().to_string())
}
