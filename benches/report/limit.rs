//! A heavy year that ends now, with the readings of both limits that it would bring.

use std::sync::Arc;

use anyhow::Result;
use pw::model::books::timeline::{Detail, Request, Setup};
use pw::model::books::usage_log::{ThreadLog, UsageLog};
use pw::model::limits::{Limits, Reading, Window};
use pw::model::pricing::usage::Usage;
use pw::model::{DAY, Millis, digest};
use pw::store::ledger::{ALWAYS, Ledger};
use pw::store::paths::Paths;
use pw::store::{readings, shared};

const REQUESTS: u64 = 600_000;
const REQUESTS_OF_A_CONVERSATION: u64 = 200;
/// The dollars that use a point of each limit.
const WINDOWS: [(Window, f64); 2] = [(Window::Week, 12.0), (Window::FiveHours, 0.6)];

pub fn record_a_year(paths: &Paths, now: Millis) -> Result<()> {
    let setup = Arc::new(Setup { model: "claude-opus-5-5".into(), ..Setup::default() });
    let began = now - 364 * DAY + DAY / 4;
    let (mut threads, mut limits) = (Vec::<ThreadLog>::new(), Limits::default());
    let mut used = [(began, 0.0); 2];
    for number in 0..REQUESTS {
        let (at, step) =
            (began + (now - began) * number as Millis / REQUESTS as Millis, number % REQUESTS_OF_A_CONVERSATION);
        let id = digest(&number.to_string());
        let usage = Usage { output: 200 + id % 1500, write: 2000, read: 30_000 + 2000 * step, ..Usage::default() };
        if step == 0 {
            let (session, cwd) = (format!("year-{number}"), Some("/home/ana/shop".to_owned()));
            threads.push(ThreadLog { session, cwd, first: at, ..ThreadLog::default() });
        }
        let thread = threads.last_mut().expect("the first request begins a thread");
        thread.last = at;
        thread.requests.push(Request {
            id,
            at,
            order: at,
            setup: setup.clone(),
            usage,
            context: usage.context(),
            calls_tools: step % 10 != 9,
            detail: Detail::Calls,
            ..Request::default()
        });

        let usd = (20 * usage.output + 5 * usage.write + usage.read / 5) as f64 / 1e6;
        for ((window, usd_per_point), (resets_at, percent)) in WINDOWS.iter().zip(&mut used) {
            if at >= *resets_at {
                (*resets_at, *percent) = (*resets_at + window.length(), 0.0);
            }
            *percent += usd / usd_per_point;
            let reading = Reading {
                window: window.clone(),
                percent: (*percent * 10.0).round() / 10.0,
                resets_at: Some(*resets_at),
            };
            for (at, kept) in limits.worth_keeping(at, &reading) {
                readings::add(paths, at, &kept)?;
            }
            limits.read(at, &reading);
        }
    }
    shared::limits(paths, &paths.account()).save(|shared| shared.clone_from(&limits))?;
    let mut ledger = Ledger::open(paths, &ALWAYS)?;
    ledger.take_in(UsageLog { threads, ..UsageLog::default() });
    ledger.save(paths)
}
