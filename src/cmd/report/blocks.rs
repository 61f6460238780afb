//! The flags that only `pw report blocks` takes, as ccusage names them.

use anyhow::{Context, Result};

use crate::model::report::blocks::{BlockOptions, TokenLimit};
use crate::model::settings::threshold;
use crate::model::{HOUR, Millis};
use crate::text::fold;

const USUAL_HOURS: f64 = 5.0;
const MOST_HOURS: f64 = 24.0 * 366.0;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = say!("Solo con bloques", "Only with blocks"))]
pub struct BlockArgs {
    #[arg(short, long, help = say!("Solo el bloque en curso", "Only the active block"))]
    pub active: bool,

    #[arg(short, long, help = say!("Solo los últimos tres días", "Only the last three days"))]
    recent: bool,

    #[arg(short, long, value_name = "N|max", help = say!(
        "Compara cada bloque con estos tokens, o con el mayor", "Compare each block with this many tokens, or with the largest"
    ))]
    token_limit: Option<String>,

    #[arg(short = 'n', long, value_name = say!("HORAS", "HOURS"), help = say!(
        "Lo que dura un bloque. Si no se indica, 5", "The length of a block. The default is 5"
    ))]
    session_length: Option<String>,
}

impl BlockArgs {
    pub fn options(&self) -> Result<BlockOptions> {
        let hours = self.session_length.as_deref().map_or(Ok(USUAL_HOURS), hours)?;
        let limit = self.token_limit.as_deref().map(limit).transpose()?;
        Ok(BlockOptions {
            length: (hours * HOUR as f64) as Millis,
            only_active: self.active,
            only_recent: self.recent,
            limit,
        })
    }
}

fn hours(typed: &str) -> Result<f64> {
    let hours = fold(typed).trim_end_matches('h').trim().replace(',', ".").parse().ok();
    hours.filter(|hours| *hours > 0.0 && *hours <= MOST_HOURS).with_context(|| {
        say!(
            "--session-length: «{typed}» no vale; escribe unas horas, como 5 o 2,5, hasta un año",
            "--session-length: \"{typed}\" is not valid; write a number of hours, such as 5 or 2.5, up to a year"
        )
    })
}

fn limit(typed: &str) -> Result<TokenLimit> {
    let word = fold(typed);
    let tokens = || threshold::tokens(&word).filter(|tokens| *tokens > 0).map(TokenLimit::Tokens);
    (word == "max").then_some(TokenLimit::Largest).or_else(tokens).with_context(|| {
        say!(
            "--token-limit: «{typed}» no vale; escribe unos tokens, como 500000 o 20M, o max",
            "--token-limit: \"{typed}\" is not valid; write a number of tokens, such as 500000 or 20M, or max"
        )
    })
}
