//! Giving each constant its place in the buffer that stands in for specialization.

use kerf_ir::{ConstId, DataLayout, Module, TypeId};

use super::memory_image::MemoryImage;
use super::parts;
use super::problem::Problem;
use super::reads::Read;
use super::records::{Descriptor, Record, Records};
use super::replacement::Value;

pub(super) fn plan(
    module: &Module,
    layout: &mut DataLayout,
    records: &mut Records,
    read: &Read,
    ty: TypeId,
    default: ConstId,
) -> Result<Value, Problem> {
    if let Some(record) = records.get(&read.symbolic_id) {
        return Ok(Value::Loaded { ty, offset: record.slot.start });
    }
    // A default that has no bytes is refused here, where the error can name its reader.
    let size = MemoryImage::of(module, layout, default)?.bytes.len();
    let size = parts::within_limit(size as u64)?;

    let used = records.last_mut().map_or(0, |record| record.slot.end);
    let start = u64::from(used).next_multiple_of(layout.of(module, ty)?.align.bytes());
    let start = parts::within_limit(start)?;
    let end = parts::within_limit((start + parts::store_size(module, layout, ty)?).into())?;
    if let Some(previous) = records.last_mut().filter(|_| start > used) {
        previous.gap_after = start - used;
        let filler = Descriptor::filler(previous.descriptors[0].size, previous.gap_after);
        previous.descriptors.push(filler);
    }

    let id = records.take_ids(1)?;
    let record = Record::new(id, vec![Descriptor { id, offset: 0, size }], default);
    records.add(&read.symbolic_id, Record { slot: start..end, ..record });
    Ok(Value::Loaded { ty, offset: start })
}
