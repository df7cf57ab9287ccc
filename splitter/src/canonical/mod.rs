//! Making an image's bytes depend only on what it holds.
//!
//! A link leaves its mark on the order of things, on names that clashed, and on the lists to which
//! every input adds. Each file here takes out one such mark:
//!
//! ```text
//! @.str.7 = private constant ...            @.str = private constant ...
//! define internal void @f.3() ...           define spir_kernel void @k() ...
//! define spir_kernel void @k() ...    =>    define internal void @f() ...
//! !llvm.ident = !{!0, !0, !0}               !llvm.ident = !{!0}
//! ```

mod atoms;
mod build_marks;
mod content;
mod debug_types;
mod foreign;
mod inline_copies;
mod lists;
mod mentions;
mod order;
mod symbols;
mod units;

use kerf_ir::{GlobalId, Module};
use kerf_passes::spec_constants::{self, Description};

pub(crate) use self::debug_types::unify as unify_debug_types;
pub use self::foreign::canonical_form;
pub(crate) use self::lists::Lists;
pub(crate) use self::mentions::Words;
use crate::{Image, Pipeline};

/// What the properties need to know and a canonical image no longer shows.
#[derive(Clone, Debug)]
pub(crate) struct PlainFacts {
    /// The order of the plain image. Where functions disagree, the first or last gives the property.
    pub globals: Vec<GlobalId>,
    pub entry_points: Vec<GlobalId>,
    /// The id of a file-local constant has a prefix that each compilation draws anew.
    pub spec_constants: Option<Description>,
}

/// Comes before specialization constants are lowered. They are numbered in the order of the
/// functions, and the builtins that replace them have the names of structs in their own.
pub(crate) fn prepare_for_lowering(image: &mut Image<'_>) {
    image.plain = Some(PlainFacts {
        globals: image.module.global_ids().to_vec(),
        entry_points: image.entry_points.clone(),
        spec_constants: None,
    });
    if spec_constants::are_used(&image.module) {
        order::sort(&mut image.module, &mut image.entry_points);
        image.module.canonicalize_names(is_read_by_translator);
    }
}

/// The last step in making an image.
pub(crate) fn finish(image: &mut Image<'_>) {
    let (source, module) = (image.splitter.source(), &mut image.module);
    // In the other pipelines a later tool makes the properties, from the module.
    if let (Pipeline::PostLink, Some(plain)) = (image.splitter.options.pipeline, &mut image.plain) {
        plain.spec_constants = spec_constants::take_description(module);
    }
    remove_traces_of_link(module, source, &mut image.entry_points);
}

/// `module` is a selection from `source` whose lists and debug info are pruned.
fn remove_traces_of_link(module: &mut Module, source: &Module, entry_points: &mut [GlobalId]) {
    build_marks::replace_paths(module);
    order::sort(module, entry_points);
    symbols::renumber(module, source, entry_points);
    build_marks::drop_source_offsets(module);
    atoms::renumber(module);
    lists::sort(module);
    units::settle(module, source, entry_points);
    module.canonicalize_names(is_read_by_translator);
}

fn is_read_by_translator(struct_name: &str) -> bool {
    struct_name.starts_with("spirv.") || struct_name.starts_with("opencl.")
}
