//! Least squares for rises of which some hold use that pw never saw.
//!
//! A rise is either *clean*, the work's own with a small error either way, or has something added from elsewhere.
//! Each round works out how likely each rise is to be clean, and moves the curve towards those that are.

use std::f64::consts::TAU;

use super::stretch::Stretch;
use super::work::{FAMILIES, Weights};

/// No model's full input price is more times its price for a cache read.
pub const HEAVIEST_READ: f64 = 50.0;
/// How many standard errors a stated range reaches each way.
const REACH: f64 = 2.5;
const LEAST_SCATTER: f64 = 0.05;
const MOST_ROUNDS: usize = 25;
/// The shares of rises that are expected to be clean, to be too high, and to be too low.
const CLEAN: f64 = 0.75;
const TOO_HIGH: f64 = 0.24;
const TOO_LOW: f64 = 0.01;
/// The usual size of what is added from elsewhere, in points.
const USUAL_JUMP: f64 = 3.0;
/// How far from its price a family's weight is expected to be, before any evidence.
const FAMILY_SPREAD: f64 = 1.0;

// The curve's terms. The first two are rates in points a dollar, for a limit that counts no reads and for one that
// counts them at their heaviest. Every weight of reads is a mix of the two in which neither is negative.
const LIGHT: usize = 0;
const HEAVY: usize = 1;
/// The factor on the rate from the block `shift_at` on.
const SHIFT: usize = 2;
const FIRST_FAMILY: usize = 3;
const TERMS: usize = FIRST_FAMILY + FAMILIES.len();
type Terms = [f64; TERMS];

/// A fitted figure, and the range that holds the true one nine times in ten or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone)]
pub struct Curve<'a> {
    blocks: &'a [Stretch],
    terms: Terms,
    /// The family whose weight is 1 by definition.
    base: usize,
    pub shift_at: Option<usize>,
    /// The standard error of a clean rise of one point, apart from rounding.
    pub scatter: f64,
    covariance: [Terms; TERMS],
}

/// Larger rises have larger errors.
fn spread(block: &Stretch) -> f64 {
    block.rise.max(1.0)
}

impl<'a> Curve<'a> {
    /// A first guess with these weights: the median rate, on each side of `shift_at`.
    pub fn guess(blocks: &'a [Stretch], weights: &Weights, base: usize, shift_at: Option<usize>) -> Self {
        let (before, after) = blocks.split_at(shift_at.unwrap_or(blocks.len()));
        let rate = median_rate(before, weights).unwrap_or_default();
        let mut terms = [1.0; TERMS];
        terms[HEAVY] = rate * weights.read;
        terms[LIGHT] = rate - terms[HEAVY] / HEAVIEST_READ;
        terms[SHIFT] = median_rate(after, weights).filter(|_| rate > 0.0).map_or(1.0, |later| later / rate);
        terms[FIRST_FAMILY..].copy_from_slice(&weights.families);
        let mut curve = Self { blocks, terms, base, shift_at, scatter: 0.0, covariance: [[0.0; TERMS]; TERMS] };
        let errors = (0..blocks.len()).map(|index| curve.error(index).abs() / spread(&blocks[index]).sqrt());
        curve.scatter = (1.5 * lower_median(errors.collect()).unwrap_or_default()).max(LEAST_SCATTER);
        curve
    }

    pub fn settle(mut self) -> Self {
        for _ in 0..MOST_ROUNDS {
            if self.improve() < 1e-3 {
                break;
            }
        }
        self
    }

    /// The logarithm of how likely the rises are on this curve.
    pub fn likelihood(&self) -> f64 {
        let of_block = |index| {
            let (clean, other) = self.densities(index, self.error(index));
            (clean + other).ln()
        };
        (0..self.blocks.len()).map(of_block).sum()
    }

