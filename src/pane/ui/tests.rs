use crossterm::event::KeyCode::{
    BackTab, Backspace, Char, Delete, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Up,
};
use proptest::prelude::*;
use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::*;
use crate::model::SECOND;
use crate::model::conversation::event::Event as Told;
use crate::model::settings::routes::{Route, Routes};
use crate::testing::{agent, ended, prompt, reply, seeded};
use crate::text::{Lang, width};
use crate::view::tabs::tests::{World, find, lines};

/// A pane that draws after every input, as the real one does.
struct Pane {
    ui: Ui,
    world: World,
    buffer: Buffer,
}

impl Pane {
    fn new(world: World, tab: Tab, width: u16, height: u16) -> Self {
        let mut pane =
            Self { ui: Ui { tab, ..Ui::default() }, world, buffer: Buffer::empty(Rect::new(0, 0, width, height)) };
        pane.shown();
        pane
    }

    fn shown(&mut self) -> String {
        self.ui.draw(&mut self.buffer, &self.world.scene());
        lines(&self.buffer).join("\n")
    }

    /// An input, and then a pause.
    fn send(&mut self, event: Event) -> Option<Effect> {
        let mut effects = self.send_for(event, 2 * SECOND);
        assert!(effects.len() < 2, "{effects:?}");
        effects.pop()
    }

    fn send_for(&mut self, event: Event, time: Millis) -> Vec<Effect> {
        let mut effects = self.ui.input(&event, &self.world.scene());
        self.world.now += time;
        effects.extend(self.ui.due(self.world.now));
        self.shown();
        effects
    }

    fn keys(&mut self, codes: &[KeyCode]) -> Vec<Effect> {
        codes.iter().filter_map(|code| self.send(Event::Key((*code).into()))).collect()
    }

    /// Keys with this gap between them, and then a pause.
    fn types(&mut self, text: &str, gap: Millis) -> Vec<Effect> {
        let key = |letter| Event::Key(if letter == '\n' { Enter } else { Char(letter) }.into());
        let typed: Vec<Effect> = text.chars().flat_map(|letter| self.send_for(key(letter), gap)).collect();
        [typed, self.send_for(Event::FocusGained, 2 * SECOND)].concat()
    }

    fn click(&mut self, text: &str, button: MouseButton) -> Option<Effect> {
        self.send(mouse(MouseEventKind::Down(button), find(&self.buffer, text)))
    }

    fn top(&self) -> String {
        lines(&self.buffer).into_iter().skip_while(|line| !line.starts_with('─')).nth(1).unwrap()
    }
}

fn mouse(kind: MouseEventKind, at: Position) -> Event {
    Event::Mouse(MouseEvent { kind, column: at.x, row: at.y, modifiers: KeyModifiers::NONE })
}

fn route(kind: &str, model: &str, effort: &str) -> Effect {
    Effect::Route(kind.into(), Some(Route::parse(Some(model), Some(effort)).unwrap()))
}

fn crowd(groups: Millis) -> World {
    World::of((1..=groups).flat_map(|n| {
        [(n, prompt(&format!("petición {n}"))), (n, agent(&n.to_string(), "Explore", &format!("agente {n}"), None))]
    }))
}

#[test]
fn tabs_are_chosen_by_key_and_by_click() {
    let mut pane = Pane::new(World::busy(), Tab::Agents, 48, 20);
    for (key, tab) in [
        (BackTab, Tab::ALL[Tab::ALL.len() - 1]),
        (KeyCode::Tab, Tab::Agents),
        (Char('4'), Tab::Session),
        (Char('9'), Tab::Session),
    ] {
        assert_eq!((pane.keys(&[key]), pane.ui.tab), (vec![], tab));
    }
    for tab in Tab::ALL {
        assert_eq!((pane.click(tab.name(Lang::Es), MouseButton::Left), pane.ui.tab), (None, tab));
    }
    let mut narrow = Pane::new(World::busy(), Tab::Agents, 20, 4);
    narrow.click("3", MouseButton::Left);
    assert_eq!(narrow.ui.tab, Tab::Routes);
}

