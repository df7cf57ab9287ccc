//! Turns allocas that are only loaded and stored into values and phis.
//!
//! ```text
//! left:  store i32 1, ptr %x
//! right: store i32 2, ptr %x
//! join:  %v = load i32, ptr %x      becomes      %v = phi i32 [ 1, %left ], [ 2, %right ]
//! ```
//!
//! Phis go where the dominance of a store ends and the variable is still read. A walk down the
//! dominator tree then knows the value at each load. All blocks must be reachable.

use std::collections::{HashMap, HashSet};

use kerf_ir::flow::{Dominators, Frontiers, Predecessors};
use kerf_ir::{
    BlockId, ConstantKind, Editor, Flags, InstId, NewInst, Op, Operand, Position, TypeId, Use,
};

/// A promotable alloca.
struct Slot {
    ty: TypeId,
    /// The blocks that store to it, and those that load it before any store of their own.
    stored_in: HashSet<BlockId>,
    read_in: Vec<BlockId>,
    /// The debug records that make it the home of a variable.
    declarations: Vec<InstId>,
    /// What it holds at the walk's present place.
    value: Operand,
}

/// By alloca.
type Slots = HashMap<InstId, Slot>;
/// By block: each new phi, after its alloca.
type Phis = HashMap<BlockId, Vec<(InstId, InstId)>>;

/// Gives the number of allocas that it removed.
pub fn promote_allocas(editor: &mut Editor<'_>) -> usize {
    let allocas: Vec<_> =
        editor.block_insts(BlockId::ENTRY).filter(|&inst| is_promotable(editor, inst)).collect();
    let mut slots = find_accesses(editor, &allocas);
    let dominators = Dominators::new(editor);
    let phis = place_phis(editor, &dominators, &allocas, &slots);
    rename(editor, &dominators, &phis, &mut slots);
    for alloca in &allocas {
        let lifetime_markers: Vec<_> =
            editor.uses(*alloca).iter().map(|usage| usage.inst).collect();
        for &inst in lifetime_markers.iter().chain(&slots[alloca].declarations).chain([alloca]) {
            editor.erase(inst);
        }
    }
    allocas.len()
}

/// The type of an alloca's first load or store. Its own may be just bytes, as rustc writes it.
fn accessed_type(editor: &Editor<'_>, alloca: InstId) -> Option<TypeId> {
    let Op::Alloca(declared, _) = editor[alloca].op else { return None };
    let accessed = editor.uses(alloca).into_iter().find_map(|Use { inst, .. }| {
        access(editor, inst).map(|(_, stored)| editor.type_of(stored.unwrap_or(inst.into())))
    });
    accessed.or(Some(declared))
}

fn is_promotable(editor: &Editor<'_>, alloca: InstId) -> bool {
    let Some(ty) = accessed_type(editor, alloca) else { return false };
    let module = editor.module();
    let is_plain = |Use { inst, index }| match editor[inst].op {
        _ if editor[inst].flags.contains(Flags::VOLATILE) => false,
        Op::Load(_, None) => editor[inst].ty == ty,
        Op::Store(_, None) => index == 1 && editor.type_of(editor.operands(inst)[0]) == ty,
        op => module.direct_callee(editor, inst).is_some_and(|callee| {
            module.global_name(callee).starts_with("llvm.lifetime.") && !op.is_terminator()
        }),
    };
    let is_one = |count: &Operand| {
        count.as_const().and_then(|constant| module.unsigned(constant)) == Some(1)
    };
    editor[alloca].flags.is_empty()
        && editor.operands(alloca).iter().all(is_one)
        && editor.uses(alloca).into_iter().all(is_plain)
}

/// For a load or store: the instruction that gives its address, and the value if it stores one.
fn access(editor: &Editor<'_>, inst: InstId) -> Option<(InstId, Option<Operand>)> {
    match (editor[inst].op, editor.operands(inst)) {
        (Op::Load(..), [pointer]) => Some((pointer.as_inst()?, None)),
        (Op::Store(..), [value, pointer]) => Some((pointer.as_inst()?, Some(*value))),
        _ => None,
    }
}

