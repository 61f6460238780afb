//! The figures of a live session.

use crate::harness::{Desk, Gate, Step};

#[test]
fn context_and_spend_are_exact_in_the_band_the_pane_and_the_record() {
    let (desk, gate) = (Desk::new().set_up(""), Gate::new());
    desk.api.script(
        "main",
        [
            Step::say("launching").usage(7, 800, 2_000, 220_000).agent("Explore", "buscar usos", "search"),
            Step::say("agent is off").usage(3, 100, 500, 222_000),
        ],
    );
    desk.api.script("search", [Step::say("found").usage(10, 240, 9_300, 0).held(&gate)]);
    let claude = desk.start(160, &[]);

    desk.type_line("run:main");
    desk.expect(&["Contexto: 222.503 tokens", "sesión: 3.410", "80% usado", "● ", "en curso", "buscar usos"]);

    gate.open();
    desk.expect(&["Contexto: 222.503 tokens", "sesión: 12.960", "✓ ", "9.550 tok"]);
    let shown = desk.shown(&desk.session_id(claude), |shown| shown["agents"][0]["status"] == "done");
    assert_eq!(shown["spent"], serde_json::json!({"total": 12_960, "main": 3_410, "agents": 9_550}));
    assert_eq!((&shown["context"], &shown["turns"]), (&222_503.into(), &1.into()));

    desk.keys(&["C-b", "a", "4"]);
    desk.expect(&["3.410", "Coste API"]);
    assert_eq!(desk.log(), "");
}
