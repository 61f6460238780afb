//! What the bridge tells the plugin.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Piece;
use crate::model::Millis;
use crate::model::books::timeline::CompactionReason;
use crate::model::live::slash::Request;
use crate::model::saving::policy::Policy;
use crate::model::saving::tools::{Moved, ToolFit};
use crate::model::settings::routes::Route;
use crate::model::settings::threshold;
use crate::text::{Lang, one_line};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Order {
    /// The fact is on record, or this is the answer to the question.
    Ack {
        seq: u64,
        #[serde(flatten)]
        answer: Answer,
    },
    /// The fact has arrived, but the journal cannot be written: its `Ack` comes when it can.
    Unsaved {
        seq: u64,
    },
    Settings(SettingsOrder),
    Notice {
        text: String,
    },
    Measure,
    /// Neither is carried out from `before` on, when the cache is gone.
    Ping {
        before: Millis,
    },
    Compact {
        before: Millis,
        reason: CompactionReason,
        /// It is put off if the user has typed since then.
        #[serde(skip_serializing_if = "Option::is_none")]
        quiet_since: Option<Millis>,
    },
    /// While it is on, the plugin tells of each change in the prompt box.
    WatchDraft {
        is_on: bool,
    },
    /// End the conversation as `/clear` does, and add the note to the next prompt.
    Fresh {
        note: String,
    },
    /// While it is held, Claude Code does not compact by itself in a pause.
    IdleCompaction {
        is_held: bool,
    },
    StopAgent {
        agent_id: String,
        /// For its parent to read.
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    /// Stop the turn and every agent, and start no other, unless the user has typed a prompt since this time. The
    /// model reads the reason with the next prompt.
    Halt {
        since: Millis,
        reason: String,
        /// What the user reads for each prompt that is refused.
        #[serde(skip_serializing_if = "Option::is_none")]
        refusal: Option<String>,
        /// What a run with nobody at the prompt prints as it ends.
        #[serde(skip_serializing_if = "Option::is_none")]
        parting: Option<String>,
        /// The turn has had its answer and is ending, so only new work is held back.
        #[serde(default)]
        lets_turn_end: bool,
    },
    /// What to draw above the prompt. With no rows, nothing.
    Band {
        rows: Vec<Vec<Piece>>,
    },
    /// The halt is over.
    GoOn,
    /// Give Claude Code its own settings back, end this bridge and start no other.
    StandDown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offer_plan: Option<bool>,
    /// A cap may stop this conversation, so the plugin should ask before work begins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_caps: Option<bool>,
    /// Caps stop work, whether or not one is set yet, so the plugin should guard each turn's first request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stops_at_caps: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<RouteOrder>,
    /// The plugin should ask for the conversation's [`FitOrder`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fits_tools: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<FitOrder>,
}

/// The tools that go behind the search or come to the front, by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FitOrder {
    hidden: Vec<String>,
    fronted: Vec<String>,
    /// Digests of the skills to shorten, as text because JavaScript would round them.
    skills: Vec<String>,
}

impl From<ToolFit> for Answer {
    fn from(fit: ToolFit) -> Self {
        let names = |tools: Vec<Moved>| tools.into_iter().map(|tool| tool.name).collect();
        let skills = fit.skills.iter().map(|skill| skill.digest.to_string()).collect();
        Self {
            fit: Some(FitOrder { hidden: names(fit.hidden), fronted: names(fit.fronted), skills }),
            ..Self::default()
        }
    }
}

impl From<Result<String, String>> for Answer {
    fn from(outcome: Result<String, String>) -> Self {
        match outcome {
            Ok(text) => Self { text: Some(text), ..Self::default() },
            Err(error) => Self { error: Some(one_line(&error)), ..Self::default() },
        }
    }
}

/// What is left out is inherited.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RouteOrder {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
}

impl From<Route> for RouteOrder {
    fn from(route: Route) -> Self {
        Self { model: route.model.map(str::to_owned), effort: route.effort.map(str::to_owned) }
    }
}

/// By default it leaves everything as Claude Code has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SettingsOrder {
    /// By agent type as Claude Code spells it, in lower case. The plugin asks about each launch, and uses these only if no answer comes.
    pub routes: BTreeMap<String, RouteOrder>,
    /// The value for `CLAUDE_CODE_AUTO_COMPACT_WINDOW`; none restores the user's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<String>,
    pub commands: Vec<CommandSpec>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CommandSpec {
    name: String,
    description: String,
    argument_hint: String,
}

impl SettingsOrder {
    /// An older plugin would list `/pw` and not answer it, so it goes only to one that `has_pw_command`.
    pub fn new(
        policy: &Policy,
        offered: &[String],
        override_percent: Option<f64>,
        has_pw_command: bool,
        lang: Lang,
    ) -> Self {
        let routes = policy.table(offered).into_iter().map(|(kind, route)| (kind.to_lowercase(), route.into()));
        let command = |name: &str, description: &str, hint: &str| CommandSpec {
            name: name.to_owned(),
            description: description.to_owned(),
            argument_hint: format!("[{hint}]"),
        };
        let words = Request::words(lang).join("|");
        let mut commands = vec![
            command("agentes", lang.pick("Abre el panel de pw", "Open pw's pane"), &words),
            command(
                "tokens-compact",
                lang.pick("Muestra o fija dónde se compacta", "Show or set where it compacts"),
                "200k-950k|0",
            ),
        ];
        if has_pw_command {
            let about = lang.pick("El panel, los consejos y el ahorro de pw", "pw's pane, advice and savings");
            commands.push(command("pw", about, &words));
        }
        let window = threshold::compaction_window(policy.threshold, override_percent).map(|size| size.to_string());
        Self { routes: routes.collect(), window, commands }
    }
}
