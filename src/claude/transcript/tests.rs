use std::fs;
use std::io::Write;
use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::claude::decoder::Wants;
use crate::model::books::timeline::Source;
use crate::model::books::usage_log::UsageLog;
use crate::model::books::usage_log::cursor::Cursors;
use crate::model::conversation::agents::Status;
use crate::model::conversation::event::StepStatus;
use crate::model::conversation::insight::Insight;
use crate::model::conversation::session::Session;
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

    fn scan(&self, before: &Cursors, wants: Wants, log: &mut UsageLog) -> Cursors {
        let (listing, mut cursors) = (listing::transcripts(&self.path(""), &mut Default::default(), 0), before.clone());
        scan::update(&mut cursors, listing, wants, 0, &|_, _| {}, &mut |found| log.absorb(found));
        cursors
    }

    fn rows(&self) -> Vec<(Option<&str>, Status, u64)> {
        let agents = self.session.agents.iter();
        agents.map(|agent| (agent.facts.kind.as_deref(), agent.status, self.session.new_tokens_of(agent))).collect()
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
    assert_eq!(account.write(MAIN, [(); 3].map(|()| reply("m1", 10, 200))).new_tokens(), 210);
    account.write(MAIN, [reply("m2", 0, 2), reply("m2", 0, 2)]);
    assert_eq!(account.write(MAIN, [reply("m2", 0, 340)]).new_tokens(), 550);
}

#[test]
fn a_copy_of_a_request_is_no_reply() {
    let blob = with(reply("m", 10, 200), json!({"type": "api-request-blob"}));
    assert_eq!(Account::new().write(MAIN, [blob]).new_tokens(), 0);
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
    assert_eq!([&account.session, &anew].map(|read| (read.new_tokens(), read.agents.iter().count())), [(1500, 2); 2]);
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
    assert_eq!((session.context(), session.new_tokens(), session.turns()), (None, 160_005, 0));
    assert_eq!((session.compactions[0].before, session.compactions[0].after), (Some(160_000), Some(12_000)));
}

#[test]
fn a_transcript_that_moves_is_found_by_its_id() {
    let mut account = Account::new();
    account.write(MAIN, [reply("m1", 0, 900)]);
    fs::create_dir(account.path("worktree")).unwrap();
    fs::rename(account.path(MAIN), account.path("worktree/s.jsonl")).unwrap();
    assert_eq!(account.write("worktree/s.jsonl", [reply("m2", 0, 100)]).new_tokens(), 1000);
}

