//! Names that depend on what a module holds, and not on how it was put together.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::Rewriter;
use crate::model::strings::sym;
use crate::model::types::base_name;
use crate::model::walk::{Id, IdMap, Visit};
use crate::{Attachment, Field, Metadata, Module, Node, NodeId, StructName, Type, TypeId};

/// Canonical form.
impl Module {
    /// Takes out of the names of struct types, and the order of attachments, all trace of other modules.
    ///
    /// Structs of one base name and structure become one. Each loses its `.N` ending, and those that
    /// then clash are numbered in the order of first use: `%pair.7` and `%pair.2` may become `%pair`
    /// and `%pair.0`. A struct for whose name `keeps_struct_name` is true keeps it.
    ///
    /// Ids of globals, symbols and nodes stay valid; those of types and what holds types do not.
    /// It takes time in proportion to what the module uses, so it suits a selection.
    #[doc(hidden)]
    pub fn canonicalize_names(&mut self, keeps_struct_name: impl Fn(&str) -> bool) {
        self.sort_attachments_by_name();
        let structs = self.structs_in_use();
        let kept_name = |module: &Module, ty| match *module.ty(ty) {
            Type::Named(StructName::Named(name)) if keeps_struct_name(module.text(name)) => {
                Some(ty)
            }
            _ => None,
        };
        let mut taken: FxHashSet<_> =
            structs.iter().filter_map(|&id| kept_name(self, id)).collect();
        // A new name may be the old name of another struct, so no body is set until all are read.
        let (mut bodies, mut by_meaning) = (Vec::new(), FxHashMap::default());
        let mut next_ending = FxHashMap::<_, u32>::default();
        let mut rewriter = Rewriter::new(self, |_: &mut Module, _| None);
        for old in structs {
            let body = rewriter.module.struct_body(old).map(|body| rewriter.ty(body));
            let module = &mut *rewriter.module;
            let base = match *module.ty(old) {
                Type::Named(StructName::Named(name)) => {
                    Some(base_name(module.text(name)).to_owned())
                }
                _ => None,
            };
            let new = kept_name(module, old).unwrap_or_else(|| {
                *by_meaning.entry((base.clone(), body)).or_insert_with(|| {
                    let next = next_ending.entry(base.clone()).or_default();
                    loop {
                        let candidate = module.nth_struct_named(base.as_deref(), *next);
                        *next += 1;
                        if taken.insert(candidate) {
                            break candidate;
                        }
                    }
                })
            });
            rewriter.types.insert(old, new);
            bodies.push((new, body));
        }
        rewriter.whole_module();
        bodies.into_iter().for_each(|(named, body)| self.replace_struct_body(named, body));
    }

    /// Removes from the nodes in use each field that `keeps` rejects. Uniqued nodes that are then
    /// equal become one, and so do those above them.
    #[doc(hidden)]
    pub fn retain_node_fields(&mut self, keeps: impl Fn(&Module, NodeId, Field) -> bool) {
        enum Step {
            Enter,
            Finish,
        }
        let (mut seen, mut open) = (FxHashSet::default(), FxHashSet::default());
        let (mut in_cycle, mut replacements) = (FxHashSet::default(), FxHashMap::default());
        // A distinct node keeps its id, so its users need not wait for it.
        let (mut roots, mut pending) = (Vec::from_iter(self.root_nodes()), Vec::new());
        let mut fields = Vec::new();
        while let Some((id, step)) = pending.pop().or_else(|| Some((roots.pop()?, Step::Enter))) {
            let node @ Node { kind, distinct, .. } = self.node(id);
            match step {
                Step::Enter if seen.insert(id) => {
                    open.insert(id);
                    pending.push((id, Step::Finish));
                    for child in node.children() {
                        if self.node(child).distinct {
                            roots.push(child);
                        } else {
                            pending.push((child, Step::Enter));
                        }
                    }
                }
                Step::Enter => in_cycle.extend(open.get(&id).copied()),
                Step::Finish => {
                    open.remove(&id);
                    fields.clear();
                    fields.extend(node.fields.iter().filter(|&&field| keeps(self, id, field)));
                    for Field { value, .. } in &mut fields {
                        let new = value.as_node().and_then(|child| replacements.get(&child));
                        *value = new.copied().map_or(*value, Metadata::Node);
                    }
                    if fields == node.fields {
                        continue;
                    }
                    let changed = Node { kind, distinct, fields: &fields };
                    if distinct || in_cycle.contains(&id) {
                        self.nodes.replace(id, changed);
                    } else {
                        replacements.insert(id, self.add_node(changed));
                    }
                }
            }
        }
        if replacements.is_empty() {
            return;
        }
        for list in &mut self.named_metadata {
            list.nodes = list.nodes.iter().map(|id| *replacements.get(id).unwrap_or(id)).collect();
        }
        let mut rewriter = Rewriter::new(self, |_: &mut Module, _| None);
        rewriter.nodes = replacements;
        rewriter.whole_module();
    }

