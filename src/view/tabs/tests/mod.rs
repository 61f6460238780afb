//! Whole frames of each tab, and the scenes that the tests of keys and clicks share with them.

mod inside_agents;
mod why;

use chrono::{Local, TimeZone};
use insta::assert_snapshot;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};

use super::colours::tone;
use super::*;
use crate::model::conversation::activity::{Activity, Call, CallState};
use crate::model::conversation::event::StepStatus::{Done, Pending, Running};
use crate::model::conversation::event::{AgentFacts, Cache, Charge, Compacted, Event, Gauges, Reply};
use crate::model::limits::counted::CountedPoints;
use crate::model::limits::{Reading, Window};
use crate::model::saving::keeper::Intent;
use crate::model::settings::routes::Routes;
use crate::model::{DAY, HOUR, MINUTE, SECOND};
use crate::testing::{agent, ended, plan, prompt, reply, session, usage};
use crate::text::width;

/// 09:00 on a Tuesday, in whatever zone the tests run.
pub fn nine() -> Millis {
    Local.with_ymd_and_hms(2026, 6, 9, 9, 0, 0).unwrap().timestamp_millis()
}

pub struct World {
    pub session: Option<Session>,
    pub card: Option<Card>,
    pub activities: Activities,
    pub limits: Limits,
    pub points: CountedPoints,
    pub settings: Settings,
    pub faults: Vec<String>,
    pub focus: Focus,
    pub colour: bool,
    pub lang: Lang,
    pub now: Millis,
}

impl World {
    pub fn empty() -> Self {
        let (limits, settings, now) = (Limits::default(), Settings::default(), nine() + 1910 * SECOND);
        Self {
            session: None,
            card: None,
            activities: Activities::new(),
            limits,
            points: CountedPoints::default(),
            settings,
            faults: Vec::new(),
            focus: Focus::Here,
            colour: true,
            lang: Lang::Es,
            now,
        }
    }

    pub fn of(events: impl IntoIterator<Item = (Millis, Event)>) -> Self {
        Self { session: Some(session(nine(), events)), card: Some(Card::default()), ..Self::empty() }
    }

    pub fn busy() -> Self {
        let (opus, cache) = ("claude-opus-5-5", Some(Cache { lifetime: HOUR, expires_at: nine() + 74 * MINUTE }));
        let steps = |statuses: [_; 3]| {
            ["Medir el parser", "Elegir la gramática", "Cambiar las llamadas"]
                .into_iter()
                .zip(statuses)
                .collect::<Vec<_>>()
        };
        let facts = |id: &str, facts| Event::Agent { id: id.into(), facts };
        let Event::Reply(haiku) = reply("r1", Some("a1"), "haiku-5-5", [10, 240, 9300, 0]) else { unreachable!() };
        let summary_path = Some("/home/ana/parser/.claude/resumenes/resumen-2026-06-09-07-10-00.md".into());
        let ping = Charge { id: "p".into(), agent: None, model: opus.into(), usage: usage([0, 1, 0, 220_000]) };
        let gauges = Gauges { model: Some(opus.into()), window: Some(1_000_000), compacts_at: Some(650_000), cache };
        let growth = (1..=8).map(|n| (n * 60, Event::Context(n as u64 * 80_000)));
        let mut world = Self::of(growth.chain([
            (0, Event::Began { project: "/home/ana/parser".into() }),
            (0, Event::Gauges(gauges)),
            (5, prompt("estudia el repositorio")),
            (10, agent("a0", "Plan", "trazar el cambio", None)),
            (20, agent("a0b", "Explore", "leer las pruebas", Some("a0"))),
            (25, reply("r0", Some("a0"), "opus-5-5", [20, 900, 41_000, 0])),
            (50, ended("a0b", true)),
            (200, ended("a0", false)),
            (
                600,
                Event::Compacted(Compacted {
                    reason: None,
                    from_wire: true,
                    before: Some(640_000),
                    after: Some(45_000),
                    summary_path,
                }),
            ),
            (700, Event::Context(60_000)),
            (842, prompt("migra el parser y revisa el cambio")),
            (845, plan("t1", &steps([Running, Pending, Pending]))),
            (849, agent("a1", "Explore", "buscar usos", None)),
            (849, facts("a1", AgentFacts { routed_from: Some(opus.into()), ..AgentFacts::default() })),
            (850, agent("a2", "general-purpose", "revisar", None)),
            (850, facts("a2", AgentFacts { name: Some("revisor".into()), ..AgentFacts::default() })),
            (860, Event::Reply(Reply { effort: Some("low".into()), ..haiku })),
            (870, reply("r2", Some("a2"), "opus-5-5", [0, 100, 3000, 0])),
            (921, ended("a1", false)),
            (955, plan("t2", &steps([Done, Pending, Pending]))),
            (1440, plan("t3", &steps([Done, Done, Running]))),
            (1450, reply("m1", None, "opus-5-5", [7, 800, 2800, 220_000])),
            (1460, Event::Pinged(ping)),
            (1470, Event::Cost(12.34)),
            (1480, Event::AgentTypes(vec!["revisor-de-seguridad".into()])),
            (1490, Event::HistoryAt("/home/ana/parser/.claude/historial/sesion-2026-06-09-07-00-00.md".into())),
        ]));
        let keeper = Intent::Ping { at: nine() + 69 * MINUTE, left: 11, then_compact: true };
        world.card = Some(Card { cache, keeper, compaction_due: Some(world.now + 24 * MINUTE), ..Card::default() });
        (world.settings.keep_cache, world.settings.routes) = (true, Routes::recommended());
        let mut read = |minute, window, percent, renews| {
            world.limits.read(nine() + minute * MINUTE, &Reading { window, percent, resets_at: Some(nine() + renews) })
        };
        for step in 0..4 {
            read(step * 10, Window::FiveHours, 34.0 + step as f64 * 10.0, 4 * HOUR);
        }
        read(30, Window::Week, 80.0, 3 * DAY + 13 * HOUR);
        read(30, Window::ModelWeek("Fable".into()), 12.0, 3 * DAY + 13 * HOUR);
        world
    }

