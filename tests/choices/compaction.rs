//! What a compaction is told to keep, where its summary goes, and what it adds to the spend.

use std::fs;

use super::{KEEP, ending_at, expect_exact_tokens, histories, quit, summaries, working_at};
use crate::harness::{AFTER_COMPACTION, COMPACTION, Desk, Step};

/// Starts a session and gives it something to compact.
fn start_with_a_turn(desk: &Desk) -> u32 {
    desk.api.script("main", [ending_at(160_000, "first answer")]);
    let claude = desk.start(160, &[]);
    desk.turn(claude, "run:main", "first answer");
    claude
}

#[test]
fn a_manual_compaction_keeps_both_instructions_and_saves_clean_markdown() {
    let desk = Desk::new().set_up("");
    desk.api.on_compaction(Step::summary("# Work\n\n1. Read `a<b>.rs`\x1b\n2. Añadir").usage(4, 700, 60, 160_000));
    let claude = start_with_a_turn(&desk);
    let session = desk.session_id(claude);

    desk.type_line("/compact keep the names");
    desk.expect(&["Compacted", "Resumen guardado en", "Contexto: —"]);
    let prompt = desk.api.requests_for(COMPACTION)[0].prompt();
    assert!(prompt.find("keep the names").unwrap() < prompt.find(KEEP).unwrap());
    assert_eq!(fs::read_to_string(&summaries(&desk)[0]).unwrap(), "# Work\n\n1. Read `a<b>.rs`\n2. Añadir\n");
    let shown = expect_exact_tokens(&desk, &session);
    assert!(shown["context"].is_null(), "{shown:#}");

    desk.turn(claude, "go on", "after compaction");
    desk.expect(&["Contexto: 40.005"]);
    assert!(!desk.api.requests_for(AFTER_COMPACTION)[0].body.contains("Resumen guardado"));

    desk.api.on_compaction(Step::summary("The second.").usage(4, 300, 0, 40_000));
    desk.type_line("/compact");
    let shown = desk.shown(&session, |shown| shown["compactions"][1]["summary_path"].is_string());
    let second = fs::read_to_string(shown["compactions"][1]["summary_path"].as_str().unwrap()).unwrap();
    assert_eq!((second.as_str(), summaries(&desk).len(), &shown["turns"]), ("The second.\n", 2, &2.into()));
    quit(&desk, claude);
    assert_eq!(expect_exact_tokens(&desk, &session)["compactions"].as_array().unwrap().len(), 2);
}

#[test]
fn a_subagents_compaction_is_its_own_spend_and_nothing_else() {
    let desk = Desk::new().set_up("threshold = 300000");
    let launch = ending_at(20_000, "launching").agent("general-purpose", "long job", "job");
    desk.api.script("main", [launch, ending_at(21_000, "launched")]);
    desk.api.script("job", [working_at(200_000), working_at(305_000), Step::say("never reached")]);

    let result = desk.run(&["claude", "-p", "run:main", "--output-format", "json"]).json();

    let [compaction] = &desk.api.requests_for(COMPACTION)[..] else { panic!("not one compaction") };
    assert!(compaction.agent.is_some() && !compaction.prompt().contains(KEEP));
    let shown = expect_exact_tokens(&desk, result["session_id"].as_str().unwrap());
    assert_eq!(shown["spent"]["main"], desk.api.served_for("main").new_tokens());
    assert_eq!((shown["compactions"].as_array().unwrap().len(), summaries(&desk).len()), (0, 0));
}

#[test]
fn a_compaction_that_fails_leaves_nothing_behind() {
    let desk = Desk::new().set_up("");
    desk.api.on_compaction(Step::error(400, "no summary today"));
    let claude = start_with_a_turn(&desk);

    desk.type_line("/compact");
    desk.expect(&["no summary today"]);
    let session = desk.session_id(claude);
    quit(&desk, claude);

    let shown = expect_exact_tokens(&desk, &session);
    assert_eq!((&shown["context"], shown["compactions"].as_array().unwrap().len()), (&160_000.into(), 0));
    assert!(summaries(&desk).is_empty());
}

#[test]
fn where_the_project_cannot_be_written_the_files_go_to_pws_folder_and_the_user_is_told() {
    let desk = Desk::new().set_up("");
    for folder in ["resumenes", "historial"] {
        desk.write(desk.project.join(".claude").join(folder), "a file in the way");
    }
    start_with_a_turn(&desk);

    desk.type_line("/compact");

    for folder in ["resumenes", "historial"] {
        let file = desk.until(folder, || desk.files(desk.state().join(folder), "md").pop());
        desk.expect(&[file.to_str().unwrap()]);
    }
}

#[test]
fn summaries_and_history_can_be_turned_off() {
    let desk = Desk::new().set_up("summaries = false\nhistory = false");
    let claude = start_with_a_turn(&desk);
    let session = desk.session_id(claude);

    desk.type_line("/compact");
    desk.expect(&["Compacted"]);
    quit(&desk, claude);

    let shown = desk.shown(&session, |shown| shown["compactions"][0]["before"].is_u64());
    assert!(shown["compactions"][0]["summary_path"].is_null());
    assert!(summaries(&desk).is_empty() && histories(&desk).is_empty() && desk.files(desk.state(), "md").is_empty());
}

#[test]
fn a_link_in_the_project_cannot_send_a_summary_or_a_history_out_of_it() {
    let desk = Desk::new().set_up("");
    let rules = desk.home.join(".claude/rules");
    for folder in [&rules, &desk.project.join(".claude")] {
        fs::create_dir_all(folder).unwrap();
    }
    for name in ["resumenes", "historial"] {
        std::os::unix::fs::symlink(&rules, desk.project.join(".claude").join(name)).unwrap();
    }
    let claude = start_with_a_turn(&desk);
    desk.type_line("/compact");
    desk.expect(&[".claude/resumenes, o es un enlace"]);
    quit(&desk, claude);
    desk.until_true("both documents to be in the state folder", || desk.files(desk.state(), "md").len() == 2);
    assert_eq!(fs::read_dir(rules).unwrap().count(), 0);
}
