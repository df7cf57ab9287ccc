//! Removing the globals that nothing needs: the step of an image's clean-up after `internalize`.

use kerf_ir::{GlobalId, Module, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

/// Removes unused declarations, and unused definitions whose linkage allows that.
///
/// The members of a comdat stay or go together. A mention in metadata keeps nothing.
pub fn remove_dead_globals(module: &mut Module) {
    let mut comdats: FxHashMap<Symbol, Vec<GlobalId>> = FxHashMap::default();
    let mut pending = Vec::new();
    for (id, global) in module.globals() {
        if let Some(comdat) = global.comdat {
            comdats.entry(comdat.name).or_default().push(id);
        }
        if !global.is_declaration() && !global.linkage.is_discardable() {
            pending.push(id);
        }
    }

    let mut live: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(id) = pending.pop() {
        let mut keep = |id| pending.extend(live.insert(id).then_some(id));
        module.for_each_mention(id, &mut keep);
        let partners = module.global(id).comdat.and_then(|comdat| comdats.remove(&comdat.name));
        partners.into_iter().flatten().for_each(keep);
    }
    module.retain_globals(|id| live.contains(&id));
}
