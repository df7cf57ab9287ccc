//! Decorations.

use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, LinkageType, Op};

use super::{Id, Operands, Text, Writer, unpublished};
use crate::Version;

impl Writer<'_> {
    /// `decoration` is its number and then its operands.
    pub fn decorate(&mut self, target: Id, decoration: impl Operands) {
        self.sections.decorations.push(Op::Decorate, (target, decoration));
    }

    /// For a decoration that the target may have already, which it then replaces.
    pub fn redecorate(&mut self, target: Id, decoration: impl Operands) {
        self.may_repeat_decorations = true;
        self.decorate(target, decoration);
    }

    pub fn decorate_with_id(&mut self, target: Id, decoration: Decoration, operand: Id) {
        self.needs.version(Version::V1_2, "an alias scope on a call or an atomic operation");
        self.sections.decorations.push(Op::DecorateId, (target, decoration, operand));
    }

    pub fn annotate(&mut self, target: Id, text: Text<'_>) {
        self.needs.version(Version::V1_4, "an annotation");
        self.redecorate(target, (Decoration::UserSemantic, text));
    }

    pub fn link_as(&mut self, target: Id, name: Text<'_>, linkage: LinkageType) {
        self.needs.capability(Capability::Linkage);
        self.decorate(target, (Decoration::LinkageAttributes, name, linkage));
    }

    pub(super) fn drop_repeated_decorations(&mut self) {
        if !self.may_repeat_decorations {
            return;
        }
        let mut seen = FxHashSet::default();
        let mut kept = Vec::from_iter(self.sections.decorations.instructions());
        kept.reverse();
        kept.retain(|words| seen.insert(identity(&words[1..])));
        self.sections.decorations = kept.into_iter().rev().collect();
    }
}

/// The part of a target, decoration and operands that no two decorations may share.
fn identity(words: &[u32]) -> &[u32] {
    match Decoration::from_u32(words[1]) {
        Some(Decoration::UserSemantic | Decoration::FuncParamAttr) => words,
        None if words[1] == unpublished::ARGUMENT_ATTRIBUTE => words,
        // There is one for each level of the cache.
        Some(Decoration::CacheControlLoadINTEL | Decoration::CacheControlStoreINTEL) => &words[..3],
        _ => &words[..2],
    }
}
