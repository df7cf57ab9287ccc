//! What the images use and no input defines.

use indexmap::IndexMap;
use kerf_ir::{GlobalId, Linkage, Module};
use kerf_passes::sycl;

use super::survey::ImageFacts;

pub struct Undefined {
    pub id: GlobalId,
    pub kind: &'static str,
    /// The device's compiler or libraries are expected to define it.
    pub is_reserved: bool,
    /// The positions of the images that declare it.
    pub images: Vec<usize>,
}

/// In the order of their symbols. An intrinsic has no definition anywhere, and is left out.
pub fn find(source: &Module, images: &[ImageFacts]) -> Vec<Undefined> {
    let mut users = IndexMap::<_, Vec<_>>::new();
    for (position, image) in images.iter().enumerate() {
        let lacks_definition = |&&id: &&GlobalId| {
            source.contains(id)
                && source.global(id).is_declaration()
                && !source.global_name(id).starts_with("llvm.")
        };
        for &id in image.declarations.iter().filter(lacks_definition) {
            users.entry(id).or_default().push(position);
        }
    }
    users.sort_by(|&a, _, &b, _| source.global_name(a).cmp(source.global_name(b)));
    let describe = |(id, images)| {
        let global = source.global(id);
        let kind = match (global.linkage == Linkage::ExternWeak, global.variable().is_some()) {
            (false, false) => "function",
            (false, true) => "variable",
            (true, false) => "weak function",
            (true, true) => "weak variable",
        };
        Undefined { id, kind, is_reserved: sycl::is_reserved_name(source.global_name(id)), images }
    };
    users.into_iter().map(describe).collect()
}
