//! What the user chooses for a session: compaction, the plan, the history, routes and the cache keeper.
