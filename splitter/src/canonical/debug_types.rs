//! Making the source files of a link agree in how they describe a type.
//!
//! An image may have the description from any of them, so the order of the link would show in it:
//!
//! - `a.cpp` has seen `struct Grid;`, and `b.cpp` the definition, of which it needs no members. Both
//!   describe a declaration of `Grid`, with different lines and sizes.
//! - A type that the compiler made up, such as `__builtin_va_list`, has no line, and as its file
//!   whichever was being compiled.
//!
//! DWARF records no place for either, and no size for a declaration, so those can go.

use kerf_ir::{Field, Metadata, Module, NodeId};

use super::units::UNIT_LIST;

const DECLARATION_FIELDS: [&str; 5] = ["tag", "name", "scope", "templateParams", "identifier"];
const DECLARATION_FLAG: &str = "DIFlagFwdDecl";

/// Works on the whole module, once for all images.
pub(crate) fn unify(module: &mut Module) {
    if module.named_metadata(UNIT_LIST).is_some() {
        module.retain_node_fields(is_common_to_all_files);
    }
}

fn is_common_to_all_files(module: &Module, id: NodeId, field: Field) -> bool {
    if !matches!(module.node_kind(id), "DICompositeType" | "DIDerivedType") {
        return true;
    }
    let name = field.name.map_or("", |name| module.text(name));
    match name {
        _ if DECLARATION_FIELDS.contains(&name) => true,
        _ if is_merged_declaration(module, id) => is_word(module, field.value, DECLARATION_FLAG),
        "file" => module.field(id, "line").is_some_and(|line| line != Metadata::Int(0)),
        _ => true,
    }
}

/// Whether a node declares a class, struct or union that the link merges by its identifier.
fn is_merged_declaration(module: &Module, id: NodeId) -> bool {
    let has_word = |word| module.node(id).values().any(|value| is_word(module, value, word));
    has_word(DECLARATION_FLAG)
        && !has_word("DW_TAG_enumeration_type")
        && module.field(id, "identifier").is_some()
        && module.field(id, "elements").is_none()
}

fn is_word(module: &Module, value: Metadata, word: &str) -> bool {
    matches!(value, Metadata::Word(symbol) if module.text(symbol) == word)
}
