//! The bar that a long scan shows. It draws on standard error, and only if that is a terminal.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::Lang;

/// A scan that ends sooner shows no bar.
const QUIET: Duration = Duration::from_millis(400);

/// Clears itself when it is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(lang: Lang) -> Result<Self> {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%")?;
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Self(bar.with_message(lang.pick("Leyendo transcripciones", "Reading transcripts"))))
    }

    pub fn show(&self, done: u64, total: u64) {
        if self.0.elapsed() >= QUIET {
            self.0.update(|state| {
                state.set_len(total);
                state.set_pos(done);
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use indicatif::ProgressDrawTarget;

    use super::*;

    #[test]
    fn a_scan_that_takes_long_moves_the_bar() {
        let Progress(bar) = Progress::new(Lang::En).unwrap();
        bar.set_draw_target(ProgressDrawTarget::hidden());
        let progress = Progress(bar.with_elapsed(QUIET));
        progress.show(3, 4);
        assert_eq!((progress.0.position(), progress.0.length()), (3, Some(4)));
    }
}
