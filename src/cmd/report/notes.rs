//! What a report says beside its figures.

use std::path::{Path, PathBuf};

use chrono::NaiveDate;

use crate::claude::transcript::scan::Unread;
use crate::model::report::Tally;
use crate::text::{Lang, one_line};

/// The files that a warning names; it counts the rest.
const NAMED: usize = 3;

fn some_of(items: impl ExactSizeIterator<Item = String>, lang: Lang) -> String {
    let more = items.len().saturating_sub(NAMED);
    let named = items.take(NAMED).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { tr!(lang, "{named} y {more} más", "{named} and {more} more") }
}

/// One sentence for all that a scan left out.
pub fn skipped(outcome: &Unread, lang: Lang) -> Option<String> {
    let Unread { damaged, unreadable, .. } = outcome;
    let mut parts = Vec::new();
    if !damaged.is_empty() {
        let lines = lang.count(
            damaged.iter().map(|(_, lines)| *lines as usize).sum(),
            ["línea dañada o demasiado larga", "líneas dañadas o demasiado largas"],
            ["damaged or overlong line", "damaged or overlong lines"],
        );
        let files = some_of(damaged.iter().map(|(path, _)| path.display().to_string()), lang);
        parts.push(tr!(lang, "{lines} en {files}", "{lines} in {files}"));
    }
    if !unreadable.is_empty() {
        let count =
            lang.count(unreadable.len(), ["ruta ilegible", "rutas ilegibles"], ["unreadable path", "unreadable paths"]);
        let paths = some_of(unreadable.iter().map(|(path, error)| format!("{} ({error})", path.display())), lang);
        parts.push(format!("{count}: {paths}"));
    }
    (!parts.is_empty()).then(|| tr!(lang, "sin contar: {}", "skipped {}", parts.join("; ")))
}

pub fn unpriced(total: &Tally, settings: &Path, lang: Lang) -> Option<String> {
    let models = Vec::from_iter(total.unpriced()).join(", ");
    (!models.is_empty()).then(|| {
        tr!(
            lang,
            "sin precio para {models}: sus tokens cuentan, su coste no. Ponlo en [prices], en {}",
            "no price for {models}: the tokens are counted, the cost is not. Set it under [prices] in {}",
            settings.display()
        )
    })
}

pub fn empty_account(folders: &[PathBuf], lang: Lang) -> String {
    tr!(
        lang,
        "No hay consumo en {}. CLAUDE_CONFIG_DIR elige otra cuenta.",
        "No usage found in {}. CLAUDE_CONFIG_DIR names another account.",
        some_of(folders.iter().map(|folder| folder.display().to_string()), lang)
    )
}

pub fn nothing_matches(first: NaiveDate, last: NaiveDate, lang: Lang) -> String {
    tr!(
        lang,
        "No hay consumo con esos filtros. El de la cuenta va del {first} al {last}.",
        "No usage matches those filters. The account has usage from {first} to {last}."
    )
}

pub fn no_active_block(lang: Lang) -> String {
    tr!(lang, "No hay ningún bloque en curso.", "No block is active.")
}

pub fn exported(requests: usize, file: &Path, lang: Lang) -> String {
    tr!(
        lang,
        "He guardado {} en {}. En la otra máquina: pw report --with ARCHIVO",
        "Saved {} in {}. On the other machine: pw report --with FILE",
        lang.count(requests, ["petición", "peticiones"], ["request", "requests"]),
        one_line(&file.display().to_string())
    )
}

pub fn page_saved(file: &Path, lang: Lang) -> String {
    tr!(
        lang,
        "He guardado {}. Ábrela en un navegador; muestra los títulos de tus conversaciones.",
        "Saved {}. Open it in a browser; it shows the titles of your conversations.",
        one_line(&file.display().to_string())
    )
}
