//! Function blocks: all but the instructions themselves.

use rustc_hash::FxHashMap;

use super::metadata_numbers::surviving;
use super::nodes::NodeRecord;
use super::uses::is_inline_location;
use super::{
    Abbreviation, EncodeError, Encoder, Encoding, NUMBER, Result, Value, Writer, instructions,
};
use crate::bitcode::codes::{block, inst, metadata, single};
use crate::model::uniqued::FxIndexSet;
use crate::{BlockId, Body, Global, GlobalId, InstId, Op, Operand, Symbol, TypeId};

const SHORT_NAME: &[Encoding] = &[Encoding::Vbr(8), Encoding::Array, Encoding::Char6];
const ANY_NAME: &[Encoding] = &[Encoding::Vbr(8), Encoding::Array, Encoding::Fixed(8)];
pub(super) const NAME_ABBREVIATIONS: &[Abbreviation] = &[
    (single::VALUE_NAME, SHORT_NAME),
    (single::VALUE_NAME, ANY_NAME),
    (single::BLOCK_NAME, SHORT_NAME),
    (single::BLOCK_NAME, ANY_NAME),
];
pub(super) const ATTACHMENT_ABBREVIATIONS: &[Abbreviation] =
    &[(metadata::ATTACHMENT, &[NUMBER; 3]), (metadata::ATTACHMENT, &[NUMBER; 5])];

