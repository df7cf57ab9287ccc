//! SPIR-V wants a matrix's layout as a constant, but at `-O0` it goes through memory and a call.

use indexmap::IndexSet;
use kerf_ir::{
    BlockId, CallKind, CastOp, Editor, Flags, GlobalId, InstId, Module, Op, Operand, Type,
};
use rustc_hash::FxHashMap;

const CONVERSION: &str = "joint_matrix_layout_to_spv";
/// The conversion maps the layouts up to this one to themselves.
const LAST_LAYOUT: u64 = 3;

pub(super) fn fold(module: &mut Module) -> bool {
    let conversion =
        module.find_global(CONVERSION).filter(|&id| module.global(id).body().is_some());
    let Some(conversion) = conversion else { return false };
    let mut changed = false;
    for user in super::users_of(module, |id| id == conversion) {
        if module.global(user).body().is_some() {
            changed |= fold_in(&mut module.edit(user), conversion);
        }
    }
    if super::users_of(module, |id| id == conversion).is_empty() {
        module.retain_globals(|id| id != conversion);
        changed = true;
    }
    changed
}

fn fold_in(editor: &mut Editor<'_>, conversion: GlobalId) -> bool {
    let mut folder = Folder {
        slots: Slots::new(editor),
        conversion,
        loaded: FxHashMap::default(),
        bypassed: IndexSet::new(),
    };
    let (blocks, mut changed) = (Vec::from_iter(editor.blocks()), false);
    // The second round is for a call that stands before the block of its load.
    for &block in blocks.iter().chain(&blocks) {
        changed |= folder.fold_block(editor, block);
    }

    let mut slots = IndexSet::new();
    for load in folder.bypassed {
        if !editor.is_used(load) {
            slots.extend(folder.slots.of(editor.operands(load)[0]));
            editor.erase(load);
        }
    }
    for slot in slots {
        folder.slots.erase_if_unread(editor, slot);
    }
    changed
}

/// The stack slots of a function.
struct Slots {
    /// By each alloca and each cast of one: the alloca.
    allocas: FxHashMap<Operand, InstId>,
    /// By each alloca whose address is only cast, loaded from and stored to: those users.
    private: FxHashMap<InstId, Vec<InstId>>,
}

impl Slots {
    fn new(editor: &Editor<'_>) -> Self {
        let mut slots = Self { allocas: FxHashMap::default(), private: FxHashMap::default() };
        for alloca in editor.insts().filter(|&inst| matches!(editor[inst].op, Op::Alloca(..))) {
            let (mut pending, mut users, mut escapes) = (vec![alloca], Vec::new(), false);
            while let Some(pointer) = pending.pop() {
                slots.allocas.insert(pointer.into(), alloca);
                for user in editor.uses(pointer) {
                    users.push(user.inst);
                    match (editor[user.inst].op, user.index) {
                        (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), _) => {
                            pending.push(user.inst);
                        }
                        (Op::Load(..), _) | (Op::Store(..), 1) => {}
                        _ => escapes |= !calls(editor, user.inst, "llvm.lifetime."),
                    }
                }
            }
            slots.private.extend((!escapes).then_some((alloca, users)));
        }
        slots
    }

    fn of(&self, pointer: Operand) -> Option<InstId> {
        self.allocas.get(&pointer).copied()
    }

    fn erase_if_unread(&self, editor: &mut Editor<'_>, slot: InstId) {
        let Some(users) = self.private.get(&slot) else { return };
        let is_needed = |&inst: &InstId| {
            editor[inst].block().is_some()
                && (matches!(editor[inst].op, Op::Load(..))
                    || editor[inst].flags == Flags::VOLATILE)
        };
        if !users.iter().any(is_needed) {
            users.iter().rev().chain([&slot]).for_each(|&inst| editor.erase(inst));
        }
    }
}

fn calls(editor: &Editor<'_>, inst: InstId, prefix: &str) -> bool {
    let module = editor.module();
    module
        .direct_callee(editor, inst)
        .is_some_and(|callee| module.global_name(callee).starts_with(prefix))
}

/// The stores so far in a block whose values are surely still there.
#[derive(Default)]
struct Stores {
    to_private: FxHashMap<InstId, InstId>,
    to_escaped: FxHashMap<InstId, InstId>,
    /// Through a pointer that could lead anywhere but to a private slot.
    elsewhere: Option<InstId>,
}

impl Stores {
    fn forget_shared(&mut self) {
        // Clearing costs as much as the map ever held.
        (self.to_escaped, self.elsewhere) = Default::default();
    }
}

struct Folder {
    slots: Slots,
    conversion: GlobalId,
    /// What each load is known to give.
    loaded: FxHashMap<InstId, Operand>,
    /// The loads that lost a user.
    bypassed: IndexSet<InstId>,
}

impl Folder {
    fn fold_block(&mut self, editor: &mut Editor<'_>, block: BlockId) -> bool {
        let (mut stores, mut changed) = (Stores::default(), false);
        for inst in Vec::from_iter(editor.block_insts(block)) {
            match editor[inst].op {
                Op::Store(..) => self.note_store(&mut stores, inst, editor.operands(inst)[1]),
                Op::Load(_, None) if editor[inst].flags.is_empty() => {
                    self.loaded.extend(
                        self.stored_value(editor, &stores, inst).map(|value| (inst, value)),
                    );
                }
                Op::Call(CallKind::Call, _)
                    if editor.module().direct_callee(editor, inst) == Some(self.conversion) =>
                {
                    changed |= self.fold_call(editor, inst).is_some();
                }
                Op::Call(..) if calls(editor, inst, "llvm.dbg.") => {}
                Op::Call(..) if calls(editor, inst, "llvm.lifetime.") => {}
                Op::Call(..)
                | Op::Load(..)
                | Op::Fence(_)
                | Op::CmpXchg(..)
                | Op::AtomicRmw(..)
                | Op::VaArg => {
                    stores.forget_shared();
                }
                _ => {}
            }
        }
        changed
    }

    fn note_store(&self, stores: &mut Stores, store: InstId, pointer: Operand) {
        match self.slots.of(pointer) {
            Some(slot) if self.slots.private.contains_key(&slot) => {
                stores.to_private.insert(slot, store);
            }
            Some(slot) => {
                stores.to_escaped.insert(slot, store);
                stores.elsewhere = None;
            }
            None => {
                stores.forget_shared();
                stores.elsewhere = Some(store);
            }
        }
    }

    fn stored_value(&self, editor: &Editor<'_>, stores: &Stores, load: InstId) -> Option<Operand> {
        let pointer = editor.operands(load)[0];
        let store = match self.slots.of(pointer) {
            Some(slot) => *stores.to_private.get(&slot).or(stores.to_escaped.get(&slot))?,
            None => stores.elsewhere?,
        };
        let &[value, destination] = editor.operands(store) else { return None };
        (destination == pointer && editor.type_of(value) == editor[load].ty).then_some(value)
    }

    fn fold_call(&mut self, editor: &mut Editor<'_>, call: InstId) -> Option<()> {
        let &[argument] = editor.call(call)?.args else { return None };
        let load = argument.as_inst();
        let value = load.map_or(Some(argument), |load| self.loaded.get(&load).copied())?;
        let layout =
            editor.module().unsigned(value.as_const()?).filter(|&layout| layout <= LAST_LAYOUT)?;
        let ty = editor[call].ty;
        let Type::Int(_) = editor.module().ty(ty) else { return None };
        let constant = editor.module_mut().int(ty, layout as i64);
        editor.replace(call, constant);
        self.bypassed.extend(load);
        Some(())
    }
}
