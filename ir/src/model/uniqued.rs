//! A table that stores each value once, in two layers so that selections can share the lower.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::owner::Lineage;

pub(crate) type FxIndexSet<T> = indexmap::IndexSet<T, FxBuildHasher>;

#[derive(Clone)]
pub(crate) struct Uniqued<T> {
    shared: Arc<FxIndexSet<T>>,
    shared_len: usize,
    own: FxIndexSet<T>,
    pub lineage: Lineage,
}

impl<T: Hash + Eq + Clone> Uniqued<T> {
    /// A table whose first indices are those of `seeds`.
    pub fn new(seeds: impl IntoIterator<Item = T>) -> Self {
        let own = seeds.into_iter().collect();
        Self { shared: Arc::default(), shared_len: 0, own, lineage: Lineage::default() }
    }

    pub fn get(&self, index: usize) -> &T {
        match index.checked_sub(self.shared_len) {
            Some(own) => &self.own[own],
            None => &self.shared[index],
        }
    }

    pub fn find<Q: Hash + indexmap::Equivalent<T> + ?Sized>(&self, value: &Q) -> Option<usize> {
        let own = || Some(self.shared_len + self.own.get_index_of(value)?);
        self.shared.get_index_of(value).or_else(own)
    }

    pub fn intern(&mut self, value: T) -> usize {
        let index = match self.shared.get_index_of(&value) {
            Some(index) => index,
            None => self.shared_len + self.own.insert_full(value).0,
        };
        self.lineage.cover(index);
        index
    }

    pub fn len(&self) -> usize {
        self.shared_len + self.own.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.shared.iter().chain(&self.own)
    }

    /// Undoes [`Uniqued::share`], since one layer is quicker.
    pub fn unshare(&mut self) {
        let mut all = Arc::unwrap_or_clone(std::mem::take(&mut self.shared));
        all.extend(std::mem::take(&mut self.own));
        (self.own, self.shared_len) = (all, 0);
    }

    /// Moves everything to the shared layer, after which a clone copies nothing.
    pub fn share(&mut self) {
        let own = std::mem::take(&mut self.own);
        if self.shared.is_empty() {
            self.shared = Arc::new(own);
        } else {
            Arc::make_mut(&mut self.shared).extend(own);
        }
        self.shared_len = self.shared.len();
    }
}