    /// A session with `text` wherever foreign text can be.
    pub fn saying(text: &str) -> Self {
        let mut world = Self::of([
            (0, prompt(text)),
            (1, agent("a", text, text, None)),
            (2, agent("b", "Explore", text, Some("a"))),
            (3, reply("r", None, text, [1, 2, 3, 4])),
            (4, plan("t", &[(text, Running), (text, Pending)])),
            (5, Event::AgentTypes(vec![text.into()])),
            (6, Event::Compacted(Compacted { summary_path: Some(text.into()), ..Compacted::default() })),
            (7, Event::HistoryAt(text.into())),
        ]);
        let mut activity = Activity::default();
        activity.was_asked(text);
        activity.called(Call {
            id: "c".into(),
            at: 0,
            tool: text.into(),
            target: Some(text.into()),
            outcome: CallState::Pending,
        });
        activity.said(text);
        world.activities.insert("a".into(), activity);
        world.apply(8, why::step("r2", "opus-5-5", [1, 2, 3000, 4], &[(text, text)]));
        world
            .limits
            .read(world.now, &Reading { window: Window::ModelWeek(text.into()), percent: 5.0, resets_at: None });
        world
    }

    pub fn apply(&mut self, second: Millis, event: Event) {
        self.session.as_mut().unwrap().apply(&event.at(nine() + second * SECOND));
    }

    pub fn scene(&self) -> Scene<'_> {
        let Self { session, card, activities, limits, points, settings, faults, focus, colour, lang, now } = self;
        let (session, card) = (session.as_ref(), card.as_ref());
        Scene {
            session,
            months_saving: None,
            card,
            activities,
            limits,
            points,
            settings,
            faults,
            focus,
            colour: *colour,
            lang: *lang,
            now: *now,
        }
    }

    fn draw(&self, tab: Tab, width: u16, height: u16) -> (Buffer, Drawn) {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
        let drawn = View::default().draw(&mut buffer, tab, &self.scene());
        (buffer, drawn)
    }

    fn shown(&self, tab: Tab, width: u16, height: u16) -> String {
        lines(&self.draw(tab, width, height).0).join("\n")
    }

    /// The first four. The other two are in `why`.
    fn every_tab(&self, width: u16, heights: [u16; 4]) -> String {
        let shown = Tab::ALL.into_iter().zip(heights).map(|(tab, height)| self.shown(tab, width, height));
        Vec::from_iter(shown).join("\n\n")
    }
}

pub fn lines(buffer: &Buffer) -> Vec<String> {
    let line = |row: Rect| {
        let (mut text, mut x) = (String::new(), row.x);
        while x < row.right() {
            let symbol = buffer[(x, row.y)].symbol();
            text.push_str(symbol);
            x += width(symbol).max(1) as u16;
        }
        text.trim_end().to_owned()
    };
    buffer.area.rows().map(line).collect()
}

pub fn find(buffer: &Buffer, text: &str) -> Position {
    let lines = lines(buffer);
    let place = |(y, line): (usize, &String)| Some(Position::new(width(&line[..line.find(text)?]) as u16, y as u16));
    lines.iter().enumerate().find_map(place).unwrap_or_else(|| panic!("no {text:?} in {lines:#?}"))
}

