//! The pipeline from one module to its images.

use std::sync::atomic::{AtomicUsize, Ordering};

use kerf_ir::{Metadata, Module, TypeId};
use kerf_passes::sycl::Kernels;
use kerf_passes::{SelfCheck, release_device_globals, remove_llvm_used};
use rayon::prelude::*;

use crate::cleanup::Cleaner;
use crate::extraction::Extractor;
use crate::grouping::{self, Group};
use crate::{Compat, Error, Image, Options, Pipeline, unsupported};

/// A module that is analysed and ready to give its images.
#[derive(Debug)]
pub struct Splitter {
    pub(crate) options: Options,
    pub(crate) kernels: Kernels,
    extractor: Extractor,
    cleaner: Cleaner,
    groups: Vec<Group>,
    input_was_edited: bool,
    self_check: SelfCheck,
}

/// What kind of code an image holds, as `!sycl-esimd-split-status` tells later tools.
#[derive(Clone, Copy)]
enum SplitStatus {
    Sycl = 0,
    Unseparated = 2,
}

impl Splitter {
    /// Does all the work that concerns the module as a whole, on rayon's current pool.
    pub fn new(mut module: Module, options: Options) -> Result<Self, Error> {
        let self_check = SelfCheck::of_input(&module);
        let mut input_was_edited = false;
        if options.pipeline != Pipeline::SplitOnly {
            input_was_edited |= remove_llvm_used(&mut module)?;
            self_check.after("removing @llvm.used", &module);
            input_was_edited |= release_device_globals(&mut module);
            self_check.after("releasing device globals", &module);
            unsupported::check(&module, &options)?;
        }
        let kernels = Kernels::new(&module);
        let groups = grouping::group(&module, &kernels, &options);
        let cleaner = Cleaner::new(&module, &kernels, &options);
        let extractor = Extractor::new(module, &options);
        Ok(Self { options, kernels, extractor, cleaner, groups, input_was_edited, self_check })
    }

    /// The module from which the images are taken. Its ids are valid in those that have the entity.
    pub fn source(&self) -> &Module {
        self.extractor.source()
    }

    /// How many images there are: at least one.
    pub fn image_count(&self) -> usize {
        self.groups.len()
    }

    /// Whether the input would do in place of the images: there is one, and only clean-up sets it
    /// apart from the input.
    pub fn input_suffices(&self) -> bool {
        self.groups.len() == 1 && !self.input_was_edited
    }

    /// Makes the images in parallel on rayon's current pool, and gives what `sink` makes of each,
    /// in the order of their numbers.
    ///
    /// A thread holds one image at a time, so memory does not grow with their number unless `sink`
    /// keeps them. Whatever the number of threads, the error is that of the first image that fails.
    pub fn map_images<'a, T: Send, E: From<Error> + Send>(
        &'a self,
        sink: impl Fn(Image<'a>) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let first_failure = AtomicUsize::new(usize::MAX);
        let results: Vec<_> = (self.groups.par_iter().enumerate())
            .filter(|&(number, _)| number < first_failure.load(Ordering::Relaxed))
            .map(|(number, group)| {
                sink(self.image(number, group))
                    .inspect_err(|_| _ = first_failure.fetch_min(number, Ordering::Relaxed))
            })
            .collect();
        results.into_iter().collect()
    }

    fn image(&self, number: usize, group: &Group) -> Image<'_> {
        let mut module = self.extractor.extract(group);
        let mut entry_points = group.entry_points.clone();
        self.cleaner.clean(&mut module, &mut entry_points);
        match (self.options.compat, self.options.pipeline) {
            (Compat::Mid2024, _) | (_, Pipeline::SingleModule) => {}
            (_, Pipeline::PostLink) => add_status(&mut module, SplitStatus::Sycl),
            (_, Pipeline::SplitOnly) => add_status(&mut module, SplitStatus::Unseparated),
        }
        self.self_check.after("making an image", &module);
        Image { splitter: self, number, module, entry_points, extent: group.extent }
    }
}

fn add_status(image: &mut Module, status: SplitStatus) {
    const NAME: &str = "sycl-esimd-split-status";
    let status = image.int(TypeId::I8, status as i64);
    let mut list = image.named_metadata(NAME).unwrap_or_default().to_vec();
    list.push(image.tuple([Metadata::Const(status)]));
    image.set_named_metadata(NAME, list);
}
