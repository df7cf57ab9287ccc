//! Natural loops.
//!
//! ```text
//! entry ─▶ a ─▶ b ─▶ c ─▶ exit      The loop of b is found first, as a dominates b. The walk
//!          ▲    ↺    │              back from the latch c then meets it, makes it a child, and
//!          └─────────┘              goes on from its header. So each block is walked once.
//! ```

use std::ops::Range;

use super::{Dominators, Predecessors};
use crate::{BlockId, Body};

/// The natural loops of a function: one for each block that dominates a reachable predecessor.
/// A cycle with several ways in is no loop.
#[derive(Clone, Debug)]
pub struct Loops {
    /// Each comes after the one around it.
    loops: Vec<Entry>,
    /// The blocks in loops, laid out so that those of each loop are side by side.
    blocks: Vec<BlockId>,
    /// By block.
    innermost: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
struct Entry {
    header: BlockId,
    latches: Vec<BlockId>,
    parent: Option<usize>,
    depth: usize,
    blocks: Range<usize>,
}

impl Loops {
    /// Finds all loops and their nesting.
    pub fn new(body: &Body, dominators: &Dominators) -> Self {
        let predecessors = Predecessors::new(body);
        let before = |block| {
            predecessors
                .of(block)
                .iter()
                .copied()
                .filter(|&predecessor| dominators.is_reachable(predecessor))
        };
        let mut loops = Vec::new();
        for header in dominators.preorder() {
            let mut latches: Vec<_> = before(header)
                .filter(|&predecessor| dominators.dominates(header, predecessor))
                .collect();
            latches.dedup();
            if !latches.is_empty() {
                loops.push(Entry { header, latches, parent: None, depth: 1, blocks: 0..0 });
            }
        }

        let mut innermost = vec![None; body.blocks.len()];
        // By loop: one around it, or itself if none is known yet.
        let mut around: Vec<_> = (0..loops.len()).collect();
        for index in (0..loops.len()).rev() {
            innermost[loops[index].header.index()] = Some(index);
            let mut pending = loops[index].latches.clone();
            while let Some(block) = pending.pop() {
                let Some(mut inner) = innermost[block.index()] else {
                    innermost[block.index()] = Some(index);
                    pending.extend(before(block));
                    continue;
                };
                while around[inner] != inner {
                    around[inner] = around[around[inner]];
                    inner = around[inner];
                }
                if inner != index {
                    (around[inner], loops[inner].parent) = (index, Some(index));
                    pending.extend(before(loops[inner].header));
                }
            }
        }
        let mut found = Self { loops, blocks: Vec::new(), innermost };
        found.lay_out(dominators);
        found
    }

    /// Gives each loop a range of `blocks` within that of its parent.
    fn lay_out(&mut self, dominators: &Dominators) {
        let Self { loops, blocks, innermost } = self;
        let mut sizes = vec![0; loops.len()];
        innermost.iter().flatten().for_each(|&index| sizes[index] += 1);
        *blocks = vec![BlockId::ENTRY; sizes.iter().sum()];
        for (index, entry) in loops.iter().enumerate().rev() {
            if let Some(parent) = entry.parent {
                sizes[parent] += sizes[index];
            }
        }
        // A range is filled from its start, and a header comes before the rest of its loop.
        let mut next_outermost = 0;
        for block in dominators.preorder() {
            let Some(index) = innermost[block.index()] else { continue };
            if loops[index].header == block {
                let parent = loops[index].parent;
                loops[index].depth += parent.map_or(0, |parent| loops[parent].depth);
                let next =
                    parent.map_or(&mut next_outermost, |parent| &mut loops[parent].blocks.end);
                let start = std::mem::replace(next, *next + sizes[index]);
                loops[index].blocks = start..start;
            }
            blocks[loops[index].blocks.end] = block;
            loops[index].blocks.end += 1;
        }
    }

    /// All loops, each directly before those within it.
    pub fn iter(&self) -> impl Iterator<Item = Loop<'_>> {
        self.blocks
            .iter()
            .filter_map(|&block| self.innermost(block).filter(|found| found.header() == block))
    }

    /// The smallest loop that holds the block.
    pub fn innermost(&self, block: BlockId) -> Option<Loop<'_>> {
        self.innermost[block.index()].map(|index| self.get(index))
    }

    fn get(&self, index: usize) -> Loop<'_> {
        Loop { all: self, entry: &self.loops[index] }
    }
}

/// One of the [`Loops`].
#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    all: &'a Loops,
    entry: &'a Entry,
}

impl<'a> Loop<'a> {
    /// The only block through which control enters it. No other loop has this header.
    pub fn header(self) -> BlockId {
        self.entry.header
    }

    /// Its blocks that branch to the header.
    pub fn latches(self) -> &'a [BlockId] {
        &self.entry.latches
    }

    /// Its blocks, with those of inner loops. The header is the first.
    pub fn blocks(self) -> &'a [BlockId] {
        &self.all.blocks[self.entry.blocks.clone()]
    }

    /// Whether this is one of its blocks, in constant time.
    pub fn contains(self, block: BlockId) -> bool {
        let inner = self.all.innermost(block);
        inner.is_some_and(|inner| self.entry.blocks.contains(&inner.entry.blocks.start))
    }

    /// The smallest loop around it.
    pub fn parent(self) -> Option<Self> {
        self.entry.parent.map(|parent| self.all.get(parent))
    }

    /// 1 for an outermost loop, 2 for one within that, and so on.
    pub fn depth(self) -> usize {
        self.entry.depth
    }
}
