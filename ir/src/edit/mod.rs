//! Changing the code of a function: inserting, replacing and erasing instructions and blocks.
//!
//! [`uses`] keeps the use lists, [`cursor`] and [`build`] are the builder, and [`mod@clone`] and
//! [`inline`] copy code.

mod blocks;
mod build;
mod canonical;
mod checks;
mod clone;
mod cursor;
mod debug_values;
pub(crate) mod inline;
mod new_inst;
mod params;
pub(crate) mod rewrite;
mod uses;

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::cursor::Cursor;
pub use self::new_inst::NewInst;
pub use self::uses::Use;
use self::uses::UseLists;
use crate::model::ids::Run;
use crate::{
    Attachment, AttrSetId, BlockId, Body, ConstantKind, Flags, GlobalId, Inst, InstId, Module, Op,
    Operand, Param, ParamId, Signature, Symbol, Type, TypeId,
};

/// Where an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Directly before this one.
    Before(InstId),
    /// Directly after this one.
    After(InstId),
    /// First in this block.
    Start(BlockId),
    /// Last in this block.
    End(BlockId),
}

/// Changes one function and knows the uses of its values. It reads as the function's [`Body`].
///
/// Making it takes time in proportion to the function, and each edit in proportion to what it touches.
/// The changes reach the module when it is dropped.
///
/// ```
/// use kerf_ir::{BlockId, Module};
///
/// let mut module = Module::parse("define i32 @f(i32 %x) { %same = add i32 %x, 0  ret i32 %same }")?;
/// let mut editor = module.edit(module.find_global("f").unwrap());
/// let sum = editor[BlockId::ENTRY].first().unwrap();
/// editor.replace(sum, editor.operands(sum)[0]);
/// drop(editor);
/// assert!(module.to_string().contains("{\n  ret i32 %x\n}"));
/// # Ok::<(), kerf_ir::ParseError>(())
/// ```
pub struct Editor<'m> {
    module: &'m mut Module,
    function: GlobalId,
    body: Body,
    uses: UseLists,
    names: FxHashSet<Symbol>,
    last_suffix: u32,
    /// The room in the pool of operands that each growing phi or switch may fill.
    reserved: FxHashMap<InstId, Run>,
}

/// Editing.
impl Module {
    /// Starts to edit a function. A declaration gets its parameters and an empty entry block.
    /// Panics if the global is no function, or has an editor already.
    #[track_caller]
    pub fn edit(&mut self, function: GlobalId) -> Editor<'_> {
        assert!(
            !self.open_edits.0.contains(&function),
            "@{} is being edited already, and the changes of a second editor would be lost",
            self.global_name(function)
        );
        let params = self
            .function_type(self.value_type(function))
            .1
            .iter()
            .map(|&ty| Param { ty, name: None });
        let mut empty = Body { params: params.collect(), ..Body::default() };
        empty.push_block(None, None);
        let slot =
            &mut self.global_mut(function).function_mut().expect("only a function has code").body;
        let body = slot.replace(Arc::new(empty.clone())).map_or(empty, Arc::unwrap_or_clone);
        let names = (body.params.iter().map(|param| param.name))
            .chain(body.blocks.iter().map(|block| block.name))
            .chain(body.insts().map(|inst| body[inst].name));
        let (names, uses) = (names.flatten().collect(), UseLists::new(&body));
        self.open_edits.0.push(function);
        let reserved = FxHashMap::default();
        Editor { module: self, function, body, uses, names, last_suffix: 0, reserved }
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.module.open_edits.0.retain(|&function| function != self.function);
        if self.module.contains(self.function)
            && let Some(function) = self.module.global_mut(self.function).function_mut()
        {
            function.body = Some(Arc::new(std::mem::take(&mut self.body)));
        }
    }
}

