//! The module: the owner of all tables.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::dialect::Dialect;
use super::float::FloatSyntax;
use super::global_table::GlobalTable;
use super::node_table::NodeTable;
use super::shared::Origin;
use super::strings::Strings;
use super::types::Types;
use super::uniqued::Uniqued;
use crate::{
    Attribute, BlockId, Constant, GlobalId, NamedMetadata, Operand, Signature, Symbol, Term,
};

/// A module of LLVM IR.
///
/// An id is valid in the module that gave it out, in clones of that module, and in selections
/// from it. Elsewhere a debug build panics on it, unless it is a [`Symbol`] or a
/// [`NodeId`](crate::NodeId). A release build does not check, and takes it for something else.
///
/// ```
/// use kerf_ir::Module;
///
/// let module = Module::read("@answer = constant i32 42")?;
/// module.verify()?;
/// let again = Module::read(module.to_bitcode()?)?;
/// assert!(again.to_string().contains("@answer = constant i32 42"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Module {
    /// `source_filename`
    pub source_filename: Option<Symbol>,
    /// `target datalayout`: see [`DataLayout`](crate::DataLayout).
    pub data_layout: Option<Symbol>,
    /// `target triple`
    pub triple: Option<Symbol>,
    /// The lines of `module asm`.
    pub assembly: Vec<Symbol>,

    pub(crate) strings: Strings,
    pub(crate) types: Types,
    pub(crate) constants: Uniqued<Constant>,
    pub(crate) attribute_sets: Uniqued<Box<[Attribute]>>,
    pub(crate) signatures: Uniqued<Signature>,
    pub(crate) nodes: NodeTable,
    pub(crate) globals: GlobalTable,
    pub(crate) named_metadata: Vec<NamedMetadata>,

    /// Where the target of `assembly` changes: the first line, and what `module asm(...)` says.
    pub(crate) assembly_blocks: Vec<(usize, Box<[Term]>)>,
    pub(crate) float_syntax: FloatSyntax,
    /// The order in which LLVM met the kinds of attachment, and so prints them. Others follow by first use.
    pub(crate) kind_ranks: Arc<FxHashMap<Symbol, u64>>,
    pub(crate) use_list_orders: Vec<UseListOrder>,
    pub(crate) summary: Vec<SummaryEntry>,
    /// Set if it was read from bitcode.
    pub(crate) dialect: Option<Arc<Dialect>>,
    /// Set if it is a selection.
    pub(crate) origin: Option<Arc<Origin>>,
    pub(crate) open_edits: OpenEdits,
}

/// The functions whose code is with an [`Editor`](crate::Editor). No editor is on a clone.
#[derive(Default)]
pub(crate) struct OpenEdits(pub Vec<GlobalId>);

impl Clone for OpenEdits {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A `uselistorder` or `uselistorder_bb` directive.
#[derive(Clone, Debug)]
pub(crate) struct UseListOrder {
    pub subject: UseListSubject,
    pub indexes: Box<[u32]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum UseListSubject {
    /// A value, and the function at whose end the directive stands.
    Value(Operand, Option<GlobalId>),
    Block(GlobalId, BlockId),
}

impl UseListOrder {
    /// The function in which it stands. A module keeps its directives sorted by this.
    pub fn function(&self) -> Option<GlobalId> {
        if let UseListSubject::Value(_, function) = self.subject { function } else { None }
    }
}

/// `^number = terms`
#[derive(Clone, Debug)]
pub(crate) struct SummaryEntry {
    pub number: u32,
    pub terms: Box<[Term]>,
}

impl Default for Module {
    fn default() -> Self {
        Self {
            source_filename: None,
            data_layout: None,
            triple: None,
            assembly: Vec::new(),
            strings: Strings::default(),
            types: Types::default(),
            constants: Uniqued::new([]),
            attribute_sets: Uniqued::new([Box::default()]),
            signatures: Uniqued::new([]),
            nodes: NodeTable::default(),
            globals: GlobalTable::default(),
            named_metadata: Vec::new(),
            assembly_blocks: Vec::new(),
            float_syntax: FloatSyntax::Classic,
            kind_ranks: Arc::default(),
            use_list_orders: Vec::new(),
            summary: Vec::new(),
            dialect: None,
            origin: None,
            open_edits: OpenEdits::default(),
        }
    }
}

impl Module {
    pub(crate) fn append_assembly(&mut self, text: &[u8]) {
        for line in text.strip_suffix(b"\n").unwrap_or(text).split(|&byte| byte == b'\n') {
            let line = self.intern(line);
            self.assembly.push(line);
        }
    }

    /// The lines of assembly that follow are for this target.
    pub(crate) fn start_assembly_block(&mut self, target: Box<[Term]>) {
        if self.assembly_blocks.last().map_or(&[][..], |block| &block.1) != &*target {
            self.assembly_blocks.push((self.assembly.len(), target));
        }
    }

    /// The lines of assembly, in runs that have one target. No run is empty.
    pub(crate) fn assembly_by_target(&self) -> impl Iterator<Item = (&[Term], &[Symbol])> {
        let len = self.assembly.len();
        let blocks = self.assembly_blocks.iter().map(move |block| (block.0.min(len), &*block.1));
        let ends = blocks.clone().map(|block| block.0).chain([len]);
        ([(0, &[][..])].into_iter().chain(blocks).zip(ends))
            .map(|((start, target), end)| (target, &self.assembly[start..end]))
            .filter(|block| !block.1.is_empty())
    }

    /// Makes clones share the present contents of the tables.
    pub(crate) fn share_tables(&mut self) {
        self.strings.share();
        self.types.share();
        self.constants.share();
        self.attribute_sets.share();
        self.signatures.share();
        self.nodes.share();
    }

    /// Once the clones are gone, gives each table of values one layer again, for quicker look-ups.
    pub(crate) fn unshare_tables(&mut self) {
        self.strings.unshare();
        self.types.table.unshare();
        self.constants.unshare();
        self.attribute_sets.unshare();
        self.signatures.unshare();
    }

    /// Use-list orders and the summary describe the code as it was read, and an edit outdates them.
    pub(crate) fn forget_derived(&mut self) {
        self.use_list_orders.clear();
        self.summary.clear();
    }
}
