//! What the benchmarks share, beyond the tests' harness.

pub mod calls;
pub mod clock;
pub mod host;
pub mod meter;
pub mod peers;
pub mod samples;
pub mod table;
pub mod terminal;
pub mod transcript;
pub mod wire;

use crate::harness::Desk;

/// A desk in English, whose pane opens only when it is asked for.
pub fn desk() -> Desk {
    let desk = Desk::builder().env("PW_LANG", "en").tmux_conf("set -g status-right '#{@floor}'").build();
    desk.configure("auto_open = false");
    desk
}

/// Switches on all that is off as shipped. The caps are out of reach, and a break is ten minutes away.
pub fn switch_everything_on(desk: &Desk) {
    desk.configure(
        "auto_open = false\nkeep_cache = true\n\
         [saving]\nbreak_at = 100_000\nbreak_after_seconds = 600\nfit_tools = true\n\
         [budget]\neconomy_at = 99\nagent_usd = 100000\nsession_usd = 100000\nday_usd = 100000\nat_cap = 'stop'",
    );
}

/// A count as pw shows it in English.
pub fn shown(count: u64) -> String {
    pw::text::number(count, pw::text::Lang::En)
}

/// The process of the user's tmux server.
pub fn server(desk: &Desk) -> u32 {
    desk.tmux(&["display-message", "-p", "#{pid}"]).parse().unwrap()
}
