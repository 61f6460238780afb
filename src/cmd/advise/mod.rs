//! `pw advise`

mod apply;
mod first;
mod undo;
mod words;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

pub use self::first::first_line;
use super::report::args::absolute;
use super::report::branch::{BranchArgs, Remark, WantedBranch};
use super::report::{self, when};
use super::{print, print_lines, warn, warn_of_faults, width};
use crate::claude::decoder::Wants;
use crate::model::advice::USUAL_DAYS;
use crate::model::books::archive::Archive;
use crate::model::report::Scope;
use crate::model::time::zone::Zone;
use crate::model::{DAY, Millis};
use crate::os::system;
use crate::records::advice::Background;
use crate::records::repos::Repo;
use crate::store::context::Context;
use crate::store::ledger::{ALWAYS, export};
use crate::view::advice::{self as view, Look};
use crate::view::json::advice as json;
use crate::{claude, records, store};

#[derive(clap::Args)]
pub struct Args {
    #[arg(short, long, value_name = say!("FECHA", "DATE"), help = say!(
        "Repasa desde esta fecha y no los últimos 30 días: 2026-01-31, 7d, martes, renewal",
        "Replay from this date, not the last 30 days: 2026-01-31, 7d, tuesday, renewal"
    ))]
    since: Option<String>,

    #[arg(short, long, value_name = say!("FECHA", "DATE"), help = say!("Último día, incluido", "Last day, included"))]
    until: Option<String>,

    // Claude Code's folders start with a hyphen.
    #[arg(short, long, value_name = say!("PROYECTO", "PROJECT"), allow_hyphen_values = true, help = say!(
        "Solo este proyecto, por su ruta o su nombre", "Only this project, by its path or its name"
    ))]
    project: Option<String>,

    #[arg(long, value_name = "REPO", help = say!(
        "Solo este repositorio, con sus worktrees y subcarpetas: su nombre o una ruta, como .",
        "Only this repository, with its worktrees and subfolders: its name or a path, such as ."
    ))]
    repo: Option<String>,

    #[command(flatten)]
    branch: BranchArgs,

    #[arg(short = 'z', long, value_name = say!("ZONA", "ZONE"), allow_hyphen_values = true, help = say!(
        "Zona horaria de --since y --until. Si no se indica, la del sistema",
        "Time zone of --since and --until. The default is the system's"
    ))]
    timezone: Option<String>,

    #[arg(long, value_name = say!("ARCHIVO", "FILE"), help = say!(
        "Suma lo que exportó otra máquina; se puede repetir", "Add what another machine exported; may be repeated"
    ))]
    with: Vec<PathBuf>,

    #[arg(short, long, help = say!("Escribe JSON", "Print JSON"))]
    json: bool,

    #[arg(long, num_args = 1.., value_name = say!("CONSEJO", "ADVICE"), help = say!(
        "Sigue estos consejos, por nombre (descansos, umbral, herramientas, cache, rutas, todos) o por su último número",
        "Follow this advice, by name (breaks, threshold, tools, keeper, routes, all) or by the number last shown"
    ))]
    apply: Vec<String>,

    #[arg(long, num_args = 0.., conflicts_with = "apply", value_name = say!("CONSEJO", "ADVICE"), help = say!(
        "Deshace lo que cambió --apply, todo o solo esto, salvo lo que hayas cambiado después",
        "Put back what --apply changed, all of it or only this, unless you have changed it since"
    ))]
    undo: Option<Vec<String>>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let (paths, lang, now) = (&context.paths, context.lang, system::now());
    warn_of_faults(context);
    if let Some(words) = &args.undo {
        let undone = undo::undo(paths, words)?;
        return if args.json { print_json(&json::undone(&undone)) } else { print(&view::undone(&undone, lang)) };
    }
    let (mut scope, branch) = (args.scope(context, now)?, args.branch.wanted()?);
    let imported = args.with.iter().map(|file| export::read(file)).collect::<Result<Vec<_>>>()?;
    let times = if branch.is_some() { ALWAYS } else { records::tools::with_surveyed(&scope.times, now) };
    let mut counted = report::count(context, &times, Wants::Requests, now)?;
    let background = Background::of(context, &counted.log, !imported.is_empty(), now);
    for other in imported {
        counted.log.join(other);
    }
    if let Some(Remark::NoRecord(remark) | Remark::SeveralRepos(remark)) =
        branch.as_ref().and_then(|branch| branch.narrow(&mut scope, &counted.log))
    {
        warn(&remark);
    }
    let branch_name = branch.as_ref().map(WantedBranch::describe);
    let look = Look {
        lang,
        width: width().unwrap_or(usize::MAX),
        is_usual_period: args.since.is_none() && args.until.is_none(),
        place: branch_name.as_deref().or(args.project.as_deref()).or(args.repo.as_deref()),
        span: counted.log.span(),
        command: args.command(branch.as_ref())?,
        claude_settings: claude::settings::path(&paths.claude).display().to_string(),
        settings: paths.settings.display().to_string(),
    };
    let selection = scope.select(&counted.log);
    records::advice::with_period(context, &selection, background, now, |period| {
        let mut advice = records::advice::of_period(context, &period);
        if look.command == "pw advise" {
            // Tab 4 works the figure out again if this fails.
            records::advice::share_months_saving(context, &advice.proof, now).ok();
        }
        if args.apply.is_empty() {
            advice.points = records::advice::points(context, &advice, period, &selection);
            // Without this note, a number only means today's list.
            store::advice::note_shown(paths, advice.suggestions.iter().map(|one| &one.change)).ok();
            return if args.json {
                print_json(&json::advice(&advice, lang))
            } else {
                print_lines(&view::page(&advice, &look))
            };
        }
        let changes = apply::chosen(&advice, &args.apply, store::advice::shown(paths).as_deref())?;
        let before = apply::apply(paths, &period, &changes)?;
        if args.json {
            print_json(&json::applied(&changes, &before))
        } else {
            print_lines(&view::applied(&changes, &look))
        }
    })
}

