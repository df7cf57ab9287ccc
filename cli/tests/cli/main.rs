//! Tests of the binary, as its users run it.

mod aspects;
mod command_line;
mod drivers;
mod explaining;
mod extracting;
mod files;
#[path = "../../../splitter/offload/tests/offload/fixtures.rs"]
mod fixtures;
mod forms;
mod images;
mod launcher;
mod linking;
mod llvm;
mod objects;
mod passes;
mod sandbox;
mod spirv;
mod tables;
mod targets;
mod threads;
mod values;
