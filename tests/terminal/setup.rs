//! `pw setup`

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::*;
use crate::harness::StandIn;

fn plugins(desk: &Desk) -> Vec<Value> {
    let all = desk.run(&["claude", "plugin", "list", "--json"]).json();
    all.as_array().unwrap().iter().filter(|one| !one["id"].as_str().unwrap().ends_with("@builtin")).cloned().collect()
}

fn claude_plugin(desk: &Desk, args: &[&str]) {
    desk.run(&[&["claude", "plugin"], args].concat()).success();
}

/// Puts a copy of pw in a folder, and makes the one on `PATH` a link to it.
fn install_pw_in(desk: &Desk, folder: &Path) -> PathBuf {
    let (copy, link) = (folder.join("pw"), desk.bin.join("pw"));
    fs::create_dir_all(folder).unwrap();
    desk.output(desk.command("cp").arg(env!("CARGO_BIN_EXE_pw")).arg(&copy)).success();
    fs::remove_file(&link).unwrap();
    symlink(&copy, link).unwrap();
    copy
}

#[test]
fn it_says_what_it_changed_and_leaves_the_users_settings() {
    let desk = Desk::new();
    let own = json!({"type": "command", "command": "echo mine"});
    let file = desk.write(".claude/settings.json", json!({"statusLine": own}).to_string());
    let set_up = || desk.pw(&["setup"]).success();

    let said = set_up();
    for text in ["Plugin instalado", "650.000 tokens", "`pw tokens-compact 0`", ".claude/resumenes/", ".gitignore"] {
        assert!(said.contains(text), "{said}");
    }
    assert!(set_up().contains("nada cambia"));
    claude_plugin(&desk, &["disable", "pw@plugin-work"]);
    assert!(set_up().contains("Plugin activado de nuevo."));
    assert_eq!(plugins(&desk)[0]["enabled"], true);
    assert_eq!(serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap()["statusLine"], own);
}

#[test]
fn it_updates_the_plugin_and_the_keys_for_a_pw_that_has_moved_or_changed() {
    let desk = in_tmux(120, "", "").set_up("");
    desk.pw_in("%0", &["tmux", "wire"]).success();
    let installed = |file: &str| {
        fs::read_to_string(Path::new(plugins(&desk)[0]["installPath"].as_str().unwrap()).join(file)).unwrap()
    };
    let moved = install_pw_in(&desk, &desk.root.join("moved"));
    fs::remove_file(desk.bin.join("pw")).unwrap();
    let moved = moved.to_str().unwrap();
    assert!(desk.run(&[moved, "setup"]).success().contains("Plugin actualizado."));
    assert!(installed("hooks/program.ts").contains(moved));
    press(&desk, "2");
    desk.expect(&[TASKS_TAB]);

    let written = desk.files(desk.state().join("marketplaces"), "ts");
    let source = written.iter().find(|path| path.ends_with("hooks/link.ts")).unwrap();
    fs::write(source, "// of another release").unwrap();
    assert!(desk.run(&[moved, "setup"]).success().contains("Plugin actualizado."));
    assert_eq!(fs::read_to_string(source).unwrap(), include_str!("../../plugin/hooks/link.ts"));
    assert_eq!(installed("hooks/link.ts"), include_str!("../../plugin/hooks/link.ts"));
}

#[test]
fn an_upgrade_behind_a_stable_link_needs_no_new_set_up() {
    let desk = Desk::new();
    let old = install_pw_in(&desk, &desk.root.join("cellar/1.0"));
    let desk = desk.set_up("");
    desk.open(120);
    StandIn::start(&desk, "%0", "app", 1_000).end();
    install_pw_in(&desk, &desk.root.join("cellar/2.0"));
    fs::remove_dir_all(old.parent().unwrap()).unwrap();

    press(&desk, "2");
    desk.expect(&[TASKS_TAB]);
    desk.claude_with_band(&[]);
    assert!(desk.pw(&["setup"]).success().contains("nada cambia"));
}

#[test]
fn a_plugin_that_also_has_agentes_is_named_with_the_fix() {
    let desk = Desk::new();
    let market = json!({"name": "otros", "owner": {"name": "x"}, "plugins": [{"name": "rival", "source": "./rival"}]});
    desk.write("market/.claude-plugin/marketplace.json", market.to_string());
    desk.write("market/rival/.claude-plugin/plugin.json", json!({"name": "rival", "version": "1.0.0"}).to_string());
    desk.write("market/rival/commands/agentes.md", "List the agents.");
    claude_plugin(&desk, &["marketplace", "add", desk.home.join("market").to_str().unwrap()]);
    claude_plugin(&desk, &["install", "rival@otros"]);

    let fix = "`claude plugin disable rival@otros`";
    assert_one_line(&desk.pw(&["setup"]).stderr, fix);
    assert!(desk.pw(&["doctor"]).stdout.contains(fix));
    claude_plugin(&desk, &["disable", "rival@otros"]);
    desk.pw(&["doctor"]).success();
}

#[test]
fn everything_works_from_a_home_with_spaces_quotes_and_tmuxs_own_signs() {
    let desk = Desk::builder().home("o'neil \"y\" $USER a=b #{pid} #(touch made) %H;").build();
    let program = install_pw_in(&desk, &desk.home.join("my bin"));
    fs::remove_file(desk.bin.join("pw")).unwrap();
    desk.configure("");
    desk.run(&[program.to_str().unwrap(), "setup"]).success();
    desk.start(160, &[]);

    press(&desk, "2");
    desk.expect(&[TASKS_TAB]);
    desk.tmux_prompt("/tokens-compact 300k");
    expect_setting(&desk, "threshold = 300000");
    press(&desk, "s");
    desk.expect(&["en reposo"]);
    assert!(!desk.project.join("made").exists());
    assert_eq!(desk.log(), "");
}
