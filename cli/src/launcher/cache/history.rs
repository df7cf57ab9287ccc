//! Why a job missed: how its key differs from the nearest earlier one for the same kernels.

use super::key::{Digest, Key, digest};
use super::store::{Shelf, Store};

/// Enough for a few targets and configurations that share a cache.
const KEYS_KEPT: usize = 16;

/// Notes that a tool ran with `key` for these kernels, and says why it had to.
pub fn explain_and_record(store: &Store, tool: &str, kernels: &[u8], key: Key) -> String {
    let subject = digest("kerf history", [tool.as_bytes(), kernels]);
    let [known] = store.get(Shelf::History, subject).unwrap_or_default();
    let mut keys: Vec<[Digest; 3]> = known.as_chunks().0.as_chunks().0.to_vec();
    let explanation = explain(&keys, key.parts());
    keys.retain(|it| *it != key.parts());
    keys.insert(0, key.parts());
    keys.truncate(KEYS_KEPT);
    store.put(Shelf::History, subject, [keys.as_flattened().as_flattened()]);
    explanation
}

/// `earlier` has the newest first.
fn explain(earlier: &[[Digest; 3]], now: [Digest; 3]) -> String {
    let changes = |old: &[Digest; 3]| {
        let parts = ["the tool", "the options", "the image"].into_iter().zip(old.iter().zip(now));
        Vec::from_iter(parts.filter(|(_, (old, new))| **old != *new).map(|it| it.0))
    };
    match earlier.iter().map(changes).min_by_key(Vec::len) {
        None => "the image is new".into(),
        Some(changed) if changed.is_empty() => {
            "its result was trimmed, damaged or never kept".into()
        }
        Some(changed) => format!("{} changed", changed.join(" and ")),
    }
}
