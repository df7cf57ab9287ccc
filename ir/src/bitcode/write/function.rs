//! Function blocks: all but the instructions themselves.

use rustc_hash::FxHashMap;

use super::{
    Abbreviation, EncodeError, Encoder, Encoding, NUMBER, Result, Value, Writer, instructions,
};
use crate::bitcode::codes::{block, inst, metadata, single};
use crate::model::uniqued::FxIndexSet;
use crate::{BlockId, Body, GlobalId, InstId, Op, Operand, Symbol, TypeId};

const SHORT_NAME: &[Encoding] = &[Encoding::Vbr(8), Encoding::Array, Encoding::Char6];
const ANY_NAME: &[Encoding] = &[Encoding::Vbr(8), Encoding::Array, Encoding::Fixed(8)];
pub(super) const NAME_ABBREVIATIONS: &[Abbreviation] = &[
    (single::VALUE_NAME, SHORT_NAME),
    (single::VALUE_NAME, ANY_NAME),
    (single::BLOCK_NAME, SHORT_NAME),
    (single::BLOCK_NAME, ANY_NAME),
];
pub(super) const ATTACHMENT_ABBREVIATIONS: &[Abbreviation] =
    &[(metadata::ATTACHMENT, &[NUMBER, NUMBER, NUMBER])];

/// The numbers within the function that is being written. Its buffers serve all functions in turn.
#[derive(Default)]
pub(super) struct Code {
    first_param: u64,
    insts: Vec<u64>,
    pub blocks: Vec<u64>,
    /// The number that the next result gets, from which operands give their distance.
    pub next_value: u64,
    pub alloca_space: Option<u32>,
    /// The function's own metadata: its values, and then its argument lists.
    wrapped: FxIndexSet<Operand>,
    lists: FxIndexSet<InstId>,
    /// The numbers in the functions whose blocks have their address taken.
    foreign_blocks: FxHashMap<GlobalId, Vec<u64>>,
}

fn number_blocks(body: &Body, numbers: &mut Vec<u64>) {
    numbers.resize(body.blocks.len(), 0);
    body.blocks().zip(0..).for_each(|(block, number)| numbers[block.index()] = number);
}

fn is_record(body: &Body, inst: InstId) -> bool {
    matches!(body[inst].op, Op::DebugRecord(_))
}

