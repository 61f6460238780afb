//! `pw advise`, through the binary, on months that a generator has lived.

mod applying;
mod bad_input;
mod closed_loop;
mod current;
mod life;
mod proof;
mod real_host;
mod undoing;
mod work;

use chrono::Utc;
use serde_json::Value;

use self::life::{Lived, Setup};
use self::work::{Job, Person};
use crate::harness::Desk;

struct Month {
    jobs: Vec<Job>,
    now: i64,
}

impl Month {
    fn of(person: Person, seed: u64) -> Self {
        let now = Utc::now().timestamp_millis();
        Self { jobs: work::month(person, seed, now), now }
    }

    /// Its figures alone.
    fn lived(&self, setup: Setup) -> Lived {
        life::live(&self.jobs, setup, self.now, false)
    }

    fn written(&self, setup: Setup) -> Lived {
        life::live(&self.jobs, setup, self.now, true)
    }

    /// A machine on which it was lived with pw installed.
    fn desk(&self, setup: Setup) -> Desk {
        let lived = self.written(setup);
        let desk = with_transcripts(&lived, setup);
        lived.write_journals(&desk);
        desk
    }

    fn desk_without_journals(&self, setup: Setup) -> Desk {
        with_transcripts(&self.written(setup), setup)
    }
}

fn with_transcripts(lived: &Lived, setup: Setup) -> Desk {
    let desk = english();
    lived.write_transcripts(&desk);
    setup.write(&desk);
    desk
}

fn english() -> Desk {
    Desk::builder().env("PW_LANG", "en").build()
}

#[track_caller]
fn advise(desk: &Desk) -> Value {
    desk.pw_json(&["advise", "--json"])
}

#[track_caller]
fn usd(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn names(advice: &Value) -> Vec<&str> {
    advice["advice"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_says(desk: &Desk, args: &[&str], sentence: &str) {
    let page = desk.pw(&[&["advise"], args].concat()).success();
    assert!(Vec::from_iter(page.split_whitespace()).join(" ").contains(sentence), "{page}");
}
