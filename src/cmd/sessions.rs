//! `pw sessions`

use anyhow::Result;

use super::{print, print_lines, width};
use crate::os::system;
use crate::pane;
use crate::store::context::Context;
use crate::store::live;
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
    let (cards, now) = (live::cards(&context.paths), system::now());
    if args.json {
        print(&format!("{:#}", json::sessions(&cards, now)))
    } else if cards.is_empty() {
        print(sessions::none_live(context.lang))
    } else {
        print_lines(&sessions::table(&cards, None, width().unwrap_or(usize::MAX), context.lang, now))
    }
}
