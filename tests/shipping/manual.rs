//! The man page, the completions and the docs keep up with the program.

use std::fs;
use std::path::Path;

use crate::harness::Desk;

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn commands(desk: &Desk) -> Vec<String> {
    let help = desk.pw(&["--help"]).success();
    let rows = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = rows.filter(|name| name.starts_with(char::is_alphabetic) && *name != "help").collect();
    assert!(names.contains(&"attach") && names.contains(&"report"), "{help}");
    names.into_iter().map(str::to_owned).collect()
}

#[test]
fn every_command_is_in_the_man_page() {
    let desk = Desk::new();
    let man = desk.pw(&["man"]).success();
    for name in commands(&desk) {
        assert!(man.contains(&format!(".SH \"PW {}\"", name.to_uppercase())), "{name} is not in the man page");
    }
    assert!(!man.contains("PW BRIDGE"));
}

/// With `PW_TEST_REWRITE` set, this writes the page first.
#[test]
fn the_command_reference_is_the_parsers_own_help() {
    let desk = Desk::builder().env("PW_LANG", "en").env("COLUMNS", "100").build();
    let help = |words: &[&str]| {
        let text = desk.pw(&[words, &["--help"]].concat()).success();
        format!("```\n{}\n```\n", Vec::from_iter(text.lines().map(str::trim_end)).join("\n"))
    };
    let mut page = format!(
        "# Commands\n\n<!-- Generated: PW_TEST_REWRITE=1 scripts/test --test pw shipping::manual -->\n\n\
         This is what `pw --help` and `pw COMMAND --help` print. [The screen](screen.md) has `/pw` and the keys.\n\n{}",
        help(&[])
    );
    for name in commands(&desk) {
        page += &format!("\n## `pw {name}`\n\n{}", help(&[&name]));
    }
    let path = project().join("docs/commands.md");
    if std::env::var_os("PW_TEST_REWRITE").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "docs/commands.md is out of date: its top says how to write it");
}

#[test]
fn every_link_in_the_manual_leads_to_a_page_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let mut pages: Vec<_> = fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.extension().is_some_and(|kind| kind == "md"));
    assert!(pages.len() <= 12, "the manual is to stay short");
    let mut broken = Vec::new();
    for page in pages.into_iter().chain(["README.md", "README.es.md"].map(|name| project().join(name))) {
        let text = fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let target_text = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = target_text.lines().filter(|line| line.starts_with('#'));
            let is_there = wanted.is_empty() || headings.any(|line| anchor(line.trim_start_matches('#')) == wanted);
            let is_sound = link.starts_with("https:") || (target.exists() && is_there);
            if !is_sound {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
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
    let order = [
        "Start:",
        "\n  attach ",
        "Follow your sessions:",
        "\n  resume ",
        "Spend less:",
        "\n  limit ",
        "\n  route ",
        "Options:",
    ];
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
