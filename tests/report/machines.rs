//! One total for several machines: `--export` and `--with`.

use std::fs;

use super::*;

fn export(desk: &Desk, flags: &[&str]) -> String {
    let path = desk.root.join("laptop.pw").display().to_string();
    assert_has(&run(desk, &[&["--export", &path], flags].concat()).success(), &["Saved", "laptop.pw"]);
    path
}

#[test]
fn a_request_that_both_machines_have_counts_once_and_the_ledger_keeps_only_its_own() {
    let (laptop, desktop) = (english(), english());
    transcript(&laptop, "p/s.jsonl", &[reply("a", 1), reply("b", 20).at("2026-12-02T12:00:00Z")]);
    transcript(&desktop, "p/s.jsonl", &[reply("a", 1)]);
    transcript(&desktop, "p/t.jsonl", &[reply("c", 300)]);
    let file = export(&laptop, &[]);
    let sessions = report(&desktop, &["session", "--with", &file, "--with", &file]);
    assert_eq!(columns(&sessions["sessions"], &["sessionId", "totalTokens"]), json!([["t", 300], ["s", 21]]));
    assert_eq!(total(&desktop), 301);

    assert_eq!(all_tokens(&report(&english(), &["--with", &export(&laptop, &["--since", "20261202"])])), 20);
    assert_eq!(all_tokens(&report(&english(), &["--with", &export(&desktop, &["--with", &file])])), 321);
}

#[test]
fn an_export_gives_the_same_reports_elsewhere() {
    let (laptop, desktop) = (english(), english());
    crate::corpus::generate(&laptop.home.join(".claude"), 3, 1_000_000);
    let file = export(&laptop, &[]);
    for kind in ["daily", "repo", "agent", "blocks", "cache", "tool"] {
        assert_eq!(report(&desktop, &[kind, "--with", &file]), report(&laptop, &[kind]), "{kind}");
    }
}

#[test]
fn an_export_holds_no_words() {
    let desk = english();
    let user = |content: Value| {
        Reply(json!({"type": "user", "timestamp": "2026-12-01T12:00:00Z", "message": {"content": content}}))
    };
    let mut call = reply("a", 1);
    call.0["message"]["content"] = json!([
        {"type": "text", "text": "SECRET"},
        {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "SECRET"}},
    ]);
    let result = user(json!([{"type": "tool_result", "tool_use_id": "t", "content": "SECRET"}]));
    let title = Reply(json!({"type": "custom-title", "customTitle": "SECRET"}));
    transcript(&desk, "p/s.jsonl", &[user(json!("SECRET")), call, result, reply("b", 1), title]);
    let exported = String::from_utf8_lossy(&fs::read(export(&desk, &[])).unwrap()).into_owned();
    assert_has(&exported, &["pw export 3\n", "Bash", "/home/ana/shop"]);
    assert!(!exported.contains("SECRET"));
}

#[test]
fn a_file_that_is_damaged_newer_or_no_export_is_refused_by_name() {
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1)]);
    let path = export(&desk, &[]);
    let sound = fs::read(&path).unwrap();
    let cases: [(&[u8], &str); 4] = [
        (&sound[..sound.len() - 1], "is damaged"),
        (b"pw export 9\nwhatever", "format 9"),
        (b"{\"daily\": []}", "is not an export"),
        (b"", "is not an export"),
    ];
    for (bytes, complaint) in cases {
        fs::write(&path, bytes).unwrap();
        assert_has(&run(&desk, &["--with", &path]).failure(), &["laptop.pw", complaint]);
    }
    assert_has(&run(&desk, &["--with", "nowhere.pw"]).failure(), &["cannot read nowhere.pw"]);
    assert_has(&run(&desk, &["--export", "no/folder.pw"]).failure(), &["cannot write no/folder.pw"]);
}
