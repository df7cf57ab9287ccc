//! Metadata blocks. Records refer to later ones, so a block is first numbered and then lowered.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::locations::{Key, Locations};
use super::{Bits, Block, BlockInfo, Reader, Record, Result, Slots, fail, known};
use crate::bitcode::Place;
use crate::bitcode::codes::metadata as code;
use crate::model::debug_info::{DW_OP_CONSTS, EXPRESSION, LOCATION};
use crate::model::ids::Run;
use crate::model::node_table::{Head, NodeList};
use crate::{Attachment, Metadata, NamedMetadata, NodeId, Symbol, TypeId};

/// What a metadata number stands for.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Plain(Metadata),
    /// A value of the present function, by its number.
    Local(u64, TypeId),
    /// A run of [`Tables::arguments`].
    ArgList(Run),
}

#[derive(Default)]
pub(super) struct Tables {
    /// The items start with these, which forks share.
    shared_items: Arc<Vec<Item>>,
    /// The rest of them. [`Tables::item`] finds one by its number.
    pub items: Vec<Item>,
    pub arguments: Vec<u64>,
    /// How many nodes have an id. They are lowered in that order.
    pub node_count: usize,
    /// The id of the next node to be lowered.
    next_lowered: usize,
    /// In a fork, only its own.
    pub nodes: NodeList,
    /// The `n` of each `!DIExpression(DW_OP_consts, n)`.
    pub signed_constants: FxHashMap<NodeId, i64>,
    locations: Locations,
    kinds: FxHashMap<u64, Symbol>,
    /// Its buffers serve all functions in turn.
    local_records: Records,
}

/// The records of a block that are still to be lowered.
#[derive(Default)]
pub(super) struct Records {
    heads: Vec<(u32, Run, Place)>,
    slots: Vec<u64>,
}

impl Tables {
    pub fn enter_function(&mut self) {
        self.locations.enter_function(self.node_count);
    }

    pub fn share_items(&mut self) {
        self.shared_items = Arc::new(std::mem::take(&mut self.items));
    }

    pub fn item(&self, number: u64) -> Result<Item> {
        let item = match (number as usize).checked_sub(self.shared_items.len()) {
            Some(own) => self.items.get(own),
            None => self.shared_items.get(number as usize),
        };
        known(item.copied(), "metadata", number)
    }

    /// What another thread needs to read function blocks, once the items are shared.
    pub fn fork(&self) -> Self {
        Self {
            shared_items: Arc::clone(&self.shared_items),
            arguments: self.arguments.clone(),
            node_count: self.node_count,
            next_lowered: self.node_count,
            signed_constants: self.signed_constants.clone(),
            locations: Locations::with_log(),
            kinds: self.kinds.clone(),
            ..Self::default()
        }
    }

    /// Gives ids to the nodes of a fork, and takes those out that are here already.
    pub fn number_nodes_of(&mut self, fork: &mut Self) -> Vec<NodeId> {
        let first = fork.node_count - fork.nodes.heads.len();
        let mut log = fork.locations.take_log().into_iter().peekable();
        let mut ids = Vec::with_capacity(fork.nodes.heads.len());
        fork.nodes.heads.retain(|_| {
            let (old, new) = (NodeId::new(first + ids.len()), NodeId::new(self.node_count));
            let id = log
                .next_if(|addition| addition.id == old)
                .map_or(new, |addition| self.locations.replay(addition, new));
            ids.push(id);
            self.node_count += usize::from(id == new);
            id == new
        });
        self.next_lowered = self.node_count;
        ids
    }
}

impl<'s> Reader<'s> {
    pub(super) fn attachment_kind(&mut self, mut slots: Slots<'_>) -> Result<()> {
        let (number, name) = (slots.next()?, self.text(slots.rest()));
        self.metadata.kinds.insert(number, name);
        Arc::make_mut(&mut self.module.kind_ranks).insert(name, number);
        Ok(())
    }

