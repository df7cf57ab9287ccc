//! Metadata.

use std::sync::Arc;

use super::id_table::IdTable;
use crate::{ConstId, Module, NodeId, Symbol};

/// An operand of a tuple, or the value of a field of a specialised node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metadata {
    /// `null`
    Null,
    /// Another node.
    Node(NodeId),
    /// `!"string"`
    String(Symbol),
    /// A typed constant such as `i32 1` or `ptr @f`.
    Const(ConstId),
    /// In a specialised node, a quoted string without the `!`.
    Text(Symbol),
    /// In a specialised node, a bare word such as `DW_TAG_member`.
    Word(Symbol),
    /// In a specialised node, `true` or `false`.
    Bool(bool),
    /// In a specialised node, a bare number.
    Int(u32),
    /// A bare number that is negative or needs more bits, as an integer constant of any width.
    WideInt(ConstId),
}

impl Metadata {
    /// The node that this is.
    pub fn as_node(self) -> Option<NodeId> {
        if let Self::Node(id) = self { Some(id) } else { None }
    }

    /// The string that this is, with or without a `!`.
    pub fn as_string(self) -> Option<Symbol> {
        if let Self::String(symbol) | Self::Text(symbol) = self { Some(symbol) } else { None }
    }

    /// The typed constant that this is.
    pub fn as_const(self) -> Option<ConstId> {
        if let Self::Const(id) = self { Some(id) } else { None }
    }
}

/// One entry of a [`Node`].
///
/// A field with several values (`flags: A | B`) is a run of entries with the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name; `None` in a tuple or a `!DIExpression`.
    pub name: Option<Symbol>,
    /// Its value.
    pub value: Metadata,
}

impl From<Metadata> for Field {
    fn from(value: Metadata) -> Self {
        Self { name: None, value }
    }
}

/// A metadata node: a tuple `!{...}`, or a specialised node `!Kind(name: value, ...)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node<'a> {
    /// `None` for a tuple, else a name such as `DILocation`.
    pub kind: Option<Symbol>,
    /// Whether it has an identity of its own. Other nodes are shared by value.
    pub distinct: bool,
    /// Its entries.
    pub fields: &'a [Field],
}

impl<'a> Node<'a> {
    /// The values of its entries.
    pub fn values(
        &self,
    ) -> impl ExactSizeIterator<Item = Metadata> + DoubleEndedIterator + use<'a> {
        self.fields.iter().map(|field| field.value)
    }

    /// The value at a position.
    pub fn get(&self, index: usize) -> Option<Metadata> {
        self.fields.get(index).map(|field| field.value)
    }

    /// The nodes among its values.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<'a> {
        self.values().filter_map(Metadata::as_node)
    }
}

/// A node on an instruction or a global: `!kind !0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    /// Its kind, without the `!`.
    pub kind: Symbol,
    /// The node.
    pub node: NodeId,
}

impl Attachment {
    /// Puts attachments in LLVM's order: the kinds that it knows first, the others as they are.
    pub(crate) fn sort(attachments: &mut [Self]) {
        attachments.sort_by_key(|attachment| {
            attachment.kind.index().min(super::strings::sym::FIXED_KINDS)
        });
    }
}

/// A module-level list: `!name = !{!0, !1}`.
#[derive(Clone, Debug)]
pub struct NamedMetadata {
    /// Its name, without the `!`.
    pub name: Symbol,
    /// Its nodes, which selections share.
    pub nodes: Arc<[NodeId]>,
}

/// Metadata.
///
/// ```
/// use kerf_ir::{Metadata, Module};
///
/// let mut module = Module::default();
/// let producer = Metadata::String(module.intern("my compiler"));
/// let node = module.tuple([producer]);
/// module.set_named_metadata("llvm.ident", [node]);
/// assert!(module.to_string().contains(r#"!0 = !{!"my compiler"}"#));
/// ```
impl Module {
    /// The node behind an id.
    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.nodes.get(id)
    }

    /// The kind of a specialised node, such as `DISubprogram`; empty for a tuple.
    pub fn node_kind(&self, id: NodeId) -> &str {
        self.text(self.node(id).kind.unwrap_or(Symbol::EMPTY))
    }

    /// The value of a specialised node's field, if it was given.
    pub fn field(&self, id: NodeId, name: &str) -> Option<Metadata> {
        let mut fields = self.node(id).fields.iter();
        fields
            .find(|field| field.name.is_some_and(|symbol| self.text(symbol) == name))
            .map(|field| field.value)
    }

    /// The id of a node: a new one if it is `distinct`, else that of any equal node.
    pub fn add_node(&mut self, node: Node<'_>) -> NodeId {
        self.nodes.add(node)
    }

    /// The id of the tuple of these values.
    pub fn tuple(&mut self, values: impl IntoIterator<Item = Metadata>) -> NodeId {
        let fields: Vec<_> = values.into_iter().map(Field::from).collect();
        self.add_node(Node { kind: None, distinct: false, fields: &fields })
    }

    /// Replaces the entries of a node, for all that refer to it. The node becomes `distinct`.
    pub fn set_fields(&mut self, id: NodeId, fields: &[Field]) {
        let kind = self.node(id).kind;
        self.nodes.replace(id, Node { kind, distinct: true, fields });
    }

    /// All named metadata, in order.
    pub fn all_named_metadata(&self) -> &[NamedMetadata] {
        &self.named_metadata
    }

    /// The nodes of the list `!name`.
    pub fn named_metadata(&self, name: &str) -> Option<&[NodeId]> {
        self.named_metadata
            .iter()
            .find(|list| self.text(list.name) == name)
            .map(|list| &*list.nodes)
    }

    /// Sets the list `!name`, which comes last if it is new.
    pub fn set_named_metadata(&mut self, name: &str, nodes: impl Into<Arc<[NodeId]>>) {
        let (name, nodes) = (self.intern(name), nodes.into());
        match self.named_metadata.iter_mut().find(|list| list.name == name) {
            Some(list) => list.nodes = nodes,
            None => self.named_metadata.push(NamedMetadata { name, nodes }),
        }
    }

    /// Removes the list `!name`.
    pub fn remove_named_metadata(&mut self, name: &str) {
        let name = self.symbol(name);
        self.named_metadata.retain(|list| Some(list.name) != name);
    }

    /// Visits each node that `roots` lead to, once, going on below those for which `visit` is true.
    /// It needs no stack, and its cost follows the nodes visited, not the size of the module.
    pub fn walk_nodes(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
        mut visit: impl FnMut(NodeId, Node<'_>) -> bool,
    ) {
        let mut seen = IdTable::new(self);
        let mut pending = Vec::new();
        for root in roots {
            pending.push(root);
            while let Some(id) = pending.pop() {
                if seen.insert(id) && visit(id, self.node(id)) {
                    pending.extend(
                        self.node(id).children().rev().filter(|&child| !seen.contains(child)),
                    );
                }
            }
        }
    }
}
