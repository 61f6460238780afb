//! A session's place in tmux: finding its pane, attaching to it, and keeping its band there.

#[allow(dead_code)]
pub mod worker;

use anyhow::Result;

use crate::control::subject::Origin;
use crate::control::{side, sweep, wiring};
use crate::model::Millis;
use crate::model::card::{Card, PaneRef};
use crate::os::system;
use crate::store::context::Context;
use crate::store::live::LiveSessionDir;
use crate::store::pane_state::{Occupant, PaneStateDir};
use crate::tmux::band::{Options, Pushed};
use crate::tmux::{Launcher, Tmux};

/// The least time between two pushes, which folds a burst into one.
const PUSH_EVERY: Millis = 30;
/// After tmux has failed to answer, so that a hung server does not hold the bridge up at every event.
const RETRY_AFTER: Millis = 5000;

pub struct Presence {
    pub place: PaneRef,
    pub is_attached: bool,
    pushed: Pushed,
    /// When the next push may be made.
    free_at: Millis,
    /// The server has to be wired and arranged: at first, and whenever what that rests on has changed.
    needs_wiring: bool,
    /// It has yet to take over what `pw attach` prepared.
    is_arriving: bool,
    surroundings: Option<u64>,
    /// The settings that the wiring was made from.
    wired_with: String,
    occupant: Option<Occupant>,
    used_at: Option<Millis>,
    wants_sight: bool,
    has_met_an_agent: bool,
}

/// What came of showing the band.
pub enum Shown {
    Done,
    /// Too soon after the last push: try again then.
    Later(Millis),
    /// Asked for by `check_sight`: nobody is looking at the session.
    OutOfSight,
}

impl Presence {
    /// `None` unless `host` is what runs in the pane. `TMUX_PANE` alone does not show that: editors, terminals and
    /// other sessions that were started from a pane inherit it.
    pub fn find(context: &Context, host: u32, asked_pane: Option<&str>) -> Option<Self> {
        let origin = Origin::from_env(asked_pane).ok()??;
        let (pane, lineage) = (&origin.pane, system::lineage(host).collect::<Vec<_>>());
        let is_nested = pane.host.is_some_and(|outer| outer != host && lineage.contains(&outer));
        (lineage.contains(&pane.pid) && !is_nested).then(|| Self {
            place: origin.panes.place(pane),
            is_attached: context.settings.auto_attach
                || asked_pane.is_some()
                || pane.is_wanted
                || pane.host == Some(host),
            pushed: Pushed::default(),
            free_at: 0,
            needs_wiring: true,
            is_arriving: true,
            surroundings: None,
            wired_with: wiring_settings(context),
            occupant: None,
            used_at: Some(system::now()),
            wants_sight: false,
            has_met_an_agent: false,
        })
    }

    pub fn attach(&mut self) {
        (self.is_attached, self.needs_wiring, self.free_at) = (true, true, 0);
    }

    pub fn detach(&mut self) {
        (self.is_attached, self.pushed) = (false, Pushed::default());
    }

    /// After the settings have changed.
    pub fn reconsider(&mut self, context: &Context) {
        let settings = wiring_settings(context);
        self.needs_wiring |= std::mem::replace(&mut self.wired_with, settings) != self.wired_with;
    }

    pub fn begin_conversation(&mut self) {
        self.has_met_an_agent = false;
    }

    pub fn use_at(&mut self, at: Millis) {
        self.used_at = Some(at);
    }

    pub fn check_sight(&mut self) {
        self.wants_sight = true;
    }

    /// Says which conversation is in the pane, for the side pane and for commands.
    pub fn occupy(&mut self, context: &Context, card: &Card) -> Result<()> {
        let occupant = Occupant { host: card.host, session_id: card.session_id.clone(), account: card.account.clone() };
        if self.occupant.as_ref() != Some(&occupant) {
            PaneStateDir::of(&context.paths, &self.place).set_occupant(self.occupant.insert(occupant))?;
        }
        Ok(())
    }

