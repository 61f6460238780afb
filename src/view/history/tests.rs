use chrono::{Local, TimeZone};
use proptest::prelude::*;

use super::*;
use crate::model::conversation::event::{Compacted, Event, StepStatus};
use crate::model::{DAY, MINUTE};
use crate::testing::{agent, ended, plan, prompt, reply, seeded, session};

const MARKUP: &str =
    "title a|b\\| <b>x</b> `c` [d](e) #(ls); %%{init}%% *f* _g_ h_i $j$ &lt;\x1b[31m\n```\n# k: http://l.m/<i a=b>";

fn start() -> Millis {
    Local.with_ymd_and_hms(2026, 10, 7, 9, 14, 0).unwrap().timestamp_millis()
}

fn written(session: &Session, lang: Lang, after: Millis) -> String {
    let zone = local(start()).format("(UTC%:z)").to_string();
    history(session, lang, after).markdown().replace(&zone, "(zone)")
}

fn history(session: &Session, lang: Lang, after: Millis) -> History {
    let prices = Prices::default();
    History::of(session, &Insight::of(session, &prices), &prices, lang, start() + after)
}

fn drawn(session: &Session, width: usize) -> Vec<String> {
    history(session, Lang::En, 15 * MINUTE).lines(width).iter().map(Line::to_string).collect()
}

/// A session with this text wherever foreign text can be.
fn saying(text: &str) -> Session {
    let events = [
        Event::Began { project: text.into() },
        prompt(text),
        Event::FileChanged(text.into()),
        sample::after_result(reply("m0", None, "opus-5-5", [1, 2, 3, 0]), text, text),
        sample::after_result(reply("m1", None, "opus-5-5", [1, 2, 300, 3]), text, text),
        plan("p", &[(text, StepStatus::Running)]),
        agent("a", text, text, None),
        reply("m", Some("a"), text, [1, 2, 3, 4]),
    ];
    let compacted = Event::Compacted(Compacted { summary_path: Some(text.into()), ..Compacted::default() });
    session(start(), [compacted].into_iter().chain(events).map(|event| (0, event)))
}

/// For each line, the characters that give it structure and are not escaped.
fn skeleton(document: &str) -> Vec<String> {
    let structure = |line: &str| {
        let (mut kept, mut chars, is_chart) = (String::new(), line.chars(), line.starts_with("    "));
        while let Some(c) = chars.next() {
            match c {
                '\\' => drop(chars.next()),
                '`' if !line.starts_with("```") => assert!(chars.find(|c| "`|".contains(*c)) == Some('`'), "{line}"),
                '|' | '<' | '>' | '[' | ']' | '#' | '`' => kept.push(c),
                '*' if !is_chart => kept.push(c),
                ':' | ';' | '%' if is_chart => kept.push(c),
                _ => {}
            }
        }
        kept
    };
    document.lines().map(structure).collect()
}

#[test]
fn a_busy_session_is_told_in_both_languages() {
    insta::assert_snapshot!("busy_es", written(&sample::busy(start()), Lang::Es, 15 * MINUTE));
    insta::assert_snapshot!("busy_en", written(&sample::busy(start()), Lang::En, 15 * MINUTE));
}

#[test]
fn a_terminal_gets_no_markdown_and_no_line_but_a_command_wider_than_itself() {
    let (busy, zone) = (sample::busy(start()), local(start()).format("(UTC%:z)").to_string());
    insta::assert_snapshot!("terminal", drawn(&busy, 80).join("\n").replace(&zone, "(zone)"));
    for (session, width) in [(&busy, 40), (&busy, 60), (&saying("漢字漢字 🚀"), 40)] {
        let lines = drawn(session, width);
        assert!(lines.iter().all(|line| crate::text::width(line) <= width || line.contains("--resume")), "{lines:#?}");
    }
    assert!(!drawn(&saying(MARKUP), 0).concat().contains(char::is_control));
}

#[test]
fn a_prompt_has_one_number_whether_or_not_those_before_it_launched_agents() {
    let events = [(0, prompt("hello")), (5, prompt("search")), (6, agent("a", "Explore", "callers", None))];
    let text = written(&session(start(), events), Lang::En, MINUTE);
    assert!(text.contains("|   2 | ") && text.contains("### Prompt 2 ") && !text.contains("Prompt 1"), "{text}");
}

#[test]
fn the_command_that_resumes_it_quotes_its_folder() {
    let command = |project: &str| resume_command(&session(0, [(0, Event::Began { project: project.into() })]));
    assert_eq!(command("/a b/$(x)").unwrap(), "cd '/a b/$(x)' && claude --resume s1");
    assert_eq!(command("/a\nb").unwrap(), "claude --resume s1");
}

#[test]
fn an_empty_session_has_only_its_summary() {
    insta::assert_snapshot!("empty", written(&Session::new("s1"), Lang::En, 0));
}

#[test]
fn markup_stays_text() {
    insta::assert_snapshot!("markup", written(&saying(MARKUP), Lang::En, MINUTE));
}

#[test]
fn wide_characters_keep_the_columns_aligned() {
    insta::assert_snapshot!("wide_characters", written(&saying("漢字漢字 🚀 e\u{301}"), Lang::En, MINUTE));
}

#[test]
fn clearing_the_screen_takes_nothing_away() {
    let mut cleared = sample::busy(start());
    cleared.apply(&Event::Cleared.at(start() + 14 * MINUTE));
    assert_eq!(written(&cleared, Lang::Es, DAY), written(&sample::busy(start()), Lang::Es, DAY));
}

#[test]
fn a_conversation_that_is_over_reads_the_same_later() {
    let mut closed = sample::busy(start());
    for record in closed.ending(start() + 20 * MINUTE) {
        closed.apply(&record);
    }
    assert_eq!(written(&closed, Lang::En, DAY), written(&closed, Lang::En, 9 * DAY));
    assert!(written(&closed, Lang::En, DAY).contains("**Duration:** 20m00s"));
    let transcript = session(start(), [(0, Event::Began { project: "/p".into() }), (90, prompt("hola"))]);
    assert!(written(&transcript, Lang::En, DAY).contains("**Duration:** 1m30s"));
}

#[test]
fn a_time_on_a_later_day_has_its_date() {
    let mut session = sample::busy(start());
    session.apply(&ended("a3", false).at(start() + DAY));
    assert!(written(&session, Lang::En, DAY).contains("| 09:24:10 | 2026-10-08 09:14:00 |"));
}

#[test]
fn the_timeline_keeps_the_longest_and_the_tables_keep_all() {
    let run = |n: i64| {
        let id = n.to_string();
        [(0, agent(&id, "Explore", &format!("job {n}."), None)), (n, ended(&id, false))]
    };
    let text = written(&session(start(), (1..=500).flat_map(run)), Lang::En, DAY);
    assert_eq!((text.matches(" :done, ").count(), text.matches("| ✓ done").count()), (gantt::MOST_BARS, 500));
    assert!(text.contains("job 441. :done") && !text.contains("job 440. :done"));
    assert!(text.contains("The 60 longest of 500 are drawn"));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_text_changes_the_structure(
        chars in prop::collection::vec(prop_oneof![any::<char>(), prop::sample::select(Vec::from_iter(MARKUP.chars()))], 0..80),
    ) {
        let text = written(&saying(&String::from_iter(chars)), Lang::En, MINUTE);
        prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{}", text);
        prop_assert_eq!(skeleton(&text), skeleton(&written(&saying("plain"), Lang::En, MINUTE)), "{}", text);
    }
}
