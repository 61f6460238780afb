//! The names of what fills a context.

use super::Source;
use crate::text::{Lang, one_line};

impl Source {
    /// As JSON has it. A tool goes by its own name.
    pub fn key(&self) -> &str {
        match self {
            Self::Start => "start",
            Self::Prompts => "prompts",
            Self::Replies => "replies",
            Self::Reminders => "reminders",
            Self::Tool(name) => name,
            Self::Unknown => "unknown",
        }
    }

    pub fn name(&self, lang: Lang) -> String {
        match self {
            Self::Start => tr!(lang, "Al empezar", "At the start"),
            Self::Prompts => tr!(lang, "Tus mensajes", "Your prompts"),
            Self::Replies => tr!(lang, "Respuestas", "Replies"),
            Self::Reminders => tr!(lang, "Avisos y adjuntos", "Reminders, attachments"),
            Self::Tool(name) => one_line(name),
            Self::Unknown => tr!(lang, "Sin explicar", "Unexplained"),
        }
    }
}
