//! The typed indices.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;

use super::owner::{Lineage, Owner};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $((fixed: $fixed:expr))?,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(NonZeroU32, $(#[cfg(debug_assertions)] Mark<{ $fixed }>)?);

        impl $name {
            pub(crate) const fn new(index: usize) -> Self {
                Self(
                    NonZeroU32::MIN.saturating_add(index as u32),
                    $(#[cfg(debug_assertions)] Mark::<{ $fixed }>::new(index, Owner::UNKNOWN))?
                )
            }

            /// A small number, for keeping facts about entities in a `Vec`.
            pub const fn index(self) -> usize {
                (self.0.get() - 1) as usize
            }
        }

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.hash(state);
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

/// The owner of an id. The first `FIXED` ids of a kind are constants such as [`TypeId::I32`]. They
/// have none, which makes them valid everywhere and lets them stand in patterns.
#[cfg(debug_assertions)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mark<const FIXED: usize>(Option<Owner>);

#[cfg(debug_assertions)]
impl<const FIXED: usize> Mark<FIXED> {
    const fn new(index: usize, owner: Owner) -> Self {
        Self(if index < FIXED { None } else { Some(owner) })
    }
}

ids! {
    /// An interned name or string: see [`Module::intern`](crate::Module::intern).
    Symbol,
    /// A [`Type`](crate::Type). Equal types have equal ids.
    TypeId (fixed: super::types::COMMON_SPELLINGS.len()),
    /// A [`Constant`](crate::Constant). Equal constants have equal ids.
    ConstId (fixed: 0),
    /// A set of [`Attribute`](crate::Attribute)s. Equal sets have equal ids.
    AttrSetId (fixed: 1),
    /// A [`Signature`](crate::Signature). Equal signatures have equal ids.
    SignatureId (fixed: 0),
    /// A metadata [`Node`](crate::Node).
    NodeId,
    /// A [`Global`](crate::Global): a function, variable, alias or ifunc.
    GlobalId (fixed: 0),
    /// A [`Block`](crate::Block) of one function.
    BlockId (fixed: 1),
    /// An [`Inst`](crate::Inst) of one function.
    InstId (fixed: 0),
    /// A [`Param`](crate::Param) of one function. Its index is its position.
    ParamId (fixed: 0),
}

macro_rules! owned {
    ($($name:ident)*) => {$(
        impl $name {
            pub(crate) fn owned_by(self, _owner: Owner) -> Self {
                Self(self.0, #[cfg(debug_assertions)] Mark::new(self.index(), _owner))
            }

            fn owner(self) -> Owner {
                #[cfg(debug_assertions)]
                if let Some(owner) = self.1.0 {
                    return owner;
                }
                Owner::UNKNOWN
            }
        }
    )*};
}

owned!(TypeId ConstId AttrSetId SignatureId GlobalId BlockId InstId ParamId);

macro_rules! of_a_module {
    ($($name:ident)*) => {$(
        impl $name {
            /// With the owner that its index has in this table.
            pub(crate) fn within(self, table: &Lineage) -> Self {
                self.owned_by(table.owner(self.index()))
            }

            pub(crate) fn is_from(self, table: &Lineage) -> bool {
                table.owner(self.index()).admits(self.owner())
            }

            #[cfg_attr(debug_assertions, track_caller)]
            pub(crate) fn check(self, table: &Lineage) {
                debug_assert!(self.is_from(table), "{self:?} belongs to another module");
            }
        }
    )*};
}

of_a_module!(TypeId ConstId AttrSetId SignatureId GlobalId);

macro_rules! of_a_function {
    ($($name:ident)*) => {$(
        impl $name {
            #[cfg_attr(debug_assertions, track_caller)]
            pub(crate) fn check(self, body: Owner) {
                debug_assert!(body.admits(self.owner()), "{self:?} belongs to another function");
            }
        }
    )*};
}

of_a_function!(BlockId InstId ParamId);

/// A run of consecutive items in a pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    pub start: u32,
    pub len: u32,
}

impl Run {
    /// The items from `start` to the end of `pool`.
    pub fn tail<T>(pool: &[T], start: usize) -> Self {
        Self { start: start as u32, len: (pool.len() - start) as u32 }
    }

    /// Appends `items` to `pool`.
    pub fn push<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len();
        pool.extend(items);
        Self::tail(pool, start)
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}
