//! The requests that events tell of, as the books keep them.

use std::sync::Arc;

use super::event::{Charge, Reply};
use crate::model::books::timeline::{Detail, Request, RequestKind, Setup};
use crate::model::{Millis, digest};

impl Request {
    pub fn of_reply(at: Millis, order: Millis, reply: &Reply) -> Self {
        let setup = Setup { model: reply.model.clone(), effort: reply.effort.clone(), version: reply.version.clone() };
        Self {
            id: digest(&reply.id),
            instance: reply.instance,
            at,
            order,
            kind: if reply.context.is_some() { RequestKind::Reply } else { RequestKind::Aside },
            setup: Arc::new(setup),
            branch: reply.branch.as_deref().map(Arc::from),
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
