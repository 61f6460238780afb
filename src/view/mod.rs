//! Pure drawing: state, width, language and time in; text out.
