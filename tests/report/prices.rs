//! pw's prices against Claude Code's own. After an upgrade of Claude Code, this names the models that are missing.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use pw::model::pricing::prices::{built_in, short_name, window_of};

use super::*;
use crate::harness::Step;

/// Every id of a model that is written anywhere in Claude Code's program.
fn models_of_the_host(desk: &Desk) -> BTreeSet<String> {
    let mut grep = desk.command("grep");
    grep.env("LC_ALL", "C")
        .args(["-aoE", "claude-([0-9]-)*(fable|mythos|opus|sonnet|haiku)(-[0-9]+)*"])
        .arg(desk.bin.join("claude"));
    let without_date = |id: &str| {
        id.split('-').take_while(|part| part.len() < 3 || part.parse::<u64>().is_err()).collect::<Vec<_>>().join("-")
    };
    desk.output(&mut grep).success().lines().map(without_date).collect()
}

/// Says each thing in turn to one Claude Code, and returns its last result.
fn converse(desk: &Desk, said: impl Iterator<Item = String>) -> Value {
    let mut claude = desk.command("claude");
    claude.args(["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]);
    let mut claude = claude.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(claude.stdout.take().unwrap()).lines();
    let mut results = lines
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap())
        .filter(|line| line["type"] == "result");
    let mut result = Value::Null;
    for text in said {
        let message = json!({"type": "user", "message": {"role": "user", "content": text}});
        writeln!(claude.stdin.as_ref().unwrap(), "{message}").unwrap();
        result = results.next().expect("Claude Code ended");
    }
    assert!(claude.wait().unwrap().success());
    result
}

#[test]
fn every_model_that_claude_code_can_price_costs_the_same_in_a_report() {
    let desk = Desk::builder()
        .env("PW_LANG", "en")
        .env("CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP", "1")
        .env("DISABLE_AUTO_COMPACT", "1")
        .build();
    let plain = Step::say("plain").usage(1_100, 230, 7_000, 50_000).tool("Unheard", json!({}));
    let expensive =
        Step::say("expensive").usage(1_700, 310, 9_000, 130_000).five_minute_cache().usage_field("speed", "fast");
    let expensive =
        expensive.usage_field("inference_geo", "us").usage_field("server_tool_use", json!({"web_search_requests": 3}));
    desk.api.script("both", [plain, expensive]);
    let theirs = converse(
        &desk,
        models_of_the_host(&desk).iter().flat_map(|model| [format!("/model {model}"), "run:both".into()]),
    );

    let ours = warned(&desk, &[]).0;
    let ours: Vec<_> =
        ours["daily"].as_array().unwrap().iter().flat_map(|day| day["modelBreakdowns"].as_array().unwrap()).collect();
    let (mut priced, mut differences) = (BTreeSet::new(), Vec::new());
    for (model, used) in
        theirs["modelUsage"].as_object().unwrap().iter().filter(|(_, used)| used["costBasis"] != "unknown")
    {
        let own = ours.iter().filter(|own| own["modelName"] == model.trim_end_matches("[1m]"));
        let usd: f64 = own.map(|own| own["cost"].as_f64().unwrap_or_default()).sum();
        if (usd - used["costUSD"].as_f64().unwrap()).abs() > 1e-9 || window_of(model) != used["contextWindow"].as_u64()
        {
            differences.push(format!("{model}: pw has ${usd} and {:?}, Claude Code {used}", window_of(model)));
        }
        assert!(used["webSearchRequests"].as_u64() >= Some(3), "{model} was not asked both ways");
        priced.insert(short_name(model));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert_eq!(priced, built_in().map(str::to_owned).collect());
}
