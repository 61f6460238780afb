//! A seeded account of any size, with the truth about its tokens, and the peer that reports are compared with.
//!
//! The benchmark includes this folder through `#[path]`, so it refers to nothing outside itself.

// The tests and the benchmark each use only a part of it.
#![allow(dead_code, unused_imports)]

mod ccusage;
mod damage;
pub mod dice;
mod thread;
mod truth;

use std::fs;
use std::path::Path;

pub use self::ccusage::ccusage;
use self::dice::Dice;
use self::thread::{Agent, Thread};
pub use self::truth::{Rows, Truth, rows, tokens};

/// 2026-09-01, in milliseconds since the epoch. Conversations start in the 90 days after it.
const EPOCH: i64 = 1_788_220_800_000;
const SPAN: u64 = 90 * 86_400_000;
const PROJECTS: [&str; 6] = ["shop", "blog", "parser", "infra", "mobile", "notes"];
const MAIN_MODELS: [&str; 3] = ["claude-opus-5-5", "claude-sonnet-5-6", "claude-fable-5-2"];
const AGENTS: [(&str, &str); 4] = [
    ("Explore", "claude-haiku-4-5-20251001"),
    ("Explore", "claude-haiku-5-5"),
    ("general-purpose", "claude-sonnet-5-6"),
    ("Plan", "claude-opus-5-5"),
];

/// Writes conversations into an account's folder until they fill `bytes`.
pub fn generate(account: &Path, seed: u64, bytes: u64) -> Truth {
    generate_as(account, seed, bytes, false)
}

/// The same, with half of the conversations behind a gateway that reuses one id, and damage that loses no request.
pub fn generate_awkward(account: &Path, seed: u64, bytes: u64) -> Truth {
    generate_as(account, seed, bytes, true)
}

fn generate_as(account: &Path, seed: u64, bytes: u64, is_awkward: bool) -> Truth {
    let (mut dice, mut truth) = (Dice::new(seed), Truth::default());
    // A small corpus has short conversations, so that it still has some of every kind.
    let longest = (bytes / 400_000).clamp(8, 800);
    while truth.bytes < bytes {
        conversation(&account.join("projects"), longest, is_awkward, &mut dice, &mut truth);
    }
    truth
}

fn conversation(projects: &Path, longest: u64, is_awkward: bool, dice: &mut Dice, truth: &mut Truth) {
    let cwd = format!("/home/ana/{}", dice.pick(&PROJECTS));
    let (folder, model) = (projects.join(cwd.replace('/', "-")), dice.pick(&MAIN_MODELS));
    let mut main = Thread::new(dice.uuid(), cwd, model, EPOCH + dice.below(SPAN) as i64, None);
    main.gateway_id = (is_awkward && dice.one_in(2)).then_some("relay");
    let saved = |text: &str, dice: &mut Dice| if is_awkward { damage::add_to(text, dice) } else { text.to_owned() };
    main.work(dice.skewed(2, longest), dice, truth);

    let subagents = folder.join(&main.session).join("subagents");
    for _ in 0..dice.skewed(1, 8) - 1 {
        let ((kind, model), id) = (dice.pick(&AGENTS), format!("a{:016x}", dice.roll()));
        let mut place = subagents.clone();
        if dice.one_in(8) {
            place.push("workflows/wf_1");
            write(&place.join("journal.jsonl"), "{\"type\":\"started\",\"key\":\"review\"}\n", truth);
        }
        let path = place.join(format!("agent-{id}.jsonl"));
        let mut agent = Thread::new(main.session.clone(), main.cwd.clone(), model, main.now, Some(Agent { id, kind }));
        agent.gateway_id = main.gateway_id;
        agent.work(dice.skewed(2, longest / 8 + 2), dice, truth);
        write(&path, &saved(&agent.text, dice), truth);
        write(&path.with_extension("meta.json"), &format!(r#"{{"agentType":"{kind}","description":"look"}}"#), truth);
        main.hear_from(&agent, dice);
    }
    write(&folder.join(format!("{}.jsonl", main.session)), &saved(&main.text, dice), truth);

    if dice.one_in(if is_awkward { 3 } else { 12 }) {
        let mut fork = main.fork(dice.uuid());
        fork.work(dice.skewed(2, longest / 4), dice, truth);
        write(&folder.join(format!("{}.jsonl", fork.session)), &saved(&fork.text, dice), truth);
    }
}

fn write(path: &Path, text: &str, truth: &mut Truth) {
    let written = fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text));
    written.unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
    truth.bytes += text.len() as u64;
    truth.files += 1;
}
