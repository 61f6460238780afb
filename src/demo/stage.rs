//! Where the demo plays: a temporary home with a tmux server in it, both gone however the demo ends.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, io};

use anyhow::{Context as _, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tempfile::TempDir;

use super::archive::{BREAK_AT, SAVING_FOR};
use super::story::{AGENT_CAP_USD, BREAK_AFTER_SECONDS};
use super::{Role, archive};
use crate::os::system;
use crate::store::paths::Paths;
use crate::store::{files, shared};
use crate::text::Lang;
use crate::tmux::{Tmux, private};

/// With `LC_*`, the variables that go along: they find programs, and describe the terminal and the locale.
const KEPT: [&str; 10] =
    ["PATH", "TERM", "TERMINFO", "TERMINFO_DIRS", "COLORTERM", "NO_COLOR", "LANG", "LOCALE_ARCHIVE", "LOCPATH", "TZ"];
const SOCKET: &str = "pw-demo.socket";
/// A socket's whole path holds about 100 bytes.
const LONGEST_TMPDIR: usize = 64;
const ENDS_IN: Duration = Duration::from_secs(2);

pub struct Stage {
    pub home: PathBuf,
}

impl Stage {
    /// The stage that this process is on. Anywhere else, an actor would write to a real home and a real tmux.
    pub fn from_env() -> Result<Self> {
        let stage = Self { home: env::var_os("HOME").unwrap_or_default().into() };
        ensure!(
            Tmux::from_env().is_some_and(|tmux| tmux.socket() == stage.tmux().socket()),
            say!("`--act` es solo para uso interno de `pw demo`", "`--act` is only for `pw demo` itself")
        );
        Ok(stage)
    }

    pub fn tmux(&self) -> Tmux {
        Tmux::at(&self.home.join(SOCKET).to_string_lossy())
    }

    /// What tmux or an actor has to say of a failure, which the screen would lose.
    pub fn faults(&self) -> PathBuf {
        self.home.join("faults")
    }

    /// Starts the server and its client, which takes the terminal.
    fn open(&self, lang: Lang, speed: f64) -> Result<Child> {
        let paths = Paths::under(&self.home);
        write_settings(&paths, speed)?;
        shared::introduce(&paths);
        archive::write(&paths, &self.home, system::now())?;
        // A tmux around the demo would take the usual prefix for itself.
        let prefix = if Tmux::from_env().is_some() { "C-g" } else { "C-b" };
        let configuration = self.home.join("tmux.conf");
        fs::write(&configuration, private::configuration(prefix))?;

        let is_kept =
            |name: &OsString| name.to_str().is_some_and(|name| KEPT.contains(&name) || name.starts_with("LC_"));
        let mut client = self.tmux().first_client(&configuration, Role::Lead.project(), &Role::Lead.argv(speed));
        client.env_clear().envs(env::vars_os().filter(|(name, _)| is_kept(name))).current_dir(&self.home);
        client.env("HOME", &self.home).env("XDG_STATE_HOME", paths.state.with_file_name(""));
        client.env("PATH", self.path_without_claude()?);
        client.env("SHELL", "/bin/sh").env("PW_LANG", lang.pick("es", "en"));
        // tmux draws through its standard input. Its output would only say `[detached]`.
        client.stdout(Stdio::null()).stderr(File::create(self.faults())?).spawn().context("tmux")
    }

    /// `pw resume` would start the real Claude Code, so a script that says what would happen comes first in the path.
    fn path_without_claude(&self) -> Result<OsString> {
        let (folder, words) =
            (self.home.join("bin"), say!("Aquí se reanudaría Claude Code.", "Claude Code would resume here."));
        files::replace(&folder.join("claude"), format!("#!/bin/sh\necho '{words}'\nexit 1\n").as_bytes())?;
        fs::set_permissions(folder.join("claude"), PermissionsExt::from_mode(0o700))?;
        let usual = env::var_os("PATH").unwrap_or_default();
        Ok(env::join_paths([folder].into_iter().chain(env::split_paths(&usual)))?)
    }

    /// Waits for all that ran here, since a bridge writes as it ends. Whatever lingers is killed.
    fn clear(&self) {
        if !system::wait_until(ENDS_IN, || self.processes().is_empty()) {
            system::wait_until(ENDS_IN, || {
                let left = self.processes();
                left.iter().for_each(|pid| _ = kill_process(*pid, Signal::KILL));
                left.is_empty()
            });
        }
    }

    /// Those that have this home. Bridges leave their process group, and tmux its parent.
    fn processes(&self) -> Vec<Pid> {
        let Ok(mut system) = System::new() else { return Vec::new() };
        let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        let mut mark = OsString::from("HOME=");
        mark.push(&self.home);
        let marked = system.processes().values().filter(|process| process.environ().contains(&mark));
        marked.filter_map(|process| Pid::from_raw(process.pid().as_u32().cast_signed())).collect()
    }
}

/// The file is dated back, and pw takes that date for the day on which the saving began.
fn write_settings(paths: &Paths, speed: f64) -> Result<()> {
    let break_after = (BREAK_AFTER_SECONDS / speed).ceil();
    // `/usage` would start the real Claude Code.
    let text = format!(
        "model_limits = false\n\
         [saving]\nbreak_at = {BREAK_AT}\nbreak_after_seconds = {break_after}\nfit_tools = true\n\
         [routes]\nExplore = \"haiku/low\"\ngeneral-purpose = \"sonnet/medium\"\n\
         [budget]\nagent_usd = {AGENT_CAP_USD}\nat_cap = \"stop\"\n"
    );
    files::replace(&paths.settings, text.as_bytes())?;
    Ok(File::open(&paths.settings)?
        .set_modified(SystemTime::now() - Duration::from_millis(SAVING_FOR.unsigned_abs()))?)
}

/// Runs the demo in this terminal until the user leaves it, or a signal ends it.
pub fn show(lang: Lang, speed: f64) -> Result<()> {
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let folder = temporary_folder()
        .with_context(|| say!("no se puede crear una carpeta temporal", "cannot make a temporary folder"))?;
    let stage = Stage { home: folder.path().canonicalize()? };
    let mut client = stage.open(lang, speed)?;
    let mut has_ended = || !matches!(client.try_wait(), Ok(None));
    if signals.forever().find(|signal| *signal != SIGCHLD || has_ended()) != Some(SIGCHLD) {
        // Asked like this, it gives the terminal back as it was.
        kill_process(Pid::from_child(&client), Signal::TERM).ok();
    }
    stage.clear();
    client.wait()?;
    let faults = fs::read_to_string(stage.faults()).unwrap_or_default();
    ensure!(faults.trim().is_empty(), say!("la demo ha fallado: {faults}", "the demo failed: {faults}"));
    Ok(folder.close()?)
}

fn temporary_folder() -> io::Result<TempDir> {
    let usual = env::temp_dir().canonicalize().ok();
    let usual = usual.filter(|folder| folder.to_str().is_some_and(|path| path.len() <= LONGEST_TMPDIR));
    let private = PermissionsExt::from_mode(0o700);
    tempfile::Builder::new()
        .prefix("pw-demo-")
        .permissions(private)
        .tempdir_in(usual.as_deref().unwrap_or(Path::new("/tmp")))
}
