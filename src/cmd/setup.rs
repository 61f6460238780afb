//! `pw setup`

use anyhow::Result;

use super::{advise, print, warn, warn_of_faults};
use crate::control::screen::wiring;
use crate::control::setup::install::{self, Standing};
use crate::model::settings::threshold::OFF;
use crate::store::context::Context;
use crate::store::shared;
use crate::text::number;
use crate::tmux::{self, Launcher, Tmux};

pub fn run(context: &Context) -> Result<()> {
    let launcher = Launcher::from_env();
    if !ensure(context, &launcher)? {
        print(&say!("El plugin ya está al día: nada cambia.", "The plugin is up to date: nothing changed."))?;
        print(&threshold(context))?;
    }
    shared::introduce(&context.paths);
    if let Err(error) = tmux::check_version() {
        warn(&format!("{error:#}"));
    }
    // Their keys may name a pw that has moved. A server that has ended needs nothing.
    for server in
        shared::servers(&context.paths).value.iter().filter(|server| Tmux::of(server).is_wired().unwrap_or(false))
    {
        wiring::wire(context, &launcher, server)?;
    }
    warn_of_faults(context);
    advise::first_line(context).iter().try_for_each(|line| print(line))
}

/// Installs or updates the plugin, and if that changed anything, tells the user. Says whether it did.
pub fn ensure(context: &Context, launcher: &Launcher) -> Result<bool> {
    let before = install::install(&context.paths, &launcher.program)?;
    before.rivals.iter().for_each(|rival| warn(&install::clash(rival)));
    let change = match before.standing {
        Standing::Current => return Ok(false),
        Standing::Missing => say!("Plugin instalado en Claude Code.", "Installed the plugin in Claude Code."),
        Standing::Stale => say!("Plugin actualizado.", "Updated the plugin."),
        Standing::Disabled => say!("Plugin activado de nuevo.", "Enabled the plugin again."),
    };
    print(&say!(
        "{change} En una sesión ya abierta, escribe /reload-plugins.",
        "{change} In a session that is already open, type /reload-plugins."
    ))?;
    print(&threshold(context))?;
    gitignore_warning(context).iter().try_for_each(|warning| print(warning))?;
    Ok(true)
}

pub fn gitignore_warning(context: &Context) -> Option<String> {
    (context.settings.summaries || context.settings.history).then(|| {
        say!(
            "Resúmenes e históricos llevan tus palabras: pw crea .claude/resumenes/ y .claude/historial/ con un .gitignore.",
            "Summaries and histories hold your words: pw makes .claude/resumenes/ and .claude/historial/ with a .gitignore."
        )
    })
}

fn threshold(context: &Context) -> String {
    match context.settings.threshold {
        OFF => say!("Dónde se compacta lo decide Claude Code.", "Where sessions compact is left to Claude Code."),
        tokens => say!(
            "Las sesiones compactan en {} tokens, por encima de /autocompact. `pw tokens-compact 0` se lo deja a Claude Code.",
            "Sessions compact at {} tokens, which overrides /autocompact. `pw tokens-compact 0` leaves it to Claude Code.",
            number(tokens, context.lang)
        ),
    }
}
