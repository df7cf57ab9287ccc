//! The pipeline from one module to its images. Start reading here.
//!
//! [`Splitter::new`] does the work on the whole module, once:
//!
//! 1. `prepare` runs the passes that come before a split.
//! 2. `grouping` finds the entry points, and groups those that agree in all `criteria`.
//! 3. `image_scope` gives each `device_image_scope` variable one image.
//! 4. `subdivision` divides large groups, if asked to.
//! 5. `placement` and `kept_list` decide which images get the variables that no code uses.
//!
//! [`Splitter::map_images`] then does this for each group, in parallel:
//!
//! 1. `extraction` selects what the group defines and what it only declares.
//! 2. `cleanup` removes what is unused, and `esimd` separates ESIMD code from SYCL code.
//! 3. Specialization constants are lowered, and `copies` weakens what several images define.
//! 4. `canonical` removes the traces of the link, if asked to.
//!
//! Nothing in the second list may read, or allocate for, the whole module. A list that grows with
//! the module, such as `!nvvm.annotations` or a compile unit's `globals:`, is indexed once.

pub(crate) mod sampling;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kerf_ir::{CallingConv, GlobalId, Module, SharedModule};
use kerf_passes::spec_constants::{self, Lowering};
use kerf_passes::sycl::{self, Kernels};
use kerf_passes::used_lists;
use kerf_passes::{CallGraph, SelfCheck};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::cleanup::Cleaner;
use crate::extraction::Extractor;
use crate::grouping::{self, Extent, Group};
use crate::image_scope::{Home, Homes, ScopedVariables};
use crate::{
    Bfloat16Library, Error, Image, ImageKind, ImageScope, Mode, Options, Pipeline, SpecConstants,
    canonical, copies, esimd, subdivision,
};

/// A module that is analysed and ready to give its images.
#[derive(Debug)]
pub struct Splitter {
    pub(crate) options: Options,
    pub(crate) kernels: Kernels,
    extractor: Extractor,
    cleaner: Arc<Cleaner>,
    /// The members of `@llvm.used` and `@llvm.compiler.used`, recorded before `prepare` edits them.
    marked_used: Arc<FxHashSet<GlobalId>>,
    groups: Vec<Group>,
    /// The first number of each group's images, and last the next free one.
    numbers: Vec<usize>,
    has_esimd: bool,
    input_was_edited: bool,
    self_check: SelfCheck,
}

impl Splitter {
    /// Does all the work that concerns the module as a whole, on rayon's current pool.
    pub fn new(mut module: Module, options: Options) -> Result<Self, Error> {
        let self_check = SelfCheck::of_input(&module);
        let is_post_link = options.pipeline != Pipeline::SplitOnly;
        let marked_used = Arc::new(used_lists::marked_used(&module));
        let input_was_edited = is_post_link && prepare(&mut module, &options, self_check)?;
        if options.canonical {
            canonical::unify_debug_types(&mut module);
            self_check.after("unifying debug types", &module);
        }
        let has_esimd = is_post_link && esimd::has_esimd(&module);

        let (kernels, graph) = (Kernels::new(&module), Arc::new(CallGraph::new(&module)));
        let cleaner = Arc::new(Cleaner::new(&module, &kernels, &options));
        let (groups, extractor) =
            plan(Arc::new(SharedModule::new(module)), graph, &kernels, &marked_used, &options)?;
        let splitter = Self {
            options,
            kernels,
            extractor,
            cleaner,
            marked_used,
            groups,
            numbers: Vec::new(),
            has_esimd,
            input_was_edited,
            self_check,
        };
        Ok(splitter.numbered())
    }

    /// The split in another mode, with one number for each group.
    fn regrouped(&self, mode: Mode) -> Result<Self, Error> {
        let (options, kernels) = (Options { mode, ..self.options.clone() }, self.kernels.clone());
        let (source, graph) = (self.extractor.source().clone(), self.extractor.graph().clone());
        let (cleaner, marked_used) = (self.cleaner.clone(), self.marked_used.clone());
        let (groups, extractor) = plan(source, graph, &kernels, &marked_used, &options)?;
        let numbers = Vec::from_iter(0..=groups.len());
        Ok(Self { options, kernels, extractor, cleaner, marked_used, groups, numbers, ..*self })
    }

    fn numbered(mut self) -> Self {
        self.numbers = Vec::from_iter(0..=self.groups.len());
        if self.options.default_value_images && spec_constants::are_used(self.source()) {
            self.numbers = self.numbers_with_default_value_images();
        }
        self
    }

    /// A copy with default values shifts all later numbers. Only a cleaned image shows whether it
    /// gets one, so this makes every image once.
    fn numbers_with_default_value_images(&self) -> Vec<usize> {
        let has_copy = |index| self.parts(index).iter().flatten().any(|part| self.gets_copy(part));
        let copies: Vec<_> = (0..self.groups.len()).into_par_iter().map(has_copy).collect();
        let ends = copies.into_iter().scan(0, |next, has_copy| {
            *next += 1 + usize::from(has_copy);
            Some(*next)
        });
        [0].into_iter().chain(ends).collect()
    }

