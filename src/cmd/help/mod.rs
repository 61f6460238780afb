//! `--help` and mistakes on the command line: the commands grouped by task, and all of it in the user's language.

mod spanish;

use std::io::{self, Write};
use std::process;

use clap::error::ErrorKind;
use clap::{Command, CommandFactory, Parser};
use crossterm::style::Stylize;

use super::cli::Cli;
use super::{wants_colour, width};
use crate::model::sorting::Sorting;
use crate::text::Lang;

/// Headings in Spanish and English, with their commands. The last group also takes any that is in none.
const GROUPS: [([&str; 2], &[&str]); 5] = [
    (["Empezar", "Start"], &["demo", "attach"]),
    (["Seguir tus sesiones", "Follow your sessions"], &["sessions", "resume", "agentes"]),
    (["Ver en qué se fue el gasto", "See where the money went"], &["show", "report"]),
    (["Gastar menos", "Spend less"], &["advise", "limit", "budget", "tokens-compact", "route"]),
    (["Instalar y mantener", "Install and maintain"], &["setup", "doctor", "uninstall", "band", "completions", "man"]),
];
const WIDEST: usize = 100;

/// The command line, or else help or a complaint and the end of the process.
pub fn parse() -> Cli {
    // Most runs ask for no help, so it is put together only after a first try.
    let plain = match Cli::try_parse() {
        Ok(cli) => return cli,
        Err(error) => error,
    };
    let command = Cli::command();
    let template = overview(&command, width().unwrap_or(WIDEST).min(WIDEST));
    let error = in_own_language(command.help_template(template)).try_get_matches().err().unwrap_or(plain);
    let is_help = matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand);
    if Lang::current() == Lang::En || error.kind() == ErrorKind::DisplayVersion {
        error.exit();
    }
    let text = match (is_help, wants_colour()) {
        (true, true) => spanish::fixed_words(&error.render().ansi().to_string()),
        (true, false) => spanish::fixed_words(&error.render().to_string()),
        (false, _) => spanish::complaint(&error),
    };
    let mut out: Box<dyn Write> = if error.use_stderr() { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    // A closed pipe wants no more.
    out.write_all(text.as_bytes()).ok();
    process::exit(error.exit_code())
}

/// With the words that clap adds to a command's help in the language of this process.
pub fn in_own_language(command: Command) -> Command {
    if Lang::current() == Lang::Es { spanish::command(command) } else { command }
}

/// The template of `pw --help`.
fn overview(command: &Command, columns: usize) -> String {
    let heading = |text: &str| match wants_colour() {
        true => format!("{text}:").bold().underlined().to_string(),
        false => format!("{text}:"),
    };
    let place = |one: &Command| {
        let mut found = GROUPS.iter().enumerate();
        let found =
            found.find_map(|(group, (_, names))| Some((group, names.iter().position(|n| *n == one.get_name())?)));
        found.unwrap_or((GROUPS.len() - 1, usize::MAX))
    };
    let mut listed: Vec<&Command> = command.get_subcommands().filter(|one| !one.is_hide_set()).collect();
    listed.sort_on(|one| place(one));
    let name_width = listed.iter().map(|one| one.get_name().len()).max().unwrap_or_default();
    let indent = " ".repeat(name_width + 4);
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for group in listed.chunk_by(|one, next| place(one).0 == place(next).0) {
        let [es, en] = GROUPS[place(group[0]).0].0;
        template += &format!("\n{}\n", heading(Lang::current().pick(es, en)));
        for one in group {
            let mut about = one.get_about().map(ToString::to_string).unwrap_or_default();
            about.extend(one.get_visible_aliases().map(|alias| say!(" (también {alias})", " (also {alias})")));
            let name = format!("  {:name_width$}  ", one.get_name());
            let layout = textwrap::Options::new(columns.max(2 * indent.len()));
            template += &(textwrap::fill(&about, layout.initial_indent(&name).subsequent_indent(&indent)) + "\n");
        }
    }
    format!("{template}\n{}\n{{options}}{{after-help}}", heading(Lang::current().pick("Opciones", "Options")))
}
