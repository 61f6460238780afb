use std::collections::BTreeSet;
use std::sync::Arc;

use super::*;
use crate::model::books::timeline::{Added, Detail, Request, Setup, Source};
use crate::model::books::usage_log::ThreadLog;
use crate::model::pricing::prices::Prices;
use crate::model::pricing::usage::Usage;

const NOW: Millis = 100 * DAY;
const LISTING: &str =
    "- tidy: Tidies files, e.g. Rust's. Use it when asked.\nAlso for docs.\n- ops:ship: Ships it. Always.\n- bare";

/// Fifty requests at 100,000 tokens, of which the second follows calls of these tools.
fn conversation(at: Millis, tools: &[&str]) -> ToolUse {
    let request = Request {
        at,
        setup: Arc::new(Setup { model: "claude-opus-5-5".into(), ..Setup::default() }),
        usage: Usage { read: 99_000, write: 1000, write_1h: 1000, ..Usage::default() },
        context: 100_000,
        detail: Detail::Calls,
        ..Request::default()
    };
    let mut requests = vec![request; 50];
    let call = |tool: &&str| Added { source: Source::Tool((*tool).into()), target: None, size: 1 };
    requests[1].lead_up.added = tools.iter().map(call).collect();
    let thread = ThreadLog { requests, ..ThreadLog::default() };
    ToolUse::of_conversation([&thread].into_iter(), &Prices::default(), NOW - PERIOD)
}

/// So many conversations, of which the first `using` call these tools.
fn month(conversations: usize, using: usize, tools: &[&str]) -> ToolUse {
    let mut all = ToolUse::default();
    for index in 0..conversations {
        all.add(conversation(NOW - DAY, if index < using { tools } else { &[] }));
    }
    all
}

fn names(tools: &[Moved]) -> Vec<&str> {
    tools.iter().map(|tool| tool.name.as_str()).collect()
}

fn listed(at: Millis, listing: &str) -> Sighting {
    let skill_names = ["tidy", "ops:ship", "bare"].map(String::from).into();
    Sighting { at, skill_listing: listing.to_owned(), skill_names, ..Sighting::default() }
}

#[test]
fn with_under_ten_conversations_in_the_month_nothing_moves() {
    let mut used = month(9, 0, &[]);
    used.add(conversation(NOW - PERIOD - 1, &[]));
    assert_eq!(choose(&used, &Offer::default(), NOW), None);
}

#[test]
fn tools_that_are_never_called_go_and_the_basic_ones_stay() {
    let mut offer = Offer::default();
    let sizes = [("Write", 700), ("New", 3500), ("mcp__docs__search", 900)].map(|(name, bytes)| (name.into(), bytes));
    offer.see(&Sighting { sizes: sizes.into(), ..Sighting::default() });
    let fit = choose(&month(10, 1, &["AskUserQuestion"]), &offer, NOW).unwrap();
    assert_eq!(names(&fit.hidden), ["ListAgents", "New", "ReportFindings", "ScheduleWakeup", "Workflow"]);
    assert_eq!((fit.hidden[1].tokens, fit.fronted.len()), (1000, 0));
}

#[test]
fn a_tool_that_is_seldom_called_goes_only_if_carrying_it_costs_well_over_loading_it() {
    // A load is expected to cost $0.37, and carrying Workflow through a conversation $0.017.
    let goes = |conversations| {
        let fit = choose(&month(conversations, 1, &["Workflow"]), &Offer::default(), NOW).unwrap();
        names(&fit.hidden).contains(&"Workflow")
    };
    assert_eq!([30, 60].map(goes), [false, true]);
}

#[test]
fn a_tool_that_is_often_loaded_comes_to_the_front() {
    let fronted = |conversations, using| {
        choose(&month(conversations, using, &["WebFetch", "Grep"]), &Offer::default(), NOW).unwrap().fronted
    };
    assert_eq!(names(&fronted(12, 3)), ["WebFetch"]);
    assert!(fronted(12, 2).is_empty() && fronted(200, 3).is_empty());
}

#[test]
fn only_what_claude_code_places_otherwise_moves_and_nothing_without_the_search() {
    let fit = choose(&month(12, 6, &["WebFetch", "AskUserQuestion"]), &Offer::default(), NOW).unwrap();
    let placement = |front: &[&str]| Placement {
        front: front.iter().map(|name| name.to_string()).collect(),
        behind: vec!["WebFetch".into(), "ListAgents".into()],
    };
    let moved = fit.clone().within(&placement(&["ToolSearch", "Workflow", "AskUserQuestion"]));
    assert_eq!((names(&moved.hidden), names(&moved.fronted)), (vec!["Workflow"], vec!["WebFetch"]));
    assert_eq!(moved.tokens_saved(), 1675 - 1000);
    assert!(fit.within(&placement(&["Workflow"])).is_empty());
}

#[test]
fn a_skill_is_shortened_after_thirty_days_unless_it_was_used_or_has_changed() {
    let shown = |offer: &Offer, listing| {
        let fit = choose(&month(10, 0, &[]), offer, NOW).unwrap();
        skills::shorten(listing, &Vec::from_iter(fit.skills.iter().map(|skill| skill.digest))).0
    };
    let mut offer = Offer::default();
    offer.see(&listed(NOW - 29 * DAY, LISTING));
    assert_eq!(shown(&offer, LISTING), LISTING);

    offer.see(&listed(NOW - 30 * DAY, LISTING));
    assert_eq!(shown(&offer, LISTING), "- tidy: Tidies files, e.g. Rust's.\n- ops:ship: Ships it.\n- bare");

    let changed = LISTING.replace("docs", "tests");
    offer.see(&listed(NOW - DAY, &changed));
    offer.used_skills.insert("ship".into());
    assert_eq!(shown(&offer, &changed), changed);
}

#[test]
fn a_bullet_inside_a_description_is_no_skill() {
    let mut offer = Offer::default();
    offer.see(&listed(
        0,
        "Skills:\n\n- tidy: Tidies.\n- step: First this. Then that.\n- \n- ops:ship: 出荷する。常に。",
    ));
    let skills: BTreeSet<_> = offer.skills.values().map(|skill| (skill.name.as_str(), skill.tokens)).collect();
    assert_eq!(skills, [("tidy", 0), ("ops:ship", 2)].into());
}
