use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::model::books::timeline::{CompactionReason, LeadUp, OutputSizes, Request};
use crate::model::books::usage_log::PullRequest;
use crate::testing::seeded;

const NOON: &str = "2026-12-01T12:00:00Z";

fn reply(number: u64, blocks: Value) -> Value {
    let usage = json!({"input_tokens": 3, "output_tokens": 10 + number, "cache_read_input_tokens": 1000 * number});
    let message = json!({"id": format!("msg_01AbCdEfGhJkLmNp{number}"), "role": "assistant", "model": "claude-opus-5-5", "content": blocks, "usage": usage});
    let timestamp = format!("2026-12-01T12:{number:02}:00Z");
    json!({"type": "assistant", "timestamp": timestamp, "version": "2.1.358", "gitBranch": "main", "message": message})
}

fn said(number: u64) -> Value {
    reply(number, json!([{"type": "text", "text": "done"}]))
}

fn called(number: u64, tool: &str, input: Value) -> Value {
    reply(number, json!([{"type": "tool_use", "id": "call", "name": tool, "input": input}]))
}

/// In Claude Code's own order of keys.
fn result(content: Value) -> String {
    let block = json!({"type": "tool_result", "tool_use_id": "call", "content": content});
    let message = format!(r#"{{"role":"user","content":[{block}]}}"#);
    format!(
        r#"{{"type":"user","message":{message},"sourceToolAssistantUUID":"a","permissionDecision":{{}},"cwd":"/w"}}"#
    )
}

fn with(mut line: Value, key: &str, value: impl Into<Value>) -> Value {
    line[key] = value.into();
    line
}

fn system(subtype: &str) -> Value {
    json!({"type": "system", "subtype": subtype, "timestamp": NOON})
}

fn decoded(lines: &[String], wants: Wants) -> (Vec<Request>, Vec<PullRequest>) {
    let (mut decoder, mut requests, mut links) = (Decoder::new(wants, None, "file"), Vec::<Request>::new(), Vec::new());
    for line in lines {
        decoder.decode(line.as_bytes(), true, &mut |_, item| match item {
            Item::Request { request, .. } => match requests.last_mut().filter(|last| last.id == request.id) {
                Some(last) => _ = last.merge(&request),
                None => requests.push(request),
            },
            Item::PullRequest(link) => link.add_to(&mut links),
            _ => {}
        });
    }
    (requests, links)
}

/// What a report and a live session both find, which must be the same but for the sizes of what was added.
fn read_both_ways(lines: &[String]) -> (Vec<Request>, Vec<PullRequest>) {
    let [quick, whole] = [Wants::Requests, Wants::Everything].map(|wants| {
        let (mut requests, links) = decoded(lines, wants);
        for request in &mut requests {
            (request.detail, request.lead_up.added) = Default::default();
        }
        (requests, links)
    });
    assert_eq!(quick, whole);
    whole
}

macro_rules! lines {
    ($($line:expr),* $(,)?) => { [$($line.to_string()),*] };
}

fn lead_up_after(between: Value) -> LeadUp {
    let (requests, _) = read_both_ways(&lines![said(1), between, said(2), said(3)]);
    assert_eq!([&requests[0].lead_up, &requests[2].lead_up], [&LeadUp::default(); 2]);
    requests[1].lead_up.clone()
}

#[test]
fn each_request_has_the_branch_of_its_own_line() {
    let on = |number, branch: &str| with(said(number), "gitBranch", branch);
    let (requests, _) = read_both_ways(&lines![said(1), on(2, "añadir/\"x\""), on(3, "HEAD"), on(4, ""), said(5)]);
    let branches: Vec<_> = requests.iter().map(|request| request.branch.as_deref()).collect();
    assert_eq!(branches, [Some("main"), Some("añadir/\"x\""), Some("HEAD"), None, Some("main")]);
}

#[test]
fn a_pull_request_follows_the_last_reply_before_its_first_link() {
    let link =
        |number: Value| json!({"type": "pr-link", "prNumber": number, "prRepository": "ana/shop", "timestamp": NOON});
    let lines = lines![said(1), link(7.into()), said(2), link(7.into()), link("8".into()), link("soon".into())];
    let (requests, links) = read_both_ways(&lines);
    let expected = |number, after| PullRequest { number, repository: Some("ana/shop".into()), after };
    assert_eq!(links, [expected(7, requests[0].order), expected(8, requests[1].order)]);
}

#[test]
fn a_resume_a_microcompaction_and_a_schedule_mark_the_next_request_only() {
    assert!(lead_up_after(json!({"type": "cost-state", "totalCostUSD": 0.5})).is_after_resume);
    let hook = json!({"type": "hook_success", "hookName": "SessionStart:resume"});
    assert!(lead_up_after(json!({"type": "attachment", "attachment": hook})).is_after_resume);
    let text = json!([{"type": "text", "text": "No response requested."}]);
    let made_up = json!({"model": "<synthetic>", "content": text, "usage": {}});
    assert!(lead_up_after(json!({"type": "assistant", "message": made_up})).is_after_resume);
    assert!(lead_up_after(system("microcompact_boundary")).is_after_microcompaction);
    assert!(lead_up_after(system("scheduled_task_fire")).is_scheduled);
    let quoting = json!({"type": "user", "message": {"content": "SessionStart:resume, \"type\":\"cost-state\""}});
    assert_eq!(lead_up_after(quoting), LeadUp::default());

    let (requests, _) = read_both_ways(&lines![said(1), with(said(2), "version", "2.1.359")]);
    assert_eq!([requests[0].lead_up.is_after_resume, requests[1].lead_up.is_after_resume], [false, true]);
}

#[test]
fn a_compaction_has_its_reason_and_keeps_the_other_marks() {
    let compaction = |trigger: &str| with(system("compact_boundary"), "compactMetadata", json!({"trigger": trigger}));
    let reasons =
        ["auto", "manual", "plugin", "new"].map(|trigger| lead_up_after(compaction(trigger)).compaction_reason);
    let by_hand = Some(CompactionReason::ByHand);
    assert_eq!(reasons, [Some(CompactionReason::Threshold), by_hand, by_hand, None]);

    let (requests, _) = read_both_ways(&lines![said(1), system("scheduled_task_fire"), compaction("auto"), said(2)]);
    assert!(requests[1].lead_up.is_scheduled && requests[1].lead_up.is_after_compaction);

    let notice = with(system("informational"), "tag", "compacted_while_away");
    let (requests, _) = read_both_ways(&lines![said(1), compaction("auto"), notice, said(2)]);
    assert_eq!(requests[1].lead_up.compaction_reason, Some(CompactionReason::Idle));
}

#[test]
fn tools_that_a_search_loaded_and_skills_that_were_used_are_named() {
    let found = |name: &str| json!({"type": "tool_reference", "tool_name": name});
    let typed = "<command-message>tidy</command-message>\n<command-name>/tidy</command-name>";
    let (requests, _) = read_both_ways(&lines![
        called(1, "ToolSearch", json!({"query": "cron"})),
        result(json!([found("CronCreate"), found("CronList")])),
        called(2, "ToolSearch", json!({"query": "nothing"})),
        result("No matching deferred tools found".into()),
        called(3, "Skill", json!({"skill": "review"})),
        result("Launching skill: review".into()),
        json!({"type": "user", "message": {"role": "user", "content": "<command-name>/model</command-name>"}}),
        json!({"type": "user", "message": {"role": "user", "content": typed}}),
        said(4),
    ]);
    assert_eq!(requests[1].lead_up.tools_loaded(), ["CronCreate", "CronList"]);
    assert_eq!(requests[2].lead_up.loaded, None);
    assert_eq!(requests[3].lead_up.skills_used(), ["review", "tidy"]);
}

#[test]
fn the_lines_of_a_reply_add_up_to_the_sizes_of_its_output() {
    let thought = reply(1, json!([{"type": "thinking", "thinking": "", "signature": "s".repeat(698)}]));
    let (text, mut call) = (with(said(1), "uuid", "b"), called(1, "Bash", json!({"command": "ls"})));
    call["message"]["usage"]["output_tokens_details"] = json!({"thinking_tokens": 4});
    let (requests, _) = read_both_ways(&lines![thought, text, text, call, said(2)]);
    assert_eq!(requests[0].output_sizes, OutputSizes { thinking: 300, tool_inputs: 116, text: 6, thinking_tokens: 4 });
    assert_eq!(requests[1].output_sizes, OutputSizes { text: 6, ..OutputSizes::default() });
}

#[test]
fn a_whole_result_is_passed_over_unread() {
    assert!(!sift::may_hold_request(result(json!([{"usage": "x".repeat(5000)}])).as_bytes()));
}

/// JSON with the keys of each object in an order that `seed` picks, or sorted for 0, and with `gap` after each sign.
fn spelled(value: &Value, seed: u64, gap: &str) -> String {
    let comma = format!(",{gap}");
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| spelled(item, seed, gap)).collect::<Vec<_>>().join(&comma))
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| (digest(key).wrapping_mul(seed), *key));
            let field = |(key, value): &(&String, &Value)| format!("\"{key}\":{gap}{}", spelled(value, seed, gap));
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(&comma))
        }
        _ => value.to_string(),
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn no_reply_is_lost_to_the_order_of_its_keys_its_contents_or_a_torn_line_before_it(
        seed in prop_oneof![Just(0), any::<u64>()],
        gap in " ?",
        padding in prop::array::uniform3(prop_oneof![Just(0), 0..6000usize]),
        torn_at in prop::option::of(any::<prop::sample::Index>()),
    ) {
        let disguise = json!({"message": {"role": "user"}, "role": "user", "sourceToolAssistantUUID": "a", "type": "user"});
        let mut line = called(2, "Post", with(disguise.clone(), "text", "x".repeat(padding[0])));
        (line["about"], line["wireToolInputs"]) = ("y".repeat(padding[1]).into(), with(disguise, "body", "z".repeat(padding[2])));
        let before = result("r".repeat(3000).into());
        let torn = torn_at.map_or("", |at| &before[..at.index(before.len() + 1)]);
        let lines = lines![said(1), format!("{torn}{}", spelled(&line, seed, &gap)), spelled(&said(3), seed, &gap)];
        for wants in [Wants::Requests, Wants::Everything] {
            let outputs: Vec<_> = decoded(&lines, wants).0.iter().map(|request| request.usage.output).collect();
            prop_assert_eq!(outputs, [11, 12, 13], "{:?}", wants);
        }
    }
}
