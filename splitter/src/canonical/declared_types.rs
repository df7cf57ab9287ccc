//! The debug info of types that an image only declares.
//!
//! `a.cpp` has seen `struct Grid;` in a header, and `b.cpp` its definition, of which it needs no
//! members. Both describe a declaration of `Grid`, with different lines and sizes, and the link keeps
//! the first. DWARF gives a declaration neither of those, so they can go.

use kerf_ir::{Metadata, Module, NodeId};

const KEPT_FIELDS: [&str; 5] = ["tag", "name", "scope", "templateParams", "identifier"];
const DECLARATION_FLAG: &str = "DIFlagFwdDecl";

/// Whether a node declares a class, struct or union that the link merges by its identifier.
pub(super) fn is_merged_declaration(module: &Module, id: NodeId) -> bool {
    let has_word = |word| {
        module
            .symbol(word)
            .is_some_and(|word| module.node(id).values().any(|value| value == Metadata::Word(word)))
    };
    module.node_kind(id) == "DICompositeType"
        && has_word(DECLARATION_FLAG)
        && !has_word("DW_TAG_enumeration_type")
        && module.field(id, "identifier").is_some()
        && module.field(id, "elements").is_none()
}

/// Leaves what all source files agree on.
pub(super) fn reduce(module: &mut Module, declaration: NodeId) {
    let flag = Metadata::Word(module.intern(DECLARATION_FLAG));
    let mut fields = module.node(declaration).fields.to_vec();
    fields.retain(|field| {
        field.value == flag
            || field.name.is_some_and(|name| KEPT_FIELDS.contains(&module.text(name)))
    });
    module.set_fields(declaration, &fields);
}
