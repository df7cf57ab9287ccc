//! One module that many selections share, and what is worked out once for them all.
//!
//! A thousand images may hold one helper function, and its text is the same in each but for a few
//! numbers. Such pieces are kept in the [`Origin`], under two rules which make that safe:
//!
//! - A piece is made from the frozen module alone, never from the selection that first wants it.
//! - A selection gets a piece only through [`Module::shared_body`] or [`Module::shared_node`], which
//!   check that it has not changed that function or node.

use std::any::Any;
use std::fmt;
use std::ops::{Deref, Range};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

use crate::{Body, GlobalId, Module, NodeId};

/// Nodes are written this many at a time, so that their pieces lie close together.
const PAGE_LEN: usize = 128;

/// A module that no longer changes, from which other modules are selected at little cost.
///
/// A selection is an ordinary [`Module`] with the same ids. It shares all strings, types,
/// constants, metadata and function bodies with its source, and copies only what is edited. So
/// making, editing, cloning and writing one costs in proportion to its own size.
///
/// ```
/// use kerf_ir::{Module, SharedModule};
///
/// let shared = SharedModule::new(Module::parse("@a = global i8 1  @b = global i8 2")?);
/// let part = shared.select(shared.find_global("b"));
/// assert_eq!(part.to_string().trim(), "@b = global i8 2");
/// # Ok::<(), kerf_ir::ParseError>(())
/// ```
pub struct SharedModule(Arc<Origin>);

pub(crate) struct Origin {
    pub module: Module,
    /// By global: its place in module order.
    positions: Vec<u32>,
    mentions: Memo<Box<[GlobalId]>>,
    body_text: Pieces,
    pub node_text: Pieces,
    pub node_records: Pieces,
}

/// A table whose entries are made when they are first needed.
pub(crate) struct Memo<T>(OnceLock<Box<[OnceLock<T>]>>, usize);

impl<T> Memo<T> {
    fn new(len: usize) -> Self {
        Self(OnceLock::new(), len)
    }

    fn get(&self, index: usize, make: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(|| (0..self.1).map(|_| OnceLock::new()).collect())[index]
            .get_or_init(make)
    }
}

/// Output that a writer keeps for all selections. Only that writer knows its type.
pub(crate) trait Piece: Any + Send + Sync + UnwindSafe + RefUnwindSafe {}

impl<T: Any + Send + Sync + UnwindSafe + RefUnwindSafe> Piece for T {}

pub(crate) type Pieces = Memo<Box<dyn Piece>>;

impl Pieces {
    fn piece<P: Piece>(&self, index: usize, make: impl FnOnce() -> P) -> &P {
        let piece: &dyn Any = &**self.get(index, || Box::new(make()));
        piece.downcast_ref().expect("each table belongs to one writer")
    }
}

/// A function whose code is as the frozen module has it.
#[derive(Clone, Copy)]
pub(crate) struct SharedBody<'m> {
    pub origin: &'m Origin,
    id: GlobalId,
    body: &'m Body,
}

impl<'m> SharedBody<'m> {
    pub fn mentions(self) -> &'m [GlobalId] {
        self.origin.mentions.get(self.id.index(), || self.origin.module.globals_in(self.body))
    }

    pub fn text<P: Piece>(self, make: impl FnOnce(&'m Module, &'m Body) -> P) -> &'m P {
        self.origin.body_text.piece(self.id.index(), || make(&self.origin.module, self.body))
    }
}

impl Module {
    pub(crate) fn shared_body(&self, id: GlobalId) -> Option<SharedBody<'_>> {
        let origin = self.origin.as_deref()?;
        let body = origin.module.globals.get(id)?.body()?;
        // The origin holds on to its bodies, so an edit always works on a copy.
        std::ptr::eq(body, self.global(id).body()?).then_some(SharedBody { origin, id, body })
    }

    /// The page of `table` that has this node, and its place there, unless the node was changed.
    /// `make` gets the frozen module and the indices of the page's nodes.
    pub(crate) fn shared_node<P: Piece>(
        &self,
        id: NodeId,
        table: impl FnOnce(&Origin) -> &Pieces,
        make: impl FnOnce(&Module, Range<usize>) -> P,
    ) -> Option<(&P, usize)> {
        let origin = self.origin.as_deref().filter(|_| self.nodes.is_shared(id))?;
        let (number, place) = (id.index() / PAGE_LEN, id.index() % PAGE_LEN);
        let first = number * PAGE_LEN;
        let page = || make(&origin.module, first..origin.module.nodes.len().min(first + PAGE_LEN));
        Some((table(origin).piece(number, page), place))
    }
}

impl SharedModule {
    /// Freezes a module.
    pub fn new(mut module: Module) -> Self {
        module.share_tables();
        module.settle_name();
        module.origin = None;
        let (globals, pages) = (module.global_id_bound(), module.nodes.len().div_ceil(PAGE_LEN));
        let mut positions = vec![0; globals];
        for (position, id) in module.global_ids().iter().enumerate() {
            positions[id.index()] = position as u32;
        }
        Self(Arc::new(Origin {
            module,
            positions,
            mentions: Memo::new(globals),
            body_text: Memo::new(globals),
            node_text: Memo::new(pages),
            node_records: Memo::new(pages),
        }))
    }

    /// The place of a global in module order.
    pub fn position(&self, id: GlobalId) -> usize {
        self.0.positions[id.index()] as usize
    }

    /// A module with just these globals, in module order, and with all named metadata.
    ///
    /// Before it is written, all that its code and initializers mention must be in it:
    /// see [`Module::for_each_mention`] and [`Global::make_declaration`](crate::Global::make_declaration).
    pub fn select(&self, globals: impl IntoIterator<Item = GlobalId>) -> Module {
        let mut order: Vec<_> = globals.into_iter().collect();
        order.sort_unstable_by_key(|&id| self.position(id));
        order.dedup();
        let source = &self.0.module;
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
            kind_ranks: source.kind_ranks.clone(),
            use_list_orders: Vec::new(),
            summary: Vec::new(),
            dialect: source.dialect.clone(),
            origin: Some(Arc::clone(&self.0)),
            open_edits: Default::default(),
        }
    }
}

impl Deref for SharedModule {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.0.module
    }
}

impl fmt::Debug for SharedModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SharedModule").field(&self.0.module).finish()
    }
}
