use std::fs;
use std::io::Write;
use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::model::agents::Status;
use crate::model::event::StepStatus;
use crate::model::session::Session;
use crate::testing::{damaged, seeded};

const MAIN: &str = "app/s.jsonl";
const AGENT: &str = "app/s/subagents/agent-a.jsonl";

struct Account {
    folder: TempDir,
    transcripts: Transcripts,
    session: Session,
    second: u32,
}

impl Account {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { transcripts: Transcripts::new(folder.path(), "s", None), folder, session: Session::new("s"), second: 0 }
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join("projects").join(file)
    }

    fn append(&mut self, file: &str, bytes: &[u8]) -> &Session {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::File::options().append(true).create(true).open(&path).unwrap().write_all(bytes).unwrap();
        self.transcripts.read_changed(&path, &mut |record| _ = self.session.apply(&record));
        &self.session
    }

    /// Each line comes a second after the one before.
    fn write(&mut self, file: &str, lines: impl IntoIterator<Item = Value>) -> &Session {
        for mut line in lines {
            self.second += 1;
            line["timestamp"] = json!(format!("2026-12-01T09:{:02}:{:02}Z", self.second / 60, self.second % 60));
            line.as_object_mut().unwrap().entry("uuid").or_insert(json!(self.second.to_string()));
            self.append(file, format!("{line}\n").as_bytes());
        }
        &self.session
    }

    fn rows(&self) -> Vec<(Option<&str>, Status, u64)> {
        let agents = self.session.agents.iter();
        agents.map(|agent| (agent.facts.kind.as_deref(), agent.status, self.session.spend_of(agent))).collect()
    }
}

fn with(mut line: Value, more: Value) -> Value {
    line.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    line
}

fn reply(id: &str, input: u64, output: u64) -> Value {
    let usage = json!({"input_tokens": input, "output_tokens": output});
    json!({"type": "assistant", "message": {"id": id, "model": "claude-opus-5-5", "usage": usage, "content": []}})
}

fn last_reply(id: &str, output: u64) -> Value {
    let mut line = reply(id, 0, output);
    line["message"]["stop_reason"] = json!("end_turn");
    line
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "cwd": "/app", "sessionId": "s", "message": {"content": content.into()}})
}

fn call(id: &str, tool: &str, input: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": id, "name": tool, "input": input}]}})
}

fn result(id: &str, is_error: bool, result: Value) -> Value {
    with(
        user(json!([{"type": "tool_result", "tool_use_id": id, "is_error": is_error}])),
        json!({"toolUseResult": result}),
    )
}

fn notification(status: &str) -> String {
    format!("<task-notification>\n<task-id>a</task-id>\n<status>{status}</status>\n</task-notification>")
}

#[test]
fn a_reply_in_several_lines_counts_once_with_its_finished_count() {
    let mut account = Account::new();
    assert_eq!(account.write(MAIN, [(); 3].map(|()| reply("m1", 10, 200))).total_spend(), 210);
    account.write(MAIN, [reply("m2", 0, 2), reply("m2", 0, 2)]);
    assert_eq!(account.write(MAIN, [reply("m2", 0, 340)]).total_spend(), 550);
}

#[test]
fn a_copy_of_a_request_is_no_reply() {
    let blob = with(reply("m", 10, 200), json!({"type": "api-request-blob"}));
    assert_eq!(Account::new().write(MAIN, [blob]).total_spend(), 0);
}

#[test]
fn a_workflows_agents_count_and_its_journal_does_not() {
    let mut account = Account::new();
    account.write(MAIN, [reply("m1", 0, 1000)]);
    account.write(AGENT, [reply("m2", 0, 300)]);
    account.write("app/s/subagents/workflows/w/agent-b.jsonl", [reply("m3", 0, 200)]);
    account.write("app/s/subagents/workflows/w/journal.jsonl", [reply("m4", 0, 7)]);
    account.write("app/other.jsonl", [reply("m5", 0, 7)]);
    let mut anew = Session::new("s");
    Transcripts::new(account.folder.path(), "s", None).read_all(&mut |record| _ = anew.apply(&record));
    assert_eq!([&account.session, &anew].map(|read| (read.total_spend(), read.agents.iter().count())), [(1500, 2); 2]);
}