impl Args {
    fn scope(&self, context: &Context, now: Millis) -> Result<Scope> {
        let zone = self.timezone.as_deref().map_or(Ok(Zone::Local), Zone::parse)?;
        let span = |flag, typed: &Option<String>| {
            typed.as_ref().map(|typed| when::span(flag, typed, &zone, &context.paths, now)).transpose()
        };
        let until = span("--until", &self.until)?.map_or(Millis::MAX, |span| span.end);
        let since = span("--since", &self.since)?.map_or(until.min(now) - USUAL_DAYS * DAY, |span| span.start);
        if since >= until {
            let (since, until) = (zone.day(since), zone.day(until - 1));
            bail!(say!(
                "--since {since} es posterior a --until {until}",
                "--since {since} is later than --until {until}"
            ));
        }
        let root_of =
            |typed: String| Repo::around(Path::new(&typed)).map_or(typed, |repo| repo.root.display().to_string());
        Ok(Scope {
            times: since..until,
            project: self.project.as_deref().map(absolute),
            repo: self.repo.as_deref().map(absolute).map(root_of),
            branches: None,
        })
    }

    /// The command that gives the same advice.
    fn command(&self, branch: Option<&WantedBranch>) -> Result<String> {
        let mut words = vec!["pw".to_owned(), "advise".to_owned()];
        let flags = [
            ("--since", &self.since),
            ("--until", &self.until),
            ("--timezone", &self.timezone),
            ("--project", &self.project),
            ("--repo", &self.repo),
        ];
        for (flag, value) in flags {
            words.extend(value.iter().flat_map(|value| [flag.to_owned(), value.clone()]));
        }
        for (flag, value) in branch.map(|branch| branch.flags(self.repo.is_some())).unwrap_or_default() {
            words.extend([flag.to_owned(), value]);
        }
        words.extend(self.with.iter().flat_map(|file| ["--with".to_owned(), file.display().to_string()]));
        Ok(shlex::try_join(words.iter().map(String::as_str))?)
    }
}

fn print_json(value: &impl Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(value)?)
}
