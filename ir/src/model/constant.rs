//! Constants.

use rustc_hash::FxHashSet;

use crate::{BlockId, CastOp, ConstId, Flags, GlobalId, Module, Op, Symbol, Type, TypeId};

/// A value that is known before the program runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    /// Its type.
    pub ty: TypeId,
    /// Its value.
    pub kind: ConstantKind,
}

/// The value of a [`Constant`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConstantKind {
    /// An integer, sign-extended from its type's width: `true` is -1.
    Int(i64),
    /// An integer that does not fit [`ConstantKind::Int`]: two's complement, low word first, in as
    /// few words as keep its sign.
    WideInt(Box<[u64]>),
    /// The bits of a floating-point number, low word first.
    Float([u64; 2]),
    /// `null`, `none` or `zeroinitializer`. A scalar number is never stored this way.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// The members of a struct, array or vector.
    Aggregate(Box<[ConstId]>),
    /// An array of `i8`: `c"..."`.
    Bytes(Box<[u8]>),
    /// A vector with this in every lane.
    Splat(ConstId),
    /// The address of a global.
    Global(GlobalId),
    /// `blockaddress(@function, %block)`
    BlockAddress(GlobalId, BlockId),
    /// `dso_local_equivalent`, of this address.
    DsoLocalEquivalent(ConstId),
    /// `no_cfi`, of this address.
    NoCfi(ConstId),
    /// `ptrauth(pointer, key, ...)`, with the operands that were given.
    PtrAuth(Box<[ConstId]>),
    /// A constant expression.
    Expr(Box<ConstExpr>),
    /// Inline assembly, which can only be called.
    InlineAsm(Box<InlineAsm>),
}

/// An operation on constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    /// What it does.
    pub op: Op,
    /// Its optional words.
    pub flags: Flags,
    /// Its operands, as for an instruction.
    pub operands: Box<[ConstId]>,
    /// The `inrange` of a `getelementptr`.
    pub in_range: Option<InRange>,
}

/// The part of an object to which a constant `getelementptr` is confined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InRange {
    /// `inrange(start, end)`, in bytes from the result.
    Offsets(i64, i64),
    /// Until LLVM 18: the position of the operand that `inrange` stands before.
    Operand(u32),
}

/// Inline assembly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// The function type with which it is called.
    pub ty: TypeId,
    /// Its text.
    pub code: Symbol,
    /// Its constraint string.
    pub constraints: Symbol,
    /// `sideeffect`
    pub side_effect: bool,
    /// `alignstack`
    pub align_stack: bool,
    /// `inteldialect`
    pub intel_dialect: bool,
    /// `unwind`
    pub unwind: bool,
}

impl ConstantKind {
    /// An integer of type width `bits` from two's-complement `words`, which may be too few or many.
    pub(crate) fn from_words(bits: u32, mut words: Vec<u64>) -> Self {
        let needed = (bits as usize).div_ceil(64);
        words.truncate(needed);
        if words.len() == needed
            && let Some(top) = words.last_mut()
        {
            *top = sign_extend(*top as i64, (bits - 1) % 64 + 1) as u64;
        }
        while let [.., below, top] = words[..]
            && top as i64 == (below as i64) >> 63
        {
            words.pop();
        }
        match words[..] {
            [] => Self::Int(0),
            [word] => Self::Int(word as i64),
            _ => Self::WideInt(words.into()),
        }
    }
}

fn sign_extend(value: i64, bits: u32) -> i64 {
    let unused = 64 - bits.clamp(1, 64);
    (value << unused) >> unused
}

impl Constant {
    /// The constants directly within this one.
    pub fn operands(&self) -> &[ConstId] {
        use ConstantKind::*;
        match &self.kind {
            Aggregate(operands) | PtrAuth(operands) => operands,
            Splat(operand) | DsoLocalEquivalent(operand) | NoCfi(operand) => {
                std::slice::from_ref(operand)
            }
            Expr(expr) => &expr.operands,
            _ => &[],
        }
    }

