//! Runs commands in a desk's environment.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};

use serde_json::Value;

use super::desk::Desk;
use super::programs;

#[derive(Debug)]
pub struct Output {
    pub command: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert!(self.status.success(), "{} ended with {}\n{}{}", self.command, self.status, self.stdout, self.stderr);
        self.stdout
    }

    /// The standard error of a command that must have failed.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(!self.status.success(), "{} should have failed\n{}{}", self.command, self.stdout, self.stderr);
        self.stderr
    }

    #[track_caller]
    pub fn json(self) -> Value {
        let text = self.success();
        match serde_json::from_str(&text) {
            Ok(value) => value,
            Err(error) => panic!("the output is not JSON: {error}\n{text}"),
        }
    }
}

impl Desk {
    /// A command in the desk's environment and project, outside tmux. What it starts ends with the desk.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        if program.as_ref() == "claude" {
            programs::require_claude();
        }
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    /// A command that runs as if it had been typed in `pane`, such as `%0`.
    pub fn command_in(&self, pane: &str, program: impl AsRef<OsStr>) -> Command {
        let server = self.tmux(&["display-message", "-p", "-t", pane, "#{socket_path},#{pid},#{session_id}"]);
        let (server, session) = server.rsplit_once(",$").unwrap_or_else(|| panic!("there is no pane {pane}"));
        let mut command = self.command(program);
        command.env("TMUX", format!("{server},{session}")).env("TMUX_PANE", pane);
        command
    }

    /// Runs a command to its end, or fails the test at the deadline.
    #[track_caller]
    pub fn output(&self, command: &mut Command) -> Output {
        // Files, not pipes: a process that the command leaves running would keep a pipe open.
        let [stdout, stderr] = [(); 2].map(|()| self.spare_file());
        command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let line = words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
        let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {line}: {error}"));
        let ended = self.poll_while_working(|| child.try_wait().unwrap()).is_some();
        if !ended {
            child.kill().unwrap();
        }
        let output =
            Output { command: line, status: child.wait().unwrap(), stdout: read(stdout), stderr: read(stderr) };
        assert!(ended, "{} did not end\n{}{}", output.command, output.stdout, output.stderr);
        output
    }

    #[track_caller]
    pub fn run(&self, argv: &[&str]) -> Output {
        self.output(self.command(argv[0]).args(&argv[1..]))
    }

    #[track_caller]
    pub fn run_in(&self, pane: &str, argv: &[&str]) -> Output {
        self.output(self.command_in(pane, argv[0]).args(&argv[1..]))
    }

    #[track_caller]
    pub fn run_with_input(&self, argv: &[&str], input: &str) -> Output {
        let mut stdin = self.spare_file();
        stdin.write_all(input.as_bytes()).unwrap();
        stdin.rewind().unwrap();
        self.output(self.command(argv[0]).args(&argv[1..]).stdin(stdin))
    }

    #[track_caller]
    pub fn pw(&self, args: &[&str]) -> Output {
        self.output(self.command("pw").args(args))
    }

    #[track_caller]
    pub fn pw_in(&self, pane: &str, args: &[&str]) -> Output {
        self.output(self.command_in(pane, "pw").args(args))
    }

    /// What a successful `pw` prints, parsed. `args` includes the flag that asks for JSON.
    #[track_caller]
    pub fn pw_json(&self, args: &[&str]) -> Value {
        self.pw(args).json()
    }

    fn spare_file(&self) -> File {
        tempfile::tempfile_in(&self.root).unwrap()
    }
}

fn read(mut file: File) -> String {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}
