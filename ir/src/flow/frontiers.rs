//! Dominance frontiers.

use rustc_hash::FxHashSet;

use super::{Dominators, Predecessors};
use crate::{BlockId, Body};

/// Where the dominance of each block ends. Unreachable blocks play no part.
#[derive(Clone, Debug)]
pub struct Frontiers(Vec<Vec<BlockId>>);

impl Frontiers {
    /// Finds all frontiers, in time proportional to the edges and the size of the result.
    pub fn new(body: &Body, dominators: &Dominators) -> Self {
        let predecessors = Predecessors::new(body);
        let mut frontiers = vec![Vec::new(); body.blocks.len()];
        for join in body.blocks() {
            let top = dominators.immediate(join);
            for &from in predecessors
                .of(join)
                .iter()
                .filter(|&&predecessor| dominators.is_reachable(predecessor))
            {
                // Climb the tree, but not where the climb from another predecessor has been.
                let mut next = Some(from);
                while let Some(block) = next
                    && next != top
                    && frontiers[block.index()].last() != Some(&join)
                {
                    frontiers[block.index()].push(join);
                    next = dominators.immediate(block);
                }
            }
        }
        Self(frontiers)
    }

    /// The blocks that `block` does not strictly dominate, though it dominates a predecessor.
    pub fn of(&self, block: BlockId) -> &[BlockId] {
        &self.0[block.index()]
    }

    /// The frontiers of `blocks`, of those frontiers, and so on: where a variable that is set in
    /// `blocks` may need a phi.
    pub fn iterated(&self, blocks: impl IntoIterator<Item = BlockId>) -> Vec<BlockId> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = Vec::from_iter(blocks);
        while let Some(block) = pending.pop() {
            for &join in self.of(block).iter().filter(|&&join| seen.insert(join)) {
                found.push(join);
                pending.push(join);
            }
        }
        found
    }
}
