//! What keys and clicks do in the pane.
