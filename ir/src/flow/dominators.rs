//! Dominance, by the algorithm of Lengauer and Tarjan, which stays near linear on any graph.

use std::iter::successors;
use std::ops::Range;

use super::Predecessors;
use crate::{BlockId, Body};

const NONE: usize = usize::MAX;

/// The dominator tree of a function, as it was when this was made.
#[derive(Clone, Debug)]
pub struct Dominators {
    /// By block: its place in a depth-first order of the reachable blocks.
    number: Vec<usize>,
    /// By that place: the block's subtree of the dominator tree, as a range in a preorder.
    subtree: Vec<Range<usize>>,
    /// By that place: the block, and the place of its immediate dominator.
    blocks: Vec<BlockId>,
    idom: Vec<usize>,
    /// The places, in that preorder.
    preorder: Vec<usize>,
}

impl Dominators {
    /// Finds the dominators of all blocks.
    pub fn new(body: &Body) -> Self {
        Self::with_predecessors(body, &Predecessors::new(body).0)
    }

    /// `predecessors` is indexed by block.
    pub(crate) fn with_predecessors(body: &Body, predecessors: &[Vec<BlockId>]) -> Self {
        let mut number = vec![NONE; body.blocks.len()];
        let (mut blocks, mut parent) = (Vec::new(), Vec::new());
        let mut pending = vec![(BlockId::ENTRY, 0)];
        while let Some((block, from)) = pending.pop() {
            if number[block.index()] == NONE {
                number[block.index()] = blocks.len();
                pending.extend(body.successors(block).map(|successor| (successor, blocks.len())));
                blocks.push(block);
                parent.push(from);
            }
        }

        let count = blocks.len();
        let mut forest = Forest {
            semi: (0..count).collect(),
            best: (0..count).collect(),
            ancestor: vec![NONE; count],
            path: Vec::new(),
        };
        let (mut idom, mut waiting) = (vec![0; count], vec![Vec::new(); count]);
        for node in (1..count).rev() {
            for from in predecessors[blocks[node].index()]
                .iter()
                .map(|predecessor| number[predecessor.index()])
                .filter(|&from| from != NONE)
            {
                let best = forest.evaluate(from);
                forest.semi[node] = forest.semi[node].min(forest.semi[best]);
            }
            waiting[forest.semi[node]].push(node);
            forest.ancestor[node] = parent[node];
            for other in std::mem::take(&mut waiting[parent[node]]) {
                let best = forest.evaluate(other);
                idom[other] =
                    if forest.semi[best] < forest.semi[other] { best } else { parent[node] };
            }
        }
        for node in 1..count {
            if idom[node] != forest.semi[node] {
                idom[node] = idom[idom[node]];
            }
        }

        // A dominator comes before what it dominates, so two sweeps lay the tree out.
        let mut size = vec![1; count];
        (1..count).rev().for_each(|node| size[idom[node]] += size[node]);
        let (mut subtree, mut next_free) = (vec![0..count; count], vec![1; count]);
        let mut preorder = vec![0; count];
        for node in 1..count {
            let start = next_free[idom[node]];
            next_free[idom[node]] += size[node];
            (subtree[node], next_free[node]) = (start..start + size[node], start + 1);
            preorder[start] = node;
        }
        Self { number, subtree, blocks, idom, preorder }
    }

    /// The closest other block that dominates this one. The entry and unreachable blocks have none.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        let node = self.number[block.index()];
        (node != 0 && node != NONE).then(|| self.blocks[self.idom[node]])
    }

    /// The blocks whose immediate dominator this is.
    pub fn children(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let Range { start, end } =
            self.subtree.get(self.number[block.index()]).cloned().unwrap_or_default();
        let node_at = move |at: usize| (at < end).then(|| self.preorder[at]);
        successors(node_at(start + 1), move |&node| node_at(self.subtree[node].end))
            .map(|node| self.blocks[node])
    }

    /// The reachable blocks, each directly before all that it dominates.
    pub fn preorder(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.preorder.iter().map(|&node| self.blocks[node])
    }

    /// Whether any path leads from the entry to the block.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.number[block.index()] != NONE
    }

    /// Whether every path from the entry to `below` goes through `above`, in constant time.
    /// So a block dominates itself, and any block dominates an unreachable one.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let subtree = |block: BlockId| self.subtree.get(self.number[block.index()]);
        subtree(below)
            .is_none_or(|below| subtree(above).is_some_and(|above| above.contains(&below.start)))
    }
}

struct Forest {
    semi: Vec<usize>,
    /// The node with the least semidominator between each node and its `ancestor`.
    best: Vec<usize>,
    ancestor: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    fn evaluate(&mut self, start: usize) -> usize {
        let mut node = start;
        while self.ancestor[node] != NONE && self.ancestor[self.ancestor[node]] != NONE {
            self.path.push(node);
            node = self.ancestor[node];
        }
        while let Some(node) = self.path.pop() {
            let above = self.ancestor[node];
            if self.semi[self.best[above]] < self.semi[self.best[node]] {
                self.best[node] = self.best[above];
            }
            self.ancestor[node] = self.ancestor[above];
        }
        self.best[start]
    }
}
