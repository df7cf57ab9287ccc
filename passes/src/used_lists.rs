//! Reading, rewriting and removing `@llvm.used`, `@llvm.compiler.used` and lists like them.
//!
//! The front end lists things there to get them past the optimiser. They are removed before a
//! split, or every image would have to hold them with all that they name.

use kerf_ir::{
    CallingConv, ConstId, ConstantKind, Global, GlobalId, GlobalKind, Linkage, Module, Type,
    TypeId, Variable,
};
use rustc_hash::FxHashSet;

use crate::order::printed_order;
use crate::sycl::{self, attribute};

pub const LLVM_USED: &str = "llvm.used";
pub const LLVM_COMPILER_USED: &str = "llvm.compiler.used";

/// A kernel in `@llvm.used` is also used by device code, though only the host may use a kernel.
#[derive(Clone, Debug, thiserror::Error)]
#[error("Unexpected usage of SYCL kernel '{kernel}' by '{user}'")]
#[non_exhaustive]
pub struct KernelInUse {
    /// The name of the kernel.
    pub kernel: String,
    /// The name of the function or variable that uses it.
    pub user: String,
}

/// Removes `@llvm.used` and the function declarations that only it mentions, and tells whether the
/// module changed.
pub fn remove_llvm_used(module: &mut Module) -> Result<bool, KernelInUse> {
    let Some(list) = find_list(module, LLVM_USED) else { return Ok(false) };
    let kernels: FxHashSet<_> = (entries(module, list).iter())
        .filter_map(|&entry| module.constant(entry).as_global())
        .filter(|&id| sycl::convention(module, id) == Some(CallingConv::SPIR_KERNEL))
        .collect();
    let mut unused = FxHashSet::default();
    module.for_each_mention(list, |id| {
        let global = module.global(id);
        unused.extend((global.function().is_some() && global.is_declaration()).then_some(id));
    });

    let mut misuse = None;
    for_each_use_outside(module, list, |user, used| {
        unused.remove(&used);
        if kernels.contains(&used) {
            misuse.get_or_insert((used, user));
        }
    });
    if let Some((kernel, user)) = misuse {
        let [kernel, user] = [kernel, user].map(|id| module.global_name(id).to_owned());
        return Err(KernelInUse { kernel, user });
    }
    module.retain_globals(|id| id != list && !unused.contains(&id));
    Ok(true)
}

/// Takes the device globals of a SPIR module out of `@llvm.compiler.used`, removes those that
/// nothing else uses, and tells whether the module changed.
pub fn release_device_globals(module: &mut Module) -> bool {
    let list = find_list(module, LLVM_COMPILER_USED).filter(|_| sycl::targets_spir(module));
    let Some(list) = list else { return false };

    let mut unused = FxHashSet::default();
    let mut remainder = entries(module, list).to_vec();
    remainder.retain(|&entry| {
        let mut stays = true;
        module.for_each_global_in(entry, |id| {
            if sycl::has_attribute(module, id, attribute::DEVICE_GLOBAL_SIZE) {
                unused.insert(id);
                stays = false;
            }
        });
        stays
    });
    for_each_use_outside(module, list, |_, used| _ = unused.remove(&used));
    module.retain_globals(|id| id != list && !unused.contains(&id));
    add_list(module, LLVM_COMPILER_USED, remainder);
    true
}

/// The list with this name, unless something uses it, which would make it an ordinary variable.
fn find_list(module: &Module, name: &str) -> Option<GlobalId> {
    let list = module.find_global(name)?;
    let mut is_used = false;
    for_each_use_outside(module, list, |_, used| is_used |= used == list);
    (!is_used).then_some(list)
}

/// The globals in `@llvm.used` and `@llvm.compiler.used`.
pub fn marked_used(module: &Module) -> FxHashSet<GlobalId> {
    members(module, LLVM_USED).chain(members(module, LLVM_COMPILER_USED)).collect()
}

/// The globals in the list with this name.
pub(crate) fn members(module: &Module, name: &str) -> impl Iterator<Item = GlobalId> {
    let entries = module.find_global(name).map_or(&[][..], |list| entries(module, list));
    entries.iter().filter_map(|&entry| subject(module, entry))
}

/// The elements of a list's array.
pub fn entries(module: &Module, list: GlobalId) -> &[ConstId] {
    let initializer = module.global(list).variable().and_then(|variable| variable.initializer);
    let is_array = matches!(module.ty(module.value_type(list)), Type::Array { .. });
    initializer.filter(|_| is_array).map_or(&[], |array| module.constant(array).operands())
}

/// The global that an entry is about. An annotation is a struct that starts with it.
pub fn subject(module: &Module, mut entry: ConstId) -> Option<GlobalId> {
    loop {
        let constant = module.constant(entry);
        match constant.as_global() {
            Some(id) => return Some(id),
            None => entry = *constant.operands().first()?,
        }
    }
}

/// Gives a list these entries, or removes it if there are none.
pub fn set(module: &mut Module, list: GlobalId, entries: Vec<ConstId>) {
    let Some((ty, initializer)) = array_of(module, entries) else {
        return module.retain_globals(|id| id != list);
    };
    if let Some(variable) = module.global_mut(list).variable_mut() {
        (variable.ty, variable.initializer) = (ty, Some(initializer));
    }
}

/// The type and value of an array of these entries, unless there are none.
fn array_of(module: &mut Module, entries: Vec<ConstId>) -> Option<(TypeId, ConstId)> {
    let element = module.constant(*entries.first()?).ty;
    let ty = module.intern_type(Type::Array { len: entries.len() as u64, element });
    Some((ty, module.intern_constant(ty, ConstantKind::Aggregate(entries.into()))))
}

fn add_list(module: &mut Module, name: &str, entries: Vec<ConstId>) {
    let Some((ty, initializer)) = array_of(module, entries) else { return };
    let variable = GlobalKind::Variable(Variable::new(ty, Some(initializer)));
    let mut list = Global::new(Some(module.intern(name)), variable);
    list.linkage = Linkage::Appending;
    list.section = Some(module.intern("llvm.metadata"));
    module.add_global(list);
}

/// Calls `visit` with the user and the used global of each mention that `list` does not make.
fn for_each_use_outside(
    module: &Module,
    list: GlobalId,
    mut visit: impl FnMut(GlobalId, GlobalId),
) {
    for user in printed_order(module).into_iter().filter(|&id| id != list) {
        module.for_each_mention(user, |used| visit(user, used));
    }
}
