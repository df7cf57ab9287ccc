//! What an instruction or a constant expression does.

use super::keyword::keywords;
use crate::{SignatureId, Symbol, TypeId};

/// An operation and its fixed settings. Each variant says what its operands are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[block]` or `[condition, then, else]`
    Br,
    /// `[value, default, case, block, case, block...]`
    Switch,
    /// `[address, blocks...]`
    IndirectBr,
    /// `[exception]`
    Resume,
    /// `[]`
    Unreachable,
    /// `[pad]` or `[pad, unwind block]`
    CleanupRet,
    /// `[pad, block]`
    CatchRet,
    /// `[parent, handlers...]`, and last the unwind block if there is one.
    CatchSwitch {
        /// Whether it unwinds to a block and not to the caller.
        unwinds: bool,
    },
    /// `[callee, arguments..., bundles..., blocks...]`: see [`Body::call`](crate::Body::call).
    Call(CallKind, SignatureId),
    /// `[value]`
    FNeg,
    /// `[left, right]`
    Binary(BinaryOp),
    /// `[value]`; the target is the result type.
    Cast(CastOp),
    /// `icmp` or `fcmp`: `[left, right]`
    Compare(Predicate),
    /// `[condition, then, else]`
    Select,
    /// `[value, block, value, block...]`
    Phi,
    /// `[value]`
    Freeze,
    /// `[list]`
    VaArg,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, mask]`
    ShuffleVector,
    /// `[aggregate, indices...]`, each an [`Operand::Index`](crate::Operand::Index).
    ExtractValue,
    /// `[aggregate, member, indices...]`
    InsertValue,
    /// `[]` or `[count]`, of this type. The address space is that of the result.
    Alloca(TypeId, Option<Align>),
    /// `[pointer]`
    Load(Option<Align>, Option<Atomic>),
    /// `[value, pointer]`
    Store(Option<Align>, Option<Atomic>),
    /// `[]`
    Fence(Atomic),
    /// `[pointer, expected, new]`. The last ordering is that on failure.
    CmpXchg(Option<Align>, Atomic, Ordering),
    /// `[pointer, value]`
    AtomicRmw(RmwOp, Option<Align>, Atomic),
    /// `[base, indices...]`, which index this type.
    GetElementPtr(TypeId),
    /// `[clauses...]`: a filter if its type is an array, else a catch.
    LandingPad,
    /// `[parent, arguments...]`
    CatchPad,
    /// `[parent, arguments...]`
    CleanupPad,
    /// A debug record such as `#dbg_value`, named without the `#`. Its operands are metadata.
    DebugRecord(Symbol),
    /// `[value]` seen as metadata: see [`Operand::Wrapper`](crate::Operand::Wrapper).
    AsMetadata,
    /// `!DIArgList(values...)`: see [`Operand::Wrapper`](crate::Operand::Wrapper).
    ArgList,
}

impl Op {
    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Self::Ret
                | Self::Br
                | Self::Switch
                | Self::IndirectBr
                | Self::Resume
                | Self::Unreachable
                | Self::CleanupRet
                | Self::CatchRet
                | Self::CatchSwitch { .. }
                | Self::Call(CallKind::Invoke | CallKind::CallBr, _)
        )
    }

    /// Its name in the text form.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Ret => "ret",
            Self::Br => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Resume => "resume",
            Self::Unreachable => "unreachable",
            Self::CleanupRet => "cleanupret",
            Self::CatchRet => "catchret",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::Call(kind, _) => kind.keyword(),
            Self::FNeg => "fneg",
            Self::Binary(op) => op.keyword(),
            Self::Cast(op) => op.keyword(),
            Self::Compare(predicate) if predicate.is_float() => "fcmp",
            Self::Compare(_) => "icmp",
            Self::Select => "select",
            Self::Phi => "phi",
            Self::Freeze => "freeze",
            Self::VaArg => "va_arg",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue => "extractvalue",
            Self::InsertValue => "insertvalue",
            Self::Alloca(..) => "alloca",
            Self::Load(..) => "load",
            Self::Store(..) => "store",
            Self::Fence(_) => "fence",
            Self::CmpXchg(..) => "cmpxchg",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::GetElementPtr(_) => "getelementptr",
            Self::LandingPad => "landingpad",
            Self::CatchPad => "catchpad",
            Self::CleanupPad => "cleanuppad",
            Self::DebugRecord(_) => "#dbg",
            Self::AsMetadata => "metadata",
            Self::ArgList => "!DIArgList",
        }
    }

    /// The type that it names apart from its operands and result, if any.
    pub fn named_type(self) -> Option<TypeId> {
        match self {
            Self::Alloca(ty, _) | Self::GetElementPtr(ty) => Some(ty),
            _ => None,
        }
    }
}

