//! The running process: its threads, its progress and its cost.

pub mod progress;
pub mod threads;
pub mod timings;