    /// The global whose address this is.
    pub fn as_global(&self) -> Option<GlobalId> {
        if let ConstantKind::Global(id) = self.kind { Some(id) } else { None }
    }

    /// The value of an integer, read as signed.
    pub fn as_int(&self) -> Option<i64> {
        if let ConstantKind::Int(value) = self.kind { Some(value) } else { None }
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(
            self.kind,
            ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_)
        )
    }

    /// Whether all its bits are zero.
    pub fn is_zero(&self) -> bool {
        matches!(self.kind, ConstantKind::Zero | ConstantKind::Int(0) | ConstantKind::Float([0, 0]))
    }
}

/// Constants.
///
/// ```
/// use kerf_ir::{Module, TypeId};
///
/// let mut module = Module::default();
/// let byte = module.int(TypeId::I8, 255);
/// assert_eq!(byte, module.int(TypeId::I8, -1));
/// assert_eq!((module.constant(byte).as_int(), module.unsigned(byte)), (Some(-1), Some(255)));
/// ```
impl Module {
    /// The constant behind an id.
    pub fn constant(&self, id: ConstId) -> &Constant {
        id.check(&self.constants.lineage);
        self.constants.get(id.index())
    }

    /// The id of a constant, in the one form that LLVM gives its value.
    ///
    /// Integers wrap to their type, a uniform aggregate becomes `zeroinitializer`, `undef` or
    /// `poison`, an array of `i8` becomes bytes, and an expression that is just its operand (a
    /// `getelementptr` by zeros, a `bitcast` to the same type) becomes that operand.
    ///
    /// Panics if a [`ConstantKind::Float`] has more bits than its type: see [`Module::float`].
    pub fn intern_constant(&mut self, ty: TypeId, kind: ConstantKind) -> ConstId {
        use ConstantKind::*;
        let kind = match (kind, self.ty(ty)) {
            (Int(value), Type::Int(bits) | Type::Byte(bits)) => Int(sign_extend(value, *bits)),
            (WideInt(words), Type::Int(bits) | Type::Byte(bits)) => {
                ConstantKind::from_words(*bits, words.into())
            }
            (Zero, Type::Int(_) | Type::Byte(_)) => Int(0),
            (Zero, Type::Float(_)) => Float([0, 0]),
            (Float([low, high]), Type::Float(format)) => {
                let bits = u128::from(high) << 64 | u128::from(low);
                assert!(
                    bits.leading_zeros() >= 128 - format.bits(),
                    "the bits {bits:#x} do not fit a `{}`; `Module::float` converts a number",
                    format.keyword()
                );
                Float([low, high])
            }
            (Bytes(bytes), _) if bytes.iter().all(|&byte| byte == 0) => Zero,
            (Splat(lane), _) => self.uniform(&[lane]).unwrap_or(Splat(lane)),
            (Aggregate(members), _) => self.aggregate(ty, members),
            (Expr(expr), _) if self.is_identity(ty, &expr) => return expr.operands[0],
            (kind, _) => kind,
        };
        let constant = Constant { ty, kind };
        self.check_ids(&constant);
        ConstId::new(self.constants.intern(constant)).within(&self.constants.lineage)
    }

    fn uniform(&self, members: &[ConstId]) -> Option<ConstantKind> {
        let all =
            |test: fn(&Constant) -> bool| members.iter().all(|&member| test(self.constant(member)));
        if all(Constant::is_zero) {
            Some(ConstantKind::Zero)
        } else if all(|member| member.kind == ConstantKind::Poison) {
            Some(ConstantKind::Poison)
        } else {
            all(|member| member.kind == ConstantKind::Undef).then_some(ConstantKind::Undef)
        }
    }

