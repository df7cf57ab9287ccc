//! Analyses and transformations of SYCL device code in LLVM IR.
//!
//! Everything here costs in proportion to the module that it is given, also when that module is a
//! small selection from a large [`SharedModule`](kerf_ir::SharedModule).
//!
//! A pass is a function that takes a module and tells whether it changed it. A second run changes
//! nothing. After an error the module may be half transformed.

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
pub mod sycl;
mod type_search;
mod used_lists;
mod virtual_sets;

pub use aspects::{AspectPath, AspectUse, infer_aspects, record_aspect_names, usual_aspects};
pub use dead_globals::remove_dead_globals;
pub use debug_info::DebugInfoPruner;
pub use error::PassError;
pub use esimd::spread_esimd_marker;
pub use extract::extract;
pub use global_offset::{add_global_offset, original_of_offset_clone, remove_global_offset};
pub use graph::{CallGraph, Edge, EdgeKind, Vertex};
pub use internalize::internalize;
pub use joint_matrix::transform_joint_matrices;
pub use kernel_params::lower_kernel_array_params;
pub use order::printed_order;
pub use registry::Pass;
pub use sanitizers::{add_sanitizer_markers, rewrite_sanitizer_metadata};
pub use self_check::SelfCheck;
pub use used_lists::{KernelInUse, release_device_globals, remove_llvm_used};
