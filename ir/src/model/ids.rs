//! The typed indices.

use std::fmt;
use std::num::NonZeroU32;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// A small number, for keeping facts about entities in a `Vec`.
            #[inline]
            pub const fn index(self) -> usize {
                (self.0.get() - 1) as usize
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

ids! {
    /// An interned name or string: see [`Module::intern`](crate::Module::intern).
    Symbol,
    /// A [`Type`](crate::Type). Equal types have equal ids.
    TypeId,
    /// A [`Constant`](crate::Constant). Equal constants have equal ids.
    ConstId,
    /// A set of [`Attribute`](crate::Attribute)s. Equal sets have equal ids.
    AttrSetId,
    /// A [`Signature`](crate::Signature). Equal signatures have equal ids.
    SignatureId,
    /// A metadata [`Node`](crate::Node).
    NodeId,
    /// A [`Global`](crate::Global): a function, variable, alias or ifunc.
    GlobalId,
    /// A [`Block`](crate::Block) of one function.
    BlockId,
    /// An [`Inst`](crate::Inst) of one function.
    InstId,
    /// A [`Param`](crate::Param) of one function. Its index is its position.
    ParamId,
}

/// A run of consecutive items in a pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    pub start: u32,
    pub len: u32,
}

impl Run {
    /// The items from `start` to the end of `pool`.
    #[inline]
    pub fn tail<T>(pool: &[T], start: usize) -> Self {
        Self { start: start as u32, len: (pool.len() - start) as u32 }
    }

    /// Appends `items` to `pool`.
    #[inline]
    pub fn push<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len();
        pool.extend(items);
        Self::tail(pool, start)
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}
