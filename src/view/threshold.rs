//! The threshold in words: what it is, and why a session compacts elsewhere if it does.

use crate::model::live::card::Card;
use crate::model::settings::threshold::{self, OFF};
use crate::text::{Lang, number};

/// Rounding for `CLAUDE_AUTOCOMPACT_PCT_OVERRIDE` moves the point by less than this.
const SAME_POINT: u64 = 100;

pub fn explain(tokens: u64, card: Option<&Card>, lang: Lang) -> String {
    let figure = number(tokens, lang);
    let headline = match tokens {
        OFF => tr!(lang, "Umbral: lo decide Claude Code.", "Threshold: left to Claude Code."),
        _ => tr!(lang, "Umbral: {figure} tokens.", "Threshold: {figure} tokens."),
    };
    let reason = card.and_then(|card| reason(tokens, card, lang));
    let precedence = (tokens != OFF).then(|| tr!(lang, "Manda sobre /autocompact.", "It overrides /autocompact."));
    let warning = card.filter(|card| compacts_at_once(tokens, card)).and_then(|card| card.context).map(|context| {
        tr!(
            lang,
            "El contexto ya es de {}: la próxima petición compactará.",
            "The context is already {}: the next request will compact.",
            number(context, lang)
        )
    });
    let note = reason.or(precedence.filter(|_| warning.is_none()));
    [Some(headline), warning, note].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The same, for whoever asks what it is, or should be.
pub fn explain_with_advice(tokens: u64, card: Option<&Card>, lang: Lang) -> String {
    let advice = lang.pick("`pw advise` calcula cuál te conviene.", "`pw advise` works out which suits you.");
    format!("{} {advice}", explain(tokens, card, lang))
}

fn compacts_at_once(tokens: u64, card: &Card) -> bool {
    let point =
        card.window.map_or(Some(tokens), |window| threshold::expected_point(tokens, window, card.override_percent));
    let applies = tokens != OFF && !card.read_only && (card.compacts_at.is_some() || card.window.is_none());
    applies && point.is_some_and(|point| card.context >= Some(point))
}

fn reason(tokens: u64, card: &Card, lang: Lang) -> Option<String> {
    if card.read_only {
        return Some(tr!(
            lang,
            "Esta sesión no tiene el plugin, así que no lo aplica: usa /reload-plugins en ella.",
            "This session lacks the plugin, so it does not apply it: run /reload-plugins there."
        ));
    }
    let window = card.window?;
    if card.compacts_at.is_none() {
        return Some(tr!(
            lang,
            "Esta sesión tiene la compactación automática apagada.",
            "Auto-compaction is off in this session."
        ));
    }
    let point =
        threshold::expected_point(tokens, window, card.override_percent).filter(|point| point + SAME_POINT < tokens)?;
    let cause = match card.override_percent {
        Some(percent) if !threshold::is_capped_by_window(point, window) => {
            tr!(lang, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE vale {percent}", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE is {percent}")
        }
        _ => tr!(lang, "la ventana del modelo es de {}", "the model's window is {}", number(window, lang)),
    };
    Some(tr!(
        lang,
        "Esta sesión compacta en {}: {cause}.",
        "This session compacts at {}: {cause}.",
        number(point, lang)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_under_the_context_warns_of_the_compaction() {
        let card =
            Card { context: Some(560_000), window: Some(1_000_000), compacts_at: Some(650_000), ..Card::default() };
        assert_eq!(
            explain(300_000, Some(&card), Lang::En),
            "Threshold: 300,000 tokens. The context is already 560,000: the next request will compact."
        );
        let unaffected = [
            (600_000, card.clone()),
            (OFF, card.clone()),
            (300_000, Card { read_only: true, ..card.clone() }),
            (300_000, Card { compacts_at: None, ..card.clone() }),
        ];
        assert!(
            unaffected.iter().all(|(tokens, card)| !explain(*tokens, Some(card), Lang::En).contains("next request"))
        );
    }

    #[test]
    fn a_point_below_the_threshold_is_given_with_its_cause() {
        let card = |window, override_percent| Card {
            window: Some(window),
            compacts_at: Some(1),
            override_percent,
            ..Card::default()
        };
        let said = |tokens, card: Card| explain(tokens, Some(&card), Lang::En);
        assert_eq!(said(650_000, card(1_000_000, Some(70.0))), "Threshold: 650,000 tokens. It overrides /autocompact.");
        assert!(said(650_000, card(200_000, None)).ends_with("compacts at 167,000: the model's window is 200,000."));
        assert!(
            said(900_000, card(1_000_000, Some(70.0))).ends_with("at 686,000: CLAUDE_AUTOCOMPACT_PCT_OVERRIDE is 70.")
        );
        assert!(said(650_000, Card { compacts_at: None, ..card(200_000, None) }).ends_with("is off in this session."));
        assert_eq!(said(0, card(200_000, None)), "Threshold: left to Claude Code.");
    }
}
