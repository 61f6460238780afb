//! The repository as a Claude Code marketplace.

use crate::harness::{Desk, Step};

#[test]
fn its_plugin_finds_pw_on_the_path_and_setup_takes_over_from_it() {
    let desk = Desk::new();
    desk.configure("");
    let (copy, source) = (desk.root.join("repository"), env!("CARGO_MANIFEST_DIR"));
    let fetch = r#"mkdir "$0" && cd "$1" && cp -R .claude-plugin plugin "$0""#;
    desk.run(&["sh", "-c", fetch, copy.to_str().unwrap(), source]).success();
    desk.run(&["claude", "plugin", "marketplace", "add", copy.to_str().unwrap()]).success();
    desk.run(&["claude", "plugin", "install", "pw@plugin-work"]).success();
    desk.api.script("main", [Step::say("an answer").usage(1, 5, 70_000, 0)]);

    let claude = desk.start(120, &[]);
    desk.turn(claude, "run:main", "an answer");
    desk.expect(&["Contexto: 70.001", "compactan en 650.000"]);

    assert!(desk.pw(&["setup"]).success().contains("Plugin actualizado."));
    let plugins = desk.run(&["claude", "plugin", "list", "--json"]).success();
    assert_eq!(plugins.matches("\"pw@").count(), 1, "{plugins}");
    assert!(copy.join("plugin/hooks/register.ts").exists());
    assert!(desk.pw(&["setup"]).success().contains("al día"));
}

#[test]
fn the_plugin_has_the_version_of_the_crate() {
    let manifest: serde_json::Value =
        serde_json::from_str(include_str!("../../plugin/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}