#[test]
fn q_and_control_c_close_and_c_switches_the_keeper() {
    let mut pane = Pane::new(World::busy(), Tab::Session, 48, 60);
    assert_eq!(pane.keys(&[Char('q'), Char('c')]), [Effect::Close, Effect::KeepCache(false)]);
    assert_eq!(pane.send(Event::Key(KeyEvent::new(Char('c'), KeyModifiers::CONTROL))), Some(Effect::Close));
    assert_eq!(pane.send(Event::Key(KeyEvent::new(Char('c'), KeyModifiers::ALT))), None);
    pane.world.settings.keep_cache = false;
    pane.shown();
    assert_eq!(pane.click("[ Activar ]", MouseButton::Left), Some(Effect::KeepCache(true)));
}

#[test]
fn clearing_asks_first() {
    let mut pane = Pane::new(World::busy(), Tab::Routes, 48, 24);
    assert_eq!(pane.keys(&[Char('x')]), []);
    assert!(pane.shown().ends_with("¿Ocultar los agentes terminados y el plan?\n[ Sí ] s   [ No ] n"));
    assert_eq!(pane.keys(&[Esc, Char('s'), Char('x'), Char('r'), Char('y')]), []);
    assert_eq!(pane.keys(&[Char('x'), Char('s'), Char('x'), Char('y')]), [Effect::Clear, Effect::Clear]);
    for (button, effect) in [("[ No ]", None), ("[ Todo heredar ]", None), ("[ Sí ]", Some(Effect::Clear))] {
        pane.keys(&[Char('x')]);
        assert_eq!(pane.click(button, MouseButton::Left), effect);
        assert!(!pane.shown().contains('¿'));
    }
}

#[test]
fn long_lists_scroll_and_say_where_there_is_more() {
    let mut pane = Pane::new(crowd(1000), Tab::Agents, 48, 14);
    let signs = |pane: &mut Pane| ['▲', '▼'].map(|sign| pane.shown().contains(sign));
    assert_eq!(signs(&mut pane), [false, true]);
    pane.keys(&[Up, Down, Char('j'), Char('k')]);
    assert!(pane.shown().contains("agente 998") && signs(&mut pane) == [true, true]);
    pane.keys(&[Home]);
    pane.send(mouse(MouseEventKind::ScrollDown, Position::ORIGIN));
    pane.keys(&[PageDown, PageDown, PageUp, Char('2'), Char('1')]);
    assert_eq!(pane.top(), lines(&Pane::new(crowd(1000), Tab::Agents, 48, 30).buffer)[3 + 3 + 8]);
    pane.keys(&[End, Down, Down, Down]);
    assert_eq!((lines(&pane.buffer).remove(11), signs(&mut pane)), ("  Explore · agente 1".into(), [true, false]));
    pane.keys(&[Home]);
    assert!(pane.top().starts_with("Tarea 1000 "));
}

#[test]
fn new_agents_do_not_move_what_is_being_read() {
    let mut pane = Pane::new(crowd(20), Tab::Agents, 48, 13);
    pane.keys(&[PageDown]);
    let before = pane.shown();
    pane.world.apply(30, prompt("otra"));
    pane.world.apply(31, agent("nuevo", "Plan", "pensar", None));
    assert_eq!(pane.shown(), before);
    pane.keys(&[Home]);
    assert!(pane.top().starts_with("Tarea 21 "));
}

#[test]
fn a_pane_that_stays_open_shows_what_a_new_one_would() {
    for tab in Tab::ALL {
        let mut pane = Pane::new(World::busy(), tab, 48, 60);
        let more = reply("r9", Some("a2"), "sonnet-5-5", [0, 500, 0, 0]);
        let events = [more, ended("a2", false), Told::Cleared, Told::AgentRan { id: "a0".into() }];
        for (second, event) in (1500..).zip(events) {
            pane.world.apply(second, event);
            let mut fresh = pane.buffer.clone();
            Ui { tab, ..Ui::default() }.draw(&mut fresh, &pane.world.scene());
            assert_eq!(pane.shown(), lines(&fresh).join("\n"));
        }
    }
}

#[test]
fn an_agent_opens_by_key_and_by_click_and_the_list_is_found_as_it_was_left() {
    let mut pane = Pane::new(crowd(20), Tab::Agents, 48, 14);
    pane.keys(&[Down, PageDown, PageDown, Down]);
    let list = pane.shown();
    pane.keys(&[Enter]);
    let opened = lines(&pane.buffer).into_iter().find(|line| line.contains("Explore · agente")).unwrap();
    assert!(pane.shown().contains("Volver") && list.contains(&opened), "{opened} is not in\n{list}");
    pane.keys(&[Esc]);
    assert!(pane.shown().contains(&opened) && !pane.shown().contains("agente 20"));
    pane.keys(&[Home]);
    pane.click("agente 19", MouseButton::Left);
    assert_eq!(pane.ui.interests(), [Interest { agent: "19".into(), is_in_all: true }]);
    pane.click("Volver", MouseButton::Left);
    assert!(pane.top().starts_with("Tarea 20 "));
}

