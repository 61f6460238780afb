//! What the bridge tells the plugin.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::model::settings::Settings;
use crate::model::{Millis, threshold};
use crate::text::Lang;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Order {
    Ack {
        seq: u64,
        #[serde(flatten)]
        answer: Answer,
    },
    Settings {
        routes: Map<String, Value>,
        /// The value for `CLAUDE_CODE_AUTO_COMPACT_WINDOW`; none restores the user's.
        #[serde(skip_serializing_if = "Option::is_none")]
        window: Option<String>,
        commands: Value,
    },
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
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offer_plan: Option<bool>,
}

impl Order {
    pub fn settings(settings: &Settings, override_percent: Option<f64>, lang: Lang) -> Self {
        let routes = settings.routes.0.iter().rev().map(|(kind, route)| {
            let cells = [("model", route.model), ("effort", route.effort)];
            (kind.to_lowercase(), cells.into_iter().filter_map(|(key, cell)| Some((key, cell?))).collect())
        });
        let commands = json!([
            {
                "name": "agentes",
                "description": lang.pick("Abre el panel de pw", "Open pw's pane"),
                "argumentHint": lang.pick(
                    "[tareas|rutas|sesion|cerrar|limpiar|cache si|no]",
                    "[tasks|routes|session|close|clear|cache on|off]",
                ),
            },
            {
                "name": "tokens-compact",
                "description": lang.pick("Muestra o fija dónde se compacta", "Show or set where it compacts"),
                "argumentHint": "[200k-950k|0]",
            },
        ]);
        let window = threshold::compaction_window(settings.threshold, override_percent).map(|size| size.to_string());
        Self::Settings { routes: routes.collect(), window, commands }
    }
}
