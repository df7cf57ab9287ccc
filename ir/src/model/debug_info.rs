//! The fields of the debug-info nodes that LLVM knows.

use std::sync::LazyLock;

use super::strings::seeded;
use crate::{Node, NodeId};

/// Each kind with the fields that can hold nodes, in the order of LLVM's operands.
const SCHEMAS: &[(&str, &str)] = &[
    ("DIExpression", ""),
    ("DILocation", "scope inlinedAt"),
    ("DISubrange", "count lowerBound upperBound stride"),
    ("DIGenericSubrange", "count lowerBound upperBound stride"),
    ("DIStringType", "size stringLength stringLengthExpression stringLocationExpression"),
    ("DIDerivedType", "file scope size offset baseType extraData annotations"),
    ("DISubrangeType", "file scope size baseType lowerBound upperBound stride bias"),
    (
        "DICompositeType",
        "file scope size offset baseType elements vtableHolder templateParams discriminator dataLocation associated allocated rank annotations specification bitStride",
    ),
    ("DICompileUnit", "file enums retainedTypes globals imports macros"),
    (
        "DISubprogram",
        "file scope type unit declaration retainedNodes containingType templateParams thrownTypes annotations",
    ),
    ("DILexicalBlock", "file scope"),
    ("DILexicalBlockFile", "file scope"),
    ("DIModule", "file scope"),
    ("DIGlobalVariable", "scope file type declaration templateParams annotations"),
    ("DILocalVariable", "scope file type annotations"),
    ("DIImportedEntity", "scope entity file elements"),
];

pub(crate) fn words() -> impl Iterator<Item = &'static str> {
    SCHEMAS.iter().flat_map(|it| std::iter::once(it.0).chain(it.1.split(' ')))
}

/// By the symbols of a kind and a field: the field's place among LLVM's operands.
static RANKS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let index = |word| seeded(word).map_or(0, |it| it.index());
    let bound = words().map(index).max().unwrap_or(0) + 1;
    let mut ranks = vec![Vec::new(); bound];
    for (kind, fields) in SCHEMAS {
        ranks[index(kind)] = vec![u8::MAX; bound];
        for (rank, field) in fields.split(' ').enumerate() {
            ranks[index(kind)][index(field)] = rank as u8;
        }
    }
    ranks
});

/// Appends the children of `node`, last first, in the order in which LLVM numbers them.
#[inline]
pub(crate) fn push_children_reversed(node: Node<'_>, out: &mut Vec<NodeId>) {
    let ranks = node.kind.and_then(|kind| RANKS.get(kind.index())).filter(|it| !it.is_empty());
    let (Some(ranks), true) = (ranks, node.fields.len() <= 32) else {
        return out.extend(node.children().rev());
    };
    let mut children = [(0, NodeId::new(0)); 32];
    let mut count = 0;
    for field in node.fields {
        if let Some(child) = field.value.as_node() {
            let rank = field.name.and_then(|name| ranks.get(name.index()));
            children[count] = (rank.copied().unwrap_or(u8::MAX), child);
            count += 1;
        }
    }
    children[..count].sort_by_key(|it| it.0);
    out.extend(children[..count].iter().rev().map(|it| it.1));
}
