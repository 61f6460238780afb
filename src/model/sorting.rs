//! Stable sorts that are compiled once. The standard library's are compiled anew at each call, where they were a tenth of
//! pw's code. Long lists of plain numbers are still quicker with its `sort_unstable`.

use std::cmp::Ordering;

pub trait Sorting<T> {
    fn sort_with(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// The least key first.
    fn sort_on<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.sort_with(|one, other| key(one).cmp(&key(other)));
    }

    fn sort_largest_first(&mut self, mut amount: impl FnMut(&T) -> f64) {
        self.sort_with(|one, other| amount(other).total_cmp(&amount(one)));
    }
}

impl<T> Sorting<T> for [T] {
    fn sort_with(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let swaps = swaps_that_sort(self.len(), &mut |one, other| compare(&self[one], &self[other]));
        for (one, other) in swaps {
            self.swap(one, other);
        }
    }
}

/// `compare` is given two places in the list.
fn swaps_that_sort(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let (mut comes_from, mut swaps) = (Vec::from_iter(0..length), Vec::new());
    comes_from.sort_by(|one, other| compare(*one, *other));
    for start in 0..length {
        // Each swap fills one place, and leaves the item that was at `start` in the next place to fill.
        let mut place = start;
        while comes_from[place] != start {
            let next = std::mem::replace(&mut comes_from[place], place);
            swaps.push((place, next));
            place = next;
        }
        comes_from[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn it_gives_what_the_standard_stable_sort_does(mut items in prop::collection::vec((0..8, any::<u8>()), 0..60)) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            items.sort_on(|item| item.0);
            prop_assert_eq!(items, expected);
        }
    }
}
