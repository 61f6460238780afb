//! What tab 1 shows of an agent's work.

use crossterm::event::KeyCode;

use super::*;
use crate::model::live::card::{PermissionWait, State};

fn at_work() -> World {
    let mut world = World { lang: Lang::En, ..World::busy() };
    let call = |id: &str, tool: &str, target: &str| {
        let (at, outcome) = (world.now - 8 * SECOND, CallState::Pending);
        Call { id: id.into(), at, tool: tool.into(), target: Some(target.into()), outcome }
    };
    let [mut done, mut running] = [(); 2].map(|()| Activity { is_whole: true, ..Activity::default() });
    done.was_asked("Find the callers of parse.\nLook in every crate.\n\nList them:\n- by crate\n- by file\n- by age");
    for activity in [&mut done, &mut running] {
        activity.called(call("1", "Read", "/home/ana/parser/src/lib.rs"));
        activity.got_result("1", false);
        activity.called(call("2", "Bash", "grep -rn parse"));
    }
    done.got_result("2", true);
    done.said("14 callers in 3 crates:\n  - core, where most of them are, and where the oldest is\n  - cli");
    world.activities = [("a1".into(), done), ("a2".into(), running)].into();
    world
}

#[test]
fn rows_tell_what_each_agent_does_and_one_opens_whole() {
    let (world, mut view, mut buffer) = (at_work(), View::default(), Buffer::empty(Rect::new(0, 0, 48, 34)));
    view.draw(&mut buffer, Tab::Agents, &world.scene());
    let (tab, scroll) = view.tab(Tab::Agents);
    tab.key(KeyCode::Enter, &world.scene(), scroll);
    view.draw(&mut buffer, Tab::Agents, &world.scene());
    let lists = [39, 60].map(|cells| world.shown(Tab::Agents, cells, 26)).join("\n\n");
    assert_snapshot!(format!("{lists}\n\n{}", lines(&buffer).join("\n")));
}

#[test]
fn figures_line_up_from_39_columns_whatever_their_size_and_depth() {
    let mut world = at_work();
    world.apply(1500, agent("deep", "Explore", "más hondo", Some("a0b")));
    world.apply(1501, reply("r8", Some("deep"), "opus-5-5", [0, 0, 850_000, 0]));
    world.apply(1502, reply("r9", Some("a2"), "opus-5-5", [0, 0, 12_345_678, 0]));
    world.apply(2300, ended("deep", false));
    for cells in 39..54 {
        let shown = lines(&world.draw(Tab::Agents, cells, 50).0);
        let rows: Vec<_> = shown.iter().filter(|line| line.contains(" → ")).collect();
        assert!(rows.len() == 5 && rows.iter().all(|row| width(row) == usize::from(cells.min(44))), "{rows:#?}");
        assert!(rows.iter().any(|row| row.ends_with(" —")), "an agent with no request on record");
    }
}

#[test]
fn a_wait_for_permission_is_told_and_on_a_team_account_inferred() {
    let mut world = at_work();
    let card = world.card.as_mut().unwrap();
    (card.state, card.waiting_for) = (State::Waiting, Some("permission prompt".into()));
    assert!(world.shown(Tab::Agents, 80, 30).contains("◆ probably waits for permission: Bash grep -rn parse"));
    for (agent, is_shown) in [(Some("a2".to_owned()), true), (None, false)] {
        let wait = PermissionWait { agent, tool: "Bash".into(), target: Some("make".into()), since: 0 };
        world.card.as_mut().unwrap().permissions = vec![wait];
        let shown = world.shown(Tab::Agents, 80, 30);
        assert_eq!([shown.contains("◆ waits for permission: Bash make"), shown.contains('◆')], [is_shown; 2]);
    }
}
