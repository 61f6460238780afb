//! Tables and CSV as they reach a terminal or a file.

use super::*;

#[test]
fn a_table_fits_its_terminal_and_has_colour_only_there() {
    let desk = Desk::new();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1_234_567)]);
    let piped = run(&desk, &[]).success();
    assert_has(&piped, &["Caché leída", "1.234.567", "24,69 $"]);
    assert!(!piped.contains('\x1b'));

    let client = desk.open_shell(44);
    client.type_line("pw report");
    let screen = client.expect(&["Total"]);
    let row = screen.lines().find(|line| line.starts_with("2026-12-01")).unwrap();
    assert_has(row, &["1,2M", "24,69 $", "██████"]);
    assert_has(&client.screen_in_colour(), &["\x1b[38;5;6m  █"]);
}

#[test]
fn csv_has_a_heading_and_a_line_for_each_row_or_model() {
    let desk = Desk::new();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1000).usage("input_tokens", 10), reply("b", 500).model(SONNET)]);
    insta::assert_snapshot!(run(&desk, &["--csv"]).success(), @r"
    date,inputTokens,outputTokens,cacheCreationTokens,cacheReadTokens,totalTokens,totalCost,pricedCost,modelsUsed
    2026-12-01,10,1500,0,0,1510,0.02504,0.02504,claude-opus-5-5 claude-sonnet-5-6
    ");
    insta::assert_snapshot!(run(&desk, &["monthly", "--csv", "--breakdown"]).success(), @r"
    month,inputTokens,outputTokens,cacheCreationTokens,cacheReadTokens,totalTokens,totalCost,pricedCost,modelName
    2026-12,10,1000,0,0,1010,0.02004,0.02004,claude-opus-5-5
    2026-12,0,500,0,0,500,0.005,0.005,claude-sonnet-5-6
    ");
}

#[test]
fn foreign_text_is_no_formula_in_csv_and_no_command_to_a_terminal() {
    let desk = english();
    let text = "=1+1,\"x\"\x1b]0;title\x07\n\u{9b}2J\u{202e}";
    let line = reply("a", 1).model(text).with("cwd", text).with("sessionId", text);
    transcript(&desk, "-p/s/subagents/agent-1.jsonl", &[line]);
    file(&desk, "-p/s/subagents/agent-1.meta.json", json!({"agentType": text}).to_string());
    file(&desk, "-p/\x1b[2J.jsonl", "damaged\n");

    for grouping in ["session", "project", "model", "agent"] {
        let [table, csv] = ["--breakdown", "--csv"].map(|flag| run(&desk, &[grouping, flag]));
        for shown in [&table.stdout, &table.stderr, &csv.stdout] {
            assert_has(shown, &["=1+1"]);
            assert!(!shown.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{shown:?}");
        }
        let row = csv::Reader::from_reader(csv.stdout.as_bytes()).records().next().unwrap().unwrap();
        assert!(row[0].starts_with("'=1+1,\"x\""), "{row:?}");
        assert!(!row.iter().any(|cell| cell.starts_with(['=', '+', '-', '@'])), "{row:?}");
    }
    assert_eq!(warned(&desk, &["project"]).0["projects"][0]["project"], text);
}
