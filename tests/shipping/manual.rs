//! The man page, the completions and the docs keep up with the program.

use crate::harness::Desk;

fn commands(desk: &Desk) -> Vec<String> {
    let help = desk.pw(&["--help"]).success();
    let rows = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = rows.filter(|name| name.starts_with(char::is_alphabetic) && *name != "help").collect();
    assert!(names.contains(&"attach") && names.contains(&"report"), "{help}");
    names.into_iter().map(str::to_owned).collect()
}

#[test]
fn every_command_is_in_the_man_page_and_the_docs() {
    let desk = Desk::new();
    let (man, docs) = (desk.pw(&["man"]).success(), include_str!("../../docs/commands.md"));
    for name in commands(&desk) {
        assert!(man.contains(&format!(".SH \"PW {}\"", name.to_uppercase())), "{name} is not in the man page");
        assert!(docs.contains(&format!("`pw {name}")), "{name} is not in docs/commands.md");
    }
    assert!(!man.contains("PW BRIDGE"));
}

#[test]
fn bash_completes_commands_and_flags_and_other_shells_get_a_script() {
    let desk = Desk::new();
    let complete = |line: &str| {
        let ask = r#"eval "$(pw completions bash)"; COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _pw pw "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"; echo "${COMPREPLY[@]}""#;
        desk.run(&["bash", "-c", ask, line]).success()
    };
    assert_eq!(["pw tok", "pw report --sinc", "pw b"].map(complete), ["tokens-compact\n", "--since\n", "band\n"]);
    for shell in ["zsh", "fish"] {
        assert!(desk.pw(&["completions", shell]).success().contains("tokens-compact"));
    }
}

#[test]
fn the_settings_that_the_docs_show_are_valid() {
    let (desk, docs) = (Desk::new(), include_str!("../../docs/settings.md"));
    let examples: Vec<_> = docs.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        desk.write_settings(example);
        assert_eq!(desk.pw(&["route"]).stderr, "", "{example}");
    }
}
