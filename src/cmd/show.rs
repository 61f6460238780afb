//! `pw show`

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;

use super::{print, print_lines, warn, width};
use crate::control::screen::subject::Origin;
use crate::model::conversation::insight::Insight;
use crate::os::system;
use crate::records::recall::{self, Recalled};
use crate::store::context::Context;
use crate::view::history::History;
use crate::view::json;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = say!("SESIÓN|ARCHIVO", "SESSION|FILE"), value_hint = clap::ValueHint::FilePath, help = say!(
        "Un id de sesión, su comienzo, o una transcripción. Si no se indica, la de esta ventana o la última",
        "A session id, its start, or a transcript. The default is this window's session, or the latest"
    ))]
    session: Option<String>,

    #[arg(short, long, help = say!("Escribe JSON", "Print JSON"))]
    json: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let paths = &context.paths;
    let is_file = |named: &str| Path::new(named).is_file() || named.contains('/') || named.ends_with(".jsonl");
    let Recalled { session, skipped } = match args.session.as_deref() {
        Some(named) if is_file(named) => recall::from_file(paths, Path::new(named))?,
        Some(named) => recall::by_id(paths, &recall::complete(paths, named)?)?,
        None => {
            let of_window = Origin::from_env(None).ok().flatten().and_then(|origin| origin.session_id(paths));
            recall::by_id(paths, &of_window.map_or_else(|| recall::latest(paths), Ok)?)?
        }
    };
    let (settings, now) = (&context.settings, system::now());
    let insight = Insight::of(&session, &settings.prices);
    let history = || History::of(&session, &insight, &settings.prices, context.lang, now);
    if args.json {
        print(&format!("{:#}", json::session(&session, &insight, settings, now)))?;
    } else if io::stdout().is_terminal() {
        print_lines(&history().lines(width().unwrap_or(80)))?;
    } else {
        print(&history().markdown())?;
    }
    if skipped > 0 {
        let lines = context.lang.count(
            skipped,
            ["línea ilegible", "líneas ilegibles"],
            ["unreadable line", "unreadable lines"],
        );
        warn(&say!("se omite lo dañado: {lines}", "skipped {lines}"));
    }
    Ok(())
}
