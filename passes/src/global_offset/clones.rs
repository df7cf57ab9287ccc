//! Turning the copy of a function into one that takes the offset.

use indexmap::IndexMap;
use kerf_ir::{
    Align, AttrSetId, Attribute, BlockId, CastOp, Editor, GlobalId, InstId, Module, Op, Operand,
    Position, Predicate, SignatureId, Term, Type, TypeId,
};
use rustc_hash::FxHashMap;

use super::affected::Affected;
use super::effects::{drop_tail_marks, reading_arguments, refuse_musttail};
use super::target::{ALIGN, DIMENSIONS, Read, Readers, Target, offset_type};
use crate::PassError;

/// Where an AMDGPU kernel's parameters lie.
const CONSTANT_SPACE: u32 = 4;

pub(super) struct Rewriter<'a> {
    pub readers: &'a Readers,
    pub affected: &'a Affected,
    pub clones: &'a IndexMap<GlobalId, GlobalId>,
    /// By the signature of an indirect call: the function that picks its callee.
    pub dispatchers: FxHashMap<SignatureId, GlobalId>,
    /// By the signature of a call: that of the same call with the offset.
    extended: FxHashMap<SignatureId, SignatureId>,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        readers: &'a Readers,
        affected: &'a Affected,
        clones: &'a IndexMap<GlobalId, GlobalId>,
    ) -> Self {
        let (dispatchers, extended) = Default::default();
        Self { readers, affected, clones, dispatchers, extended }
    }

    /// `pointer_escapes` if the function does more with the offset pointer than load through it.
    pub fn rewrite(
        &mut self,
        module: &mut Module,
        original: GlobalId,
        clone: GlobalId,
        pointer_escapes: bool,
    ) -> Result<(), PassError> {
        let is_kernel = self.affected.is_kernel(original);
        if !is_kernel {
            let attributes = reading_arguments(module, module.global_attributes(clone));
            module.set_global_attributes(clone, attributes);
        }
        let editor = &mut module.edit(clone);
        let offset = if is_kernel {
            add_kernel_parameter(editor, self.readers.target)
        } else {
            editor.add_params([(self.readers.pointer, AttrSetId::EMPTY)])[0].into()
        };
        for (call, read) in self.readers.reads_in(editor) {
            match read {
                Read::Pointer => {
                    editor.replace_uses(call, offset);
                    editor.erase(call);
                }
                Read::Value => load_dimension(editor, call, offset),
            }
        }

        for inst in Vec::from_iter(editor.insts()) {
            let Some(call) = editor.call(inst) else { continue };
            let (module, ty) = (editor.module(), editor.module().signature(call.signature).ty);
            let callee = self.affected.called_by_name(module, call.callee);
            let is_dispatched =
                call.callee.as_const().is_none() && !self.affected.candidates(ty).is_empty();
            if let Some(callee) = callee.filter(|&callee| module.value_type(callee) != ty) {
                let reason = format!("it calls '{}' with another type", module.global_name(callee));
                return Err(PassError::in_function(module, original, reason));
            }
            // A kernel's offset lies in its own frame.
            if is_kernel && (callee.is_some() || is_dispatched || pointer_escapes) {
                drop_tail_marks(editor, [inst])?;
            }
            if let Some(callee) = callee {
                self.redirect(editor, inst, self.clones[&callee], &[offset]);
            } else {
                refuse_musttail(editor, inst)?;
                if is_dispatched {
                    self.dispatch(editor, inst, offset);
                }
            }
        }
        Ok(())
    }

    /// Makes a call go to `callee`, with more arguments: the offset pointer and perhaps others.
    pub fn redirect(
        &mut self,
        editor: &mut Editor<'_>,
        inst: InstId,
        callee: GlobalId,
        more: &[Operand],
    ) {
        let Some(call) = editor.call(inst) else { return };
        let (kind, old, end_of_args) = (call.kind, call.signature, 1 + call.args.len());
        let mut operands = editor.operands(inst).to_vec();
        operands[0] = editor.module_mut().address_of(callee).into();
        operands.splice(end_of_args..end_of_args, more.iter().copied());

        let types = Vec::from_iter(more.iter().map(|&value| editor.type_of(value)));
        let module = editor.module_mut();
        let signature = match more {
            [_] => *self.extended.entry(old).or_insert_with(|| extend(module, old, &types)),
            _ => extend(module, old, &types),
        };
        editor.rewrite(inst, Op::Call(kind, signature), operands);
    }
}

/// A signature with more parameters, through which memory is read.
pub(super) fn extend(module: &mut Module, old: SignatureId, more: &[TypeId]) -> SignatureId {
    let mut signature = module.signature(old).clone();
    let (result, params, variadic) = module.function_type(signature.ty);
    let params = [params, more].concat().into();
    signature.ty = module.intern_type(Type::Function { result, params, variadic });
    signature.function = reading_arguments(module, signature.function);
    module.intern_signature(signature)
}

/// Gives the offset pointer.
fn add_kernel_parameter(editor: &mut Editor<'_>, target: Target) -> Operand {
    let module = editor.module_mut();
    let ty = offset_type(module);
    let passing = module.intern(if target == Target::Nvptx { "byval" } else { "byref" });
    let passing = module.intern_attributes(vec![Attribute::Word(passing, [Term::Type(ty)].into())]);
    let param = editor.add_params([(TypeId::PTR, passing)])[0];
    if target == Target::Nvptx {
        return param.into();
    }
    // The rest of the code expects a pointer into the stack.
    let constant_pointer = editor.module_mut().intern_type(Type::Pointer(CONSTANT_SPACE));
    let mut cursor = editor.at(Position::Start(BlockId::ENTRY));
    let copy = cursor.alloca(ty, ALIGN, target.private_space()).into();
    let source = cursor.cast(CastOp::AddrSpaceCast, param, constant_pointer);
    cursor.memcpy((copy, ALIGN), (source, Align::ONE), DIMENSIONS * 4);
    copy
}

/// Replaces a call of the builtin. A dimension that does not exist gives 0.
fn load_dimension(editor: &mut Editor<'_>, call: InstId, offset: Operand) {
    if !editor.is_used(call) {
        return editor.erase(call);
    }
    let (dimension, ty) = (editor.operands(call)[1], editor[call].ty);
    let known = dimension.as_const().and_then(|constant| editor.module().unsigned(constant));
    let mut cursor = editor.at(Position::Before(call));
    let zero = cursor.int(ty, 0);
    if known.is_some_and(|index| index >= DIMENSIONS) {
        return editor.replace(call, zero);
    }
    let (first, count) = (cursor.int(TypeId::I32, 0), cursor.int(TypeId::I32, DIMENSIONS as i64));
    let exists = known.is_none().then(|| cursor.compare(Predicate::Ult, dimension, count));
    let index = exists.map_or(dimension, |exists| cursor.select(exists, dimension, first).into());
    let address = cursor.element_address(TypeId::I32, offset, [index]);
    let value = cursor.load(TypeId::I32, address, ALIGN);
    let value = cursor.cast(CastOp::ZExt, value, ty);
    let value = exists.map_or(value, |exists| cursor.select(exists, value, zero).into());
    editor.replace(call, value);
}
