//! Carrying out `/tokens-compact`, and the keys and the drag that do the same.

use anyhow::{Error, Result};

use crate::model::live::card::Card;
use crate::model::settings::threshold;
use crate::store::context::Context;
use crate::store::settings;
use crate::view::threshold::{explain, explain_with_advice};

/// Sets the threshold if one was typed, and says what it is. `card` is the session for which it is asked.
pub fn run(context: &Context, typed: &str, card: Option<&Card>) -> Result<String> {
    if typed.trim().is_empty() {
        return Ok(explain_with_advice(context.settings.threshold, card, context.lang));
    }
    let tokens = threshold::parse(typed).map_err(Error::msg)?;
    change(context, card, |_| tokens)
}

/// Moves it by a step. Where it is left to Claude Code, from where that compacts.
pub fn nudge(context: &Context, card: Option<&Card>, is_up: bool) -> Result<String> {
    let step = threshold::KEY_STEP as i64 * if is_up { 1 } else { -1 };
    let when_off = card.and_then(|card| card.compacts_at).unwrap_or(threshold::SHIPPED);
    change(context, card, |now| threshold::moved(if now == threshold::OFF { when_off } else { now }, step))
}

pub fn change(context: &Context, card: Option<&Card>, to: impl FnOnce(u64) -> u64) -> Result<String> {
    let tokens = settings::edit(&context.paths, |file| {
        let tokens = to(file.current.threshold);
        file.set("threshold", tokens as i64);
        tokens
    })?;
    Ok(explain(tokens, card, context.lang))
}
