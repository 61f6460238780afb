//! Finding what the model read in again because a compaction had taken it away.

use std::collections::HashMap;

use super::timeline::{Request, Source};

/// Gives each request the share of its lead-up that was read again. It needs the calls' targets, which only a live
/// session and its journal have. A file counts as often as it had been read, since a long one is read in parts, and no
/// longer once the model has changed it.
pub fn mark_read_again(timeline: &mut [Request]) {
    let (mut forgotten, mut since_compaction) = (HashMap::<String, usize>::new(), HashMap::<String, usize>::new());
    for request in timeline.iter_mut().filter(|request| request.is_reply()) {
        if request.lead_up.is_after_compaction {
            for (target, reads) in since_compaction.drain() {
                *forgotten.entry(target).or_default() += reads;
            }
        }
        let (mut again, mut all) = (0, 0);
        for added in &request.lead_up.added {
            all += u64::from(added.size);
            let (Source::Tool(tool), Some(target)) = (&added.source, &added.target) else { continue };
            if matches!(&**tool, "Edit" | "Write" | "NotebookEdit") {
                forgotten.remove(target);
            } else if matches!(&**tool, "Read" | "WebFetch") {
                *since_compaction.entry(target.clone()).or_default() += 1;
                if let Some(reads) = forgotten.get_mut(target).filter(|reads| **reads > 0) {
                    *reads -= 1;
                    again += u64::from(added.size);
                }
            }
        }
        request.lead_up.read_again_percent = (again * 100).div_ceil(all.max(1)) as u8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::books::timeline::{Added, LeadUp};

    fn after(calls: &[(&str, &str)], is_after_compaction: bool) -> Request {
        let added = |(tool, file): &(&str, &str)| Added {
            source: Source::Tool((*tool).into()),
            target: Some((*file).into()),
            size: 1000,
        };
        let lead_up = LeadUp { is_after_compaction, added: calls.iter().map(added).collect(), ..LeadUp::default() };
        Request { lead_up, ..Request::default() }
    }

    #[test]
    fn only_what_a_compaction_took_away_is_read_again() {
        let mut timeline = [
            after(&[("Read", "a"), ("Read", "b")], false),
            after(&[("Read", "a")], false),
            after(&[], true),
            after(&[("Read", "a"), ("Read", "new")], false),
            after(&[("Read", "a")], false),
            after(&[("Read", "a")], false),
            after(&[("Edit", "b"), ("Read", "b")], false),
        ];
        mark_read_again(&mut timeline);
        assert_eq!(timeline.map(|request| request.lead_up.read_again_percent), [0, 0, 0, 50, 100, 0, 0]);
    }
}
