//! Dividing work on a module among threads.
//!
//! Batches get lighter towards the end, and each thread takes the next one when it is free. So the
//! threads finish together, although there are few batches:
//!
//! ```text
//! thread 1   0000000000 3333 55
//! thread 2   1111111 22222 444 6
//! ```

use std::sync::Mutex;

use rayon::prelude::*;

/// Cuts `items` into consecutive batches, none but the last lighter than `least`.
///
/// No result may depend on the cuts. A debug build also cuts small modules, so that tests show this.
pub(crate) fn batches<T>(items: &[T], least: usize, weight: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let least = if cfg!(debug_assertions) { least / 512 } else { least };
    let threads = rayon::current_num_threads();
    let mut left: usize = items.iter().map(&weight).sum();
    if left < 2 * least || (threads == 1 && !cfg!(debug_assertions)) {
        return vec![items];
    }
    let mut sum = 0;
    let is_full = |item: &T| {
        sum += weight(item);
        let is_full = sum >= least.max(left * 2 / (3 * threads));
        if is_full {
            left -= std::mem::take(&mut sum);
        }
        is_full
    };
    items.split_inclusive(is_full).collect()
}

/// Maps in parallel, and starts the items in their order.
pub(crate) fn map_in_turn<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    in_turn(items.len(), &|index| {
        let result = map(&items[index]);
        *results[index].lock().expect("each has one user") = Some(result);
    });
    results.into_iter().filter_map(|slot| slot.into_inner().ok()?).collect()
}

/// Not generic, so rayon's machinery is compiled once.
fn in_turn(count: usize, work: &(dyn Fn(usize) + Sync)) {
    match count {
        1 => work(0),
        _ => (0..count).par_bridge().for_each(work),
    }
}
