//! The running process: its threads, its progress, its cost and its end by a signal.

pub mod descendants;
mod heap;
pub mod interruption;
pub mod progress;
pub mod threads;
pub mod timings;
pub mod tokens;
