//! The thread that does all of a bridge's tmux work, so that a slow server never delays an answer to the plugin.
//! However far behind it falls, it keeps only the latest band.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::{Presence, Shown};
use crate::control::band::{self, Scene};
use crate::model::Millis;
use crate::model::card::PaneRef;
use crate::os::system;
use crate::store::context::Context;
use crate::tmux::Launcher;

/// What the bridge asks of the worker.
#[derive(Debug)]
pub enum TmuxRequest {
    /// Look for the pane in which Claude Code runs: the one named, else the bridge's own.
    FindPane { context: Box<Context>, asked_pane: Option<String> },
    /// What the band should show from now on.
    Show(Box<Scene>),
    /// The session was given work, which makes it the latest of its tmux session.
    Used(Millis),
    /// The session has come to need its user: answer `OutOfSight` if nobody is looking.
    CheckSight,
    /// The user asked for the band, so the server is wired again at once.
    Attach,
}

/// What the worker learns.
#[derive(Debug, PartialEq)]
pub enum TmuxNews {
    PaneFound { place: PaneRef, is_attached: bool },
    OutOfSight,
    Failed(String),
}

pub struct TmuxWorker {
    mailbox: Arc<(Mutex<Mail>, Condvar)>,
    thread: JoinHandle<Option<Presence>>,
    host: u32,
}

/// What has been asked since the worker last looked.
#[derive(Default)]
struct Mail {
    find_pane: Option<(Box<Context>, Option<String>)>,
    scene: Option<Box<Scene>>,
    used_at: Option<Millis>,
    check_sight: bool,
    attach: bool,
    jobs: Vec<Box<dyn FnOnce() + Send>>,
    stop: bool,
    is_unread: bool,
}

impl TmuxWorker {
    pub fn start(host: u32, on_news: impl Fn(TmuxNews) + Send + 'static) -> Self {
        let mailbox = Arc::new((Mutex::default(), Condvar::new()));
        let own = Arc::clone(&mailbox);
        Self { mailbox, thread: thread::spawn(move || work(&own, host, &on_news)), host }
    }

    pub fn send(&self, request: TmuxRequest) {
        self.post(|mail| match request {
            TmuxRequest::FindPane { context, asked_pane } => mail.find_pane = Some((context, asked_pane)),
            TmuxRequest::Show(scene) => mail.scene = Some(scene),
            TmuxRequest::Used(at) => mail.used_at = Some(at),
            TmuxRequest::CheckSight => mail.check_sight = true,
            TmuxRequest::Attach => mail.attach = true,
        });
    }

    /// Runs any other work that calls tmux, in order, after the band that is waiting.
    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        self.post(|mail| mail.jobs.push(Box::new(job)));
    }

    /// Waits for the jobs that are left, and leaves the band in tmux for the next bridge.
    pub fn stop(self) {
        self.join();
    }

    /// Waits for the jobs that are left, and takes the band away.
    pub fn leave(self, context: &Context) {
        let host = self.host;
        // The server may have gone first.
        self.join().map(|presence| presence.leave(context, host));
    }

    fn join(self) -> Option<Presence> {
        self.post(|mail| mail.stop = true);
        self.thread.join().ok()?
    }

    fn post(&self, write: impl FnOnce(&mut Mail)) {
        let mut mail = open(&self.mailbox.0);
        write(&mut mail);
        mail.is_unread = true;
        self.mailbox.1.notify_one();
    }
}

fn open(mail: &Mutex<Mail>) -> MutexGuard<'_, Mail> {
    mail.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for mail, but not past `until`.
fn collect((mail, bell): &(Mutex<Mail>, Condvar), until: Option<Millis>) -> Mail {
    let wait = until.map_or(Duration::MAX, |at| Duration::from_millis((at - system::now()).max(0) as u64));
    let waited = bell.wait_timeout_while(open(mail), wait, |mail| !mail.is_unread);
    std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).0)
}

fn work(mailbox: &(Mutex<Mail>, Condvar), host: u32, tell: &impl Fn(TmuxNews)) -> Option<Presence> {
    let launcher = Launcher::from_env();
    let (mut presence, mut scene, mut retry_at) = (None::<Presence>, None::<Box<Scene>>, None);
    loop {
        let mail = collect(mailbox, retry_at.take());
        if let Some((context, asked_pane)) = mail.find_pane.filter(|_| presence.is_none()) {
            presence = Presence::find(&context, host, asked_pane.as_deref());
            if let Some(found) = &presence {
                tell(TmuxNews::PaneFound { place: found.place.clone(), is_attached: found.is_attached });
            }
        }
        let is_new = |next: &Scene| scene.as_ref().is_none_or(|last| last.card.session_id != next.card.session_id);
        let is_new_conversation = mail.scene.as_deref().is_some_and(is_new);
        scene = mail.scene.or(scene);
        if let Some(presence) = &mut presence {
            mail.used_at.into_iter().for_each(|at| presence.use_at(at));
            if is_new_conversation {
                presence.begin_conversation();
            }
            if mail.check_sight {
                presence.check_sight();
            }
            if mail.attach {
                presence.attach();
            }
            // A card with no place is from before the bridge heard of the pane.
            if let Some(scene) = scene.as_ref().filter(|scene| scene.card.place.is_some() && !mail.stop) {
                match show(presence, &launcher, scene) {
                    Ok(Shown::Done) => {}
                    Ok(Shown::Later(at)) => retry_at = Some(at),
                    Ok(Shown::OutOfSight) => tell(TmuxNews::OutOfSight),
                    Err(error) => tell(TmuxNews::Failed(format!("{error:#}"))),
                }
            }
        }
        mail.jobs.into_iter().for_each(|job| job());
        if mail.stop {
            return presence;
        }
    }
}

fn show(presence: &mut Presence, launcher: &Launcher, scene: &Scene) -> anyhow::Result<Shown> {
    let Scene { context, card, .. } = scene;
    presence.reconsider(context);
    let occupied = presence.occupy(context, card);
    match (presence.is_attached, card.attached) {
        (false, true) => presence.attach(),
        (true, false) => presence.detach(),
        _ => {}
    }
    if !card.attached {
        return occupied.map(|()| Shown::Done);
    }
    let options = || band::of_session(&scene.facts(), card, context.settings.band_rows > 0);
    let shown = presence.show(context, launcher, card, options, system::now())?;
    presence.meet_agents(context, launcher, card).and(occupied).map(|()| shown)
}
