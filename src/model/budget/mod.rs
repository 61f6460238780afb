//! The budget: economy near a limit, caps on runaway work, and the daily allowance. `docs/budget.md` describes it.

pub mod allowance;
pub mod caps;
pub mod day;
pub mod economy;
