//! How tmux starts pw. The server's environment is not the shell's, so what pw depends on goes with it.

use std::{env, path};

use crate::os::system;

/// For pw an empty value is as good as none, which overrides the server's.
const ALWAYS: [&str; 5] = ["HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "PW_LANG"];
const IF_SET: [&str; 5] = ["LC_ALL", "LC_MESSAGES", "LANG", "TZ", "NO_COLOR"];

#[derive(Clone, Debug)]
pub struct Launcher {
    pub program: String,
    environment: Vec<(&'static str, String)>,
}

impl Launcher {
    pub fn from_env() -> Self {
        let always =
            ALWAYS.into_iter().map(|name| (name, Self::for_any_folder(name, env::var(name).unwrap_or_default())));
        let if_set = IF_SET.into_iter().filter_map(|name| Some((name, env::var(name).ok()?)));
        Self {
            program: system::own_program().to_string_lossy().into_owned(),
            environment: always.chain(if_set).collect(),
        }
    }

    /// The value that means the same to a program that starts in another folder.
    pub fn for_any_folder(variable: &str, value: String) -> String {
        if variable != "CLAUDE_CONFIG_DIR" || value.starts_with('/') {
            return value;
        }
        match path::absolute(&value) {
            Ok(folder) => folder.to_string_lossy().into_owned(),
            Err(_) => value,
        }
    }

    /// For any shell, since a popup runs the user's own.
    pub(super) fn shell(&self) -> String {
        let variables = self.environment.iter().map(|(name, value)| format!("{name}={value}"));
        let start = ["env".to_owned()].into_iter().chain(variables);
        // `env` would take a path with `=` in it for one more variable.
        let program = ["sh", "-c", r#"exec "$0" "$@""#].into_iter().filter(|_| self.program.contains('='));
        let words: Vec<String> = start.chain(program.map(str::to_owned)).chain([self.program.clone()]).collect();
        shlex::try_join(words.iter().map(String::as_str)).expect("paths and variables hold no NUL")
    }

    /// The last arguments of `split-window` or `new-window`, before pw's own.
    pub(super) fn words(&self) -> Vec<String> {
        let variables = self.environment.iter().flat_map(|(name, value)| ["-e".to_owned(), format!("{name}={value}")]);
        variables.chain([self.program.clone()]).collect()
    }
}
