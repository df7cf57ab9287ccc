//! Function blocks: all but the instructions themselves.

use std::sync::Arc;

use super::metadata::Item;
use super::{Block, BlockInfo, Entry, Reader, Record, Result, Slots, Value, fail, known, lookup};
use crate::bitcode::codes::{block, inst, single};
use crate::model::ids::Run;
use crate::model::strings::sym;
use crate::{
    Attachment, BlockId, Body, Flags, GlobalId, Inst, InstId, Metadata, NodeId, Op, Operand, Param,
    ParamId, Symbol, TypeId,
};

/// The function that is being read. Its buffers serve all functions in turn.
#[derive(Default)]
pub(super) struct Code {
    pub body: Body,
    /// The operands of the instruction that is being read.
    pub staged: Vec<Operand>,
    /// The operand bundles for the next call.
    pub bundles: Vec<Operand>,
    pub alloca_space: Option<u32>,
    /// Uses before their definition. The n-th stands as the n-th parameter after the real ones.
    forward: Vec<(u64, TypeId)>,
    /// The instructions without debug records, as attachments count them.
    insts: Vec<InstId>,
    open_block: Option<BlockId>,
    location: Option<NodeId>,
    record_names: [Option<Symbol>; inst::DEBUG_RECORDS.len()],
}

/// A function whose block is still to be read.
pub(super) struct Unread<'s> {
    pub id: GlobalId,
    pub ty: TypeId,
    pub block: Block<'s>,
}

/// What a function's block holds.
pub(super) struct Definition {
    pub body: Body,
    pub attachments: Vec<Attachment>,
}

impl<'s> Reader<'s> {
    pub(super) fn define(&mut self, id: GlobalId, Definition { body, attachments }: Definition) {
        let global = self.module.global_mut(id);
        global.attachments.extend(attachments);
        Attachment::sort(&mut global.attachments);
        if let Some(function) = global.function_mut() {
            function.body = Some(Arc::new(body));
        }
    }

    /// It touches no global, so that a [fork](super::parallel) needs none.
    pub(super) fn function_block(
        &mut self,
        function: &Unread<'s>,
        info: &BlockInfo,
    ) -> Result<Definition> {
        let (values, items) = (self.values.len(), self.metadata.items.len());
        let (mut block, mut attachments) = (function.block.clone(), Vec::new());
        self.metadata.enter_function();
        for &ty in self.module.function_type(function.ty).1 {
            self.values
                .push(Value { operand: ParamId::new(self.code.body.params.len()).into(), ty });
            self.code.body.params.push(Param { ty, name: None });
        }
        let mut record = Record { slots: Vec::with_capacity(64), ..Record::default() };
        loop {
            match block.next(info, &mut record)? {
                Entry::Record => self
                    .function_record(record.code, Slots(&record.slots))
                    .map_err(|error| error.at(block.place(Some(record.code))))?,
                Entry::Block(inner) => match inner.id {
                    block::CONSTANTS => self.constants_block(inner, info)?,
                    block::METADATA => self.local_metadata_block(inner, info)?,
                    block::VALUE_NAMES => inner.for_each(info, |entry, _| {
                        self.value_name(entry.code, Slots(&entry.slots))
                    })?,
                    block::ATTACHMENTS => inner.for_each(info, |entry, _| {
                        self.attachment_record(&entry.slots, &mut attachments)
                    })?,
                    block::USE_LISTS => {}
                    _ => return Err(inner.unknown()),
                },
                Entry::End => break,
            }
        }
        let body = self.finish_body().map_err(|error| error.at(block.place(None)))?;
        self.values.truncate(values);
        self.metadata.items.truncate(items);
        Ok(Definition { body, attachments })
    }

    fn finish_body(&mut self) -> Result<Body> {
        let code = &mut self.code;
        if code.open_block.is_some() || code.body.blocks.is_empty() || !code.bundles.is_empty() {
            return fail("the function ends in the middle of a block");
        }
        let mut body = code.body.clone();
        for operand in &mut body.operands {
            match *operand {
                Operand::Param(id)
                    if let Some(index) = id.index().checked_sub(body.params.len()) =>
                {
                    let (number, ty) = code.forward[index];
                    *operand = with_type(lookup(&self.values, "value", number)?, ty)?;
                }
                Operand::Block(id) if id.index() >= body.blocks.len() => {
                    return known(None, "block", id.index() as u64);
                }
                _ => {}
            }
        }
        code.body.clear();
        code.forward.clear();
        code.insts.clear();
        code.location = None;
        Ok(body)
    }

