//! What a limit's rises say of how it weighs work. It starts from API prices, and leaves them only on evidence.

pub use super::regression::Estimate;
use super::regression::{Curve, median_rate};
use super::stretch::{Stretch, is_sharp};
use super::work::{FAMILIES, Weights, Work};
use crate::model::Millis;

/// Weights are fitted once this many points are known to have come from the work that pw saw.
pub const ENOUGH_POINTS: f64 = 20.0;
/// At or below this weight, cache reads are as good as free.
const NEARLY_FREE: f64 = 0.25;
/// A block ends at a sharp reading once it has the first of these points, and at any reading with the second.
const BLOCK_POINTS: (f64, f64) = (1.0, 2.0);
const FEWEST_BLOCKS: usize = 5;
/// Older blocks are left out, which bounds the time that a fit takes.
const MOST_BLOCKS: usize = 300;
/// The weights of reads from which a fit sets out.
const STARTS: [f64; 5] = [1.0, 0.0, 0.3, 4.0, 20.0];
/// A change of rate is told if it is this large, with this many points on each side.
const CLEAR_SHIFT: (f64, f64) = (1.25, 15.0);
/// And if it makes the rises this much likelier, as a logarithm.
const SHIFT_EVIDENCE: f64 = 15.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    /// Those that are known. The rest are as priced.
    pub weights: Weights,
    pub read: Option<Estimate>,
    /// Against `main_family`, by index into [`FAMILIES`].
    pub families: Vec<(usize, Estimate)>,
    /// The family with the most work.
    pub main_family: usize,
    /// The usual rate, in points for a weighted dollar, before any shift.
    rate: Option<f64>,
    pub shift: Option<Shift>,
    /// By what share a rise may pass the usual rate and still be the work's own.
    pub slack: f64,
    /// The points that it rests on.
    pub evidence: f64,
    /// Whether more than one rise bears the rate out.
    pub is_confirmed: bool,
}

/// From `at` on, the same work takes `factor` times the points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    pub at: Millis,
    pub factor: f64,
}

/// What turns dollars into points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exchange {
    pub weights: Weights,
    /// Points for a weighted dollar.
    pub rate: f64,
    pub are_reads_nearly_free: bool,
}

impl Fit {
    pub(super) fn of(stretches: &[Stretch]) -> Self {
        let blocks = blocks(stretches);
        let blocks = &blocks[blocks.len().saturating_sub(MOST_BLOCKS)..];
        if blocks.len() < FEWEST_BLOCKS {
            return Self::first_impression(stretches);
        }
        let mut total = Work::default();
        blocks.iter().for_each(|block| total += &block.work);
        let usd = |family: usize| total.fresh_usd[family] + total.read_usd[family];
        let main_family = (0..FAMILIES.len()).max_by(|a, b| usd(*a).total_cmp(&usd(*b))).unwrap_or_default();

        let from = |read| Curve::guess(blocks, &Weights { read, ..Weights::AS_PRICED }, main_family, None);
        let Some(steady) = likeliest(STARTS.into_iter().map(|read| from(read).settle())) else {
            return Self::default();
        };
        let curve = with_shift(&steady, blocks, main_family).unwrap_or(steady);
        let mut fit = Self { main_family, evidence: curve.clean_part(0..blocks.len()).0, ..Self::default() };
        if fit.evidence >= ENOUGH_POINTS {
            fit.take_weights(&curve);
        }
        fit.take_rate(blocks, curve.shift_at);
        fit
    }

    pub fn rate_at(&self, at: Millis) -> Option<f64> {
        Some(self.rate? * self.shift.filter(|shift| at > shift.at).map_or(1.0, |shift| shift.factor))
    }

    /// `None` until the rate rests on a few points.
    pub fn exchange(&self, at: Millis) -> Option<Exchange> {
        let rate = self.rate_at(at).filter(|_| self.is_confirmed && self.evidence >= BLOCK_POINTS.1)?;
        Some(Exchange { weights: self.weights, rate, are_reads_nearly_free: self.are_reads_nearly_free() })
    }

    pub fn are_reads_nearly_free(&self) -> bool {
        self.read.is_some_and(|read| read.value <= NEARLY_FREE)
    }

    /// Too few rises for a curve: their median rate, at API prices.
    fn first_impression(stretches: &[Stretch]) -> Self {
        let (mut rises, mut work) = (Vec::new(), Work::default());
        for stretch in stretches {
            work += &stretch.work;
            if stretch.rise > 0.0 {
                rises.push(Stretch { work: std::mem::take(&mut work), blur: [0.0; 2], ..*stretch });
            }
        }
        rises.retain(|rise| rise.work.requests > 0);
        let is_confirmed = rises.len() > 1;
        // One rise alone, after a pause, may be anybody's.
        let is_usable = is_confirmed || !rises.iter().any(Stretch::holds_pause);
        let rate = median_rate(&rises, &Weights::AS_PRICED).filter(|_| is_usable);
        let own = |rise: &Stretch| rise.rise.min(2.0 * rate.unwrap_or_default() * rise.work.usd());
        Self { rate, slack: 1.0, evidence: rises.iter().map(own).sum(), is_confirmed, ..Self::default() }
    }

