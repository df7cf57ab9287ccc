//! The core instructions that a builtin may name, and their signatures.

use spirv::{GroupOperation, Op};

use super::signature::Class::{Bool, F32, Float, I16, I32, Int, Number, Plain};
use super::signature::Slot::*;
use super::signature::{Class, Pointee, Signature, Slot};

const SCAN: Slot = Literal(GroupOperation::ExclusiveScan as u32);
const SCAN_OR_CLUSTER: Slot = Literal(GroupOperation::ClusteredReduce as u32);

pub fn signature_of(op: Op) -> Option<Signature> {
    let (class, result, operands) =
        computation(op).or_else(|| synchronization(op)).or_else(|| group_operation(op))?;
    Some(Signature { class, result, operands })
}

/// Whether it gives bools, which OpenCL's functions declare as integers.
pub fn is_relational(op: Op) -> bool {
    computation(op).is_some_and(|(_, result, _)| result == Lanes(Bool))
}

type Row = (Class, Slot, &'static [Slot]);

fn computation(op: Op) -> Option<Row> {
    use Op::*;
    Some(match op {
        ConvertFToU | ConvertFToS => (Int, Same, &[Lanes(Float)]),
        ConvertSToF | ConvertUToF => (Float, Same, &[Lanes(Int)]),
        UConvert | SConvert | SatConvertSToU | SatConvertUToS | BitCount => {
            (Int, Same, &[Lanes(Int)])
        }
        FConvert => (Float, Same, &[Lanes(Float)]),
        ConvertFToBF16INTEL => (I16, Same, &[Lanes(F32)]),
        ConvertBF16ToFINTEL => (F32, Same, &[Lanes(I16)]),
        RoundFToTF32INTEL => (F32, Same, &[Same]),

        FNegate => (Float, Same, &[Same]),
        FAdd | FSub | FMul | FDiv | FRem | FMod => (Float, Same, &[Same, Same]),
        SNegate | Not | BitReverse => (Int, Same, &[Same]),
        IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod => (Int, Same, &[Same, Same]),
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended => (Int, Unchecked, &[Same, Same]),
        BitwiseFunctionINTEL => (Int, Same, &[Same, Same, Same, Scalar(I32)]),
        Dot => (Float, Element, &[Same, Same]),
        VectorTimesScalar => (Float, Same, &[Same, Element]),
        VectorExtractDynamic => (Plain, Element, &[Same, Scalar(Int)]),
        VectorInsertDynamic => (Plain, Same, &[Same, Element, Scalar(Int)]),

        Any | All => (Bool, Element, &[Same]),
        IsNan | IsInf | IsFinite | IsNormal | SignBitSet => (Float, Lanes(Bool), &[Same]),
        Ordered
        | Unordered
        | FOrdEqual
        | FUnordEqual
        | FOrdNotEqual
        | FUnordNotEqual
        | FOrdLessThan
        | FUnordLessThan
        | FOrdGreaterThan
        | FUnordGreaterThan
        | FOrdLessThanEqual
        | FUnordLessThanEqual
        | FOrdGreaterThanEqual
        | FUnordGreaterThanEqual => (Float, Lanes(Bool), &[Same, Same]),

        GenericCastToPtr | GenericCastToPtrExplicit => {
            (Plain, Unchecked, &[Reads(Pointee::Named), Literal(u32::MAX)])
        }
        GenericPtrMemSemantics => (Plain, Scalar(I32), &[Reads(Pointee::Named)]),
        ReadClockKHR => (Int, Same, &[Scope]),
        _ => return None,
    })
}

fn synchronization(op: Op) -> Option<Row> {
    use Op::*;
    const TARGET: Slot = Writes(Pointee::Same);
    const UPDATE: &[Slot] = &[TARGET, Scope, Semantics, Same];
    Some(match op {
        ControlBarrier | ControlBarrierArriveINTEL | ControlBarrierWaitINTEL => {
            (Plain, Void, &[Scope, Scope, Semantics])
        }
        MemoryBarrier => (Plain, Void, &[Scope, Semantics]),
        AtomicLoad => (Number, Same, &[TARGET, Scope, Semantics]),
        AtomicStore => (Number, Void, UPDATE),
        AtomicExchange => (Number, Same, UPDATE),
        AtomicCompareExchange => (Int, Same, &[TARGET, Scope, Semantics, Semantics, Same, Same]),
        AtomicIIncrement | AtomicIDecrement => (Int, Same, &[TARGET, Scope, Semantics]),
        AtomicIAdd | AtomicISub | AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax | AtomicAnd
        | AtomicOr | AtomicXor => (Int, Same, UPDATE),
        AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => (Float, Same, UPDATE),
        AtomicFlagTestAndSet => (Bool, Scalar(Bool), &[Writes(Pointee::Words), Scope, Semantics]),
        AtomicFlagClear => (Bool, Void, &[Writes(Pointee::Words), Scope, Semantics]),
        _ => return None,
    })
}

fn group_operation(op: Op) -> Option<Row> {
    use Op::*;
    const UNIFORM: &[Slot] = &[Group, SCAN, Same];
    const NON_UNIFORM: &[Slot] = &[Group, SCAN_OR_CLUSTER, Same, Optional, Scalar(Int)];
    Some(match op {
        GroupAsyncCopy => (
            Plain,
            Event,
            &[Group, Writes(Pointee::Named), Reads(Pointee::Named), Size, Size, Event],
        ),
        GroupWaitEvents => (Plain, Void, &[Group, Scalar(I32), Reads(Pointee::Event)]),
        GroupAll | GroupAny | GroupNonUniformAll | GroupNonUniformAny => {
            (Bool, Scalar(Bool), &[Group, Scalar(Bool)])
        }
        GroupBroadcast => (Plain, Same, &[Group, Same, AnyLanes(Int)]),
        GroupIAdd | GroupUMin | GroupSMin | GroupUMax | GroupSMax | GroupIMulKHR
        | GroupBitwiseAndKHR | GroupBitwiseOrKHR | GroupBitwiseXorKHR => (Int, Same, UNIFORM),
        GroupFAdd | GroupFMin | GroupFMax | GroupFMulKHR => (Float, Same, UNIFORM),
        GroupLogicalAndKHR | GroupLogicalOrKHR | GroupLogicalXorKHR => (Plain, Same, UNIFORM),

        GroupNonUniformElect => (Bool, Scalar(Bool), &[Group]),
        GroupNonUniformAllEqual => (Plain, Scalar(Bool), &[Group, Same]),
        GroupNonUniformBroadcastFirst => (Plain, Same, &[Group, Same]),
        GroupNonUniformBroadcast
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleXor
        | GroupNonUniformShuffleUp
        | GroupNonUniformShuffleDown => (Plain, Same, &[Group, Same, Scalar(Int)]),
        GroupNonUniformBallot => (Bool, Ballot, &[Group, Scalar(Bool)]),
        GroupNonUniformInverseBallot => (Bool, Scalar(Bool), &[Group, Ballot]),
        GroupNonUniformBallotBitExtract => (Bool, Scalar(Bool), &[Group, Ballot, Scalar(Int)]),
        GroupNonUniformBallotBitCount => (Int, Scalar(Int), &[Group, SCAN, Ballot]),
        GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => {
            (Int, Scalar(Int), &[Group, Ballot])
        }
        GroupNonUniformIAdd
        | GroupNonUniformIMul
        | GroupNonUniformSMin
        | GroupNonUniformUMin
        | GroupNonUniformSMax
        | GroupNonUniformUMax
        | GroupNonUniformBitwiseAnd
        | GroupNonUniformBitwiseOr
        | GroupNonUniformBitwiseXor => (Int, Same, NON_UNIFORM),
        GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax => {
            (Float, Same, NON_UNIFORM)
        }
        GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor => {
            (Bool, Same, NON_UNIFORM)
        }

        SubgroupShuffleINTEL | SubgroupShuffleXorINTEL => (Plain, Same, &[Same, Scalar(I32)]),
        SubgroupShuffleDownINTEL | SubgroupShuffleUpINTEL => {
            (Plain, Same, &[Same, Same, Scalar(I32)])
        }
        SubgroupBlockReadINTEL => (Number, Same, &[Reads(Pointee::Named)]),
        SubgroupBlockWriteINTEL => (Number, Void, &[Writes(Pointee::Named), Same]),
        _ => return None,
    })
}
