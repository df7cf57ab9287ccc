//! One module that many selections share.

use std::ops::Deref;
use std::sync::Arc;

use crate::bitcode::SharedRecords;
use crate::print::SharedText;
use crate::{GlobalId, Module};

/// A module that no longer changes, from which other modules are selected at little cost.
///
/// A selection is an ordinary [`Module`] with the same ids. It shares all strings, types,
/// constants, metadata and function bodies with its source, and copies only what is edited. So
/// making, editing, cloning and writing one costs in proportion to its own size.
#[derive(Debug)]
pub struct SharedModule {
    module: Module,
    /// By global: its place in module order.
    positions: Vec<u32>,
    text: Arc<SharedText>,
    records: Arc<SharedRecords>,
}

impl SharedModule {
    /// Freezes a module.
    pub fn new(mut module: Module) -> Self {
        module.share_tables();
        module.forget_spellings();
        let mut positions = vec![0; module.global_id_bound()];
        for (position, id) in module.global_ids().iter().enumerate() {
            positions[id.index()] = position as u32;
        }
        let text = Arc::new(SharedText::new(&module));
        let records = Arc::new(SharedRecords::new(&module));
        Self { module, positions, text, records }
    }

    /// The place of a global in module order.
    pub fn position(&self, id: GlobalId) -> usize {
        self.positions[id.index()] as usize
    }

    /// A module with just these globals, in module order, and with all named metadata.
    ///
    /// Before it is written, all that its code and initializers mention must be in it:
    /// see [`Module::for_each_mention`] and [`Global::make_declaration`](crate::Global::make_declaration).
    pub fn select(&self, globals: impl IntoIterator<Item = GlobalId>) -> Module {
        let mut order: Vec<_> = globals.into_iter().collect();
        order.sort_unstable_by_key(|&id| self.position(id));
        order.dedup();
        let source = &self.module;
        Module {
            source_filename: source.source_filename,
            data_layout: source.data_layout,
            triple: source.triple,
            assembly: source.assembly.clone(),
            strings: source.strings.clone(),
            types: source.types.clone(),
            constants: source.constants.clone(),
            attribute_sets: source.attribute_sets.clone(),
            signatures: source.signatures.clone(),
            nodes: source.nodes.clone(),
            globals: source.globals.select(order),
            named_metadata: source.named_metadata.clone(),
            assembly_blocks: source.assembly_blocks.clone(),
            float_syntax: source.float_syntax,
            use_list_orders: Vec::new(),
            summary: Vec::new(),
            dialect: source.dialect.clone(),
            shared_text: Some(Arc::clone(&self.text)),
            shared_records: Some(Arc::clone(&self.records)),
        }
    }
}

impl Deref for SharedModule {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}
