//! Metadata blocks. Records refer to later ones, so a block is first numbered and then lowered.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Bits, Block, BlockInfo, Reader, Record, Result, Slots, fail, known, lookup};
use crate::bitcode::codes::metadata as code;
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
    pub items: Vec<Item>,
    pub arguments: Vec<u64>,
    pub nodes: NodeList,
    pub locations: Locations,
    kinds: FxHashMap<u64, Symbol>,
}

/// The uniqued locations by their record, since instructions spell theirs out each time.
#[derive(Default)]
pub(super) struct Locations {
    shared: FxHashMap<[u64; 7], NodeId>,
    /// Those with a scope that only the present function can name. They go with it.
    local: FxHashMap<[u64; 7], NodeId>,
    first_local_node: Option<u64>,
}

impl Locations {
    pub fn enter_function(&mut self, nodes: &NodeList) {
        self.local.clear();
        self.local.shrink_to(1 << 10);
        self.first_local_node = Some(nodes.heads.len() as u64);
    }

    #[inline]
    pub fn table_for(&mut self, key: &[u64; 7]) -> &mut FxHashMap<[u64; 7], NodeId> {
        let is_local = self.first_local_node.is_some_and(|it| key[2] >= it || key[3] > it);
        if is_local { &mut self.local } else { &mut self.shared }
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
    #[inline]
    pub(super) fn optional_metadata(&self, slot: u64) -> Result<Metadata> {
        let Some(number) = slot.checked_sub(1) else { return Ok(Metadata::Null) };
        match lookup(&self.metadata.items, "metadata", number)? {
            Item::Plain(value) => Ok(value),
            _ => fail("a node holds a value of a function"),
        }
    }

    #[inline]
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

    pub(super) fn metadata_block(&mut self, block: Block<'s>, info: &BlockInfo) -> Result<()> {
        let mut next_node = self.metadata.nodes.heads.len();
        let (mut records, mut all_slots) = (Vec::new(), Vec::new());
        block.for_each(info, |record, place| {
            let item = match record.code {
                code::STRINGS => return self.strings(record),
                code::KIND => return self.attachment_kind(Slots(&record.slots)),
                code::INDEX | code::INDEX_OFFSET => return Ok(()),
                code::VALUE => self.value_item(Slots(&record.slots))?,
                code::ARG_LIST => Item::ArgList(Run::push(
                    &mut self.metadata.arguments,
                    record.slots.iter().copied(),
                )),
                code => {
                    records.push((
                        code,
                        Run::push(&mut all_slots, record.slots.iter().copied()),
                        place,
                    ));
                    if matches!(code, code::NAME | code::NAMED | code::GLOBAL_ATTACHMENT) {
                        return Ok(());
                    }
                    next_node += 1;
                    Item::Plain(Metadata::Node(NodeId::new(next_node - 1)))
                }
            };
            self.metadata.items.push(item);
            Ok(())
        })?;

        let mut name = Symbol::EMPTY;
        for (code, run, place) in records {
            let slots = &all_slots[run.range()];
            match code {
                code::NAME => {
                    name = self.text(slots);
                    Ok(())
                }
                code::NAMED => self.named_metadata(name, slots),
                code::GLOBAL_ATTACHMENT => self.global_attachments(Slots(slots)),
                _ => self.push_node(code, slots).map(drop),
            }
            .map_err(|it| it.at(place))?;
        }
        Ok(())
    }

    fn value_item(&self, mut slots: Slots<'_>) -> Result<Item> {
        let (ty, number) = (self.ty(slots.next()?)?, slots.next()?);
        let constant = self.values.get(number as usize).and_then(|it| it.operand.as_const());
        Ok(constant.map_or(Item::Local(number, ty), |it| Item::Plain(Metadata::Const(it))))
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
        let nodes = slots.iter().map(|&it| self.node(it)).collect::<Result<_>>()?;
        self.module.named_metadata.push(NamedMetadata { name, nodes });
        Ok(())
    }

    fn global_attachments(&mut self, mut slots: Slots<'_>) -> Result<()> {
        let number = slots.next()?;
        let id = known(self.module.constant(self.constant(number)?).as_global(), "global", number)?;
        self.attach_to_global(id, slots.rest())
    }

    pub(super) fn attach_to_global(&mut self, id: crate::GlobalId, pairs: &[u64]) -> Result<()> {
        let mut attachments = std::mem::take(&mut self.module.global_mut(id).attachments);
        self.attachments(pairs, &mut attachments)?;
        Attachment::sort(&mut attachments);
        self.module.global_mut(id).attachments = attachments;
        Ok(())
    }

    /// Lowers a record into the next node.
    pub(super) fn push_node(&mut self, code: u32, slots: &[u64]) -> Result<NodeId> {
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
        let id = NodeId::new(nodes.heads.len());
        nodes.heads.push(Head { kind, distinct, fields: Run::tail(&nodes.fields, start) });
        if code == crate::model::debug_info::LOCATION && !distinct {
            let key = self.location_key(&slots[1..])?;
            self.metadata.locations.table_for(&key).insert(key, id);
        }
        Ok(id)
    }

    /// A location's slots with nodes in place of metadata numbers, which each function uses anew.
    #[inline]
    pub(super) fn location_key(&self, slots: &[u64]) -> Result<[u64; 7]> {
        let mut key = std::array::from_fn(|index| slots.get(index).copied().unwrap_or(0));
        key[2] = self.node(key[2])?.index() as u64;
        key[3] = self.optional_metadata(key[3])?.as_node().map_or(0, |it| it.index() as u64 + 1);
        Ok(key)
    }
}