#[test]
fn an_error_message_leaves_context_and_model_as_they_were() {
    let mut synthetic = reply("m2", 0, 0);
    synthetic["message"]["model"] = json!("<synthetic>");
    let mut account = Account::new();
    let session = account.write(MAIN, [reply("m1", 120_000, 5), synthetic]);
    assert_eq!((session.context(), session.model()), (Some(120_000), Some("claude-opus-5-5")));
}

#[test]
fn a_compaction_is_listed_and_leaves_the_context_unknown() {
    let sizes = json!({"preTokens": 160_000, "postTokens": 12_000});
    let boundary = json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": sizes});
    let summary = with(user("This session is being continued"), json!({"isCompactSummary": true}));
    let mut account = Account::new();
    let session = account.write(MAIN, [reply("m1", 160_000, 5), boundary, summary]);
    assert_eq!((session.context(), session.total_spend(), session.turns()), (None, 160_005, 0));
    assert_eq!((session.compactions[0].before, session.compactions[0].after), (Some(160_000), Some(12_000)));
}

#[test]
fn a_transcript_that_moves_is_found_by_its_id() {
    let mut account = Account::new();
    account.write(MAIN, [reply("m1", 0, 900)]);
    fs::create_dir(account.path("worktree")).unwrap();
    fs::rename(account.path(MAIN), account.path("worktree/s.jsonl")).unwrap();
    assert_eq!(account.write("worktree/s.jsonl", [reply("m2", 0, 100)]).total_spend(), 1000);
}

#[test]
fn a_half_written_line_counts_once_it_is_whole() {
    let line = format!("{}\n", with(reply("m2", 0, 60), json!({"slug": "mañana"})));
    let (start, end) = line.as_bytes().split_at(line.find('ñ').unwrap() + 1);
    let mut account = Account::new();
    account.write(MAIN, [reply("m1", 0, 400)]);
    assert_eq!(account.append(MAIN, start).total_spend(), 400);
    assert_eq!(account.append(MAIN, end).total_spend(), 460);
    assert_eq!(account.transcripts.skipped, 0);
}

#[test]
fn a_lone_surrogate_costs_only_its_character() {
    let line = br#"{"type":"user","uuid":"u","message":{"content":"hi \ud83d"}}"#;
    assert_eq!(Account::new().append(MAIN, &[&line[..], b"\n"].concat()).prompts[0].text, "hi \u{fffd}");
}

#[test]
fn an_enormous_line_is_reported_and_later_ones_count() {
    let mut account = Account::new();
    account.append(MAIN, &[vec![b'x'; crate::os::jsonl::LONGEST_LINE + 1], vec![b'\n']].concat());
    assert_eq!(account.write(MAIN, [reply("m", 0, 5)]).total_spend(), 5);
    assert_eq!(account.transcripts.skipped, 1);
}

#[test]
fn only_typed_prompts_are_turns() {
    let queued = json!({"type": "queued_command", "prompt": "and this", "commandMode": "prompt"});
    let lines = [
        user(json!([{"type": "text", "text": "<ide_opened_file>x"}, {"type": "text", "text": "do it"}])),
        user("<command-name>/model</command-name>"),
        user("<local-command-stdout>done</local-command-stdout>"),
        user(notification("completed")),
        user("[Request interrupted by user]"),
        with(user("from a peer"), json!({"origin": {"kind": "peer"}})),
        user("<command-message>review</command-message><command-name>/review</command-name>"),
        json!({"type": "attachment", "attachment": queued}),
    ];
    let mut account = Account::new();
    let prompts: Vec<_> = account.write(MAIN, lines).prompts.iter().map(|one| (one.text.as_str(), one.typed)).collect();
    assert_eq!(prompts, [("do it", true), ("/review", false), ("and this", true)]);
}

