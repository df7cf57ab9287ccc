//! The records of debug info that [selections share](crate::model::shared).
//!
//! Most slots of such a record are plain numbers. Those are kept as ready bits, with a *hole* for
//! each string or node, which every selection numbers for itself:
//!
//! ```text
//! !DILexicalBlock(scope: !17, file: !3, line: 4, column: 9)
//! [code, length, flags] Node(17)    [] Node(3)    [4, 9]
//! ```

use std::ops::Range;

use super::nodes::{NodeRecord, Reference};
use super::{MetadataNumbers, Result, Writer};
use crate::model::debug_info::LOCATION;
use crate::{Module, NodeId, Symbol};

/// The records of some consecutive nodes.
#[derive(Debug, Default)]
struct RecordPage {
    parts: Vec<Part>,
    /// By node; empty for one that each selection has to lower for itself.
    ranges: Vec<Range<u32>>,
}

/// Some ready bits, and the hole that follows them.
#[derive(Debug)]
struct Part {
    bits: u64,
    width: u32,
    then: Hole,
}

#[derive(Clone, Copy, Debug)]
enum Hole {
    None,
    String(Symbol),
    Node(NodeId),
    RequiredNode(NodeId),
}

/// Writes the record of a node if it is shared, and tells whether it is.
pub(super) fn write_record(
    module: &Module,
    id: NodeId,
    numbers: &MetadataNumbers,
    out: &mut Writer,
) -> Result<bool> {
    let Some((page, place)) =
        module.shared_node(id, |origin| &origin.node_records, RecordPage::new)
    else {
        return Ok(false);
    };
    let Range { start, end } = page.ranges[place];
    let parts = &page.parts[start as usize..end as usize];
    out.numbers(2 * parts.len(), |out| {
        for part in parts {
            out.fixed(part.bits, part.width);
            out.vbr6(match part.then {
                Hole::None => continue,
                Hole::String(text) => numbers.slot(Reference::String(text))?,
                Hole::Node(id) => numbers.slot(Reference::Node(id))?,
                Hole::RequiredNode(id) => numbers.slot(Reference::RequiredNode(id))?,
            });
        }
        Ok(!parts.is_empty())
    })
}

impl RecordPage {
    #[cold]
    fn new(module: &Module, nodes: Range<usize>) -> Self {
        let (mut page, mut record, mut bits) =
            (Self::default(), NodeRecord::default(), Writer::piece());
        for id in nodes.map(NodeId::new) {
            let (start, node) = (page.parts.len() as u32, module.node(id));
            // A constant may lose its global in some selection. Tuples and locations are abbreviated.
            if node.kind.is_some()
                && node.values().all(|value| value.as_const().is_none())
                && let Ok(code) = record.lower(module, id)
                && code != LOCATION
                && let Some(holes) = holes(&record)
            {
                bits.start_plain_record(code, record.slots.len());
                for (&slot, hole) in record.slots.iter().zip(holes) {
                    match hole {
                        Hole::None => bits.vbr(slot, 6),
                        hole => page.push(&mut bits, hole),
                    }
                }
                page.push(&mut bits, Hole::None);
            }
            page.ranges.push(start..page.parts.len() as u32);
        }
        page
    }

    fn push(&mut self, bits: &mut Writer, hole: Hole) {
        let part = |(bits, width)| Part { bits, width, then: Hole::None };
        self.parts.extend(bits.take_bits().into_iter().map(part));
        self.parts.last_mut().expect("even no bits give a part").then = hole;
    }
}

/// By slot. `None` if one stands for a constant.
fn holes(record: &NodeRecord) -> Option<Vec<Hole>> {
    let mut holes = vec![Hole::None; record.slots.len()];
    for &(slot, reference) in &record.references {
        holes[slot] = match reference {
            Reference::String(text) => Hole::String(text),
            Reference::Node(id) => Hole::Node(id),
            Reference::RequiredNode(id) => Hole::RequiredNode(id),
            Reference::Value(_) | Reference::Expression(_) => return None,
        };
    }
    Some(holes)
}
