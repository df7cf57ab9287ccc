//! Read, edit, verify and write LLVM IR, with no LLVM installed.
//!
//! A [`Module`] owns everything; types, constants, metadata, globals and instructions are named by
//! small typed ids. One build reads the IR of LLVM 15 to 23 and keeps the dialect that it was given.
//!
//! This loads a module, walks it, turns each multiplication by two into a shift, and prints it:
//!
//! ```
//! use kerf_ir::{BinaryOp, Module, NewInst, Op, Operand, Position};
//!
//! let mut module = Module::parse(
//!     "define i32 @twice(i32 %x) {
//!        %product = mul i32 %x, 2
//!        ret i32 %product
//!      }",
//! )?;
//!
//! let mut doublings = Vec::new();
//! for (function, body) in module.bodies() {
//!     for inst in body.insts().filter(|&inst| body[inst].op == Op::Binary(BinaryOp::Mul)) {
//!         if let [_, Operand::Const(factor)] = *body.operands(inst)
//!             && module.constant(factor).as_int() == Some(2)
//!         {
//!             doublings.push((function, inst));
//!         }
//!     }
//! }
//!
//! for in_one_function in doublings.chunk_by(|a, b| a.0 == b.0) {
//!     let mut editor = module.edit(in_one_function[0].0);
//!     for &(_, product) in in_one_function {
//!         let (ty, value) = (editor.type_of(product), editor.operands(product)[0]);
//!         let one = editor.module_mut().int(ty, 1);
//!         let shift = NewInst::new(Op::Binary(BinaryOp::Shl), ty, [value, one.into()]);
//!         let shift = editor.insert(Position::Before(product), shift.named("shifted"));
//!         editor.replace(product, shift);
//!     }
//! }
//!
//! module.verify()?;
//! assert!(module.to_string().contains("%shifted = shl i32 %x, 1\n  ret i32 %shifted"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | read text or bitcode | [`Module::read`] |
//! | walk | [`Module::globals`], [`Module::bodies`], [`Body`], [`Module::walk_nodes`] |
//! | build | [`Module::add_function`], [`Module::add_variable`], [`Cursor`] |
//! | change code | [`Module::edit`], [`Editor::at`], [`Module::clone_global`] |
//! | find dominators, loops, uses and callers | [`flow`] |
//! | read debug info | [`debug`] |
//! | join modules | [`Linker`] |
//! | cut out many parts of one module | [`SharedModule`] |
//! | size a type | [`DataLayout`] |
//! | check | [`Module::verify`] |
//! | write | [`Module::write_text`], `to_string`, [`Module::to_bitcode`] |

mod batches;
mod bitcode;
pub mod debug;
mod edit;
pub mod flow;
mod layout;
mod link;
mod model;
mod print;
mod text;
mod verify;

pub use bitcode::{BitcodeError, EncodeError, ReadError};
pub use edit::inline::InlineError;
pub use edit::{Cursor, Editor, NewInst, Position, Use};
pub use layout::{DataLayout, LayoutError, TypeLayout};
pub use link::{LinkError, LinkFile, LinkFileError, LinkOptions, LinkWarning, Linker};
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
#[doc(hidden)]
pub use model::types::base_name;
pub use model::types::{FloatKind, StructName, Type};
pub use text::{Label, ParseError};
pub use verify::{VerifyError, VerifyWarning};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// The deepest nesting of brackets, types or constants that a reader accepts.
pub const MAX_NESTING: usize = 1000;

/// The size in bytes of the largest input that a reader accepts: just under 4 GiB.
pub const MAX_INPUT_SIZE: u64 = u32::MAX as u64;
