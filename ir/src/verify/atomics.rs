//! The orderings and types of atomic operations.

use super::{Verdict, Verifier, require};
use crate::Ordering::{AcqRel, Acquire, Monotonic, Release, Unordered};
use crate::{Inst, Op, TypeId};

impl Verifier<'_> {
    /// `types` are those of the operands, and suit the operation.
    pub fn check_atomic(&self, inst: &Inst, types: &[TypeId]) -> Verdict {
        const ALIGNED: &str = "an atomic load or store must state its alignment";
        const ORDERED: &str = "`cmpxchg` and `atomicrmw` cannot be `unordered`";
        let accessed = match inst.op {
            Op::Load(align, Some(atomic)) => {
                require(!matches!(atomic.ordering, Release | AcqRel), "a load cannot release")?;
                require(align.is_some(), ALIGNED)?;
                inst.ty
            }
            Op::Store(align, Some(atomic)) => {
                require(!matches!(atomic.ordering, Acquire | AcqRel), "a store cannot acquire")?;
                require(align.is_some(), ALIGNED)?;
                types[0]
            }
            Op::CmpXchg(_, atomic, failure) => {
                require(atomic.ordering != Unordered && failure != Unordered, ORDERED)?;
                require(!matches!(failure, Release | AcqRel), "a failed `cmpxchg` cannot release")?;
                types[1]
            }
            Op::AtomicRmw(_, _, atomic) => {
                require(atomic.ordering != Unordered, ORDERED)?;
                types[1]
            }
            Op::Fence(atomic) => {
                let orders = !matches!(atomic.ordering, Unordered | Monotonic);
                return require(orders, "a `fence` must acquire or release");
            }
            _ => return Ok(()),
        };
        let is_unit =
            |(bits, scalable): (u64, bool)| bits >= 8 && bits.is_power_of_two() && !scalable;
        if self.types.space(accessed).is_some() || self.types.width(accessed).is_some_and(is_unit) {
            return Ok(());
        }
        let expected = "pointers, or numbers that fill a power of two of bytes";
        Err(self.unexpected("this type cannot be accessed atomically", expected, accessed))
    }
}
