//! What pw says of compacting and of starting fresh: why it will not, and how it went.

use crate::model::books::timeline::CompactionReason;
use crate::model::live::card::Card;
use crate::text::{Lang, excerpt, number};

const LONGEST_CAUSE: usize = 200;

/// Why this session cannot be compacted now.
pub fn refusal_to_compact(card: &Card, lang: Lang) -> Option<String> {
    let is_empty =
        card.context.is_none().then(|| tr!(lang, "no hay nada que compactar", "there is nothing to compact"));
    refusal(card, lang).or(is_empty)
}

/// Why it cannot start fresh now.
pub fn refusal_to_start_fresh(card: &Card, lang: Lang) -> Option<String> {
    let is_empty = card.context.is_none() && card.new_tokens == 0;
    let is_empty = is_empty.then(|| tr!(lang, "esta conversación ya es nueva", "this conversation is already fresh"));
    refusal(card, lang).or(is_empty)
}

fn refusal(card: &Card, lang: Lang) -> Option<String> {
    Some(if !card.interactive {
        tr!(lang, "solo vale en una sesión interactiva", "this only works in an interactive session")
    } else if !card.has_pw_command {
        tr!(
            lang,
            "esta sesión no tiene el plugin actual de pw: escribe /reload-plugins en ella",
            "this session lacks pw's current plugin: type /reload-plugins in it"
        )
    } else if card.is_compacting {
        tr!(lang, "hay una compactación en marcha: espera a que termine", "a compaction is running: wait for it to end")
    } else if card.running_agents > 0 {
        tr!(lang, "hay un agente en marcha: espera a que termine", "an agent is running: wait for it to end")
    } else if card.is_in_turn {
        tr!(lang, "hay un turno en marcha: espera a que termine", "a turn is running: wait for it to end")
    } else {
        return None;
    })
}

pub fn compacted_at_a_break(before: Option<u64>, lang: Lang) -> String {
    match before.map(|tokens| number(tokens, lang)) {
        Some(tokens) => {
            tr!(lang, "Compactado en un descanso, con {tokens} tokens.", "Compacted at a break, at {tokens} tokens.")
        }
        None => tr!(lang, "Compactado en un descanso.", "Compacted at a break."),
    }
}

/// `cause` is in Claude Code's words. With none, it was busy.
pub fn compaction_failed(reason: CompactionReason, cause: Option<&str>, lang: Lang) -> String {
    let cause = cause_in_brief(cause, lang);
    if reason == CompactionReason::ByHand {
        return tr!(lang, "No se pudo compactar ({cause}).", "Could not compact ({cause}).");
    }
    tr!(
        lang,
        "No se pudo compactar ({cause}). La conversación sigue igual, y pw no lo intentará de nuevo en esta pausa.",
        "Could not compact ({cause}). The conversation is as it was, and pw will not try again in this pause."
    )
}

pub fn started_fresh(left: &str, lang: Lang) -> String {
    tr!(
        lang,
        "Conversación nueva: tu próximo mensaje llevará una nota de la anterior. Para volver a ella: /resume {left}",
        "A fresh conversation: your next prompt will carry a note from the last one. To go back to it: /resume {left}"
    )
}

pub fn fresh_start_failed(cause: Option<&str>, lang: Lang) -> String {
    let cause = cause_in_brief(cause, lang);
    tr!(
        lang,
        "No se pudo empezar de nuevo ({cause}). La conversación sigue igual.",
        "Could not start fresh ({cause}). The conversation is as it was."
    )
}

fn cause_in_brief(cause: Option<&str>, lang: Lang) -> String {
    match cause {
        Some(cause) => excerpt(cause.trim_end_matches('.'), LONGEST_CAUSE),
        None => tr!(lang, "Claude Code estaba ocupado", "Claude Code was busy"),
    }
}