#[test]
fn only_the_selected_running_agent_is_stopped_and_only_after_a_yes() {
    let mut pane = Pane::new(World::busy(), Tab::Agents, 48, 30);
    assert_eq!(pane.keys(&[Char('d')]), []);
    assert!(!pane.shown().contains('¿'), "an ended agent cannot be stopped");
    pane.keys(&[Down, Char('d')]);
    assert!(pane.shown().contains("¿Detener a revisor (general-purpose) · revisar?"));
    assert_eq!(pane.keys(&[Enter, Char('d'), Char('n')]), []);
    assert_eq!(pane.types("ds", 100), []);
    assert_eq!(pane.keys(&[Char('d'), Char('s')]), [Effect::StopAgent("a2".into())]);
    pane.world.card.as_mut().unwrap().read_only = true;
    assert_eq!(pane.keys(&[Char('d'), Char('s')]), []);
}

#[test]
fn routes_are_edited_by_key() {
    let mut pane = Pane::new(World::busy(), Tab::Routes, 48, 24);
    assert_eq!(pane.keys(&[Enter, Backspace]), [route("Explore", "sonnet", "low"), route("Explore", "inherit", "low")]);
    assert_eq!(pane.keys(&[Down, Right, Char(' ')]), [route("general-purpose", "sonnet", "high")]);
    assert!(pane.buffer[find(&pane.buffer, "medium")].modifier.contains(Modifier::REVERSED));
    assert_eq!(pane.keys(&[Down, Delete, Char('d')]), vec![Effect::Route("Plan".into(), None); 2]);
    let presets = [Effect::Routes(Routes::recommended()), Effect::Routes(Routes::default())];
    assert_eq!(pane.keys(&[Char('r'), Char('i')]), presets);
    pane.keys(&[Down; 9]);
    assert_eq!(pane.keys(&[Left, Enter, Right, Enter, Backspace, Delete]), presets);
    assert_eq!(pane.keys(&[Char('1'), Enter, Char('r'), Char('i'), Char('d')]), []);
}

#[test]
fn routes_are_edited_by_click_at_any_width() {
    for width in [20, 48, 120] {
        let mut world = World::busy();
        world.settings.routes = Routes(vec![("*".into(), Route { model: Some("opus"), effort: Some("high") })]);
        let mut pane = Pane::new(world, Tab::Routes, width, 50);
        assert_eq!(pane.click("opus↓", MouseButton::Left), Some(route("Explore", "fable", "high")));
        assert_eq!(pane.click("high↓", MouseButton::Right), Some(route("Explore", "opus", "medium")));
        assert_eq!(pane.click("Los demás", MouseButton::Left), None);
        assert_eq!(pane.keys(&[Enter]), [route("*", "opus", "xhigh")]);
        for (button, routes) in [("[ Recomendados ]", Routes::recommended()), ("[ Todo heredar ]", Routes::default())] {
            assert_eq!(pane.click(button, MouseButton::Left), None);
            assert_eq!(pane.click("[ Sí ]", MouseButton::Left), Some(Effect::Routes(routes)));
        }
        assert_eq!(pane.click("[ Todo heredar ]", MouseButton::Right), None);
    }
}

fn with_own_routes(tab: Tab) -> Pane {
    let mut world = World::busy();
    world.settings.routes = Routes(vec![("Explore".into(), Route { model: Some("opus"), effort: None })]);
    Pane::new(world, tab, 48, 30)
}

#[test]
fn a_preset_asks_before_it_takes_the_users_own_rows() {
    let mut pane = with_own_routes(Tab::Routes);
    assert_eq!(pane.keys(&[Char('i')]), []);
    assert!(pane.shown().contains("¿Heredar en todo, y perder 1 fila tuya?"));
    assert_eq!(pane.keys(&[Enter, Char('r'), Char('n'), Char('r'), Esc]), []);
    assert_eq!(pane.keys(&[Char('r'), Char('s')]), [Effect::Routes(Routes::recommended())]);
}

