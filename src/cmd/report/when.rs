//! The value of `--since` or `--until`, as a span of time.

use std::ops::Range;

use anyhow::{Context as _, Result};

use crate::model::limits::Window;
use crate::model::report::calendar::{parse_date, parse_hours_ago};
use crate::model::time::zone::Zone;
use crate::model::{DAY, HOUR, Millis};
use crate::store::paths::Paths;
use crate::store::shared;
use crate::text::fold;

/// The help of `--since`.
pub fn since_help() -> String {
    say!(
        "Desde cuándo: 2026-12-01, hoy, ayer, martes, 7d, 5h o renovación (la semana del plan)",
        "From when: 2026-12-01, today, yesterday, tuesday, 7d, 5h or renewal (the plan's week)"
    )
}

/// The whole of a day, or a single instant. `--since` takes its start, and `--until` its end.
pub fn span(flag: &str, typed: &str, zone: &Zone, paths: &Paths, now: Millis) -> Result<Range<Millis>> {
    let instant = match fold(typed).as_str() {
        "renewal" | "renovacion" | "reset" => Some(renewal(paths, now).context(flag.to_owned())?),
        _ => parse_hours_ago(typed).map(|hours| now - i64::from(hours) * HOUR),
    };
    let day = || parse_date(typed, zone.day(now)).map(|day| zone.span(day));
    instant.map(|at| at..at).or_else(day).with_context(|| {
        say!(
            "{flag}: «{typed}» no es una fecha; escribe año, mes y día (20261201 o 2026-12-01), hoy, ayer, martes, 7d, 2sem, 3meses, 5h o renovación",
            "{flag}: \"{typed}\" is not a date; write year, month and day (20261201 or 2026-12-01), today, yesterday, tuesday, 7d, 2w, 3mo, 5h or renewal"
        )
    })
}

/// When the plan's current week began.
fn renewal(paths: &Paths, now: Millis) -> Result<Millis> {
    let week = shared::limits(paths, &paths.account()).value.standing(Window::Week, now);
    week.and_then(|week| week.resets_at).map(|next| next - 7 * DAY).with_context(|| {
        say!(
            "no sé cuándo se renovó la semana del plan: pw lo sabe con la primera respuesta de una sesión con suscripción. Mientras tanto, indica un día, como martes",
            "the start of the plan's week is not known: pw learns it from the first reply of a session with a subscription. Until then, name a day, such as tuesday"
        )
    })
}
