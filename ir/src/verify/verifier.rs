//! What the threads share, so that each interned thing is checked once however often it is used.

use std::iter::repeat_with;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::intrinsics::Intrinsic;
use super::types::Types;
use super::words::Words;
use super::{Breach, Verdict, control_flow, debug_info, each_inst};
use crate::{GlobalId, Module, TypeId};

/// By index: whether a check has passed. A failure is found again by each user, so which error is
/// reported does not depend on the threads.
pub(super) struct Passed(Box<[AtomicBool]>);

impl Passed {
    pub fn has(&self, index: usize) -> bool {
        self.0[index].load(Relaxed)
    }

    pub fn once(&self, index: usize, check: impl FnOnce() -> Verdict) -> Verdict {
        if !self.has(index) {
            check()?;
            self.0[index].store(true, Relaxed);
        }
        Ok(())
    }
}

pub(super) struct Verifier<'m> {
    pub module: &'m Module,
    pub types: Types<'m>,
    /// Each function whose name starts with `llvm.`.
    pub intrinsics: FxHashMap<GlobalId, Intrinsic>,
    pub set_words: Box<[OnceLock<Words>]>,
    pub signature_words: Box<[OnceLock<Words>]>,
    pub passed_sets: Passed,
    pub passed_signatures: Passed,
    pub passed_constants: Passed,
    pub passed_access_tags: Passed,
    pub passed_access_types: Passed,
    pub passed_scope_lists: Passed,
}

fn table<T: Default>(len: usize) -> Box<[T]> {
    repeat_with(T::default).take(len).collect()
}

impl<'m> Verifier<'m> {
    pub fn new(module: &'m Module) -> Self {
        let (sets, signatures) = (module.attribute_sets.len(), module.signatures.len());
        let types = Types::new(module);
        let intrinsic = |&id| Some((id, Intrinsic::of(module, &types, id)?));
        Self {
            module,
            intrinsics: module.global_ids().iter().filter_map(intrinsic).collect(),
            types,
            set_words: table(sets),
            signature_words: table(signatures),
            passed_sets: Passed(table(sets)),
            passed_signatures: Passed(table(signatures)),
            passed_constants: Passed(table(module.constants.len())),
            passed_access_tags: Passed(table(module.nodes.len())),
            passed_access_types: Passed(table(module.nodes.len())),
            passed_scope_lists: Passed(table(module.nodes.len())),
        }
    }

    /// All rules that concern one global.
    pub fn check(&self, id: GlobalId) -> Verdict {
        self.check_global(id)?;
        let Some(body) = self.module.global(id).body() else { return Ok(()) };
        let (mut types, mut special) = (Vec::new(), super::instructions::Special::default());
        each_inst(body, |inst| {
            special.note(&body[inst]);
            self.check_inst(id, body, inst, &mut types)
        })?;
        control_flow::check(self.module, id, body)?;
        if special.handles_exceptions {
            self.check_exception_handling(body)?;
        }
        self.check_restricted_values(id, body, special.has_error_slot)?;
        debug_info::check_scopes(self.module, id, body)
    }

    pub fn expect(&self, rule: &str, expected: TypeId, found: TypeId) -> Verdict {
        if expected == found { Ok(()) } else { Err(self.mismatch(rule, expected, found)) }
    }

    #[cold]
    pub fn mismatch(&self, rule: &str, expected: TypeId, found: TypeId) -> Breach {
        self.unexpected(rule, &format!("`{}`", self.module.type_to_string(expected)), found)
    }

    #[cold]
    pub fn unexpected(&self, rule: &str, expected: &str, found: TypeId) -> Breach {
        let found = self.module.type_to_string(found);
        Breach::new(format!("{rule}: expected {expected}, found `{found}`"))
    }

    pub fn type_list(&self, types: &[TypeId]) -> String {
        types.iter().map(|&ty| self.module.type_to_string(ty)).collect::<Vec<_>>().join(", ")
    }
}
