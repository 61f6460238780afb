use proptest::prelude::*;
use ratatui::style::{Modifier, Style};

use super::*;
use crate::model::conversation::event::Cache;
use crate::model::conversation::session::Cost;
use crate::model::live::card::{Card, State};
use crate::model::{DAY, HOUR, MINUTE, SECOND};
use crate::testing::seeded;
use crate::text;
use crate::view::band::ORANGE;

const NOW: Millis = 20_000 * DAY;

fn card(name: &str, state: State, ago: Millis) -> Card {
    Card {
        project: format!("/home/ana/{name}"),
        state,
        since: NOW - ago,
        context: Some(222_807),
        window: Some(1_000_000),
        title: Some(format!("Arreglar las pruebas de {name}")),
        model: Some("claude-opus-5-5".into()),
        cost: Some(Cost { usd: 18.4, is_estimate: false }),
        new_tokens: 2_431_870,
        cache: Some(Cache { lifetime: HOUR, expires_at: NOW - ago + HOUR }),
        ..Card::default()
    }
}

fn busy() -> Vec<Card> {
    let step = Some("Cambiar las llamadas al parser".to_owned());
    vec![
        Card { waiting_for: Some("permission prompt".into()), ..card("tienda", State::Waiting, 72 * SECOND) },
        Card { unseen: true, new_tokens: 9550, ..card("notas", State::Idle, 18 * MINUTE) },
        Card { running_agents: 3, step, ..card("compilador-de-consultas", State::Working, 5 * SECOND) },
        card("web", State::Idle, 3 * HOUR),
        Card { project: "/srv/api".into(), read_only: true, ..Card::default() },
    ]
}

fn listed(cards: &[Card]) -> Vec<ListedSession> {
    let listed = |(card, index): (&Card, u32)| ListedSession {
        card: card.clone(),
        window: (!card.read_only).then(|| format!("main:{index}")),
        awaited: card.waiting_for.as_ref().map(|_| "Bash python3 migrate.py".into()),
    };
    cards.iter().zip(0..).map(listed).collect()
}

fn shown(cards: &[Card], selected: Option<usize>, width: usize, lang: Lang) -> String {
    table(&listed(cards), selected, width, lang, NOW).iter().map(|line| format!("{line}\n")).collect()
}

#[test]
fn columns_drop_as_the_list_narrows() {
    let at = |width| format!("{width}\n{}", shown(&busy(), None, width, Lang::Es));
    insta::assert_snapshot!("busy", [200, 140, 100, 80].map(at).concat());
    insta::assert_snapshot!("narrow", [60, 40, 20].map(at).concat());
}

#[test]
fn no_sessions_leave_the_header() {
    let headings = "Project  Title  State  For  Window  Model  Context  Cost  New tokens  Agents  Cache  Step\n";
    assert_eq!(shown(&[], None, 90, Lang::En), headings);
}

#[test]
fn wide_characters_keep_the_columns_aligned() {
    let wide = Card {
        step: Some("🚀 漢字\n\x1b[31m漢字漢字漢字".into()),
        ..card(&"漢字".repeat(9), State::Working, 0)
    };
    insta::assert_snapshot!(
        "wide_characters",
        shown(&[card("cafe\u{301}", State::Waiting, 0), wide], Some(0), 84, Lang::En)
    );
}

#[test]
fn the_selection_and_those_that_wait_stand_out() {
    let lines = table(&listed(&busy()), Some(1), 100, Lang::En, NOW);
    let is_marked = |line: &Line| (line.to_string().starts_with('›'), line.style.add_modifier == Modifier::REVERSED);
    assert!(lines.iter().enumerate().all(|(row, line)| is_marked(line) == (row == 2, row == 2)));
    let state = lines[1].iter().find(|span| span.content.contains("waits: permission")).unwrap();
    assert_eq!(state.style, Style::new().fg(ORANGE).bold());
}

#[test]
fn reasons_are_translated_or_passed_on_as_one_line() {
    let reasons = ["input needed", "Dialog open", "approve\n\x1bBash"].map(|reason| waiting_reason(reason, Lang::Es));
    assert_eq!(reasons, ["respuesta", "diálogo abierto", "approve Bash"]);
}

#[test]
fn hints_name_the_keys() {
    assert_eq!(hints(Lang::En).to_string(), "↑↓ select  Enter jump  q close");
}

#[test]
fn the_preview_shows_the_end_of_the_pane_as_text() {
    let pane = format!("{}\n\n\n Do you want to proceed?\n   1. \u{202e}Yes\n\n", "earlier\n".repeat(30));
    let sessions = listed(&busy());
    let in_sight = 0..room_for_rows(sessions.len(), 16);
    let list = LiveList { sessions: &sessions, in_sight, selected: Some(0), preview: Some(&pane), failure: None };
    let lines: Vec<String> = list.lines(80, 16, Lang::En, NOW).iter().map(Line::to_string).collect();
    assert!(lines[6].starts_with("── waits: permission · Bash python3 migrate.py · Arreglar las pruebas de tienda"));
    assert_eq!(lines[12..15], ["earlier", " Do you want to proceed?", "   1. Yes"]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_fits_any_width(
        words in any::<[Vec<char>; 3]>(),
        (since, new_tokens, context) in any::<(i64, u64, Option<u64>)>(),
        selected in proptest::option::of(0..4usize),
        width in 0..=250usize,
    ) {
        let [project, reason, step] = words.map(String::from_iter);
        let (waiting_for, step, usual) = (Some(reason), Some(step), card("web", State::Waiting, 0));
        let odd = Card { title: step.clone(), model: step.clone(), project, waiting_for, step, since, new_tokens, context, ..usual.clone() };
        let lines = table(&listed(&[odd, usual]), selected, width, Lang::Es, NOW);
        prop_assert_eq!(lines.len(), 3);
        for line in lines {
            let cells: usize = line.iter().map(|span| text::width(&span.content)).sum();
            prop_assert!(cells <= width && !line.to_string().contains(char::is_control), "{}", line);
        }
    }
}
