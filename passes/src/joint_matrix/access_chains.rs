//! `OpAccessChain` applies its indices to the pointee, which therefore has to be the matrix itself.

use std::iter::{repeat_n, successors};

use kerf_ir::{
    BlockId, CallKind, CastOp, Editor, InstId, MAX_NESTING, Module, Op, Operand, Position, Type,
    TypeId,
};
use rustc_hash::{FxHashMap, FxHashSet};

const ACCESS_CHAIN: &str = "_Z19__spirv_AccessChain";
const MATRIX: &str = "spirv.CooperativeMatrixKHR";

/// The operand of a call that is its first argument.
const POINTER: usize = 1;

pub(super) fn unwrap(module: &mut Module) -> bool {
    let builtins: FxHashSet<_> = (module.globals())
        .filter(|&(id, global)| {
            global.is_declaration() && module.global_name(id).starts_with(ACCESS_CHAIN)
        })
        .map(|(id, _)| id)
        .collect();
    if builtins.is_empty() {
        return false;
    }
    let mut changed = false;
    for user in super::users_of(module, |id| builtins.contains(&id)) {
        let Some(body) = module.global(user).body() else { continue };
        let is_chain = |&inst: &InstId| {
            body.call(inst).is_some_and(|call| call.kind == CallKind::Call && !call.args.is_empty())
                && module.direct_callee(body, inst).is_some_and(|callee| builtins.contains(&callee))
        };
        let calls = body.insts().filter(is_chain).collect();
        changed |= unwrap_in(&mut module.edit(user), calls);
    }
    changed
}

fn unwrap_in(editor: &mut Editor<'_>, mut calls: Vec<InstId>) -> bool {
    let mut changed = false;
    // Backwards, since a call may be the last user of an earlier one.
    for &call in calls.iter().rev() {
        changed |= simplify_result(editor, call);
    }
    calls.retain(|&call| editor[call].block().is_some());

    let mut origins = Origins::default();
    let origins = Vec::from_iter(calls.iter().map(|&call| origins.of_argument(editor, call)));
    if let Some(end_of_allocas) = end_of_opening_allocas(editor) {
        for root in origins.iter().filter_map(|origin| origin.root) {
            changed |= unwrap_storage(editor, root, end_of_allocas);
        }
    }
    for (call, origin) in calls.into_iter().zip(origins) {
        changed |= origin.nearest_gep.is_some_and(|gep| enter_wrapper(editor, call, gep));
    }
    changed
}

/// Removes the zero GEPs that lead into a one-member element type, and a call without users.
fn simplify_result(editor: &mut Editor<'_>, call: InstId) -> bool {
    let is_zero_gep = |editor: &Editor<'_>, inst: InstId| {
        let is_zero =
            |operand: &Operand| operand.as_const().map(|id| editor.module().constant(id).is_zero());
        matches!(editor[inst].op, Op::GetElementPtr(_))
            && editor[inst].ty == editor[call].ty
            && editor.operands(inst)[1..].iter().all(|index| is_zero(index) == Some(true))
    };
    let mut changed = false;
    while let [only] = editor.uses(call)[..]
        && is_zero_gep(editor, only.inst)
    {
        editor.replace_uses(only.inst, call);
        editor.erase(only.inst);
        changed = true;
    }
    if !editor.is_used(call) {
        editor.erase(call);
        changed = true;
    }
    changed
}

/// Where a pointer comes from.
#[derive(Clone, Copy, Default)]
struct Origin {
    root: Option<InstId>,
    nearest_gep: Option<InstId>,
}

/// Remembers the origin of each pointer on the way, since many calls can share one long chain.
#[derive(Default)]
struct Origins(FxHashMap<InstId, Origin>);

impl Origins {
    fn of_argument(&mut self, editor: &Editor<'_>, call: InstId) -> Origin {
        let (mut way, mut origin) = (Vec::new(), Origin::default());
        let mut pointer = editor.operands(call)[POINTER];
        while let Operand::Inst(inst) = pointer {
            // In a cycle this finds the empty origin that was put there below.
            if let Some(&known) = self.0.get(&inst) {
                origin = known;
                break;
            }
            let Some(source) = source_of(editor, inst) else {
                origin.root = Some(inst);
                break;
            };
            self.0.insert(inst, Origin::default());
            way.push(inst);
            pointer = source;
        }
        for inst in way.into_iter().rev() {
            if matches!(editor[inst].op, Op::GetElementPtr(_)) {
                origin.nearest_gep = Some(inst);
            }
            self.0.insert(inst, origin);
        }
        origin
    }
}