    /// By its number plus one, with zero for `null`.
    pub(super) fn optional_metadata(&self, slot: u64) -> Result<Metadata> {
        let Some(number) = slot.checked_sub(1) else { return Ok(Metadata::Null) };
        match self.metadata.item(number)? {
            Item::Plain(value) => Ok(value),
            _ => fail("a node holds a value of a function"),
        }
    }

    pub(super) fn node(&self, number: u64) -> Result<NodeId> {
        known(self.optional_metadata(number.wrapping_add(1))?.as_node(), "metadata node", number)
    }

    pub(super) fn attachments(&self, pairs: &[u64], out: &mut Vec<Attachment>) -> Result<()> {
        for &[kind, node] in pairs.as_chunks().0 {
            let kind = known(self.metadata.kinds.get(&kind).copied(), "kind of attachment", kind)?;
            out.push(Attachment { kind, node: self.node(node)? });
        }
        Ok(())
    }

    pub(super) fn local_metadata_block(
        &mut self,
        block: Block<'s>,
        info: &BlockInfo,
    ) -> Result<()> {
        let mut records = std::mem::take(&mut self.metadata.local_records);
        self.number_metadata(block, info, &mut records)?;
        self.lower_metadata(&records)?;
        records.heads.clear();
        records.slots.clear();
        self.metadata.local_records = records;
        Ok(())
    }

    pub(super) fn number_metadata(
        &mut self,
        block: Block<'s>,
        info: &BlockInfo,
        records: &mut Records,
    ) -> Result<()> {
        let is_local = self.metadata.locations.is_in_function();
        // Growing would copy them all, and compilers write about a slot for each byte.
        records.slots.reserve(block.bits.left() / 8);
        block.for_each(info, |record, place| {
            let slots = record.slots.iter().copied();
            let item = match record.code {
                code::KIND | code::NAME | code::NAMED | code::GLOBAL_ATTACHMENT if is_local => {
                    return fail("a function holds metadata that belongs to the module");
                }
                code::STRINGS => return self.strings(record),
                code::KIND => return self.attachment_kind(Slots(&record.slots)),
                code::INDEX | code::INDEX_OFFSET => return Ok(()),
                code::VALUE => self.value_item(Slots(&record.slots))?,
                code::ARG_LIST => Item::ArgList(Run::push(&mut self.metadata.arguments, slots)),
                code => {
                    records.heads.push((code, Run::push(&mut records.slots, slots), place));
                    if matches!(code, code::NAME | code::NAMED | code::GLOBAL_ATTACHMENT) {
                        return Ok(());
                    }
                    let id = NodeId::new(self.metadata.node_count);
                    self.metadata.node_count += 1;
                    if let (EXPRESSION, &[_, DW_OP_CONSTS, number]) = (code, &*record.slots) {
                        self.metadata.signed_constants.insert(id, number as i64);
                    }
                    Item::Plain(Metadata::Node(id))
                }
            };
            self.metadata.items.push(item);
            Ok(())
        })
    }

    pub(super) fn lower_metadata(&mut self, records: &Records) -> Result<()> {
        let mut name = Symbol::EMPTY;
        self.metadata.nodes.heads.reserve(records.heads.len());
        self.metadata.nodes.fields.reserve(records.slots.len());
        for &(code, run, place) in &records.heads {
            let slots = &records.slots[run.range()];
            match code {
                code::NAME => {
                    name = self.text(slots);
                    Ok(())
                }
                code::NAMED => self.named_metadata(name, slots),
                code::GLOBAL_ATTACHMENT => self.global_attachments(Slots(slots)),
                _ => self.listed_node(code, slots),
            }
            .map_err(|error| error.at(place))?;
        }
        Ok(())
    }

