//! The pane's tabs.