impl Encoder<'_> {
    pub(super) fn block_number(&mut self, function: GlobalId, block: BlockId) -> Result<u64> {
        let numbers = self.code.foreign_blocks.entry(function).or_insert_with(|| {
            let mut numbers = Vec::new();
            self.module
                .global(function)
                .body()
                .into_iter()
                .for_each(|it| number_blocks(it, &mut numbers));
            numbers
        });
        numbers
            .get(block.index())
            .copied()
            .ok_or_else(|| EncodeError::in_bitcode("the address of a removed block"))
    }

    /// The number of a value, or of metadata.
    #[inline]
    pub(super) fn number(&self, body: &Body, operand: Operand) -> Result<u64> {
        let tables = &self.metadata;
        let index = match operand {
            Operand::Inst(id) if body[id].block().is_some() => {
                return Ok(self.code.insts[id.index()]);
            }
            Operand::Param(id) => return Ok(self.code.first_param + id.index() as u64),
            Operand::Const(id) => return self.constant_number(Value::Const(id)),
            Operand::Node(id) => return Ok(tables.node_number(id)),
            Operand::String(text) => tables.strings.get_index_of(&text),
            Operand::Wrapper(id) => match body.operands(id) {
                &[value] if body[id].op == Op::AsMetadata => self.wrapped_index(value),
                _ => self
                    .code
                    .lists
                    .get_index_of(&id)
                    .map(|it| tables.len() + self.code.wrapped.len() + it),
            },
            _ => None,
        };
        index.map(|it| it as u64).ok_or_else(|| {
            EncodeError::in_bitcode("a block or an erased instruction in the place of a value")
        })
    }

    fn wrapped_index(&self, value: Operand) -> Option<usize> {
        match value {
            Operand::Const(id) => Some(
                self.metadata.strings.len()
                    + self.metadata.values.get_index_of(&self.surviving(id))?,
            ),
            _ => Some(self.metadata.len() + self.code.wrapped.get_index_of(&value)?),
        }
    }

    pub(super) fn function_block(
        &mut self,
        id: GlobalId,
        body: &Body,
        out: &mut Writer,
    ) -> Result<()> {
        let first_local = self.constants.len();
        self.local_constants = (first_local, body.params.len());
        self.code.first_param = (self.globals.len() + first_local) as u64;
        number_blocks(body, &mut self.code.blocks);
        body.insts().for_each(|inst| self.gather_locals(body, inst));
        self.code.next_value =
            (self.globals.len() + body.params.len() + self.constants.len()) as u64;
        self.code.insts.resize(body.insts.len(), 0);
        let results = body.insts().filter(|&it| body[it].ty != TypeId::VOID);
        results
            .zip(self.code.next_value..)
            .for_each(|(inst, number)| self.code.insts[inst.index()] = number);

        out.enter(block::FUNCTION, instructions::ABBREVIATIONS);
        out.record(inst::BLOCK_COUNT, &[body.blocks().count() as u64]);
        self.constants_block(first_local, out)?;
        self.local_metadata(body, out)?;
        self.code(body, out)?;
        self.names(body, out)?;
        self.attachments(id, body, out);
        out.end();

        self.constants.truncate(first_local);
        self.local_constants = (usize::MAX, 0);
        (self.code.wrapped, self.code.lists) = Default::default();
        Ok(())
    }

    #[inline]
    fn gather_locals(&mut self, body: &Body, inst: InstId) {
        let operands = body.operands(inst);
        if let (Op::Alloca(..), []) = (body[inst].op, operands) {
            self.add_constant(Value::Int(TypeId::I32, 1));
        }
        for &operand in operands {
            match operand {
                Operand::Const(id) => self.add_constant(Value::Const(id)),
                Operand::Wrapper(id) => {
                    self.code
                        .wrapped
                        .extend(body.operands(id).iter().filter(|it| it.as_const().is_none()));
                    self.code.lists.extend((body[id].op == Op::ArgList).then_some(id));
                }
                _ => {}
            }
        }
    }

    fn local_metadata(&mut self, body: &Body, out: &mut Writer) -> Result<()> {
        if self.code.wrapped.is_empty() && self.code.lists.is_empty() {
            return Ok(());
        }
        out.enter(block::METADATA, &[]);
        for index in 0..self.code.wrapped.len() {
            let value = self.code.wrapped[index];
            out.record(
                metadata::VALUE,
                &[self.ty(self.module.type_of(body, value)), self.number(body, value)?],
            );
        }
        for &list in &self.code.lists {
            let values = body
                .operands(list)
                .iter()
                .filter_map(|&it| self.wrapped_index(it))
                .map(|it| it as u64);
            out.record(metadata::ARG_LIST, &values.collect::<Vec<_>>());
        }
        out.end();
        Ok(())
    }

    fn code(&mut self, body: &Body, out: &mut Writer) -> Result<()> {
        let (mut records, mut last_location) = (Vec::new(), None);
        for id in body.insts() {
            if is_record(body, id) {
                records.push(id);
                continue;
            }
            self.instruction(body, id, out)?;
            self.code.next_value += u64::from(body[id].ty != TypeId::VOID);
            match body.attachments(id).iter().find(|it| self.inline_location(it)).map(|it| it.node)
            {
                None => {}
                Some(location) if last_location.replace(location) == Some(location) => {
                    out.record(inst::SAME_LOCATION, &[])
                }
                Some(location) => {
                    self.push_location(location).map(|()| self.emit(inst::LOCATION, out))?
                }
            }
            records.drain(..).try_for_each(|it| self.debug_record(body, it, out))?;
        }
        Ok(())
    }

    fn debug_record(&mut self, body: &Body, id: InstId, out: &mut Writer) -> Result<()> {
        let name =
            if let Op::DebugRecord(name) = body[id].op { self.module.text(name) } else { "" };
        let operands = body.operands(id);
        let Some(&(_, code, positions)) =
            inst::DEBUG_RECORDS.iter().find(|it| it.0 == name && it.2.len() == operands.len())
        else {
            return Err(EncodeError::in_bitcode(format_args!(
                "`#{name}`, which LLVM 22 does not know in this form,"
            )));
        };
        for &position in positions {
            self.slots.push(self.number(body, operands[position])?);
        }
        self.emit(code, out);
        Ok(())
    }

    fn names(&mut self, body: &Body, out: &mut Writer) -> Result<()> {
        let params = body.params().map(|it| (body[it].name, Operand::from(it)));
        let all = params
            .chain(body.insts().map(|it| (body[it].name, it.into())))
            .chain(body.blocks().map(|it| (body[it].name, it.into())));
        let mut named =
            all.filter_map(|(name, value): (Option<Symbol>, _)| Some((name?, value))).peekable();
        if named.peek().is_none() {
            return Ok(());
        }
        out.enter(block::VALUE_NAMES, NAME_ABBREVIATIONS);
        for (name, value) in named {
            let (code, number) = match value {
                Operand::Block(block) => (single::BLOCK_NAME, self.code.blocks[block.index()]),
                _ => (single::VALUE_NAME, self.number(body, value)?),
            };
            self.slots.push(number);
            self.push_text(name);
            self.emit(code, out);
        }
        out.end();
        Ok(())
    }

    fn attachments(&mut self, id: GlobalId, body: &Body, out: &mut Writer) {
        out.enter(block::ATTACHMENTS, ATTACHMENT_ABBREVIATIONS);
        self.module.global(id).attachments.iter().for_each(|it| self.push_attachment(it));
        if !self.slots.is_empty() {
            self.emit(metadata::ATTACHMENT, out);
        }
        for (inst, number) in body.insts().filter(|&it| !is_record(body, it)).zip(0..) {
            for attachment in body.attachments(inst) {
                if !self.inline_location(attachment) {
                    self.slots.extend(self.slots.is_empty().then_some(number));
                    self.push_attachment(attachment);
                }
            }
            if !self.slots.is_empty() {
                self.emit(metadata::ATTACHMENT, out);
            }
        }
        out.end();
    }
}