/// The numbers within the function that is being written. Its buffers serve all functions in turn.
#[derive(Clone, Default)]
pub(super) struct Code {
    /// The instructions and debug records.
    order: Vec<InstId>,
    /// The instructions with more attachments than a location, and their positions without the records.
    attached: Vec<(InstId, u64)>,
    has_named_insts: bool,
    first_param: u64,
    first_result: u64,
    /// By instruction: its position among those with a result, unless it is erased.
    results: Vec<Option<u32>>,
    pub location: NodeRecord,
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
                .for_each(|body| number_blocks(body, &mut numbers));
            numbers
        });
        numbers
            .get(block.index())
            .copied()
            .ok_or_else(|| EncodeError::in_bitcode("the address of a removed block"))
    }

    /// The number of a value, or of metadata.
    #[inline(always)]
    pub(super) fn number(&self, body: &Body, operand: Operand) -> Result<u64> {
        match operand {
            Operand::Inst(id) if let Some(position) = self.code.results[id.index()] => {
                Ok(self.code.first_result + u64::from(position))
            }
            Operand::Param(id) => Ok(self.code.first_param + id.index() as u64),
            Operand::Const(id) => self.constant_number(Value::Const(id)),
            _ => self.metadata_number(body, operand),
        }
    }

    fn metadata_number(&self, body: &Body, operand: Operand) -> Result<u64> {
        let index = match operand {
            Operand::Node(id) => return Ok(self.metadata.of_node(id)),
            Operand::String(text) => self.metadata.strings.get(text).map(|index| index as usize),
            Operand::Wrapper(id) => match body.operands(id) {
                &[value] if body[id].op == Op::AsMetadata => self.wrapped_index(value),
                _ => (self.code.lists.get_index_of(&id))
                    .map(|index| self.metadata.len() + self.code.wrapped.len() + index),
            },
            _ => None,
        };
        index.map(|index| index as u64).ok_or_else(|| {
            EncodeError::in_bitcode("a block or an erased instruction in the place of a value")
        })
    }

    fn wrapped_index(&self, value: Operand) -> Option<usize> {
        match value {
            Operand::Const(id) => self.metadata.of_value(surviving(self.module, id)),
            _ => Some(self.metadata.len() + self.code.wrapped.get_index_of(&value)?),
        }
    }

    /// Values are numbered in this order: globals, the module's constants, parameters, the function's
    /// constants, results.
    pub(super) fn function_block(
        &mut self,
        id: GlobalId,
        global: &Global,
        body: &Body,
        out: &mut Writer,
    ) -> Result<()> {
        let outside = self.constants.extent();
        number_blocks(body, &mut self.code.blocks);
        self.gather_locals(body);
        let first_param = self.globals.len() + outside.records;
        self.code.first_param = first_param as u64;
        self.code.first_result =
            (self.globals.len() + body.params.len() + self.constants.extent().records) as u64;
        self.code.next_value = self.code.first_result;

        out.enter(block::FUNCTION, instructions::ABBREVIATIONS);
        out.record(inst::BLOCK_COUNT, &[body.blocks().count() as u64]);
        self.constants_block(outside.records, first_param + body.params.len(), out)?;
        self.local_metadata(body, out)?;
        self.code(body, out)?;
        if let Some(users) = self.block_users.get(&id) {
            let users = users.iter().map(|&user| self.global_number(user));
            out.record(inst::BLOCK_ADDRESS_USERS, &users.collect::<Result<Vec<_>>>()?);
        }
        self.names(body, out)?;
        self.attachments(global, body, out);
        out.end();

        self.constants.truncate(outside);
        (self.code.wrapped, self.code.lists) = Default::default();
        Ok(())
    }

    fn gather_locals(&mut self, body: &Body) {
        self.code.order.clear();
        self.code.results.clear();
        self.code.results.resize(body.insts.len(), None);
        self.code.has_named_insts = false;
        let mut results = 0;
        for block in body.blocks() {
            for id in body.block_insts(block) {
                self.code.order.push(id);
                self.code.results[id.index()] = Some(results);
                self.code.has_named_insts |= body[id].name.is_some();
                results += u32::from(body[id].ty != TypeId::VOID);
                self.gather_operands(body, id);
            }
        }
    }

    fn gather_operands(&mut self, body: &Body, inst: InstId) {
        let operands = body.operands(inst);
        if let (Op::Alloca(..), []) = (body[inst].op, operands) {
            self.add_constant(Value::Int(TypeId::I32, 1));
        }
        for &operand in operands {
            match operand {
                Operand::Const(id) => self.add_constant(Value::Const(id)),
                Operand::Wrapper(id) => {
                    self.code.wrapped.extend(
                        body.operands(id).iter().filter(|operand| operand.as_const().is_none()),
                    );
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
                .filter_map(|&operand| self.wrapped_index(operand))
                .map(|index| index as u64);
            out.record(metadata::ARG_LIST, &values.collect::<Vec<_>>());
        }
        out.end();
        Ok(())
    }

    /// In bitcode a debug record follows the instruction before which it stands.
    fn code(&mut self, body: &Body, out: &mut Writer) -> Result<()> {
        let (order, mut last_location) = (std::mem::take(&mut self.code.order), None);
        let groups =
            order.split_inclusive(|&inst| !is_record(body, inst)).filter_map(<[_]>::split_last);
        for ((&id, records), position) in groups.filter(|group| !is_record(body, *group.0)).zip(0..)
        {
            self.instruction(body, id, out)?;
            self.code.next_value += u64::from(body[id].ty != TypeId::VOID);
            let attachments = body.attachments(id);
            let location =
                attachments.iter().find(|attachment| is_inline_location(self.module, attachment));
            if attachments.len() > usize::from(location.is_some()) {
                self.code.attached.push((id, position));
            }
            match location.map(|attachment| attachment.node) {
                None => {}
                Some(location) if last_location.replace(location) == Some(location) => {
                    out.record(inst::SAME_LOCATION, &[])
                }
                Some(location) => self.location_record(location, out)?,
            }
            records.iter().try_for_each(|&record| self.debug_record(body, record, out))?;
        }
        self.code.order = order;
        Ok(())
    }

    fn debug_record(&mut self, body: &Body, id: InstId, out: &mut Writer) -> Result<()> {
        let name =
            if let Op::DebugRecord(name) = body[id].op { self.module.text(name) } else { "" };
        let operands = body.operands(id);
        let Some(&(_, code, positions)) = inst::DEBUG_RECORDS
            .iter()
            .find(|entry| entry.0 == name && entry.2.len() == operands.len())
        else {
            return Err(EncodeError::in_bitcode(format_args!(
                "`#{name}`, which LLVM 23 does not know in this form,"
            )));
        };
        for &position in positions {
            self.slots.push(self.number(body, operands[position])?);
        }
        self.emit(code, out);
        Ok(())
    }

    fn names(&mut self, body: &Body, out: &mut Writer) -> Result<()> {
        let params = body.params().map(|param| (body[param].name, Operand::from(param)));
        let insts = self.code.has_named_insts.then(|| body.insts()).into_iter().flatten();
        let all = params
            .chain(insts.map(|inst| (body[inst].name, inst.into())))
            .chain(body.blocks().map(|block| (body[block].name, block.into())));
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

    fn attachments(&mut self, global: &Global, body: &Body, out: &mut Writer) {
        out.enter(block::ATTACHMENTS, ATTACHMENT_ABBREVIATIONS);
        global.attachments.iter().for_each(|attachment| self.push_attachment(attachment));
        if !self.slots.is_empty() {
            self.emit(metadata::ATTACHMENT, out);
        }
        for index in 0..self.code.attached.len() {
            let (inst, position) = self.code.attached[index];
            self.slots.push(position);
            for attachment in body.attachments(inst) {
                if !is_inline_location(self.module, attachment) {
                    self.push_attachment(attachment);
                }
            }
            if self.slots.len() > 1 {
                self.emit(metadata::ATTACHMENT, out);
            }
            self.slots.clear();
        }
        self.code.attached.clear();
        out.end();
    }
}
