//! Which table gave out an id, so that a debug build can refuse the id anywhere else.
//!
//! A clone shares the ids that its source had then, but what either adds later is its own. So a table
//! keeps an owner for each stretch of its indices:
//!
//! ```text
//! index    0 1 2 3 4
//! source   a a a a a
//! clone    a a a b b     made when the source had three entries
//! ```
//!
//! In a release build these types are empty and every id passes.

use std::cmp::Ordering;
#[cfg(debug_assertions)]
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::ids::Run;
use super::walk::{Id, Visit};
use crate::{Body, Module, Operand};

/// The mark of one table. All owners compare equal, so an id is still just its index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Owner(#[cfg(debug_assertions)] u32);

#[cfg(debug_assertions)]
impl Owner {
    /// Of an id that was made from a bare index. It passes everywhere.
    pub const UNKNOWN: Self = Self(0);

    pub fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }

    pub fn admits(self, other: Self) -> bool {
        other.0 == self.0 || other.0 == Self::UNKNOWN.0
    }
}

#[cfg(not(debug_assertions))]
impl Owner {
    pub const UNKNOWN: Self = Self();

    pub fn fresh() -> Self {
        Self()
    }

    pub fn admits(self, _: Self) -> bool {
        true
    }
}

impl Default for Owner {
    fn default() -> Self {
        Self::fresh()
    }
}

impl PartialEq for Owner {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Owner {}

impl PartialOrd for Owner {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Owner {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

/// The owner of each index of a table.
#[derive(Default)]
pub(crate) struct Lineage {
    /// The stretches that came from other tables, each by its end.
    #[cfg(debug_assertions)]
    inherited: Vec<(usize, Owner)>,
    #[cfg(debug_assertions)]
    len: usize,
    own: Owner,
}

impl Lineage {
    /// Notes that the table has this index.
    pub fn cover(&mut self, _index: usize) {
        #[cfg(debug_assertions)]
        {
            self.len = self.len.max(_index + 1);
        }
    }

    pub fn owner(&self, _index: usize) -> Owner {
        #[cfg(debug_assertions)]
        if let Some(stretch) = self.inherited.iter().find(|&&(end, _)| _index < end) {
            return stretch.1;
        }
        self.own
    }
}

impl Clone for Lineage {
    fn clone(&self) -> Self {
        Self {
            #[cfg(debug_assertions)]
            inherited: {
                let has_grown = self.inherited.last().map_or(0, |&(end, _)| end) < self.len;
                let own = has_grown.then_some((self.len, self.own));
                self.inherited.iter().copied().chain(own).collect()
            },
            #[cfg(debug_assertions)]
            len: self.len,
            own: Owner::fresh(),
        }
    }
}

impl Module {
    /// In a debug build, panics if `holder` has an id of another module.
    pub(crate) fn check_ids(&self, holder: &(impl Visit + ?Sized)) {
        if cfg!(debug_assertions) {
            holder.visit(&mut |id| match id {
                Id::Type(id) => id.check(&self.types.table.lineage),
                Id::Constant(id) => id.check(&self.constants.lineage),
                Id::Attributes(id) => id.check(&self.attribute_sets.lineage),
                Id::Signature(id) => id.check(&self.signatures.lineage),
                Id::Global(id) => id.check(&self.globals.lineage),
                Id::Symbol(_) | Id::Node(_) => {}
            });
        }
    }

    /// In a debug build, marks the operands that the text reader made from bare indices.
    pub(crate) fn mark_operands(&self, body: &mut Body) {
        if cfg!(debug_assertions) {
            body.mark_local_operands(Run::tail(&body.operands, 0));
            for operand in &mut body.operands {
                if let Operand::Const(id) = operand {
                    *id = id.within(&self.constants.lineage);
                }
            }
        }
    }
}

impl Body {
    /// In a debug build, marks these operands as values of this function.
    pub(crate) fn mark_local_operands(&mut self, run: Run) {
        if cfg!(debug_assertions) {
            for operand in &mut self.operands[run.range()] {
                match operand {
                    Operand::Inst(id) | Operand::Wrapper(id) => *id = id.owned_by(self.owner),
                    Operand::Param(id) => *id = id.owned_by(self.owner),
                    Operand::Block(id) => *id = id.owned_by(self.owner),
                    _ => {}
                }
            }
        }
    }

    /// In a debug build, panics if the operand is a value of another function.
    #[track_caller]
    pub(crate) fn check_operand(&self, operand: Operand) {
        match operand {
            Operand::Inst(id) | Operand::Wrapper(id) => id.check(self.owner),
            Operand::Param(id) => id.check(self.owner),
            Operand::Block(id) => id.check(self.owner),
            _ => {}
        }
    }
}
