//! Reading function blocks on several threads.
//!
//! A function block names only the module's entries and its own. So each batch of them is read by a
//! *fork* of the reader, which shares the module's tables and adds to them for itself. The forks are
//! then merged in order, which gives every entry the id that one reader would have given it:
//!
//! ```text
//!            constants           after merging
//! module     0: @f               0
//! fork 1     1: i32 7            1
//! fork 2     1: i8 0  2: i32 7   2  1
//! ```
//!
//! Meanwhile the reader itself lowers the module's nodes, of which a fork needs only the ids.

use rayon::prelude::*;

use super::function::{Definition, Unread};
use super::{BlockInfo, Reader, Result, metadata};
use crate::batches::{batches, map_in_turn};
use crate::model::walk::{IdMap, Remap};
use crate::{AttrSetId, ConstId, GlobalId, Module, NodeId, SignatureId, Symbol, TypeId};

/// Fewer are not worth a fork.
const BITS_PER_BATCH: usize = 1 << 18;

/// What the ids of one kind that a fork gave out become in the module.
struct Renaming<I> {
    first: usize,
    ids: Vec<I>,
}

impl<I: Copy> Renaming<I> {
    fn from(first: usize) -> Self {
        Self { first, ids: Vec::new() }
    }

    fn get(&self, id: I, index: usize) -> I {
        index.checked_sub(self.first).map_or(id, |own| self.ids[own])
    }
}

struct Renamings {
    symbols: Renaming<Symbol>,
    types: Renaming<TypeId>,
    constants: Renaming<ConstId>,
    signatures: Renaming<SignatureId>,
    nodes: Renaming<NodeId>,
}

impl IdMap for Renamings {
    fn symbol(&mut self, id: Symbol) -> Symbol {
        self.symbols.get(id, id.index())
    }

    fn ty(&mut self, id: TypeId) -> TypeId {
        self.types.get(id, id.index())
    }

    fn constant(&mut self, id: ConstId) -> ConstId {
        self.constants.get(id, id.index())
    }

    fn signature(&mut self, id: SignatureId) -> SignatureId {
        self.signatures.get(id, id.index())
    }

    fn node(&mut self, id: NodeId) -> NodeId {
        self.nodes.get(id, id.index())
    }

    fn attributes(&mut self, id: AttrSetId) -> AttrSetId {
        id
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        id
    }
}

struct Fork<'s> {
    reader: Reader<'s>,
    renamings: Renamings,
    definitions: Vec<(GlobalId, Definition)>,
}

