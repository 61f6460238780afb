//! `install.sh`, by itself and as TPM runs it, against a release on loopback.

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::{Desk, Output, Release};

const OLD: &str = "the pw that was installed";

fn without_pw() -> Desk {
    Desk::builder().env("PW_LANG", "en").without("pw").without("cargo").without("claude").build()
}

fn real_release(desk: &Desk) -> Release {
    Release::of(desk, Path::new(env!("CARGO_BIN_EXE_pw")))
}

/// Quicker to pack, for tests that never run what they install.
fn small_release(desk: &Desk) -> Release {
    desk.stub("small", "echo pw 9.0.0");
    Release::of(desk, &desk.bin.join("small"))
}

fn installed(desk: &Desk) -> PathBuf {
    desk.home.join(".local/bin/pw")
}

fn install(desk: &Desk, release: &Release) -> Output {
    desk.run(&["sh", "-c", r#"curl -fsSL "$0/install.sh" | sh"#, &release.address])
}

/// As TPM leaves it, in a folder whose name tmux could take for a format.
fn clone(desk: &Desk, remote: &str) -> PathBuf {
    let folder = desk.home.join("plugins/#H 100%d");
    fs::create_dir_all(&folder).unwrap();
    let copy = r#"cd "$0" && cp "$1/pw.tmux" "$1/install.sh" . && git init -q && git config remote.origin.url "$2""#;
    desk.run(&["sh", "-c", copy, folder.to_str().unwrap(), env!("CARGO_MANIFEST_DIR"), remote]).success();
    folder
}

fn run_tpm(desk: &Desk, clone: &Path) {
    desk.open(240);
    desk.output(desk.command_in("%0", "sh").arg(clone.join("pw.tmux"))).success();
}

#[track_caller]
fn expect_refusal(desk: &Desk, release: &Release, cause: &str) {
    desk.write(installed(desk), OLD);
    let said = install(desk, release).failure();
    assert!(said.contains("pw was not installed") && said.contains(cause), "{said}");
    assert_eq!(fs::read_to_string(installed(desk)).unwrap(), OLD);
    assert_eq!(fs::read_dir(desk.home.join(".local/bin")).unwrap().count(), 1);
}

#[test]
fn one_line_gives_a_pw_that_runs_the_demo_on_a_machine_with_no_rust() {
    let desk = without_pw();
    let said = install(&desk, &real_release(&desk)).success();
    let command = said.lines().find_map(|line| line.strip_prefix("See it with: ")).expect(&said);
    assert!(said.contains("to your PATH"), "{said}");
    desk.open_shell(120);
    desk.type_line(command);
    desk.expect(&["This session is scripted", "Context"]);
}

#[test]
fn an_upgrade_replaces_pw_and_says_to_update_the_plugin() {
    let desk = without_pw();
    desk.write(installed(&desk), OLD);
    let said = install(&desk, &small_release(&desk)).success();
    assert!(said.contains("pw 9.0.0 is in") && said.contains("pw setup"), "{said}");
    assert_eq!(desk.output(&mut desk.command(installed(&desk))).success(), "pw 9.0.0\n");
}

#[test]
fn a_wrong_checksum_changes_nothing() {
    let desk = without_pw();
    let release = small_release(&desk);
    fs::write(&release.archive, [fs::read(&release.archive).unwrap(), vec![0]].concat()).unwrap();
    expect_refusal(&desk, &release, "checksum");
}

#[test]
fn a_cut_download_changes_nothing() {
    let desk = without_pw();
    let release = small_release(&desk);
    release.cut_downloads();
    expect_refusal(&desk, &release, "cannot download");
}

#[test]
fn an_unknown_platform_gets_the_cargo_command() {
    let desk = without_pw();
    let release = small_release(&desk);
    desk.stub("uname", r#"case $1 in -s) echo SunOS ;; -m) echo sparc ;; *) echo SunOS sparc ;; esac"#);
    let said = format!("no binary for SunOS sparc. Build it with: cargo install --locked --git {}", release.repository);
    expect_refusal(&desk, &release, &said);
}

#[test]
fn a_binary_that_does_not_run_here_changes_nothing() {
    let desk = without_pw();
    desk.stub("foreign", r#"[ "$1" != --version ]"#);
    expect_refusal(&desk, &Release::of(&desk, &desk.bin.join("foreign")), "does not run on this system");
}

#[test]
fn an_installer_that_arrives_cut_installs_nothing() {
    let desk = without_pw();
    let script = fs::read_to_string(small_release(&desk).archive.with_file_name("install.sh")).unwrap();
    let last_line = script.trim_end().rfind('\n').unwrap();
    for length in (1..=20).map(|part| last_line * part / 20) {
        desk.output(desk.command("sh").stdin(fs::File::open(desk.write("cut", &script.as_bytes()[..length])).unwrap()));
        assert!(!installed(&desk).exists(), "{length} bytes");
    }
}

#[test]
fn the_variable_names_the_release_before_a_clones_remote_does() {
    let desk = without_pw();
    let (release, script) = (small_release(&desk), clone(&desk, "/a/local/folder").join("install.sh"));
    assert!(desk.output(desk.command("sh").arg(&script)).failure().contains("cargo install --locked --path"));
    desk.output(desk.command("sh").arg(&script).env("PW_RELEASES", format!("{}/", release.address))).success();
    assert!(installed(&desk).exists());
}

#[test]
fn every_spelling_of_a_remote_leads_to_the_same_release() {
    let desk = without_pw();
    desk.stub("curl", "exit 6");
    let remotes = [
        "https://git::@forge.invalid/owner/pw",
        "https://forge.invalid/owner/pw.git/",
        "git@forge.invalid:owner/pw.git",
        "ssh://git@forge.invalid:22/owner/pw",
    ];
    for remote in remotes {
        let said = desk.output(desk.command("sh").arg(clone(&desk, remote).join("install.sh"))).failure();
        assert!(said.contains(" https://forge.invalid/owner/pw/releases/latest/download/SHA256SUMS"), "{said}");
    }
}

#[test]
fn tpm_installs_the_release_of_its_clones_remote_and_gives_the_keys() {
    let desk = without_pw();
    run_tpm(&desk, &clone(&desk, &format!("{}.git", real_release(&desk).repository)));
    desk.expect(&[&format!("is in {}", installed(&desk).display())]);
    assert!(desk.tmux(&["list-keys"]).contains("-T pw "));
}

#[test]
fn with_no_binary_for_the_platform_tpm_changes_nothing_and_shows_the_cargo_command() {
    let desk = without_pw();
    let clone = clone(&desk, &small_release(&desk).repository);
    desk.stub("uname", "echo SunOS");
    run_tpm(&desk, &clone);
    desk.expect(&[&format!("cargo install --locked --path '{}'", clone.display())]);
    assert!(!desk.home.join(".local").exists() && !desk.tmux(&["list-keys"]).contains("-T pw "));
}
