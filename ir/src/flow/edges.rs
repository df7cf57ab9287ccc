//! The edges between blocks, backwards and in order.

use crate::{BlockId, Body};

/// The reverse of [`Body::successors`].
#[derive(Clone, Debug)]
pub struct Predecessors(pub(super) Vec<Vec<BlockId>>);

impl Predecessors {
    /// Finds the predecessors of all blocks.
    pub fn new(body: &Body) -> Self {
        let mut lists = vec![Vec::new(); body.blocks.len()];
        for block in body.blocks() {
            body.successors(block).for_each(|successor| lists[successor.index()].push(block));
        }
        Self(lists)
    }

    /// The blocks that lead to this one, reachable or not, in order and once for each edge.
    pub fn of(&self, block: BlockId) -> &[BlockId] {
        &self.0[block.index()]
    }
}

/// The reachable blocks, each before its successors except along an edge that closes a cycle.
pub fn reverse_post_order(body: &Body) -> Vec<BlockId> {
    let (mut order, mut seen) = (Vec::new(), vec![false; body.blocks.len()]);
    seen[BlockId::ENTRY.index()] = true;
    let mut path = vec![(BlockId::ENTRY, body.successors(BlockId::ENTRY))];
    while let Some((block, successors)) = path.last_mut() {
        if let Some(next) = successors.find(|successor| !seen[successor.index()]) {
            seen[next.index()] = true;
            path.push((next, body.successors(next)));
        } else {
            order.push(*block);
            path.pop();
        }
    }
    order.reverse();
    order
}
