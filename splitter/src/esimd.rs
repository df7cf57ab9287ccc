//! Separating an image's explicit-SIMD code from its ordinary SYCL code.
//!
//! A later tool compiles the two kinds in different ways, so they must not share a function.

use kerf_ir::{Attribute, GlobalId, Linkage, Module, Visibility};
use kerf_passes::{Edge, EdgeKind, sycl};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cleanup::EXPORTING_ATTRIBUTES;
use crate::extraction::{Extractor, declare};
use crate::image_scope::Home;
use crate::{Error, Image, ImageKind};

/// Whether a module has ESIMD code or calls of `invoke_simd`, which kerf does not lower.
pub fn has_esimd(module: &Module) -> bool {
    let is_esimd = |&id| sycl::is_esimd(module, id) || is_invoke_simd(module.global_name(id));
    module.global_ids().iter().any(is_esimd)
}

pub(crate) fn is_invoke_simd(name: &str) -> bool {
    name.starts_with("_Z33__regcall3____builtin_invoke_simd")
}

fn is_intrinsic(name: &str) -> bool {
    let rest = name.strip_prefix("_Z").unwrap_or(name);
    rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("__esimd_")
}

/// [`ImageKind::Joined`] if the image has both kinds of code.
pub(crate) fn classify(image: &Image<'_>) -> ImageKind {
    let is_esimd = |id| sycl::is_esimd(&image.module, id);
    match (image.functions().any(is_esimd), image.entry_points.iter().all(|&id| is_esimd(id))) {
        (false, _) => ImageKind::Sycl,
        (true, true) => ImageKind::Esimd,
        (true, false) => ImageKind::Joined,
    }
}

/// Fails if the image cannot run unless its ESIMD code is lowered.
pub(crate) fn check_runs_unlowered(image: &Image<'_>, extractor: &Extractor) -> Result<(), Error> {
    let (module, graph) = (&image.module, extractor.graph());
    let needs_lowering = |&id: &GlobalId| {
        let name = module.global_name(id);
        is_invoke_simd(name) || (image.kind != ImageKind::Sycl && is_intrinsic(name))
    };
    let Some(callee) = image.declared_functions().find(needs_lowering) else { return Ok(()) };
    let callers = graph.reaching([callee], |edge| leaves_definition(module, edge));
    let entry_points: FxHashSet<_> = image.entry_points.iter().collect();
    let kernel = callers.iter().find(|id| entry_points.contains(id)).or(callers.last());
    let [kernel, callee] =
        [*kernel.unwrap_or(&callee), callee].map(|id| sycl::readable_name(module, id));
    Err(Error::EsimdLowering { kernel, callee })
}

/// Whether an edge of the whole module's graph is one in `image` too.
fn leaves_definition(image: &Module, edge: Edge) -> bool {
    edge.to.as_global().is_none_or(|id| image.contains(id))
        && edge
            .from
            .as_global()
            .is_none_or(|id| image.contains(id) && !image.global(id).is_declaration())
}

/// What one kind of code needs of an image that has both.
fn needs(image: &Image<'_>, extractor: &Extractor, home: Home) -> Vec<GlobalId> {
    let module = &image.module;
    let is_esimd = |id| sycl::is_esimd(module, id);
    let mut roots: Vec<_> = if home.is_esimd_half {
        image.functions().filter(|&id| is_esimd(id)).collect()
    } else {
        image.entry_points.iter().copied().filter(|&id| !is_esimd(id)).collect()
    };
    roots.extend(extractor.variable_roots(home).filter(|&id| module.contains(id)));
    extractor.graph().reachable(roots, |edge| {
        let is_only_declared = || {
            (!home.is_esimd_half && edge.to.as_global().is_some_and(is_esimd))
                || extractor.lists_foreign_variable(edge, |other| other == home)
        };
        leaves_definition(module, edge) && (edge.kind.needs_definition() || !is_only_declared())
    })
}

