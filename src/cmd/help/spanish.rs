//! Spanish for what clap writes by itself, which it has only in English.

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command, Error};

use crate::text::one_line;

/// What clap has no setting for. The last two are only in `pw help help`.
const FIXED_WORDS: [(&str, &str); 7] = [
    ("Usage:", "Uso:"),
    ("[OPTIONS]", "[OPCIONES]"),
    ("Options:", "Opciones:"),
    ("Arguments:", "Argumentos:"),
    ("[aliases:", "[alias:"),
    ("[COMMAND]", "[ORDEN]"),
    ("Print this message or the help of the given subcommand(s)", "Muestra la ayuda general, o la de una orden"),
];

pub fn fixed_words(help: &str) -> String {
    FIXED_WORDS.iter().fold(help.to_owned(), |text, (english, spanish)| text.replace(english, spanish))
}

pub fn command(mut command: Command) -> Command {
    command.build();
    translated(command)
}

fn translated(command: Command) -> Command {
    command
        .mut_args(argument)
        .mut_subcommands(translated)
        .subcommand_value_name("ORDEN")
        .subcommand_help_heading("Órdenes")
}

fn argument(arg: Arg) -> Arg {
    match arg.get_action() {
        ArgAction::Help => return arg.help("Muestra la ayuda").long_help(None),
        ArgAction::Version => return arg.help("Muestra la versión"),
        action if !action.takes_values() => return arg,
        _ => {}
    }
    let mut help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    let defaults: Vec<_> = arg.get_default_values().iter().map(|value| value.to_string_lossy()).collect();
    if !defaults.is_empty() && !arg.is_hide_default_value_set() {
        help += &format!(" [por omisión: {}]", defaults.join(" "));
    }
    let values = arg.get_possible_values();
    let names: Vec<_> = values.iter().filter(|value| !value.is_hide_set()).map(|value| value.get_name()).collect();
    if !names.is_empty() && !arg.is_hide_possible_values_set() {
        help += &format!(" [valores: {}]", names.join(", "));
    }
    arg.help(help.trim_start().to_owned()).hide_default_value(true).hide_possible_values(true)
}

/// A mistake on the command line, with what may have been meant and where to read more.
pub fn complaint(error: &Error) -> String {
    let part = |kind| error.get(kind).map(|value| one_line(&value.to_string())).filter(|text| !text.is_empty());
    let [arg, value, prior, command] =
        [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::PriorArg, ContextKind::InvalidSubcommand]
            .map(|kind| part(kind).unwrap_or_default());
    let mut text = match error.kind() {
        ErrorKind::InvalidSubcommand => format!("no existe la orden «{command}»"),
        ErrorKind::UnknownArgument => format!("no se esperaba «{arg}»"),
        ErrorKind::MissingSubcommand => "falta la orden".to_owned(),
        ErrorKind::MissingRequiredArgument => format!("falta {arg}"),
        ErrorKind::InvalidValue if value.is_empty() => format!("falta el valor de «{arg}»"),
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => format!("«{value}» no vale para «{arg}»"),
        ErrorKind::TooManyValues => format!("sobra «{value}» en «{arg}»"),
        ErrorKind::TooFewValues | ErrorKind::WrongNumberOfValues => format!("«{arg}» necesita otro número de valores"),
        ErrorKind::NoEquals => format!("el valor de «{arg}» va tras un signo igual"),
        ErrorKind::ArgumentConflict if arg == prior => format!("«{arg}» solo puede aparecer una vez"),
        ErrorKind::ArgumentConflict if prior.is_empty() => format!("«{arg}» no puede ir con los demás argumentos"),
        ErrorKind::ArgumentConflict => format!("«{arg}» no puede ir con «{prior}»"),
        ErrorKind::InvalidUtf8 => "hay un argumento que no es texto UTF-8".to_owned(),
        _ => "no se entienden los argumentos".to_owned(),
    };
    text.extend(std::error::Error::source(error).map(|cause| format!(": {}", reason(cause))));
    text.extend(part(ContextKind::ValidValue).map(|values| format!("; valen: {values}")));
    let suggested = [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg, ContextKind::SuggestedValue];
    text.extend(suggested.into_iter().find_map(part).map(|meant| format!("\n\n  ¿Querías decir «{meant}»?")));
    text.extend(error.get(ContextKind::Usage).map(|usage| format!("\n\n{}", fixed_words(&usage.to_string()))));
    format!("error: {text}\n\nPara saber más, añade «--help».\n")
}

/// pw's own parsers speak Spanish already. Those for numbers are Rust's and clap's.
fn reason(cause: &(dyn std::error::Error + 'static)) -> String {
    let text = one_line(&cause.to_string());
    match text.split_once(" is not in ") {
        _ if cause.is::<std::num::ParseIntError>() => "se espera un número entero, dentro de lo admitido".to_owned(),
        _ if cause.is::<std::num::ParseFloatError>() => "se espera un número".to_owned(),
        Some((_, range)) => match range.split_once("..=") {
            Some((least, most)) => format!("debe ir de {least} a {most}"),
            None => format!("está fuera del intervalo {range}"),
        },
        None => text,
    }
}
