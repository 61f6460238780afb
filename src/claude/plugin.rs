//! The plugin that the binary carries, and what Claude Code has installed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::cli;
use crate::model::digest;

pub const MARKETPLACE: &str = "plugin-work";
pub const ID: &str = "pw@plugin-work";

macro_rules! carried {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!(concat!("../../", $path)))),*] };
}

const CARRIED: [(&str, &str); 17] = carried![
    ".claude-plugin/marketplace.json",
    "plugin/hooks/hooks.json",
    "plugin/hooks/agents.ts",
    "plugin/hooks/band.ts",
    "plugin/hooks/compaction.ts",
    "plugin/hooks/draft.ts",
    "plugin/hooks/facts.ts",
    "plugin/hooks/fresh.ts",
    "plugin/hooks/keeper.ts",
    "plugin/hooks/link.ts",
    "plugin/hooks/orders.ts",
    "plugin/hooks/plan.ts",
    "plugin/hooks/register.ts",
    "plugin/hooks/stops.ts",
    "plugin/hooks/tools.ts",
    "plugin/hooks/variables.ts",
    "plugin/hooks/wire.ts",
];

/// A marketplace whose plugin starts one particular pw.
pub struct Bundle {
    /// Each under its path in the marketplace's folder.
    pub files: Vec<(&'static str, String)>,
    /// Changes with the contents, since Claude Code keeps a copy of each version.
    pub version: String,
}

impl Bundle {
    pub fn starting(program: &str) -> Self {
        let mut files: Vec<_> = CARRIED.iter().map(|(path, text)| (*path, (*text).to_owned())).collect();
        let programs = format!("export const PROGRAMS: readonly string[] = {}\n", json!([program, "pw"]));
        files.push(("plugin/hooks/program.ts", programs));
        let contents: String = files.iter().map(|(_, text)| text.as_str()).collect();
        let version = format!("{}-b{:08x}", env!("CARGO_PKG_VERSION"), digest(&contents) as u32);
        let mut manifest: Value = serde_json::from_str(include_str!("../../plugin/.claude-plugin/plugin.json"))
            .expect("the plugin's manifest is JSON");
        manifest["version"] = json!(version);
        files.push(("plugin/.claude-plugin/plugin.json", format!("{manifest:#}\n")));
        Self { files, version }
    }

    pub fn is_in(&self, folder: &Path) -> bool {
        self.files.iter().all(|(path, text)| fs::read_to_string(folder.join(path)).is_ok_and(|there| there == *text))
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Installed {
    pub id: String,
    pub version: String,
    pub enabled: bool,
    install_path: Option<PathBuf>,
}

impl Installed {
    /// Whether it is Claude Code's guard of an organisation's policy, which keeps some events from other plugins.
    pub fn is_policy_guard(&self) -> bool {
        self.enabled && self.id == "cc-plugin-sec-default@builtin"
    }

    /// Whether it is a second copy of pw's plugin, or another one with a command of the same name.
    pub fn is_rival(&self) -> bool {
        let has_command = |folder: &PathBuf| {
            let registers = |file: fs::DirEntry| {
                let source = fs::read_to_string(file.path()).unwrap_or_default();
                source.contains("'agentes'") || source.contains("\"agentes\"")
            };
            ["commands/agentes.md", "skills/agentes"].iter().any(|path| folder.join(path).exists())
                || fs::read_dir(folder.join("hooks")).into_iter().flatten().flatten().any(registers)
        };
        self.enabled && self.id != ID && (self.id.starts_with("pw@") || self.install_path.iter().any(has_command))
    }
}

pub fn installed() -> Result<Vec<Installed>> {
    listed(&["plugin", "list", "--json"])
}

/// Where the marketplace of pw's name comes from, if Claude Code has one.
pub fn marketplace_source() -> Result<Option<String>> {
    let ours = listed::<Value>(&["plugin", "marketplace", "list", "--json"])?
        .into_iter()
        .find(|one| one["name"] == MARKETPLACE);
    Ok(ours.map(|one| ["path", "repo", "url"].iter().find_map(|key| one[key].as_str()).unwrap_or_default().to_owned()))
}

/// Warnings may come before and after the list.
fn listed<T: DeserializeOwned>(args: &[&str]) -> Result<Vec<T>> {
    let text = cli::run(args)?;
    let mut starts = text.match_indices('[').map(|(at, _)| at).filter(|at| *at == 0 || text[..*at].ends_with('\n'));
    let list = starts.find_map(|at| serde_json::Deserializer::from_str(&text[at..]).into_iter().next()?.ok());
    list.with_context(|| say!("`claude {}` no da una lista", "`claude {}` gives no list", args.join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_binary_carries_every_file_of_the_plugin() {
        let bundle = Bundle::starting("/opt/it's \"pw\"");
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/plugin/hooks")).unwrap() {
            let path = format!("plugin/hooks/{}", file.unwrap().file_name().display());
            assert!(bundle.files.iter().any(|(carried, _)| *carried == path), "{path}");
        }
        assert!(bundle.files.iter().any(|(_, text)| text.contains(r#"["/opt/it's \"pw\"","pw"]"#)));
        assert_ne!(bundle.version, Bundle::starting("/usr/bin/pw").version);
    }
}