    fn function_record(&mut self, code: u32, mut slots: Slots<'_>) -> Result<()> {
        match code {
            inst::BLOCK_COUNT | inst::BLOCK_ADDRESS_USERS => return Ok(()),
            inst::LOCATION | inst::SAME_LOCATION => return self.location(slots.0),
            inst::BUNDLE => self.bundle(&mut slots)?,
            _ if code > inst::BLOCK_ADDRESS_USERS => self.debug_record(code, &mut slots)?,
            _ => {
                let (op, flags, ty) = self.instruction(code, &mut slots)?;
                self.place(op, flags, ty);
            }
        }
        slots.finish()
    }

    fn staged_inst(&mut self, op: Op, flags: Flags, ty: TypeId) -> InstId {
        let operands = self.code.body.push_operands(self.code.staged.iter().copied());
        self.code.staged.clear();
        self.code.body.push_inst(Inst::new(op, flags, ty, operands))
    }

    fn place(&mut self, op: Op, flags: Flags, ty: TypeId) {
        let id = self.staged_inst(op, flags, ty);
        let Code { body, open_block, insts, .. } = &mut self.code;
        let block = open_block.unwrap_or_else(|| {
            body.push_block(body.blocks.len().checked_sub(1).map(BlockId::new), None)
        });
        body.link(id, block, None);
        insts.push(id);
        *open_block = Some(block).filter(|_| !op.is_terminator());
        if ty != TypeId::VOID {
            self.values.push(Value { operand: id.into(), ty });
        }
    }

    fn last_inst(&self) -> Result<InstId> {
        self.code
            .insts
            .last()
            .map_or_else(|| fail("no instruction comes before this record"), |&inst| Ok(inst))
    }

    /// No slots mean the location of the last record.
    fn location(&mut self, slots: &[u64]) -> Result<()> {
        if let [line, column, scope, rest @ ..] = slots {
            let mut record = [0, *line, *column, scope.wrapping_sub(1), 0, 0, 0, 0];
            record[4..].iter_mut().zip(rest).for_each(|(slot, given)| *slot = *given);
            Slots(rest.get(4..).unwrap_or_default()).finish()?;
            self.code.location = Some(self.spelled_location(&record)?);
        }
        let inst = self.last_inst()?;
        let location = self.code.location.map(|node| Attachment { kind: sym::DBG, node });
        self.code.body.insts[inst.index()].attachments =
            Run::push(&mut self.code.body.attachments, location);
        Ok(())
    }

    fn attachment_record(
        &mut self,
        slots: &[u64],
        of_function: &mut Vec<Attachment>,
    ) -> Result<()> {
        let (true, [number, pairs @ ..]) = (slots.len() % 2 == 1, slots) else {
            return self.attachments(slots, of_function);
        };
        let inst = lookup(&self.code.insts, "instruction", *number)?;
        let mut pool = std::mem::take(&mut self.code.body.attachments);
        let start = pool.len();
        pool.extend(
            self.code.body[inst]
                .attachments
                .range()
                .next()
                .map(|index| pool[index])
                .filter(|attachment| attachment.kind == sym::DBG),
        );
        self.attachments(pairs, &mut pool)?;
        Attachment::sort(&mut pool[start..]);
        self.code.body.insts[inst.index()].attachments = Run::tail(&pool, start);
        self.code.body.attachments = pool;
        Ok(())
    }

    fn value_name(&mut self, code: u32, mut slots: Slots<'_>) -> Result<()> {
        let (number, name) = (slots.next()?, self.text(slots.rest()));
        let body = &mut self.code.body;
        let slot = match (code, self.values.get(number as usize).map(|value| value.operand)) {
            (single::BLOCK_NAME, _) => {
                body.blocks.get_mut(number as usize).map(|block| &mut block.name)
            }
            (single::VALUE_NAME, Some(Operand::Inst(id))) => Some(&mut body.insts[id.index()].name),
            (single::VALUE_NAME, Some(Operand::Param(id))) => {
                Some(&mut body.params[id.index()].name)
            }
            _ => None,
        };
        *known(slot, "local value", number)? = Some(name).filter(|&name| name != Symbol::EMPTY);
        Ok(())
    }

    /// The number of a value that is given by its distance from the next one.
    pub(super) fn absolute(&self, distance: u64) -> u64 {
        (self.values.len() as u32).wrapping_sub(distance as u32).into()
    }

