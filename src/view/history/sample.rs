//! A quarter of an hour of invented work, for the tests of the views that record a session.

use crate::model::Millis;
use crate::model::books::timeline::{Added, Detail, LeadUp, Source};
use crate::model::conversation::event::StepStatus::{Done, Pending, Running};
use crate::model::conversation::event::{Compacted, Event, Gauges, Reply};
use crate::model::conversation::session::Session;
use crate::testing::{agent, ended, plan, prompt, reply, session};

/// The reply, with a tool's result before it.
pub fn after_result(event: Event, tool: &str, target: &str) -> Event {
    let Event::Reply(reply) = event else { unreachable!() };
    let added = vec![Added { source: Source::Tool(tool.into()), target: Some(target.into()), size: 1 }];
    Event::Reply(Reply { detail: Detail::Sizes, lead_up: LeadUp { added, ..LeadUp::default() }, ..reply })
}

pub fn busy(start: Millis) -> Session {
    let steps = |id, [first, second]: [_; 2]| {
        plan(id, &[("Medir el parser", first), ("Cambiar las llamadas", second), ("Probar", Pending)])
    };
    let Event::Reply(search) = reply("m2", Some("a1"), "haiku-5-5", [50, 1500, 8000, 0]) else { unreachable!() };
    let summary_path = Some("/home/ana/tienda/.claude/resumenes/resumen-2026-10-07-09-22-20.md".to_owned());
    let compacted =
        Compacted { from_wire: true, before: Some(650_120), after: Some(14_300), summary_path, reason: None };
    let gauges = Gauges { window: Some(1_000_000), compacts_at: Some(650_000), ..Gauges::default() };
    let events = [
        (0, Event::Began { project: "/home/ana/tienda".into() }),
        (0, Event::Opened { interactive: true }),
        (0, Event::Gauges(gauges)),
        (2, prompt("migra el parser y revisa el cambio")),
        (3, plan("p0", &[("Leer el código", Running)])),
        (5, reply("m1", None, "opus-5-5", [100, 2000, 40_000, 0])),
        (8, steps("p1", [Running, Pending])),
        (9, agent("a1", "Explore", "buscar usos", None)),
        (20, Event::Reply(Reply { effort: Some("low".into()), ..search })),
        (30, agent("a2", "Plan", "ordenar los cambios", Some("a1"))),
        (45, ended("a2", true)),
        (81, ended("a1", false)),
        (118, steps("p2", [Done, Pending])),
        (500, Event::Compacted(compacted)),
        (590, prompt("sigue con las llamadas")),
        (600, steps("p3", [Done, Running])),
        (605, reply("m3", None, "opus-5-5", [100, 900, 30_000, 0])),
        (610, agent("a3", "general-purpose", "revisar", None)),
        (620, reply("m4", Some("a3"), "opus-5-5", [100, 1000, 2000, 0])),
        (
            625,
            after_result(
                reply("m5", None, "opus-5-5", [100, 200, 42_000, 0]),
                "Read",
                "/home/ana/tienda/src/parser.rs",
            ),
        ),
        (626, Event::FileChanged("/home/ana/tienda/src/parser.rs".into())),
        (630, Event::Cost(1.09)),
    ];
    session(start, events)
}