keywords! {
    /// How control leaves a call.
    pub enum CallKind {
        Call = "call" 34,
        Invoke = "invoke" 5,
        CallBr = "callbr" 57,
    }
}

keywords! {
    /// An arithmetic or bitwise operation.
    pub enum BinaryOp {
        Add = "add" 0, Sub = "sub" 1, Mul = "mul" 2, UDiv = "udiv" 3, SDiv = "sdiv" 4,
        URem = "urem" 5, SRem = "srem" 6, Shl = "shl" 7, LShr = "lshr" 8, AShr = "ashr" 9,
        And = "and" 10, Or = "or" 11, Xor = "xor" 12,
        FAdd = "fadd" 0, FSub = "fsub" 1, FMul = "fmul" 2, FDiv = "fdiv" 4, FRem = "frem" 6,
    }
}

impl BinaryOp {
    /// Integer and floating-point operations share their numbers.
    pub(crate) fn with_code(code: u64, float: bool) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|variant| variant.code() == code && variant.is_float() == float)
    }

    /// Whether it works on floating-point numbers.
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

keywords! {
    /// A conversion.
    pub enum CastOp {
        Trunc = "trunc" 0, ZExt = "zext" 1, SExt = "sext" 2, FpToUi = "fptoui" 3,
        FpToSi = "fptosi" 4, UiToFp = "uitofp" 5, SiToFp = "sitofp" 6, FpTrunc = "fptrunc" 7,
        FpExt = "fpext" 8, PtrToInt = "ptrtoint" 9, IntToPtr = "inttoptr" 10,
        BitCast = "bitcast" 11, AddrSpaceCast = "addrspacecast" 12, PtrToAddr = "ptrtoaddr" 13,
    }
}

keywords! {
    /// What a comparison tests. Those that start with `F` compare floating-point numbers.
    pub enum Predicate {
        Eq = "eq" 32, Ne = "ne" 33, Ugt = "ugt" 34, Uge = "uge" 35, Ult = "ult" 36, Ule = "ule" 37,
        Sgt = "sgt" 38, Sge = "sge" 39, Slt = "slt" 40, Sle = "sle" 41,
        FFalse = "false" 0, FOeq = "oeq" 1, FOgt = "ogt" 2, FOge = "oge" 3, FOlt = "olt" 4,
        FOle = "ole" 5, FOne = "one" 6, FOrd = "ord" 7, FUno = "uno" 8, FUeq = "ueq" 9,
        FUgt = "ugt" 10, FUge = "uge" 11, FUlt = "ult" 12, FUle = "ule" 13, FUne = "une" 14,
        FTrue = "true" 15,
    }
}

impl Predicate {
    /// Whether it belongs to `fcmp`.
    pub fn is_float(self) -> bool {
        self.code() < 32
    }

    pub(crate) fn named(word: &str, float: bool) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|variant| variant.is_float() == float && variant.keyword() == word)
    }
}

keywords! {
    /// What an `atomicrmw` does.
    pub enum RmwOp {
        Xchg = "xchg" 0, Add = "add" 1, Sub = "sub" 2, And = "and" 3, Nand = "nand" 4, Or = "or" 5,
        Xor = "xor" 6, Max = "max" 7, Min = "min" 8, UMax = "umax" 9, UMin = "umin" 10,
        FAdd = "fadd" 11, FSub = "fsub" 12, FMax = "fmax" 13, FMin = "fmin" 14,
        UIncWrap = "uinc_wrap" 15, UDecWrap = "udec_wrap" 16, USubCond = "usub_cond" 17,
        USubSat = "usub_sat" 18, FMaximum = "fmaximum" 19, FMinimum = "fminimum" 20,
        FMaximumNum = "fmaximumnum" 21, FMinimumNum = "fminimumnum" 22,
    }
}

keywords! {
    /// A memory ordering.
    pub enum Ordering {
        Unordered = "unordered" 1, Monotonic = "monotonic" 2, Acquire = "acquire" 3,
        Release = "release" 4, AcqRel = "acq_rel" 5, SeqCst = "seq_cst" 6,
    }
}

