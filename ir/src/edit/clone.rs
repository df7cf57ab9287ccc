//! Cloning a function with its debug info.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::Rewriter;
use crate::model::walk::Remap;
use crate::{ConstantKind, Field, GlobalId, Metadata, Module, Node, NodeId, Symbol};

/// Cloning.
impl Module {
    /// Adds a copy of a global at the end, named as [`Module::add_global`] would.
    ///
    /// A defined function's copy has a subprogram of its own, and its own copy of all that is scoped in
    /// it: locations, blocks, variables, labels and loops. The compile unit, files, types and the
    /// subprograms of inlined callees are shared. Recursive calls still go to the original.
    pub fn clone_global(&mut self, original: GlobalId, name: Option<Symbol>) -> GlobalId {
        let mut global = self.global(original).clone();
        global.name = name;
        if global.body().is_none() {
            return self.add_global(global);
        }
        let copies = self.copy_local_nodes(original);
        let clone = self.add_global(global);
        let global = self.global(clone).clone();
        let mut rewriter = Rewriter::new(self, |module: &mut Module, id| {
            let constant = module.constant(id);
            let ConstantKind::BlockAddress(function, block) = constant.kind else { return None };
            (function == original)
                .then_some(constant.ty)
                .map(|ty| module.intern_constant(ty, ConstantKind::BlockAddress(clone, block)))
        });
        rewriter.nodes = copies;
        *self.global_mut(clone) = global.remapped(&mut rewriter);
        clone
    }

    /// Copies the nodes that belong to one function alone.
    fn copy_local_nodes(&mut self, function: GlobalId) -> FxHashMap<NodeId, NodeId> {
        let subprogram = self.attachment(function, "dbg");
        let mut parents = FxHashMap::<NodeId, Vec<NodeId>>::default();
        let mut local = Vec::from_iter(subprogram);
        let mut attached = FxHashSet::default();
        let body = self.global(function).body();
        attached.extend(
            body.into_iter()
                .flat_map(|body| &body.attachments)
                .filter(|attachment| self.text(attachment.kind) == "llvm.loop")
                .map(|attachment| attachment.node),
        );
        self.walk_nodes(self.nodes_of(function), |id, node| {
            let may_be_local = match self.node_kind(id) {
                "DIAssignID" => {
                    local.push(id);
                    false
                }
                "DILocation" | "DILexicalBlock" | "DILexicalBlockFile" | "DILocalVariable"
                | "DILabel" | "DIImportedEntity" => true,
                // Alias trees are large and shared by all functions; tuples are entered only below debug info or a loop.
                "" => attached.contains(&id) || parents.contains_key(&id),
                _ => Some(id) == subprogram,
            };
            if may_be_local {
                node.children().for_each(|child| parents.entry(child).or_default().push(id));
            }
            may_be_local
        });

        // What leads to a copied node is copied too. Ids come first, as the nodes form cycles.
        let mut copies = FxHashMap::default();
        let mut order = Vec::new();
        while let Some(id) = local.pop() {
            if let std::collections::hash_map::Entry::Vacant(slot) = copies.entry(id) {
                slot.insert(self.nodes.reserve());
                order.push(id);
                local.extend(parents.get(&id).into_iter().flatten());
            }
        }
        for id in order {
            let Node { kind, distinct, fields } = self.node(id);
            let copy =
                |field: &Field| match field.value.as_node().and_then(|node| copies.get(&node)) {
                    Some(&copy) => Field { value: Metadata::Node(copy), ..*field },
                    None => *field,
                };
            let fields: Vec<_> = fields.iter().map(copy).collect();
            self.nodes.replace(copies[&id], Node { kind, distinct, fields: &fields });
        }
        copies
    }
}