    fn value_item(&self, mut slots: Slots<'_>) -> Result<Item> {
        let (ty, number) = (self.ty(slots.next()?)?, slots.next()?);
        let constant = self.values.get(number as usize).and_then(|value| value.operand.as_const());
        Ok(constant.map_or(Item::Local(number, ty), |id| Item::Plain(Metadata::Const(id))))
    }

    /// The blob has the lengths, and from an offset on the bytes.
    fn strings(&mut self, record: &Record<'_>) -> Result<()> {
        let mut slots = Slots(&record.slots);
        let (count, offset) = (slots.next()?, slots.next()?);
        let Some((lens, mut text)) = record.blob.split_at_checked(offset as usize) else {
            return fail("the strings start outside their record");
        };
        let mut lens = Bits::new(lens, 0..lens.len());
        for _ in 0..lens.room_for(count, 6)? {
            let Some(string) = text.split_off(..lens.vbr(6) as usize) else {
                return fail("a string ends outside its record");
            };
            self.metadata.items.push(Item::Plain(Metadata::String(self.module.intern(string))));
        }
        Ok(())
    }

    fn named_metadata(&mut self, name: Symbol, slots: &[u64]) -> Result<()> {
        let nodes = slots.iter().map(|&slot| self.node(slot)).collect::<Result<_>>()?;
        self.module.named_metadata.push(NamedMetadata { name, nodes });
        Ok(())
    }

    fn global_attachments(&mut self, mut slots: Slots<'_>) -> Result<()> {
        let number = slots.next()?;
        let id = known(self.module.constant(self.constant(number)?).as_global(), "global", number)?;
        let mut attachments = std::mem::take(&mut self.module.global_mut(id).attachments);
        self.attachments(slots.rest(), &mut attachments)?;
        Attachment::sort(&mut attachments);
        self.module.global_mut(id).attachments = attachments;
        Ok(())
    }

    /// A node of a metadata block, which has its id already.
    fn listed_node(&mut self, code: u32, slots: &[u64]) -> Result<()> {
        let id = self.push_node(code, slots)?;
        if code == LOCATION && slots[0] & 1 == 0 {
            let key = self.location_key(&slots[1..])?;
            self.metadata.locations.add_listed(key, id);
        }
        Ok(())
    }

    /// The node of a location that an instruction spells out.
    pub(super) fn spelled_location(&mut self, record: &[u64]) -> Result<NodeId> {
        let key = self.location_key(&record[1..])?;
        let new = NodeId::new(self.metadata.node_count);
        let id = self.metadata.locations.find_or_add(key, new);
        if id == new {
            self.metadata.node_count += 1;
            self.push_node(LOCATION, record)?;
        }
        Ok(id)
    }

    /// Lowers a record into the next node.
    fn push_node(&mut self, code: u32, slots: &[u64]) -> Result<NodeId> {
        let start = self.metadata.nodes.fields.len();
        let (kind, distinct) = match code {
            code::TUPLE | code::DISTINCT_TUPLE => {
                for &slot in slots {
                    self.metadata.nodes.fields.push(self.optional_metadata(slot)?.into());
                }
                (None, code == code::DISTINCT_TUPLE)
            }
            _ => (Some(self.specialised_node(code, slots)?), Slots(slots).next()? & 1 != 0),
        };
        let nodes = &mut self.metadata.nodes;
        nodes.heads.push(Head { kind, distinct, fields: Run::tail(&nodes.fields, start) });
        self.metadata.next_lowered += 1;
        Ok(NodeId::new(self.metadata.next_lowered - 1))
    }

    /// A location's slots with nodes in place of metadata numbers, which each function uses anew.
    fn location_key(&self, slots: &[u64]) -> Result<Key> {
        let mut key = std::array::from_fn(|index| slots.get(index).copied().unwrap_or(0));
        key[2] = self.node(key[2])?.index() as u64;
        key[3] =
            self.optional_metadata(key[3])?.as_node().map_or(0, |node| node.index() as u64 + 1);
        Ok(key)
    }
}
