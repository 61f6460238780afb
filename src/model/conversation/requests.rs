//! The requests that events tell of, as the books keep them.

use std::sync::Arc;

use super::event::{Charge, Reply};
use crate::model::books::timeline::{Detail, Request, RequestKind, Setup};
use crate::model::{Millis, digest};

impl Request {
    /// It shares what it can with the thread's request `before` it.
    pub fn of_reply(at: Millis, order: Millis, reply: &Reply, before: Option<&Self>) -> Self {
        let Reply { model, effort, version, .. } = reply;
        let is_same = |setup: &Arc<Setup>| (&setup.model, &setup.effort, &setup.version) == (model, effort, version);
        let setup = match before.map(|before| &before.setup) {
            Some(setup) if is_same(setup) => setup.clone(),
            _ => Arc::new(Setup { model: model.clone(), effort: effort.clone(), version: version.clone() }),
        };
        let branch = match before.map(|before| &before.branch) {
            Some(branch) if branch.as_deref() == reply.branch.as_deref() => branch.clone(),
            _ => reply.branch.as_deref().map(Arc::from),
        };
        Self {
            id: digest(&reply.id),
            instance: reply.instance,
            at,
            order,
            kind: if reply.context.is_some() { RequestKind::Reply } else { RequestKind::Aside },
            setup,
            branch,
            usage: reply.usage,
            output_sizes: reply.output_sizes,
            surcharges: reply.surcharges,
            context: reply.context.unwrap_or_default(),
            calls_tools: reply.calls_tools,
            is_inherited: reply.usage.is_empty() && reply.context.is_some(),
            is_filtered_out: false,
            inherited_usage: reply.inherited_usage.map(Box::new),
            detail: reply.detail,
            lead_up: reply.lead_up.clone(),
        }
    }

    /// A request that no transcript holds.
    pub fn of_charge(at: Millis, order: Millis, kind: RequestKind, charge: &Charge) -> Self {
        // Claude Code names a model with its window, and the API without.
        let model = charge.model.split('[').next().unwrap_or_default().to_owned();
        let (id, setup) = (digest(&format!("{kind:?} {}", charge.id)), Arc::new(Setup { model, ..Setup::default() }));
        Self { id, at, order, kind, setup, usage: charge.usage, detail: Detail::Sizes, ..Self::default() }
    }
}
