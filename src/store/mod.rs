//! Everything that pw keeps on disk. `docs/footprint.md` describes each file.

pub mod advice;
pub mod context;
pub mod documents;
pub mod files;
pub mod journal;
pub mod ledger;
pub mod listings;
pub mod live;
pub mod log;
pub mod pane_state;
pub mod paths;
mod project_folder;
pub mod readings;
pub mod reopening;
pub mod settings;
pub mod shared;
pub mod titles;
pub mod tool_notes;
