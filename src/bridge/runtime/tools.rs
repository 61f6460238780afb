//! Finding a conversation's fitted tools, which may take a while, beside the bridge's loop.

use std::thread;

use super::{Runtime, Wakeup};
use crate::bridge::protocol::Input;
use crate::control::sessions::tools;
use crate::model::Millis;
use crate::model::saving::tools::Placement;

impl Runtime {
    pub(super) fn fit_tools(
        &self,
        seq: u64,
        session: String,
        begun_at: Option<Millis>,
        last_reply: Option<String>,
        placement: Placement,
    ) {
        let (paths, wakeups) = (self.context.paths.clone(), self.wakeups.clone());
        thread::spawn(move || {
            let found = match (last_reply, begun_at) {
                (Some(reply), _) => tools::of_history(&paths, &session, &reply),
                (None, Some(at)) => tools::of_conversation(&paths, &session, at),
                (None, None) => tools::for_new_conversation(&paths, &session, &placement),
            };
            let send = |input: Input| _ = wakeups.send(Wakeup::Input(input.into()));
            if let Err(error) = &found {
                send(Input::Trouble(format!("{error:#}")));
            }
            send(Input::ToolsFitted { seq, fit: found.unwrap_or_default() });
        });
    }
}
