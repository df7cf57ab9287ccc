//! What decides whether a device can run an image.

use std::collections::BTreeMap;
use std::fmt;

use kerf_ir::Metadata;
use kerf_passes::sycl::{self, metadata};

use crate::{Image, ImageKind};

/// What an image asks of a device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Requirements {
    /// The optional features that its functions use, by ascending number.
    pub aspects: Vec<Aspect>,
    /// The sub-group size, if all its entry points require the same one.
    pub sub_group_size: Option<u32>,
    pub(crate) is_esimd: bool,
}

/// An optional feature of a device, such as `fp64`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Aspect {
    /// Its number, which differs between versions of the compiler.
    pub number: u32,
    /// Its name, if the module gives one with the number or in `!sycl_aspects`.
    pub name: Option<String>,
}

impl fmt::Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => f.write_str(name),
            None => write!(f, "aspect {}", self.number),
        }
    }
}

impl Image<'_> {
    /// What it asks of a device.
    pub fn requirements(&self) -> Requirements {
        let module = self.module();
        let mut names = BTreeMap::new();
        let uses = self
            .functions_in_plain_order()
            .flat_map(|id| sycl::attached(module, id, metadata::USED_ASPECTS));
        let uses = uses.filter_map(|value| match value {
            Metadata::Node(pair) => {
                sycl::named_aspect(module, pair).map(|(number, name)| (number, Some(name)))
            }
            _ => Some((module.unsigned(value.as_const()?)?, None)),
        });
        for (number, name) in uses {
            let first_name = names.entry(number as u32).or_insert(name);
            *first_name = first_name.or(name);
        }
        // Negative numbers stand for features that only the compiler knows.
        names.retain(|number, _| number.cast_signed() >= 0);
        let aspects = names.into_iter().map(|(number, name)| {
            let listed =
                || Some(sycl::aspect_names(module).find(|&(known, _)| known == number.into())?.1);
            Aspect {
                number,
                name: name.or_else(listed).map(|symbol| module.text(symbol).to_owned()),
            }
        });

        let size_of = |&id| sycl::attached_integers(module, id, metadata::SUB_GROUP_SIZE).next();
        let mut sizes = self.entry_points().iter().map(size_of);
        let size = sizes.next().flatten().filter(|&first| sizes.all(|size| size == Some(first)));
        Requirements {
            aspects: aspects.collect(),
            sub_group_size: size.map(|size| size as u32),
            is_esimd: self.kind == ImageKind::Esimd,
        }
    }
}
