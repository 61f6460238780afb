//! `pw route`

use anyhow::{Error, Result, ensure};

use super::{print_lines, warn, warn_of_faults};
use crate::model::saving::policy::Policy;
use crate::model::settings::routes::{REST, Route, Routes, is_same_type};
use crate::os::system::now;
use crate::records::conversation::Conversation;
use crate::store::context::Context;
use crate::store::{live, settings, shared};
use crate::text::{fold, one_line};
use crate::view::routes::table;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = say!("TIPO", "TYPE"), help = say!(
        "Un tipo de agente, o '*' para los demás", "An agent type, or '*' for the rest"
    ))]
    kind: Option<String>,

    #[arg(value_name = say!("MODELO", "MODEL"), help = "inherit, haiku, sonnet, opus, fable")]
    model: Option<String>,

    #[arg(value_name = say!("ESFUERZO", "EFFORT"), help = say!(
        "inherit (si no se indica), low, medium, high, xhigh, max", "inherit (the default), low, medium, high, xhigh, max"
    ))]
    effort: Option<String>,

    #[arg(long, requires = "kind", conflicts_with = "model", help = say!(
        "Quita la fila del tipo, que pasa a seguir a '*'", "Remove the type's row, so that it follows '*'"
    ))]
    unset: bool,

    #[arg(long, conflicts_with_all = ["kind", "reset"], help = say!("Pone la tabla recomendada", "Set the recommended table"))]
    recommended: bool,

    #[arg(long, conflicts_with = "kind", help = say!("Vacía la tabla: todo hereda", "Empty the table: all inherit"))]
    reset: bool,
}

pub fn run(mut context: Context, args: &Args) -> Result<()> {
    let paths = context.paths.clone();
    let conversations = live::cards(&paths).into_iter().map(|card| Conversation::open(&paths, &card.session_id, None));
    let offered: Vec<String> = conversations.flat_map(|conversation| conversation.session.agent_types).collect();
    let known = context.settings.routes.types(&offered);
    let kind = args.kind.as_deref().map(|typed| spelled(typed, &known)).transpose()?;
    match &kind {
        Some(kind) if args.unset => settings::edit(&paths, |file| file.set_route(kind, None))?,
        Some(kind) if args.model.is_some() => {
            let route = Route::parse(args.model.as_deref(), args.effort.as_deref()).map_err(Error::msg)?;
            settings::edit(&paths, |file| file.set_route(kind, Some(route)))?;
            if !known.contains(kind) {
                warn(&say!(
                    "ninguna sesión en marcha ofrece el tipo «{kind}»; su fila valdrá cuando exista",
                    "no live session offers the type \"{kind}\"; its row will apply once one does"
                ));
            }
        }
        None if args.recommended => settings::edit(&paths, |file| file.set_routes(&Routes::recommended()))?,
        None if args.reset => settings::edit(&paths, |file| file.set_routes(&Routes::default()))?,
        _ => {}
    }
    context.reload();
    let routes = &context.settings.routes;
    let is_one_asked = args.model.is_none() && !args.unset;
    let types = kind.filter(|_| is_one_asked).map_or_else(|| routes.types(&offered), |kind| vec![kind]);
    let limits = shared::limits(&paths, &paths.account()).value;
    print_lines(&table(routes, &Policy::at(&context.settings, &limits, now()), &types, context.lang))?;
    warn_of_faults(&context);
    Ok(())
}

/// A type as Claude Code spells it, if it is known.
fn spelled(typed: &str, known: &[String]) -> Result<String> {
    let folded = fold(typed);
    ensure!(!folded.is_empty(), say!("falta el tipo de agente", "the agent type is missing"));
    if matches!(folded.as_str(), "los demas" | "demas" | "the rest" | "rest") {
        return Ok(REST.to_owned());
    }
    Ok(known.iter().find(|kind| is_same_type(kind, typed)).cloned().unwrap_or_else(|| one_line(typed)))
}
