//! Showing the names of globals, and finding the one that a user means.

use indexmap::IndexSet;
use kerf_ir::{GlobalId, GlobalKind, Module, Symbol, Type};
pub use kerf_launcher::naming::{demangled, printable};
use kerf_passes::sycl::Kernels;
use rayon::prelude::*;
use regex_lite::Regex;

use crate::failure::{Failure, Result};
use crate::report::spelling;

const MAX_LISTED_CANDIDATES: usize = 20;

/// How much longer than twice a misspelt name its correction may be.
const MAX_EXTRA_LENGTH: usize = 16;

/// The name of a global in the IR.
pub fn symbol(module: &Module, id: GlobalId) -> String {
    printable(&module.bytes(module.global(id).name().unwrap_or(Symbol::EMPTY)))
}

/// The name of a global in its source.
pub fn readable(module: &Module, id: GlobalId) -> String {
    let name = module.global(id).name();
    name.map_or_else(
        || format!("(unnamed #{})", id.index()),
        |symbol| demangled(&module.bytes(symbol)),
    )
}

/// The kernel that `query` names; or, if it fits none, any other function with code.
pub fn find_kernel(module: &Module, query: &str) -> Result<GlobalId> {
    let kernels = Kernels::new(module);
    let (kernels, others): (Vec<_>, _) =
        module.bodies().map(|(id, _)| id).partition(|&id| kernels.contains(id));
    let mut found = Vec::from_iter(exactly(module, query));
    for among in [kernels, others] {
        if found.is_empty() {
            found = matches(module, &among, query);
        }
    }
    only(module, &found, "kernel", query, String::new)
}

/// The global that `query` names.
pub fn find_global(module: &Module, query: &str) -> Result<GlobalId> {
    let found = exactly(module, query).map(|id| vec![id]);
    let found =
        found.unwrap_or_else(|| matches(module, &kerf_passes::printed_order(module), query));
    only(module, &found, "function or variable", query, String::new)
}

/// The function with code, or the alias of one, that `query` names.
pub fn find_function(module: &Module, query: &str) -> Result<GlobalId> {
    let functions = defined_functions(module);
    let mut found = Vec::from_iter(exactly(module, query));
    if found.is_empty() {
        found = matches(module, &functions, query);
    }
    if found.is_empty() {
        // Better to hear what the name is than that there is none.
        found = matches(module, module.global_ids(), query);
        found.retain(|&id| module.global(id).function().is_some());
    }
    let id = only(module, &found, "function", query, || nearest(module, &functions, query))?;
    let problem = match module.global(id).function() {
        _ if functions.contains(&id) => return Ok(id),
        Some(_) => "is only declared",
        None => "is not a function",
    };
    Err(Failure::usage(format_args!("'{}' {problem}", readable(module, id))))
}

/// Those of them with a match in their mangled or demangled name. There is at least one.
pub fn find_functions(module: &Module, pattern: &Regex) -> Result<Vec<GlobalId>> {
    let fits = |&id: &GlobalId| {
        pattern.is_match(&symbol(module, id)) || pattern.is_match(&readable(module, id))
    };
    let found: Vec<_> = defined_functions(module).into_par_iter().filter(fits).collect();
    if found.is_empty() {
        return Err(Failure::usage(format_args!("no function's name matches '{pattern}'")));
    }
    Ok(found)
}

fn defined_functions(module: &Module) -> Vec<GlobalId> {
    let mut ids = kerf_passes::printed_order(module);
    ids.retain(|&id| match &module.global(id).kind {
        GlobalKind::Function(function) => function.body().is_some(),
        GlobalKind::Alias(ty, _) => matches!(module.ty(*ty), Type::Function { .. }),
        GlobalKind::IFunc(..) => true,
        GlobalKind::Variable(_) => false,
    });
    ids
}

/// A user seldom types scopes and parameters, so the words of a name are candidates too.
fn nearest(module: &Module, among: &[GlobalId], query: &str) -> String {
    let spellings: Vec<_> =
        among.par_iter().flat_map_iter(|&id| [readable(module, id), symbol(module, id)]).collect();
    let words = spellings.iter().flat_map(|name| {
        let without_parameters = name.split('(').take(1);
        let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
        [name.as_str()].into_iter().chain(without_parameters).chain(words)
    });
    // A name of thousands of characters is slow to compare, and far from a short one anyway.
    let is_comparable =
        |word: &&str| (1..=2 * query.len() + MAX_EXTRA_LENGTH).contains(&word.len());
    spelling::hint(query, IndexSet::<_>::from_iter(words.filter(is_comparable)).into_iter())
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
    let has_whole = found.iter().any(|&(_, whole)| whole);
    found.into_iter().filter(|&(_, whole)| whole == has_whole).map(|(id, _)| id).collect()
}

fn only(
    module: &Module,
    found: &[GlobalId],
    noun: &str,
    query: &str,
    hint: impl FnOnce() -> String,
) -> Result<GlobalId> {
    let mut message = match *found {
        [id] => return Ok(id),
        [] => format!("no {noun} has '{query}' in its name{}", hint()),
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
