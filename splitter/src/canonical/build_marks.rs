//! What tells where an image was built, or in which run of the compiler.

use kerf_ir::{Attribute, Module};
use kerf_passes::sycl::{self, attribute};

/// Stands for every path of a source file outside debug info.
const SOURCE_NAME: &str = "image";

/// The keys under which DPC++ and stock clang name a function's source file.
pub(super) const MODULE_IDS: [&str; 2] = [attribute::MODULE_ID, "module-id"];

/// After the split, all that counts is whether a function has a module id.
pub(super) fn replace_paths(module: &mut Module) {
    let name = module.intern(SOURCE_NAME);
    module.source_filename = Some(name);
    for key in MODULE_IDS {
        let module_id = Attribute::String(module.intern(key), name);
        for id in module.global_ids().to_vec() {
            if sycl::has_attribute(module, id, key) {
                let others = module.without_attribute(module.global_attributes(id), key);
                let attributes = module.with_attribute(others, module_id.clone());
                module.set_global_attributes(id, attributes);
            }
        }
    }
}

/// The `!srcloc` of a function or call counts the bytes that the front end read before it, so any
/// edit above moves it. Only that front end can turn it back into a place.
pub(super) fn drop_source_offsets(module: &mut Module) {
    let Some(kind) = module.symbol("srcloc") else { return };
    for id in module.global_ids().to_vec() {
        if module.global(id).attachments.iter().any(|attachment| attachment.kind == kind) {
            module.global_mut(id).attachments.retain(|attachment| attachment.kind != kind);
        }
        let Some(body) = module.global(id).body() else { continue };
        let marked = Vec::from_iter(body.insts().filter(|&inst| {
            body.attachments(inst).iter().any(|attachment| attachment.kind == kind)
        }));
        if marked.is_empty() {
            continue;
        }
        let mut editor = module.edit(id);
        for inst in marked {
            let mut attachments = editor.attachments(inst).to_vec();
            attachments.retain(|attachment| attachment.kind != kind);
            editor.set_attachments(inst, attachments);
        }
    }
}
