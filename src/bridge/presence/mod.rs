//! A session's place in tmux: finding its pane, attaching to it, and keeping its band there.

pub mod worker;

use std::time::Instant;

use anyhow::Result;

use crate::control::screen::band::{self, Scene};
use crate::control::screen::side;
use crate::control::screen::subject::Origin;
use crate::control::screen::wiring;
use crate::control::take_turn;
use crate::model::Millis;
use crate::model::live::card::{Card, PaneRef};
use crate::model::time::cadence::Cadence;
use crate::os::system;
use crate::store::context::Context;
use crate::store::live::{InboxMessage, LiveSessionDir};
use crate::store::pane_state::{Occupant, PaneStateDir};
use crate::tmux::push::{PaneBand, Update};
use crate::tmux::{Launcher, Tmux};
use crate::view::band::Facts;

struct Presence {
    place: PaneRef,
    launcher: Launcher,
    /// What tmux has. With none, the next push finds the pane again and sets everything.
    band: Option<PaneBand>,
    cadence: Cadence,
    /// What the server was last wired from. With none, it has to be wired.
    wiring: Option<Wired>,
    /// The key that enters pw's table, as of the last wiring.
    key: Option<String>,
    /// The next push first asks tmux whether the wiring still stands.
    doubts_wiring: bool,
    /// It has taken over what `pw attach` prepared.
    has_arrived: bool,
    occupant: Option<Occupant>,
    used_at: Option<Millis>,
    /// The conversation whose first subagent has been met.
    met_agents_of: Option<String>,
}

struct Wired {
    settings: String,
    foundations: u64,
}

impl Presence {
    /// `None` unless `host` is what runs in the pane. `TMUX_PANE` alone does not show that: editors, terminals and
    /// other sessions that were started from a pane inherit it. Also says whether the band is wanted from the start.
    fn find(context: &Context, host: u32, asked_pane: Option<&str>) -> Option<(Self, bool)> {
        let origin = Origin::from_env(asked_pane).ok()??;
        let (pane, lineage) = (&origin.pane, system::lineage(host).collect::<Vec<_>>());
        let is_nested = pane.host.is_some_and(|outer| outer != host && lineage.contains(&outer));
        let is_wanted =
            context.settings.auto_attach || asked_pane.is_some() || pane.is_wanted || pane.host == Some(host);
        let presence = Self {
            place: origin.panes.place(pane),
            launcher: Launcher::from_env(),
            band: None,
            cadence: Cadence::new(Instant::now()),
            wiring: None,
            key: None,
            doubts_wiring: false,
            has_arrived: false,
            occupant: None,
            used_at: Some(system::now()),
            met_agents_of: None,
        };
        (lineage.contains(&pane.pid) && !is_nested).then_some((presence, is_wanted))
    }

    /// The user has asked for the band, or its pane has moved.
    fn start_again(&mut self) {
        (self.band, self.doubts_wiring) = (None, true);
        self.cadence.hurry(Instant::now());
    }

    fn use_at(&mut self, at: Millis) {
        (self.used_at, self.doubts_wiring) = (Some(at), true);
    }

    fn tmux(&self) -> Tmux {
        Tmux::of(&self.place.server)
    }

    /// Says which conversation is in the pane, for the side pane and for commands.
    fn occupy(&mut self, context: &Context, card: &Card) -> Result<()> {
        let claude = context.paths.claude.to_str().map(Into::into);
        let occupant =
            Occupant { host: card.host, session_id: card.session_id.clone(), account: card.account.clone(), claude };
        if self.occupant.as_ref() != Some(&occupant) {
            PaneStateDir::of(&context.paths, &self.place).set_occupant(self.occupant.insert(occupant))?;
        }
        Ok(())
    }

