//! Why each compaction happened. A transcript tells the threshold's and Claude Code's idle one from the rest, and only
//! the bridge knows which of the rest were pw's.

use super::{Compaction, SAME_COMPACTION, Session};
use crate::model::books::timeline::{CompactionReason, Request, RequestKind};

impl Session {
    /// What the transcript says is known only from the next reply on.
    pub fn reason_of(&self, compaction: &Compaction) -> Option<CompactionReason> {
        let timeline = self.main().timeline();
        let next = reply_after(timeline, compaction).map(|index| &timeline[index]);
        compaction.reason.max(next.and_then(|reply| reply.lead_up.compaction_reason))
    }

    /// Puts each reason on the reply that follows its compaction, and on the summary's own request, since there may
    /// never be such a reply.
    pub(super) fn add_reasons(&self, main_thread: &mut [Request]) {
        for compaction in &self.compactions {
            let is_its_summary = |request: &Request| {
                request.kind == RequestKind::Compaction && (request.at - compaction.at).abs() <= SAME_COMPACTION
            };
            let summary = main_thread.iter().position(is_its_summary);
            for index in [summary, reply_after(main_thread, compaction)].into_iter().flatten() {
                let reason = &mut main_thread[index].lead_up.compaction_reason;
                *reason = (*reason).max(self.reason_of(compaction));
            }
        }
    }
}

fn reply_after(timeline: &[Request], compaction: &Compaction) -> Option<usize> {
    let next = timeline.iter().position(|request| request.is_reply() && request.at >= compaction.at)?;
    timeline[next].lead_up.is_after_compaction.then_some(next)
}
