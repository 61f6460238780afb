//! `pw doctor`

use anyhow::{Result, ensure};
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::print_lines;
use crate::claude::cli;
use crate::control::setup::install::{self, Standing};
use crate::os::system;
use crate::records::accounts;
use crate::records::checkup::{self, Checkup};
use crate::store::context::Context;
use crate::store::ledger::accounts::Orphan;
use crate::store::ledger::damage::Loss;
use crate::store::{files, log};
use crate::text::one_line;
use crate::tmux::bindings::Binding;
use crate::tmux::{self, Launcher, Tmux};
use crate::view::band::{GREEN, RED, YELLOW};

enum Finding {
    Good(String),
    /// The user's own choice, or a limit that they may want to know of.
    Note(String),
    Problem(String),
}

use Finding::{Good, Note, Problem};

pub fn run(context: &Context) -> Result<()> {
    let program = Launcher::from_env().program;
    let own = vec![Good(format!("pw {} ({program})", env!("CARGO_PKG_VERSION")))];
    let findings: Vec<Finding> = [own, tmux(context), claude(context, &program), data(context), ledgers(context)]
        .into_iter()
        .flatten()
        .collect();
    let line = |finding: &Finding| {
        let (mark, text) = match finding {
            Good(text) => ("✓ ".fg(GREEN), text),
            Note(text) => ("· ".fg(YELLOW), text),
            Problem(text) => ("✗ ".fg(RED), text),
        };
        Line::from(vec![mark, one_line(text).into()])
    };
    print_lines(&findings.iter().map(line).collect::<Vec<_>>())?;
    let problems = findings.iter().filter(|finding| matches!(finding, Problem(_))).count();
    ensure!(problems == 0, context.lang.count(problems, ["problema", "problemas"], ["problem", "problems"]));
    Ok(())
}

fn problem(error: anyhow::Error) -> Finding {
    Problem(format!("{error:#}"))
}

fn tmux(context: &Context) -> Vec<Finding> {
    let version = match tmux::check_version() {
        Ok(version) => version,
        Err(error) => return vec![problem(error)],
    };
    let mut findings = vec![Good(format!("tmux {version}"))];
    match Tmux::from_env() {
        Some(server) => findings.extend(
            [mouse(&server, &version), key(&server, &context.settings.key)].map(|one| one.unwrap_or_else(problem)),
        ),
        None => findings.push(Note(say!(
            "el ratón y las teclas solo se pueden revisar dentro de tmux",
            "the mouse and the keys can only be checked inside tmux"
        ))),
    }
    findings
}

fn mouse(server: &Tmux, version: &str) -> Result<Finding> {
    Ok(if !server.has_mouse()? {
        Note(say!(
            "el ratón de tmux está apagado: para hacer clic y arrastrar ┃, pon `set -g mouse on` en tmux.conf",
            "tmux's mouse is off: to click and to drag ┃, put `set -g mouse on` in tmux.conf"
        ))
    } else if !tmux::is_at_least(version, (3, 3, 'a')) {
        Note(say!("ratón: arrastrar ┃ necesita tmux 3.3a o posterior", "mouse: dragging ┃ needs tmux 3.3a or later"))
    } else if server.bindings("")?.of_press() == Binding::TheUsers {
        Note(say!(
            "ratón: tienes asignado MouseDown1StatusDefault; libéralo si quieres arrastrar ┃",
            "mouse: you have bound MouseDown1StatusDefault; unbind it if you want to drag ┃"
        ))
    } else {
        Good(say!("ratón", "mouse"))
    })
}

fn key(server: &Tmux, asked: &str) -> Result<Finding> {
    Ok(match server.bindings(asked)?.choose()? {
        _ if asked.is_empty() => {
            Note(say!("sin teclas: `key` está vacío en los ajustes", "no keys: `key` is empty in the settings"))
        }
        Some(key) if key == asked => Good(say!("teclas: el prefijo y {key}", "keys: the prefix and {key}")),
        Some(key) => Note(say!(
            "teclas: el prefijo y {key}, porque ya usas {asked}. Puedes elegir otra en los ajustes, como key = \"C-g\"",
            "keys: the prefix and {key}, as you already use {asked}. The settings can name another, such as key = \"C-g\""
        )),
        None => Problem(say!(
            "ya usas el prefijo y {asked}, así que pw no tiene teclas: elige otra en los ajustes, como key = \"C-g\"",
            "you already use the prefix and {asked}, so pw has no keys: choose another in the settings, such as key = \"C-g\""
        )),
    })
}

