//! Caps in points of the week, with the real host. Each request of twenty cents uses a point.

use std::time::{Duration, SystemTime};

use super::budget::{looping, requests, until_stopped, with_budget};
use crate::harness::{Desk, Step};

fn desk() -> Desk {
    let desk = with_budget("at_cap = 'stop'");
    desk.api.set_limit("7d", 0.10, SystemTime::now() + Duration::from_hours(72));
    desk.api.use_up_limit("7d", [0.0, 1e-6, 0.0, 0.0]);
    desk
}

#[test]
fn a_days_cap_in_points_stops_and_says_so_in_points() {
    let desk = desk();
    // The first request comes before the first reading.
    desk.api.script("loop", until_stopped(17));
    assert!(desk.pw(&["budget", "day", "15%"]).success().contains("15 puntos"));
    let claude = desk.start(200, &[]);

    desk.type_line("run:loop");
    desk.expect(&["Parado en el tope: hoy la cuenta lleva ≈1", "de 15 puntos de la semana", "seguir hasta 30 puntos"]);
    desk.expect_status(claude, "idle");

    let made = requests(&desk, "loop");
    assert!((15..=18).contains(&made), "{made}");
    assert_eq!(desk.pw(&["budget", "--check"]).status.code(), Some(1));
    desk.run(&["claude", "-p", "run:loop"]).failure();
    assert_eq!(requests(&desk, "loop"), made);
    let shown = desk.pw_json(&["budget", "--json"]);
    assert!(shown["day_points"] == 15.0 && shown["today_points"].as_f64() >= Some(15.0), "{shown}");
}

#[test]
fn use_elsewhere_counts_towards_no_cap() {
    let desk = desk();
    desk.pw(&["budget", "day", "15%"]).success();
    desk.api.script("first", looping(6, "first done"));
    desk.api.script("second", looping(4, "second done"));
    let claude = desk.start(200, &[]);
    desk.turn(claude, "run:first", "first done");

    desk.api.raise_limit("7d", 0.40);
    desk.turn(claude, "run:second", "second done");

    desk.expect(&["60%"]);
    let points = desk.until("the points of both turns", || {
        desk.pw_json(&["budget", "--json"])["today_points"].as_f64().filter(|points| *points >= 8.0)
    });
    assert!(points < 12.0 && !desk.screen().contains("Parado"), "{points}");
}

#[test]
fn an_agent_and_a_conversation_take_caps_in_points() {
    let desk = desk();
    desk.pw(&["budget", "agent", "8%"]).success();
    desk.api.script("loop", until_stopped(10));
    desk.api.script("main", [Step::default().agent("general-purpose", "the looper", "loop"), Step::say("launched")]);
    let claude = desk.start(200, &[]);
    desk.type_line("run:main");
    desk.expect(&["Parado en el tope: el agente «the looper» lleva ≈", "de 8 puntos"]);
    desk.expect_status(claude, "idle");
    assert!((8..=11).contains(&requests(&desk, "loop")), "{}", requests(&desk, "loop"));

    desk.type_line("/pw cap 5%");
    desk.expect(&["Parado en el tope: esta sesión lleva ≈", "de 5 puntos"]);
}

#[test]
fn with_no_limit_to_read_it_says_so_and_stops_nothing() {
    let desk = with_budget("at_cap = 'stop'");
    desk.api.remove_limits();
    desk.api.script("main", looping(4, "main done"));
    assert!(desk.pw(&["budget", "session", "1%"]).stderr.contains("límite semanal"));
    let claude = desk.start(200, &[]);

    desk.turn(claude, "run:main", "main done");

    desk.expect(&["Los topes en puntos no se aplican"]);
}
