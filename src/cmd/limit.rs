//! `pw limit`

use anyhow::{Result, bail};

use super::{print, print_lines, warn_of_faults, width};
use crate::model::limits::Window;
use crate::os::system::now;
use crate::records::limit::{self, Question};
use crate::records::{advice, catalog};
use crate::store::context::Context;
use crate::text::one_line;
use crate::view::json::limit::Limits;
use crate::view::limit::{self as view, Look, words};

/// The conversations that get a row without `--all`.
const USUAL_ROWS: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = say!("LÍMITE", "LIMIT"), help = say!(
        "Solo este límite: semana, 5h, o el modelo que tenga uno propio",
        "Only this limit: week, 5h, or a model that has its own"
    ))]
    limit: Vec<String>,

    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, help = say!(
        "Un periodo anterior: 1 es el que precede al último registrado",
        "An earlier period: 1 is the one before the latest on record"
    ))]
    ago: usize,

    #[arg(short, long, help = say!("Una fila por cada conversación", "A row for every conversation"))]
    all: bool,

    #[arg(short, long, help = say!("Escribe JSON", "Print JSON"))]
    json: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let (lang, now, typed) = (context.lang, now(), args.limit.join(" "));
    warn_of_faults(context);
    let is_meant = |window: &Window| typed.trim().is_empty() || window.is_named(&typed);
    let question = Question { is_meant: &is_meant, periods_ago: args.ago };
    let mut reports = limit::reports_with(context, &question, now, |report, account| {
        report.avoidable = advice::avoidable_points(context, report, account, now);
    })?;
    if args.ago == 0 && typed.trim().is_empty() {
        // A model's week that has gone from the plan is only told when it is asked for.
        reports.retain(|report| report.is_present || !matches!(report.window, Window::ModelWeek(_)));
    }
    if reports.is_empty() && (args.ago > 0 || !typed.trim().is_empty()) {
        refuse_if_there_are_limits(context, &typed, args.ago)?;
    }
    let titles = if reports.is_empty() { Default::default() } else { catalog::titles(&context.paths) };
    if args.json {
        return print(&serde_json::to_string_pretty(&Limits::new(&reports, &titles))?);
    }
    let Some((first, others)) = reports.split_first() else { return print(&words::no_limits(lang)) };
    let most_rows = if args.all { usize::MAX } else { USUAL_ROWS };
    let look = Look { lang, width: width().unwrap_or(usize::MAX), titles: &titles, most_rows, now };
    print_lines(&view::lines(first, if args.ago == 0 { others } else { &[] }, &look))
}

fn refuse_if_there_are_limits(context: &Context, typed: &str, ago: usize) -> Result<()> {
    let known = limit::windows(&context.paths)?;
    if known.is_empty() {
        return Ok(());
    }
    if typed.trim().is_empty() || known.iter().any(|window| window.is_named(typed)) {
        bail!(say!(
            "no hay lecturas de tan atrás (--ago {ago})",
            "there are no readings from that far back (--ago {ago})"
        ));
    }
    let names = one_line(&known.iter().map(Window::key).collect::<Vec<_>>().join(", "));
    bail!(say!(
        "no hay lecturas de un límite «{}»; las hay de: {names}",
        "there are no readings of a limit \"{}\"; there are of: {names}",
        one_line(typed)
    ))
}
