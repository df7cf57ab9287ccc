//! Translate LLVM IR to SPIR-V, as KhronosGroup/SPIRV-LLVM-Translator does, with no LLVM installed.
//!
//! It covers what SYCL device code compiles to. It works from lists of what it knows, and anything
//! else is a [`Refusal`] that names the construct and the symbol that holds it.
//!
//! ```
//! use kerf_spirv::{Options, translate};
//!
//! let module = kerf_ir::Module::parse(
//!     r#"target triple = "spir64"
//!        define spir_kernel void @clear(ptr addrspace(1) %out) {
//!          store i32 0, ptr addrspace(1) %out
//!          ret void
//!        }"#,
//! )?;
//! module.verify()?;
//!
//! let mut options = Options::default();
//! options.apply("-spirv-max-version=1.4")?;
//! let bytes = translate(&module, &options)?;
//! assert_eq!(bytes[..4], 0x07230203_u32.to_le_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// `binary` knows SPIR-V and nothing of LLVM IR. `symbols` translates what lies outside functions,
// and `code` their bodies, with `builtins` and `intrinsics` for calls that are no calls.
mod binary;
mod builtins;
mod code;
mod debug;
mod intrinsics;
mod mangling;
mod options;
mod order;
mod refusal;
mod symbols;

use kerf_ir::Module;

pub use binary::has_own_header;
pub use options::{DebugInfoFormat, Dialect, OptionError, Options, Version};
pub use refusal::{Reason, Refusal};

/// The bytes of a SPIR-V module that means what `module` does, which must [verify](Module::verify).
///
/// The same input gives the same bytes. It uses one thread, and its cost follows what the module's
/// globals and named metadata reach, so a small selection from a large module is cheap.
pub fn translate(module: &Module, options: &Options) -> Result<Vec<u8>, Refusal> {
    symbols::Translator::new(module, options)?.run()
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/spirv.md")]
struct Manual;
