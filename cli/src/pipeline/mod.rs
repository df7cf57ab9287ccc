//! What is done to a module between reading and writing.

pub mod link_job;
pub mod linking;
pub mod passes;
pub mod splitting;
