//! A conversation as the ledger takes it.

use super::Session;
use crate::model::books::book::BookedThread;
use crate::model::books::read_again::mark_read_again;
use crate::model::books::timeline::{Request, RequestKind};
use crate::model::books::usage_log::{ThreadLog, project_folder};
use crate::model::conversation::event::Charge;
use crate::model::digest;

impl Session {
    /// What its journal knows: its replies, and the pings and compactions that no transcript holds.
    pub fn thread_logs(&self) -> Vec<ThreadLog> {
        let threads = self.book.threads();
        let has_replies = threads.iter().any(|booked| booked.replied_at.is_some());
        let log = |(index, booked): (usize, &BookedThread)| {
            let agent = self.agents.of_thread(index);
            // Format 1 of the journal joined all the replies that had an empty id.
            let has_id = |request: &&Request| request.id != digest("");
            let mut requests: Vec<Request> = booked.timeline().iter().filter(has_id).cloned().collect();
            mark_read_again(&mut requests);
            requests.iter_mut().flat_map(|request| &mut request.lead_up.added).for_each(|added| added.target = None);
            if agent.is_none() {
                self.add_reasons(&mut requests);
            }
            let unseen = booked.unseen();
            if !has_replies && !unseen.usage.is_empty() {
                let id = format!("{} {}", self.id, agent.map_or("", |agent| &agent.id));
                let total = Charge { id, agent: None, model: unseen.model.to_owned(), usage: unseen.usage };
                // It may arrive well after the last reading, whose dollars would then pass for side requests.
                let order = self.totals.last().map_or(self.active_order, |last| last.at.min(self.active_order));
                requests.push(Request::of_charge(self.active_at, order, RequestKind::Total, &total));
            }
            let totals = if agent.is_none() { self.totals.clone() } else { Vec::new() };
            let counted_at = totals.last().map(|totals| totals.at);
            Some(ThreadLog {
                session: self.id.clone(),
                agent: agent.map(|agent| agent.id.clone()),
                agent_type: agent.and_then(|agent| agent.facts.kind.clone()),
                folder: project_folder(self.project.as_deref().unwrap_or_default()),
                cwd: self.heading.first_folder().map(str::to_owned),
                moves: if agent.is_none() { self.heading.moves() } else { Default::default() },
                parent: agent.and_then(|agent| agent.facts.parent.clone()),
                first: requests.first().map(|first| first.at).or(counted_at)?,
                last: requests.last().map(|last| last.at).or(counted_at)?,
                requests,
                totals,
                routed_from: agent.and_then(|agent| agent.facts.routed_from.clone()),
                pull_requests: if agent.is_none() { self.pull_requests.clone() } else { Vec::new() },
            })
        };
        threads.iter().enumerate().filter(|(_, booked)| booked.is_billed).filter_map(log).collect()
    }
}
