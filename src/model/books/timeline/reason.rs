//! Why a request missed the cache, and what can be done about it.

use serde::{Deserialize, Serialize};

use crate::text::Lang;

/// The kind of change that lost the cache, as the API or Claude Code tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Expired,
    Model,
    Effort,
    Tools,
    System,
    Messages,
    Other,
    Unknown,
}

/// What brought that change about, as exactly as the record shows. Screens name this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Expired,
    Model,
    Effort,
    Upgrade,
    FastMode,
    Rewind,
    Microcompaction,
    ToolLoaded,
    Resume,
    /// The context is smaller than it was, so something was taken out of it.
    Shrunk,
    // For the rest, only the cause is known.
    Tools,
    System,
    Messages,
    Other,
    Unknown,
}

impl Reason {
    /// The first of the things that `happened` that can have brought about the cause that was told.
    pub(super) fn choose(happened: impl IntoIterator<Item = Self>, told: Option<Cause>) -> (Cause, Self) {
        let mut happened = happened.into_iter();
        match told.filter(|cause| *cause != Cause::Unknown) {
            Some(cause) => {
                (cause, happened.find(|reason| reason.can_bring(cause)).unwrap_or(Self::no_more_than(cause)))
            }
            None => {
                let reason = happened.next().unwrap_or(Self::Unknown);
                (reason.usual_cause(), reason)
            }
        }
    }

    fn no_more_than(cause: Cause) -> Self {
        match cause {
            Cause::Expired => Self::Expired,
            Cause::Model => Self::Model,
            Cause::Effort => Self::Effort,
            Cause::Tools => Self::Tools,
            Cause::System => Self::System,
            Cause::Messages => Self::Messages,
            Cause::Other => Self::Other,
            Cause::Unknown => Self::Unknown,
        }
    }

    fn usual_cause(self) -> Cause {
        match self {
            Self::Expired => Cause::Expired,
            Self::Model => Cause::Model,
            Self::Effort => Cause::Effort,
            Self::ToolLoaded | Self::Tools => Cause::Tools,
            Self::System => Cause::System,
            Self::Rewind | Self::Microcompaction | Self::Shrunk | Self::Messages => Cause::Messages,
            Self::Upgrade | Self::FastMode | Self::Resume | Self::Other => Cause::Other,
            Self::Unknown => Cause::Unknown,
        }
    }

    fn can_bring(self, cause: Cause) -> bool {
        match self {
            // A new process builds the whole request anew.
            Self::Upgrade | Self::Resume => {
                matches!(cause, Cause::Tools | Cause::System | Cause::Messages | Cause::Other)
            }
            _ => self.usual_cause() == cause,
        }
    }

    pub fn name(self, lang: Lang) -> &'static str {
        let (es, en) = match self {
            Self::Expired => ("caché caducada", "cache expired"),
            Self::Model => ("cambio de modelo", "model changed"),
            Self::Effort => ("cambio de esfuerzo", "effort changed"),
            Self::Upgrade => ("reanudada con otra versión", "resumed in another version"),
            Self::FastMode => ("cambio de modo rápido", "fast mode switched"),
            Self::Rewind => ("vuelta atrás", "rewind"),
            Self::Microcompaction => ("microcompactación", "microcompaction"),
            Self::ToolLoaded => ("herramienta cargada", "tool loaded"),
            Self::Resume => ("conversación reanudada", "conversation resumed"),
            Self::Shrunk => ("contexto recortado", "context trimmed"),
            Self::Tools => ("cambio de herramientas", "tools changed"),
            Self::System => ("cambio de instrucciones", "system prompt changed"),
            Self::Messages => ("cambio en mensajes anteriores", "earlier messages changed"),
            Self::Other => ("otro cambio", "another change"),
            Self::Unknown => ("causa desconocida", "cause unknown"),
        };
        lang.pick(es, en)
    }

    /// How to avoid it. A remedy that has costs of its own pays only for some users, so those are left to the replay.
    pub fn remedy(self, lang: Lang) -> &'static str {
        let (es, en) = match self {
            Self::Expired => (
                "La pausa duró más que la caché; pw advise calcula si compensa evitarlo, y cómo",
                "The pause outlasted the cache; pw advise works out whether avoiding that pays, and how",
            ),
            Self::Model => (
                "Cambia de modelo al empezar o justo después de compactar",
                "Switch model at the start, or just after a compaction",
            ),
            Self::Effort => (
                "Cambia el esfuerzo al empezar o justo después de compactar",
                "Change the effort at the start, or just after a compaction",
            ),
            Self::Upgrade => (
                "Termina una conversación larga antes de pasar a otra versión de Claude Code",
                "Finish a long conversation before you move to another version of Claude Code",
            ),
            Self::FastMode => (
                "Cambia de modo al empezar o justo después de compactar",
                "Switch it at the start, or just after a compaction",
            ),
            Self::Rewind => (
                "La caché ya no tenía el punto al que volviste; es el precio de deshacer",
                "The cache no longer held the point that you went back to; that is the price of undoing",
            ),
            Self::Microcompaction => (
                "Claude Code vació resultados antiguos por su cuenta; a cambio, el contexto es menor",
                "Claude Code emptied old results by itself; in return, the context is smaller",
            ),
            Self::ToolLoaded => (
                "Se cargó con ToolSearch; pw advise calcula si compensa tenerla desde el principio",
                "ToolSearch loaded it; pw advise works out whether having it from the start pays",
            ),
            Self::Resume => (
                "Al reanudar, Claude Code rehace la petición; no lo cierres si vas a seguir enseguida",
                "A resume builds the request anew; leave Claude Code open if you will go on soon",
            ),
            Self::Shrunk => (
                "Claude Code quitó algo anterior por su cuenta; a cambio, el contexto es menor",
                "Claude Code took something earlier out by itself; in return, the context is smaller",
            ),
            Self::Tools => (
                "No consta cuál; si conectaste un servidor MCP o un plugin, hazlo antes de empezar",
                "Which is not on record; if you connected an MCP server or a plugin, do so before you start",
            ),
            Self::System => (
                "No consta qué cambió; si fue un ajuste tuyo, cámbialo entre conversaciones",
                "What changed is not on record; if it was a setting of yours, change it between conversations",
            ),
            Self::Messages => (
                "Claude Code los reescribió, y no consta por qué",
                "Claude Code rewrote them, and why is not on record",
            ),
            Self::Other => (
                "Cambió una opción de la petición; si fue un ajuste tuyo, cámbialo entre conversaciones",
                "An option of the request changed; if it was a setting of yours, change it between conversations",
            ),
            Self::Unknown => ("Nada en el historial lo explica", "Nothing on record explains it"),
        };
        lang.pick(es, en)
    }
}
