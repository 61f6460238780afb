//! Reads a Messages request: who sends it, and what it asks for.

use serde_json::Value;

use super::http::Exchange;
use super::script::Usage;

/// A request that the API received.
#[derive(Clone, Debug)]
pub struct Request {
    /// The script that answers it, or `COMPACTION`, `AFTER_COMPACTION`, `PING` or `SIDE`.
    pub script: String,
    pub session: String,
    /// The subagent's id, or `None` on the main thread.
    pub agent: Option<String>,
    pub model: String,
    pub effort: Option<String>,
    pub tools: Vec<String>,
    /// The `anthropic-beta` header.
    pub betas: String,
    /// The JSON as it was sent.
    pub body: String,
    /// What its reply is billed.
    pub usage: Usage,
}

impl Request {
    pub(super) fn new(exchange: &Exchange, body: &Value) -> Self {
        // A message in mid-conversation can change the effort that the request began with.
        let efforts = [body].into_iter().chain(items(&body["messages"]));
        let effort = efforts.filter_map(|holder| holder["output_config"]["effort"].as_str()).next_back();
        Self {
            script: String::new(),
            session: exchange.headers.get("x-claude-code-session-id").cloned().unwrap_or_default(),
            agent: exchange.headers.get("x-claude-code-agent-id").cloned(),
            model: body["model"].as_str().unwrap_or_default().to_owned(),
            effort: effort.map(str::to_owned),
            tools: items(&body["tools"]).iter().filter_map(|tool| tool["name"].as_str()).map(str::to_owned).collect(),
            betas: exchange.headers.get("anthropic-beta").cloned().unwrap_or_default(),
            body: exchange.body.clone(),
            usage: Usage::default(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect("only requests that parse are kept")
    }

    /// The text of the last user message, without JSON's escapes.
    pub fn prompt(&self) -> String {
        last_prompt(&self.json())
    }
}

/// `replies` counts the model's messages since the prompt or the summary.
pub(super) enum Purpose {
    Script { name: String, replies: usize },
    Compaction,
    AfterCompaction { replies: usize },
    Ping,
    Side,
}

impl Purpose {
    pub(super) fn of(body: &Value) -> Self {
        let prompt = last_prompt(body);
        if prompt.contains("Respond with TEXT ONLY") && prompt.contains("<summary>") {
            return Self::Compaction;
        }
        if prompt.contains("pw cache ping") {
            return Self::Ping;
        }
        // Requests for a title and the like quote the prompt, but offer no tools.
        if items(&body["tools"]).is_empty() {
            return Self::Side;
        }
        let mut replies = 0;
        for message in items(&body["messages"]).iter().rev() {
            if message["role"] == "assistant" {
                replies += 1;
            } else if message["role"] == "user" {
                for text in texts(message).into_iter().rev().filter(|text| !text.contains("<task-notification>")) {
                    if text.contains("This session is being continued from a previous conversation") {
                        return Self::AfterCompaction { replies };
                    }
                    if let Some(name) = script_name(text) {
                        return Self::Script { name, replies };
                    }
                }
            }
        }
        Self::Side
    }
}

fn script_name(text: &str) -> Option<String> {
    text.rmatch_indices("run:").find_map(|(at, marker)| {
        let in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        let name: String = text[at + marker.len()..].chars().take_while(|&c| in_name(c)).collect();
        (!name.is_empty() && !text[..at].ends_with(in_name)).then_some(name)
    })
}

fn last_prompt(body: &Value) -> String {
    let message = items(&body["messages"]).iter().rfind(|message| message["role"] == "user");
    message.map(texts).unwrap_or_default().join("\n")
}

fn texts(message: &Value) -> Vec<&str> {
    match &message["content"] {
        Value::String(text) => vec![text],
        blocks => items(blocks).iter().filter_map(|block| block["text"].as_str()).collect(),
    }
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
