//! Finding a conversation, live or past, and reading all that is known of it. Nothing is written.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{self, Path};

use anyhow::{Context, Result, bail, ensure};

use super::conversation::Conversation;
use crate::claude::registry;
use crate::claude::transcript::{self, Transcripts};
use crate::model::conversation::session::Session;
use crate::os::system;
use crate::store::files::cannot_read;
use crate::store::journal::Journal;
use crate::store::paths::Paths;
use crate::store::{journal, live};
use crate::text::Lang;
use crate::text::{excerpt, one_line};
use crate::view::history::note;

pub struct Recalled {
    pub session: Session,
    /// Lines that could not be read.
    pub skipped: usize,
}

/// From its journal and its transcripts together.
pub fn by_id(paths: &Paths, id: &str) -> Result<Recalled> {
    let mut conversation = Conversation::open(paths, id, None);
    conversation.read_journal()?;
    let Conversation { session, journal, transcripts, .. } = conversation;
    let recalled = read(paths, session, transcripts);
    Ok(Recalled { skipped: recalled.skipped + journal.skipped, ..recalled })
}

/// From that transcript and its agents' alone.
pub fn from_file(paths: &Paths, file: &Path) -> Result<Recalled> {
    File::open(file).with_context(|| cannot_read(file))?;
    let id =
        transcript::owner(file).or_else(|| Some(file.file_stem()?.to_string_lossy().into_owned())).unwrap_or_default();
    let recalled = read(paths, Session::new(&id), Transcripts::of_file(&id, path::absolute(file)?));
    ensure!(
        recalled.session.started_at.is_some() || recalled.session.has_worked() || recalled.session.has_history(),
        say!("{} no contiene una conversación de Claude Code", "{} holds no Claude Code conversation", file.display())
    );
    Ok(recalled)
}

fn read(paths: &Paths, mut session: Session, mut transcripts: Transcripts) -> Recalled {
    let is_live = live::is_open(paths, &session.id)
        || registry::entries(&paths.claude).any(|entry| entry.session_id == session.id && system::is_alive(entry.pid));
    transcripts.read_all(&mut |record| _ = session.apply(&record));
    if !is_live {
        transcripts.finish(&mut |record| _ = session.apply(&record));
        // Agents that outlive `/clear` go on in a conversation that is closed, and their bridge ends them.
        if session.closed_at.is_none_or(|closed| closed < session.active_at) || live::cards(paths).is_empty() {
            session.ending(session.active_at).iter().for_each(|record| _ = session.apply(record));
        }
    }
    Recalled { session, skipped: transcripts.skipped }
}

/// The one id that starts as typed.
pub fn complete(paths: &Paths, typed: &str) -> Result<String> {
    let start = typed.trim().to_lowercase();
    let all = journal::ids(paths).chain(transcript::main_files(&paths.claude).map(|(_, id)| id));
    let matching: BTreeSet<String> = all.filter(|id| id.to_lowercase().starts_with(&start)).collect();
    let exact = matching.iter().find(|id| id.len() == start.len());
    let typed = one_line(typed);
    match exact.or(matching.first().filter(|_| matching.len() == 1)) {
        Some(id) => Ok(id.clone()),
        None if matching.is_empty() => bail!(say!(
            "no hay ninguna sesión «{typed}»; `pw report session` las lista",
            "there is no session \"{typed}\"; `pw report session` lists them"
        )),
        None => bail!(say!(
            "varias sesiones empiezan por «{typed}»: {}",
            "several sessions start with \"{typed}\": {}",
            excerpt(&Vec::from_iter(matching).join(", "), 200)
        )),
    }
}

/// The conversation whose journal or transcript changed last.
pub fn latest(paths: &Paths) -> Result<String> {
    let recorded = journal::latest(paths).map(|id| (Journal::of(paths, &id).path, id));
    let dated = recorded.into_iter().chain(transcript::main_files(&paths.claude));
    let dated =
        dated.filter_map(|(path, id)| Some((path.metadata().ok().filter(|file| file.len() > 0)?.modified().ok()?, id)));
    dated.max().map(|(_, id)| id).with_context(|| {
        say!(
            "aún no hay ninguna sesión registrada: indica un id o una transcripción",
            "no session is on record yet: name a session id or a transcript"
        )
    })
}

/// What a fresh start hands to the model. Without a transcript that can be read, it has only what the journal knows.
pub fn fresh_note(paths: &Paths, session: &Session, lang: Lang) -> String {
    let files = transcript::mains(&paths.claude.join("projects"), &session.id);
    let latest = files.into_iter().max_by_key(|path| path.metadata().and_then(|file| file.modified()).ok());
    let ending = latest.as_deref().and_then(|path| transcript::ending::read(path, session).ok()).unwrap_or_default();
    note::write(session, &ending, latest.as_deref().filter(|path| path.is_file()), lang)
}