    /// `base`, `base.0`, `base.1` and so on.
    fn nth_struct_named(&mut self, base: Option<&str>, position: u32) -> TypeId {
        let name = match (base, position.checked_sub(1)) {
            (None, _) => StructName::Numbered(position),
            (Some(base), None) => StructName::Named(self.strings.intern(base)),
            (Some(base), Some(ending)) => {
                StructName::Named(self.strings.intern(&format!("{base}.{ending}")))
            }
        };
        self.intern_type(Type::Named(name))
    }

    /// The identified structs in the order of first use, each after those within it.
    fn structs_in_use(&self) -> Vec<TypeId> {
        let mut pending = Vec::new();
        let mut push = |id| {
            if matches!(id, Id::Type(ty) if ty > TypeId::DOUBLE)
                || matches!(id, Id::Constant(_) | Id::Attributes(_) | Id::Signature(_))
            {
                pending.push((id, false));
            }
        };
        self.globals().for_each(|(_, global)| global.visit(&mut push));
        self.nodes_with_constants()
            .into_iter()
            .for_each(|id| self.node(id).fields.visit(&mut push));
        pending.reverse();

        let (mut seen, mut structs) = (FxHashSet::default(), Vec::new());
        while let Some((id, are_parts_done)) = pending.pop() {
            if let (Id::Type(ty), true) = (id, are_parts_done) {
                structs.push(ty);
            } else if seen.insert(id) {
                if matches!(id, Id::Type(ty) if matches!(self.ty(ty), Type::Named(_))) {
                    pending.push((id, true));
                }
                let first = pending.len();
                let push = &mut |part| pending.push((part, false));
                match id {
                    Id::Type(ty) => self.resolved_type(ty).visit(push),
                    Id::Constant(constant) => self.constant(constant).visit(push),
                    Id::Attributes(set) => self.attributes(set).visit(push),
                    Id::Signature(signature) => self.signature(signature).visit(push),
                    Id::Symbol(_) | Id::Node(_) | Id::Global(_) => {}
                }
                pending[first..].reverse();
            }
        }
        structs
    }

    /// LLVM orders the kinds that it does not know by where in the whole input each first appeared.
    fn sort_attachments_by_name(&mut self) {
        self.kind_ranks = Arc::default();
        for id in self.global_ids().to_vec() {
            let key = |attachment: &Attachment| {
                (attachment.kind.index().min(sym::FIXED_KINDS), self.text(attachment.kind))
            };
            let is_sorted = |attachments: &[Attachment]| attachments.is_sorted_by_key(key);
            let mut global = self.global(id).clone();
            let unsorted: Vec<_> = (global.body().into_iter())
                .flat_map(|body| body.insts().filter(|&inst| !is_sorted(body.attachments(inst))))
                .collect();
            if unsorted.is_empty() && is_sorted(&global.attachments) {
                continue;
            }
            global.attachments.sort_by_key(key);
            for inst in unsorted {
                let body = global
                    .function_mut()
                    .and_then(|function| function.body.as_mut())
                    .map(Arc::make_mut);
                body.into_iter().for_each(|body| {
                    body.attachments[body.insts[inst.index()].attachments.range()].sort_by_key(key)
                });
            }
            *self.global_mut(id) = global;
        }
    }
}
