//! The names of what fills a context.

use super::{OutputPart, Source};
use crate::text::{Lang, one_line, short_number};

impl Source {
    /// Screens show the parts of replies apart, and JSON and CSV as one row.
    pub fn is_of_replies(&self) -> bool {
        matches!(self, Self::Replies | Self::Output(_))
    }

    /// As JSON has it. A tool goes by its own name.
    pub fn key(&self) -> &str {
        match self {
            Self::Start => "start",
            Self::Prompts => "prompts",
            Self::Replies | Self::Output(_) => "replies",
            Self::Reminders => "reminders",
            Self::Tool(name) => name,
            Self::Unknown => "unknown",
        }
    }

    /// One piece of the starting context, from Claude Code's id for it and its estimate: `tools ≈15k`.
    pub fn piece_of_start(id: &str, tokens: u64, lang: Lang) -> String {
        format!("{} ≈{}", start_name(id, lang), short_number(tokens, lang))
    }

    pub fn name(&self, lang: Lang) -> String {
        match self {
            Self::Start => tr!(lang, "Al empezar", "At the start"),
            Self::Prompts => tr!(lang, "Tus mensajes", "Your prompts"),
            Self::Replies => tr!(lang, "Respuestas", "Replies"),
            Self::Output(OutputPart::Thinking) => tr!(lang, "Respuestas: razonamiento", "Replies: thinking"),
            Self::Output(OutputPart::Text) => tr!(lang, "Respuestas: texto", "Replies: text"),
            Self::Output(OutputPart::ToolInputs) => tr!(lang, "Respuestas: llamadas", "Replies: tool inputs"),
            Self::Reminders => tr!(lang, "Avisos y adjuntos", "Reminders, attachments"),
            Self::Tool(name) => one_line(name),
            Self::Unknown => tr!(lang, "Sin explicar", "Unexplained"),
        }
    }
}

fn start_name(id: &str, lang: Lang) -> String {
    let (es, en) = match id {
        "system_prompt" => ("instrucciones", "system prompt"),
        "system_tools" => ("herramientas", "tools"),
        "mcp_tools" => ("MCP", "MCP"),
        "mcp_instructions" => ("notas de MCP", "MCP notes"),
        "custom_agents" => ("agentes", "agents"),
        "memory_files" => ("CLAUDE.md", "CLAUDE.md"),
        _ => return one_line(&id.replace('_', " ")),
    };
    lang.pick(es, en).to_owned()
}
