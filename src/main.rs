use std::process::ExitCode;

fn main() -> ExitCode {
    pw::cmd::main()
}
