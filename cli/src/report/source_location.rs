//! Where debug info says that something is in its source.

use std::iter::successors;

use kerf_ir::{GlobalId, InstId, Metadata, Module, NodeId};

use crate::report::names;

/// Invalid debug info can have a cycle, and nobody reads a longer chain.
const MAX_INLINING_DEPTH: usize = 64;

/// `file:line:column`, and the same for each call at which that code was inlined.
pub fn of_inst(module: &Module, function: GlobalId, inst: InstId) -> Vec<String> {
    let location = module.global(function).body().and_then(|body| body.debug_location(inst));
    let chain = successors(location, |&location| child(module, location, "inlinedAt"));
    let spelled = |location| spell(module, location, child(module, location, "scope")?);
    chain.take(MAX_INLINING_DEPTH).filter_map(spelled).collect()
}

/// `file:line` of the definition of a function or variable.
pub fn of_global(module: &Module, id: GlobalId) -> Option<String> {
    let node = module.attachment(id, "dbg")?;
    let node = child(module, node, "var").unwrap_or(node);
    spell(module, node, node)
}

fn child(module: &Module, node: NodeId, field: &str) -> Option<NodeId> {
    module.field(node, field)?.as_node()
}

fn spell(module: &Module, place: NodeId, scope: NodeId) -> Option<String> {
    let number = |field| match module.field(place, field) {
        // Zero stands for code that has no one line.
        Some(Metadata::Int(number @ 1..)) => Some(format!(":{number}")),
        _ => None,
    };
    let Metadata::Text(file) = module.field(child(module, scope, "file")?, "filename")? else {
        return None;
    };
    Some(
        names::printable(&module.bytes(file))
            + &number("line")?
            + &number("column").unwrap_or_default(),
    )
}
