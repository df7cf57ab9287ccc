//! The uniqued locations by their record, since instructions spell theirs out each time.

use rustc_hash::FxHashMap;

use crate::NodeId;

/// Line, column, the scope's id, that of `inlinedAt` plus one, and the rest of the record.
pub(super) type Key = [u64; 7];

#[derive(Default)]
pub(super) struct Locations {
    shared: FxHashMap<Key, NodeId>,
    /// Those with a scope that only the present function can name. They go with it.
    local: FxHashMap<Key, NodeId>,
    first_local_node: Option<u64>,
    /// In a [fork](super::parallel): what it has added to `shared`, which another may have too.
    log: Option<Vec<Addition>>,
}

pub(super) struct Addition {
    key: Key,
    pub id: NodeId,
    /// A node of a metadata block stays, even if there is an equal one.
    is_listed: bool,
}

impl Locations {
    pub fn with_log() -> Self {
        Self { log: Some(Vec::new()), ..Self::default() }
    }

    pub fn enter_function(&mut self, first_local_node: usize) {
        self.local.clear();
        self.local.shrink_to(1 << 10);
        self.first_local_node = Some(first_local_node as u64);
    }

    pub fn is_in_function(&self) -> bool {
        self.first_local_node.is_some()
    }

    fn is_local(&self, key: &Key) -> bool {
        self.first_local_node.is_some_and(|first| key[2] >= first || key[3] > first)
    }

    pub fn add_listed(&mut self, key: Key, id: NodeId) {
        if self.is_local(&key) {
            self.local.insert(key, id);
        } else {
            self.shared.insert(key, id);
            self.log.iter_mut().for_each(|log| log.push(Addition { key, id, is_listed: true }));
        }
    }

    /// The node with this key, which is `new` if there was none.
    pub fn find_or_add(&mut self, key: Key, new: NodeId) -> NodeId {
        if self.is_local(&key) {
            return *self.local.entry(key).or_insert(new);
        }
        *self.shared.entry(key).or_insert_with(|| {
            self.log
                .iter_mut()
                .for_each(|log| log.push(Addition { key, id: new, is_listed: false }));
            new
        })
    }

    pub fn take_log(&mut self) -> Vec<Addition> {
        self.log.take().unwrap_or_default()
    }

    /// Repeats what a fork did, and gives the id that its node has here.
    pub fn replay(&mut self, addition: Addition, new: NodeId) -> NodeId {
        let id = self.shared.entry(addition.key).or_insert(new);
        if addition.is_listed {
            *id = new;
        }
        *id
    }
}
