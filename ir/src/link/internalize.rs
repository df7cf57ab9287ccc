//! Making the definitions that an input brought `internal`.

use rustc_hash::FxHashSet;

use super::import::Import;
use super::resolution::comdat_name;
use crate::model::uniqued::FxIndexSet;
use crate::{ComdatKind, DllStorage, GlobalId, Linkage, Module, Symbol, Visibility};

/// Code generation refers to these by name.
const RESERVED: [&str; 2] = ["__stack_chk_fail", "__stack_chk_guard"];

fn must_stay_visible(module: &Module, id: GlobalId) -> bool {
    let (global, name) = (module.global(id), module.global_name(id));
    global.only_declares()
        || global.dll_storage == Some(DllStorage::Export)
        || global.variable().is_some_and(|it| it.externally_initialized)
        || name.is_empty()
        || name.starts_with("llvm.")
        || RESERVED.contains(&name)
}

impl Import<'_> {
    pub fn internalize(&mut self) {
        let used = self.used_globals();
        let taken = self.winners.iter().filter_map(|it| self.globals[it.index()]);
        let module = &self.linker.module;
        let hidden: FxIndexSet<_> =
            taken.filter(|&it| !used.contains(&it) && !must_stay_visible(module, it)).collect();
        let comdats: FxIndexSet<_> =
            hidden.iter().filter_map(|&it| comdat_name(module, it)).collect();
        let visible: FxHashSet<_> =
            comdats.into_iter().filter(|&it| !self.dissolve(it, &hidden)).collect();
        for id in hidden {
            if comdat_name(&self.linker.module, id).is_none_or(|it| !visible.contains(&it)) {
                let global = self.linker.module.global_mut(id);
                (global.linkage, global.visibility) = (Linkage::Internal, Visibility::Default);
            }
        }
    }

    /// The members of `@llvm.used`.
    fn used_globals(&self) -> FxHashSet<GlobalId> {
        let (module, mut used) = (&self.linker.module, FxHashSet::default());
        let list = module.find_global("llvm.used").and_then(|it| self.linker.appended.get(&it));
        for &member in list.into_iter().flat_map(|it| &it.values) {
            module.for_each_global_in(member, |it| _ = used.insert(it));
        }
        used
    }

    /// A comdat is hidden whole or not at all. Once hidden, it must not merge with another module's.
    fn dissolve(&mut self, name: Symbol, hidden: &FxIndexSet<GlobalId>) -> bool {
        let linker = &mut *self.linker;
        let Some(comdat) = linker.comdats.get_mut(&name) else { return true };
        let module = &mut linker.module;
        let all = comdat.members.iter().chain(&linker.aliases).copied();
        let members: FxIndexSet<_> =
            all.filter(|&it| comdat_name(module, it) == Some(name)).collect();
        if !members.iter().all(|it| hidden.contains(it) || module.global(*it).linkage.is_local()) {
            return false;
        }
        if members.len() == 1 {
            module.global_mut(members[0]).comdat = None;
            linker.comdats.remove(&name);
        } else {
            comdat.kind = ComdatKind::NoDeduplicate;
        }
        true
    }
}
