//! How messages spell names, counts and the system's errors.

use std::fmt::Write;
use std::io;

/// Template arguments can make a name thousands of characters long.
const MAX_NAME_LENGTH: usize = 60;

/// Bytes as text. What is not UTF-8, or would act on a terminal, is escaped as in LLVM IR: `\E9`.
pub fn printable(bytes: &[u8]) -> String {
    let escape = |text: &mut String, bytes: &[u8]| {
        bytes.iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
    };
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for char in chunk.valid().chars() {
            if char.is_control() {
                escape(&mut text, char.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                text.push(char);
            }
        }
        escape(&mut text, chunk.invalid());
    }
    text
}

/// A symbol as its source spells it.
pub fn demangled(symbol: &[u8]) -> String {
    let symbol = printable(symbol);
    kerf_passes::sycl::demangle(&symbol).unwrap_or(symbol)
}

/// `1 image`, `2 images`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A name that fits in a column. Templates often differ only at their end, so that stays.
pub fn shortened(name: &str) -> String {
    if name.len() <= MAX_NAME_LENGTH {
        return name.to_owned();
    }
    let start = name.floor_char_boundary(MAX_NAME_LENGTH * 2 / 3 - 3);
    let end = name.ceil_char_boundary(name.len() - MAX_NAME_LENGTH / 3);
    format!("{}...{}", &name[..start], &name[end..])
}

/// The system's words for an error, without the number that Rust adds.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}
