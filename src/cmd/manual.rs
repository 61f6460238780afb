//! `pw completions` and `pw man`

use std::io::{self, Write};

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::cli::Cli;
use super::help;
use crate::text::Lang;

const SPANISH_HEADINGS: [(&str, &str); 4] =
    [("NAME", "NOMBRE"), ("SYNOPSIS", "SINOPSIS"), ("OPTIONS", "OPCIONES"), ("EXTRA", "NOTAS")];

pub fn completions(shell: Shell) -> Result<()> {
    // The generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut help::in_own_language(public()), "pw", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// One page, with a section for each command.
pub fn man() -> Result<()> {
    let (mut command, out) = (help::in_own_language(public().disable_help_subcommand(true)), &mut Vec::new());
    command.build();
    let page = Man::new(command.clone());
    for section in
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section]
    {
        section(&page, out)?;
    }
    for one in command.get_subcommands() {
        let (page, mut text) = (Man::new(one.clone()), Vec::new());
        for section in [Man::render_synopsis_section, Man::render_description_section, Man::render_options_section] {
            section(&page, &mut text)?;
        }
        let body = String::from_utf8(text)?
            .lines()
            .map(|line| if line.starts_with(".SH") { ".PP" } else { line })
            .collect::<Vec<_>>()
            .join("\n");
        writeln!(out, ".SH \"PW {}\"\n{body}", one.get_name().to_uppercase())?;
    }
    page.render_extra_section(out)?;
    let mut text = String::from_utf8_lossy(out).into_owned();
    if Lang::current() == Lang::Es {
        for (english, spanish) in SPANISH_HEADINGS {
            text = text.replace(&format!(".SH {english}\n"), &format!(".SH {spanish}\n"));
        }
    }
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Without the commands that only pw itself calls, which the generators would list.
fn public() -> Command {
    let all = Cli::command();
    let bare = Command::new("pw").version(env!("CARGO_PKG_VERSION")).subcommand_required(true);
    let described = bare.about(all.get_about().cloned().unwrap_or_default());
    let listed = all.get_subcommands().filter(|one| !one.is_hide_set()).cloned();
    described.after_help(all.get_after_help().cloned().unwrap_or_default()).subcommands(listed)
}
