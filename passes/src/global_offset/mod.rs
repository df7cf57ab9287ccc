//! The global offset of a launch, which CUDA and HIP do not have.
//!
//! Code that reads the offset comes in two versions: the original sees zeros, and a clone gets a
//! pointer to the three values in one more parameter. The runtime picks a kernel by its name.

mod affected;
mod clones;
mod dispatch;
mod effects;
mod originals;
mod target;

use indexmap::IndexMap;
use kerf_ir::{GlobalId, Metadata, Module, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::affected::Affected;
use self::clones::Rewriter;
use self::target::{Readers, Target};
use crate::{PassError, sycl};

const SUFFIX: &[u8] = b"_with_offset";

/// Gives each NVPTX or AMDGPU function that reads the global offset, or calls one that does, a
/// clone `NAME_with_offset` that takes the offset. The originals then read zeros.
pub fn add_global_offset(module: &mut Module) -> Result<bool, PassError> {
    let Some(readers) = Readers::find(module)? else { return Ok(false) };
    let affected = Affected::find(module, &readers)?;
    let clones = add_clones(module, &affected)?;
    let escapes = originals::read_zeros(module, &readers)?;

    let mut rewriter = Rewriter::new(&readers, &affected, &clones);
    for (&original, &clone) in &clones {
        rewriter.rewrite(module, original, clone, escapes.contains(&original))?;
    }
    annotate(module, readers.target, &clones);
    readers.remove(module);
    Ok(true)
}

/// Makes NVPTX or AMDGPU code read zeros for the global offset, and adds no clones.
pub fn remove_global_offset(module: &mut Module) -> Result<bool, PassError> {
    let Some(readers) = Readers::find(module)? else { return Ok(false) };
    originals::read_zeros(module, &readers)?;
    readers.remove(module);
    Ok(true)
}

/// The function of which this one is the clone from [`add_global_offset`].
pub fn original_of_offset_clone(module: &Module, clone: GlobalId) -> Option<GlobalId> {
    Target::of(module)?;
    let name = module.bytes(module.global(clone).name()?);
    let original = module.find_global(name.strip_suffix(SUFFIX)?)?;
    let params = |id| module.function_type(module.value_type(id)).1;
    (params(clone).split_last()?.1 == params(original)).then_some(original)
}

/// Puts a plain copy after each affected function, and gives them in module order.
fn add_clones(
    module: &mut Module,
    affected: &Affected,
) -> Result<IndexMap<GlobalId, GlobalId>, PassError> {
    let mut clones = IndexMap::new();
    let mut places = FxHashMap::default();
    for (place, original) in module.global_ids().to_vec().into_iter().enumerate() {
        if !affected.contains(original) {
            continue;
        }
        let name =
            module.global(original).name().map(|symbol| [&module.bytes(symbol), SUFFIX].concat());
        let name = name.map(|name| module.intern(name));
        if let Some(taken) = name.and_then(|symbol| module.global_by_symbol(symbol)) {
            let reason =
                format!("the name of its clone, '{}', is taken", module.global_name(taken));
            return Err(PassError::in_function(module, original, reason));
        }
        let clone = module.clone_global(original, name);
        module.global_mut(clone).comdat = None;
        clones.insert(original, clone);
        places.insert(clone, place);
    }
    module.sort_globals_by_key(|place, id| places.get(&id).copied().unwrap_or(place));
    Ok(clones)
}

/// Lists the clones of annotated kernels as kernels too.
fn annotate(module: &mut Module, target: Target, clones: &IndexMap<GlobalId, GlobalId>) {
    let Some(mut list) = module.named_metadata(target.annotations()).map(<[_]>::to_vec) else {
        return;
    };
    let annotated: FxHashSet<_> = sycl::annotated_kernels(module, target.annotations()).collect();
    for (_, &clone) in clones.iter().rev().filter(|(original, _)| annotated.contains(original)) {
        let entry = [
            Metadata::Const(module.address_of(clone)),
            Metadata::String(module.intern("kernel")),
            Metadata::Const(module.int(TypeId::I32, 1)),
        ];
        list.push(module.tuple(entry));
    }
    module.set_named_metadata(target.annotations(), list);
}