    /// Pushes the band if it differs from what tmux has.
    pub fn show(
        &mut self,
        context: &Context,
        launcher: &Launcher,
        card: &Card,
        options: impl FnOnce() -> Options,
        now: Millis,
    ) -> Result<Shown> {
        if (1..=RETRY_AFTER).contains(&(self.free_at - now)) {
            return Ok(Shown::Later(self.free_at));
        }
        let options = options();
        let has_news =
            self.needs_wiring || self.wants_sight || self.used_at.is_some() || self.pushed.differs_from(&options);
        if !has_news || self.is_displaced(context, card)? {
            return Ok(Shown::Done);
        }
        self.free_at = now + RETRY_AFTER;
        let tmux = Tmux::of(&self.place.server);
        // A key that tmux does not know spoils only itself.
        let wired = if self.needs_wiring { wiring::wire(context, launcher, &self.place.server) } else { Ok(()) };
        let seen = self.pushed.push(&tmux, &self.place.pane, options, self.used_at.take(), &context.settings.key)?;
        let has_moved = self.surroundings.replace(seen.surroundings).is_some_and(|before| before != seen.surroundings);
        let was_wiring = std::mem::take(&mut self.needs_wiring);
        if was_wiring {
            wiring::arrange(context, &tmux)?;
            self.surroundings = Some(tmux.surroundings(&self.place.pane, &context.settings.key)?);
        } else if has_moved || !seen.is_held {
            (self.needs_wiring, self.pushed) = (true, Pushed::default());
        }
        if std::mem::take(&mut self.is_arriving) {
            self.arrive(context, launcher, card.host)?;
        }
        // A pane that is gone answers every push as if its options had been removed.
        self.free_at = system::now() + if seen.is_held || was_wiring { PUSH_EVERY } else { RETRY_AFTER / 5 };
        wired?;
        Ok(match std::mem::take(&mut self.wants_sight) && !seen.is_in_sight {
            true => Shown::OutOfSight,
            false if self.needs_wiring => Shown::Later(self.free_at),
            false => Shown::Done,
        })
    }

    /// Opens the side pane at a conversation's first subagent.
    pub fn meet_agents(&mut self, context: &Context, launcher: &Launcher, card: &Card) -> Result<()> {
        let is_first =
            card.running_agents > 0 && !self.is_arriving && !std::mem::replace(&mut self.has_met_an_agent, true);
        if is_first && context.settings.auto_open {
            side::open_by_itself(&context.paths, launcher, &self.place)
        } else {
            Ok(())
        }
    }

    pub fn leave(self, context: &Context, host: u32) -> Result<()> {
        if self.is_attached { sweep::vacate(context, &self.place, host) } else { Ok(()) }
    }

    /// A session that was suspended gives its pane to a later one, and takes it back when that one ends.
    fn is_displaced(&mut self, context: &Context, card: &Card) -> Result<bool> {
        let Some(other) =
            PaneStateDir::of(&context.paths, &self.place).occupant().filter(|occupant| occupant.host != card.host)
        else {
            return Ok(false);
        };
        (self.pushed, self.needs_wiring) = (Pushed::default(), true);
        if LiveSessionDir::of(&context.paths, other.host).is_taken() {
            return Ok(true);
        }
        self.occupant = None;
        // Without it the side pane lags, but the band need not.
        self.occupy(context, card).ok();
        Ok(false)
    }

    /// Takes over the side pane that `pw attach` opened for the window's next session, or that the last one left.
    fn arrive(&self, context: &Context, launcher: &Launcher, host: u32) -> Result<()> {
        let Origin { tmux, panes, pane } = &Origin::of(&self.place)?;
        if pane.is_wanted {
            tmux.want(&pane.id, false)?;
        }
        if panes.side_of(pane).is_some() {
            return tmux.settle_side(&pane.id, host);
        }
        let prepared = panes
            .in_window(pane)
            .filter(|other| pane.is_wanted && other.host.is_none())
            .find_map(|other| panes.side_of(other));
        prepared.map_or(Ok(()), |side| {
            tmux.close_pane(side).and_then(|()| side::open(&context.paths, launcher, &self.place, None))
        })
    }
}

fn wiring_settings(context: &Context) -> String {
    let settings = &context.settings;
    format!("{:?}", (&settings.key, settings.band_rows, settings.band_always, context.lang))
}
