//! The storage of metadata nodes, in two layers so that selections can share the lower.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ids::Run;
use crate::{Field, Node, NodeId, Symbol};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Head {
    pub kind: Option<Symbol>,
    pub distinct: bool,
    pub fields: Run,
}

/// Nodes side by side, as a reader builds them.
#[derive(Clone, Default)]
pub(crate) struct NodeList {
    pub heads: Vec<Head>,
    pub fields: Vec<Field>,
}

impl NodeList {
    fn view(&self, head: Head) -> Node<'_> {
        Node { kind: head.kind, distinct: head.distinct, fields: &self.fields[head.fields.range()] }
    }

    pub fn get(&self, index: usize) -> Node<'_> {
        self.view(self.heads[index])
    }

    fn store(&mut self, node: Node<'_>) -> Head {
        let fields = Run::push(&mut self.fields, node.fields.iter().copied());
        Head { kind: node.kind, distinct: node.distinct, fields }
    }

    /// Adds all of `other`. The ids in its fields stay as they are.
    pub fn append(&mut self, other: &Self) {
        let offset = self.fields.len() as u32;
        self.heads.extend(other.heads.iter().map(|&head| Head {
            fields: Run { start: head.fields.start + offset, ..head.fields },
            ..head
        }));
        self.fields.extend_from_slice(&other.fields);
    }

    pub fn push(&mut self, node: Node<'_>) -> usize {
        let head = self.store(node);
        self.heads.push(head);
        self.heads.len() - 1
    }

    pub fn set_fields(&mut self, index: usize, fields: &[Field]) {
        if self.get(index).fields != fields {
            self.heads[index].fields = Run::push(&mut self.fields, fields.iter().copied());
        }
    }
}

pub(crate) fn hash_node(node: Node<'_>) -> u64 {
    FxBuildHasher.hash_one(node)
}

#[derive(Clone, Default)]
struct Layer {
    list: NodeList,
    /// The positions of the uniqued nodes. Most modules are never edited, so it is built on demand.
    by_value: OnceLock<HashTable<u32>>,
}

impl Layer {
    fn index(&self) -> &HashTable<u32> {
        self.by_value.get_or_init(|| {
            let mut table = HashTable::with_capacity(self.list.heads.len());
            for index in
                (0..self.list.heads.len()).filter(|&index| !self.list.heads[index].distinct)
            {
                register(&mut table, &self.list, index, hash_node(self.list.get(index)));
            }
            table
        })
    }

    fn find(&self, node: Node<'_>, hash: u64) -> Option<usize> {
        self.index()
            .find(hash, |&index| self.list.get(index as usize) == node)
            .map(|&index| index as usize)
    }

    /// Notes a uniqued node that is new or has changed.
    fn changed(&mut self, index: usize, hash: u64) {
        if let Some(table) = self.by_value.get_mut() {
            register(table, &self.list, index, hash);
        }
    }
}

fn register(table: &mut HashTable<u32>, list: &NodeList, index: usize, hash: u64) {
    table.insert_unique(hash, index as u32, |&other| hash_node(list.get(other as usize)));
}

#[derive(Clone, Default)]
pub(crate) struct NodeTable {
    shared: Arc<Layer>,
    shared_len: usize,
    own: Layer,
    /// Shared nodes as this module has changed them; their fields are in `own`.
    replaced: FxHashMap<NodeId, Head>,
}

impl NodeTable {
    /// `by_value` lists the positions of the uniqued nodes.
    pub fn new(list: NodeList, by_value: HashTable<u32>) -> Self {
        Self { own: Layer { list, by_value: by_value.into() }, ..Self::default() }
    }

    /// Lends the nodes to a reader, which gives them back with [`NodeTable::put_list`].
    pub fn take_list(&mut self) -> NodeList {
        debug_assert_eq!(self.shared_len, 0);
        std::mem::take(&mut self.own).list
    }

    pub fn put_list(&mut self, list: NodeList) {
        self.own = Layer { list, by_value: OnceLock::new() };
    }

    /// Makes room for more uniqued nodes. Growing bit by bit would hash all of them again each time.
    pub fn expect_more(&mut self, count: usize) {
        self.own.index();
        let Layer { list, by_value } = &mut self.own;
        let rehash = |&other: &u32| hash_node(list.get(other as usize));
        by_value.get_mut().into_iter().for_each(|table| table.reserve(count, rehash));
    }

    pub fn len(&self) -> usize {
        self.shared_len + self.own.list.heads.len()
    }

    #[inline(always)]
    pub fn get(&self, id: NodeId) -> Node<'_> {
        if let Some(own) = id.index().checked_sub(self.shared_len) {
            return self.own.list.get(own);
        }
        self.get_shared(id)
    }

    fn get_shared(&self, id: NodeId) -> Node<'_> {
        if !self.replaced.is_empty()
            && let Some(&head) = self.replaced.get(&id)
        {
            return self.own.list.view(head);
        }
        self.shared.list.get(id.index())
    }

    /// Whether no node comes from a shared module.
    pub fn is_all_own(&self) -> bool {
        self.shared_len == 0
    }

    /// Whether the node is as the shared module has it.
    pub fn is_shared(&self, id: NodeId) -> bool {
        id.index() < self.shared_len
            && (self.replaced.is_empty() || !self.replaced.contains_key(&id))
    }

    /// The shared nodes that this module has changed.
    pub fn replaced(&self) -> impl Iterator<Item = Node<'_>> {
        self.replaced.values().map(|&head| self.own.list.view(head))
    }

    pub fn add(&mut self, node: Node<'_>) -> NodeId {
        if node.distinct {
            return NodeId::new(self.shared_len + self.own.list.push(node));
        }
        let hash = hash_node(node);
        let shared = self.shared.find(node, hash).map(NodeId::new).filter(|&id| self.is_shared(id));
        shared.unwrap_or_else(|| {
            let index = self.own.find(node, hash).unwrap_or_else(|| {
                let index = self.own.list.push(node);
                self.own.changed(index, hash);
                index
            });
            NodeId::new(self.shared_len + index)
        })
    }

    /// An id for a node that [`NodeTable::replace`] fills in later, so that cycles can be built.
    pub fn reserve(&mut self) -> NodeId {
        self.add(Node { kind: None, distinct: true, fields: &[] })
    }

    pub fn replace(&mut self, id: NodeId, node: Node<'_>) {
        let head = self.own.list.store(node);
        match id.index().checked_sub(self.shared_len) {
            Some(own) => {
                self.own.list.heads[own] = head;
                if !node.distinct {
                    self.own.changed(own, hash_node(node));
                }
            }
            None => drop(self.replaced.insert(id, head)),
        }
    }

    /// Moves everything to the shared layer, after which a clone copies nothing.
    pub fn share(&mut self) {
        let layer = if self.shared_len == 0 {
            std::mem::take(&mut self.own)
        } else {
            let mut list = NodeList::default();
            for index in 0..self.len() {
                list.push(self.get(NodeId::new(index)));
            }
            Layer { list, by_value: OnceLock::new() }
        };
        let shared_len = layer.list.heads.len();
        *self = Self { shared: Arc::new(layer), shared_len, ..Self::default() };
    }
}
