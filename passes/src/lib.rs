//! Analyses and transformations of SYCL device code in LLVM IR.
//!
//! Everything here costs in proportion to the module that it is given, also when that module is a
//! small selection from a large [`SharedModule`](kerf_ir::SharedModule).

mod dead_globals;
mod debug_info;
mod error;
mod esimd;
mod graph;
mod internalize;
mod sanitizers;
mod self_check;
pub mod spec_constants;
pub mod sycl;
mod used_lists;

pub use dead_globals::remove_dead_globals;
pub use debug_info::DebugInfoPruner;
pub use error::PassError;
pub use esimd::spread_esimd_marker;
pub use graph::{CallGraph, Edge, EdgeKind, Vertex};
pub use internalize::internalize;
pub use sanitizers::rewrite_sanitizer_metadata;
pub use self_check::SelfCheck;
pub use used_lists::{KernelInUse, release_device_globals, remove_llvm_used};
