//! Gathering what the band is drawn from, and drawing it for tmux.

use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::model::Millis;
use crate::model::limits::Limits;
use crate::model::live::card::{Card, State};
use crate::model::live::machine::{Load, Machine};
use crate::store::context::Context;
use crate::store::live;
use crate::store::shared::{self, Shared};
use crate::text::{as_drawn, cut, one_line, width};
use crate::tmux::band::{Values, drawn};
use crate::tmux::styled;
use crate::view::band::{self, Facts};

const ROWS: [&str; 2] = ["top", "low"];
const LONGEST_NAME: usize = 12;

/// All that one session's band is drawn from.
#[derive(Clone, Debug)]
pub struct Scene {
    pub context: Context,
    pub card: Card,
    pub limits: Limits,
    pub load: Option<Load>,
    pub others_waiting: usize,
    pub others_finished: usize,
    pub now: Millis,
}

impl Scene {
    pub fn facts(&self) -> Facts<'_> {
        let Self { context, card, limits, load, others_waiting, others_finished, now } = self;
        Facts {
            card: Some(card),
            load: *load,
            others_waiting: *others_waiting,
            others_finished: *others_finished,
            now: *now,
            ..bare_facts(context, limits)
        }
    }
}

/// What the band shows besides its own session.
pub struct Surroundings {
    pub limits: Shared<Limits>,
    pub machine: Shared<Machine>,
    pub others_waiting: usize,
    pub others_finished: usize,
}

impl Surroundings {
    pub fn read(context: &Context, account: &str, host: u32) -> Self {
        let paths = &context.paths;
        Self {
            limits: shared::limits(paths, account),
            machine: shared::machine(paths),
            others_waiting: live::others_waiting(paths, host),
            others_finished: live::others_finished(paths, host),
        }
    }

    pub fn facts<'a>(&'a self, context: &Context, card: Option<&'a Card>, now: Millis) -> Facts<'a> {
        Facts {
            card,
            load: self.machine.value.mean(now),
            others_waiting: self.others_waiting,
            others_finished: self.others_finished,
            now,
            ..bare_facts(context, &self.limits.value)
        }
    }
}

fn bare_facts<'a>(context: &Context, limits: &'a Limits) -> Facts<'a> {
    Facts {
        card: None,
        limits,
        load: None,
        others_waiting: 0,
        others_finished: 0,
        dragged: None,
        key: None,
        has_settings_fault: !context.faults.is_empty(),
        rows: if context.settings.band_rows == 1 { 1 } else { 2 },
        lang: context.lang,
        now: 0,
    }
}

/// What goes before the rows of a session that is shown from another window.
pub fn label(card: &Card) -> String {
    format!("{} ▸ ", cut(&one_line(card.name()), LONGEST_NAME))
}

/// A session's rows at every width.
pub fn rows(facts: &Facts, context: &Context) -> Values {
    if context.settings.band_rows > 0 { drawn(&ROWS, |width| band::draw(facts, width).rows) } else { Values::new() }
}

/// The options of a session's pane.
pub fn options(facts: &Facts, card: &Card) -> Values {
    let state = match card.state {
        State::Waiting => "waiting",
        State::Working => "working",
        State::Idle => "idle",
    };
    let own = [
        ("host", card.host.to_string()),
        ("state", state.to_owned()),
        ("unseen", if card.unseen { "1" } else { "" }.to_owned()),
        ("top_name", styled(&Line::from(label(card)).bold())),
        ("low_name", " ".repeat(width(&label(card)))),
    ];
    band::theme_values(facts)
        .into_iter()
        .chain(own)
        .map(|(name, value)| (name.to_owned(), as_drawn(&value).into_owned()))
        .collect()
}

/// The server's options: the windows' marks, the list of keys, and rows for no session. Nothing would keep a figure in them fresh.
pub fn of_server(context: &Context) -> Values {
    let limits = Limits::default();
    let facts = Facts { has_settings_fault: false, ..bare_facts(context, &limits) };
    let mut options = drawn(&ROWS, |width| band::draw(&facts, width).rows);
    options
        .extend([("waits_mark", "◆"), ("unseen_mark", "●")].map(|(name, mark)| (name.into(), as_drawn(mark).into())));
    options.extend(drawn(&["keys"], |width| vec![band::keys(context.lang, width)]));
    options
}
