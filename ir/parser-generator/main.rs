//! Writes `src/text/grammar.rs` from `grammar.lalrpop`:
//!
//! ```sh
//! cargo run --release --manifest-path ir/parser-generator/Cargo.toml
//! ```
//!
//! The result is checked in, which spares every user the build of the generator.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let grammar = concat!(env!("CARGO_MANIFEST_DIR"), "/../src/text/grammar.lalrpop");
    lalrpop::Configuration::new().force_build(true).emit_whitespace(false).process_file(grammar)
}
