//! The native binary of ccusage, without the Node launcher that npm puts before it.

use std::env::consts::{ARCH, OS};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

pub fn ccusage() -> PathBuf {
    let system = if OS == "macos" { "darwin" } else { OS };
    let processor = if ARCH == "aarch64" { "arm64" } else { "x64" };
    let root = env!("CARGO_MANIFEST_DIR");
    let path = PathBuf::from(format!("{root}/.tools/node_modules/@ccusage/ccusage-{system}-{processor}/bin/ccusage"));
    // The package leaves this to the launcher.
    fs::set_permissions(&path, Permissions::from_mode(0o755))
        .unwrap_or_else(|error| panic!("cannot use {} ({error}): run scripts/fetch-tools", path.display()));
    path
}
