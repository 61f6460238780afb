//! Running another program without ever waiting for it past a time limit.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// More than tmux or `claude` ever prints for pw.
const MOST_OUTPUT: usize = 4 << 20;

pub struct Finished {
    pub succeeded: bool,
    /// Its standard output and its standard error, together.
    pub text: String,
}

/// Runs a program on a short input. Past the limit it is killed, and the error is `TimedOut`.
pub fn run(mut command: Command, input: &str, limit: Duration) -> io::Result<Finished> {
    // A socket, because unlike a pipe it can be read with a time limit.
    let (mut ours, theirs) = UnixStream::pair()?;
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    command.stdin(stdin).stdout(OwnedFd::from(theirs.try_clone()?)).stderr(OwnedFd::from(theirs));
    let (mut child, deadline) = (command.spawn()?, Instant::now() + limit);
    drop(command);
    if let Some(mut stdin) = child.stdin.take() {
        // A program that does not read it says why in its output.
        stdin.write_all(input.as_bytes()).ok();
    }
    let (mut output, mut piece) = (Vec::new(), [0; 8192]);
    let has_ended = loop {
        let left = deadline.saturating_duration_since(Instant::now());
        // macOS refuses the option once the other end has closed, and then the read does not wait.
        ours.set_read_timeout(Some(left)).ok();
        match (!left.is_zero() && output.len() <= MOST_OUTPUT).then(|| ours.read(&mut piece)) {
            Some(Ok(0)) => break true,
            Some(Ok(read)) => output.extend(&piece[..read]),
            Some(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
            Some(Err(_)) | None => break false,
        }
    };
    if !has_ended {
        child.kill().ok();
    }
    let succeeded = child.wait()?.success();
    if has_ended {
        Ok(Finished { succeeded, text: String::from_utf8_lossy(&output).into_owned() })
    } else {
        Err(ErrorKind::TimedOut.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> io::Result<Finished> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        run(command, "typed", limit)
    }

    #[test]
    fn output_and_failure_come_back() {
        let finished = shell("cat; echo ' fault' >&2; exit 3", Duration::from_secs(30)).unwrap();
        assert_eq!((finished.succeeded, finished.text.as_str()), (false, "typed fault\n"));
    }

    #[test]
    fn a_program_that_hangs_is_given_up() {
        assert_eq!(shell("exec sleep 600", Duration::from_millis(20)).err().unwrap().kind(), ErrorKind::TimedOut);
    }
}
