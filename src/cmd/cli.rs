//! The commands, as `pw --help`, the manual page and the completions list them.

use clap::{Parser, Subcommand};
use clap_complete::Shell;

use super::{
    advise, attach, band, bridge, budget, demo, limit, report, resume, route, sessions, show, slash, tmux,
    tokens_compact, uninstall,
};

#[derive(Parser)]
#[command(
    name = "pw",
    version,
    about = say!(
        "Abarata Claude Code, demuestra el ahorro y explica su límite, en tmux",
        "Spend less on Claude Code, prove it, and see what used its limit, in tmux"
    ),
    after_help = say!(
        "Míralo con `pw demo` y empieza con `pw attach`. En tmux, el prefijo y luego `a` y `?` listan las teclas.",
        "See it with `pw demo` and start with `pw attach`. In tmux, the prefix, then `a` and `?`, lists the keys."
    )
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

// Each run builds only its own command's flags. To see the others', call `clap::Command::build`.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    #[command(about = say!(
        "Enseña pw en un minuto, con una sesión de guion; no necesita Claude Code",
        "See pw in a minute, on a scripted session; needs no Claude Code"
    ))]
    Demo(demo::Args),

    #[command(about = say!(
        "Pone banda, teclas y panel en esta ventana; fuera de tmux, abre Claude Code con ellos",
        "Give this window the band, keys and pane; outside tmux, start Claude Code with them"
    ))]
    Attach(attach::Args),

    #[command(visible_alias = "agents", about = say!(
        "Lo mismo que /pw en Claude Code: abre el panel, compacta o pone un tope",
        "The same as /pw in Claude Code: open the pane, compact or set a cap"
    ))]
    Agentes(slash::Args),

    #[command(about = say!(
        "Repasa tu último mes con otros ajustes y dice cuáles cambiar",
        "Replay your last month under other settings, and say which to change"
    ))]
    Advise(advise::Args),

    #[command(about = say!(
        "Dice qué ha consumido el límite del plan, punto por punto",
        "Say what used up the plan's limit, point by point"
    ))]
    Limit(limit::Args),

    #[command(about = say!("Muestra o fija dónde se compacta", "Show or set where sessions compact"))]
    TokensCompact(tokens_compact::Args),

    #[command(about = say!(
        "Muestra o cambia el modelo y el esfuerzo de cada tipo de agente",
        "Show or change each agent type's model and effort"
    ))]
    Route(route::Args),

    #[command(about = say!(
        "Muestra o fija el ahorro cerca de un límite y los topes de gasto",
        "Show or set economy near a limit, and caps on spending"
    ))]
    Budget(budget::Args),

    #[command(about = say!(
        "Lista las sesiones en marcha, primero las que te esperan",
        "List the live sessions, those that wait for you first"
    ))]
    Sessions(sessions::Args),

    #[command(about = say!(
        "Busca una conversación pasada y la reanuda",
        "Find a past conversation and resume it"
    ))]
    Resume(resume::Args),

    #[command(about = say!("Escribe el histórico de una sesión", "Print a session's history"))]
    Show(show::Args),

    #[command(about = say!(
        "Tokens y coste de todas las sesiones, en tablas o en una página",
        "Tokens and cost of all sessions, as tables or as a page"
    ))]
    Report(Box<report::Args>),

    #[command(about = say!(
        "Escribe la banda, para una línea de estado propia",
        "Print the band, for a status line of your own"
    ))]
    Band(band::Args),

    #[command(about = say!("Instala o actualiza el plugin de Claude Code", "Install or update the Claude Code plugin"))]
    Setup,

    #[command(about = say!("Quita pw de Claude Code y de tmux", "Take pw out of Claude Code and tmux"))]
    Uninstall(uninstall::Args),

    #[command(about = say!(
        "Revisa la instalación y dice cómo arreglarla",
        "Check the installation and say how to mend it"
    ))]
    Doctor,

    #[command(about = say!("Escribe el completado para un shell", "Print a shell's completions"))]
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },

    #[command(about = say!("Escribe la página de manual", "Print the manual page"))]
    Man,

    #[command(hide = true)]
    Bridge(bridge::Args),

    #[command(hide = true)]
    Pane { owner: String },

    #[command(hide = true)]
    Tmux(tmux::Args),
}
