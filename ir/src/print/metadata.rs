//! Metadata.

use super::template::{Hole, Printer};
use crate::model::strings::sym;
use crate::{
    Attachment, ConstId, ConstantKind, Field, Metadata, Module, NamedMetadata, Node, NodeId,
    Operand,
};

/// Whether a node is spelled out where it is used, and so has no number.
pub(super) fn is_inline(node: Node<'_>) -> bool {
    node.kind == Some(sym::DI_EXPRESSION)
}

/// Whether a node holds a constant that may mention a struct or a global.
pub(super) fn holds_rich_constant(module: &Module, node: Node<'_>) -> bool {
    let mut constants = node.values().filter_map(Metadata::as_const);
    constants.any(|constant| {
        !matches!(module.constant(constant).kind, ConstantKind::Int(_) | ConstantKind::Float(_))
    })
}

/// Whether two entries in a row are parts of one field such as `flags: A | B`.
fn are_flags(first: Field, second: Field) -> bool {
    let is_flag =
        |value| matches!(value, Metadata::Word(_) | Metadata::Int(_) | Metadata::WideInt(_));
    first.name == second.name
        && first.name.is_some()
        && is_flag(first.value)
        && is_flag(second.value)
}

impl Module {
    /// Whether metadata may still mention this constant.
    pub(crate) fn has_all_globals_in(&self, constant: ConstId) -> bool {
        let mut has_all = true;
        self.for_each_constant_in(constant, |part| match part.kind {
            ConstantKind::Global(id) => has_all &= self.contains(id),
            ConstantKind::BlockAddress(id, _) => {
                has_all &= self.globals.get(id).is_some_and(|global| global.body().is_some())
            }
            _ => {}
        });
        has_all
    }

    /// Whether a node is written as `distinct`, which it also is once it has lost a global.
    pub(crate) fn is_written_distinct(&self, node: Node<'_>) -> bool {
        node.distinct
            || node
                .values()
                .filter_map(Metadata::as_const)
                .any(|constant| !self.has_all_globals_in(constant))
    }
}

impl Printer<'_> {
    pub fn node_reference(&mut self, id: NodeId) {
        // Looking up a number is quicker than looking at the node.
        if let Some(number) = self.numbering.and_then(|numbering| numbering.node_number(id)) {
            self.put("!");
            return self.number(number);
        }
        match self.module.node(id) {
            node if is_inline(node) => self.node_contents(node),
            _ => self.hole("!", Hole::Node(id)),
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
        let mut fields = match node.fields {
            [spelled @ .., Field { name: Some(sym::BIT_WIDTH), .. }] => spelled,
            all => all,
        };
        let mut previous: Option<Field> = None;
        while let [field, rest @ ..] = fields {
            match previous {
                Some(previous) if are_flags(previous, *field) => self.put(" | "),
                _ => {
                    if previous.is_some() {
                        self.put(", ");
                    }
                    if let Some(name) = field.name {
                        self.label(name);
                        self.put(" ");
                    }
                }
            }
            previous = Some(*field);
            if field.name == Some(sym::OPERANDS) {
                fields = self.generic_operands(fields);
            } else {
                self.metadata(field.value);
                fields = rest;
            }
        }
        self.put(")");
    }

    /// Prints the `operands` at the start of `fields` as one list, and gives the rest.
    #[cold]
    fn generic_operands<'f>(&mut self, fields: &'f [Field]) -> &'f [Field] {
        let count = fields.iter().take_while(|field| field.name == Some(sym::OPERANDS)).count();
        self.put("{");
        self.list(&fields[..count], |printer, field| printer.metadata(field.value));
        self.put("}");
        &fields[count..]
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
            self.value(Operand::Node(attachment.node));
        }
    }

    pub fn named_metadata(&mut self, list: &NamedMetadata) {
        self.metadata_name(list.name);
        self.put(" = !{");
        self.list(list.nodes.iter().copied(), Self::node_reference);
        self.put("}\n");
    }
}
