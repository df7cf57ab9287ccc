//! Which functions need a clone.

use kerf_ir::{CallingConv, GlobalId, GlobalKind, Linkage, Module, Operand, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::target::Readers;
use crate::{Edge, EdgeKind, PassError, Vertex, sycl};

/// The functions that read the offset, or may call one that does.
pub(super) struct Affected {
    /// By each of them, and by each alias of one: the function.
    functions: FxHashMap<GlobalId, GlobalId>,
    /// By function type: those that a call through a pointer may reach.
    address_taken: FxHashMap<TypeId, Vec<GlobalId>>,
    kernels: FxHashSet<GlobalId>,
}

impl Affected {
    pub fn find(module: &Module, readers: &Readers) -> Result<Self, PassError> {
        let has_convention = |&id: &GlobalId| {
            matches!(
                sycl::convention(module, id),
                Some(CallingConv::PTX_KERNEL | CallingConv::AMDGPU_KERNEL)
            )
        };
        let kernels = (module.global_ids().iter().copied().filter(has_convention))
            .chain(sycl::annotated_kernels(module, readers.target.annotations()));
        let mut affected = Self {
            functions: FxHashMap::default(),
            address_taken: FxHashMap::default(),
            kernels: kernels.collect(),
        };

        // Each name comes with the function that it stands for.
        let mut pending = Vec::from_iter(readers.callers.iter().rev().map(|&id| (id, id)));
        let mut candidates = FxHashSet::default();
        let users = |vertex| {
            let edges = readers.graph.edges_to(vertex);
            edges.filter_map(|edge: Edge| Some((edge.from.as_global()?, edge.kind)))
        };
        while let Some((name, function)) = pending.pop() {
            if affected.functions.insert(name, function).is_some() {
                continue;
            }
            let (ty, is_kernel) = (module.value_type(function), affected.is_kernel(function));
            if module.function_type(ty).2 {
                let reason = "it is variadic, so its clone cannot take the global offset";
                return Err(PassError::in_function(module, function, reason));
            }
            for (user, kind) in users(name.into()) {
                match (kind, module.global(user)) {
                    (EdgeKind::Call, _) if is_kernel => {
                        let user = module.global_name(user);
                        let reason =
                            format!("this kernel reads the global offset, but '{user}' calls it");
                        return Err(PassError::in_function(module, function, reason));
                    }
                    (EdgeKind::Call, _) => pending.push((user, user)),
                    (_, user_global) if matches!(user_global.kind, GlobalKind::Alias(..)) => {
                        pending.push((user, function));
                    }
                    // Neither a label nor a list such as `@llvm.used` leads to a call.
                    (EdgeKind::BlockAddress, _) => {}
                    (_, list) if list.linkage == Linkage::Appending => {}
                    _ if !is_kernel && candidates.insert(function) => {
                        let of_type = affected.address_taken.entry(ty).or_default();
                        if of_type.is_empty() {
                            pending
                                .extend(users(Vertex::Signature(ty)).map(|(user, _)| (user, user)));
                        }
                        of_type.push(function);
                    }
                    _ => {}
                }
            }
        }
        Ok(affected)
    }

    pub fn contains(&self, id: GlobalId) -> bool {
        self.functions.get(&id) == Some(&id)
    }

    pub fn is_kernel(&self, id: GlobalId) -> bool {
        self.kernels.contains(&id)
    }

    /// The affected function that a callee operand names.
    pub fn called_by_name(&self, module: &Module, callee: Operand) -> Option<GlobalId> {
        self.functions.get(&named_callee(module, callee)?).copied()
    }

    /// The affected functions that a call of this type through a pointer may reach.
    pub fn candidates(&self, ty: TypeId) -> &[GlobalId] {
        self.address_taken.get(&ty).map_or(&[], Vec::as_slice)
    }
}

/// The global in a constant callee, which may be cast.
pub(super) fn named_callee(module: &Module, callee: Operand) -> Option<GlobalId> {
    let mut named = None;
    module.for_each_global_in(callee.as_const()?, |id| named = Some(id));
    named
}
