//! One transcript, in the shape that Claude Code 2.1.358 writes.

use chrono::{DateTime, SecondsFormat};

use super::dice::Dice;
use super::truth::{Tokens, Truth};

const FRESH_CONTEXT: u64 = 18_000;
const FULL_CONTEXT: u64 = 400_000;
const TOOLS: [&str; 8] = ["Bash", "Bash", "Bash", "Read", "Read", "Edit", "Grep", "mcp__tracker__search"];

pub struct Agent {
    pub id: String,
    pub kind: &'static str,
}

pub struct Thread {
    pub session: String,
    pub cwd: String,
    pub now: i64,
    pub text: String,
    /// A gateway gives every reply this id, and no request id.
    pub gateway_id: Option<&'static str>,
    model: &'static str,
    agent: Option<Agent>,
    context: u64,
    /// The uuid of the last line, as JSON.
    parent: String,
}

impl Thread {
    pub fn new(session: String, cwd: String, model: &'static str, now: i64, agent: Option<Agent>) -> Self {
        Self {
            session,
            cwd,
            now,
            text: String::new(),
            gateway_id: None,
            model,
            agent,
            context: FRESH_CONTEXT,
            parent: "null".into(),
        }
    }

    /// A conversation that starts with a copy of this one.
    pub fn fork(self, session: String) -> Self {
        let parent = &self.session;
        let copied = format!(r#""sessionId":"{session}","forkedFrom":{{"sessionId":"{parent}"}}"#);
        Self { text: self.text.replace(&format!(r#""sessionId":"{parent}""#), &copied), session, ..self }
    }

    pub fn work(&mut self, requests: u64, dice: &mut Dice, truth: &mut Truth) {
        for request in 0..requests {
            if request == 0 || (self.agent.is_none() && dice.one_in(12)) {
                self.now += dice.skewed(5_000, 3_000_000) as i64;
                let prompt = dice.text(30, 1_000);
                self.line("user", &format!(r#""message":{{"role":"user","content":"{prompt}"}}"#), dice);
            }
            if dice.one_in(200) {
                self.error(dice);
            }
            let call = self.reply(dice, truth);
            self.tool_result(call, dice);
            if self.context > FULL_CONTEXT {
                let sizes = format!(r#"{{"trigger":"auto","preTokens":{},"postTokens":9000}}"#, self.context);
                self.line("system", &format!(r#""subtype":"compact_boundary","compactMetadata":{sizes}"#), dice);
                self.context = FRESH_CONTEXT;
            }
        }
    }

    /// An agent's result quotes usage that its own transcript already has.
    pub fn hear_from(&mut self, agent: &Self, dice: &mut Dice) {
        let (answer, usage) = (dice.text(200, 4_000), agent.usage([4, 300, 900, agent.context]));
        let message = format!(r#"{{"role":"user","content":[{{"type":"tool_result","content":"{answer}"}}]}}"#);
        self.now = self.now.max(agent.now);
        let body = format!(r#""message":{message},"toolUseResult":{{"status":"completed","usage":{usage}}}"#);
        self.line("user", &body, dice);
    }

    /// A line for each content block. In half of the replies, only the last has the final output count.
    /// Returns the number in its call's id.
    fn reply(&mut self, dice: &mut Dice, truth: &mut Truth) -> u64 {
        let tokens = [1 + dice.below(9), dice.skewed(40, 4_000), dice.skewed(100, 8_000), self.context];
        let (id, is_streamed) = (dice.roll(), dice.one_in(2));
        let mut blocks = Vec::new();
        if dice.one_in(3) {
            let signature = dice.uuid().repeat(12);
            blocks.push(format!(r#"{{"type":"thinking","thinking":"","signature":"{signature}"}}"#));
        }
        if dice.one_in(2) {
            blocks.push(format!(r#"{{"type":"text","text":"{}"}}"#, dice.text(40, 1_500)));
        }
        let (command, tool) = (dice.text(40, 3_000), TOOLS[id as usize % TOOLS.len()]);
        blocks.push(format!(
            r#"{{"type":"tool_use","id":"toolu_{id}","name":"{tool}","input":{{"command":"{command}"}}}}"#
        ));

        self.now += dice.skewed(1_000, 40_000) as i64;
        let (message_id, request_id) = match self.gateway_id {
            Some(id) => (id.to_owned(), String::new()),
            None => (format!("msg_01Xy{id:016x}Qz"), format!(r#""requestId":"req_{id}","#)),
        };
        for (index, block) in blocks.iter().enumerate() {
            let output = if is_streamed && index + 1 < blocks.len() { 2 } else { tokens[1] };
            let (model, usage) = (self.model, self.usage([tokens[0], output, tokens[2], tokens[3]]));
            let body = format!(
                r#""message":{{"id":"{message_id}","type":"message","role":"assistant","model":"{model}","content":[{block}],"stop_reason":"tool_use","usage":{usage},"stop_details":null}},"apiBlockIndex":{index},{request_id}"requestedModel":"{model}","effort":"medium""#
            );
            self.line("assistant", &body, dice);
        }
        let agent_type = self.agent.as_ref().map_or("(main)", |agent| agent.kind);
        truth.add([&self.timestamp()[..10], &self.session, &self.cwd, agent_type], tokens);
        self.context += tokens[2];
        id
    }

    /// Claude Code keeps a result twice: as the model saw it, and as the tool gave it.
    fn tool_result(&mut self, call: u64, dice: &mut Dice) {
        let output = if dice.one_in(1_000) { dice.text(100_000, 1_000_000) } else { dice.text(200, 30_000) };
        self.now += dice.skewed(50, 20_000) as i64;
        let body = format!(
            r#""message":{{"role":"user","content":[{{"tool_use_id":"toolu_{call}","type":"tool_result","content":"{output}"}}]}},"toolUseResult":{{"stdout":"{output}","stderr":"","interrupted":false}},"sourceToolAssistantUUID":{}"#,
            self.parent
        );
        self.line("user", &body, dice);
    }

    fn error(&mut self, dice: &mut Dice) {
        let (id, usage) = (dice.uuid(), self.usage([0; 4]));
        let body = format!(
            r#""message":{{"id":"{id}","model":"<synthetic>","role":"assistant","content":[{{"type":"text","text":"API Error"}}],"usage":{usage}}},"isApiErrorMessage":true"#
        );
        self.line("assistant", &body, dice);
    }

    /// The main thread's cache lasts an hour, and an agent's five minutes.
    fn usage(&self, [input, output, write, read]: Tokens) -> String {
        let (hour, minutes) = if self.agent.is_none() { (write, 0) } else { (0, write) };
        format!(
            r#"{{"input_tokens":{input},"cache_creation_input_tokens":{write},"cache_read_input_tokens":{read},"output_tokens":{output},"output_tokens_details":{{"thinking_tokens":0}},"server_tool_use":{{"web_search_requests":0,"web_fetch_requests":0}},"service_tier":"standard","cache_creation":{{"ephemeral_1h_input_tokens":{hour},"ephemeral_5m_input_tokens":{minutes}}},"inference_geo":"","iterations":[],"speed":"standard"}}"#
        )
    }

    fn timestamp(&self) -> String {
        DateTime::from_timestamp_millis(self.now).unwrap().to_rfc3339_opts(SecondsFormat::Millis, true)
    }

    fn line(&mut self, kind: &str, body: &str, dice: &mut Dice) {
        let whose = self.agent.as_ref().map_or("false".to_owned(), |agent| format!(r#"true,"agentId":"{}""#, agent.id));
        let (uuid, timestamp) = (dice.uuid(), self.timestamp());
        let Self { parent, cwd, session, .. } = &*self;
        let line = format!(
            r#"{{"parentUuid":{parent},"isSidechain":{whose},{body},"type":"{kind}","uuid":"{uuid}","timestamp":"{timestamp}","userType":"external","entrypoint":"cli","cwd":"{cwd}","sessionId":"{session}","version":"2.1.358","gitBranch":"main"}}"#
        );
        self.text.extend([line.as_str(), "\n"]);
        self.parent = format!("\"{uuid}\"");
    }
}
