//! What is done to a module between reading and writing.

pub mod passes;
pub mod splitting;
