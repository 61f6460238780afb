//! The results, as rows of a Markdown table.

use std::fmt::{self, Display};
use std::time::Duration;

use sysinfo::{CpuRefreshKind, System};

pub const HEAD: &str = "| figure | pw | reference | ratio | target | met |\n| --- | --- | --- | --- | --- | --- |";

pub struct Row {
    name: String,
    figure: String,
    reference: String,
    ratio: Option<f64>,
    target: Option<(String, bool)>,
}

impl Row {
    pub fn new(name: impl Display, figure: impl Display) -> Self {
        Self { name: name.to_string(), figure: figure.to_string(), reference: String::new(), ratio: None, target: None }
    }

    /// A time beside that of a reference.
    pub fn versus(name: impl Display, ours: Duration, reference: &str, theirs: Duration) -> Self {
        Self::new(name, time(ours))
            .beside(format!("{reference}: {}", time(theirs)), Some(ours.div_duration_f64(theirs)))
    }

    pub fn beside(self, reference: String, ratio: Option<f64>) -> Self {
        Self { reference, ratio, ..self }
    }

    pub fn target(self, target: impl Display, is_met: bool) -> Self {
        Self { target: Some((target.to_string(), is_met)), ..self }
    }

    pub fn at_most(self, ratio: f64) -> Self {
        let is_met = self.ratio.is_some_and(|measured| measured <= ratio);
        self.target(format!("ratio at most {ratio}"), is_met)
    }

    pub fn is_missed(&self) -> bool {
        matches!(self.target, Some((_, false)))
    }
}

impl Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, figure, reference, .. } = self;
        let ratio = self.ratio.map(digits).unwrap_or_default();
        let (target, verdict) =
            self.target.as_ref().map_or(("", ""), |(target, is_met)| (target, if *is_met { "yes" } else { "**no**" }));
        write!(out, "| {name} | {figure} | {reference} | {ratio} | {target} | {verdict} |")
    }
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{} s", digits(seconds)),
        seconds @ 0.001.. => format!("{} ms", digits(seconds * 1e3)),
        seconds => format!("{} µs", digits(seconds * 1e6)),
    }
}

/// Three significant digits, and no more than three decimals.
pub fn digits(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].into_iter().filter(|step| value < *step).count();
    format!("{value:.decimals$}")
}

pub fn machine() -> String {
    let mut system = System::new().unwrap();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let processor = system.cpus().first().map_or("", |cpu| cpu.brand().trim());
    let (cores, os) = (std::thread::available_parallelism().unwrap(), std::env::consts::OS);
    format!("{cores} cores of {processor}, {os}, {}", super::desk().tmux(&["-V"]))
}
