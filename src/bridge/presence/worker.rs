//! The thread that does all of a bridge's tmux work, so that a slow server never delays an answer to the plugin.
//! However far behind it falls, it keeps only the latest band.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Presence;
use crate::control::screen::band::Scene;
use crate::control::sessions::sweep;
use crate::model::Millis;
use crate::model::live::card::PaneRef;
use crate::os::system;
use crate::store::context::Context;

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
    /// The user asked for the band, or its pane has moved: push all of it at once.
    Attach,
}

/// What the worker learns.
#[derive(Debug, PartialEq)]
pub enum TmuxNews {
    PaneFound { place: PaneRef, is_attached: bool },
    NoPane,
    OutOfSight,
    Failed(String),
}

pub struct TmuxWorker {
    mailbox: Arc<(Mutex<Mail>, Condvar)>,
    thread: JoinHandle<Option<PaneRef>>,
    host: u32,
}

/// What has been asked since the worker last looked.
#[derive(Default)]
struct Mail {
    find_pane: Option<(Box<Context>, Option<String>)>,
    scene: Option<Box<Scene>>,
    /// Some scene had a running agent, though the latest may have none.
    had_agents: bool,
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
            TmuxRequest::Show(scene) => mail.had_agents |= mail.scene.insert(scene).card.running_agents > 0,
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
        self.join().map(|place| sweep::vacate(context, &place, host));
    }

    fn join(self) -> Option<PaneRef> {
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
fn collect((mail, bell): &(Mutex<Mail>, Condvar), until: Option<Instant>) -> Mail {
    let wait = until.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
    let waited = bell.wait_timeout_while(open(mail), wait, |mail| !mail.is_unread);
    std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).0)
}

/// Returns the pane, if the band is left in it.
fn work(mailbox: &(Mutex<Mail>, Condvar), host: u32, tell: &impl Fn(TmuxNews)) -> Option<PaneRef> {
    let on_fault = |error: anyhow::Error| tell(TmuxNews::Failed(format!("{error:#}")));
    let (mut presence, mut scene, mut retry_at) = (None::<Presence>, None::<Box<Scene>>, None);
    loop {
        let mail = collect(mailbox, retry_at.take());
        if let Some((context, asked_pane)) = mail.find_pane.filter(|_| presence.is_none()) {
            tell(match Presence::find(&context, host, asked_pane.as_deref()) {
                Some((found, is_attached)) => {
                    TmuxNews::PaneFound { place: presence.insert(found).place.clone(), is_attached }
                }
                None => TmuxNews::NoPane,
            });
        }
        let has_changed = mail.scene.is_some();
        scene = mail.scene.or(scene);
        if let Some(presence) = presence.as_mut().filter(|_| !mail.stop) {
            mail.used_at.into_iter().for_each(|at| presence.use_at(at));
            if let Some(scene) = scene.as_ref().filter(|_| has_changed) {
                presence.cadence.changed(Instant::now(), scene.card.new_tokens);
            }
            if mail.attach {
                presence.start_again();
            }
            if let Some(scene) = &scene {
                presence.occupy(&scene.context, &scene.card).unwrap_or_else(on_fault);
                retry_at = presence.show(scene, &on_fault).unwrap_or_else(|error| {
                    presence.cadence.failed(Instant::now());
                    presence.band = None;
                    on_fault(error);
                    system::is_alive(presence.place.server.pid).then(|| presence.cadence.next_push())
                });
            }
            let is_attached = scene.as_ref().is_some_and(|scene| scene.card.attached);
            if mail.check_sight && is_attached && presence.tmux().is_in_sight(&presence.place.pane).is_ok_and(|is| !is)
            {
                tell(TmuxNews::OutOfSight);
            }
        }
        if let Some((presence, scene)) = presence.as_mut().zip(scene.as_ref()) {
            let has_agents = mail.had_agents || scene.card.running_agents > 0;
            has_agents.then(|| presence.meet_agents(&scene.context, &scene.card).unwrap_or_else(on_fault));
        }
        mail.jobs.into_iter().for_each(|job| job());
        if mail.stop {
            return presence.map(|presence| presence.place).filter(|_| scene.is_some_and(|scene| scene.card.attached));
        }
    }
}
