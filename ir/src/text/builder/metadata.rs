//! Metadata.

use super::patterns::Reading;
use super::{Builder, Fault, Mark, Result, Span, decimal};
use crate::model::strings::sym;
use crate::text::fragment::NodeRef;
use crate::{ConstantKind, Field, Metadata, Node, NodeId, Symbol, Type};

impl Builder<'_> {
    pub fn field_mark(&self) -> Mark {
        Mark::of(&self.fields)
    }

    pub fn field(&mut self, name: Option<Symbol>, value: Metadata) {
        self.fields.push(Field { name, value });
    }

    pub(super) fn label_name(&mut self, at: Span) -> Symbol {
        let name = Span::new(at.start, at.end - 1);
        if self.bytes(at)[0] == b'"' { self.string(name) } else { self.word(name) }
    }

    pub fn named_field(&mut self, label: Span, value: Metadata) -> Symbol {
        let name = self.label_name(label);
        self.field(Some(name), value);
        name
    }

    pub fn bare_number(&mut self, at: Span) -> Result<Metadata> {
        if let Some(Ok(small)) = decimal(self.bytes(at)).map(u32::try_from) {
            self.patterns.note(at, Reading::Literal);
            return Ok(Metadata::Int(small));
        }
        let value = self.unsized_integer(at)?;
        Ok(self.module.bare_integer(value))
    }

    /// An integer that has no type, and so keeps all its bits.
    pub(super) fn unsized_integer(&self, at: Span) -> Result<ConstantKind> {
        // A digit is at most four bits.
        let bits = (at.end - at.start).saturating_mul(4).saturating_add(1).max(128);
        if bits > Type::MAX_INT_BITS {
            return self.expected("a number of at most 8388608 bits", at);
        }
        self.integer(at, bits)
    }

    pub fn node_string(&mut self, at: Span) -> Symbol {
        self.patterns.note(at, Reading::Literal);
        self.string(at)
    }

    pub fn node_kind(&mut self, name: Span, start: Mark) -> Result<Symbol> {
        let kind = self.name(name);
        let is_atom = |field: &Field| {
            matches!(field.value, Metadata::Word(_) | Metadata::Int(_) | Metadata::WideInt(_))
        };
        // An expression is printed in place, so it must not lead to other nodes.
        if kind == sym::DI_EXPRESSION && !self.fields[start.index()..].iter().all(is_atom) {
            return Err(Fault::new(name, "a `!DIExpression` holds only operations and numbers"));
        }
        Ok(kind)
    }

    pub fn numbered_node(&mut self, at: Span) -> Result<NodeId> {
        let number = self.id_number(at)?;
        let node = self.fragment.refer_to(NodeRef::Numbered(number));
        self.patterns.note(at, Reading::Node(node));
        Ok(node)
    }

    fn push_node(&mut self, (kind, start): (Option<Symbol>, Mark), distinct: bool) -> u32 {
        let index = self.fragment.nodes.push(Node {
            kind,
            distinct,
            fields: &self.fields[start.index()..],
        });
        self.fields.truncate(start.index());
        index as u32
    }

    pub fn inline_node(&mut self, body: (Option<Symbol>, Mark)) -> NodeId {
        // Debug records spell this one out by the thousand.
        let is_empty_expression =
            body.0 == Some(sym::DI_EXPRESSION) && body.1.index() == self.fields.len();
        let index = match self.fragment.empty_expression {
            Some(index) if is_empty_expression => index,
            _ => self.push_node(body, false),
        };
        if is_empty_expression {
            self.fragment.empty_expression = Some(index);
        }
        self.fragment.refer_to(NodeRef::Inline(index))
    }

    pub fn define_node(
        &mut self,
        name: Span,
        distinct: bool,
        body: (Option<Symbol>, Mark),
        end: u32,
    ) -> Result<()> {
        let definition = (self.id_number(name)?, self.push_node(body, distinct));
        self.fragment.node_numbers.push(definition);
        self.learn_node(name, end, definition.1 as usize);
        Ok(())
    }

    pub fn define_named_metadata(&mut self, name: Span, start: Mark) {
        let name = self.name(name);
        let nodes = self.fields.drain(start.index()..).filter_map(|field| field.value.as_node());
        self.fragment.named_metadata.push((name, nodes.collect()));
    }
}
