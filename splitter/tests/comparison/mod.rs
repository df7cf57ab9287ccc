//! Holding the canonical images of a valid module against its plain ones.
//!
//! The generated, upstream and fuzz tests share this. Both splits start from one module, so a global
//! has the same id in both, whatever it is then called.

use std::collections::{BTreeMap, BTreeSet};

use kerf_ir::{GlobalId, Linkage, Module};
use kerf_splitter::{Error, Image, Options, PropertyOptions, Splitter};

const USED_LISTS: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

/// Panics where a canonical image may compute or ask for something else than the plain one.
pub fn assert_canonical_means_the_same(module: &Module, options: &Options) {
    let [plain, canonical] = [false, true].map(|canonical| {
        let mut options = options.clone();
        options.canonical = canonical;
        Splitter::new(module.clone(), options)
    });
    assert_eq!(plain.is_ok(), canonical.is_ok());
    let (Ok(plain), Ok(canonical)) = (plain, canonical) else { return };
    let Ok(plain_images) = plain.map_images(Ok::<_, Error>) else { return };
    let canonical_images = canonical.map_images(Ok::<_, Error>).unwrap();
    assert_eq!(plain_images.len(), canonical_images.len());
    for (plain_image, canonical_image) in plain_images.iter().zip(&canonical_images) {
        let text = canonical_image.module().to_string();
        let again = Module::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        again.verify().unwrap_or_else(|error| panic!("{error}\n{text}"));
        compare_code(plain.source(), plain_image, canonical_image);
        compare_properties(plain_image, canonical_image);
    }
    assert_eq!(exports(&plain_images), exports(&canonical_images));
}

fn compare_code(source: &Module, plain_image: &Image<'_>, canonical_image: &Image<'_>) {
    assert_eq!(plain_image.number(), canonical_image.number());
    assert_eq!(plain_image.kind(), canonical_image.kind());
    let [entry_points, canonical_entry_points] =
        [plain_image, canonical_image].map(|image| BTreeSet::from_iter(image.entry_points()));
    assert_eq!(entry_points, canonical_entry_points);

    let (plain, canonical) = (plain_image.module(), canonical_image.module());
    let lists = USED_LISTS.iter().filter_map(|name| plain.find_global(name));
    for id in lists.flat_map(|list| mentions(source, plain, list)) {
        let name = plain.global_name(id);
        let is_kernel = kerf_passes::sycl::Kernels::new(source).contains(id);
        assert!(is_kernel || canonical.contains(id), "@{name} is marked as used, and lost");
    }
    for (id, global) in canonical.globals().filter(|&(id, _)| source.contains(id)) {
        let name = source.global_name(id);
        assert!(plain.contains(id), "only the canonical image has @{name}");
        assert_eq!(global.linkage, plain.global(id).linkage, "@{name}");
        if !global.linkage.is_local() || entry_points.contains(&id) {
            assert_eq!(canonical.global_name(id), plain.global_name(id));
        }
        if global.linkage != Linkage::Appending {
            assert_eq!(mentions(source, canonical, id), mentions(source, plain, id), "@{name}");
            let length =
                |module: &Module| module.global(id).body().map(|body| body.insts().count());
            assert_eq!(length(canonical), length(plain), "@{name}");
        }
    }
}

/// The globals of the source that a global names, in order.
fn mentions(source: &Module, image: &Module, id: GlobalId) -> Vec<GlobalId> {
    let mut mentioned = Vec::new();
    image.for_each_mention(id, |id| mentioned.extend(source.contains(id).then_some(id)));
    mentioned
}

/// What some image defines for other modules.
fn exports(images: &[Image<'_>]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for module in images.iter().map(Image::module) {
        let exported = module.globals().filter(|(_, global)| {
            !(global.is_declaration() || global.linkage.is_discardable())
                && global.linkage != Linkage::Appending
        });
        names.extend(exported.map(|(id, _)| module.global_name(id).to_owned()));
    }
    names
}

fn compare_properties(plain: &Image<'_>, canonical: &Image<'_>) {
    let (Some(mut expected), Some(mut found)) = (properties(plain), properties(canonical)) else {
        return;
    };
    // A canonical image may lack the variables of others, with all that those ask for.
    if plain.module().global_ids().len() != canonical.module().global_ids().len() {
        for sets in [&mut expected, &mut found] {
            sets.retain(|set, _| {
                ["misc properties", "kernel names"].iter().any(|kept| set.contains(kept))
            });
        }
    }
    assert_eq!(found, expected);
}

/// The lines of each set, without the values that follow from an order that means nothing.
fn properties(image: &Image<'_>) -> Option<BTreeMap<String, BTreeSet<String>>> {
    let file = image.properties(&PropertyOptions::all()).ok()?.to_bytes();
    let (mut sets, mut set) = (BTreeMap::<_, BTreeSet<_>>::new(), String::new());
    for line in String::from_utf8_lossy(&file).lines() {
        let Some((key, _)) = line.split_once('=') else {
            set = line.to_owned();
            continue;
        };
        let follows_order = set.contains("specialization constants") || key.starts_with("uses-");
        sets.entry(set.clone()).or_default().insert(if follows_order { key } else { line }.into());
    }
    Some(sets)
}
