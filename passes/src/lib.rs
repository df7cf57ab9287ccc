//! Analyses and transformations of SYCL device code in LLVM IR.
//!
//! Everything here costs in proportion to the module that it is given, also when that module is a
//! small selection from a large [`SharedModule`](kerf_ir::SharedModule).
//!
//! A pass is a function that takes a module and tells whether it changed it. A second run changes
//! nothing. After an error the module may be half transformed.
//!
//! | To | Use |
//! |---|---|
//! | Run a pass by its name in `kerf opt` | [`Pass`] |
//! | Give CUDA and HIP kernels a global offset, or remove it | [`add_global_offset`], [`remove_global_offset`] |
//! | Make kernel parameters ones that a host can pass | [`lower_kernel_array_params`] |
//! | Prepare `joint_matrix` code for SPIR-V | [`transform_joint_matrices`] |
//! | Record the device features that functions use | [`infer_aspects`], [`record_aspect_names`] |
//! | Lower specialization constants | [`spec_constants`] |
//! | Find what a function needs, and why | [`CallGraph`] |
//! | Cut a module down | [`extract`], [`remove_dead_globals`] |
//!
//! ```
//! use kerf_ir::Module;
//!
//! let mut module = Module::parse(
//!     "define void @helper() { ret void }
//!      define spir_kernel void @a() { call void @helper() ret void }
//!      define spir_kernel void @b() { ret void }",
//! )?;
//! let kernel = module.find_global("a").ok_or("no such kernel")?;
//! kerf_passes::extract(&mut module, &[kernel]);
//! assert!(module.find_global("helper").is_some());
//! assert!(module.find_global("b").is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Two rules hold for every pass:
// - Facts about globals live in hash maps. A table indexed by id would have the size of the whole
//   module, also for a small selection.
// - No walk recurses: call chains and debug info can be arbitrarily deep, and can have cycles.

mod aspects;
mod dead_globals;
mod debug_info;
mod error;
mod esimd;
mod extract;
mod global_offset;
mod graph;
mod internalize;
mod joint_matrix;
mod kernel_params;
mod order;
mod registry;
mod sanitizers;
mod self_check;
pub mod spec_constants;
mod type_search;
mod virtual_sets;

pub use aspects::{infer_aspects, record_aspect_names};
pub use dead_globals::remove_dead_globals;
pub use error::PassError;
pub use extract::extract;
pub use global_offset::{add_global_offset, remove_global_offset};
pub use graph::{CallGraph, Edge, EdgeKind, Vertex};
pub use joint_matrix::transform_joint_matrices;
pub use kernel_params::lower_kernel_array_params;
pub use registry::Pass;
pub use used_lists::KernelInUse;

// What follows is for kerf's other crates, and may change in any release.
#[doc(hidden)]
pub mod metadata_lists;
#[doc(hidden)]
pub mod sycl;
#[doc(hidden)]
pub mod used_lists;
#[doc(hidden)]
pub use {
    aspects::{AspectPath, AspectUse, usual_aspects},
    debug_info::{DebugInfoPruner, set_unit_globals},
    esimd::spread_esimd_marker,
    global_offset::original_of_offset_clone,
    internalize::internalize,
    order::printed_order,
    sanitizers::{add_sanitizer_markers, rewrite_sanitizer_metadata},
    self_check::SelfCheck,
};