#[test]
fn empty_tabs_say_what_will_appear() {
    assert_snapshot!(World::empty().every_tab(48, [9, 9, 20, 22]));
}

#[test]
fn busy_tabs() {
    assert_snapshot!(World::busy().every_tab(48, [20, 14, 26, 50]));
}

#[test]
fn busy_tabs_in_english_and_at_full_width() {
    assert_snapshot!(World { lang: Lang::En, ..World::busy() }.every_tab(90, [19, 13, 23, 46]));
}

#[test]
fn narrow_tabs() {
    assert_snapshot!(World::busy().every_tab(20, [40, 18, 40, 80]));
}

#[test]
fn low_tabs_keep_their_names_keys_and_the_sign_of_more() {
    assert_snapshot!(World::busy().every_tab(34, [5; 4]));
}

#[test]
fn wide_characters_wrap_whole() {
    assert_snapshot!(
        World::saying("構文解析器を移行して変更を確認する 👩‍💻 cafe\u{301}\x1b[31m").every_tab(40, [16, 13, 26, 50])
    );
}

#[test]
fn the_examples_of_the_guide_read_as_written() {
    let shown = World::busy().every_tab(52, [30; 4]);
    for example in [
        "[1 Agentes] [2 Tareas] [3 Enrutadores] [4 Sesión]\n[5 Contexto] [6 Turnos]\n",
        "Tarea 2 · 09:14:02 · 2 agentes · 12.650 tok\nmigra el parser y revisa el cambio\n",
        "✓ 09:14:09 → 09:15:21    1m12s     9.550 tok\n  Explore · buscar usos · haiku-5-5 · low · <0,01 $\n",
        "● 09:14:10 → en curso   17m40s     3.100 tok\n  revisor (general-purpose) · revisar · opus-5-5 ·\n",
        "█████████████░░░░░░░ 2/3 · 9m40s\n✓ 2 hechas · ● 1 en curso · ○ 0 pendientes\n\n",
        "✓ Medir el parser\n  09:14 → 09:15   1m50s\n",
        "● Cambiar las llamadas\n  09:24 → en curso\n",
    ] {
        assert!(shown.contains(example), "no {example:?} in\n{shown}");
    }
}

#[test]
fn the_names_of_the_tabs_are_all_there_and_never_touch() {
    for (lang, cells) in [Lang::Es, Lang::En].into_iter().flat_map(|lang| (39..100).map(move |cells| (lang, cells))) {
        let shown = World { lang, ..World::empty() }.shown(Tab::Tasks, cells, 20);
        assert!(Tab::ALL.iter().all(|tab| shown.contains(&format!("[{} {}]", tab.key(), tab.name(lang)))), "{shown}");
        assert!(!shown.contains("]["), "{shown}");
    }
}

#[test]
fn styles_tell_steps_apart_with_colour_and_without() {
    let mut world = World::of([(0, plan("t", &[("uno", Done), ("dos", Running), ("tres", Pending)]))]);
    let styles = |world: &World| {
        let (buffer, _) = world.draw(Tab::Tasks, 48, 20);
        ["uno", "dos", "tres", "Tareas", "Agentes"]
            .map(|text| &buffer[find(&buffer, text)])
            .map(|cell| (cell.fg, cell.modifier))
    };
    let expected = [
        (tone(Color::Green), Modifier::CROSSED_OUT),
        (tone(Color::Yellow), Modifier::BOLD),
        (Color::Reset, Modifier::DIM),
        (Color::Reset, Modifier::BOLD | Modifier::REVERSED),
        (Color::Reset, Modifier::empty()),
    ];
    assert_eq!(styles(&world), expected);
    world.colour = false;
    assert_eq!(styles(&world), expected.map(|(_, modifier)| (Color::Reset, modifier)));
}

#[test]
fn marks_and_figures_have_their_colours_unless_colour_is_off() {
    let mut world = World::busy();
    let colour = |tab, text| {
        let (buffer, _) = world.draw(tab, 48, 60);
        buffer[find(&buffer, text)].fg
    };
    assert_eq!(
        ["✓", "●", "✗"].map(|mark| colour(Tab::Agents, mark)),
        [Color::Green, Color::Yellow, Color::Red].map(tone)
    );
    assert_eq!(colour(Tab::Session, "222.807"), tone(Color::Green));
    assert_eq!(colour(Tab::Session, "80%"), tone(Color::Yellow));
    world.colour = false;
    let is_plain = |cell: &Cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset);
    assert!(Tab::ALL.iter().all(|tab| world.draw(*tab, 48, 60).0.content.iter().all(is_plain)));
}

