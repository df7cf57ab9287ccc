//! Showing a module to tools that know only the published grammar. The fuzz target shares this.

use std::io::Write;
use std::process::{Command, Stdio};

use spirv::Op;

/// The variable that names the program `spirv-val`.
pub const VALIDATOR: &str = "KERF_SPIRV_VAL";

/// It has these objections to the translator's modules too: drivers know the extension for fences
/// only by its old name, and a pointer has a cache control for each level.
const EXCUSED: [&str; 2] = ["extensions: SPV_EXT_arithmetic_fence", "decorated with CacheControl"];

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The module without Intel's unpublished numbers, and if asked without its debug instructions.
pub fn published(bytes: &[u8], keeps_debug_info: bool) -> Vec<u32> {
    let words = words(bytes);
    let (header, mut rest) = words.split_at(5);
    let (mut kept, mut sets) = (header.to_vec(), Vec::new());
    while let Some(&first) = rest.first() {
        let instruction = rest.split_off(..(first >> 16) as usize).expect("a whole instruction");
        let is_kept = match (Op::from_u32(first & 0xFFFF), &instruction[1..]) {
            (Some(Op::Capability), [6146]) | (Some(Op::Decorate), [_, 6147..=6149 | 6409, ..]) => {
                false
            }
            (Some(Op::ExtInstImport), [set, ..]) => {
                sets.push(*set);
                true
            }
            // The first set is OpenCL.std.
            (Some(Op::ExtInst), [_, _, set, ..]) => keeps_debug_info || *set == sets[0],
            _ => true,
        };
        kept.extend(instruction.iter().filter(|_| is_kept));
    }
    kept
}

/// What `spirv-val` objects to. `None` also if no variable names it.
pub fn objection(bytes: &[u8]) -> Option<String> {
    let mut command = Command::new(std::env::var_os(VALIDATOR)?);
    let mut validator =
        command.arg("-").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let input = Vec::from_iter(published(bytes, false).into_iter().flat_map(u32::to_le_bytes));
    validator.stdin.take().unwrap().write_all(&input).unwrap();
    let output = validator.wait_with_output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    let is_excused = EXCUSED.iter().any(|part| message.contains(part));
    (!output.status.success() && !is_excused).then_some(message)
}
