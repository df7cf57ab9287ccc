//! The records of debug info that [selections share](crate::model::shared).
//!
//! Most slots of such a record are plain numbers. Those are kept as ready bits, with the strings and
//! nodes between them left open:
//!
//! ```text
//! !DILexicalBlock(scope: !17, file: !3, line: 4, column: 9)
//! Bits(code, length, flags)  Node(17)  Node(3)  Bits(4, 9)
//! ```

use std::ops::Range;

use super::nodes::Cell;
use super::{Encoder, Writer};
use crate::model::debug_info::LOCATION;
use crate::{Module, NodeId};

/// The records of some consecutive nodes.
#[derive(Debug, Default)]
pub(crate) struct RecordPage {
    cells: Vec<Cell>,
    /// By node; empty for one that each selection has to lower for itself.
    ranges: Vec<Range<usize>>,
}

/// The whole record of a node, from its abbreviation id on.
#[inline]
pub(super) fn record(module: &Module, id: NodeId) -> Option<&[Cell]> {
    let (page, place) = module.shared_node(id, |it| &it.node_records, RecordPage::new)?;
    Some(&page.cells[page.ranges[place].clone()]).filter(|it| !it.is_empty())
}

impl RecordPage {
    #[cold]
    fn new(module: &Module, nodes: Range<usize>) -> Self {
        let (mut page, mut encoder) = (Self::default(), Encoder::new(module, &[]));
        for id in nodes.map(NodeId::new) {
            let (start, node) = (page.cells.len(), module.node(id));
            encoder.metadata.cells.clear();
            // A constant may lose its global in some selection. Tuples and locations are abbreviated.
            if node.kind.is_some()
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
