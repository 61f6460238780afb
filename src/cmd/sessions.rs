//! `pw sessions`

use anyhow::Result;

use super::{print, print_lines, width};
use crate::control::sessions::listing::Lister;
use crate::os::system;
use crate::pane;
use crate::store::context::Context;
use crate::view::{json, sessions};

#[derive(clap::Args)]
pub struct Args {
    #[arg(short, long, help = say!("Escribe JSON", "Print JSON"))]
    json: bool,

    #[arg(short, long, conflicts_with = "json", help = say!(
        "Mantiene la lista al día; Intro salta a una sesión",
        "Keep the list up to date; Enter jumps to a session"
    ))]
    live: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    if args.live {
        return pane::list_sessions(context);
    }
    let (listed, now) = (Lister::default().sessions(&context.paths), system::now());
    if args.json {
        print(&format!("{:#}", json::sessions(&listed, now)))
    } else if listed.is_empty() {
        print(sessions::none_live(context.lang))
    } else {
        print_lines(&sessions::table(&listed, None, width().unwrap_or(usize::MAX), context.lang, now))
    }
}