    /// Brings tmux into line with the scene, as far as the cadence allows. Returns when to try again, if need be.
    /// A fault that spoils only part of the work goes to `on_fault`.
    fn show(&mut self, scene: &Scene, on_fault: &impl Fn(anyhow::Error)) -> Result<Option<Instant>> {
        let (Scene { context, card, .. }, now) = (scene, Instant::now());
        if !card.attached {
            self.wiring = None;
            return Ok(None);
        }
        if now < self.cadence.next_push() {
            return Ok(Some(self.cadence.next_push()));
        }
        self.check_wiring(context)?;
        let facts = Facts { key: self.key.as_deref(), ..scene.facts() };
        let (rows, options) = (band::rows(&facts, context), band::options(&facts, card));
        let (has_rows, has_options) = match &self.band {
            Some(band) => (band.has_rows(&rows), band.has_options(&options) && self.used_at.is_none()),
            None => (false, false),
        };
        let options_are_due = !has_options && now >= self.cadence.next_push_of_options();
        if (!has_rows || options_are_due) && self.is_displaced(context, card) {
            return Ok(None);
        }
        let sets_options = options_are_due || self.band.is_none();
        if !has_rows || sets_options {
            let used_at = self.used_at.take_if(|_| sets_options);
            let update = Update { rows: &rows, options: sets_options.then_some(&options), used_at };
            let is_whole = match &mut self.band {
                Some(band) => band.push(&update)?,
                None => self.push_everything(scene, &update, on_fault)?,
            };
            self.band.take_if(|_| !is_whole);
            self.cadence.pushed(Instant::now(), sets_options);
            // tmux's hooks tell of a look only once the options say that it is unseen, and the user may have been quicker.
            if sets_options && card.unseen && Origin::of(&self.place)?.pane.is_in_sight {
                LiveSessionDir::of(&context.paths, card.host).post(InboxMessage::Look)?;
            }
        }
        Ok((!has_options && !sets_options).then(|| self.cadence.next_push_of_options()))
    }

    fn check_wiring(&mut self, context: &Context) -> Result<()> {
        self.wiring.take_if(|wired| wired.settings != wiring_settings(context));
        if std::mem::take(&mut self.doubts_wiring) && self.wiring.is_some() {
            let foundations = self.tmux().foundations(&self.place.pane)?;
            self.wiring.take_if(|wired| wired.foundations != foundations);
        }
        self.band.take_if(|_| self.wiring.is_none());
        Ok(())
    }

    /// The first push, or one after the pane has moved, with the server's wiring where that is missing.
    fn push_everything(&mut self, scene: &Scene, update: &Update, on_fault: &impl Fn(anyhow::Error)) -> Result<bool> {
        let (context, tmux) = (&scene.context, self.tmux());
        if self.wiring.is_none() {
            // A key that tmux does not know spoils only itself.
            wiring::wire(context, &self.launcher, &self.place.server).unwrap_or_else(on_fault);
            self.key = tmux.bound_key()?;
        }
        // Else another process could take the new rows for leftovers of the pane's last session.
        let turn = take_turn(&context.paths);
        self.band = PaneBand::start(&tmux, &self.place.pane)?;
        let Some(band) = &mut self.band else { return Ok(false) };
        let is_whole = band.push(update)?;
        drop(turn);
        if self.wiring.is_none() {
            wiring::arrange(context, &tmux)?;
            let foundations = tmux.foundations(&self.place.pane)?;
            self.wiring = Some(Wired { settings: wiring_settings(context), foundations });
        }
        if !std::mem::replace(&mut self.has_arrived, true) {
            self.arrive(context, scene.card.host).unwrap_or_else(on_fault);
        }
        Ok(is_whole)
    }

    /// Opens the side pane at a conversation's first subagent.
    fn meet_agents(&mut self, context: &Context, card: &Card) -> Result<()> {
        let is_first = card.attached
            && self.has_arrived
            && self.met_agents_of.replace(card.session_id.clone()).as_ref() != Some(&card.session_id);
        if is_first && context.settings.auto_open {
            side::open_by_itself(&context.paths, &self.launcher, &self.place)
        } else {
            Ok(())
        }
    }

    /// A session that was suspended gives its pane to a later one, and takes it back when that one ends.
    fn is_displaced(&mut self, context: &Context, card: &Card) -> bool {
        let Some(other) =
            PaneStateDir::of(&context.paths, &self.place).occupant().filter(|occupant| occupant.host != card.host)
        else {
            return false;
        };
        (self.band, self.wiring) = (None, None);
        if LiveSessionDir::of(&context.paths, other.host).is_taken() {
            return true;
        }
        self.occupant = None;
        // Without it the side pane lags, but the band need not.
        self.occupy(context, card).ok();
        false
    }

    /// Takes over the side pane that `pw attach` opened for the window's next session, or that the last one left.
    fn arrive(&self, context: &Context, host: u32) -> Result<()> {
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
            tmux.close_pane(side).and_then(|()| side::open(&context.paths, &self.launcher, &self.place, None))
        })
    }
}

fn wiring_settings(context: &Context) -> String {
    let settings = &context.settings;
    format!("{:?}", (&settings.key, settings.band_rows, settings.band_always, settings.ascii, context.lang))
}
