//! What one stretch of the input defines and uses, before its names are resolved.
//!
//! A fragment has tables of its own, in which three kinds of id are provisional: a [`GlobalId`] has
//! the index of the symbol that names the global, a [`NodeId`] encodes a [`NodeRef`], and the
//! [`BlockId`](crate::BlockId) of a block address is a position in [`Fragment::block_uses`].

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::lexer::Span;
use crate::model::module::SummaryEntry;
use crate::model::node_table::NodeList;
use crate::{AttrSetId, Body, Comdat, ConstId, Global, GlobalId, NodeId, Operand, Symbol, TypeId};

/// What follows a `%` or `@`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Name(Symbol),
    Number(u32),
}

impl Key {
    pub fn name(self) -> Option<Symbol> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(super) enum NodeRef {
    /// `!7`
    Numbered(u32),
    /// A node that was spelled out in place, by its position in [`Fragment::nodes`].
    Inline(u32),
}

pub(super) struct Definition {
    pub key: GlobalId,
    pub at: Span,
    pub global: Global,
    pub body: Option<Body>,
    pub comdat_at: Span,
    /// By block: what a block address calls it.
    pub labels: Vec<Key>,
}

pub(super) struct BlockUse {
    pub function: GlobalId,
    pub block: Key,
    pub at: Span,
}

#[derive(Default)]
pub(super) struct Fragment {
    pub definitions: Vec<Definition>,
    pub type_definitions: Vec<(TypeId, Span)>,
    pub comdats: Vec<(Comdat, Span)>,
    /// By a name such as `#0`.
    pub groups: Vec<(Symbol, AttrSetId)>,
    pub nodes: NodeList,
    /// Each `!number` that is defined here, and its position in `nodes`.
    pub node_numbers: Vec<(u32, u32)>,
    pub named_metadata: Vec<(Symbol, Vec<NodeId>)>,
    pub summary: Vec<SummaryEntry>,
    pub value_orders: Vec<(Operand, Option<GlobalId>, Box<[u32]>)>,
    /// By position in `block_uses`.
    pub block_orders: Vec<(u32, Box<[u32]>)>,

    /// The first use of each type name and of each address.
    pub type_uses: Vec<(TypeId, Span)>,
    pub global_uses: Vec<(ConstId, Span)>,
    pub block_uses: Vec<BlockUse>,
    /// The function type and address space in the first call of each intrinsic.
    pub intrinsics: IndexMap<Symbol, (TypeId, u32), FxBuildHasher>,

    /// Where each instruction stands, if that was asked for.
    pub statements: Vec<Span>,

    /// Whether it holds something that changes how the text below it reads.
    pub changes_context: bool,
    pub empty_expression: Option<u32>,
    /// The numbers that are too large for a provisional id.
    pub large_numbers: Vec<u32>,
}

impl Fragment {
    /// The low two bits of the id tell the cases apart.
    pub fn refer_to(&mut self, node: NodeRef) -> NodeId {
        let (value, tag) = match node {
            NodeRef::Numbered(number @ ..0x4000_0000) => (number, 0),
            NodeRef::Inline(index) => (index, 1),
            NodeRef::Numbered(number) => {
                self.large_numbers.push(number);
                (self.large_numbers.len() as u32 - 1, 2)
            }
        };
        NodeId::new((value as usize) << 2 | tag)
    }
}

pub(super) fn referent(id: NodeId, large_numbers: &[u32]) -> NodeRef {
    let value = id.index() >> 2;
    match id.index() & 3 {
        0 => NodeRef::Numbered(value as u32),
        1 => NodeRef::Inline(value as u32),
        _ => NodeRef::Numbered(large_numbers[value]),
    }
}
