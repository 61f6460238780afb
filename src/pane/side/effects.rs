//! Carrying out what a key or a click of the side pane asked for.

use anyhow::{Error, Result};

use crate::control::commands::slash;
use crate::pane::watched::Watched;
use crate::store::live::InboxMessage;
use crate::store::settings;
use crate::view::tabs::Effect;

pub fn apply(watched: &mut Watched, effect: Effect) -> Result<()> {
    let paths = &watched.context.paths;
    match effect {
        Effect::Close => Ok(()),
        Effect::StopAgent(id) => {
            watched.live_dir().map_or(Ok(()), |live_dir| live_dir.post(InboxMessage::StopAgent(id)))
        }
        Effect::Compact(id) => slash::compact(&watched.context, watched.card_of(&id)?).map(drop),
        Effect::StartFresh(id) => slash::start_fresh(&watched.context, watched.card_of(&id)?).map(drop),
        Effect::Refuse(refusal) => Err(Error::msg(refusal)),
        Effect::Clear => watched.session_id().map_or(Ok(()), |id| slash::clear(paths, id)),
        Effect::KeepCache(keep) => settings::edit(paths, |file| file.set("keep_cache", keep)),
        Effect::Route(kind, route) => settings::edit(paths, |file| file.set_route(&kind, route)),
        Effect::Routes(routes) => settings::edit(paths, |file| file.set_routes(&routes)),
    }?;
    // The next key may be here before word of the change.
    watched.context.reload();
    Ok(())
}