    /// The module from which the images are taken. Its ids are valid in those that have the entity.
    pub fn source(&self) -> &Module {
        self.extractor.source()
    }

    /// The graph of [`Splitter::source`].
    pub fn graph(&self) -> &CallGraph {
        self.extractor.graph()
    }

    /// How many [numbers](Image::number) the images take: at least one.
    pub fn image_count(&self) -> usize {
        self.numbers[self.groups.len()]
    }

    /// Whether the input would do in place of the images: there is one, and only clean-up sets it
    /// apart from the input.
    #[doc(hidden)]
    pub fn input_suffices(&self) -> bool {
        let is_lowered = |lowering| spec_constants::is_lowered(self.source(), lowering);
        self.image_count() == 1
            && !(self.input_was_edited || self.has_esimd)
            && !(self.options.prune_debug_info || self.options.canonical)
            && self.lowering().is_none_or(is_lowered)
    }

    /// Makes the images in parallel on rayon's current pool, and gives what `sink` makes of each,
    /// in the order of a file table's rows.
    ///
    /// A thread holds one group's images at a time, so memory does not grow with their number unless
    /// `sink` keeps them. Whatever the number of threads, the error is that of the first that fails.
    pub fn map_images<'a, T: Send, E: From<Error> + Send>(
        &'a self,
        sink: impl Fn(Image<'a>) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let first_failure = AtomicUsize::new(usize::MAX);
        let run = |index| self.images(index)?.into_iter().map(&sink).collect::<Result<Vec<_>, E>>();
        let results: Vec<_> = (0..self.groups.len())
            .into_par_iter()
            .with_max_len(1)
            .filter(|&index| index < first_failure.load(Ordering::Relaxed))
            .map(|index| {
                run(index).inspect_err(|_| _ = first_failure.fetch_min(index, Ordering::Relaxed))
            })
            .collect();
        Ok(results.into_iter().collect::<Result<Vec<_>, E>>()?.into_iter().flatten().collect())
    }

    /// The image of a library, which follows the others if one of them
    /// [needs it](Image::needs_bfloat16_library).
    pub fn library_image(&self, library: Bfloat16Library, module: Module) -> Image<'_> {
        let (number, kind) = (self.image_count() + library as usize, ImageKind::Library(library));
        let (entry_points, extent) = (Vec::new(), Extent::WholeModule);
        let mut image =
            Image { splitter: self, number, kind, module, entry_points, extent, plain: None };
        image.record_kind();
        image
    }

    /// The finished images of one group.
    fn images(&self, index: usize) -> Result<Vec<Image<'_>>, Error> {
        let mut images = self.parts(index)?;
        let has_siblings = self.groups.len() > 1 || images.len() > 1;
        if self.options.canonical {
            images.iter_mut().for_each(canonical::prepare_for_lowering);
        }
        let copies = self.default_value_copies(&images)?;
        if let Some(lowering) = self.lowering() {
            let mut own = images.iter_mut().filter(|image| !image.is_deferred());
            own.try_for_each(|image| self.lower(image, lowering))?;
        }
        images.extend(copies);
        for image in &mut images {
            if has_siblings && !image.is_deferred() {
                self.weaken_copies(image, &self.groups[index]);
            }
            if self.options.pipeline != Pipeline::SplitOnly && !image.is_deferred() {
                kerf_passes::add_sanitizer_markers(&mut image.module);
            }
            image.record_kind();
            if self.options.canonical {
                canonical::finish(image);
            }
            self.self_check.after("making an image", &image.module);
        }
        Ok(images)
    }

    /// Must follow the last clean-up, which would remove a weakened definition as unused.
    fn weaken_copies(&self, image: &mut Image<'_>, group: &Group) {
        let functions = Vec::from_iter(image.functions());
        if !copies::is_linked(&image.module, &functions, &self.options) {
            return;
        }
        let is_here =
            |&&id: &&_| image.kind != ImageKind::Esimd || sycl::is_esimd(self.source(), id);
        let own: FxHashSet<_> = group.entry_points.iter().filter(is_here).collect();
        // Upstream's tests expect strong functions in an image that only calls a virtual one by name.
        let defined = Vec::from_iter(image.module.bodies().map(|(id, _)| id));
        let keeps_functions = !copies::is_linked(&image.module, &defined, &self.options)
            && !image.module.global_ids().iter().any(|&id| self.extractor.is_vtable(id));
        let strong = FxHashSet::from_iter(defined.into_iter().filter(|_| keeps_functions));
        copies::weaken(&mut image.module, |id| {
            own.contains(&id) || strong.contains(&id) || self.extractor.has_home(id)
        });
    }

    /// A group's code, cleaned up: one image, or its ESIMD and its SYCL half.
    fn parts(&self, index: usize) -> Result<Vec<Image<'_>>, Error> {
        let group = &self.groups[index];
        let mut image = self.cleaned(Image {
            splitter: self,
            number: self.numbers[index],
            kind: ImageKind::Sycl,
            module: self.extractor.extract(index, group),
            entry_points: group.entry_points.clone(),
            extent: group.extent,
            plain: None,
        });
        if !self.has_esimd {
            return Ok(vec![image]);
        }

        let Options { split_esimd, lower_esimd, mode, pipeline, .. } = self.options;
        image.kind = esimd::classify(&image);
        if lower_esimd && !self.options.defers_esimd() {
            esimd::check_runs_unlowered(&image, &self.extractor)?;
        }
        if image.kind != ImageKind::Joined || split_esimd {
            esimd::protect_invoke_simd_targets(&mut image.module);
        }
        if image.kind != ImageKind::Joined {
            Ok(vec![image])
        } else if split_esimd {
            let homes = [true, false].map(|is_esimd_half| Home { group: index, is_esimd_half });
            Ok(homes.map(|home| self.cleaned(esimd::half(&image, &self.extractor, home))).into())
        } else if mode == Mode::Kernel && self.groups.len() > 1 {
            Err(Error::MixedKernel)
        } else if pipeline == Pipeline::SingleModule {
            Err(Error::NotOneModule)
        } else {
            esimd::untangle(&mut image, &self.extractor, index);
            Ok(vec![self.cleaned(image)])
        }
    }

    fn default_value_copies<'a>(&self, images: &[Image<'a>]) -> Result<Vec<Image<'a>>, Error> {
        let copy = |image: &Image<'a>| {
            let mut copy = Image { number: image.number + 1, ..image.clone() };
            self.lower(&mut copy, Lowering::Defaults)?;
            let is_kernel =
                |&id: &_| sycl::convention(&copy.module, id) == Some(CallingConv::SPIR_KERNEL);
            copy.entry_points.retain(is_kernel);
            Ok(copy)
        };
        images.iter().filter(|image| self.gets_copy(image)).map(copy).collect()
    }

    fn gets_copy(&self, image: &Image<'_>) -> bool {
        self.options.default_value_images
            && !image.is_deferred()
            && spec_constants::are_used(&image.module)
    }

    fn lowering(&self) -> Option<Lowering> {
        self.options.spec_constants.map(|choice| match choice {
            SpecConstants::ForTarget if sycl::targets_spir(self.source()) => Lowering::Native,
            SpecConstants::Native => Lowering::Native,
            SpecConstants::ForTarget | SpecConstants::Emulated => Lowering::Emulated,
        })
    }

    fn lower(&self, image: &mut Image<'_>, lowering: Lowering) -> Result<(), Error> {
        if spec_constants::lower(&mut image.module, lowering)? {
            self.cleaner.clean(&mut image.module, &mut image.entry_points);
        }
        Ok(())
    }

    fn cleaned<'a>(&self, mut image: Image<'a>) -> Image<'a> {
        self.cleaner.clean(&mut image.module, &mut image.entry_points);
        image
    }
}

