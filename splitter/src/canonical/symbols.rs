//! Numbering local symbols again, within the image.
//!
//! An image that has `@.str.41`, `@f.7` and `@.str.9`, in this order, gets `@.str`, `@f` and
//! `@.str.1`.

use indexmap::IndexSet;
use kerf_ir::{ComdatKind, GlobalId, Module, Symbol, base_name};
use kerf_passes::metadata_lists::registrations;
use kerf_passes::sycl::{self, attribute, metadata};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::{Words, is_library_call};

/// A function with one of these is named in a property.
const DESCRIBED_BY: [&str; 6] = [
    metadata::OMITTED_ARGUMENTS,
    metadata::WORK_GROUP_SIZE,
    metadata::WORK_GROUP_DIMENSIONS,
    metadata::MAX_WORK_GROUP_SIZE,
    metadata::MAX_LINEAR_WORK_GROUP_SIZE,
    metadata::SUB_GROUP_SIZE,
];

/// The bytes of a name without its last `count` characters, which need no escapes.
fn shortened(module: &Module, name: Symbol, count: usize) -> Vec<u8> {
    let bytes = module.bytes(name);
    bytes[..bytes.len() - count].to_vec()
}

/// The globals must be in their final order.
pub(super) fn renumber(module: &mut Module, source: &Module, entry_points: &[GlobalId]) {
    let targets_ptx = module.triple.is_some_and(|triple| module.text(triple).starts_with("nvptx"));
    let ending = |id| {
        let name = module.global_name(id);
        // PTX has no dots in names, so there LLVM's linker appends bare digits.
        let has_bare = targets_ptx && source.contains(id) && source.global(id).linkage.is_local();
        let bare = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        let is_plain = !bare.is_empty() && !name.contains('\\');
        name.len() - if has_bare && is_plain { bare } else { base_name(name) }.len()
    };
    let locals = module.globals().filter(|(_, global)| global.linkage.is_local());
    let mut locals =
        Vec::from_iter(locals.filter_map(|(id, global)| Some((id, global.name()?, ending(id)))));

    let mut new_names = FxHashMap::default();
    if locals.iter().any(|&(.., ending)| ending > 0) {
        let words = Words::of(module);
        let fixed = fixed_names(module, &words, entry_points);
        // The backend emits calls to library functions such as `memcpy` by name. A local function
        // must neither lose such a name nor gain one.
        let may_serve_backend = |module: &Module, id, name: &[u8]| {
            module.global(id).variable().is_none() && is_library_call(name)
        };
        locals.retain(|&(id, name, _)| {
            let is_called = module.text(name) == base_name(module.text(name))
                && may_serve_backend(module, id, &module.bytes(name));
            !(is_called || fixed.contains(&id))
        });
        let free: FxHashSet<_> = locals.iter().map(|local| local.1).collect();
        let taken = module.globals().filter_map(|(_, global)| global.name());
        let mut names = Names::avoiding(taken.filter(|name| !free.contains(name)));
        let mut changes = Vec::new();
        for (id, old, ending) in locals {
            let base = shortened(module, old, ending);
            let bare_is_reserved = may_serve_backend(module, id, &base);
            let new = names.claim(module, &base, |name| {
                words.contains(name) || (bare_is_reserved && name == base)
            });
            new_names.insert(old, new);
            changes.extend((new != old).then_some((id, new)));
        }
        // All names are cleared first, since one symbol's new name may be another's old one.
        changes.iter().for_each(|&(id, _)| module.rename_global(id, None));
        changes.iter().for_each(|&(id, name)| module.rename_global(id, Some(name)));
    }
    rename_comdats(module, &new_names);
}

/// The globals whose names something reads, whatever their linkage.
fn fixed_names(module: &Module, words: &Words, entry_points: &[GlobalId]) -> FxHashSet<GlobalId> {
    let mut fixed = words.globals(module);
    fixed.extend(entry_points);
    let registered = registrations(module).into_iter().flatten();
    fixed.extend(registered.filter_map(|entry| module.global_by_symbol(entry.function_name)));
    for (id, global) in module.globals() {
        let is_described = sycl::has_attribute(module, id, attribute::UNIQUE_ID)
            || global
                .attachments
                .iter()
                .any(|attached| DESCRIBED_BY.contains(&module.text(attached.kind)));
        fixed.extend(is_described.then_some(id));
        // Other modules find such a comdat by its name, which is that of one of its members.
        let comdat = global.comdat.filter(|comdat| comdat.kind != ComdatKind::NoDeduplicate);
        fixed.extend(comdat.and_then(|comdat| module.global_by_symbol(comdat.name)));
    }
    fixed
}

/// A comdat that merges with no other follows the symbol after which it is named.
fn rename_comdats(module: &mut Module, new_names: &FxHashMap<Symbol, Symbol>) {
    let (mut private, mut shared) = (IndexSet::new(), FxHashSet::default());
    for (_, global) in module.globals() {
        let Some(comdat) = global.comdat else { continue };
        if comdat.kind == ComdatKind::NoDeduplicate && global.linkage.is_local() {
            private.insert(comdat.name);
        } else {
            shared.insert(comdat.name);
        }
    }
    private.retain(|name| !shared.contains(name));

    let (mut names, mut renamed) = (Names::avoiding(shared), FxHashMap::default());
    for old in private {
        let text = module.text(old);
        let wanted = match new_names.get(&old) {
            Some(&new) => shortened(module, new, 0),
            None => shortened(module, old, text.len() - base_name(text).len()),
        };
        renamed.insert(old, names.claim(module, &wanted, |_| false));
    }
    renamed.retain(|old, new| old != new);
    for id in module.global_ids().to_vec() {
        if let Some(&new) = module.global(id).comdat.and_then(|comdat| renamed.get(&comdat.name))
            && let Some(comdat) = &mut module.global_mut(id).comdat
        {
            comdat.name = new;
        }
    }
}

/// Gives out `NAME`, `NAME.1`, `NAME.2` and so on.
struct Names {
    taken: FxHashSet<Symbol>,
    last_endings: FxHashMap<Symbol, usize>,
}

impl Names {
    fn avoiding(taken: impl IntoIterator<Item = Symbol>) -> Self {
        Self { taken: taken.into_iter().collect(), last_endings: FxHashMap::default() }
    }

    fn claim(
        &mut self,
        module: &mut Module,
        base: &[u8],
        is_reserved: impl Fn(&[u8]) -> bool,
    ) -> Symbol {
        let mut name = module.intern(base);
        let ending = self.last_endings.entry(name).or_default();
        while is_reserved(&module.bytes(name)) || !self.taken.insert(name) {
            *ending += 1;
            name = module.intern([base, format!(".{ending}").as_bytes()].concat());
        }
        name
    }
}
