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
mod content;
mod lists;
mod order;
mod symbols;
mod units;

use kerf_passes::spec_constants;

pub(crate) use self::lists::Lists;
pub(crate) use self::symbols::named_in_strings;
use crate::Image;

const SOURCE_FILENAME: &str = "image";

/// Comes before specialization constants are lowered. They are numbered in the order of the
/// functions, and the builtins that replace them have the names of structs in their own.
pub(crate) fn prepare_for_lowering(image: &mut Image<'_>) {
    if spec_constants::are_used(&image.module) {
        order::sort(&mut image.module, &mut image.entry_points);
        image.module.canonicalize_names(is_read_by_translator);
    }
}

/// The last step in making an image.
pub(crate) fn finish(image: &mut Image<'_>) {
    let (source, module) = (image.splitter.source(), &mut image.module);
    module.source_filename = Some(module.intern(SOURCE_FILENAME));
    order::sort(module, &mut image.entry_points);
    symbols::renumber(module, source, &image.entry_points);
    drop_source_offsets(module);
    atoms::renumber(module);
    lists::sort(module);
    units::settle(module, source, &image.entry_points);
    module.canonicalize_names(is_read_by_translator);
}

fn is_read_by_translator(struct_name: &str) -> bool {
    struct_name.starts_with("spirv.") || struct_name.starts_with("opencl.")
}

/// A function's `!srcloc` counts the bytes that the front end read before it, so any edit above
/// moves it. Only that front end can turn it back into a place.
fn drop_source_offsets(module: &mut kerf_ir::Module) {
    let Some(kind) = module.symbol("srcloc") else { return };
    for id in module.global_ids().to_vec() {
        if module.global(id).attachments.iter().any(|it| it.kind == kind) {
            module.global_mut(id).attachments.retain(|it| it.kind != kind);
        }
    }
}
