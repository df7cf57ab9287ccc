//! Recognising SYCL's accessors by their name and shape.

use kerf_ir::{MAX_NESTING, Module, StructName, Type, TypeId};

const NAMES: [&str; 2] = ["class.sycl::_V1::accessor", "class.sycl::_V1::local_accessor"];

const LOCAL_SPACE: u32 = 3;
/// The values of `sycl::access::target`, above which the runtime expects the dimensions.
const GLOBAL_TARGET: u64 = 2014;
const LOCAL_TARGET: u64 = 2016;
const DIMENSIONS_SHIFT: u32 = 11;

/// Something within an accessor.
#[derive(Clone)]
pub(super) struct Member {
    pub ty: TypeId,
    pub path: Vec<u32>,
}

pub(super) struct Accessor {
    /// In the order in which the host passes them, each with the end of its name.
    pub parts: [(&'static str, Member); 4],
    /// Its target and dimensions, as the runtime encodes them.
    pub info: u64,
}

/// Linking adds a number to the names of types that differ.
pub(super) fn has_accessor_name(module: &Module, ty: TypeId) -> bool {
    let Type::Named(StructName::Named(name)) = *module.ty(ty) else { return false };
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let mut suffixes = NAMES.iter().filter_map(|prefix| module.text(name).strip_prefix(prefix));
    suffixes.any(|suffix| suffix.is_empty() || suffix.strip_prefix('.').is_some_and(is_number))
}

impl Accessor {
    /// `None` if the type has another shape. Indices have the type `index`.
    pub fn of(module: &Module, ty: TypeId, index: TypeId) -> Option<Self> {
        let mut members = Member { ty, path: Vec::new() }.members(module);
        let pointer = members.pop()?.peeled(module);
        if let [only] = &members[..] {
            members = only.members(module);
        }
        let [first, second, third] = <[Member; 3]>::try_from(members).ok()?;

        let shapes = [&first, &second, &third].map(|field| module.ty(field.peeled(module).ty));
        let &Type::Array { len: dimensions @ 1..=3, element } = shapes[0] else { return None };
        if element != index || shapes.iter().any(|shape| *shape != shapes[0]) {
            return None;
        }
        let (target, [range, memory, offset]) = match module.address_space(pointer.ty)? {
            LOCAL_SPACE => (LOCAL_TARGET, [first, second, third]),
            _ => (GLOBAL_TARGET, [second, third, first]),
        };
        Some(Self {
            parts: [(".ptr", pointer), (".range", range), (".mem", memory), (".offset", offset)],
            info: target + (dimensions << DIMENSIONS_SHIFT),
        })
    }
}

impl Member {
    /// What is within all structs of one member.
    fn peeled(&self, module: &Module) -> Self {
        let mut inner = self.clone();
        while let Type::Struct { fields, .. } = module.resolved_type(inner.ty)
            && let [only] = **fields
            && inner.path.len() < MAX_NESTING
        {
            inner.ty = only;
            inner.path.push(0);
        }
        inner
    }

    fn members(&self, module: &Module) -> Vec<Self> {
        let Self { ty, path } = self.peeled(module);
        let Type::Struct { fields, .. } = module.resolved_type(ty) else { return Vec::new() };
        let member = |(&ty, index)| Self { ty, path: [&path[..], &[index]].concat() };
        fields.iter().zip(0..).map(member).collect()
    }
}
