//! Dividing the functions or nodes of a module among threads.

/// Cuts `items` into consecutive batches of about equal weight, none much lighter than `least`.
///
/// No result may depend on the cuts. A debug build also cuts small modules, so that tests show this.
pub(super) fn batches<T>(items: &[T], least: usize, weight: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let least = if cfg!(debug_assertions) { least / 512 } else { least };
    let total: usize = items.iter().map(&weight).sum();
    if total < 2 * least || (rayon::current_num_threads() == 1 && !cfg!(debug_assertions)) {
        return vec![items];
    }
    // Each batch copies some tables, so there are only enough to even out the threads' loads.
    let share = least.max(total.div_ceil(3 * rayon::current_num_threads()));
    let mut sum = 0;
    let is_full = |item: &T| {
        sum += weight(item);
        let is_full = sum >= share;
        sum = if is_full { 0 } else { sum };
        is_full
    };
    items.split_inclusive(is_full).collect()
}
