//! A usage log as a file to take to another machine: the ledger's bytes under another first line.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::format::{self, EXPORT, Fault, VERSION};
use crate::model::books::usage_log::UsageLog;
use crate::store::files::{cannot_read, cannot_write};

pub fn write(path: &Path, log: &UsageLog) -> Result<()> {
    fs::write(path, format::encode_as(EXPORT, log)?).with_context(|| cannot_write(path))
}

pub fn read(path: &Path) -> Result<UsageLog> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let mut file = File::open(path).with_context(|| cannot_read(path))?;
    // Any other file is refused before it is read whole.
    file.by_ref().take(EXPORT.len() as u64).read_to_end(&mut bytes).with_context(|| cannot_read(path))?;
    ensure!(
        bytes == EXPORT.as_bytes(),
        say!(
            "{name} no es una exportación de pw; se crean con pw report --export",
            "{name} is not an export of pw; pw report --export makes one"
        )
    );
    file.read_to_end(&mut bytes).with_context(|| cannot_read(path))?;
    format::open_as(EXPORT, &bytes).and_then(|sound| sound.decode()).map_err(|fault| {
        anyhow::Error::msg(match fault {
            Fault::Newer(version) => say!(
                "la exportación {name} tiene el formato {version} y este pw solo conoce hasta el {VERSION}: actualiza pw",
                "the export {name} has format {version}, and this pw knows formats up to {VERSION}: update pw"
            ),
            Fault::Damaged => say!(
                "la exportación {name} está dañada: vuelve a copiarla o a exportarla",
                "the export {name} is damaged: copy or export it again"
            ),
        })
    })
}
