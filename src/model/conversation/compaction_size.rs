//! The size that a compaction left the context at.

use super::session::{Compaction, Session};
use crate::model::Millis;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SizeAfter {
    /// What the next request read.
    Exact(u64),
    /// Claude Code's own figure, which leaves out the system prompt and the tools.
    AtLeast(u64),
    Unknown,
}

impl SizeAfter {
    pub fn of(compaction: &Compaction, session: &Session) -> Self {
        let later = session.compactions.partition_point(|other| other.at <= compaction.at);
        let until = session.compactions.get(later).map_or(Millis::MAX, |next| next.at);
        let timeline = session.main().timeline();
        let since = &timeline[timeline.partition_point(|request| request.order < compaction.at)..];
        // The reply before a compaction can share its millisecond.
        let next = since
            .iter()
            .take_while(|request| request.at <= until)
            .find(|request| request.context > 0 && (request.at > compaction.at || request.lead_up.is_after_compaction));
        match (next, compaction.after) {
            (Some(reply), _) => Self::Exact(reply.context),
            (None, Some(tokens)) => Self::AtLeast(tokens),
            (None, None) => Self::Unknown,
        }
    }

    pub fn tokens(self) -> Option<u64> {
        match self {
            Self::Exact(tokens) | Self::AtLeast(tokens) => Some(tokens),
            Self::Unknown => None,
        }
    }

    /// `figure` writes a number of tokens.
    pub fn written(self, figure: impl Fn(u64) -> String) -> String {
        match self {
            Self::Exact(tokens) => figure(tokens),
            Self::AtLeast(tokens) => format!("≥{}", figure(tokens)),
            Self::Unknown => crate::text::UNKNOWN.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::MINUTE;
    use crate::model::conversation::event::{Compacted, Event, Reply};
    use crate::testing::usage;

    #[test]
    fn claude_codes_figure_stands_only_until_the_next_request() {
        let reply = |context: u64| {
            let (id, usage) = (context.to_string(), usage([0, 1, context, 0]));
            Event::Reply(Reply { id, usage, context: Some(context), ..Reply::default() })
        };
        let compacted = |after| Event::Compacted(Compacted { after, ..Compacted::default() });
        let events = [
            reply(406_000),
            compacted(Some(3_000)),
            reply(41_003),
            reply(45_000),
            compacted(Some(2_000)),
            compacted(None),
        ];
        let mut session = Session::new("s");
        for (minute, event) in (1..).zip(events) {
            session.apply(&event.at(minute * MINUTE));
        }
        let sizes: Vec<_> = session.compactions.iter().map(|one| SizeAfter::of(one, &session)).collect();
        assert_eq!(sizes, [SizeAfter::Exact(41_003), SizeAfter::AtLeast(2_000), SizeAfter::Unknown]);
    }
}
