//! One device image: its code, its symbol list (`.sym`), and the warnings about it.

use std::fmt;

use kerf_ir::{GlobalId, Metadata, Module, TypeId};
use kerf_passes::sycl;
use rustc_hash::FxHashSet;

use crate::canonical::PlainFacts;
use crate::grouping::{Extent, name_bytes};
use crate::{
    Bfloat16Library, Compat, DeviceLibraries, Error, Pipeline, Properties, PropertyOptions,
    Splitter, Warning, esimd, properties,
};

/// One device image: some entry points and the code that they need.
#[derive(Clone)]
pub struct Image<'a> {
    pub(crate) splitter: &'a Splitter,
    pub(crate) number: usize,
    pub(crate) kind: ImageKind,
    pub(crate) module: Module,
    pub(crate) entry_points: Vec<GlobalId>,
    pub(crate) extent: Extent,
    /// Only a canonical image has these.
    pub(crate) plain: Option<PlainFacts>,
}

/// What kind of code an image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageKind {
    /// Ordinary SYCL code.
    Sycl,
    /// Code in the explicit-SIMD extension.
    Esimd,
    /// Both of those, which share no function.
    Joined,
    /// A part of the device library: see [`Splitter::library_image`].
    Library(Bfloat16Library),
}

impl Image<'_> {
    /// The number in the names of its files, counted from 0. The SYCL and the ESIMD half of one
    /// group have the same.
    pub fn number(&self) -> usize {
        self.number
    }

    /// What kind of code it holds.
    pub fn kind(&self) -> ImageKind {
        self.kind
    }

    /// Whether it is ESIMD code that [another tool has to finish](crate::Options::defer_esimd). Its
    /// symbols, properties and warnings then come from that tool.
    pub fn is_deferred(&self) -> bool {
        self.kind == ImageKind::Esimd && self.splitter.options.defers_esimd()
    }

    /// Its code.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Its code, to be kept.
    pub fn into_module(self) -> Module {
        self.module
    }

    /// Its entry points, in module order. In a canonical image that is the order of their names.
    pub fn entry_points(&self) -> &[GlobalId] {
        &self.entry_points
    }

    /// Its `.sym` file: the name of each entry point on a line.
    pub fn symbol_list(&self) -> Result<Vec<u8>, Error> {
        let mut list = Vec::new();
        for name in self.entry_points.iter().map(|&id| name_bytes(&self.module, id)) {
            if name.contains(&b'\n') {
                return Err(Error::UnwritableName { file: "symbol list", name });
            }
            list.extend(name);
            list.push(b'\n');
        }
        Ok(list)
    }

    /// What the runtime has to know about it: its `.prop` file.
    pub fn properties(&self, options: &PropertyOptions) -> Result<Properties, Error> {
        properties::describe(self, options)
    }

    /// Whether the runtime has to link a [`Bfloat16Library`] to it.
    pub fn needs_bfloat16_library(&self) -> bool {
        let is_conversion = |id| sycl::is_bfloat16_conversion(self.module.global_name(id));
        sycl::targets_spir(&self.module) && self.declared_functions().any(is_conversion)
    }

    /// The reasons why it may not run.
    pub fn warnings(&self) -> Vec<Warning> {
        if self.is_deferred() {
            return Vec::new();
        }
        let options = &self.splitter.options;
        let name = |id| self.module.global_name(id);
        let mut warnings: Vec<_> = self
            .undefined_functions()
            .chain(self.unsupplied_conversions())
            .map(|id| Warning::UndefinedFunction(name(id).into()))
            .collect();
        warnings
            .extend(self.undefined_vtables().map(|id| Warning::UndefinedVtable(name(id).into())));
        if options.lower_esimd && matches!(self.kind, ImageKind::Esimd | ImageKind::Joined) {
            warnings.push(Warning::EsimdNotLowered);
        }
        if options.pipeline != Pipeline::SplitOnly
            && self.declared_functions().any(|id| esimd::is_invoke_simd(name(id)))
        {
            warnings.push(Warning::InvokeSimdNotLowered);
        }
        warnings
    }

    /// There are none where images may depend on each other or the module is not split, since then
    /// more code may be linked in.
    fn undefined_functions(&self) -> impl Iterator<Item = GlobalId> {
        let (options, source) = (&self.splitter.options, self.splitter.source());
        let is_self_contained = self.extent == Extent::Reachable
            && !options.allow_dependencies
            && options.compat != Compat::Mid2024;
        let is_supplied = |id| {
            source.contains(id) && source.global(id).body().is_some() && !sycl::is_esimd(source, id)
        };
        self.declared_functions().filter(move |&id| {
            let name = self.module.global_name(id);
            is_self_contained
                && !sycl::is_reserved_name(name)
                && !esimd::is_invoke_simd(name)
                && !is_supplied(id)
        })
    }

    /// The compiler leaves a vtable out of the device code of a file that constructs no such object.
    fn undefined_vtables(&self) -> impl Iterator<Item = GlobalId> {
        let options = &self.splitter.options;
        let is_complete = options.pipeline == Pipeline::PostLink && !options.allow_dependencies;
        self.module.global_ids().iter().copied().filter(move |&id| {
            let name = self.module.global_name(id);
            // Type information points to the vtables of the C++ runtime, which no kernel reads.
            let is_vtable = name.starts_with("_ZTV") && !name.starts_with("_ZTVN10__cxxabiv1");
            is_complete && is_vtable && self.module.global(id).is_declaration()
        })
    }

    fn unsupplied_conversions(&self) -> impl Iterator<Item = GlobalId> {
        let options = &self.splitter.options;
        let lacks_library = options.device_libraries == DeviceLibraries::Absent
            && options.pipeline == Pipeline::PostLink
            && !options.runtime_loads_bfloat16()
            && sycl::targets_spir(&self.module);
        self.declared_functions().filter(move |&id| {
            lacks_library && sycl::is_bfloat16_conversion(self.module.global_name(id))
        })
    }

    /// Tells later tools its kind, in `!sycl-esimd-split-status`.
    pub(crate) fn record_kind(&mut self) {
        const NAME: &str = "sycl-esimd-split-status";
        if self.is_deferred() {
            // The tool appends its own entry, and reads the first.
            return self.module.remove_named_metadata(NAME);
        }
        let options = &self.splitter.options;
        let status = match (options.pipeline, self.kind) {
            _ if options.compat == Compat::Mid2024 => return,
            (Pipeline::SingleModule, _) => return,
            (Pipeline::PostLink, ImageKind::Sycl) => 0,
            (Pipeline::PostLink, ImageKind::Esimd) => 1,
            _ => 2,
        };
        let status = self.module.int(TypeId::I8, status);
        let mut list = self.module.named_metadata(NAME).unwrap_or_default().to_vec();
        list.push(self.module.tuple([Metadata::Const(status)]));
        self.module.set_named_metadata(NAME, list);
    }

    /// Its definitions and declarations of functions, in module order.
    pub(crate) fn functions(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        self.module.globals().filter(|(_, global)| global.function().is_some()).map(|(id, _)| id)
    }

    /// Its globals in the order that decides a property on which they disagree.
    pub(crate) fn globals_in_plain_order(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        let order = self.plain.as_ref().map_or(self.module.global_ids(), |plain| &plain.globals);
        order.iter().copied().filter(|&id| self.module.contains(id))
    }

    pub(crate) fn functions_in_plain_order(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        self.globals_in_plain_order().filter(|&id| self.module.global(id).function().is_some())
    }

    pub(crate) fn entry_points_in_plain_order(&self) -> Vec<GlobalId> {
        let Some(plain) = &self.plain else { return self.entry_points.clone() };
        let remaining = FxHashSet::from_iter(&self.entry_points);
        plain.entry_points.iter().copied().filter(|id| remaining.contains(id)).collect()
    }

    pub(crate) fn declared_functions(&self) -> impl Iterator<Item = GlobalId> {
        self.functions().filter(|&id| self.module.global(id).is_declaration())
    }
}

impl fmt::Debug for Image<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Image").field("number", &self.number).field("kind", &self.kind))
            .field("entry_points", &self.entry_points)
            .finish_non_exhaustive()
    }
}
