//! A map from the numbers in `%7` and `!7`.

use rustc_hash::FxHashMap;

/// As quick as a `Vec` while numbers are dense, and never larger than its entries warrant.
pub(super) struct NumberMap<T> {
    dense: Vec<Option<T>>,
    sparse: FxHashMap<u32, T>,
    len: usize,
}

impl<T> Default for NumberMap<T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: FxHashMap::default(), len: 0 }
    }
}

impl<T: Copy> NumberMap<T> {
    pub fn get(&self, number: u32) -> Option<T> {
        let dense = self.dense.get(number as usize).copied().flatten();
        dense.or_else(|| self.sparse.get(&number).copied())
    }

    /// Keeps and returns the earlier value, if there is one.
    pub fn insert(&mut self, number: u32, value: T) -> Option<T> {
        if let earlier @ Some(_) = self.get(number) {
            return earlier;
        }
        let index = number as usize;
        self.len += 1;
        if index > 2 * self.len + 64 {
            return self.sparse.insert(number, value);
        }
        if index >= self.dense.len() {
            self.dense.resize(index + 1, None);
        }
        self.dense[index].replace(value)
    }

    pub fn clear(&mut self) {
        self.dense.clear();
        self.sparse = FxHashMap::default();
        self.len = 0;
    }
}
