//! The canonical form of an image that another tool wrote.

use std::sync::Arc;

use kerf_ir::{GlobalId, Module, NodeId, Operand, SharedModule};
use kerf_passes::metadata_lists::Annotations;
use kerf_passes::sycl::Kernels;
use kerf_passes::{DebugInfoPruner, spec_constants};

use super::{Lists, remove_traces_of_link, unify_debug_types};

/// How the names of the lists start whose meaning is known.
const KNOWN_LISTS: [&str; 4] = ["llvm.", "opencl.", "spirv.", "sycl_"];

/// A finished image without the traces of its link, to be hashed for a cache.
///
/// Images with equal forms compile to code that serves with the property file of either. All code
/// and variables stay, as do linkage, external names and the numbers of specialization constants.
pub fn canonical_form(mut module: Module) -> Module {
    unify_debug_types(&mut module);
    let source = SharedModule::new(module);
    let mut image = source.select(source.global_ids().iter().copied());
    let kernels = Kernels::new(&source);
    let is_entry_point =
        |&id: &_| kernels.contains(id) || !source.global(id).linkage.is_discardable();
    let mut entry_points = Vec::from_iter(source.bodies().map(|(id, _)| id).filter(is_entry_point));

    // Only the property file needs the symbolic ids, some of which each compilation draws anew.
    spec_constants::take_description(&mut image);
    let unknown_lists = unknown_lists(&image);
    Annotations::new(&source).prune(&mut image);
    Lists::new(&source).prune(&mut image);
    DebugInfoPruner::new(&source).with_all_unused(&source).prune_image(&mut image, &entry_points);
    for (function, _) in source.bodies() {
        drop_value_names(&mut image, function, &kernels);
    }
    remove_traces_of_link(&mut image, &source, &mut entry_points);
    for (name, entries) in unknown_lists {
        image.set_named_metadata(&name, entries);
    }
    image
}

/// A newer tool may write a list in which order and repeats have a meaning.
fn unknown_lists(image: &Module) -> Vec<(String, Arc<[NodeId]>)> {
    let mut lists = super::lists::all_lists(image);
    lists.retain(|(name, _)| {
        !(KNOWN_LISTS.iter().any(|start| name.starts_with(start))
            || Annotations::LISTS.contains(&name.as_str()))
    });
    lists
}

/// A kernel's parameters keep their names, for which the host can ask.
fn drop_value_names(image: &mut Module, function: GlobalId, kernels: &Kernels) {
    let Some(body) = image.global(function).body() else { return };
    let params = body.params().filter(|&id| body[id].name.is_some() && !kernels.contains(function));
    let blocks = body.blocks().filter(|&id| body[id].name.is_some());
    let insts = body.insts().filter(|&id| body[id].name.is_some());
    let named = Vec::from_iter(
        params
            .map(Operand::Param)
            .chain(blocks.map(Operand::Block))
            .chain(insts.map(Operand::Inst)),
    );
    if !named.is_empty() {
        let mut editor = image.edit(function);
        named.into_iter().for_each(|value| editor.set_name(value, ""));
    }
}