/// One half of an image that has both kinds of code. It still has to be cleaned up.
pub(crate) fn half<'a>(image: &Image<'a>, extractor: &Extractor, home: Home) -> Image<'a> {
    let needed: FxHashSet<_> = needs(image, extractor, home).into_iter().collect();
    let mut half = image.clone();
    half.kind = if home.is_esimd_half { ImageKind::Esimd } else { ImageKind::Sycl };
    half.entry_points.retain(|&id| sycl::is_esimd(&image.module, id) == home.is_esimd_half);
    let mut kept = needed.clone();
    for &id in &needed {
        image.module.for_each_mention(id, |id| kept.extend([id]));
    }
    half.module.retain_globals(|id| kept.contains(&id));
    for &id in kept.difference(&needed) {
        declare(&mut half.module, id);
    }
    half
}

/// Gives the ESIMD code of an image its own copy, `NAME.esimd`, of each function that the SYCL code
/// uses too, and puts it first. Variables stay shared. The image still has to be cleaned up.
pub(crate) fn untangle(image: &mut Image<'_>, extractor: &Extractor, group: usize) {
    let of_sycl = needs(image, extractor, Home { group, is_esimd_half: false });
    let of_sycl: FxHashSet<_> = of_sycl.into_iter().collect();
    let marked: Vec<_> =
        image.functions().filter(|&id| sycl::is_esimd(&image.module, id)).collect();
    let module = &mut image.module;
    // What is reached through a variable or a signature has one address for both kinds.
    let of_esimd = extractor.graph().reachable(marked, |edge| {
        matches!(edge.kind, EdgeKind::Call | EdgeKind::AddressTaken)
            && leaves_definition(module, edge)
            && edge.to.as_global().is_some_and(|id| module.global(id).body().is_some())
    });

    let mut copies = FxHashMap::default();
    for &id in &of_esimd {
        if of_sycl.contains(&id) && !sycl::is_esimd(module, id) {
            copies.insert(id, private_copy(module, id));
        }
    }
    let mut places = FxHashMap::default();
    for &original in &of_esimd {
        let id = copies.get(&original).copied().unwrap_or(original);
        places.insert(id, extractor.source().position(original));
        if !copies.is_empty() && module.global(id).body().is_some() {
            module.edit(id).replace_globals(|id| copies.get(&id).copied());
        }
    }
    module.sort_globals_by_key(|_, id| places.get(&id).copied().unwrap_or(usize::MAX));
    image.entry_points.sort_by_key(|&id| !sycl::is_esimd(module, id));
}

fn private_copy(module: &mut Module, id: GlobalId) -> GlobalId {
    let name =
        module.global(id).name().map(|symbol| [&module.bytes(symbol), &b".esimd"[..]].concat());
    let name = name.map(|name| module.intern(name));
    let copy = module.clone_global(id, name);
    let attributes = (EXPORTING_ATTRIBUTES.iter().chain([&sycl::attribute::MODULE_ID]))
        .fold(module.global_attributes(copy), |set, key| module.without_attribute(set, key));
    module.set_global_attributes(copy, attributes);
    let global = module.global_mut(copy);
    (global.linkage, global.visibility, global.comdat) =
        (Linkage::Internal, Visibility::Default, None);
    copy
}

/// Keeps the functions that `invoke_simd` calls from being dropped where they look unused.
pub(crate) fn protect_invoke_simd_targets(module: &mut Module) {
    for id in module.global_ids().to_vec() {
        // The attribute holds LLVM's number for the old linkage.
        let (raised, old) = match module.global(id).linkage {
            Linkage::LinkOnce => (Linkage::Weak, "2"),
            Linkage::LinkOnceOdr => (Linkage::WeakOdr, "3"),
            _ => continue,
        };
        if sycl::has_attribute(module, id, "__invoke_simd_target") {
            let note = Attribute::String(module.intern("__sycl_orig_linkage"), module.intern(old));
            let attributes = module.with_attribute(module.global_attributes(id), note);
            module.set_global_attributes(id, attributes);
            module.global_mut(id).linkage = raised;
        }
    }
}
