//! The `%names` of one function.

use rustc_hash::FxHashMap;

use super::{Key, Span};
use crate::text::number_map::NumberMap;
use crate::{Operand, Symbol, TypeId};

#[derive(Clone, Copy)]
pub(super) struct Local {
    pub operand: Operand,
    pub ty: TypeId,
    pub at: Span,
}

#[derive(Default)]
pub(super) struct Locals {
    named: FxHashMap<Symbol, Local>,
    numbered: NumberMap<Local>,
    /// The least number that the next value may have.
    pub next_number: u64,
}

impl Locals {
    pub fn get(&self, key: Key) -> Option<Local> {
        match key {
            Key::Name(name) => self.named.get(&name).copied(),
            Key::Number(number) => self.numbered.get(number),
        }
    }

    /// Returns the earlier definition, if there is one.
    #[inline(always)]
    pub fn insert(&mut self, key: Key, local: Local) -> Option<Local> {
        match key {
            Key::Name(name) => self.named.insert(name, local),
            Key::Number(number) => {
                self.next_number = u64::from(number) + 1;
                self.numbered.insert(number, local)
            }
        }
    }

    pub fn clear(&mut self) {
        // Clearing costs the capacity, which one huge function must not charge to all that follow.
        if self.named.capacity() > 8 * self.named.len() + 1024 {
            self.named = FxHashMap::default();
        }
        self.named.clear();
        self.numbered.clear();
        self.next_number = 0;
    }
}
