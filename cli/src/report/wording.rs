//! How messages and reports speak of images and their parts.

use std::fmt::Display;
use std::path::Path;

use kerf_ir::{GlobalId, Module};
pub use kerf_launcher::naming::{count, shortened};
use kerf_splitter::{Image, ImageKind, Warning};

use crate::report::names;

pub fn joined(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

/// `812 B`, `4.5 MiB`
pub fn size(bytes: u64) -> String {
    let mut units = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter();
    match units.find(|&(shift, _)| bytes >> shift > 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} B"),
    }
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
    let line = |warning: Warning| {
        let place = match warning {
            Warning::UndefinedFunction(_) => input.display().to_string(),
            _ => format!(
                "image {} ({})",
                image_label(image),
                some_names(image.module(), image.entry_points())
            ),
        };
        format!("warning: {}\n", warning.message(&place))
    };
    image.warnings().into_iter().map(line).collect()
}