    /// The points in those of these blocks that are clean, and what share of the blocks that is.
    pub fn clean_part(&self, blocks: std::ops::Range<usize>) -> (f64, f64) {
        let (mut points, mut count) = (0.0, 0);
        for index in blocks.clone().filter(|index| self.chance_clean(*index, self.error(*index)) > 0.5) {
            points += self.blocks[index].rise;
            count += 1;
        }
        (points, f64::from(count) / blocks.len().max(1) as f64)
    }

    /// Points for a weighted dollar, before any shift.
    pub fn rate(&self) -> f64 {
        self.terms[LIGHT] + self.terms[HEAVY] / HEAVIEST_READ
    }

    pub fn shift(&self) -> f64 {
        self.terms[SHIFT]
    }

    pub fn weights(&self) -> Weights {
        let read = if self.rate() > 0.0 { self.terms[HEAVY] / self.rate() } else { 1.0 };
        Weights { read, families: std::array::from_fn(|family| self.terms[FIRST_FAMILY + family]) }
    }

    /// The weight is a ratio of two terms. Its range is every ratio that their errors allow (Fieller's method).
    pub fn read_weight(&self) -> Estimate {
        let value = self.weights().read;
        let is_allowed = |weight: f64| {
            let (light, heavy) = (-weight, 1.0 - weight / HEAVIEST_READ);
            let gap = light * self.terms[LIGHT] + heavy * self.terms[HEAVY];
            let variance = light * light * self.covariance[LIGHT][LIGHT]
                + 2.0 * light * heavy * self.covariance[LIGHT][HEAVY]
                + heavy * heavy * self.covariance[HEAVY][HEAVY];
            gap * gap <= REACH * REACH * variance
        };
        let edge_towards = |mut outside: f64| {
            let mut inside = if is_allowed(outside) { outside } else { value };
            for _ in 0..30 {
                let middle = (inside + outside) / 2.0;
                *(if is_allowed(middle) { &mut inside } else { &mut outside }) = middle;
            }
            outside
        };
        Estimate { value, low: edge_towards(0.0), high: edge_towards(HEAVIEST_READ) }
    }

    pub fn family_weight(&self, family: usize) -> Estimate {
        let term = FIRST_FAMILY + family;
        let (value, reach) = (self.terms[term], REACH * self.covariance[term][term].sqrt());
        Estimate { value, low: (value - reach).max(0.0), high: value + reach }
    }

    /// A block's expected rise, and how fast that grows with each term.
    fn expected(&self, index: usize) -> (f64, Terms) {
        let work = &self.blocks[index].work;
        let is_shifted = self.shift_at.is_some_and(|first| index >= first);
        let shift = if is_shifted { self.terms[SHIFT] } else { 1.0 };
        let (mut unshifted, mut slopes) = (0.0, [0.0; TERMS]);
        for family in 0..FAMILIES.len() {
            let light = work.fresh_usd[family];
            let heavy = light / HEAVIEST_READ + work.read_usd[family];
            let points = self.terms[LIGHT] * light + self.terms[HEAVY] * heavy;
            let weight = self.terms[FIRST_FAMILY + family];
            unshifted += weight * points;
            slopes[LIGHT] += shift * weight * light;
            slopes[HEAVY] += shift * weight * heavy;
            slopes[FIRST_FAMILY + family] = if family == self.base { 0.0 } else { shift * points };
        }
        slopes[SHIFT] = if is_shifted { unshifted } else { 0.0 };
        (shift * unshifted, slopes)
    }

    fn variance(&self, block: &Stretch) -> f64 {
        self.scatter.powi(2) * spread(block) + block.rounding()
    }

    fn error(&self, index: usize) -> f64 {
        self.blocks[index].true_rise() - self.expected(index).0
    }

    /// How likely this error is in a clean rise, and in any other.
    fn densities(&self, index: usize, error: f64) -> (f64, f64) {
        let scatter = self.variance(&self.blocks[index]).sqrt();
        let clean = CLEAN * (-0.5 * (error / scatter).powi(2)).exp() / (scatter * TAU.sqrt());
        let share = if error > 0.0 { TOO_HIGH } else { TOO_LOW };
        (clean, share * (-error.abs() / USUAL_JUMP).exp() / USUAL_JUMP + f64::MIN_POSITIVE)
    }

