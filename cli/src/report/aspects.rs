//! The names of aspects, for files and modules that have only their numbers.

use kerf_ir::Module;
use kerf_passes::sycl;

/// The numbers and names of `sycl::aspect` in intel/llvm of 2025.
fn usual() -> impl Iterator<Item = (u32, &'static str)> {
    let rows = include_str!("aspects.tsv").lines().filter_map(|it| it.split_once('\t'));
    rows.filter_map(|(number, name)| Some((number.parse().ok()?, name)))
}

pub fn usual_name(number: u32) -> Option<&'static str> {
    usual().find(|it| it.0 == number).map(|it| it.1)
}

/// `None` for a module that has a list of its own.
pub fn usual_number(module: &Module, name: &str) -> Option<u32> {
    let has_list = sycl::aspect_names(module).next().is_some();
    usual().find(|it| !has_list && it.1 == name).map(|it| it.0)
}

/// The usual ones and the module's own.
pub fn names(module: &Module) -> Vec<&str> {
    let mut names = Vec::from_iter(usual().map(|it| it.1));
    names.extend(sycl::aspect_names(module).map(|it| module.text(it.1)));
    names
}
