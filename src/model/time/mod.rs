//! Time zones, forecasts, and how often the screen may change.

pub mod cadence;
pub mod pace;
pub mod zone;
