//! The `atomGroup` of debug locations, which ties together the instructions of one step in a debugger.
//!
//! The optimiser takes these numbers from one counter for a whole source file, so they show what else
//! was in it. All that matters is which are equal within a function: 211, 214, 211 become 1, 2, 1.

use kerf_ir::{Attachment, GlobalId, Metadata, Module, Node, NodeId, Symbol};
use rustc_hash::FxHashMap;

pub(super) fn renumber(module: &mut Module) {
    let Some(field) = module.symbol("atomGroup") else { return };
    for function in Vec::from_iter(module.bodies().map(|(id, _)| id)) {
        renumber_in(module, function, field);
    }
}

fn renumber_in(module: &mut Module, function: GlobalId, field: Symbol) {
    let Some(body) = module.global(function).body() else { return };
    let group_of =
        |location| module.node(location).fields.iter().find(|entry| entry.name == Some(field));
    let mut groups = FxHashMap::default();
    let mut changes = Vec::new();
    for inst in body.insts() {
        let Some(location) = body.debug_location(inst) else { continue };
        // Zero stands for no group.
        let old =
            group_of(location).map(|entry| entry.value).filter(|&group| group != Metadata::Int(0));
        let Some(old) = old else { continue };
        let next = Metadata::Int(groups.len() as u32 + 1);
        let new = *groups.entry(old).or_insert(next);
        changes.extend((new != old).then_some((inst, location, new)));
    }
    if changes.is_empty() {
        return;
    }

    let (mut editor, mut copies) = (module.edit(function), FxHashMap::default());
    for (inst, old, group) in changes {
        let copy = || with_field(editor.module_mut(), old, field, group);
        let node = *copies.entry(old).or_insert_with(copy);
        let attachments = editor.attachments(inst).iter();
        let attachments = attachments.map(|&attached| {
            if attached.node == old { Attachment { node, ..attached } } else { attached }
        });
        let attachments = Vec::from_iter(attachments);
        editor.set_attachments(inst, attachments);
    }
}

fn with_field(module: &mut Module, id: NodeId, name: Symbol, value: Metadata) -> NodeId {
    let Node { kind, distinct, fields } = module.node(id);
    let mut fields = fields.to_vec();
    fields
        .iter_mut()
        .filter(|field| field.name == Some(name))
        .for_each(|field| field.value = value);
    module.add_node(Node { kind, distinct, fields: &fields })
}