    /// The value with this number, which may come later.
    pub(super) fn value(&mut self, number: u64, ty: TypeId) -> Result<Operand> {
        if ty == TypeId::METADATA {
            return self.metadata_operand(number);
        }
        if let Some(&value) = self.values.get(number as usize) {
            return with_type(value, ty);
        }
        self.code.forward.push((number, ty));
        Ok(ParamId::new(self.code.body.params.len() + self.code.forward.len() - 1).into())
    }

    /// A value by its distance, and then its type if it comes later.
    #[inline(always)]
    pub(super) fn typed_value(&mut self, slots: &mut Slots<'_>) -> Result<Value> {
        let number = self.absolute(slots.next()?);
        if let Some(&value) = self.values.get(number as usize) {
            return Ok(value);
        }
        self.later_value(number, slots.next()?)
    }

    #[cold]
    fn later_value(&mut self, number: u64, ty: u64) -> Result<Value> {
        let ty = self.ty(ty)?;
        Ok(Value { operand: self.value(number, ty)?, ty })
    }

    fn wrap(&mut self, op: Op, values: impl IntoIterator<Item = Operand>) -> Operand {
        let operands = self.code.body.push_operands(values);
        Operand::Wrapper(self.code.body.push_inst(Inst::new(
            op,
            Flags::empty(),
            TypeId::METADATA,
            operands,
        )))
    }

    fn wrapped_value(&mut self, number: u64) -> Result<Operand> {
        match self.metadata.item(number)? {
            Item::Plain(Metadata::Const(id)) => Ok(id.into()),
            Item::Local(value, ty) if ty != TypeId::METADATA => self.value(value, ty),
            _ => fail("metadata stands where a value should"),
        }
    }

    pub(super) fn metadata_operand(&mut self, number: u64) -> Result<Operand> {
        Ok(match self.metadata.item(number)? {
            Item::Plain(Metadata::Node(id)) => Operand::Node(id),
            Item::Plain(Metadata::String(text)) => Operand::String(text),
            Item::ArgList(run) => {
                let values = run
                    .range()
                    .map(|index| self.wrapped_value(self.metadata.arguments[index]))
                    .collect::<Result<Vec<_>>>()?;
                self.wrap(Op::ArgList, values)
            }
            _ => self.wrapped_value(number).map(|value| self.wrap(Op::AsMetadata, [value]))?,
        })
    }

    fn bundle(&mut self, slots: &mut Slots<'_>) -> Result<()> {
        self.code.bundles.push(Operand::Bundle(lookup(
            &self.bundle_tags,
            "bundle tag",
            slots.next()?,
        )?));
        while let Some(&first) = slots.0.first() {
            let input = match first {
                inst::BUNDLED_METADATA => {
                    self.metadata_operand(self.absolute(slots.take(2)?[1]))?
                }
                _ => self.typed_value(slots)?.operand,
            };
            self.code.bundles.push(input);
        }
        Ok(())
    }

    /// A debug record follows the instruction before which it stands.
    fn debug_record(&mut self, code: u32, slots: &mut Slots<'_>) -> Result<()> {
        let is_simple = code == inst::SIMPLE_DEBUG_VALUE;
        let Some((kind, &(name, _, positions))) =
            inst::DEBUG_RECORDS.iter().enumerate().find(|entry| entry.1.1 == code || is_simple)
        else {
            return fail("the record is of an unknown kind");
        };
        self.code.staged.resize(positions.len(), Operand::Index(0));
        for &position in positions {
            self.code.staged[position] = match position {
                0 if is_simple => self
                    .typed_value(slots)
                    .map(|value| self.wrap(Op::AsMetadata, [value.operand]))?,
                _ => self.metadata_operand(slots.next()?)?,
            };
        }
        let name =
            *self.code.record_names[kind].get_or_insert_with(|| self.module.strings.intern(name));
        let next = self.last_inst()?;
        let record = self.staged_inst(Op::DebugRecord(name), Flags::empty(), TypeId::VOID);
        let block = self.code.body[next].block().unwrap_or(BlockId::ENTRY);
        self.code.body.link(record, block, Some(next));
        Ok(())
    }
}

fn with_type(value: Value, ty: TypeId) -> Result<Operand> {
    if value.ty == ty {
        Ok(value.operand)
    } else {
        fail("a value does not have the type with which it is used")
    }
}