    /// Keeps the weights whose range is narrow enough to act on.
    fn take_weights(&mut self, curve: &Curve) {
        let is_narrow = |weight: &Estimate| weight.high - weight.low <= 0.6 || weight.high <= 2.5 * weight.low;
        self.read = Some(curve.read_weight()).filter(|read| is_narrow(read) || read.low >= 5.0);
        self.weights.read = self.read.map_or(1.0, |read| read.value);
        for family in (0..FAMILIES.len()).filter(|family| *family != self.main_family) {
            let weight = curve.family_weight(family);
            if is_narrow(&weight) {
                self.weights.families[family] = weight.value;
                self.families.push((family, weight));
            }
        }
    }

    /// Fits the rate alone, under the weights that were kept.
    fn take_rate(&mut self, blocks: &[Stretch], shift_at: Option<usize>) {
        let weighed = |block: &Stretch| {
            let mut work = Work::default();
            work.fresh_usd[0] = self.weights.of_work(&block.work);
            Stretch { work, ..*block }
        };
        let blocks: Vec<Stretch> = blocks.iter().map(weighed).collect();
        let curve = Curve::guess(&blocks, &Weights::AS_PRICED, 0, shift_at).settle();
        self.rate = Some(curve.rate()).filter(|rate| rate.is_normal());
        self.shift = shift_at.map(|first| Shift { at: blocks[first].from, factor: curve.shift() });
        self.slack = if self.evidence < ENOUGH_POINTS { 1.0 } else { curve.scatter.min(1.0) };
        self.is_confirmed = true;
    }
}

/// Joins stretches into blocks of a point or two. One that may hold a jump stays alone, so that it spoils no other.
fn blocks(stretches: &[Stretch]) -> Vec<Stretch> {
    let mut blocks: Vec<Stretch> = Vec::new();
    let mut is_open = false;
    for stretch in stretches {
        let may_jump = stretch.rise >= BLOCK_POINTS.1 || (stretch.rise > 0.0 && stretch.holds_pause());
        match blocks.last_mut() {
            Some(open) if is_open && !may_jump && open.to == stretch.from => open.extend(stretch),
            _ => blocks.push(*stretch),
        }
        let enough = if is_sharp(stretch.blur) { BLOCK_POINTS.0 } else { BLOCK_POINTS.1 };
        is_open = !may_jump && blocks.last().is_some_and(|block| block.rise < enough - 1e-9);
    }
    blocks.retain(|block| block.work.requests > 0);
    blocks
}

fn likeliest<'a>(curves: impl Iterator<Item = Curve<'a>>) -> Option<Curve<'a>> {
    let scored = curves.map(|curve| (curve.likelihood(), curve)).filter(|(score, _)| score.is_finite());
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, curve)| curve)
}

/// The curve with one change of rate, if that is clearly what happened.
fn with_shift<'a>(steady: &Curve<'a>, blocks: &'a [Stretch], main_family: usize) -> Option<Curve<'a>> {
    let best_of = |places: &mut dyn Iterator<Item = usize>, weights: Weights| {
        let inside = places.filter(|first| (FEWEST_BLOCKS..=blocks.len() - FEWEST_BLOCKS).contains(first));
        likeliest(inside.map(|first| Curve::guess(blocks, &weights, main_family, Some(first)))).map(Curve::settle)
    };
    let stride = blocks.len().div_ceil(16);
    let rough = best_of(&mut (0..blocks.len()).step_by(stride), steady.weights())?;
    let near = rough.shift_at?;
    let curve = best_of(&mut (near.saturating_sub(stride)..=near + stride), rough.weights())?;

    let first = curve.shift_at?;
    // Steady use elsewhere also raises the rate for a while, but it does not follow the work as closely.
    let is_borne_out = [0..first, first..blocks.len()].into_iter().all(|side| {
        let (points, share) = curve.clean_part(side);
        points >= CLEAR_SHIFT.1 && share >= 0.6
    });
    let is_clear = curve.shift().max(curve.shift().recip()) >= CLEAR_SHIFT.0
        && curve.likelihood() - steady.likelihood() >= SHIFT_EVIDENCE
        && curve.scatter <= 1.1 * steady.scatter;
    (is_borne_out && is_clear).then_some(curve)
}
