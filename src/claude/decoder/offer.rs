//! The lines that tell which tools and skills a conversation was offered.

use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;

use crate::claude::instant;
use crate::model::saving::tools::Sighting;

#[derive(Deserialize)]
struct Line {
    timestamp: String,
    attachment: Attachment,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Attachment {
    /// The tools in front, each as it was sent.
    PromptSnapshot {
        tools: Vec<SnapshotTool>,
    },
    /// The names of those behind the search.
    DeferredToolsDelta {
        added_names: Vec<String>,
    },
    /// Those that were loaded from there.
    DeferredToolsRecord {
        entries: Vec<Value>,
    },
    SkillListing {
        content: String,
        names: Vec<String>,
    },
}

#[derive(Deserialize)]
struct SnapshotTool {
    name: String,
    schema: Value,
}

/// Adds what a line tells. Any other line, or a damaged one, tells nothing.
pub fn note_offer(line: &[u8], sighting: &mut Sighting) {
    if memmem::find(line, b"\"attachment\"").is_none() {
        return;
    }
    let Ok(Line { timestamp, attachment }) = serde_json::from_slice(line) else { return };
    let Some(at) = instant(&timestamp) else { return };
    sighting.at = sighting.at.max(at);
    match attachment {
        Attachment::PromptSnapshot { tools } => {
            sighting.placement.front = tools.iter().map(|tool| tool.name.clone()).collect();
            sighting.sizes.extend(tools.into_iter().map(|tool| (tool.name, tool.schema.to_string().len())));
        }
        Attachment::DeferredToolsDelta { added_names } => sighting.placement.behind.extend(added_names),
        Attachment::DeferredToolsRecord { entries } => {
            let sized = |tool: &Value| Some((tool["name"].as_str()?.to_owned(), tool.to_string().len()));
            sighting.sizes.extend(entries.iter().filter_map(sized));
        }
        Attachment::SkillListing { content, names } => {
            sighting.skill_listing += &format!("{content}\n");
            sighting.skill_names.extend(names);
        }
    }
}
