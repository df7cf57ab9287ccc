//! Debug info in forms that newer versions of LLVM no longer read.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::has_records;
use crate::model::strings::sym;
use crate::{Field, Flags, GlobalId, Metadata, Module, Node, NodeId, Op, Operand};

/// The lists of a compile unit, and the version from which each holds nothing that is local to a function.
const UNIT_LISTS: [(&str, u32); 3] = [("imports", 17), ("enums", 23), ("globals", 23)];

pub(super) fn upgrade(module: &mut Module, version: u32) {
    let intrinsics: FxHashMap<_, _> = (module.globals())
        .filter_map(|(id, _)| {
            Some((id, module.global_name(id).strip_prefix("llvm.dbg.")?.to_owned()))
        })
        .filter(|entry| ["value", "declare", "assign", "label", "addr"].contains(&&*entry.1))
        .collect();
    if !intrinsics.is_empty() && has_records(module) {
        replace_debug_intrinsics(module, &intrinsics);
    }
    if version >= 21 {
        rename_word(module, "DW_CC_LLVM_OpenCLKernel", "DW_CC_LLVM_DeviceKernel");
    }
    for unit in module.named_metadata("llvm.dbg.cu").unwrap_or_default().to_vec() {
        for (list, _) in UNIT_LISTS.into_iter().filter(|&(_, since)| version >= since) {
            move_to_subprograms(module, unit, list);
        }
    }
}

/// Moves the entries of a unit's list that belong to a function into that function's `retainedNodes`.
fn move_to_subprograms(module: &mut Module, unit: NodeId, list: &str) {
    let entries = |module: &Module, owner, list| -> Vec<Metadata> {
        let tuple = module.field(owner, list).and_then(Metadata::as_node);
        tuple.into_iter().flat_map(|tuple| module.node(tuple).values()).collect()
    };
    let (mut kept, mut moved) = (Vec::new(), IndexMap::<_, Vec<_>>::new());
    for entry in entries(module, unit, list) {
        match entry.as_node().and_then(|entry| enclosing_subprogram(module, entry)) {
            Some(subprogram) => moved.entry(subprogram).or_default().push(entry),
            None => kept.push(entry),
        }
    }
    if !moved.is_empty() {
        set_list(module, unit, list, kept);
    }
    for (subprogram, mut added) in moved {
        let retained = entries(module, subprogram, "retainedNodes");
        added.retain(|entry| !retained.contains(entry));
        set_list(module, subprogram, "retainedNodes", [retained, added].concat());
    }
}

/// The subprogram that holds a type, variable or import directly or through lexical blocks.
fn enclosing_subprogram(module: &Module, entry: NodeId) -> Option<NodeId> {
    let child = |node, name| module.field(node, name)?.as_node();
    let start = child(child(entry, "var").unwrap_or(entry), "scope");
    std::iter::successors(start, |&block| child(block, "scope"))
        .take(module.nodes.len())
        .find(|&scope| !module.node_kind(scope).starts_with("DILexicalBlock"))
        .filter(|&scope| module.node_kind(scope) == "DISubprogram")
}

fn set_list(module: &mut Module, owner: NodeId, list: &str, entries: Vec<Metadata>) {
    let field =
        Field { name: Some(module.intern(list)), value: Metadata::Node(module.tuple(entries)) };
    let Node { kind, distinct, fields } = module.node(owner);
    let mut fields = fields.to_vec();
    match fields.iter_mut().find(|old| old.name == field.name) {
        Some(old) => *old = field,
        None => fields.push(field),
    }
    module.nodes.replace(owner, Node { kind, distinct, fields: &fields });
}

/// `call void @llvm.dbg.value(a, b, c), !dbg d` becomes `#dbg_value(a, b, c, d)`.
fn replace_debug_intrinsics(module: &mut Module, intrinsics: &FxHashMap<GlobalId, String>) {
    for function in Vec::from_iter(module.bodies().map(|entry| entry.0)) {
        let mut editor = module.edit(function);
        for inst in Vec::from_iter(editor.insts()) {
            let callee = editor.module().direct_callee(&editor, inst);
            let Some(kind) = callee.and_then(|callee| intrinsics.get(&callee)) else { continue };
            let Some(location) = editor.debug_location(inst) else {
                editor.erase(inst);
                continue;
            };
            let mut operands = [&editor.operands(inst)[1..], &[Operand::Node(location)]].concat();
            let module = editor.module_mut();
            // The address of a variable is its value behind a pointer.
            if let ("addr", [_, _, Operand::Node(expression), _]) = (&**kind, &mut operands[..]) {
                *expression = dereferenced(module, *expression);
            }
            let name =
                module.intern(format!("dbg_{}", if kind == "addr" { "value" } else { kind }));
            editor.rewrite(inst, Op::DebugRecord(name), operands);
            editor.set_flags(inst, Flags::empty());
            editor.set_attachments(inst, []);
        }
    }
    module.retain_globals(|id| !intrinsics.contains_key(&id));
}

fn dereferenced(module: &mut Module, expression: NodeId) -> NodeId {
    let [deref, fragment] = ["DW_OP_deref", "DW_OP_LLVM_fragment"]
        .map(|word| Field::from(Metadata::Word(module.intern(word))));
    let mut fields = module.node(expression).fields.to_vec();
    fields
        .insert(fields.iter().position(|&field| field == fragment).unwrap_or(fields.len()), deref);
    module.add_node(Node { kind: Some(sym::DI_EXPRESSION), distinct: false, fields: &fields })
}

fn rename_word(module: &mut Module, old: &str, new: &str) {
    let [old, new] = [old, new].map(|word| Metadata::Word(module.intern(word)));
    for id in (0..module.nodes.len()).map(NodeId::new) {
        let Node { kind, distinct, fields } = module.node(id);
        if fields.iter().any(|field| field.value == old) {
            let renamed = |field: &Field| Field {
                value: if field.value == old { new } else { field.value },
                ..*field
            };
            let fields: Vec<_> = fields.iter().map(renamed).collect();
            module.nodes.replace(id, Node { kind, distinct, fields: &fields });
        }
    }
}
