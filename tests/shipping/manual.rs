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
    assert_eq!(
        ["pw tok", "pw report --sinc", "pw b"].map(complete),
        ["tokens-compact\n", "--since\n", "budget band\n"]
    );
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

#[test]
fn help_groups_the_commands_by_task() {
    let desk = Desk::builder().env("PW_LANG", "en").env("COLUMNS", "80").build();
    let help = desk.pw(&["--help"]).success();
    let order =
        ["Start:", "\n  attach ", "Follow your sessions:", "\n  resume ", "Spend less:", "\n  route ", "Options:"];
    assert!(order.map(|text| help.find(text).unwrap()).is_sorted(), "{help}");
    assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    assert_eq!(desk.pw(&[]).failure(), help);
}

#[test]
fn in_spanish_no_help_or_complaint_has_english_in_it() {
    let desk = Desk::new();
    let assert_spanish = |text: &str| {
        let english = [
            "usage",
            "options",
            "arguments",
            "argument",
            "commands",
            "command",
            "print",
            "default",
            "possible",
            "values",
            "value",
            "aliases",
            "the",
            "is",
            "for",
            "invalid",
            "synopsis",
        ];
        let lower = text.to_lowercase();
        let found =
            lower.split(|c: char| !c.is_alphabetic() && c != '-' && c != '_').find(|word| english.contains(word));
        assert_eq!(found, None, "{text}");
    };
    assert_spanish(&desk.pw(&["--help"]).success());
    assert_spanish(&desk.pw(&["man"]).success());
    for name in commands(&desk) {
        assert_spanish(&desk.pw(&[&name, "--help"]).success());
        assert_spanish(&desk.pw(&["help", &name]).success());
    }
    let mistakes = [
        ("reprot", "no existe la orden «reprot»\n\n  ¿Querías decir «report»?"),
        ("sessions --jsno", "¿Querías decir «--json»?"),
        ("sessions --json --live", "«--json» no puede ir con «--live»"),
        ("sessions --json --json", "solo puede aparecer una vez"),
        ("completions", "falta <SHELL>"),
        ("completions tcsh", "valen: bash"),
        ("band --width", "falta el valor"),
        ("band --width ancho", "«ancho» no vale"),
        ("band --row 7", "«7» no vale"),
    ];
    for (typed, said) in mistakes {
        let output = desk.pw(&typed.split(' ').collect::<Vec<_>>());
        assert!(output.status.code() == Some(2) && output.stderr.contains(said), "{output:?}");
        assert_spanish(&output.stderr);
    }
}