impl<'s> Reader<'s> {
    /// Lowers the module's metadata and reads all bodies. Of several errors, that of the first is given.
    pub(super) fn read_rest(
        &mut self,
        metadata: &metadata::Records,
        functions: &[Unread<'s>],
        info: &BlockInfo,
    ) -> Result<()> {
        let batches = batches(functions, BITS_PER_BATCH, |function| function.block.bits.left());
        if batches.len() == 1 {
            self.lower_metadata(metadata)?;
            return functions.iter().try_for_each(|function| {
                self.function_block(function, info)
                    .map(|definition| self.define(function.id, definition))
            });
        }
        self.module.share_tables();
        self.metadata.share_items();
        let model = self.fork();
        let read_batch = |batch: &&[Unread<'s>]| {
            let mut reader = model.fork();
            let renamings = reader.no_renamings();
            let definitions =
                batch.iter().map(|unread| Ok((unread.id, reader.function_block(unread, info)?)));
            Ok(Fork { definitions: definitions.collect::<Result<_>>()?, reader, renamings })
        };
        let (lowered, forks) =
            rayon::join(|| self.lower_metadata(metadata), || map_in_turn(&batches, read_batch));
        drop(model);
        let mut forks = lowered.and(forks.into_iter().collect::<Result<Vec<_>>>())?;
        forks.iter_mut().for_each(|fork| self.merge_tables(fork));
        forks.par_iter_mut().with_max_len(1).for_each(Fork::rename);
        let nodes = &mut self.metadata.nodes;
        nodes.heads.reserve(forks.iter().map(|fork| fork.reader.metadata.nodes.heads.len()).sum());
        nodes
            .fields
            .reserve(forks.iter().map(|fork| fork.reader.metadata.nodes.fields.len()).sum());
        forks.into_iter().for_each(|fork| self.merge_code(fork));
        self.module.unshare_tables();
        Ok(())
    }

    fn fork(&self) -> Self {
        Self {
            module: self.module.with_only_tables(),
            dialect: self.dialect.clone(),
            types: self.types.clone(),
            attributes: self.attributes.clone(),
            globals: Default::default(),
            values: self.values.clone(),
            constant_extents: self.constant_extents.clone(),
            metadata: self.metadata.fork(),
            bundle_tags: self.bundle_tags.clone(),
            sync_scopes: self.sync_scopes.clone(),
            code: Default::default(),
            constant_records: Default::default(),
            ..*self
        }
    }

    fn no_renamings(&self) -> Renamings {
        Renamings {
            symbols: Renaming::from(self.module.strings.len()),
            types: Renaming::from(self.module.types.table.len()),
            constants: Renaming::from(self.module.constants.len()),
            signatures: Renaming::from(self.module.signatures.len()),
            nodes: Renaming::from(self.metadata.node_count),
        }
    }

    /// Adds a fork's entries, and gives ids to its nodes. An entry only holds earlier ones.
    fn merge_tables(&mut self, Fork { reader: fork, renamings: new, .. }: &mut Fork<'_>) {
        let (from, into) = (&fork.module, &mut self.module);
        for index in new.symbols.first..from.strings.len() {
            new.symbols.ids.push(into.strings.intern(from.text(Symbol::new(index))));
        }
        for index in new.types.first..from.types.table.len() {
            let ty = from.types.table.get(index).clone().remapped(new);
            new.types.ids.push(into.intern_type(ty));
        }
        for index in new.constants.first..from.constants.len() {
            let index = into.constants.intern(from.constants.get(index).clone().remapped(new));
            new.constants.ids.push(ConstId::new(index).within(&into.constants.lineage));
        }
        for index in new.signatures.first..from.signatures.len() {
            let signature = from.signatures.get(index).clone().remapped(new);
            new.signatures.ids.push(into.intern_signature(signature));
        }
        self.dialect.record_lens.extend(&fork.dialect.record_lens);
        self.dialect.is_too_large_for_text |= fork.dialect.is_too_large_for_text;
        self.dialect.ends_with_annotations |= fork.dialect.ends_with_annotations;
        new.nodes.ids = self.metadata.number_nodes_of(&mut fork.metadata);
    }

    /// Adds a fork's nodes and bodies, which have the module's ids by now.
    fn merge_code(&mut self, fork: Fork<'_>) {
        self.metadata.nodes.append(&fork.reader.metadata.nodes);
        fork.definitions.into_iter().for_each(|(id, definition)| self.define(id, definition));
    }
}

impl Fork<'_> {
    /// The kinds of its nodes are symbols that all modules have.
    fn rename(&mut self) {
        self.reader.metadata.nodes.fields.remap(&mut self.renamings);
        for (_, Definition { body, attachments }) in &mut self.definitions {
            body.remap(&mut self.renamings);
            attachments.remap(&mut self.renamings);
        }
    }
}

impl Module {
    /// A module with the same strings, types, constants and attributes, and nothing else.
    fn with_only_tables(&self) -> Self {
        Self {
            data_layout: self.data_layout,
            strings: self.strings.clone(),
            types: self.types.clone(),
            constants: self.constants.clone(),
            attribute_sets: self.attribute_sets.clone(),
            signatures: self.signatures.clone(),
            globals: self.globals.select(Vec::new()),
            ..Self::default()
        }
    }
}
