//! Tabs 5 and 6.

use crossterm::event::KeyCode;

use super::*;
use crate::model::books::timeline::{Added, Detail, LeadUp, OutputSizes, Source};

/// A reply of the main thread after the results of these calls, each a tool and its target.
pub fn step(id: &str, model: &str, counts: [u64; 4], results: &[(&str, &str)]) -> Event {
    let Event::Reply(plain) = reply(id, None, model, counts) else { unreachable!() };
    let result = |(tool, target): &(&str, &str)| Added {
        source: if tool.is_empty() { Source::Prompts } else { Source::Tool((*tool).into()) },
        target: Some((*target).to_owned()).filter(|target| !target.is_empty()),
        size: 100,
    };
    let lead_up = LeadUp { added: results.iter().map(result).collect(), ..LeadUp::default() };
    Event::Reply(Reply { lead_up, detail: Detail::Sizes, ..plain })
}

fn expensive_afternoon(lang: Lang) -> World {
    let start = [("system_tools", 15_000), ("mcp_tools", 9_000), ("memory_files", 4_000), ("skills", 0)];
    let (parser, long) = (
        "/home/ana/parser/src/parser.rs",
        "/opt/vendor/some/very/deep/folder/of/a/library/with/many/levels/in/it/lexer.rs",
    );
    let world = World::of([
        (0, Event::Began { project: "/home/ana/parser".into() }),
        (0, Event::StartingContext(start.map(|(id, tokens)| (id.to_owned(), tokens)).into())),
        (1, prompt("why is it slow?")),
        (10, step("1", "opus-5-5", [0, 200, 35_000, 0], &[])),
        (20, step("2", "opus-5-5", [0, 300, 42_000, 35_000], &[("Bash", "cargo test")])),
        (30, step("3", "opus-5-5", [0, 500, 90_300, 77_000], &[("Read", parser), ("Read", parser), ("Read", long)])),
        (7_830, prompt("one small question")),
        (7_870, step("4", "opus-5-5", [0, 100, 167_900, 0], &[("", "")])),
        (7_900, prompt("try it on sonnet")),
        (7_910, step("5", "sonnet-5-6", [0, 900, 168_100, 0], &[("", "")])),
        (7_920, step("6", "sonnet-5-6", [0, 50, 18_900, 168_100], &[("mcp__docs__search", "grammar")])),
    ]);
    World { lang, now: nine() + 3 * HOUR, ..world }
}

#[test]
fn context_and_turns_in_both_languages_and_at_any_width() {
    let frames =
        [(Lang::En, 48, [32, 26]), (Lang::Es, 39, [40, 32]), (Lang::En, 22, [55, 44])].map(|(lang, cells, rows)| {
            let world = expensive_afternoon(lang);
            [world.shown(Tab::Context, cells, rows[0]), world.shown(Tab::Turns, cells, rows[1])]
        });
    assert_snapshot!(frames.concat().join("\n\n"));
}

#[test]
fn a_prompt_has_one_number_on_both_tabs_that_list_it() {
    let world =
        World::of([(1, prompt("sin agentes")), (2, prompt("con uno")), (3, agent("a", "Plan", "pensar", None))]);
    assert!(world.shown(Tab::Agents, 48, 20).contains("Tarea 2 · "));
    let turns = lines(&world.draw(Tab::Turns, 48, 20).0);
    assert!(turns.windows(2).any(|rows| rows[0].starts_with("#2 ") && rows[1] == "  con uno"), "{turns:#?}");
}

#[test]
fn turns_can_be_put_most_expensive_first() {
    let (world, mut view) = (expensive_afternoon(Lang::En), View::default());
    let orders = [(); 2].map(|()| {
        let mut buffer = Buffer::empty(Rect::new(0, 0, 48, 40));
        view.draw(&mut buffer, Tab::Turns, &world.scene());
        let (tab, scroll) = view.tab(Tab::Turns);
        tab.key(KeyCode::Char('o'), &world.scene(), scroll);
        lines(&buffer).iter().filter(|line| line.starts_with('#')).map(|line| &line[..2]).collect::<String>()
    });
    assert_eq!(orders, ["#3#2#1", "#1#2#3"]);
}

#[test]
fn what_is_not_known_says_so() {
    let mut world = World::of([(1, prompt("hola")), (2, step("1", "de-la-casa", [9_000, 10, 0, 0], &[]))]);
    let shown = [Tab::Context, Tab::Turns].map(|tab| world.shown(tab, 48, 20)).concat();
    assert!(shown.contains("los relee: —") && shown.contains("sin precio") && !shown.contains('$'), "{shown}");
    world.apply(3, Event::Compacted(Compacted::default()));
    assert!(world.shown(Tab::Context, 48, 20).contains("Tras una compactación"));
}

#[test]
fn enter_opens_a_turn_with_its_agents_results_misses_and_thinking() {
    let mut world = expensive_afternoon(Lang::En);
    let Event::Reply(last) = step("7", "sonnet-5-6", [0, 1_000, 600, 187_000], &[("Grep", "TODO")]) else {
        unreachable!()
    };
    let output_sizes = OutputSizes { thinking: 3_000, text: 1_000, ..OutputSizes::default() };
    world.apply(7_921, agent("a", "Explore", "find the uses", None));
    world.apply(7_922, agent("b", "Plan", "left no transcript", None));
    world.apply(7_925, reply("a1", Some("a"), "haiku-5-5", [0, 2_000, 90_000, 0]));
    world.apply(7_930, Event::Reply(Reply { output_sizes, ..last }));
    let mut view = View::default();
    let mut after = |keys: &[KeyCode]| {
        let mut buffer = Buffer::empty(Rect::new(0, 0, 52, 32));
        for key in keys {
            view.draw(&mut buffer, Tab::Turns, &world.scene());
            let (tab, scroll) = view.tab(Tab::Turns);
            tab.key(*key, &world.scene(), scroll);
        }
        view.draw(&mut buffer, Tab::Turns, &world.scene());
        lines(&buffer).join("\n")
    };
    let newest = after(&[KeyCode::Enter]);
    let oldest = after(&[KeyCode::Esc, KeyCode::Down, KeyCode::Down, KeyCode::Enter]);
    assert_snapshot!(format!("{newest}\n\n{oldest}"));
    let list = after(&[KeyCode::Esc]);
    assert!(list.contains("#3") && list.contains("#1") && !list.contains("Back"), "{list}");
}
