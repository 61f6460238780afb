//! Waiting in a way that an interrupt can end. It ends in a panic, so that processes and files are still cleared up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// How long a wait may go without noticing an interrupt.
pub const SLICE: Duration = Duration::from_millis(200);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn catch_signals() {
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, INTERRUPTED.clone()).unwrap();
    }
}

pub fn stop_if_interrupted() {
    assert!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
}

pub fn pause(millis: u64) {
    let end = Instant::now() + Duration::from_millis(millis);
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        stop_if_interrupted();
        thread::sleep(left.min(SLICE));
    }
}
