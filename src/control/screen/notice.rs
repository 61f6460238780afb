//! Telling the user of something that they are not looking at.

use std::collections::BTreeSet;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::model::live::card::Server;
use crate::model::{Millis, SECOND};
use crate::os::{child, system};
use crate::store::context::Context;
use crate::store::log;
use crate::text::one_line;
use crate::tmux::Tmux;

/// tmux holds the screen still while it shows a message.
const SHOWN_FOR: Millis = 3 * SECOND;
const PATIENCE: Duration = Duration::from_secs(30);

/// Shows the text to every client of these servers, and hands it to `notify_command`, which runs on the thread
/// that is returned.
pub fn send<'s>(
    context: &Context,
    servers: impl IntoIterator<Item = &'s Server>,
    text: &str,
) -> Option<JoinHandle<()>> {
    if context.settings.notices {
        for server in servers {
            // A server with no client has nobody to tell.
            Tmux::of(server).tell(None, text, SHOWN_FOR).ok();
        }
    }
    let (program, args) = context.settings.notify_command.split_first()?;
    let (mut command, paths, program) = (Command::new(program), context.paths.clone(), program.clone());
    command.args(args).arg(one_line(text)).process_group(0);
    Some(thread::spawn(move || match child::run(command, "", PATIENCE) {
        Ok(finished) if finished.succeeded => {}
        Ok(finished) => log::write(&paths, system::now(), &format!("notify_command {program}: {}", finished.text)),
        Err(error) => log::write(&paths, system::now(), &format!("notify_command {program}: {error}")),
    }))
}

/// As [`send`], and a client with no room for all the sentences is then shown the later ones in turn. It waits for that,
/// and for `notify_command`, so it is not for a bridge.
pub fn send_sentences(context: &Context, servers: &BTreeSet<&Server>, sentences: &[String]) {
    let text = sentences.join(". ");
    let notify_command = send(context, servers.iter().copied(), &text);
    let mut narrow = Vec::new();
    for server in servers.iter().filter(|_| context.settings.notices) {
        let clients = Tmux::of(server).clients_too_narrow_for(&text).unwrap_or_default();
        narrow.extend(clients.into_iter().map(|client| (Tmux::of(server), client)));
    }
    for sentence in sentences.iter().skip(1).take_while(|_| !narrow.is_empty()) {
        thread::sleep(Duration::from_millis(SHOWN_FOR.unsigned_abs()));
        for (tmux, client) in &narrow {
            tmux.tell(Some(client), sentence, SHOWN_FOR).ok();
        }
    }
    if let Some(notify_command) = notify_command {
        notify_command.join().ok();
    }
}
