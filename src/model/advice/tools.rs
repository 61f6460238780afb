//! What fitted tools change in a thread's cost: every request is smaller, and other tools have to be loaded.
//! It hardly depends on the other settings, so it is worked out once, on the recorded contexts.

use std::collections::HashMap;

use crate::model::books::cache::CachePrices;
use crate::model::books::timeline::{Request, Source, miss_at};
use crate::model::books::usage_log::ThreadLog;
use crate::model::pricing::prices::Tariff;
use crate::model::pricing::usage::Usage;
use crate::model::saving::tools::{MISS_AFTER_LOAD, Moved, ToolFit};

/// What the model writes to call `ToolSearch`.
const SEARCH_OUTPUT: u64 = 100;

#[derive(Default)]
pub struct ToolFits {
    /// What `fit_tools` would move today.
    pub forecast: Option<ToolFit>,
    /// What conversations ran with, by their id.
    pub lived: HashMap<String, ToolFit>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ToolEffect {
    pub is_fitted: bool,
    /// What it would have cost more with its tools the other way, which may be less than nothing.
    pub switch_usd: f64,
    /// The tools that it had to load because they were fitted, and what that cost.
    pub loads: usize,
    pub loads_usd: f64,
    /// How much smaller it started on record.
    pub smaller_by: i64,
}

/// Follows one thread's replies.
pub struct ToolTally<'t> {
    is_fitted: bool,
    is_agent: bool,
    /// Those that the thread has not yet needed.
    hidden: Vec<&'t Moved>,
    fronted: Vec<&'t Moved>,
    /// How much smaller its context is with fitted tools.
    smaller_by: i64,
    fit: &'t ToolFit,
}

impl<'t> ToolTally<'t> {
    /// `None` if fitting moves nothing. An agent has tools of its own, so only its loads count.
    pub fn new(log: &ThreadLog, fits: &'t ToolFits) -> Option<Self> {
        let (lived, is_agent) = (fits.lived.get(&log.session).filter(|fit| !fit.is_empty()), log.agent.is_some());
        let fit = lived.or(fits.forecast.as_ref())?;
        Some(Self {
            is_fitted: lived.is_some(),
            is_agent,
            hidden: fit.hidden.iter().collect(),
            fronted: if is_agent { Vec::new() } else { fit.fronted.iter().collect() },
            smaller_by: fit.tokens_saved(),
            fit,
        })
    }

    pub fn take(&mut self, timeline: &[Request], index: usize, prices: CachePrices, effect: &mut ToolEffect) {
        let request = &timeline[index];
        let loaded = |tool: &Moved| request.lead_up.tools_loaded().contains(&tool.name);
        let called = |tool: &Moved| {
            request.lead_up.added.iter().any(|added| matches!(&added.source, Source::Tool(name) if **name == tool.name))
        };
        // The record shows a load where the tool was behind the search, and only a call where it was not.
        let (hidden, fronted) = if self.is_fitted {
            (take_out(&mut self.hidden, loaded), take_out(&mut self.fronted, called))
        } else {
            (take_out(&mut self.hidden, called), take_out(&mut self.fronted, loaded))
        };
        self.smaller_by += fronted.tokens as i64 - hidden.tokens as i64;

        let search_usd = || prices.cost(Usage { read: request.context, output: SEARCH_OUTPUT, ..Usage::default() });
        let miss_usd = || miss_at(timeline, index).map_or(0.0, |miss| miss.usd(request, prices.price));
        let mut fitting_saves = if self.is_agent { 0.0 } else { self.smaller_by as f64 * token_usd(request, prices) };
        // The list of skills is in the first message, which no other conversation has cached.
        let is_first = request.lead_up.is_after_compaction || !timeline[..index].iter().any(Request::is_reply);
        if is_first && !self.is_agent && request.usage.read > 0 {
            let of_skills = self.fit.skills.iter().map(|skill| skill.tokens).sum();
            fitting_saves += prices.write(of_skills) - prices.read(of_skills);
        }
        if hidden.count > 0 {
            let likely_miss_usd = MISS_AFTER_LOAD * (prices.write(request.context) - prices.read(request.context));
            let usd =
                search_usd() + prices.write(hidden.tokens) + if self.is_fitted { miss_usd() } else { likely_miss_usd };
            fitting_saves -= usd;
            if self.is_fitted {
                effect.loads += hidden.count;
                effect.loads_usd += usd;
            }
        }
        // A miss that fitting may have avoided is on no record, so it is not claimed.
        if fronted.count > 0 && self.is_fitted {
            fitting_saves += search_usd();
        } else if fronted.count > 0 && fronted.count == request.lead_up.tools_loaded().len() {
            fitting_saves += search_usd() + miss_usd();
        }
        effect.is_fitted = self.is_fitted;
        effect.smaller_by = if self.is_fitted { self.fit.tokens_saved() } else { 0 };
        effect.switch_usd += if self.is_fitted { fitting_saves } else { -fitting_saves };
    }
}

#[derive(Default)]
struct Needed {
    count: usize,
    tokens: u64,
}

fn take_out(tools: &mut Vec<&Moved>, is_needed: impl Fn(&Moved) -> bool) -> Needed {
    let mut needed = Needed::default();
    for tool in tools.extract_if(.., |tool| is_needed(tool)) {
        needed.count += 1;
        needed.tokens += tool.tokens;
    }
    needed
}

/// What a request paid for a token of its tools. They come first, so they are read if anything is.
fn token_usd(request: &Request, prices: CachePrices) -> f64 {
    let whole = request.usage;
    let token = if whole.read > 0 {
        Usage { read: 1, ..Usage::default() }
    } else if whole.write > 0 {
        Usage { write: 1, write_1h: u64::from(whole.write_1h > 0), ..Usage::default() }
    } else {
        Usage { input: 1, ..Usage::default() }
    };
    prices.price.dollars(token, Tariff::of(whole, prices.surcharges)).total()
}
