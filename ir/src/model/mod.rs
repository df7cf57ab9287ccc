//! The data model. Every entity lives in a table and is named by a typed 32-bit index.
//!
//! - [`module`] has `Module`, which owns the tables.
//! - [`debug_info`] has the one description of each node's fields, for both text and bitcode.
//! - [`walk`] is the one way to visit or remap every id.
//! - [`shared`] lets many selections use one frozen module.
//!
//! The readers and writers depend on the model. It uses nothing of theirs.

pub(crate) mod attribute;
pub(crate) mod body;
pub(crate) mod constant;
pub(crate) mod debug_info;
pub(crate) mod dialect;
pub(crate) mod dwarf;
pub(crate) mod float;
pub(crate) mod global;
pub(crate) mod global_table;
pub(crate) mod id_table;
pub(crate) mod ids;
pub(crate) mod instruction;
mod keyword;
pub(crate) mod mentions;
pub(crate) mod metadata;
pub(crate) mod module;
pub(crate) mod module_flags;
pub(crate) mod node_table;
pub(crate) mod op;
pub(crate) mod owner;
pub(crate) mod shared;
pub(crate) mod strings;
pub(crate) mod types;
mod typing;
pub(crate) mod uniqued;
pub(crate) mod vocabulary;
pub(crate) mod walk;
