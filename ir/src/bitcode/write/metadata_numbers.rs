//! The numbers of a module's metadata. Strings come first, then constants, then nodes.

use super::nodes::{self, Reference};
use super::{EncodeError, Result, Uses, Value};
use crate::model::debug_info::Kind;
use crate::model::id_table::IdTable;
use crate::model::uniqued::FxIndexSet;
use crate::{ConstId, Metadata, Module, NodeId, Symbol};

pub(super) struct MetadataNumbers {
    pub strings: IdTable<Symbol>,
    values: FxIndexSet<Value>,
    /// The `n` of each `!DIExpression(DW_OP_consts, n)` that a bound stands for.
    pub constant_expressions: FxIndexSet<i64>,
    pub nodes: IdTable<NodeId>,
    first_node: u64,
    /// Attachment kinds are numbered apart from the rest.
    pub kinds: IdTable<Symbol>,
}

/// What metadata says in place of a constant that mentions a removed global.
pub(super) fn surviving(module: &Module, id: ConstId) -> Value {
    match module.has_all_globals_in(id) {
        true => Value::Const(id),
        false => Value::Poison(module.constant(id).ty),
    }
}

impl MetadataNumbers {
    pub fn new(module: &Module, uses: &Uses) -> Self {
        let mut kinds = uses.attachment_kinds.order().to_vec();
        kinds.sort_by_key(|kind| module.kind_ranks.get(kind).copied().unwrap_or(u64::MAX));
        let mut numbers = Self {
            strings: uses.strings.clone(),
            values: uses
                .wrapped
                .order()
                .iter()
                .map(|&constant| surviving(module, constant))
                .collect(),
            constant_expressions: FxIndexSet::default(),
            nodes: IdTable::new(module),
            first_node: 0,
            kinds: IdTable::new(module),
        };
        numbers.kinds.extend(kinds);
        let named = module.named_metadata.iter().flat_map(|list| list.nodes.iter());
        numbers.add_nodes(module, named.chain(uses.nodes.order()).rev().copied().collect());
        numbers.first_node =
            (numbers.first_expression() + numbers.constant_expressions.len()) as u64;
        numbers
    }

    /// Numbers all below `roots`, last root first. Children come first where that is possible, since
    /// LLVM's reader has to patch up a uniqued node whose operands come later. Those of a distinct
    /// node may wait, and so become roots.
    fn add_nodes(&mut self, module: &Module, mut roots: Vec<NodeId>) {
        let (mut entered, mut pending) = (IdTable::new(module), Vec::new());
        while let Some((id, children_done)) =
            pending.pop().or_else(|| roots.pop().map(|root| (root, false)))
        {
            if children_done {
                self.nodes.insert(id);
                continue;
            }
            if !entered.insert(id) {
                continue;
            }
            let node = module.node(id);
            let kind = node.kind.and_then(Kind::named);
            match node.distinct {
                true => _ = self.nodes.insert(id),
                false => pending.push((id, true)),
            }
            for field in node.fields.iter().rev() {
                match field.value {
                    Metadata::Node(child) if entered.contains(child) => {}
                    Metadata::Node(child) if node.distinct => roots.push(child),
                    Metadata::Node(child) => pending.push((child, false)),
                    Metadata::String(text) | Metadata::Text(text) => _ = self.strings.insert(text),
                    Metadata::Const(id) => self
                        .values
                        .extend(module.has_all_globals_in(id).then_some(Value::Const(id))),
                    Metadata::Null | Metadata::Word(_) => {}
                    Metadata::Int(_) | Metadata::WideInt(_) | Metadata::Bool(_) => {
                        match kind.and_then(|kind| nodes::bound(module, kind, node, field)) {
                            Some(Reference::Value(value)) => _ = self.values.insert(value),
                            Some(Reference::Expression(expression)) => {
                                _ = self.constant_expressions.insert(expression)
                            }
                            _ => {}
                        }
                    }
                }
            }
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.values.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.first_node as usize + self.nodes.len()
    }

    fn first_expression(&self) -> usize {
        self.strings.len() + self.values.len()
    }

    pub fn of_value(&self, value: Value) -> Option<usize> {
        Some(self.strings.len() + self.values.get_index_of(&value)?)
    }

    pub fn of_node(&self, id: NodeId) -> u64 {
        self.first_node + u64::from(self.nodes.get(id).expect("nodes are numbered first"))
    }

    /// What a record holds for a reference. Most are one too high, which leaves zero for `null`.
    #[inline(always)]
    pub fn slot(&self, reference: Reference) -> Result<u64> {
        let number = match reference {
            Reference::Node(id) => return Ok(self.of_node(id) + 1),
            Reference::RequiredNode(id) => return Ok(self.of_node(id)),
            Reference::String(text) => self.strings.get(text).map(|index| index as usize),
            Reference::Value(value) => self.of_value(value),
            Reference::Expression(value) => self
                .constant_expressions
                .get_index_of(&value)
                .map(|index| self.first_expression() + index),
        };
        // Of an instruction's location, only the nodes were numbered.
        number
            .map(|index| index as u64 + 1)
            .ok_or_else(|| EncodeError::in_bitcode("a location that holds a string or a constant"))
    }
}