    fn aggregate(&self, ty: TypeId, members: Box<[ConstId]>) -> ConstantKind {
        let bytes = || {
            let Type::Array { element: TypeId::I8, .. } = self.ty(ty) else { return None };
            let bytes = members.iter().map(|&member| Some(self.constant(member).as_int()? as u8));
            bytes.collect::<Option<_>>().map(ConstantKind::Bytes)
        };
        self.uniform(&members).or_else(bytes).unwrap_or(ConstantKind::Aggregate(members))
    }

    fn is_identity(&self, ty: TypeId, expr: &ConstExpr) -> bool {
        let [first, rest @ ..] = &*expr.operands else { return false };
        self.constant(*first).ty == ty
            && match expr.op {
                Op::Cast(CastOp::BitCast) => true,
                Op::GetElementPtr(_) => {
                    expr.in_range.is_none()
                        && rest.iter().all(|&index| self.constant(index).is_zero())
                }
                _ => false,
            }
    }

    /// The integer `value`, wrapped to the integer type `ty`.
    pub fn int(&mut self, ty: TypeId, value: i64) -> ConstId {
        self.intern_constant(ty, ConstantKind::Int(value))
    }

    /// The value of an integer constant, read as unsigned, if that fits.
    pub fn unsigned(&self, id: ConstId) -> Option<u64> {
        let constant = self.constant(id);
        match (&constant.kind, self.ty(constant.ty)) {
            (&ConstantKind::Int(value), &Type::Int(bits @ 1..=64)) => {
                Some(value as u64 & u64::MAX >> (64 - bits))
            }
            (&ConstantKind::Int(value), _) => u64::try_from(value).ok(),
            (ConstantKind::WideInt(words), _) if words[1..] == [0] => Some(words[0]),
            _ => None,
        }
    }

    /// The members of a struct, array or vector constant, however it is stored: `zeroinitializer` and
    /// `c"..."` have them too. Any other constant has none.
    pub fn members_of(&mut self, aggregate: ConstId) -> Vec<ConstId> {
        let Constant { ty, kind } = self.constant(aggregate).clone();
        let count = self.member_count(ty).unwrap_or(0);
        let member = |index: u64| {
            let kind = match &kind {
                ConstantKind::Aggregate(members) => return members.get(index as usize).copied(),
                ConstantKind::Splat(lane) => return Some(*lane),
                ConstantKind::Bytes(bytes) => {
                    ConstantKind::Int((*bytes.get(index as usize)?).into())
                }
                ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => kind.clone(),
                _ => return None,
            };
            Some(self.intern_constant(self.member_type(ty, index)?, kind))
        };
        (0..count).map_while(member).collect()
    }

    /// The address of a global, as a constant.
    pub fn address_of(&mut self, global: GlobalId) -> ConstId {
        let ty = self.intern_type(Type::Pointer(self.global(global).address_space));
        self.intern_constant(ty, ConstantKind::Global(global))
    }

    /// Calls `visit` with each global that `root` mentions at any depth, in the order of the text.
    /// One that is mentioned several times may be visited several times.
    pub fn for_each_global_in(&self, root: ConstId, mut visit: impl FnMut(GlobalId)) {
        self.for_each_constant_in(root, |constant| {
            if let ConstantKind::Global(id) | ConstantKind::BlockAddress(id, _) = constant.kind {
                visit(id);
            }
        });
    }

    /// Visits `root` and all within it, parents first. Shared parts are entered once.
    pub(crate) fn for_each_constant_in(&self, root: ConstId, mut visit: impl FnMut(&Constant)) {
        let root = self.constant(root);
        visit(root);
        if root.operands().is_empty() {
            return;
        }
        let mut entered = FxHashSet::default();
        let mut pending: Vec<_> = root.operands().iter().rev().copied().collect();
        while let Some(id) = pending.pop() {
            let constant = self.constant(id);
            if constant.operands().is_empty() || entered.insert(id) {
                visit(constant);
                pending.extend(constant.operands().iter().rev());
            }
        }
    }
}
