//! `pw resume --interrupted`

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};

use crate::claude::cli;
use crate::cmd::{AlreadySaid, print, warn};
use crate::control::sessions::interrupted;
use crate::control::sessions::launch;
use crate::control::sessions::resume::{self, Reopened, Reopening};
use crate::model::live::card::{PaneRef, project_name};
use crate::os::system;
use crate::records::catalog::{Catalog, MainFile};
use crate::records::conversation::Conversation;
use crate::store::context::Context;
use crate::store::files;
use crate::store::paths::Paths;
use crate::store::reopening::OpenNote;
use crate::text::one_line;
use crate::tmux::windows::Destination;
use crate::tmux::{self, Launcher, Tmux};

/// The tmux session for conversations that ran outside tmux.
const SPARE_SESSION: &str = "claude";

pub fn run(context: &Context) -> Result<()> {
    let paths = &context.paths;
    let is_ours =
        |note: &OpenNote| Paths { claude: note.account_folder.clone(), ..paths.clone() }.account() == paths.account();
    let (notes, foreign): (Vec<_>, Vec<_>) = interrupted::survey(paths, system::now()).into_iter().partition(is_ours);
    if !notes.is_empty() {
        tmux::check_version()?;
        cli::version()?;
    }
    let (launcher, catalog) = (Launcher::from_env(), Catalog::open(paths));
    let (mut first, mut has_failed) = (None, false);
    for mut note in notes {
        let transcript = catalog.files.iter().find(|file| file.id == note.session_id);
        // It may have moved at the last moment, before the note could say so.
        if let Some(folder) = transcript.and_then(MainFile::folder) {
            note.project = folder;
        }
        let name = one_line(project_name(&note.project));
        let label = format!("{name} ({})", one_line(&note.session_id.chars().take(8).collect::<String>()));
        match reopen(paths, &launcher, &note, &name, transcript.is_some()) {
            Ok(Some(place)) => {
                let session = one_line(note.tmux_session.as_deref().unwrap_or(SPARE_SESSION));
                print(&say!(
                    "Reabierta {label} en la sesión de tmux {session}.",
                    "Reopened {label} in the tmux session {session}."
                ))?;
                first.get_or_insert(place);
            }
            Ok(None) => {}
            Err(error) => {
                warn(&format!("{label}: {error:#}"));
                has_failed = true;
            }
        }
    }
    if first.is_none() && !has_failed {
        print(&say!(
            "No queda ninguna conversación interrumpida por reabrir.",
            "No interrupted conversation is left to reopen."
        ))?;
    }
    for folder in foreign.iter().map(|note| one_line(&note.account_folder.to_string_lossy())).collect::<BTreeSet<_>>() {
        print(&say!(
            "Hay conversaciones interrumpidas de otra cuenta: repite la orden con la cuenta de {folder} (CLAUDE_CONFIG_DIR).",
            "Another account has interrupted conversations: run this again as the account in {folder} (CLAUDE_CONFIG_DIR)."
        ))?;
    }
    match first {
        // Attaching would cover what was said.
        _ if has_failed => Err(AlreadySaid.into()),
        Some(place) if Tmux::from_env().is_none() && launch::has_terminal() => launch::enter(&place),
        _ => Ok(()),
    }
}

/// The new pane, unless there was nothing to reopen.
fn reopen(
    paths: &Paths,
    launcher: &Launcher,
    note: &OpenNote,
    name: &str,
    has_transcript: bool,
) -> Result<Option<PaneRef>> {
    if !has_transcript {
        note.remove(paths);
        // Claude Code writes none until the first prompt.
        if Conversation::open(paths, &note.session_id, None).session.has_worked() {
            bail!(resume::transcript_deleted());
        }
        return Ok(None);
    }
    let wanted = Reopening {
        session_id: &note.session_id,
        project: &note.project,
        tmux: &server_for(note),
        destination: Destination::Named(note.tmux_session.as_deref().unwrap_or(SPARE_SESSION)),
        window_name: note.window_name.as_deref().unwrap_or(name),
    };
    Ok(match resume::open(paths, launcher, &wanted)? {
        Reopened::InNewWindow(place) => Some(place),
        Reopened::AlreadyOpen(_) => None,
    })
}

/// The server that this runs in, else a new one on the socket that the conversation's had.
fn server_for(note: &OpenNote) -> Tmux {
    let on_old_socket = || {
        let socket = &note.server.as_ref()?.socket;
        // A restart empties /tmp.
        files::private_folder(Path::new(socket).parent()?).ok().map(|()| Tmux::at(socket))
    };
    Tmux::from_env().or_else(on_old_socket).unwrap_or_default()
}