/// The pointer from which an instruction derives its result.
fn source_of(editor: &Editor<'_>, inst: InstId) -> Option<Operand> {
    if let Op::GetElementPtr(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) =
        editor[inst].op
    {
        return editor.operands(inst).first().copied();
    }
    let (module, call) = (editor.module(), editor.call(inst)?);
    let callee = module.direct_callee(editor, inst).and_then(|id| module.global(id).function());
    let position = [call.signature]
        .into_iter()
        .chain(callee.map(|signature| signature.signature))
        .find_map(|signature| {
            let mut params = module.signature(signature).params.iter();
            params.position(|&set| module.word_attribute(set, "returned").is_some())
        })?;
    call.args.get(position).copied()
}

/// The matrix in a wrapper, and how many structs are around it.
fn wrapped_matrix(module: &Module, wrapper: TypeId) -> Option<(TypeId, usize)> {
    let only_member = |&ty: &TypeId| match module.resolved_type(ty) {
        Type::Struct { fields, .. } if fields.len() == 1 => Some(fields[0]),
        _ => None,
    };
    let levels = successors(only_member(&wrapper), only_member).take(MAX_NESTING);
    let is_matrix =
        |ty| matches!(module.ty(ty), Type::Target { name, .. } if module.text(*name) == MATRIX);
    levels.zip(1..).find(|&(ty, _)| is_matrix(ty))
}

/// `ty` with the matrix in the place of a wrapper, which may be within arrays.
fn without_wrapper(module: &mut Module, ty: TypeId) -> Option<TypeId> {
    let Type::Array { len, element } = *module.ty(ty) else {
        return wrapped_matrix(module, ty).map(|wrapped| wrapped.0);
    };
    let element = without_wrapper(module, element)?;
    Some(module.intern_type(Type::Array { len, element }))
}

/// The first instruction that follows the allocas with which the function starts.
fn end_of_opening_allocas(editor: &Editor<'_>) -> Option<InstId> {
    let is_alloca = |&inst: &InstId| matches!(editor[inst].op, Op::Alloca(..));
    let opening = (editor.block_insts(BlockId::ENTRY))
        .take_while(|inst| is_alloca(inst) || matches!(editor[*inst].op, Op::DebugRecord(_)));
    opening
        .filter(is_alloca)
        .last()
        .map_or(editor[BlockId::ENTRY].first(), |last| editor[last].next())
}

fn unwrap_storage(editor: &mut Editor<'_>, root: InstId, end_of_allocas: InstId) -> bool {
    let Op::Alloca(old, align) = editor[root].op else { return false };
    let Some(new) = without_wrapper(editor.module_mut(), old) else { return false };
    let count = editor.operands(root).first().copied();
    editor.rewrite(root, Op::Alloca(new, align), count);
    if count.is_none_or(|count| count.as_const().is_some()) {
        editor.move_to(root, Position::Before(end_of_allocas));
    }
    true
}

/// If `gep` selects a wrapper, gives the call a pointer to the matrix in it.
fn enter_wrapper(editor: &mut Editor<'_>, call: InstId, gep: InstId) -> bool {
    let Some(selected) = selected_type(editor, gep) else { return false };
    let Some((_, depth)) = wrapped_matrix(editor.module(), selected) else { return false };
    let pointer = editor.operands(call)[POINTER];
    let mut cursor = editor.at(Position::Before(call));
    let (first, member) = (cursor.int(TypeId::I64, 0), cursor.int(TypeId::I32, 0));
    let indices = [first].into_iter().chain(repeat_n(member, depth));
    let matrix = cursor.element_address(selected, pointer, indices);
    editor.set_operand(call, POINTER, matrix);
    true
}

fn selected_type(editor: &Editor<'_>, gep: InstId) -> Option<TypeId> {
    let (module, indexed) = (editor.module(), editor[gep].op.named_type()?);
    editor.operands(gep).iter().skip(2).try_fold(indexed, |ty, index| {
        // Only an array can have an index that is no constant, and any does for it.
        module.member_type(
            ty,
            index.as_const().and_then(|constant| module.unsigned(constant)).unwrap_or(0),
        )
    })
}
