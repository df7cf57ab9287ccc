//! Working memory that threads take turns to use.

use std::sync::Mutex;

/// It holds as many values as have been in use at once.
#[derive(Default)]
pub(crate) struct Pool<T>(Mutex<Vec<Box<T>>>);

impl<T: Default> Pool<T> {
    /// Gives `work` a value as an earlier user left it, or else a new one.
    pub fn lend<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let spare = || self.0.lock().expect("no one panics while holding it");
        let taken = spare().pop();
        let mut value = taken.unwrap_or_default();
        let result = work(&mut value);
        spare().push(value);
        result
    }
}
