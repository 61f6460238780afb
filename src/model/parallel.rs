//! Work on every core. rayon's iterators are compiled anew for each closure that they are given, and each copy is
//! large, so work on a list goes through the one here.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// What `work` makes of each item, in the order of the items.
pub fn map<I: Send, O: Send>(items: impl IntoIterator<Item = I>, work: impl Fn(I) -> O + Sync) -> Vec<O> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each_index(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().expect("each slot has one user");
        *result = item.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// Items differ widely in size, so each is a task of its own. They are begun in order.
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let next = AtomicUsize::new(0);
    (0..count).into_par_iter().with_max_len(1).for_each(|_| work(next.fetch_add(1, Ordering::Relaxed)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_items_also_when_work_is_nested() {
        let sums = map(0..100, |count: u64| map(0..count, |one| one).iter().sum::<u64>());
        assert_eq!(sums, Vec::from_iter((0..100).map(|count: u64| (0..count).sum::<u64>())));
    }
}
