//! The note that a fresh start hands to the model: what the conversation before it was about, from the record alone.

use std::path::Path;

use crate::claude::transcript::ending::Ending;
use crate::model::conversation::event::StepStatus;
use crate::model::conversation::session::Session;
use crate::model::saving::ways::NOTE_TOKENS;
use crate::text::{Lang, one_line};

/// Prose and code take three or four bytes a token, in any script.
const MOST_BYTES: usize = NOTE_TOKENS as usize * 11 / 4;
/// The bytes that each part may take. The last answer gets all that the others leave.
const EARLIER_PROMPTS: usize = 1_300;
const LAST_PROMPT: usize = 900;
const PLAN: usize = 700;
const FILES: usize = 700;
const PLACES: usize = 900;
const GAP: &str = " […] ";

pub fn write(session: &Session, ending: &Ending, transcript: Option<&Path>, lang: Lang) -> String {
    let mut note = tr!(
        lang,
        "Nota de pw: el usuario cerró una conversación para empezar de nuevo. Esto es lo que quedó registrado de ella. \
         Es contexto, no una petición: haz lo que pida su mensaje.",
        "A note from pw: the user ended a conversation to start fresh. This is what is on record of it. \
         It is background, not a request: do what their prompt asks."
    );
    let mut prompts: Vec<&str> =
        session.prompts.iter().filter(|one| !session.is_rewound(one.order)).map(|one| one.text.as_str()).collect();
    let last_in_brief = prompts.pop();
    let last = ending.prompt.as_deref().or(last_in_brief).unwrap_or_default();
    let earlier = list(prompts.into_iter().map(str::to_owned).collect(), EARLIER_PROMPTS, lang);
    add(&mut note, lang.pick("Lo que se pidió antes", "What was asked earlier"), &earlier);
    add(&mut note, lang.pick("Lo último que se pidió", "What was asked last"), &shortened(last, LAST_PROMPT));
    add(&mut note, lang.pick("El plan", "The plan"), &list(steps(session), PLAN, lang));
    add(&mut note, lang.pick("Archivos cambiados", "Files changed"), &list(files(session), FILES, lang));
    add(
        &mut note,
        lang.pick("Dónde hay más", "Where to find more"),
        &list(places(session, transcript, lang), PLACES, lang),
    );

    let title = lang.pick("La última respuesta", "The last answer");
    let room = MOST_BYTES.saturating_sub(note.len() + title.len() + "\n\n:\n".len());
    add(&mut note, title, &shortened(ending.answer.as_deref().unwrap_or_default(), room));
    note
}

fn add(note: &mut String, title: &str, text: &str) {
    if !text.is_empty() {
        note.extend(["\n\n", title, ":\n", text]);
    }
}

fn steps(session: &Session) -> Vec<String> {
    let mark = |status| match status {
        StepStatus::Done => "[x]",
        StepStatus::Running => "[>]",
        StepStatus::Pending => "[ ]",
    };
    session.plan.steps().iter().map(|step| format!("{} {}", mark(step.status), step.title)).collect()
}

fn files(session: &Session) -> Vec<String> {
    let in_project = |path: &String| {
        let inside = session.project.as_ref().and_then(|project| Path::new(path).strip_prefix(project).ok());
        inside.map_or(path.clone(), |inside| inside.display().to_string())
    };
    session.files_changed.iter().map(in_project).collect()
}

fn places(session: &Session, transcript: Option<&Path>, lang: Lang) -> Vec<String> {
    let summary = session.compactions.iter().rev().find_map(|compaction| compaction.summary_path.as_ref());
    let places = [
        session.history_path.as_ref().map(|path| tr!(lang, "el historial: {path}", "the history: {path}")),
        summary.map(|path| tr!(lang, "el último resumen: {path}", "the last summary: {path}")),
        transcript.map(|path| tr!(lang, "la transcripción (grande): {}", "the transcript (large): {}", path.display())),
    ];
    places.into_iter().flatten().collect()
}