fn find_accesses(editor: &mut Editor<'_>, allocas: &[InstId]) -> Slots {
    let mut slots = Slots::new();
    for &alloca in allocas {
        let ty = accessed_type(editor, alloca).expect("it is an alloca");
        let value = editor.module_mut().intern_constant(ty, ConstantKind::Undef).into();
        let (stored_in, read_in, declarations) = Default::default();
        slots.insert(alloca, Slot { ty, stored_in, read_in, declarations, value });
    }
    for block in editor.blocks() {
        for inst in editor.block_insts(block) {
            if let Some((pointer, stored)) = access(editor, inst)
                && let Some(slot) = slots.get_mut(&pointer)
            {
                if stored.is_some() {
                    slot.stored_in.insert(block);
                } else if !slot.stored_in.contains(&block) {
                    slot.read_in.push(block);
                }
            } else if let Some(record) = editor.module().variable_record(editor, inst)
                && record.is_declaration
                && editor.module().node(record.expression).fields.is_empty()
                && let Some(slot) =
                    record.value.and_then(|address| slots.get_mut(&address.as_inst()?))
            {
                slot.declarations.push(inst);
            }
        }
    }
    slots
}

fn place_phis(
    editor: &mut Editor<'_>,
    dominators: &Dominators,
    allocas: &[InstId],
    slots: &Slots,
) -> Phis {
    let (predecessors, frontiers) = (Predecessors::new(editor), Frontiers::new(editor, dominators));
    let mut phis = Phis::new();
    for &alloca in allocas {
        let slot = &slots[&alloca];
        let (mut live_into, mut pending) = (HashSet::new(), slot.read_in.clone());
        while let Some(block) = pending.pop() {
            if live_into.insert(block) {
                let before = predecessors.of(block).iter();
                pending.extend(before.filter(|predecessor| !slot.stored_in.contains(predecessor)));
            }
        }
        for block in frontiers.iterated(slot.stored_in.iter().copied()) {
            if live_into.contains(&block) {
                let phi = editor.insert(Position::Start(block), NewInst::new(Op::Phi, slot.ty, []));
                phis.entry(block).or_default().push((alloca, phi));
            }
        }
    }
    phis
}

fn rename(editor: &mut Editor<'_>, dominators: &Dominators, phis: &Phis, slots: &mut Slots) {
    let phis_of = |block| phis.get(&block).into_iter().flatten().copied();
    let mut incoming = HashMap::<InstId, Vec<Operand>>::new();
    // The values that a block has replaced, to be put back when the walk leaves what it dominates.
    let mut shadowed: Vec<(BlockId, InstId, Operand)> = Vec::new();
    for block in dominators.preorder() {
        while let Some((_, alloca, old)) =
            shadowed.pop_if(|(home, ..)| !dominators.dominates(*home, block))
        {
            slots.entry(alloca).and_modify(|slot| slot.value = old);
        }
        let mut assign =
            |editor: &mut Editor<'_>, slot: &mut Slot, alloca, value, next: Option<_>| {
                shadowed.push((block, alloca, std::mem::replace(&mut slot.value, value)));
                for (&declaration, next) in slot.declarations.iter().zip(next.iter().cycle()) {
                    editor.insert_debug_value(Position::Before(*next), declaration, value);
                }
            };
        let insts: Vec<_> = editor.block_insts(block).collect();
        let after_phis = insts.iter().copied().find(|&inst| can_follow_record(editor[inst].op));
        for (alloca, phi) in phis_of(block) {
            let slot = slots.get_mut(&alloca).expect("a phi is for a slot");
            assign(editor, slot, alloca, phi.into(), after_phis);
        }
        for inst in insts {
            let Some((alloca, stored)) = access(editor, inst) else { continue };
            let Some(slot) = slots.get_mut(&alloca) else { continue };
            if let Some(value) = stored {
                assign(editor, slot, alloca, value, Some(inst));
                editor.erase(inst);
            } else {
                editor.replace(inst, slot.value);
            }
        }
        for (alloca, phi) in editor.successors(block).flat_map(phis_of) {
            incoming.entry(phi).or_default().extend([slots[&alloca].value, block.into()]);
        }
    }
    for (phi, operands) in incoming {
        editor.rewrite(phi, Op::Phi, operands);
    }
}

/// Only phis may come before phis and exception pads.
fn can_follow_record(op: Op) -> bool {
    !matches!(op, Op::Phi | Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. })
}
