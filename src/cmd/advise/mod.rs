//! `pw advise`

mod apply;

use anyhow::Result;

use self::apply::{apply, chosen};
use super::report::args::absolute;
use super::report::{self, when};
use super::{print, print_lines, warn_of_faults, width};
use crate::claude::decoder::Wants;
use crate::model::DAY;
use crate::model::books::archive::Archive;
use crate::model::report::Scope;
use crate::model::time::zone::Zone;
use crate::os::system;
use crate::store::context::Context;
use crate::view::advice::{self as view, Look};
use crate::{claude, records};

const USUAL_DAYS: i64 = 30;

#[derive(clap::Args)]
pub struct Args {
    #[arg(short, long, value_name = say!("FECHA", "DATE"), help = say!(
        "Repasa desde esta fecha y no los últimos 30 días: 2026-01-31, 7d, martes, renewal",
        "Replay from this date, not the last 30 days: 2026-01-31, 7d, tuesday, renewal"
    ))]
    since: Option<String>,

    #[arg(short, long, value_name = say!("PROYECTO", "PROJECT"), help = say!(
        "Solo este proyecto, por su ruta o su nombre", "Only this project, by its path or its name"
    ))]
    project: Option<String>,

    #[arg(short, long, help = say!("Escribe JSON", "Print JSON"))]
    json: bool,

    #[arg(long, num_args = 1.., value_name = say!("CONSEJO", "ADVICE"), help = say!(
        "Sigue estos consejos, por número o por nombre (umbral, cache, rutas, todos), y dice cómo deshacerlo",
        "Follow this advice, by number or by name (threshold, keeper, routes, all), and say how to undo it"
    ))]
    apply: Vec<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let (paths, now) = (&context.paths, system::now());
    let typed = args.since.as_ref().map(|typed| when::span("--since", typed, &Zone::Local, paths, now)).transpose()?;
    let since = typed.map_or(now - USUAL_DAYS * DAY, |span| span.start);
    let scope = Scope { times: since..i64::MAX, project: args.project.as_deref().map(absolute), repo: None };
    warn_of_faults(context);
    let counted = report::count(context, &scope.times, Wants::Requests, now)?;
    let advice = records::advice::of(context, &scope.select(&counted.log), now);

    let flags = [("--since", &args.since), ("--project", &args.project)];
    let words = flags.iter().filter_map(|(flag, value)| Some([*flag, value.as_deref()?])).flatten();
    let look = Look {
        lang: context.lang,
        width: width().unwrap_or(usize::MAX),
        days: args.since.is_none().then_some(USUAL_DAYS),
        project: args.project.as_deref(),
        latest_request: counted.log.span().map(|(_, last)| last),
        command: shlex::try_join(["pw", "advise"].into_iter().chain(words))?,
        claude_settings: claude::settings::path(&paths.claude).display().to_string(),
    };
    if args.apply.is_empty() {
        return if args.json {
            print(&format!("{:#}", view::json(&advice, look.lang)))
        } else {
            print_lines(&view::page(&advice, &look))
        };
    }
    let changes =
        Vec::from_iter(chosen(&advice, &args.apply)?.into_iter().map(|index| &advice.suggestions[index].change));
    let undo = apply(paths, changes.iter().copied())?;
    if args.json {
        print(&format!("{:#}", view::applied_json(&changes, &undo)))
    } else {
        print_lines(&view::applied(&changes, &undo, &look))
    }
}