#[test]
fn text_does_nothing_at_any_speed_on_any_tab() {
    let texts = [
        "continue\n",
        "fix the 3 failing cases in parser",
        "is it done?",
        "is",
        "hi",
        "did",
        "cd ..",
        "c\n",
        "3\n",
        " dime si sigue",
        "\ncontinúa",
        "3 cases remain",
        "yes\n",
        "rid",
        "Sí\n",
        "do it\n",
    ];
    for (tab, gap) in Tab::ALL.into_iter().flat_map(|tab| [0, 120, 300].map(|gap| (tab, gap))) {
        for text in texts.into_iter().chain(["quita eso"]) {
            let mut pane = with_own_routes(tab);
            assert_eq!((pane.types(text, gap), pane.ui.tab), (vec![], tab), "{text:?}, {gap} ms");
            assert_eq!(pane.keys(&[Enter]), [], "{text:?}, sent after a pause");
            assert_eq!(pane.keys(&[Char('c')]), [Effect::KeepCache(false)]);
        }
    }
    let mut pane = with_own_routes(Tab::Routes);
    assert_eq!((pane.send(Event::Paste("c".into())), pane.keys(&[Enter])), (None, vec![]));
}

#[test]
fn quick_keys_show_at_once_and_build_on_each_other() {
    let mut pane = with_own_routes(Tab::Routes);
    assert_eq!(pane.send_for(Event::Key(Enter.into()), 50), []);
    assert!(pane.shown().contains("fable"));
    let turned = [("fable", "inherit"), ("inherit", "inherit"), ("inherit", "low")];
    assert_eq!(pane.types("\nl ", 50), turned.map(|(model, effort)| route("Explore", model, effort)));
    assert_eq!(pane.types("4c", 0), [Effect::KeepCache(false)]);
    assert_eq!(pane.types("xy", 0), [Effect::Clear]);
}

#[test]
fn the_selected_route_stays_in_view_and_the_foot_can_be_reached() {
    let mut pane = Pane::new(World::busy(), Tab::Routes, 24, 6);
    for key in [[Down; 6], [Up; 6]].concat() {
        pane.keys(&[End, key]);
        assert!(pane.shown().contains('›'), "{}", pane.shown());
    }
    pane.keys(&[Down; 40]);
    assert!(!pane.shown().contains('▼'));
}

fn any_input() -> impl Strategy<Value = Event> {
    let named = [Up, Down, Left, Right, PageUp, PageDown, Home, End, Enter, Backspace, Delete, BackTab];
    let keys: Vec<KeyCode> = named.into_iter().chain("123456xsdrio".chars().map(Char)).collect();
    let kinds = vec![MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown, MouseEventKind::ScrollUp];
    prop_oneof![
        prop::sample::select(keys).prop_map(|code| Event::Key(code.into())),
        (prop::sample::select(kinds), 0..60u16, 0..20u16).prop_map(|(kind, x, y)| mouse(kind, Position::new(x, y))),
        (0..70u16, 0..30u16).prop_map(|(width, height)| Event::Resize(width, height)),
    ]
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_size_text_and_input_give_a_clean_frame(
        text in "(.|[\\x00-\\x1f /漢👍\u{301}\u{200d}\u{202e}\u{fe0f}]){0,40}",
        (tab, columns, rows) in (0..Tab::ALL.len(), prop_oneof![0..4u16, 0..70u16], prop_oneof![0..4u16, 0..30u16]),
        (is_live, has_fault, lang) in (any::<bool>(), any::<bool>(), prop::sample::select(vec![Lang::Es, Lang::En])),
        inputs in prop::collection::vec(any_input(), 1..16),
    ) {
        let mut world = World { lang, faults: vec![text.clone(); has_fault.into()], ..World::saying(&text) };
        world.card = world.card.filter(|_| is_live);
        let mut pane = Pane::new(world, Tab::ALL[tab], columns, rows);
        for input in inputs {
            if let Event::Resize(columns, rows) = input {
                pane.buffer.resize(Rect::new(0, 0, columns, rows));
            }
            pane.send(input);
            prop_assert!(pane.ui.drawn.changes_in.is_none_or(|wait| wait > 0));
            for line in lines(&pane.buffer) {
                prop_assert!(width(&line) <= pane.buffer.area.width.into(), "{line:?}");
                prop_assert!(!line.contains(|c: char| c.is_control() || c == '\u{202e}'), "{line:?}");
            }
        }
    }
}
