//! The body of one function.
//!
//! A pointer has the pointee that comes with it: that of its variable, `getelementptr` or
//! parameter, else a byte. Each use that needs another pointee casts it.

mod arithmetic;
mod atomics;
mod attachments;
mod blocks;
mod calls;
mod casts;
mod composites;
mod loops;
mod memory;
mod operands;

use kerf_ir::{Body, ConstId, Flags, GlobalId, InstId, Module, Op, Operand, TypeId};
use rustc_hash::FxHashMap;

pub use self::arithmetic::{compare, integer_operation};
use self::attachments::Hints;
use self::blocks::Blocks;
pub use self::calls::Call;
pub use self::memory::check_writable;
use crate::binary::{Id, Section, Value, Writer};
use crate::debug::Positions;
use crate::refusal::{Result, refuse};
use crate::symbols::{Function, Translator};

/// The state of the translation of one body.
pub struct Code<'t, 'm> {
    pub translator: &'t mut Translator<'m>,
    pub module: &'m Module,
    pub body: &'m Body,
    pub function: Function,
    pub positions: Positions,
    params: Vec<Value>,
    /// By the index of an instruction.
    results: Vec<Option<Value>>,
    constants: FxHashMap<ConstId, Value>,
    /// The variable of each `alloca` of a fixed size.
    slots: FxHashMap<InstId, Value>,
    /// SPIR-V wants these first in the entry block.
    variables: Section,
    /// What comes next: the constant expressions, each computed once.
    prologue: Section,
    blocks: Blocks,
    /// What the metadata of the present instruction says.
    hints: Hints,
    forbids_fusion: bool,
}

/// Writes a function whose `head` is the `OpFunction` and its parameters.
pub fn write<'m>(
    translator: &mut Translator<'m>,
    global: GlobalId,
    function: Function,
    body: &'m Body,
    params: Vec<Value>,
    mut head: Section,
) -> Result {
    let mut code = Code {
        module: translator.module,
        blocks: Blocks::new(body, &mut translator.out),
        translator,
        body,
        function,
        positions: Positions::default(),
        params,
        results: Vec::new(),
        constants: FxHashMap::default(),
        slots: FxHashMap::default(),
        variables: Section::default(),
        prologue: Section::default(),
        hints: Hints::default(),
        forbids_fusion: false,
    };
    code.mark_definition(global)?;
    code.prologue.append(&mut code.translator.out.code);
    code.write_blocks()?;
    code.complete_debug_records()?;

    let Code { translator, mut variables, mut prologue, blocks, forbids_fusion, .. } = code;
    if forbids_fusion {
        translator.uses.forbid_fusion(function.id);
    }
    let out = &mut translator.out;
    head.push(spirv::Op::Label, blocks.entry_label());
    out.code.push(spirv::Op::FunctionEnd, ());
    for part in [&mut head, &mut variables, &mut prologue, &mut out.code] {
        out.sections.functions.append(part);
    }
    Ok(())
}

impl<'m> Code<'_, 'm> {
    pub fn out(&mut self) -> &mut Writer<'m> {
        &mut self.translator.out
    }

    /// Notes that this function needs a variable or another function.
    pub fn mention(&mut self, global: Id) {
        self.translator.uses.add(self.function.id, global);
    }

    /// Anything but a phi or a terminator.
    fn instruction(&mut self, id: InstId) -> Result {
        let (inst, operands) = (&self.body[id], self.body.operands(id));
        self.read_hints(id)?;
        let result = match inst.op {
            Op::DebugRecord(_) => return self.debug_record(id),
            Op::Alloca(ty, align) => Some(self.alloca(id, ty, align)?),
            Op::Load(align, None) => Some(self.load(id, align)?),
            Op::Store(align, None) => self.store(id, align).map(|()| None)?,
            Op::Load(..) | Op::Store(..) | Op::Fence(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                self.atomic(id)?
            }
            Op::Call(..) => self.call(id)?,
            op => Some(self.operation(op, inst.flags, inst.ty, operands)?),
        };
        self.decorate_result(id, result)?;
        if let Some(result) = result {
            self.define(id, result);
        }
        Ok(())
    }

    /// What an instruction or a constant expression computes from its operands alone.
    fn operation(
        &mut self,
        op: Op,
        flags: Flags,
        ty: TypeId,
        operands: &[Operand],
    ) -> Result<Value> {
        match (op, operands) {
            (Op::Binary(op), &[left, right]) => self.binary(op, flags, left, right),
            (Op::Compare(predicate), &[left, right]) => self.comparison(predicate, left, right),
            (Op::Cast(op), &[operand]) => self.cast(op, operand, ty),
            (Op::GetElementPtr(source), [base, indices @ ..]) => {
                self.translator.ty(ty)?;
                self.element_address(source, flags, *base, indices)
            }
            (Op::FNeg, &[operand]) => {
                let value = self.value(operand)?;
                Ok(self.out().op(spirv::Op::FNegate, value.ty, value))
            }
            (Op::Freeze, &[operand]) => self.freeze(operand),
            (Op::Select, &[condition, then, otherwise]) => self.select(condition, then, otherwise),
            (
                Op::ExtractElement
                | Op::InsertElement
                | Op::ShuffleVector
                | Op::ExtractValue
                | Op::InsertValue,
                _,
            ) => self.composite_operation(op, ty, operands),
            _ => refuse!("the instruction {}", op.keyword()),
        }
    }

    fn define(&mut self, inst: InstId, result: Value) {
        if self.results.len() <= inst.index() {
            self.results.resize(inst.index() + 1, None);
        }
        self.results[inst.index()] = Some(result);
    }
}
