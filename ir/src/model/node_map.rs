//! A numbering of some of a module's nodes, whose cost follows the number of those.

use std::cell::RefCell;

use crate::{Module, NodeId};

thread_local! {
    /// Zeroed tables. Making one costs as much as the module has nodes, so they are reused.
    static SPARE: RefCell<Vec<Vec<u32>>> = const { RefCell::new(Vec::new()) };
}

/// Numbers nodes from 0 in the order of insertion.
pub(crate) struct NodeMap {
    /// By node: its number plus one, or zero.
    numbers: Vec<u32>,
    order: Vec<NodeId>,
}

impl NodeMap {
    pub fn new(module: &Module) -> Self {
        let needed = module.nodes.len();
        let spare = SPARE.with_borrow_mut(Vec::pop).filter(|it| it.len() >= needed);
        // Selections differ a little in their node count, and zeroed pages are free until touched.
        let numbers = spare.unwrap_or_else(|| vec![0; needed + needed / 8 + 1024]);
        Self { numbers, order: Vec::new() }
    }

    /// Whether the node is new.
    #[inline]
    pub fn insert(&mut self, id: NodeId) -> bool {
        let number = &mut self.numbers[id.index()];
        let new = *number == 0;
        if new {
            self.order.push(id);
            *number = self.order.len() as u32;
        }
        new
    }

    #[inline]
    pub fn contains(&self, id: NodeId) -> bool {
        self.numbers[id.index()] != 0
    }

    #[inline]
    pub fn get(&self, id: NodeId) -> Option<u32> {
        self.numbers[id.index()].checked_sub(1)
    }

    pub fn order(&self) -> &[NodeId] {
        &self.order
    }
}

impl Drop for NodeMap {
    fn drop(&mut self) {
        for id in &self.order {
            self.numbers[id.index()] = 0;
        }
        let numbers = std::mem::take(&mut self.numbers);
        // While the thread ends there is no place to keep it, and no need.
        let _ = SPARE.try_with(|spare| spare.borrow_mut().push(numbers));
    }
}