#[test]
fn a_half_written_line_counts_once_it_is_whole() {
    let line = format!("{}\n", with(reply("m2", 0, 60), json!({"slug": "mañana"})));
    let (start, end) = line.as_bytes().split_at(line.find('ñ').unwrap() + 1);
    let mut account = Account::new();
    account.write(MAIN, [reply("m1", 0, 400)]);
    assert_eq!(account.append(MAIN, start).new_tokens(), 400);
    assert_eq!(account.append(MAIN, end).new_tokens(), 460);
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
    assert_eq!(account.write(MAIN, [reply("m", 0, 5)]).new_tokens(), 5);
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

#[test]
fn a_transcript_that_is_replaced_in_any_way_loses_no_reply() {
    let line =
        |id: &str, output| format!("{}\n", with(reply(id, 0, output), json!({"timestamp": "2026-12-01T09:00:00Z"})));
    let replacements = [(line("b", 20), 30), (line("b", 20) + &line("c", 40), 70), (String::new(), 10)];
    for ((text, total), is_renamed) in replacements.iter().flat_map(|case| [(case, false), (case, true)]) {
        let mut account = Account::new();
        account.append(MAIN, line("a", 10).as_bytes());
        let written = account.path(if is_renamed { "draft" } else { MAIN });
        fs::write(&written, text).and_then(|()| fs::rename(written, account.path(MAIN))).unwrap();
        assert_eq!(account.append(MAIN, b"").new_tokens(), *total);
        assert_eq!(account.append(MAIN, line("z", 100).as_bytes()).new_tokens(), total + 100);
    }
}

#[test]
fn a_transcript_that_becomes_a_link_is_followed_where_it_really_is() {
    let mut account = Account::new();
    account.write(MAIN, [reply("m1", 0, 10)]);
    fs::create_dir(account.path("elsewhere")).unwrap();
    fs::rename(account.path(MAIN), account.path("elsewhere/kept")).unwrap();
    let target = account.path("elsewhere/kept").canonicalize().unwrap();
    std::os::unix::fs::symlink(&target, account.path(MAIN)).unwrap();
    account.append(MAIN, b"");
    assert!(account.transcripts.folders().contains(&(target.parent().unwrap().to_owned(), false)));
    assert_eq!(account.write(target.to_str().unwrap(), [reply("m2", 0, 20)]).new_tokens(), 30);
}

#[test]
fn a_conversation_with_no_file_yet_watches_only_where_it_may_appear() {
    let mut account = Account::new();
    account.transcripts.expect_in("/home/ana/mi_año");
    assert_eq!(account.transcripts.folders(), [(account.path("-home-ana-mi-a-o"), false), (account.path(""), false)]);
}

#[test]
fn an_agent_whose_file_is_gone_has_its_time_and_no_tokens() {
    let mut account = Account::new();
    account.second = 100;
    let outcome = json!({"status": "completed", "agentId": "a", "totalDurationMs": 90_000, "totalTokens": 7});
    let session = account.write(MAIN, [call("t", "Agent", json!({"prompt": "x"})), result("t", false, outcome)]);
    let agent = session.agents.get("a").unwrap();
    assert_eq!((agent.duration(0), session.known_new_tokens_of(agent)), (90_000, None));
}

#[test]
fn a_rewind_takes_back_context_turns_and_steps_but_not_spend() {
    let todos = json!({"todos": [{"content": "dropped", "status": "in_progress"}]});
    let first = [
        user("one"),
        reply("m1", 31_000, 5),
        user("two"),
        call("t", "TodoWrite", todos),
        result("t", false, Value::Null),
    ];
    let chained = (0..).zip(first.into_iter().chain([reply("m2", 187_000, 5)]));
    let mut account = Account::new();
    account.write(MAIN, chained.map(|(parent, line): (u8, _)| with(line, json!({"parentUuid": parent.to_string()}))));
    assert_eq!((account.session.turns(), account.session.plan.steps().len()), (2, 1));
    let session = account.write(MAIN, [with(user("other"), json!({"parentUuid": "2"}))]);
    assert_eq!((session.context(), session.turns(), session.plan.steps().len()), (Some(31_000), 2, 0));
    assert_eq!(session.new_tokens(), 218_010);
    let session = account.write(MAIN, [with(reply("m3", 31_105, 5), json!({"parentUuid": "7"}))]);
    assert_eq!(parts(session), [(Source::Start, 31_000), (Source::Prompts, 100), (Source::Replies, 5)]);
}

fn parts(session: &Session) -> Vec<(Source, u64)> {
    Insight::of(session, &Default::default())
        .context_parts()
        .into_iter()
        .map(|part| (part.source, part.tokens))
        .collect()
}

#[test]
fn images_orphans_and_unsent_attachments_take_their_true_share() {
    let returned = |id, content: Value| user(json!([{"type": "tool_result", "tool_use_id": id, "content": content}]));
    let image = json!([{"type": "image", "source": {"data": "A".repeat(900_000)}}]);
    let snapshot = json!({"type": "attachment", "attachment": {"type": "prompt_snapshot", "text": "x".repeat(60_000)}});
    let lines = [
        reply("m1", 1000, 0),
        call("t", "<b>Read\u{1b}", json!({"file_path": "a.png"})),
        returned("t", image),
        returned("nobody", "x".repeat(4998).into()),
        snapshot,
        reply("m2", 1600, 0),
    ];
    let tool = Source::Tool("<b>Read".into());
    assert_eq!(parts(Account::new().write(MAIN, lines)), [(Source::Start, 1000), (tool, 300), (Source::Unknown, 300)]);
}

#[test]
fn the_later_line_wins_whatever_the_clock_says() {
    let mut account = Account::new();
    for (id, time, context) in [("a", "01T09", 100), ("b", "02T09", 200), ("c", "01T10", 300), ("d", "01T08", 400)] {
        let line = with(reply(id, context, 1), json!({"timestamp": format!("2026-12-{time}:00:00Z")}));
        assert_eq!(account.append(MAIN, format!("{line}\n").as_bytes()).context(), Some(context));
    }
}

#[test]
fn the_users_title_wins_over_claude_codes_and_that_over_the_first_prompt() {
    let mut account = Account::new();
    let made_up = |text| json!({"type": "ai-title", "aiTitle": text});
    let named = json!({"type": "custom-title", "customTitle": "mine"});
    for (line, title) in [(user("hello"), "hello"), (made_up("Hi"), "Hi"), (named, "mine"), (made_up("Later"), "mine")]
    {
        assert_eq!(account.write(MAIN, [line]).title(), Some(title));
    }
}

/// Any JSON, with the keys and words that the decoder looks for in all the wrong places.
fn any_json() -> impl Strategy<Value = Value> {
    let words = "assistant user system progress attachment compact_boundary queued_command tool_use tool_result Agent \
        TodoWrite fallback_message 2026-12-01T09:00:00Z 0000-01-01T00:00:00Z";
    let keys = "type subtype timestamp uuid parentUuid isSidechain agentId message content usage iterations id name input \
        tool_use_id toolUseResult totalDurationMs data attachment prompt output_tokens compactMetadata cwd";
    let one_of = |list: &'static str| prop::sample::select(list.split(' ').collect::<Vec<_>>());
    let numbers =
        prop::sample::select(vec![json!(0), json!(-1), json!(1.5), json!(u64::MAX), json!(true), Value::Null]);
    prop_oneof![one_of(words).prop_map(Value::from), numbers].prop_recursive(4, 40, 8, move |inner| {
        let object = prop::collection::vec((one_of(keys), inner.clone()), 0..8).prop_map(Value::from_iter);
        prop_oneof![1 => prop::collection::vec(inner, 0..3).prop_map(Value::from), 4 => object]
    })
}

/// A sound line with one of its values, at any depth, swapped for another.
fn misshapen() -> impl Strategy<Value = Value> {
    fn places(value: &Value, at: String, all: &mut Vec<String>) {
        value.as_object().into_iter().flatten().for_each(|(key, inner)| places(inner, format!("{at}/{key}"), all));
        (0..)
            .zip(value.as_array().into_iter().flatten())
            .for_each(|(n, inner): (u8, _)| places(inner, format!("{at}/{n}"), all));
        all.push(at);
    }
    let outcome = json!({"agentId": "a", "totalDurationMs": 5, "status": "completed"});
    let sound =
        vec![reply("x", 0, 0), user("go"), call("t", "Agent", json!({"prompt": "x"})), result("t", false, outcome)];
    (prop::sample::select(sound), any::<prop::sample::Index>(), any_json()).prop_map(|(line, place, value)| {
        let (mut line, mut all) = (with(line, json!({"timestamp": "2026-12-01T09:00:00Z", "uuid": "u"})), Vec::new());
        places(&line, String::new(), &mut all);
        *line.pointer_mut(place.get::<String>(&all)).unwrap() = value;
        line
    })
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
    fn json_of_the_wrong_shape_costs_only_itself(lines in prop::collection::vec(prop_oneof![any_json(), misshapen()], 1..8)) {
        let mut account = Account::new();
        account.write(MAIN, [reply("first", 1, 4)]);
        lines.iter().for_each(|line| _ = account.append(MAIN, format!("{line}\n").as_bytes()));
        let session = account.write(MAIN, [reply("last", 10, 200)]);
        prop_assert_eq!((session.new_tokens(), session.context()), (215, Some(10)));
        prop_assert_eq!(parts(session).iter().map(|(_, tokens)| tokens).sum::<u64>(), 10);
        for wants in [Wants::Requests, Wants::Everything] {
            let mut log = UsageLog::default();
            account.scan(&Cursors::new(), wants, &mut log);
            let requests = log.threads.iter().flat_map(|thread| &thread.requests);
            prop_assert_eq!(requests.map(|request| request.usage.new_tokens()).sum::<u64>(), 215);
        }
    }

    #[test]
    fn damage_costs_only_the_damaged_lines(bytes in damaged(&sample())) {
        let mut account = Account::new();
        account.append(MAIN, &[&bytes[..], b"\n"].concat());
        prop_assert_eq!(account.write(MAIN, [reply("m", 10, 200)]).new_tokens(), 210);
    }
}

#[test]
fn a_forks_copied_replies_give_its_context_but_no_spend() {
    let mut account = Account::new();
    let copied = with(reply("m1", 100, 1), json!({"sessionId": "s", "requestSessionId": "parent"}));
    let branched = with(reply("m2", 200, 1), json!({"forkedFrom": {"sessionId": "parent"}}));
    let session = account.write(MAIN, [copied, branched]);
    assert_eq!((session.context(), session.new_tokens()), (Some(200), 0));

    let own = with(reply("m3", 49, 1), json!({"sessionId": "s", "requestSessionId": "s"}));
    assert_eq!(account.write(MAIN, [own]).new_tokens(), 50);
}

#[test]
fn a_scan_that_stops_after_any_line_finds_what_one_reading_does() {
    let on = |branch: &str, id: &str| with(reply(id, 100, 5), json!({"gitBranch": branch}));
    let mut search = on("main", "m1");
    search["message"]["content"] = json!([{"type": "tool_use", "id": "t", "name": "ToolSearch", "input": {}}]);
    let found = json!([{"type": "tool_result", "tool_use_id": "t", "content": [{"type": "tool_reference", "tool_name": "Monitor"}]}]);
    let link = |number: u64| json!({"type": "pr-link", "prNumber": number});
    let lines = [
        link(1),
        search,
        json!({"type": "user", "message": {"role": "user", "content": found}}),
        on("fix", "m2"),
        link(2),
        json!({"type": "cost-state"}),
        json!({"type": "system", "subtype": "scheduled_task_fire"}),
        on("HEAD", "m3"),
        link(2),
    ];
    let (mut account, mut cursors) = (Account::new(), Cursors::new());
    let (mut in_steps, mut at_once) = (UsageLog::default(), UsageLog::default());
    for line in lines {
        account.write(MAIN, [line]);
        cursors = account.scan(&cursors, Wants::Requests, &mut in_steps);
    }
    account.scan(&Cursors::new(), Wants::Requests, &mut at_once);
    assert_eq!(in_steps.threads, at_once.threads);

    for main in [&at_once.threads[0], &account.session.thread_logs()[0]] {
        let [first, second, third] = &main.requests[..] else { panic!("three requests") };
        assert_eq!([first, second, third].map(|one| one.branch.as_deref()), ["main", "fix", "HEAD"].map(Some));
        assert_eq!(second.lead_up.tools_loaded(), ["Monitor"]);
        assert!(third.lead_up.is_after_resume && third.lead_up.is_scheduled);
        assert_eq!((main.pull_requests.len(), main.pull_requests[1].after), (2, second.order));
    }
}