fn claude(context: &Context, program: &str) -> Vec<Finding> {
    let found = cli::check_version().and_then(|version| Ok((version, install::survey(&context.paths, program)?)));
    let (version, survey) = match found {
        Ok(found) => found,
        Err(error) => return vec![problem(error)],
    };
    let plugin = match survey.standing {
        Standing::Current => Good("plugin".to_owned()),
        Standing::Missing => Problem(say!(
            "el plugin no está instalado: ejecuta `pw setup`",
            "the plugin is not installed: run `pw setup`"
        )),
        Standing::Stale => Problem(say!(
            "el plugin no es el de este pw: ejecuta `pw setup`",
            "the plugin is not this pw's: run `pw setup`"
        )),
        Standing::Disabled => {
            Problem(say!("el plugin está desactivado: ejecuta `pw setup`", "the plugin is disabled: run `pw setup`"))
        }
    };
    let rivals = survey.rivals.iter().map(|rival| Problem(install::clash(rival)));
    let policy = survey.is_under_policy.then(|| Note(say!(
        "la política de tu organización oculta a los plugins las compactaciones, el prompt del sistema y los permisos: pw no puede pedir qué conservar al compactar ni contar esos tokens, toma el resumen de la transcripción y deduce qué agente espera un permiso",
        "your organisation's policy hides compactions, the system prompt and permissions from plugins: pw cannot say what a compaction should keep or count its tokens, takes the summary from the transcript, and infers which agent waits for a permission"
    )));
    [Good(format!("Claude Code {version}")), plugin].into_iter().chain(policy).chain(rivals).collect()
}

fn data(context: &Context) -> Vec<Finding> {
    let paths = &context.paths;
    let mut findings: Vec<Finding> = context.faults.iter().cloned().map(Problem).collect();
    if findings.is_empty() {
        findings.push(Good(say!("ajustes: {}", "settings: {}", paths.settings.display())));
    }
    findings.push(match files::draft(&log::path(paths), b"probe") {
        Ok(_) => Good(say!("datos: {}", "data: {}", paths.state.display())),
        Err(error) => Problem(say!(
            "{error:#}: libera espacio, o apunta XDG_STATE_HOME a una carpeta con permiso de escritura",
            "{error:#}: free some space, or point XDG_STATE_HOME at a folder that can be written"
        )),
    });
    if log::path(paths).exists() {
        findings.push(Note(say!(
            "los fallos pasados están en {}",
            "past faults are in {}",
            log::path(paths).display()
        )));
    }
    findings
}

fn ledgers(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for paths in accounts::of_reports(&context.paths) {
        match checkup::of(&paths, system::now()) {
            Ok(checkup) => findings.extend(ledger(checkup, context)),
            Err(error) => findings.push(problem(error)),
        }
    }
    findings.extend(checkup::orphans(&context.paths).iter().map(orphan));
    findings
}

fn ledger(Checkup { folder, requests, damage, faults }: Checkup, context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    if faults.is_empty() && requests > 0 {
        let requests = context.lang.count(requests, ["petición", "peticiones"], ["request", "requests"]);
        findings.push(Good(say!("libro de cuentas: {requests} en {}", "ledger: {requests} in {}", folder.display())));
    }
    for one in damage {
        let words = one.words(context.lang);
        findings.push(if one.loss == Loss::Nothing { Note(words) } else { Problem(words) });
    }
    findings.extend(faults.into_iter().map(|error| Problem(say!("libro de cuentas: {error:#}", "ledger: {error:#}"))));
    findings
}

fn orphan(Orphan { path, folder }: &Orphan) -> Finding {
    let path = path.to_string_lossy();
    let command = format!("pw report --adopt {}", shlex::try_quote(&path).unwrap_or(path.clone()));
    Note(match folder {
        Some(folder) => say!(
            "un libro de cuentas ha perdido su cuenta, que estaba en {}. Si ahora es esta, ejecuta `{command}`",
            "a ledger has lost its account, which was in {}. If that is now this one, run `{command}`",
            folder.display()
        ),
        None => say!(
            "un libro de cuentas antiguo no dice de qué cuenta es. Si era de esta antes de moverla, ejecuta `{command}`; si es de otra, ejecuta `pw report` con ella",
            "an older ledger does not say whose it is. If it was this account's before a move, run `{command}`; if it is another's, run `pw report` with that one"
        ),
    })
}
