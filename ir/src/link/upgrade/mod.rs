//! Inputs from several versions of LLVM.
//!
//! LLVM upgrades an old module as it reads it, and often only if it is bitcode. A linked module has
//! one producer and may be written as text, so what the newest input's LLVM would upgrade is upgraded here.

mod attributes;
mod branch_protection;
mod constants;
mod debug_info;

pub(super) use self::branch_protection::BranchProtection;
use crate::model::walk::{Id, Visit};
use crate::{Attribute, GlobalId, Module, Op};

const OLDEST: u32 = 15;
const FIRST_WITH_RECORDS: u32 = 19;

/// Words of attributes, and the version that brought each.
#[rustfmt::skip]
const ATTRIBUTE_WORDS: [(&str, u32); 15] = [
    ("memory", 16), ("nofpclass", 17), ("dead_on_unwind", 18), ("range", 19), ("initializes", 19),
    ("captures", 21), ("errnomem", 21), ("dead_on_return", 21), ("target_mem0", 22),
    ("nocreateundeforpoison", 22), ("denormal_fpenv", 23), ("nooutline", 23), ("flatten", 23),
    ("noipa", 23), ("target_mem", 23),
];

/// The major version of the LLVM that wrote a module. Text does not state it, so for text it is the
/// oldest version that has all of the module's features.
pub(super) fn version_of(module: &Module) -> u32 {
    if let Some(major) = module.dialect.as_ref().and_then(|dialect| dialect.major()) {
        return major;
    }
    let mut version = OLDEST;
    let attributes = module.attribute_sets.iter().flat_map(|set| set.iter());
    for attribute in attributes.filter(|attribute| matches!(attribute, Attribute::Word(..))) {
        attribute.visit(&mut |id| {
            let Id::Symbol(word) = id else { return };
            let known = ATTRIBUTE_WORDS.iter().find(|(known, _)| *known == module.text(word));
            version = version.max(known.map_or(OLDEST, |&(_, since)| since));
        });
    }
    let by_records =
        (version < FIRST_WITH_RECORDS && has_records(module)).then_some(FIRST_WITH_RECORDS);
    module.clang_versions().chain(by_records).fold(version, u32::max)
}

fn has_records(module: &Module) -> bool {
    let mut bodies = module.bodies();
    bodies.any(|(_, body)| body.insts().any(|inst| matches!(body[inst].op, Op::DebugRecord(_))))
}

/// Makes a module fit for LLVM `version`. `input_of` gives the input that a global came from.
pub(super) fn upgrade<'i>(
    module: &mut Module,
    version: u32,
    input_of: impl Fn(GlobalId) -> &'i super::Input,
) {
    debug_info::upgrade(module, version);
    constants::upgrade(module, version);
    attributes::upgrade(module, version);
    if version >= 22 {
        branch_protection::move_to_functions(module, |id| input_of(id).branch_protection);
    }
    if version >= 23 {
        attributes::add_target_memory(module, |id| input_of(id).version < 23);
    }
}
