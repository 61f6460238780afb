//! The agents that were launched and have left no transcript.

use super::scope::{PlacedThread, Selection};
use crate::model::books::timeline::{Request, Source};

pub fn missing_agents(selection: &Selection) -> usize {
    selection.map_conversations(|threads| missing_in(threads, selection)).into_iter().sum()
}

/// A call does not say which agent it started, so this is how many more calls there are than agents.
fn missing_in(threads: &[PlacedThread], selection: &Selection) -> usize {
    let agents = || threads.iter().map(|thread| thread.log).filter(|log| log.agent.is_some());
    // The earliest versions' agents have no ids, and are all one thread.
    if agents().any(|log| log.agent.as_ref() == Some(&log.session)) {
        return 0;
    }
    let own = threads.iter().flat_map(|thread| &thread.log.requests).filter(|request| !request.usage.is_empty());
    let missing = own.map(launches_before).sum::<usize>().saturating_sub(agents().count());
    missing.min(selection.requests(threads).map(launches_before).sum())
}

fn launches_before(request: &Request) -> usize {
    let is_launch = |source: &Source| matches!(source, Source::Tool(name) if matches!(&**name, "Agent" | "Task"));
    request.lead_up.added.iter().filter(|added| is_launch(&added.source)).count()
}