/// Decides which entry points, and which variables that must not be copied, go in which image.
fn plan(
    source: Arc<SharedModule>,
    graph: Arc<CallGraph>,
    kernels: &Kernels,
    marked_used: &FxHashSet<GlobalId>,
    options: &Options,
) -> Result<(Vec<Group>, Extractor), Error> {
    let mut groups = grouping::group(&source, kernels, options);
    let scoped = match options.image_scope {
        ImageScope::Ignore => None,
        ImageScope::Check | ImageScope::Merge => ScopedVariables::find(&source, &graph, options),
    };
    if let (ImageScope::Merge, Some(variables)) = (options.image_scope, &scoped) {
        groups = variables.merge(groups);
    }
    groups = subdivision::subdivide(&source, &graph, kernels, groups, options);
    let homes = scoped.map_or(Ok(Homes::default()), |variables| variables.homes(&groups))?;
    for group in &mut groups {
        group.entry_points.sort_by_key(|&id| source.position(id));
    }
    let extractor = Extractor::new(source, graph, kernels, &groups, homes, marked_used, options);
    Ok((groups, extractor))
}

/// Runs the passes that come before the split, and tells whether one changed the module.
fn prepare(module: &mut Module, options: &Options, self_check: SelfCheck) -> Result<bool, Error> {
    let is_invoke_simd = |&id| esimd::is_invoke_simd(module.global_name(id));
    if options.split_esimd && module.global_ids().iter().any(is_invoke_simd) {
        return Err(Error::InvokeSimdAcrossImages);
    }
    type Step = fn(&mut Module) -> Result<bool, Error>;
    let steps: [(&str, Step); _] = [
        ("spreading the ESIMD marker", |module| Ok(kerf_passes::spread_esimd_marker(module))),
        ("removing @llvm.used", |module| Ok(used_lists::remove_llvm_used(module)?)),
        ("releasing device globals", |module| Ok(used_lists::release_device_globals(module))),
        ("rewriting sanitizer metadata", |module| {
            Ok(kerf_passes::rewrite_sanitizer_metadata(module)?)
        }),
        ("transforming joint matrices", |module| Ok(kerf_passes::transform_joint_matrices(module))),
    ];
    let mut changed = false;
    for (name, step) in steps {
        if step(module)? {
            self_check.after(name, module);
            changed = true;
        }
    }
    Ok(changed)
}
