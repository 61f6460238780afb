//! Styled lines for a terminal.
