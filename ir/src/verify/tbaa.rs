//! The access tags of type-based alias analysis.
//!
//! A tag `!{base, access, i64 offset}` says that the type `access` lies at `offset` in `base`. A type
//! is `!{name, member, i64 offset, ...}`, and a scalar's only member is its parent. So from `base`,
//! stepping into the member at the offset must come upon `access` and end at a root.
//! In the newer format a type is `!{parent, i64 size, name, member, i64 offset, i64 size, ...}`.

use rustc_hash::FxHashSet;

use super::verifier::Passed;
use super::{Breach, Verdict, require};
use crate::{Metadata, Module, NodeId};

const MALFORMED_TYPE: &str = "a `!tbaa` type must list members with ascending offsets";

pub(super) fn check_tag(module: &Module, id: NodeId, passed_types: &Passed) -> Verdict {
    let tag = module.node(id);
    require(!tag.fields.is_empty(), "a `!tbaa` tag cannot be empty")?;
    // A bare scalar type is an older form, which LLVM upgrades.
    let (Some(Metadata::Node(base)), Some(access), Some(offset)) =
        (tag.get(0), tag.get(1), tag.get(2))
    else {
        return Ok(());
    };
    let number = |value: Metadata| module.unsigned(value.as_const()?);
    let (Some(access), Some(mut offset)) = (access.as_node(), number(offset)) else {
        return Err(Breach::new("a `!tbaa` tag must be a base type, an access type and an offset"));
    };
    let access_fields = module.node(access).fields;
    let is_new = access_fields.len() >= 3 && access_fields[0].value.as_node().is_some();
    let (len, first_member, stride) = if is_new { (4, 3, 3) } else { (3, 1, 2) };
    require(
        tag.fields.len() == len
            || (tag.fields.len() == len + 1
                && matches!(tag.get(len).and_then(number), Some(0 | 1))),
        "a `!tbaa` tag can only end with 0 or 1, for whether the memory is constant",
    )?;

    let (mut ty, mut path) = (base, FxHashSet::default());
    while let fields @ [first, second, ..] = module.node(ty).fields {
        require(path.insert(ty), "a `!tbaa` type contains itself")?;
        if ty == access {
            require(offset == 0, "a `!tbaa` tag points into the middle of its access type")?;
            if is_new {
                break;
            }
        }
        // The parent, unless a member holds the offset.
        let parent = if is_new { first } else { second };
        let mut step =
            parent.value.as_node().filter(|_| fields.len() == len - 1).map(|node| (node, 0));
        if step.is_none() {
            let members = fields.get(first_member..).unwrap_or_default();
            let member = |index: usize| {
                let start = number(members.get(index * stride + 1)?.value)?;
                Some((members[index * stride].value.as_node()?, start))
            };
            let count = members.len().div_ceil(stride);
            passed_types.once(ty.index(), || {
                let starts = (0..count).map(|index| member(index).map(|(_, start)| start));
                require(
                    starts.clone().all(|start| start.is_some()) && starts.is_sorted(),
                    MALFORMED_TYPE,
                )
            })?;
            // A struct may have as many tags as members, so this must not scan them.
            let (mut low, mut high) = (0, count);
            while low < high {
                let middle = low.midpoint(high);
                match member(middle).filter(|&(_, start)| start <= offset) {
                    Some(found) => (step, low) = (Some(found), middle + 1),
                    None => high = middle,
                }
            }
        }
        let (member, start) =
            step.ok_or_else(|| Breach::new("a `!tbaa` type has no member at the tag's offset"))?;
        (ty, offset) = (member, offset - start);
    }
    require(path.contains(&access), "the access type of a `!tbaa` tag is not in its base type")
}
