//! The advice for an account's requests, with all that the replay needs besides them.

use std::cmp::Reverse;
use std::env;

use anyhow::Result;

use super::{limit, tools, usage};
use crate::claude;
use crate::claude::decoder::Wants;
use crate::model::Millis;
use crate::model::advice::{Advice, AdvicePoints, Known, Period, Proof, ToolFits, usual_times};
use crate::model::conversation::event::Event;
use crate::model::limits::Window;
use crate::model::report::limit::LimitReport;
use crate::model::report::{Scope, Selection};
use crate::model::saving::tools::ToolFit;
use crate::model::sorting::Sorting;
use crate::store::context::Context;
use crate::store::journal::Journal;
use crate::store::ledger::Ledger;
use crate::store::{self, settings};

/// The repositories whose starting context is itemised.
const ITEMISED: usize = 3;

/// What the replay must know of the record besides a selection's requests.
#[derive(Clone, Default)]
pub struct Background {
    /// Some requests came with `--with`.
    pub has_other_machines: bool,
    /// From [`tools::forecast`]. With none, fitting the tools is not advised.
    pub tool_forecast: Option<ToolFit>,
}

impl Background {
    /// Call it before other machines' requests join the ledger.
    pub fn of(context: &Context, ledger: &Ledger, has_other_machines: bool, now: Millis) -> Self {
        Self { has_other_machines, tool_forecast: tools::forecast(context, ledger, now) }
    }
}

pub fn of(context: &Context, selection: &Selection, background: Background, now: Millis) -> Advice {
    with_period(context, selection, background, now, |period| {
        let advice = of_period(context, &period);
        Advice { points: points(context, &advice, period, selection), ..advice }
    })
}

/// The advice's savings in points of the week. The limit's rate says nothing of another machine's account.
pub fn points(context: &Context, advice: &Advice, period: Period, selection: &Selection) -> Option<AdvicePoints> {
    let known = Some(period.known).filter(|known| known.is_one_machine && advice.recorded.requests > 0)?;
    Some(AdvicePoints::of(advice, period, selection, &limit::exchange(context, known.now)?))
}

/// What following the advice would have saved of the present week. Fitted tools are left out, being slow to survey.
pub fn avoidable_points(context: &Context, report: &LimitReport, account: &Selection, now: Millis) -> Option<f64> {
    let exchange = report.fit.exchange(now).filter(|_| report.is_present && report.window == Window::Week)?;
    let week = account.during(report.period.times());
    let saved = with_period(context, &week, Background::default(), now, |period| {
        AdvicePoints::of(&Advice::of(&period), period, &week, &exchange).saved_together
    });
    Some(saved.min(report.conversations.iter().map(|one| one.points).sum()).max(0.0))
}

/// Makes a selection ready to be replayed, for whatever `work` wants to know of it.
pub fn with_period<R>(
    context: &Context,
    selection: &Selection,
    background: Background,
    now: Millis,
    work: impl FnOnce(Period) -> R,
) -> R {
    let paths = &context.paths;
    let tools = ToolFits { forecast: background.tool_forecast, lived: tools::fitted(paths, selection.times.clone()) };
    let known = Known {
        settings: &context.settings,
        claude: claude::settings::read(&paths.claude, |name| env::var(name).ok()),
        // Changes that cannot be read prove no saving.
        history: settings::history(paths, now).unwrap_or_default(),
        is_one_machine: !background.has_other_machines,
        forecasts: store::advice::forecasts(paths),
        tools: &tools,
        now,
    };
    work(Period::of(selection, &known))
}

pub fn of_period(context: &Context, period: &Period) -> Advice {
    let mut advice = Advice::of(period);
    for start in advice.starts.iter_mut().take(ITEMISED) {
        let mut journal = Journal::of(&context.paths, &start.latest_session);
        let read = journal.read(&mut |record| {
            if let Event::StartingContext(parts) = record.event {
                start.parts = parts;
            }
        });
        // A journal that cannot be read leaves the parts unknown.
        read.ok();
        start.parts.sort_on(|(_, tokens)| Reverse(*tokens));
    }
    advice
}

/// Works out the month's saving for tab 4.
pub fn renew_months_saving(context: &Context, now: Millis) -> Result<()> {
    let scope = Scope { times: usual_times(now), ..Scope::default() };
    let counted = usage::count_period(&context.paths, &scope.times, Wants::Requests, now)?;
    let proof =
        with_period(context, &scope.select(&counted.log), Background::default(), now, |period| Proof::of(&period));
    share_months_saving(context, &proof, now)
}

/// The proof must be of the usual period and the whole account.
pub fn share_months_saving(context: &Context, proof: &Proof, now: Millis) -> Result<()> {
    let (mut shared, brief) =
        (store::advice::months_saving(&context.paths, &context.paths.account()), proof.in_brief(now));
    if shared.value == brief { Ok(()) } else { shared.save(|value| *value = brief) }
}
