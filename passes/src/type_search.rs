//! Looking for something within types.

use kerf_ir::{Module, Type, TypeId};
use rustc_hash::FxHashMap;

/// Tells which types are, or hold at any depth, one that passes a test. Each is looked at once.
#[derive(Debug)]
pub(crate) struct TypeSearch {
    test: fn(&Type) -> bool,
    known: FxHashMap<TypeId, bool>,
}

impl TypeSearch {
    pub fn new(test: fn(&Type) -> bool) -> Self {
        Self { test, known: FxHashMap::default() }
    }

    pub fn finds_in(&mut self, module: &Module, ty: TypeId) -> bool {
        if let Some(&found) = self.known.get(&ty) {
            return found;
        }
        // A type comes up twice: to enter its members, and to combine their answers.
        let mut pending = vec![(ty, false)];
        while let Some((next, is_entered)) = pending.pop() {
            let shape = module.resolved_type(next);
            if is_entered {
                let found = (self.test)(shape) || shape.children().any(|child| self.known[&child]);
                self.known.insert(next, found);
            } else if let std::collections::hash_map::Entry::Vacant(slot) = self.known.entry(next) {
                slot.insert(false);
                pending.push((next, true));
                pending.extend(shape.children().map(|child| (child, false)));
            }
        }
        self.known[&ty]
    }
}
