//! Read, edit, verify and write LLVM IR, with no LLVM installed.

mod edit;
mod layout;
mod model;
mod print;
mod text;
mod verify;

pub use edit::{Editor, NewInst, Position, Use};
pub use layout::{DataLayout, LayoutError, TypeLayout};
pub use model::attribute::{Attribute, CallingConv, Signature, Term};
pub use model::body::{Block, Body, Param};
pub use model::constant::{ConstExpr, Constant, ConstantKind, InRange, InlineAsm};
pub use model::global::{
    Comdat, ComdatKind, DllStorage, Function, Global, GlobalKind, Linkage, Sanitizers, ThreadLocal,
    UnnamedAddr, Variable, Visibility,
};
pub use model::ids::{
    AttrSetId, BlockId, ConstId, GlobalId, InstId, NodeId, ParamId, SignatureId, Symbol, TypeId,
};
pub use model::instruction::{Bundle, CallParts, Inst, Operand};
pub use model::metadata::{Attachment, Field, Metadata, NamedMetadata, Node};
pub use model::module::Module;
pub use model::op::{
    Align, Atomic, BinaryOp, CallKind, CastOp, Flags, Op, Ordering, Predicate, RmwOp,
};
pub use model::shared::SharedModule;
pub use model::types::{FloatKind, StructName, Type};
pub use text::{Label, ParseError};
pub use verify::VerifyError;

/// The deepest nesting of brackets, types or constants that a reader accepts.
pub const MAX_NESTING: usize = 1000;

/// The size in bytes of the largest input that a reader accepts: just under 4 GiB.
pub const MAX_INPUT_SIZE: u64 = u32::MAX as u64;
