//! A user's machine in a temporary folder: a home, a project, and an environment that holds nothing else.
//!
//! The other files add to `Desk` what it takes to run commands, tmux and Claude Code. None of those starts until a
//! test asks for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, thread};

use serde_json::json;
use tempfile::TempDir;

use super::api::Api;
use super::programs;

pub struct Desk {
    pub api: Api,
    /// Holds all the rest, and has room for a test's own files.
    pub root: PathBuf,
    pub home: PathBuf,
    /// The working folder of commands and panes. Claude Code trusts it.
    pub project: PathBuf,
    /// First on `PATH`: links to `pw`, `claude` and `tmux`.
    pub bin: PathBuf,
    pub(super) env: BTreeMap<String, String>,
    pub(super) tmux_conf: String,
    /// The outer tmux's pane for each client, oldest first.
    pub(super) terminals: Mutex<Vec<String>>,
    /// The id and the start of each process that has been seen to be this desk's.
    pub(super) known_processes: Mutex<BTreeSet<(u32, u64)>>,
    folder: TempDir,
}

pub struct DeskBuilder {
    home: String,
    env: Vec<(String, Option<String>)>,
    tmux_conf: String,
    hidden: Vec<String>,
}

impl Desk {
    pub fn new() -> Self {
        Self::builder().build()
    }

    pub fn builder() -> DeskBuilder {
        DeskBuilder { home: "home".to_owned(), env: Vec::new(), tmux_conf: String::new(), hidden: Vec::new() }
    }

    /// Writes a file and the folders above it. A relative path starts at the home.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
        path
    }

    pub fn settings_path(&self) -> PathBuf {
        self.home.join(".config/pw/config.toml")
    }

    /// Replaces pw's settings at once, so that a running pw never reads half of them.
    pub fn write_settings(&self, toml: &str) {
        let draft = self.write(self.settings_path().with_extension("draft"), toml);
        fs::rename(draft, self.settings_path()).unwrap();
    }

    /// The files at any depth under `folder` that have this extension, sorted. A relative path starts at the home.
    pub fn files(&self, folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for entry in fs::read_dir(self.home.join(folder)).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(self.files(path, extension));
            } else if path.extension().is_some_and(|actual| actual == extension) {
                found.push(path);
            }
        }
        found.sort();
        found
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.kill_processes();
        if thread::panicking() && env::var_os("PW_TEST_KEEP").is_some() {
            self.folder.disable_cleanup(true);
            eprintln!("The desk is kept in {}", self.root.display());
        }
    }
}

impl DeskBuilder {
    /// The name of the home's folder.
    pub fn home(self, name: &str) -> Self {
        Self { home: name.to_owned(), ..self }
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), Some(value.to_owned())));
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.env.push((name.to_owned(), None));
        self
    }

    /// The user's `~/.tmux.conf`.
    pub fn tmux_conf(self, text: &str) -> Self {
        Self { tmux_conf: text.to_owned(), ..self }
    }

    /// Leaves a program off `PATH`. The harness can still run its own tmux.
    pub fn without(mut self, program: &str) -> Self {
        self.hidden.push(program.to_owned());
        self
    }

    pub fn build(self) -> Desk {
        // A socket's path holds about 100 bytes, and macOS's TMPDIR takes half of them.
        let folder = tempfile::Builder::new().prefix("pw").tempdir_in("/tmp").expect("cannot make a folder in /tmp");
        let root = folder.path().canonicalize().unwrap();
        let [home, project, bin, tmp] = [self.home.as_str(), "app", "bin", "tmp"].map(|name| root.join(name));
        for folder in [&home.join(".claude"), &project, &bin, &tmp] {
            fs::create_dir_all(folder).unwrap();
        }

        let api = Api::start(home.join(".claude/projects"));
        let text = |path: &Path| path.to_str().unwrap().to_owned();
        let defaults = [
            ("HOME", text(&home)),
            ("PATH", programs::link(&bin, &self.hidden)),
            ("SHELL", "/bin/sh".to_owned()),
            ("PS1", "$ ".to_owned()),
            ("TERM", "xterm-256color".to_owned()),
            ("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" }.to_owned()),
            ("TZ", "UTC".to_owned()),
            ("PW_LANG", "es".to_owned()),
            ("TMUX_TMPDIR", text(&root)),
            ("TMPDIR", text(&tmp)),
            // Without it, Claude Code puts its sockets and task files in /tmp, beside the developer's own.
            ("CLAUDE_CODE_TMPDIR", text(&tmp)),
            ("ANTHROPIC_BASE_URL", api.url()),
            // Tests count on its prices, and Claude Code's default model is not always the same.
            ("ANTHROPIC_MODEL", "claude-opus-5-5".to_owned()),
            ("CLAUDE_CODE_OAUTH_TOKEN", "made-up".to_owned()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".to_owned()),
        ];
        let mut env = BTreeMap::from(defaults.map(|(name, value)| (name.to_owned(), value)));
        for (name, value) in self.env {
            match value {
                Some(value) => env.insert(name, value),
                None => env.remove(&name),
            };
        }

        let onboarded = json!({
            "hasCompletedOnboarding": true,
            "theme": "dark",
            "projects": {text(&project): {"hasTrustDialogAccepted": true}},
        });
        let (tmux_conf, terminals, known_processes) = (self.tmux_conf, Mutex::default(), Mutex::default());
        let desk = Desk { api, root, home, project, bin, env, tmux_conf, terminals, known_processes, folder };
        desk.write(".claude.json", onboarded.to_string());
        desk.stand_in_for_missing_claude();
        desk
    }
}