#[test]
fn no_colour_is_left_to_the_theme_and_no_background_is_set() {
    let world = World { faults: vec!["fallo".into()], ..World::busy() };
    for cell in Tab::ALL.into_iter().flat_map(|tab| world.draw(tab, 48, 60).0.content) {
        assert!(matches!((cell.fg, cell.bg), (Color::Reset | Color::Indexed(16..), Color::Reset)), "{cell:?}");
    }
}

#[test]
fn the_pane_wakes_only_for_what_is_in_sight() {
    let mut world = World::busy();
    world.now += 250;
    let wakes = |world: &World| Tab::ALL.map(|tab| world.draw(tab, 48, 60).1.changes_in);
    // Tab 5's prices change when the cache expires.
    assert_eq!(wakes(&world), [Some(750), Some(750), None, Some(9750), Some(2_529_750), None]);

    let mut view = View::default();
    view.tab(Tab::Tasks).1.end();
    assert_eq!(view.draw(&mut Buffer::empty(Rect::new(0, 0, 48, 5)), Tab::Tasks, &world.scene()).changes_in, None);

    world.now += HOUR;
    assert_eq!(wakes(&world)[1], Some(19_750));
    (world.card, world.limits) = (None, Limits::default());
    assert_eq!(wakes(&world), [None; 6]);
}

#[test]
fn an_ended_session_stops_its_clocks_and_its_agents() {
    let mut world = World { card: None, ..World::busy() };
    world.apply(1500, Event::Closed);
    world.now += DAY;
    assert_snapshot!(world.every_tab(48, [11, 14, 9, 9]));
}

#[test]
fn clearing_leaves_running_agents_and_their_groups_totals() {
    let mut world = World::busy();
    world.apply(1500, agent("a3", "Explore", "huérfano", Some("a1")));
    world.apply(1501, Event::Cleared);
    assert_snapshot!([Tab::Agents, Tab::Tasks].map(|tab| world.shown(tab, 48, 11)).join("\n\n"));
}

#[test]
fn faults_and_the_read_only_mark_are_on_every_tab() {
    let mut world = World { faults: vec!["config.toml:3: falta\n«]»".into()], ..World::busy() };
    world.card.as_mut().unwrap().read_only = true;
    for (tab, height) in Tab::ALL.into_iter().flat_map(|tab| [(tab, 4), (tab, 30)]) {
        let shown = world.shown(tab, 48, height);
        assert!(shown.contains("! config.toml:3: falta «]»\nSolo lectura: seguida por su transcripción."), "{shown}");
    }
}

#[test]
fn the_keeper_has_words_for_every_intent() {
    use Intent::*;
    let at = nine() + HOUR;
    let pings = [Ping { at, left: 11, then_compact: true }, Ping { at, left: 1, then_compact: false }];
    let others = [Off, Unavailable, Working, NoCache, ShortCache, Expired, NoPrice, Stopped, Compact { at }, LetExpire];
    let mut world = World::busy();
    let mut said = Vec::new();
    for (intent, lang) in others.into_iter().chain(pings).flat_map(|intent| [(intent, Lang::Es), (intent, Lang::En)]) {
        (world.card.as_mut().unwrap().keeper, world.lang) = (intent, lang);
        let (buffer, _) = world.draw(Tab::Session, 100, 60);
        said.push(lines(&buffer).remove(find(&buffer, " ] c").y as usize - 1));
    }
    assert_snapshot!(said.join("\n"));
}

#[test]
fn a_rewrite_is_priced_by_the_lifetime_of_the_cache() {
    let mut world = World::busy();
    assert!(world.shown(Tab::Session, 48, 60).contains("Reescribirla 1,78 $"));
    world.card.as_mut().unwrap().cache = Some(Cache { lifetime: 5 * MINUTE, expires_at: world.now });
    let shown = world.shown(Tab::Session, 48, 60);
    assert!(shown.contains("5 min\nCaduca       09:31 · caducada\nReescribirla 1,11 $"), "{shown}");
}

#[test]
fn routing_to_a_more_expensive_model_is_told_as_a_cost() {
    let facts = AgentFacts { routed_from: Some("claude-sonnet-5-5".into()), ..AgentFacts::default() };
    let world = World::of([
        (0, Event::Agent { id: "a".into(), facts }),
        (1, reply("r", Some("a"), "opus-5-5", [1_000_000, 0, 0, 0])),
    ]);
    assert!(world.shown(Tab::Routes, 48, 30).contains("Sobrecoste estimado: 2,00 $"));
}
