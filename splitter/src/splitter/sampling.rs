//! Looking at some images of a split without paying for all of them.

use super::Splitter;
use crate::{Error, Image, Mode};

/// A split whose groups of entry points can be made into images one at a time.
#[derive(Debug)]
pub struct Sampler(Splitter);

impl Splitter {
    /// The same split in another mode, sharing the module and its analysis. No image is made yet,
    /// so the [numbers](Image::number) leave no room for copies with default values.
    #[doc(hidden)]
    pub fn sampler(&self, mode: Mode) -> Result<Sampler, Error> {
        self.regrouped(mode).map(Sampler)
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