/// A line for each item. If they do not all fit, the first stays, with as many of the last as do.
fn list(items: Vec<String>, most_bytes: usize, lang: Lang) -> String {
    const ROOM_FOR_THE_COUNT: usize = 32;
    let mut lines: Vec<String> =
        items.iter().map(|item| format!("- {}", shortened(&one_line(item), most_bytes / 2))).collect();
    let mut bytes: usize = lines.iter().map(|line| line.len() + 1).sum();
    let mut left_out = 0;
    while bytes + ROOM_FOR_THE_COUNT > most_bytes && left_out + 1 < lines.len() {
        left_out += 1;
        bytes -= lines[left_out].len() + 1;
    }
    if left_out > 0 {
        lines.splice(1..=left_out, [tr!(lang, "- ({left_out} más)", "- ({left_out} more)")]);
    }
    lines.join("\n")
}

/// A long text loses its middle, since a question that is still open comes at its end.
fn shortened(text: &str, most_bytes: usize) -> String {
    let text = text.trim();
    if text.len() <= most_bytes {
        return text.to_owned();
    }
    let half = most_bytes.saturating_sub(GAP.len()) / 2;
    [&text[..text.floor_char_boundary(half)], GAP, &text[text.ceil_char_boundary(text.len() - half)..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::conversation::event::{Compacted, Event, PlanChange};

    fn session(prompts: &[String], files: &[String]) -> Session {
        let steps = vec![("Read it".to_owned(), StepStatus::Done), ("Port it".to_owned(), StepStatus::Running)];
        let summary_path = Some("/shop/.claude/resumenes/1.md".to_owned());
        let mut events = vec![
            Event::Began { project: "/shop".into() },
            Event::Plan { id: "plan".into(), change: PlanChange::List(steps) },
            Event::HistoryAt("/shop/.claude/historial/1.md".into()),
            Event::Compacted(Compacted { summary_path, ..Compacted::default() }),
        ];
        events.extend(prompts.iter().map(|text| Event::Prompt { id: text.clone(), text: text.clone(), typed: true }));
        events.extend(files.iter().cloned().map(Event::FileChanged));
        let mut session = Session::new("s");
        for (at, event) in (0..).zip(events) {
            session.apply(&event.at(at));
        }
        session
    }

    #[test]
    fn it_has_what_was_asked_the_plan_the_files_the_places_and_the_last_answer() {
        let session = session(&["Port the importer".into(), "Now the…".into()], &["/shop/src/import.rs".into()]);
        let ending = Ending { prompt: Some("Now the tests".into()), answer: Some("Two fail.\nFix them?".into()) };
        let note = write(&session, &ending, Some(Path::new("/t/s.jsonl")), Lang::En);
        insta::assert_snapshot!(note.split_once("\n\n").unwrap().1, @r"
        What was asked earlier:
        - Port the importer

        What was asked last:
        Now the tests

        The plan:
        - [x] Read it
        - [>] Port it

        Files changed:
        - src/import.rs

        Where to find more:
        - the history: /shop/.claude/historial/1.md
        - the last summary: /shop/.claude/resumenes/1.md
        - the transcript (large): /t/s.jsonl

        The last answer:
        Two fail.
        Fix them?
        ");
    }

    #[test]
    fn a_long_conversation_keeps_its_start_and_its_end_within_the_limit() {
        let many = |name: &str| Vec::from_iter((0..500).map(|n| format!("{name} {n} {}", "語".repeat(70))));
        let answer = format!("First. {} Shall I go on?", "語".repeat(50_000));
        let ending = Ending { prompt: Some(answer.clone()), answer: Some(answer) };
        for lang in [Lang::Es, Lang::En] {
            let note = write(&session(&many("prompt"), &many("file")), &ending, None, lang);
            assert!(note.len() <= MOST_BYTES, "{}", note.len());
            assert!(note.contains("prompt 0 ") && note.contains("prompt 498 ") && note.contains("resumenes/1.md"));
            assert!(note.ends_with("Shall I go on?"));
        }
    }
}
