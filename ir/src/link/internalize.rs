//! Making the definitions that an input brought `internal`.
//!
//! A comdat is hidden whole or not at all. LLVM looks at every comdat of the result after each input,
//! also at those of earlier inputs. Only one whose members have changed can get another answer than
//! the last time, so only those are looked at here.

use rustc_hash::FxHashSet;

use super::Linker;
use super::comdats::comdat_name;
use super::import::Import;
use super::target::Triple;
use crate::model::uniqued::FxIndexSet;
use crate::{ComdatKind, DllStorage, GlobalId, Module, Symbol};

/// Whether something outside the module defines, initializes or imports a global.
fn is_tied_to_outside(module: &Module, id: GlobalId) -> bool {
    let global = module.global(id);
    global.only_declares()
        || global.dll_storage == Some(DllStorage::Export)
        || global.variable().is_some_and(|variable| variable.externally_initialized)
}

/// Whether code generation refers to this name.
fn is_reserved(name: &str, triple: Triple<'_>) -> bool {
    match name {
        "llvm.used"
        | "llvm.compiler.used"
        | "llvm.global_ctors"
        | "llvm.global_dtors"
        | "llvm.global.annotations"
        | "__stack_chk_fail" => true,
        "__ssp_canary_word" => triple.is_aix(),
        "__stack_chk_guard" => !triple.is_aix(),
        "__llvm_rpc_client" => triple.is_for(&["nvptx"]),
        _ => false,
    }
}

impl Import<'_> {
    pub fn internalize(&mut self) {
        let taken = self.winners.iter().filter_map(|winner| self.globals[winner.index()]);
        let linker = &mut *self.linker;
        let module = &linker.module;
        let candidates: FxIndexSet<_> = taken
            .filter(|&id| module.global(id).name().is_some() && !is_tied_to_outside(module, id))
            .collect();
        let changed = linker.comdats.take_changed(module);
        let hidden_comdats: FxHashSet<_> =
            changed.into_iter().filter(|&name| linker.hide_comdat(name, &candidates)).collect();
        for id in candidates {
            let module = &linker.module;
            // As in LLVM, `@llvm.used` and a reserved name do not protect a member of a comdat.
            let is_hidden = match comdat_name(module, id) {
                Some(name) => hidden_comdats.contains(&name),
                None => {
                    !linker.used.contains(&id)
                        && !is_reserved(module.global_name(id), Triple::of(module))
                }
            };
            if is_hidden {
                super::make_internal(linker.module.global_mut(id));
            }
        }
    }
}

impl Linker {
    /// Tells whether nothing of a comdat stays visible. Then it must not merge with another module's.
    fn hide_comdat(&mut self, name: Symbol, candidates: &FxIndexSet<GlobalId>) -> bool {
        let module = &mut self.module;
        let members = self.comdats.members(module, name);
        let can_be_hidden = |&id: &GlobalId| {
            candidates.contains(&id)
                || (module.global(id).linkage.is_local() && !is_tied_to_outside(module, id))
        };
        if !members.iter().all(can_be_hidden) {
            return false;
        }
        match members[..] {
            [] => {}
            [only] => {
                let global = module.global_mut(only);
                global.comdat = None;
                if !global.linkage.is_local() {
                    super::make_internal(global);
                }
            }
            // WebAssembly has only `any` comdats.
            _ if Triple::of(module).is_for(&["wasm"]) => {}
            _ => self.comdats.set_kind(name, ComdatKind::NoDeduplicate),
        }
        true
    }
}
