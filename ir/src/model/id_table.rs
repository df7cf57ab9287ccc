//! Numbers for some of a module's ids. It is as quick as an array, but costs only what it holds.

use std::cell::RefCell;

use crate::{ConstId, GlobalId, Module, NodeId, SignatureId, Symbol, TypeId};

/// More than a writer has in use at once.
const MOST_SPARES: usize = 32;

thread_local! {
    /// Zeroed arrays, shortest first. Making one costs as much as the module has ids, so they are reused.
    static SPARE: RefCell<Vec<Vec<u32>>> = const { RefCell::new(Vec::new()) };
}

/// An id that is valid throughout a module.
pub(crate) trait ModuleId: Copy {
    fn position(self) -> usize;
    fn count_in(module: &Module) -> usize;
}

macro_rules! module_ids {
    ($($id:ty => $count:expr,)*) => {$(
        impl ModuleId for $id {
            fn position(self) -> usize {
                self.index()
            }

            fn count_in(module: &Module) -> usize {
                let count: fn(&Module) -> usize = $count;
                count(module)
            }
        }
    )*};
}

module_ids! {
    Symbol => |module| module.strings.len(),
    TypeId => |module| module.types.table.len(),
    ConstId => |module| module.constants.len(),
    SignatureId => |module| module.signatures.len(),
    NodeId => |module| module.nodes.len(),
    GlobalId => Module::global_id_bound,
}

/// Unless it is told otherwise, it numbers ids from 0 in the order of insertion.
pub(crate) struct IdTable<I: ModuleId> {
    /// By id: its number plus one, or zero.
    numbers: Vec<u32>,
    order: Vec<I>,
    needed: usize,
}

impl<I: ModuleId> IdTable<I> {
    pub fn new(module: &Module) -> Self {
        Self::with_room(I::count_in(module))
    }

    fn with_room(needed: usize) -> Self {
        let spare = SPARE.with_borrow_mut(|spare| {
            let fitting = spare.partition_point(|table| table.len() < needed);
            (fitting < spare.len()).then(|| spare.remove(fitting))
        });
        // Leave some room, so that a slightly larger selection can reuse the table.
        let numbers = spare.unwrap_or_else(|| vec![0; needed + needed / 8 + 1024]);
        Self { numbers, order: Vec::new(), needed }
    }

    /// Whether the id is new.
    pub fn insert(&mut self, id: I) -> bool {
        let number = &mut self.numbers[id.position()];
        let new = *number == 0;
        if new {
            self.order.push(id);
            *number = self.order.len() as u32;
        }
        new
    }

    pub fn set(&mut self, id: I, number: u32) {
        if std::mem::replace(&mut self.numbers[id.position()], number + 1) == 0 {
            self.order.push(id);
        }
    }

    pub fn contains(&self, id: I) -> bool {
        self.numbers[id.position()] != 0
    }

    pub fn get(&self, id: I) -> Option<u32> {
        self.numbers[id.position()].checked_sub(1)
    }

    pub fn order(&self) -> &[I] {
        &self.order
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Forgets all but the first `len` ids.
    pub fn truncate(&mut self, len: usize) {
        for id in self.order.drain(len..) {
            self.numbers[id.position()] = 0;
        }
    }
}

impl<I: ModuleId> Extend<I> for IdTable<I> {
    fn extend<T: IntoIterator<Item = I>>(&mut self, ids: T) {
        for id in ids {
            self.insert(id);
        }
    }
}

impl<I: ModuleId> Clone for IdTable<I> {
    fn clone(&self) -> Self {
        let mut copy = Self::with_room(self.needed);
        copy.order.clone_from(&self.order);
        for id in &self.order {
            copy.numbers[id.position()] = self.numbers[id.position()];
        }
        copy
    }
}

impl<I: ModuleId> Drop for IdTable<I> {
    fn drop(&mut self) {
        self.truncate(0);
        let numbers = std::mem::take(&mut self.numbers);
        // This fails while the thread exits, when no spare table is needed.
        let _ = SPARE.try_with(|spare| {
            let spare = &mut *spare.borrow_mut();
            spare.insert(spare.partition_point(|table| table.len() < numbers.len()), numbers);
            spare.drain(..spare.len().saturating_sub(MOST_SPARES));
        });
    }
}
