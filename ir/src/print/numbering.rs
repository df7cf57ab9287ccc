//! The numbers of a module's nodes, attribute groups, and unnamed globals and structs, in LLVM's order.

use std::borrow::Cow;

use super::metadata::{holds_rich_constant, is_inline};
use super::shared::SharedText;
use super::template::{Hole, Template};
use super::type_order;
use crate::model::debug_info::push_children_reversed;
use crate::model::id_table::IdTable;
use crate::model::uniqued::FxIndexSet;
use crate::{AttrSetId, GlobalId, GlobalKind, Module, NodeId, StructName, Type, TypeId};

pub(super) struct Numbering {
    nodes: IdTable<NodeId>,
    groups: FxIndexSet<AttrSetId>,
    globals: FxIndexSet<GlobalId>,
    unnamed_structs: FxIndexSet<TypeId>,
    named_structs: Vec<TypeId>,
}

struct NodeWalk<'m> {
    module: &'m Module,
    shared: SharedText<'m>,
    numbers: IdTable<NodeId>,
    pending: Vec<NodeId>,
    /// The nodes that may mention a struct.
    rich: Vec<NodeId>,
}

impl NodeWalk<'_> {
    /// Numbers `root` and what it leads to, parents first.
    fn add(&mut self, root: NodeId) {
        if self.numbers.contains(root) {
            return;
        }
        self.pending.push(root);
        while let Some(id) = self.pending.pop() {
            if self.numbers.contains(id) {
                continue;
            }
            if let Some(children) = self.shared.children(id) {
                self.numbers.insert(id);
                self.pending
                    .extend(children.iter().filter(|&&child| !self.numbers.contains(child)));
                continue;
            }
            let node = self.module.node(id);
            if !is_inline(node) {
                self.numbers.insert(id);
                push_children_reversed(
                    node,
                    |child| !self.numbers.contains(child),
                    &mut self.pending,
                );
                self.rich.extend(holds_rich_constant(self.module, node).then_some(id));
            }
        }
    }
}

impl Numbering {
    pub fn new(
        module: &Module,
        bodies: &[(GlobalId, Cow<'_, Template>)],
        shared: SharedText<'_>,
    ) -> Self {
        let mut walk = NodeWalk {
            module,
            shared,
            numbers: IdTable::new(module),
            pending: Vec::new(),
            rich: Vec::new(),
        };
        let ordered = in_print_order(module);
        let globals =
            ordered.iter().copied().filter(|&id| module.global(id).name().is_none()).collect();
        let groups = ordered.iter().map(|&id| module.global_attributes(id));
        let mut groups: FxIndexSet<_> = groups.filter(|&set| set != AttrSetId::EMPTY).collect();

        let (data, functions) =
            ordered.split_at(ordered.partition_point(|&id| module.global(id).function().is_none()));
        data.iter()
            .flat_map(|&id| &module.global(id).attachments)
            .for_each(|attachment| walk.add(attachment.node));
        module
            .named_metadata
            .iter()
            .flat_map(|list| list.nodes.iter())
            .for_each(|&node| walk.add(node));
        let mut templates = bodies.iter().peekable();
        for &id in functions {
            module.global(id).attachments.iter().for_each(|attachment| walk.add(attachment.node));
            for &(_, hole) in templates
                .next_if(|entry| entry.0 == id)
                .into_iter()
                .flat_map(|entry| &entry.1.holes)
            {
                match hole {
                    Hole::Node(node) => walk.add(node),
                    Hole::Group(set) => drop(groups.insert(set)),
                    Hole::Global(_) | Hole::Struct(_) => {}
                }
            }
        }

        let structs = type_order::identified_structs(module, &ordered, bodies, &walk.rich);
        let is_named = |ty: &TypeId| matches!(module.ty(*ty), Type::Named(StructName::Named(_)));
        let unnamed_structs = structs.iter().copied().filter(|ty| !is_named(ty)).collect();
        let named_structs = structs.into_iter().filter(is_named).collect();
        Self { nodes: walk.numbers, groups, globals, unnamed_structs, named_structs }
    }

    #[inline(always)]
    pub fn number(&self, hole: Hole) -> u32 {
        let index = match hole {
            Hole::Node(id) => self.nodes.get(id).map(|number| number as usize),
            Hole::Group(set) => self.groups.get_index_of(&set),
            Hole::Global(id) => self.globals.get_index_of(&id),
            Hole::Struct(ty) => self.unnamed_structs.get_index_of(&ty),
        };
        index.map_or(u32::MAX, |index| index as u32)
    }

    pub fn node_number(&self, id: NodeId) -> Option<u32> {
        self.nodes.get(id)
    }

    pub fn nodes(&self) -> &[NodeId] {
        self.nodes.order()
    }

    pub fn attribute_groups(&self) -> impl Iterator<Item = AttrSetId> {
        self.groups.iter().copied()
    }

    pub fn struct_types(&self) -> impl Iterator<Item = TypeId> {
        self.unnamed_structs.iter().chain(&self.named_structs).copied()
    }
}

/// Variables, aliases, ifuncs, functions.
fn in_print_order(module: &Module) -> Vec<GlobalId> {
    let mut by_kind: [Vec<_>; 4] = Default::default();
    for (id, global) in module.globals() {
        let kind = match global.kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Alias(..) => 1,
            GlobalKind::IFunc(..) => 2,
            GlobalKind::Function(_) => 3,
        };
        by_kind[kind].push(id);
    }
    by_kind.concat()
}
