//! Pure drawing: state, width, language and time in; text out.

pub mod advice;
pub mod ansi;
pub mod band;
pub mod budget;
pub mod budget_overview;
pub mod help;
pub mod history;
pub mod json;
pub mod limit;
pub mod list;
pub mod notice;
pub mod report;
pub mod resume;
pub mod routes;
pub mod sessions;
pub mod table;
pub mod tabs;
pub mod threshold;
