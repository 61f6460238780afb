//! Going to another session.

use anyhow::{Context as _, Result};

use crate::model::live::card::{Card, PaneRef};
use crate::store::live;
use crate::store::paths::Paths;
use crate::tmux::Tmux;

pub fn to(card: &Card, client: Option<&str>) -> Result<()> {
    let (tmux, place) = reachable(card).with_context(|| {
        say!("esa sesión no está en este servidor de tmux", "that session is not in this tmux server")
    })?;
    tmux.jump(client, &place.pane)
}

/// Goes to the session that has waited longest, else to one that finished unseen. `from` is passed over if
/// there is another.
pub fn to_next(paths: &Paths, from: &str, client: Option<&str>) -> Result<()> {
    let cards = live::cards(paths);
    let wanting = cards.iter().filter(|card| card.wants_the_user()).filter_map(reachable);
    let (tmux, place) = wanting
        .min_by_key(|(_, place)| place.pane == from)
        .with_context(|| say!("ninguna sesión espera", "no session is waiting"))?;
    tmux.jump(client, &place.pane)
}

fn reachable(card: &Card) -> Option<(Tmux, &PaneRef)> {
    Tmux::from_env().zip(card.place.as_ref()).filter(|(tmux, place)| tmux.is(&place.server))
}