/// How an atomic operation synchronises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    /// Its ordering.
    pub ordering: Ordering,
    /// Its `syncscope`; [`Symbol::EMPTY`] is the whole system.
    pub scope: Symbol,
}

/// An alignment: a power of two, at most 2³².
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(std::num::NonZeroU8);

impl Align {
    /// No requirement.
    pub const ONE: Self = Self(std::num::NonZeroU8::MIN);

    /// The alignment of this many bytes, if there is one.
    pub const fn new(bytes: u64) -> Option<Self> {
        let log2 = bytes.trailing_zeros();
        if bytes.is_power_of_two() && log2 <= 32 {
            Some(Self(Self::ONE.0.saturating_add(log2 as u8)))
        } else {
            None
        }
    }

    /// The number of bytes.
    pub fn bytes(self) -> u64 {
        1 << (self.0.get() - 1)
    }
}

macro_rules! flags {
    ($($name:ident = $bit:literal $word:literal,)*) => {
        bitflags::bitflags! {
            /// The optional words of an instruction or constant expression.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Flags: u32 {
                $(#[doc = concat!("`", $word, "`")] const $name = 1 << $bit;)*
                /// `fast`: all seven fast-math flags.
                const FAST = 0x7f;
            }
        }

        impl Flags {
            /// In the order in which they are printed.
            pub(crate) const WORDS: &[(Self, &str)] = &[$((Self::$name, $word),)*];
        }
    };
}

flags! {
    REASSOC = 0 "reassoc",
    NNAN = 1 "nnan",
    NINF = 2 "ninf",
    NSZ = 3 "nsz",
    ARCP = 4 "arcp",
    CONTRACT = 5 "contract",
    AFN = 6 "afn",
    INBOUNDS = 7 "inbounds",
    NUSW = 8 "nusw",
    NUW = 9 "nuw",
    NSW = 10 "nsw",
    EXACT = 11 "exact",
    DISJOINT = 12 "disjoint",
    NNEG = 13 "nneg",
    SAMESIGN = 14 "samesign",
    WEAK = 15 "weak",
    VOLATILE = 16 "volatile",
    INALLOCA = 17 "inalloca",
    SWIFTERROR = 18 "swifterror",
    CLEANUP = 19 "cleanup",
    TAIL = 20 "tail",
    MUST_TAIL = 21 "musttail",
    NO_TAIL = 22 "notail",
    ELEMENTWISE = 23 "elementwise",
}

impl Flags {
    pub(crate) const ANY_TAIL: Self = Self::TAIL.union(Self::MUST_TAIL).union(Self::NO_TAIL);

    /// Without `nusw` where `inbounds` implies it.
    pub(crate) fn normalized(self) -> Self {
        if self.contains(Self::INBOUNDS) { self - Self::NUSW } else { self }
    }

    /// The flags that mean something on `op`.
    pub(crate) fn allowed_on(op: Op) -> Self {
        use BinaryOp::*;
        match op {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Self::NUW | Self::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Self::EXACT,
            Op::Binary(Or) => Self::DISJOINT,
            Op::Binary(op) if op.is_float() => Self::FAST,
            Op::Cast(CastOp::ZExt) => Self::NNEG,
            Op::Cast(CastOp::UiToFp) => Self::NNEG | Self::FAST,
            Op::Cast(CastOp::SiToFp) => Self::FAST,
            Op::Cast(CastOp::FpTrunc | CastOp::FpExt) | Op::FNeg | Op::Select | Op::Phi => {
                Self::FAST
            }
            Op::Compare(predicate) if predicate.is_float() => Self::FAST,
            Op::Compare(_) => Self::SAMESIGN,
            Op::GetElementPtr(_) => Self::INBOUNDS | Self::NUSW | Self::NUW,
            Op::Call(CallKind::Call, _) => Self::FAST | Self::ANY_TAIL,
            Op::Alloca(..) => Self::INALLOCA | Self::SWIFTERROR,
            Op::Load(..) | Op::Store(..) => Self::VOLATILE,
            Op::AtomicRmw(..) => Self::VOLATILE | Self::ELEMENTWISE,
            Op::CmpXchg(..) => Self::VOLATILE | Self::WEAK,
            Op::LandingPad => Self::CLEANUP,
            _ => Self::empty(),
        }
    }
}
