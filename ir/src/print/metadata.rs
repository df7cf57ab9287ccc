//! Metadata.

use super::template::{Hole, Printer};
use crate::model::strings::sym;
use crate::{Attachment, ConstId, ConstantKind, Metadata, Module, NamedMetadata, Node, NodeId};

/// Whether a node is spelled out where it is used, and so has no number.
pub(super) fn is_inline(module: &Module, id: NodeId) -> bool {
    module.node(id).kind == Some(sym::DI_EXPRESSION)
}

/// Whether a node holds a constant that may mention a struct or a global.
pub(super) fn holds_rich_constant(module: &Module, id: NodeId) -> bool {
    let mut constants = module.node(id).values().filter_map(Metadata::as_const);
    constants.any(|it| {
        !matches!(module.constant(it).kind, ConstantKind::Int(_) | ConstantKind::Float(_))
    })
}

impl Module {
    /// Whether metadata may still mention this constant.
    pub(crate) fn has_all_globals_in(&self, constant: ConstId) -> bool {
        let mut has_all = true;
        self.for_each_constant_in(constant, |it| match it.kind {
            ConstantKind::Global(id) => has_all &= self.contains(id),
            ConstantKind::BlockAddress(id, _) => {
                has_all &= self.globals.get(id).is_some_and(|it| it.body().is_some())
            }
            _ => {}
        });
        has_all
    }

    /// Whether a node is written as `distinct`, which it also is once it has lost a global.
    pub(crate) fn is_written_distinct(&self, node: Node<'_>) -> bool {
        node.distinct
            || node.values().filter_map(Metadata::as_const).any(|it| !self.has_all_globals_in(it))
    }
}

impl Printer<'_> {
    pub fn node_reference(&mut self, id: NodeId) {
        if is_inline(self.module, id) {
            self.node_contents(self.module.node(id));
        } else {
            self.hole("!", Hole::Node(id));
        }
    }

    /// The line of a node, after its number.
    pub fn node_definition(&mut self, id: NodeId) {
        let node = self.module.node(id);
        self.put(if self.module.is_written_distinct(node) { " = distinct " } else { " = " });
        self.node_contents(node);
        self.put("\n");
    }

    fn node_contents(&mut self, node: Node<'_>) {
        let Some(kind) = node.kind else {
            self.put("!{");
            self.list(node.values(), Self::metadata);
            return self.put("}");
        };
        self.metadata_name(kind);
        self.put("(");
        self.list(
            node.fields.chunk_by(|a, b| a.name.is_some() && a.name == b.name),
            |printer, run| {
                if let Some(name) = run[0].name {
                    printer.label(name);
                    printer.put(" ");
                }
                if run[0].name == Some(sym::OPERANDS) {
                    printer.put("{");
                    printer.list(run, |printer, field| printer.metadata(field.value));
                    return printer.put("}");
                }
                let is_flag = |value| {
                    matches!(value, Metadata::Word(_) | Metadata::Int(_) | Metadata::WideInt(_))
                };
                printer.metadata(run[0].value);
                for pair in run.windows(2) {
                    match pair[1].name {
                        Some(name) if !(is_flag(pair[0].value) && is_flag(pair[1].value)) => {
                            printer.put(", ");
                            printer.label(name);
                            printer.put(" ");
                        }
                        _ => printer.put(" | "),
                    }
                    printer.metadata(pair[1].value);
                }
            },
        );
        self.put(")");
    }

    fn metadata(&mut self, value: Metadata) {
        match value {
            Metadata::Node(id) => self.node_reference(id),
            Metadata::String(text) => {
                self.put("!");
                self.string(text);
            }
            Metadata::Const(id) if self.module.has_all_globals_in(id) => self.typed_constant(id),
            Metadata::Null | Metadata::Const(_) => self.put("null"),
            Metadata::Text(text) => self.string(text),
            Metadata::Word(word) => self.symbol(word),
            Metadata::Bool(value) => self.put(if value { "true" } else { "false" }),
            Metadata::Int(value) => self.number(value),
            Metadata::WideInt(id) => self.constant(id),
        }
    }

    pub fn attachments(&mut self, attachments: &[Attachment], separator: &str) {
        for attachment in attachments {
            self.put(separator);
            self.metadata_name(attachment.kind);
            self.put(" ");
            self.node_reference(attachment.node);
        }
    }

    pub fn named_metadata(&mut self, list: &NamedMetadata) {
        self.metadata_name(list.name);
        self.put(" = !{");
        self.list(list.nodes.iter().copied(), Self::node_reference);
        self.put("}\n");
    }
}
