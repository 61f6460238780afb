//! What Claude Code's own settings say of the cache. pw only reads them.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::model::HOUR;
use crate::model::advice::ClaudeSettings;
use crate::model::pricing::usage::SHORT_LIFETIME;

pub fn path(claude: &Path) -> PathBuf {
    claude.join("settings.json")
}

/// A variable wins over a key, as it does in Claude Code. A file that does not parse sets nothing.
pub fn read(claude: &Path, variable: impl Fn(&str) -> Option<String>) -> ClaudeSettings {
    let text = fs::read_to_string(path(claude)).unwrap_or_default();
    let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let lifetime = |name: &str, key: &str| {
        let inherited = variable(name);
        match file["env"][name].as_str().or(inherited.as_deref()).or(file[key].as_str())? {
            "5m" => Some(SHORT_LIFETIME),
            "1h" => Some(HOUR),
            _ => None,
        }
    };
    ClaudeSettings {
        main_lifetime: lifetime("CLAUDE_CODE_PROMPT_CACHE_TTL", "promptCacheTtl"),
        agent_lifetime: lifetime("CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL", "subagentPromptCacheTtl"),
        allows_idle_compaction: file["idleCompaction"] != false,
    }
}
