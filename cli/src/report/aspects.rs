//! The names of aspects. Compilers renumber them, so only a module's own names are certain.

use std::collections::BTreeMap;

use kerf_ir::Module;
use kerf_passes::sycl::{self, metadata};
use kerf_passes::usual_aspects;
use kerf_splitter::{Aspect, Unmet};

use super::names;

/// What a module says of its aspects. The default stands for a module that is not at hand.
#[derive(Default)]
pub struct AspectNames {
    own: BTreeMap<u32, String>,
    /// Its own names contradict the usual ones, which are then no ground for a guess.
    is_renumbered: bool,
    /// It uses a number for which it has no name.
    has_unnamed: bool,
}

impl AspectNames {
    pub fn of(module: &Module) -> Self {
        let ids = module.global_ids().iter().copied();
        let mut own = BTreeMap::new();
        for (number, name) in sycl::stated_aspect_names(module) {
            own.entry(number as u32).or_insert_with(|| names::printable(&module.bytes(name)));
        }
        let contradicts = |(number, name): (u32, &str)| {
            own.iter().any(|(&own_number, own_name)| (own_number == number) != (own_name == name))
        };
        let mut used =
            ids.flat_map(|id| sycl::attached_integers(module, id, metadata::USED_ASPECTS));
        Self {
            is_renumbered: usual_aspects().any(contradicts),
            has_unnamed: used.any(|number| !own.contains_key(&(number as u32))),
            own,
        }
    }

    pub fn has_unnamed(&self) -> bool {
        self.has_unnamed
    }

    pub fn own_name(&self, number: u32) -> Option<&str> {
        self.own.get(&number).map(String::as_str)
    }

    pub fn own_number(&self, name: &str) -> Option<u32> {
        self.own.iter().find(|&(_, own_name)| own_name == name).map(|(&number, _)| number)
    }

    pub fn guessed_number(&self, name: &str) -> Option<u32> {
        usual_aspects()
            .find(|&(_, usual)| usual == name && !self.is_renumbered)
            .map(|(number, _)| number)
    }

    fn guessed_name(&self, number: u32) -> Option<&'static str> {
        usual_aspects()
            .find(|&(usual, _)| usual == number && !self.is_renumbered)
            .map(|(_, name)| name)
    }

    /// The usual names and the module's own.
    pub fn all(&self) -> Vec<&str> {
        let mut names = Vec::from_iter(usual_aspects().map(|(_, name)| name));
        names.extend(self.own.values().map(String::as_str));
        names
    }

    /// `fp64`, `aspect 6 (probably fp64)` or `aspect 600`
    pub fn describe_number(&self, number: u32) -> String {
        match (self.own_name(number), self.guessed_name(number)) {
            (Some(name), _) => name.to_owned(),
            (None, Some(guess)) => format!("aspect {number} (probably {guess})"),
            (None, None) => format!("aspect {number}"),
        }
    }

    pub fn describe(&self, aspect: &Aspect) -> String {
        let name = aspect.name.as_ref().map(|name| names::printable(name.as_bytes()));
        name.unwrap_or_else(|| self.describe_number(aspect.number))
    }

    /// An aspect without a name in its image keeps the image off every device, whatever it may be.
    pub fn describe_unmet(&self, unmet: &Unmet) -> String {
        let Unmet::Aspect(aspect) = unmet else { return unmet.to_string() };
        let (number, cause) = (aspect.number, "not named in !sycl_aspects");
        match (&aspect.name, self.own_name(number), self.guessed_name(number)) {
            (Some(_), ..) => self.describe(aspect),
            (None, Some(name), _) => format!("aspect {number} ({name}, but {cause})"),
            (None, None, Some(guess)) => format!("aspect {number} (probably {guess}, but {cause})"),
            (None, None, None) => unmet.to_string(),
        }
    }
}
