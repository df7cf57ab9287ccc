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
        match self.dense.get(number as usize) {
            Some(&dense @ Some(_)) => dense,
            _ if self.sparse.is_empty() => None,
            _ => self.get_sparse(number),
        }
    }

    #[cold]
    fn get_sparse(&self, number: u32) -> Option<T> {
        self.sparse.get(&number).copied()
    }

    /// Keeps and returns the earlier value, if there is one.
    pub fn insert(&mut self, number: u32, value: T) -> Option<T> {
        if number as usize != self.dense.len() || !self.sparse.is_empty() {
            return self.insert_out_of_turn(number, value);
        }
        self.dense.push(Some(value));
        self.len += 1;
        None
    }

    fn insert_out_of_turn(&mut self, number: u32, value: T) -> Option<T> {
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
