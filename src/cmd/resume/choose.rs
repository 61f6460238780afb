//! `pw resume [WORDS]`: the picker, or with `--json` its matches.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context as _, Result, bail, ensure};

use crate::claude::{cli, transcript};
use crate::cmd::{print, warn};
use crate::control::sessions::launch;
use crate::control::sessions::resume::{self, Reopened, Reopening};
use crate::control::setup::other_accounts;
use crate::model::conversation::past::{PastConversation, names_id};
use crate::model::live::card::{PaneRef, project_name};
use crate::model::report::past_search::PastSearch;
use crate::model::time::zone::Zone;
use crate::os::system;
use crate::pane;
use crate::records::catalog::{self, Catalog, Spending};
use crate::records::conversation::Conversation;
use crate::store::context::Context;
use crate::store::journal;
use crate::store::paths::Paths;
use crate::text::one_line;
use crate::tmux::windows::Destination;
use crate::tmux::{self, Launcher, Tmux};
use crate::view::json;
use crate::view::resume::Listed;

pub fn list(context: &Context, typed: &str) -> Result<()> {
    let (catalog, said) = (Catalog::read(&context.paths), Mutex::new(HashMap::new()));
    let search = PastSearch::new(typed, Zone::Local.day(system::now()));
    let keep = |id: &str, found| _ = said.lock().map(|mut said| said.insert(id.to_owned(), found));
    catalog::search(&catalog.files, &search.words, || true, keep);
    let spending = Spending::read(context).map_err(|error| warn(&format!("{error:#}"))).unwrap_or_default();
    let (said, mut matches) = (said.into_inner()?, catalog.conversations());
    matches.retain(|one| search.matches(one, said.get(&one.id), spending.work(one)));
    let open = catalog::open_ids(&context.paths);
    let listed = matches.iter().map(|conversation| Listed {
        conversation,
        cost: conversation.cost(&spending.costs),
        work: spending.work(conversation),
        is_open: open.contains(&conversation.id),
        passage: None,
    });
    print(&format!("{:#}", json::past_conversations(&listed.collect::<Vec<_>>())))
}

pub fn pick(context: &Context, typed: &str) -> Result<()> {
    let catalog = Catalog::open(&context.paths);
    if !catalog.files.iter().any(|file| names_id(typed, &file.id)) {
        refuse_an_id_out_of_reach(&context.paths, typed)?;
    }
    let own_server = Tmux::from_env();
    if own_server.is_none() {
        tmux::check_version()?;
    }
    ensure!(
        launch::has_terminal(),
        say!(
            "`pw resume` necesita un terminal; con --json lista las conversaciones",
            "`pw resume` needs a terminal; with --json it lists the conversations"
        )
    );
    let take = |conversation: &PastConversation| {
        let place = reopen(&context.paths, own_server.as_ref(), conversation)?;
        let Some(tmux) = &own_server else { return Ok(place) };
        let socket = one_line(&place.server.socket);
        ensure!(
            tmux.is(&place.server),
            say!(
                "ya está abierta en otro servidor de tmux: {socket}",
                "it is already open in another tmux server: {socket}"
            )
        );
        tmux.jump(None, &place.pane).map(|()| place)
    };
    match pane::pick_conversation(context, catalog, typed, take)? {
        Some(place) if own_server.is_none() => launch::enter(&place),
        _ => Ok(()),
    }
}

/// Returns its pane, whether that is new or the conversation was open already.
fn reopen(paths: &Paths, own_server: Option<&Tmux>, conversation: &PastConversation) -> Result<PaneRef> {
    let PastConversation { id, outline } = conversation;
    let mains = transcript::mains(&paths.claude.join("projects"), id);
    ensure!(mains.iter().any(|main| Path::is_file(main)), resume::transcript_deleted());
    let project = outline.project.as_deref();
    let project = project
        .with_context(|| say!("su transcripción no dice en qué carpeta fue", "its transcript names no folder"))?;
    cli::version()?;
    let own_pane = tmux::own_pane();
    let wanted = Reopening {
        session_id: id,
        project,
        tmux: &own_server.cloned().unwrap_or_default(),
        destination: own_server.map_or(Destination::NewSession, |_| Destination::Beside(own_pane.as_deref())),
        window_name: project_name(project),
    };
    match resume::open(paths, &Launcher::from_env(), &wanted)? {
        Reopened::InNewWindow(place) | Reopened::AlreadyOpen(Some(place)) => Ok(place),
        Reopened::AlreadyOpen(None) => {
            bail!(say!("ya está abierta, fuera de este tmux", "it is already open, outside this tmux"))
        }
    }
}

/// For an id that this account has no transcript of, but that pw knows: says why it cannot be resumed.
fn refuse_an_id_out_of_reach(paths: &Paths, typed: &str) -> Result<()> {
    if !names_id(typed, typed.trim()) || typed.trim().contains(' ') {
        return Ok(());
    }
    let foreign = |whose: String| {
        say!(
            "esa conversación es de otra cuenta{whose}: repite la orden con su CLAUDE_CONFIG_DIR",
            "that conversation is another account's{whose}: run this again with its CLAUDE_CONFIG_DIR"
        )
    };
    let mut others = other_accounts::all(paths).into_iter().filter_map(|account| account.folder);
    if let Some(folder) = others.find(|folder| transcript::main_files(folder).any(|(_, id)| names_id(typed, &id))) {
        bail!(foreign(format!(" ({})", folder.display())));
    }
    let Some(id) = journal::ids(paths).find(|id| names_id(typed, id)) else { return Ok(()) };
    match Conversation::open(paths, &id, None).session.account {
        Some(account) if account != paths.account() => bail!(foreign(String::new())),
        _ => bail!("{id}: {}", resume::transcript_deleted()),
    }
}
