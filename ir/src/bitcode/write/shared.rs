//! Records of debug info that all selections from one module share. Each is made when first needed.
//!
//! Most slots of such a record are plain numbers. Those are kept as ready bits, with the strings and
//! nodes between them left open.

use std::ops::Range;
use std::sync::OnceLock;

use super::nodes::Cell;
use super::{Encoder, Writer};
use crate::model::debug_info::LOCATION;
use crate::{Module, NodeId};

/// Nodes are lowered this many at a time, so that their records lie close together.
const PAGE_LEN: usize = 128;

#[derive(Debug)]
pub(crate) struct SharedRecords {
    pages: Box<[OnceLock<Page>]>,
    node_count: usize,
}

#[derive(Debug, Default)]
struct Page {
    cells: Vec<Cell>,
    /// By node; empty for one that each selection has to lower for itself.
    ranges: Vec<Range<usize>>,
}

impl SharedRecords {
    pub fn new(module: &Module) -> Self {
        let node_count = module.nodes.len();
        let pages = (0..node_count.div_ceil(PAGE_LEN)).map(|_| OnceLock::new()).collect();
        Self { pages, node_count }
    }
}

/// The whole record of a node, from its abbreviation id on.
#[inline]
pub(super) fn record(module: &Module, id: NodeId) -> Option<&[Cell]> {
    let shared = module.shared_records.as_ref().filter(|_| module.nodes.is_shared(id))?;
    let first = id.index() / PAGE_LEN * PAGE_LEN;
    let page = (shared.pages.get(first / PAGE_LEN)?)
        .get_or_init(|| Page::new(module, first..shared.node_count.min(first + PAGE_LEN)));
    Some(&page.cells[page.ranges[id.index() - first].clone()]).filter(|it| !it.is_empty())
}

impl Page {
    #[cold]
    fn new(module: &Module, nodes: Range<usize>) -> Self {
        let (mut page, mut encoder) = (Self::default(), Encoder::new(module, &[]));
        for id in nodes.map(NodeId::new) {
            let (start, node) = (page.cells.len(), module.node(id));
            encoder.metadata.cells.clear();
            // A constant may lose its global in some selection. Tuples and locations are abbreviated.
            if module.nodes.is_shared(id)
                && node.kind.is_some()
                && node.values().all(|it| it.as_const().is_none())
                && let Ok(code) = encoder.lower(id)
                && let cells = &encoder.metadata.cells
                && code != LOCATION
                && !cells.iter().any(|it| matches!(it, Cell::Value(_) | Cell::Expression(_)))
            {
                page.push(code, cells);
            }
            page.ranges.push(start..page.cells.len());
        }
        page
    }

    fn push(&mut self, code: u32, cells: &[Cell]) {
        let mut bits = Writer::piece();
        bits.start_plain_record(code, cells.len());
        for &cell in cells {
            if let Cell::Plain(value) = cell {
                bits.plain_slot(value);
            } else {
                self.cells.extend(bits.take_bits().map(|(bits, width)| Cell::Bits(bits, width)));
                self.cells.push(cell);
            }
        }
        self.cells.extend(bits.take_bits().map(|(bits, width)| Cell::Bits(bits, width)));
    }
}
