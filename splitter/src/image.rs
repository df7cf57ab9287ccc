//! One device image.

use std::fmt;

use kerf_ir::{GlobalId, Module};
use kerf_passes::sycl;

use crate::grouping::{Extent, name_bytes};
use crate::{Compat, Properties, PropertyOptions, Splitter, properties};

/// One device image: some entry points and the code that they need.
pub struct Image<'a> {
    pub(crate) splitter: &'a Splitter,
    pub(crate) number: usize,
    pub(crate) module: Module,
    pub(crate) entry_points: Vec<GlobalId>,
    pub(crate) extent: Extent,
}

impl Image<'_> {
    /// The number in the names of its files, counted from 0.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Its code.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Its code, to be kept.
    pub fn into_module(self) -> Module {
        self.module
    }

    /// Its entry points, in module order.
    pub fn entry_points(&self) -> &[GlobalId] {
        &self.entry_points
    }

    /// Its `.sym` file: the name of each entry point on a line.
    pub fn symbol_list(&self) -> Vec<u8> {
        let names = self.entry_points.iter().map(|&id| name_bytes(&self.module, id));
        names.flat_map(|name| name.into_iter().chain([b'\n'])).collect()
    }

    /// What the runtime has to know about it: its `.prop` file.
    pub fn properties(&self, options: &PropertyOptions) -> Properties {
        properties::describe(self, options)
    }

    /// The functions that it uses and nothing is known to supply, in module order.
    ///
    /// They deserve a warning. So there are none where images may depend on each other or the
    /// module is not split, since then more code may be linked in.
    pub fn undefined_functions(&self) -> impl Iterator<Item = GlobalId> {
        let options = &self.splitter.options;
        let is_self_contained = self.extent == Extent::Reachable
            && !options.allow_dependencies
            && options.compat != Compat::Mid2024;
        let source = self.splitter.source();
        self.declared_functions().filter(move |&id| {
            is_self_contained
                && !sycl::is_reserved_name(self.module.global_name(id))
                && !(source.contains(id) && source.global(id).body().is_some())
        })
    }

    /// Its definitions and declarations of functions, in module order.
    pub(crate) fn functions(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        self.module.globals().filter(|(_, it)| it.function().is_some()).map(|(id, _)| id)
    }

    pub(crate) fn declared_functions(&self) -> impl Iterator<Item = GlobalId> {
        self.functions().filter(|&id| self.module.global(id).is_declaration())
    }
}

impl fmt::Debug for Image<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Image").field("number", &self.number))
            .field("entry_points", &self.entry_points)
            .finish_non_exhaustive()
    }
}
