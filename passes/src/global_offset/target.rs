//! How the code for each target reads the offset.

use kerf_ir::{Align, CallKind, Editor, GlobalId, InstId, Module, Op, Type, TypeId};

use crate::sycl::metadata;
use crate::{CallGraph, EdgeKind, PassError};

const BUILTIN: &str = "_Z27__spirv_BuiltInGlobalOffseti";

/// The offset is this many values of `i32`.
pub(super) const DIMENSIONS: u64 = 3;
pub(super) const ALIGN: Align = Align::new(4).unwrap();

pub(super) fn offset_type(module: &mut Module) -> TypeId {
    module.intern_type(Type::Array { len: DIMENSIONS, element: TypeId::I32 })
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Nvptx,
    Amdgpu,
}

impl Target {
    pub fn of(module: &Module) -> Option<Self> {
        let triple = module.text(module.triple?);
        let prefixes = [("nvptx", Self::Nvptx), ("amdgcn", Self::Amdgpu), ("amdgpu", Self::Amdgpu)];
        prefixes.into_iter().find(|entry| triple.starts_with(entry.0)).map(|entry| entry.1)
    }

    pub fn annotations(self) -> &'static str {
        match self {
            Self::Nvptx => metadata::NVVM_ANNOTATIONS,
            Self::Amdgpu => metadata::AMDGCN_ANNOTATIONS,
        }
    }

    /// The address space of the stack, to which the offset pointer leads.
    pub fn private_space(self) -> u32 {
        match self {
            Self::Nvptx => 0,
            Self::Amdgpu => 5,
        }
    }

    fn intrinsic(self) -> &'static str {
        match self {
            Self::Nvptx => "llvm.nvvm.implicit.offset",
            Self::Amdgpu => "llvm.amdgcn.implicit.offset",
        }
    }
}

/// What a call that reads the offset gives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Read {
    /// The intrinsic: a pointer to all three values.
    Pointer,
    /// The builtin: the value for the dimension in its argument.
    Value,
}

/// The declarations through which a module reads the offset.
pub(super) struct Readers {
    pub target: Target,
    /// The type of the offset pointer.
    pub pointer: TypeId,
    /// The functions that call one of them, in module order.
    pub callers: Vec<GlobalId>,
    /// Of the module before any change.
    pub graph: CallGraph,
    declarations: Vec<(GlobalId, Read)>,
}

impl Readers {
    /// `None` if the pass has nothing to do.
    pub fn find(module: &mut Module) -> Result<Option<Self>, PassError> {
        let Some(target) = Target::of(module) else { return Ok(None) };
        let declared = |(name, read)| {
            Some((module.find_global(name).filter(|&id| module.global(id).is_declaration())?, read))
        };
        let names = [(target.intrinsic(), Read::Pointer), (BUILTIN, Read::Value)];
        let declarations: Vec<_> = names.into_iter().filter_map(declared).collect();
        if declarations.is_empty() {
            return Ok(None);
        }
        let (pointer, graph) =
            (module.intern_type(Type::Pointer(target.private_space())), CallGraph::new(module));
        let mut readers = Self { target, pointer, callers: Vec::new(), graph, declarations };
        for &user in module.global_ids() {
            if readers.is_called_by(module, user)? {
                readers.callers.push(user);
            }
        }
        Ok(Some(readers).filter(|readers| !readers.callers.is_empty()))
    }

    /// Fails at any other use than a plain call of the right type.
    fn is_called_by(&self, module: &Module, user: GlobalId) -> Result<bool, PassError> {
        let mut is_called = false;
        for edge in self.graph.edges_from(user.into()) {
            let Some(&(reader, read)) =
                self.declarations.iter().find(|declared| edge.to == declared.0.into())
            else {
                continue;
            };
            if edge.kind != EdgeKind::Call || !self.has_plain_calls(module, user, reader, read) {
                let name = module.global_name(reader);
                let reason = format!("it uses '{name}' other than by a `call` of the usual type");
                return Err(PassError::in_global(module, user, reason));
            }
            is_called = true;
        }
        Ok(is_called)
    }

    fn has_plain_calls(
        &self,
        module: &Module,
        user: GlobalId,
        reader: GlobalId,
        read: Read,
    ) -> bool {
        let Some(body) = module.global(user).body() else { return false };
        body.insts().filter_map(|inst| Some((inst, body.call(inst)?))).all(|(inst, call)| {
            let ty = module.function_type(module.signature(call.signature).ty);
            let has_usual_type = match read {
                Read::Pointer => ty == (self.pointer, &[], false),
                Read::Value => matches!(ty, (TypeId::I32 | TypeId::I64, [TypeId::I32], false)),
            };
            let is_direct = module.direct_callee(body, inst).is_some();
            super::affected::named_callee(module, call.callee) != Some(reader)
                || (call.kind == CallKind::Call && is_direct && has_usual_type)
        })
    }

    /// The reads in a function, in order.
    pub fn reads_in(&self, editor: &Editor<'_>) -> Vec<(InstId, Read)> {
        let calls = editor.insts().filter(|&inst| matches!(editor[inst].op, Op::Call(..)));
        let read = |inst| {
            let callee = editor.module().direct_callee(editor, inst)?;
            Some((inst, self.declarations.iter().find(|declared| declared.0 == callee)?.1))
        };
        calls.filter_map(read).collect()
    }

    pub fn remove(self, module: &mut Module) {
        module.retain_globals(|id| self.declarations.iter().all(|declared| declared.0 != id));
    }
}
