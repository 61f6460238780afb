//! Everything that pw keeps on disk. `docs/formats.md` describes each file.

pub mod context;
pub mod files;
pub mod ledger;
pub mod paths;
pub mod settings;
