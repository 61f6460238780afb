//! The user's settings as values. `docs/settings.md` describes each.

pub mod budget;
pub mod routes;
pub mod saving;
pub mod threshold;

use crate::model::pricing::prices::Prices;
use crate::model::settings::routes::Routes;
use crate::text::Lang;
use budget::Budget;
use saving::Saving;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub language: Option<Lang>,
    pub threshold: u64,
    pub auto_attach: bool,
    pub auto_open: bool,
    pub band_rows: u8,
    pub band_always: bool,
    /// Bars and marks are drawn with ASCII characters.
    pub ascii: bool,
    /// The key after tmux's prefix that enters pw's key table; empty for none.
    pub key: String,
    pub plan_tool: bool,
    pub summaries: bool,
    pub history: bool,
    pub keep_cache: bool,
    pub cache_lead_seconds: u32,
    pub model_limits: bool,
    pub notices: bool,
    pub notify_command: Vec<String>,
    /// How long a journal is kept after its last change; 0 for ever.
    pub journal_days: u32,
    pub routes: Routes,
    pub prices: Prices,
    pub budget: Budget,
    pub saving: Saving,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            language: None,
            threshold: threshold::SHIPPED,
            auto_attach: true,
            auto_open: true,
            band_rows: 2,
            band_always: false,
            ascii: false,
            key: "a".to_owned(),
            plan_tool: true,
            summaries: true,
            history: true,
            keep_cache: false,
            cache_lead_seconds: 300,
            model_limits: true,
            notices: true,
            notify_command: Vec::new(),
            journal_days: 90,
            routes: Routes::default(),
            prices: Prices::default(),
            budget: Budget::default(),
            saving: Saving::default(),
        }
    }
}