    fn chance_clean(&self, index: usize, error: f64) -> f64 {
        let (clean, other) = self.densities(index, error);
        clean / (clean + other)
    }

    /// One round (a Gauss-Newton step). Returns how far it moved the curve, in squared standard errors.
    fn improve(&mut self) -> f64 {
        let (mut matrix, mut pull) = ([[0.0; TERMS]; TERMS], [0.0; TERMS]);
        let (mut squares, mut clean_blocks) = (0.0, 0.0);
        for (index, block) in self.blocks.iter().enumerate() {
            let (expected, slopes) = self.expected(index);
            let error = block.true_rise() - expected;
            let chance = self.chance_clean(index, error);
            let trust = chance / self.variance(block);
            // Only the part of an error that rounding does not account for tells of the scatter.
            let telling = self.scatter.powi(2) * spread(block) / self.variance(block);
            squares += telling * trust * error * error;
            clean_blocks += telling * chance;
            for row in (0..TERMS).filter(|row| slopes[*row] != 0.0) {
                pull[row] += trust * slopes[row] * error;
                for column in 0..TERMS {
                    matrix[row][column] += trust * slopes[row] * slopes[column];
                }
            }
        }
        for term in FIRST_FAMILY..TERMS {
            matrix[term][term] += FAMILY_SPREAD.powi(-2);
            pull[term] += (1.0 - self.terms[term]) * FAMILY_SPREAD.powi(-2);
        }
        // Work that is all alike says nothing of some terms. This leaves them where they are, with a huge range.
        for (term, row) in matrix.iter_mut().enumerate() {
            row[term] = row[term] * (1.0 + 1e-9) + 1e-12;
        }
        self.covariance = inverse(matrix);
        let mut moves = self.covariance.map(|row| dot(&row, &pull));
        // A rate that would go below zero stops there, and the other terms make up for it.
        if let Some(term) = [LIGHT, HEAVY].into_iter().find(|term| self.terms[*term] + moves[*term] < 0.0) {
            let overshoot = (self.terms[term] + moves[term]) / self.covariance[term][term];
            moves = std::array::from_fn(|other| moves[other] - overshoot * self.covariance[other][term]);
        }
        for (term, step) in self.terms.iter_mut().zip(moves) {
            *term = (*term + step).max(0.0);
        }
        let free_share = 1.0 - 2.0 / self.blocks.len() as f64;
        let growth = squares / (clean_blocks * free_share).max(f64::MIN_POSITIVE);
        let scatter = (self.scatter * growth.sqrt()).max(LEAST_SCATTER);
        let rescaled = (scatter / std::mem::replace(&mut self.scatter, scatter) - 1.0).abs();
        dot(&moves, &pull).abs() + rescaled / 10.0
    }
}

/// The middle one of the blocks' rates, in points for a weighted dollar. Use elsewhere only ever raises a rate.
pub fn median_rate(blocks: &[Stretch], weights: &Weights) -> Option<f64> {
    let rates =
        blocks.iter().filter(|block| block.rise > 0.0).map(|block| block.true_rise() / weights.of_work(&block.work));
    lower_median(rates.filter(|rate| rate.is_normal()).collect())
}

fn lower_median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

fn dot(one: &Terms, other: &Terms) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
fn inverse(mut matrix: [Terms; TERMS]) -> [Terms; TERMS] {
    for pivot in 0..TERMS {
        let divisor = std::mem::replace(&mut matrix[pivot][pivot], 1.0);
        let pivot_row = matrix[pivot].map(|value| value / divisor);
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[pivot]);
            *row = std::array::from_fn(|column| row[column] - factor * pivot_row[column]);
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}
