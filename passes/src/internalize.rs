//! Giving internal linkage to the functions that an image does not export: the first step of its
//! clean-up, which lets the next one remove those that are unused.

use kerf_ir::{ComdatKind, DllStorage, GlobalId, Linkage, Module, Symbol, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::used_lists::{self, LLVM_USED};

#[derive(Default)]
struct ComdatUse {
    members: usize,
    visible: bool,
}

/// Makes function definitions `internal`, but for those that `is_exported` accepts.
///
/// As in LLVM, it also spares functions that are `available_externally`, `dllexport`, listed in
/// `@llvm.used`, or in a comdat with something that stays visible.
pub fn internalize(module: &mut Module, is_exported: impl Fn(&Module, GlobalId) -> bool) {
    let used: FxHashSet<_> = used_lists::members(module, LLVM_USED).collect();

    let mut comdats: FxHashMap<Symbol, ComdatUse> = FxHashMap::default();
    let mut hidden = Vec::new();
    for (id, global) in module.globals() {
        let visible = !global.linkage.is_local()
            && (global.body().is_none()
                || global.linkage == Linkage::AvailableExternally
                || global.dll_storage == Some(DllStorage::Export)
                || used.contains(&id)
                || is_exported(module, id));
        if let Some(comdat) = global.comdat {
            let comdat = comdats.entry(comdat.name).or_default();
            comdat.members += 1;
            comdat.visible |= visible;
        }
        hidden.extend((!visible).then_some(id));
    }

    for id in hidden {
        let global = module.global_mut(id);
        if let Some(comdat) = &mut global.comdat {
            match comdats[&comdat.name] {
                ComdatUse { visible: true, .. } => continue,
                ComdatUse { members: 1, .. } => global.comdat = None,
                // The members still belong together, but no other module's copy may replace them.
                ComdatUse { .. } => comdat.kind = ComdatKind::NoDeduplicate,
            }
        }
        if !global.linkage.is_local() {
            global.linkage = Linkage::Internal;
            global.visibility = Visibility::Default;
        }
    }
}
