//! Making the original functions read zeros.

use indexmap::IndexSet;
use kerf_ir::{
    BlockId, CastOp, ConstantKind, Editor, GlobalId, InstId, Module, Op, Operand, Position,
};
use rustc_hash::FxHashSet;

use super::effects::drop_tail_marks;
use super::target::{ALIGN, Read, Readers, offset_type};
use crate::PassError;

/// Gives the functions that do more with the offset pointer than load through it.
pub(super) fn read_zeros(
    module: &mut Module,
    readers: &Readers,
) -> Result<FxHashSet<GlobalId>, PassError> {
    let mut escapes = FxHashSet::default();
    for &function in &readers.callers {
        let mut editor = module.edit(function);
        let mut pointers = Vec::new();
        for (call, read) in readers.reads_in(&editor) {
            match read {
                Read::Pointer => pointers.push(call),
                Read::Value => replace_with_zero(&mut editor, call),
            }
        }
        let derived = derived_from(&editor, &pointers)?;
        let exact = exact_among(&editor, &derived, &pointers);
        for user in Vec::from_iter(exact.iter().flat_map(|&value| editor.uses(value))) {
            if matches!(editor[user.inst].op, Op::Load(..)) {
                replace_with_zero(&mut editor, user.inst);
            }
        }
        erase_unneeded(&mut editor, &exact);

        pointers.retain(|&call| editor[call].block().is_some());
        if !pointers.is_empty() {
            point_at_zeros(&mut editor, readers, &pointers)?;
            escapes.insert(function);
        }
    }
    Ok(escapes)
}

fn replace_with_zero(editor: &mut Editor<'_>, inst: InstId) {
    let ty = editor[inst].ty;
    let zero = editor.module_mut().intern_constant(ty, ConstantKind::Zero);
    editor.replace(inst, zero);
}

/// The pointers and all values that are computed from them.
fn derived_from(editor: &Editor<'_>, pointers: &[InstId]) -> Result<IndexSet<InstId>, PassError> {
    let mut derived: IndexSet<_> = pointers.iter().copied().collect();
    let mut next = 0;
    while let Some(&value) = derived.get_index(next) {
        next += 1;
        for user in editor.uses(value) {
            match editor[user.inst].op {
                Op::Ret => {
                    let reason = "it returns the pointer to the global offset";
                    return Err(PassError::in_function(editor.module(), editor.function(), reason));
                }
                Op::GetElementPtr(_)
                | Op::Cast(_)
                | Op::Phi
                | Op::Select
                | Op::Freeze
                | Op::InsertValue
                | Op::InsertElement => _ = derived.insert(user.inst),
                _ => {}
            }
        }
    }
    Ok(derived)
}

/// The derived values that always point into the offset.
fn exact_among(
    editor: &Editor<'_>,
    derived: &IndexSet<InstId>,
    pointers: &[InstId],
) -> IndexSet<InstId> {
    let is_related = |operand: &Operand| match *operand {
        Operand::Inst(inst) => derived.contains(&inst),
        Operand::Const(constant) => matches!(
            editor.module().constant(constant).kind,
            ConstantKind::Undef | ConstantKind::Poison
        ),
        Operand::Block(_) => true,
        _ => false,
    };
    let is_mixed = |&inst: &InstId| match (editor[inst].op, editor.operands(inst)) {
        (Op::GetElementPtr(_), [base, ..]) => !is_related(base),
        (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) | Op::Freeze, _) => false,
        (Op::Phi, sources) | (Op::Select, [_, sources @ ..]) => !sources.iter().all(is_related),
        _ => true,
    };
    let mut pending = Vec::from_iter(derived.iter().skip(pointers.len()).copied().filter(is_mixed));
    let mut mixed: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(inst) = pending.pop() {
        let users = editor.uses(inst).into_iter().map(|usage| usage.inst);
        pending.extend(users.filter(|user| derived.contains(user) && mixed.insert(*user)));
    }
    derived.iter().copied().filter(|inst| !mixed.contains(inst)).collect()
}

/// Erases those of `values` that only others of them use, even in a cycle.
fn erase_unneeded(editor: &mut Editor<'_>, values: &IndexSet<InstId>) {
    let has_other_user =
        |&inst: &InstId| editor.uses(inst).iter().any(|usage| !values.contains(&usage.inst));
    let mut pending: Vec<_> = values.iter().copied().filter(has_other_user).collect();
    let mut needed: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(inst) = pending.pop() {
        let sources = editor.operands(inst).iter().filter_map(|operand| operand.as_inst());
        pending.extend(sources.filter(|source| values.contains(source) && needed.insert(*source)));
    }
    values.iter().rev().filter(|inst| !needed.contains(inst)).for_each(|&inst| editor.erase(inst));
}

fn point_at_zeros(
    editor: &mut Editor<'_>,
    readers: &Readers,
    pointers: &[InstId],
) -> Result<(), PassError> {
    let ty = offset_type(editor.module_mut());
    let zeros = editor.module_mut().intern_constant(ty, ConstantKind::Zero);
    let mut cursor = editor.at(Position::Start(BlockId::ENTRY));
    let slot = cursor.alloca(ty, ALIGN, readers.target.private_space());
    cursor.store(zeros, slot, ALIGN);
    pointers.iter().for_each(|&call| editor.replace(call, slot));
    let calls = Vec::from_iter(editor.insts());
    drop_tail_marks(editor, calls)
}
