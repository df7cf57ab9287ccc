//! How messages and reports speak of images and their parts.

use std::fmt::Display;
use std::path::Path;

use kerf_ir::{GlobalId, Module};
use kerf_splitter::{Image, ImageKind, Warning};

use crate::report::names;

/// Template arguments can make a name thousands of characters long.
const MAX_NAME_LENGTH: usize = 60;
const SYMBOLS_SHOWN: usize = 3;

/// `1 image`, `2 images`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn joined(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|it| it.to_string())).join(separator)
}

/// `812 B`, `4.5 MiB`
pub fn size(bytes: u64) -> String {
    let mut units = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter();
    match units.find(|it| bytes >> it.0 > 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} B"),
    }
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

/// The first of some globals, and how many follow.
pub fn some_names(module: &Module, ids: &[GlobalId]) -> String {
    let name = |id| shortened(&names::readable(module, id));
    match *ids {
        [] => "none".to_owned(),
        [only] => name(only),
        [first, ref others @ ..] => format!("{} and {} more", name(first), others.len()),
    }
}

/// The first few of some symbols, and how many follow.
pub fn some_symbols(symbols: &[&[u8]]) -> String {
    let (shown, others) = symbols.split_at(symbols.len().min(SYMBOLS_SHOWN));
    let shown = joined(shown.iter().map(|it| shortened(&names::demangled(it))), ", ");
    if others.is_empty() { shown } else { format!("{shown} and {} more", others.len()) }
}

/// The first of a command's inputs, and how many follow.
pub fn some_inputs(names: &[String]) -> String {
    match names {
        [first, others @ ..] if !others.is_empty() => format!("{first} and {} more", others.len()),
        _ => names.concat(),
    }
}

/// What sets an image apart in the names of its files: `3` or `esimd_3`.
pub fn image_label(image: &Image<'_>) -> String {
    format!("{}{}", if image.kind() == ImageKind::Esimd { "esimd_" } else { "" }, image.number())
}

/// The lines for standard error about an image.
pub fn warnings(image: &Image<'_>, input: &Path) -> Vec<String> {
    let not_lowered = |what| {
        let (label, names) = (image_label(image), some_names(image.module(), image.entry_points()));
        format!("warning: image {label} ({names}) has {what}, which kerf does not lower.\n")
    };
    let line = |warning| match warning {
        Warning::UndefinedFunction(name) => format!(
            "warning: Undefined function {name} found in {}. This may result in runtime errors.\n",
            input.display()
        ),
        Warning::UndefinedVtable(name) => format!(
            "warning: no device code defines {name}, a vtable that a kernel needs. Define the \
             class's virtual functions inline, or in a file whose kernels construct it.\n"
        ),
        Warning::InvokeSimdNotLowered => not_lowered("calls of invoke_simd"),
        _ => not_lowered("ESIMD code"),
    };
    image.warnings().into_iter().map(line).collect()
}
