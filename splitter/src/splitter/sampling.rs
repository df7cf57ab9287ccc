//! Looking at some images of a split without paying for all of them.

use super::{Splitter, plan};
use crate::{Error, Image, Mode, Options};

/// A split whose groups of entry points can be made into images one at a time.
#[derive(Debug)]
pub struct Sampler(Splitter);

impl Splitter {
    /// As [`Splitter::with_mode`], but the cost never depends on the sizes of the images. In return
    /// their [numbers](Image::number) do not make room for copies with default values.
    pub fn sampler(&self, mode: Mode) -> Result<Sampler, Error> {
        let (options, kernels) = (Options { mode, ..self.options.clone() }, self.kernels.clone());
        let (source, graph) = (self.extractor.source().clone(), self.extractor.graph().clone());
        let (groups, extractor) = plan(source, graph, &kernels, &options)?;
        let (cleaner, numbers) = (self.cleaner.clone(), Vec::from_iter(0..=groups.len()));
        Ok(Sampler(Self { options, kernels, extractor, cleaner, groups, numbers, ..*self }))
    }
}

impl Sampler {
    /// How many groups there are: at least one.
    pub fn group_count(&self) -> usize {
        self.0.groups.len()
    }

    /// The images of one group: its code, any ESIMD half, and any copies with default values.
    ///
    /// # Panics
    ///
    /// If `group` is not below [`Sampler::group_count`].
    pub fn images(&self, group: usize) -> Result<Vec<Image<'_>>, Error> {
        self.0.images(group)
    }
}
