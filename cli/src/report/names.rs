//! Showing the names of globals, and finding the one that a user means.

use std::fmt::Write;

use kerf_ir::{GlobalId, Module, Symbol};
use kerf_passes::sycl::{self, Kernels};
use rayon::prelude::*;

use crate::failure::{Failure, Result};

const MAX_LISTED_CANDIDATES: usize = 20;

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
    sycl::demangle(&symbol).unwrap_or(symbol)
}

/// The name of a global in the IR.
pub fn symbol(module: &Module, id: GlobalId) -> String {
    printable(&module.bytes(module.global(id).name().unwrap_or(Symbol::EMPTY)))
}

/// The name of a global in its source.
pub fn readable(module: &Module, id: GlobalId) -> String {
    let name = module.global(id).name();
    name.map_or_else(|| format!("(unnamed #{})", id.index()), |it| demangled(&module.bytes(it)))
}

/// The kernel that `query` names; or, if it fits none, any other function with code.
pub fn find_kernel(module: &Module, query: &str) -> Result<GlobalId> {
    let kernels = Kernels::new(module);
    let (kernels, others): (Vec<_>, _) =
        module.bodies().map(|it| it.0).partition(|&id| kernels.contains(id));
    let mut found = Vec::from_iter(exactly(module, query));
    for among in [kernels, others] {
        if found.is_empty() {
            found = matches(module, &among, query);
        }
    }
    only(module, &found, "kernel", query)
}

/// The global that `query` names.
pub fn find_global(module: &Module, query: &str) -> Result<GlobalId> {
    let found = exactly(module, query).map(|id| vec![id]);
    let found =
        found.unwrap_or_else(|| matches(module, &kerf_passes::printed_order(module), query));
    only(module, &found, "function or variable", query)
}

fn exactly(module: &Module, query: &str) -> Option<GlobalId> {
    module.find_global(query).or_else(|| module.find_global(query.strip_prefix('@')?))
}

/// Those that have `query` as their whole name; or else those that have it as a part.
fn matches(module: &Module, among: &[GlobalId], query: &str) -> Vec<GlobalId> {
    // Demanglers differ in their spaces, as in `> >`.
    let squeezed = |name: &str| name.replace(' ', "");
    let wanted = squeezed(query.strip_prefix("typeinfo name for ").unwrap_or(query));
    let is_whole = |&id: &GlobalId| {
        let name = squeezed(&readable(module, id));
        (name.contains(&wanted) || symbol(module, id).contains(query)).then(|| (id, name == wanted))
    };
    let found: Vec<_> = among.par_iter().filter_map(is_whole).collect();
    let has_whole = found.iter().any(|it| it.1);
    found.into_iter().filter(|it| it.1 == has_whole).map(|it| it.0).collect()
}

fn only(module: &Module, found: &[GlobalId], noun: &str, query: &str) -> Result<GlobalId> {
    let mut message = match *found {
        [id] => return Ok(id),
        [] => format!("no {noun} has '{query}' in its name"),
        _ => format!("'{query}' fits {} names; give more of one:", found.len()),
    };
    for &id in found.iter().take(MAX_LISTED_CANDIDATES) {
        let (name, symbol) = (readable(module, id), symbol(module, id));
        message += &if name == symbol || symbol.is_empty() {
            format!("\n  {name}")
        } else {
            format!("\n  {name}  [{symbol}]")
        };
    }
    if found.len() > MAX_LISTED_CANDIDATES {
        message += &format!("\n  and {} more", found.len() - MAX_LISTED_CANDIDATES);
    }
    Err(Failure::usage(message))
}