#[test]
fn a_resumed_agent_runs_again_whenever_its_first_end_is_delivered() {
    let mut account = Account::new();
    account.write(AGENT, [user("search"), last_reply("m1", 500)]);
    account.append("app/s/subagents/agent-a.meta.json", br#"{"agentType": "Explore"}"#);
    account.write(MAIN, [json!({"type": "queue-operation", "content": notification("completed")})]);
    assert_eq!(account.rows(), [(Some("Explore"), Status::Done, 500)]);
    account.write(AGENT, [with(user("more"), json!({"isMeta": true, "origin": {"kind": "coordinator"}}))]);
    account.write(MAIN, [user(notification("completed"))]);
    assert_eq!(account.rows(), [(Some("Explore"), Status::Running, 500)]);
    account.write(AGENT, [last_reply("m2", 200)]);
    assert_eq!(account.rows(), [(Some("Explore"), Status::Done, 700)]);
}

#[test]
fn a_stopped_agent_has_failed() {
    let stop = [call("t", "TaskStop", json!({"task_id": "a"})), result("t", false, json!({"task_id": "a"}))];
    for (file, lines) in [
        (MAIN, stop.to_vec()),
        (MAIN, vec![user(notification("killed"))]),
        (AGENT, vec![user("[Request interrupted by user]")]),
    ] {
        let mut account = Account::new();
        account.write(AGENT, [user("search")]);
        account.write(file, lines);
        assert_eq!(account.rows(), [(None, Status::Failed, 0)]);
    }
}

#[test]
fn agents_of_old_versions_are_found_inside_and_beside_the_main_file() {
    let launch = |id| call(id, "Task", json!({"subagent_type": "Plan", "prompt": id}));
    let inside = |line, uuid, parent| with(line, json!({"isSidechain": true, "uuid": uuid, "parentUuid": parent}));
    let mut account = Account::new();
    account.write("app/agent-b.jsonl", [user("t2"), reply("m3", 0, 30)]);
    account.write("app/agent-c.jsonl", [with(user("x"), json!({"sessionId": "other"})), reply("m4", 0, 7)]);
    let lines = [
        reply("m1", 900, 1),
        launch("t1"),
        inside(user("t1"), "u1", None),
        inside(reply("m2", 5, 15), "u2", Some("u1")),
        result("t1", false, json!({"totalTokens": 20})),
        launch("t2"),
        result("t2", false, json!({"status": "completed", "agentId": "b"})),
    ];
    let session = account.write(MAIN, lines);
    assert_eq!((session.context(), session.turns()), (Some(900), 0));
    assert_eq!(account.rows(), [(Some("Plan"), Status::Done, 30), (Some("Plan"), Status::Done, 20)]);
}

#[test]
fn only_the_main_threads_calls_that_worked_change_the_plan() {
    let todos = |title| json!({"todos": [{"content": title, "status": "in_progress"}]});
    let mut account = Account::new();
    account.write(MAIN, [call("1", "TodoWrite", todos("mine")), result("1", false, Value::Null)]);
    account.write(MAIN, [call("2", "TodoWrite", todos("refused")), result("2", true, Value::Null)]);
    let steps =
        account.write(AGENT, [call("3", "TodoWrite", todos("its")), result("3", false, Value::Null)]).plan.steps();
    assert_eq!(
        steps.iter().map(|step| (step.title.as_str(), step.status)).collect::<Vec<_>>(),
        [("mine", StepStatus::Running)]
    );
}

fn sample() -> Vec<u8> {
    let launch = call("t", "Agent", json!({"prompt": "x"}));
    let lines = [user("go"), launch, result("t", false, json!({"agentId": "a"})), user(notification("completed"))];
    lines
        .map(|line| format!("{}\n", with(line, json!({"timestamp": "2026-12-01T09:00:00Z", "uuid": "u"}))))
        .concat()
        .into()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn damage_costs_only_the_damaged_lines(bytes in damaged(&sample())) {
        let mut account = Account::new();
        account.append(MAIN, &[&bytes[..], b"\n"].concat());
        prop_assert_eq!(account.write(MAIN, [reply("m", 10, 200)]).total_spend(), 210);
    }
}

#[test]
fn a_forks_copied_replies_give_its_context_but_no_spend() {
    let mut account = Account::new();
    let copied = with(reply("m1", 100, 1), json!({"sessionId": "s", "requestSessionId": "parent"}));
    let branched = with(reply("m2", 200, 1), json!({"forkedFrom": {"sessionId": "parent"}}));
    let session = account.write(MAIN, [copied, branched]);
    assert_eq!((session.context(), session.total_spend()), (Some(200), 0));

    let own = with(reply("m3", 49, 1), json!({"sessionId": "s", "requestSessionId": "s"}));
    assert_eq!(account.write(MAIN, [own]).total_spend(), 50);
}