impl Deref for Editor<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl Editor<'_> {
    /// The module, in which the edited function looks empty for now.
    pub fn module(&self) -> &Module {
        self.module
    }

    /// The module, for making types, constants and globals.
    pub fn module_mut(&mut self) -> &mut Module {
        self.module
    }

    /// The function that is being edited.
    pub fn function(&self) -> GlobalId {
        self.function
    }

    /// The type of an operand.
    pub fn type_of(&self, operand: impl Into<Operand>) -> TypeId {
        self.module.type_of(&self.body, operand.into())
    }

    /// The uses of a value in this function, older instructions first. Mentions in metadata are no uses.
    pub fn uses(&self, value: impl Into<Operand>) -> Vec<Use> {
        let mut uses = self.uses.of(&self.body, self.own(value));
        uses.retain(|usage| self.body[usage.inst].block.is_some());
        uses
    }

    /// Whether [`Editor::uses`] has any, in constant time.
    pub fn is_used(&self, value: impl Into<Operand>) -> bool {
        self.uses.is_used(self.own(value))
    }

    /// Makes all uses of `old`, and its mentions in metadata operands, refer to `new`.
    pub fn replace_uses(&mut self, old: impl Into<Operand>, new: impl Into<Operand>) {
        let new = self.own(new);
        for Use { inst, index } in self.uses.of(&self.body, self.own(old)) {
            self.set_operand(inst, index, new);
        }
    }

    /// Changes one operand.
    pub fn set_operand(&mut self, inst: InstId, index: usize, new: impl Into<Operand>) {
        let (new, range) = (self.own(new), self.body[inst].operands.range());
        let old = std::mem::replace(&mut self.body.operands[range][index], new);
        self.uses.remove(&self.body, inst, old);
        self.uses.add(&self.body, Use { inst, index }, new);
    }

    /// Changes what an instruction does. It keeps its place, type, name, flags, attachments and uses.
    pub fn rewrite(&mut self, inst: InstId, op: Op, operands: impl IntoIterator<Item = Operand>) {
        self.check_op(op, self.body[inst].ty);
        self.drop_operands(inst);
        let operands = self.body.push_operands(operands);
        self.body.operands[operands.range()].iter().for_each(|&operand| _ = self.own(operand));
        let slot = &mut self.body.insts[inst.index()];
        (slot.op, slot.operands) = (op, operands);
        self.uses.add_all(&self.body, inst);
    }

    fn drop_operands(&mut self, inst: InstId) {
        for index in std::mem::take(&mut self.body.insts[inst.index()].operands).range() {
            self.uses.remove(&self.body, inst, self.body.operands[index]);
        }
    }

    /// Replaces the flags of an instruction.
    pub fn set_flags(&mut self, inst: InstId, flags: Flags) {
        inst.check(self.body.owner);
        self.body.insts[inst.index()].flags = flags;
    }

    /// Replaces the attachments of an instruction.
    pub fn set_attachments(
        &mut self,
        inst: InstId,
        attachments: impl IntoIterator<Item = Attachment>,
    ) {
        inst.check(self.body.owner);
        let run = Run::push(&mut self.body.attachments, attachments);
        Attachment::sort(&mut self.body.attachments[run.range()]);
        self.body.insts[inst.index()].attachments = run;
    }

    /// Names an instruction, parameter or block as [`NewInst::named`] does. An empty name is none.
    pub fn set_name(&mut self, value: impl Into<Operand>, name: impl AsRef<[u8]>) {
        let value = self.own(value);
        if let Some(old) = name_slot(&mut self.body, value).and_then(Option::take) {
            self.names.remove(&old);
        }
        let name = self.claim_name(name.as_ref());
        if let Some(slot) = name_slot(&mut self.body, value) {
            *slot = name;
        }
    }

    fn claim_name(&mut self, wanted: &[u8]) -> Option<Symbol> {
        let mut name = Some(self.module.intern(wanted)).filter(|&name| name != Symbol::EMPTY)?;
        while !self.names.insert(name) {
            self.last_suffix += 1;
            name = self.module.intern([wanted, self.last_suffix.to_string().as_bytes()].concat());
        }
        Some(name)
    }

    #[track_caller]
    fn place(&mut self, inst: InstId, position: Position) {
        let block_of = |anchor: InstId| {
            self.body[anchor]
                .block
                .expect("a position is next to an instruction that is not erased")
        };
        let (block, next) = match position {
            Position::Before(next) => (block_of(next), Some(next)),
            Position::After(previous) => (block_of(previous), self.body[previous].next),
            Position::Start(block) => (block, self.body[block].first),
            Position::End(block) => (block, None),
        };
        self.body.link(inst, block, next);
    }

    /// Adds an instruction. Panics on integer arithmetic with a floating-point result, and the reverse.
    #[track_caller]
    pub fn insert(&mut self, position: Position, new: NewInst) -> InstId {
        self.check_op(new.op, new.ty);
        new.operands.iter().for_each(|&operand| _ = self.own(operand));
        let operands = self.body.push_operands(new.operands);
        let inst = self.body.push_inst(Inst::new(new.op, new.flags, new.ty, operands));
        self.place(inst, position);
        self.uses.add_all(&self.body, inst);
        self.set_attachments(inst, new.attachments);
        if new.ty != TypeId::VOID {
            self.set_name(inst, new.name);
        }
        inst
    }

    /// Moves an instruction. A position next to itself leaves it where it is.
    #[track_caller]
    pub fn move_to(&mut self, inst: InstId, position: Position) {
        if !matches!(position, Position::Before(anchor) | Position::After(anchor) if anchor == inst)
        {
            self.body.unlink(inst);
            self.place(inst, position);
        }
    }

    /// Erases an instruction. What still uses or mentions its result gets `poison`.
    pub fn erase(&mut self, inst: InstId) {
        inst.check(self.body.owner);
        self.drop_operands(inst);
        self.body.unlink(inst);
        self.set_attachments(inst, []);
        self.set_name(inst, "");
        self.poison(inst.into());
    }

    /// Erases an instruction, whose users get `value`. If that has no name, it takes over the old one.
    /// Panics if `value` is the instruction itself.
    #[track_caller]
    pub fn replace(&mut self, inst: InstId, value: impl Into<Operand>) {
        let (value, name) = (value.into(), self.body[inst].name);
        assert!(value != inst.into(), "an instruction cannot be replaced with itself");
        self.replace_uses(inst, value);
        self.erase(inst);
        if let (Operand::Inst(new), Some(name)) = (value, name)
            && self.body[new].name.is_none()
        {
            self.body.insts[new.index()].name = Some(name);
            self.names.insert(name);
        }
    }

    fn poison(&mut self, value: Operand) {
        if !self.uses.of(&self.body, value).is_empty() {
            let poison = self.module.intern_constant(self.type_of(value), ConstantKind::Poison);
            self.replace_uses(value, poison);
        }
    }

    /// Adds an empty, unnamed block.
    pub fn add_block_after(&mut self, previous: BlockId) -> BlockId {
        self.body.push_block(Some(previous), None)
    }

    /// Moves `first` and all that follows it in its block to a new block, which comes next. The phis
    /// of its successors follow. The old block is left without a terminator.
    #[track_caller]
    pub fn split_block(&mut self, first: InstId) -> BlockId {
        let old = self.body[first].block.expect("an erased instruction splits no block");
        let new = self.add_block_after(old);
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.body[inst].next;
            self.move_to(inst, Position::End(new));
        }
        for Use { inst, index } in self.uses(old) {
            if self.body[inst].op == Op::Phi {
                self.set_operand(inst, index, new);
            }
        }
        new
    }

    /// The function's signature.
    pub fn signature(&self) -> &Signature {
        let function =
            self.module.global(self.function).function().expect("an editor is on a function");
        self.module.signature(function.signature)
    }

    fn set_params(&mut self, mut signature: Signature) {
        let (result, _, variadic) = self.module.function_type(signature.ty);
        let params = self.body.params.iter().map(|param| param.ty).collect();
        signature.ty = self.module.intern_type(Type::Function { result, params, variadic });
        let signature = self.module.intern_signature(signature);
        if let Some(function) = self.module.global_mut(self.function).function_mut() {
            function.signature = signature;
        }
    }

    /// Adds unnamed parameters at the end, also to the function's type. Calls are left as they are.
    pub fn add_params(
        &mut self,
        params: impl IntoIterator<Item = (TypeId, AttrSetId)>,
    ) -> Vec<ParamId> {
        let (first, mut signature) = (self.body.params.len(), self.signature().clone());
        for (ty, attributes) in params {
            signature.set_param(self.body.params.len(), attributes);
            self.body.params.push(Param { ty, name: None });
        }
        self.set_params(signature);
        self.body.params().skip(first).collect()
    }

    /// Keeps just these parameters, in this order, each at most once. What uses another gets `poison`.
    /// This is the one edit that changes ids, since a [`ParamId`] is a position.
    pub fn select_params(&mut self, kept: &[ParamId]) {
        let mut new_ids = vec![None; self.body.params.len()];
        for (position, old) in kept.iter().enumerate() {
            old.check(self.body.owner);
            new_ids[old.index()] = Some(ParamId::new(position));
        }
        for dropped in self.body.params().filter(|param| new_ids[param.index()].is_none()) {
            self.set_name(dropped, "");
            self.poison(dropped.into());
        }
        for operand in &mut self.body.operands {
            if let Operand::Param(id) = operand {
                *id = new_ids.get(id.index()).copied().flatten().unwrap_or(*id);
            }
        }
        self.body.params = kept.iter().map(|&param| self.body[param]).collect();
        self.uses = UseLists::new(&self.body);
        let old = self.signature();
        self.set_params(Signature {
            params: kept.iter().map(|param| old.param(param.index())).collect(),
            ..old.clone()
        });
    }
}

fn name_slot(body: &mut Body, value: Operand) -> Option<&mut Option<Symbol>> {
    match value {
        Operand::Inst(id) => Some(&mut body.insts[id.index()].name),
        Operand::Param(id) => Some(&mut body.params[id.index()].name),
        Operand::Block(id) => Some(&mut body.blocks[id.index()].name),
        _ => None,
    }
}
