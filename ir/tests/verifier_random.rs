//! Builds modules at random, mostly wrong ones. Whatever verifies must print and read back.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use kerf_ir::{
    Align, Atomic, BinaryOp, BlockId, CallKind, CallingConv, CastOp, ConstExpr, ConstId,
    ConstantKind, Flags, Module, NewInst, Op, Operand, Ordering, Position, Predicate, RmwOp,
    Signature, Symbol, Type, TypeId,
};

const START: &str = "
    define void @f(i1 %c, i32 %n, i64 %w, float %x, ptr %p, <2 x i32> %v, { i32, i1 } %s, [2 x i8] %a) {
      %sum = add i32 %n, %n
      %product = fmul float %x, %x
      %less = icmp ult <2 x i32> %v, %v
      %wide = zext i32 %n to i64
      %same = bitcast <2 x i32> %v to i64
      %either = select i1 %c, [2 x i8] %a, [2 x i8] %a
      %frozen = freeze { i32, i1 } %s
      %lane = extractelement <2 x i32> %v, i32 %n
      %mixed = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 3, i32 0>
      %member = extractvalue { i32, i1 } %s, 1
      %whole = insertvalue { i32, i1 } %s, i1 %c, 1
      %slot = alloca i32, i64 %w, align 4
      %field = getelementptr { i32, i1 }, ptr %p, i64 %w, i32 1
      %loaded = load i32, ptr %p, align 4
      store i32 %n, ptr %p, align 4
      %swapped = cmpxchg ptr %p, i32 %n, i32 %n seq_cst monotonic, align 4
      %old = atomicrmw add ptr %p, i32 %n monotonic, align 4
      %called = call i32 (i32, ...) %p(i32 %n, float %x)
      ret void
    }";

struct Maker {
    rng: Rng,
    types: Vec<TypeId>,
}

impl Maker {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn ty(&mut self) -> TypeId {
        self.types[self.rng.usize(..self.types.len())]
    }

    fn add_type(&mut self, module: &mut Module) {
        let (element, len) = (self.ty(), self.rng.u32(..3));
        let ty = match self.rng.u8(..4) {
            0 => Type::Array { len: len.into(), element },
            1 => Type::Vector { len, scalable: false, element },
            2 => Type::Struct { fields: [element, self.ty()].into(), packed: self.rng.bool() },
            _ => Type::Int(len * 50),
        };
        self.types.push(module.intern_type(ty));
    }

    fn flags(&mut self) -> Flags {
        if self.rng.u8(..4) == 0 {
            Flags::from_bits_truncate(1 << self.rng.u8(..23))
        } else {
            Flags::empty()
        }
    }

    fn constant(&mut self, module: &mut Module, depth: u8) -> ConstId {
        let ty = self.ty();
        let kind = match self.rng.u8(..if depth == 0 { 6 } else { 9 }) {
            0 => ConstantKind::Int(self.rng.i64(-2..3)),
            1 => ConstantKind::Float([self.pick(&[1.5f32.to_bits().into(), 1.5f64.to_bits()]), 0]),
            2 => ConstantKind::Zero,
            3 => ConstantKind::Undef,
            4 => ConstantKind::Poison,
            5 => ConstantKind::Bytes(vec![7; self.rng.usize(1..4)].into()),
            6 => ConstantKind::Splat(self.constant(module, depth - 1)),
            7 => ConstantKind::Aggregate([(); 2].map(|()| self.constant(module, depth - 1)).into()),
            _ => ConstantKind::Expr(Box::new(ConstExpr {
                op: self.op(module),
                flags: self.flags(),
                operands: (0..self.rng.u8(1..3))
                    .map(|_| self.constant(module, depth - 1))
                    .collect(),
                in_range: None,
            })),
        };
        module.intern_constant(ty, kind)
    }

    fn op(&mut self, module: &mut Module) -> Op {
        use {BinaryOp::*, CastOp::*, Ordering::*};
        let align = Align::new(4);
        let ordering = self.pick(&[Unordered, Monotonic, Acquire, Release, SeqCst]);
        let atomic = Atomic { ordering, scope: Symbol::EMPTY };
        let params = (0..self.rng.u8(..2)).map(|_| self.ty()).collect();
        let callee = module.intern_type(Type::Function {
            result: self.ty(),
            params,
            variadic: self.rng.bool(),
        });
        let ops = [
            Op::Binary(self.pick(&[Add, Shl, SDiv, Or, FAdd, FRem])),
            Op::Cast(self.pick(&[Trunc, ZExt, FpExt, FpToSi, SiToFp, PtrToInt, IntToPtr, BitCast])),
            Op::Compare(self.pick(&[Predicate::Eq, Predicate::FOlt])),
            Op::Call(
                CallKind::Call,
                module.intern_signature(Signature::new(callee, CallingConv::C)),
            ),
            Op::Alloca(self.ty(), align),
            Op::GetElementPtr(self.ty()),
            Op::Load(align, self.rng.bool().then_some(atomic)),
            Op::Store(align, self.rng.bool().then_some(atomic)),
            Op::CmpXchg(align, atomic, Monotonic),
            Op::AtomicRmw(self.pick(&[RmwOp::Xchg, RmwOp::Add, RmwOp::FAdd]), align, atomic),
            Op::Fence(atomic),
            self.pick(&[Op::FNeg, Op::Freeze, Op::Select, Op::VaArg]),
            self.pick(&[Op::ExtractElement, Op::InsertElement, Op::ShuffleVector]),
            self.pick(&[Op::ExtractValue, Op::InsertValue]),
            self.pick(&[Op::Ret, Op::Br, Op::Switch, Op::Phi, Op::CleanupRet, Op::AsMetadata]),
        ];
        self.pick(&ops)
    }

    /// Copies an instruction with some of its parts changed, so that many copies are nearly right.
    /// The copy goes before the `ret`, or in its place.
    fn add_inst(&mut self, module: &mut Module) {
        let function = module.find_global("f").unwrap();
        let (other_op, constant) = (self.op(module), self.constant(module, 2));
        let mut editor = module.edit(function);
        let insts: Vec<_> = editor.insts().collect();
        let (model, last) = (self.pick(&insts), insts[insts.len() - 1]);
        let params = editor.params().map(Operand::from).collect::<Vec<_>>();
        let (mut op, mut ty) = (editor[model].op, editor[model].ty);
        let mut operands = editor.operands(model).to_vec();
        for _ in 0..self.rng.u8(1..3) {
            let odd = self.pick(&[Operand::Index(1), BlockId::ENTRY.into()]);
            let values = [
                constant.into(),
                constant.into(),
                self.pick(&params),
                self.pick(&insts).into(),
                odd,
            ];
            let (value, at) = (self.pick(&values), self.rng.usize(..operands.len().max(1)));
            match (self.rng.u8(..7), operands.get(at).copied()) {
                (0, _) => op = other_op,
                (1, _) => ty = self.ty(),
                (2, _) | (_, None) => operands.push(value),
                (3, _) => _ = operands.pop(),
                (4, _) => operands[at] = value,
                (_, Some(old)) => {
                    ty = if ty == editor.type_of(old) { editor.type_of(value) } else { ty };
                    operands
                        .iter_mut()
                        .filter(|operand| **operand == old)
                        .for_each(|operand| *operand = value);
                }
            }
        }
        let inst = NewInst::new(op, ty, operands).flags(self.flags());
        editor.insert(Position::Before(last), inst);
        if op.is_terminator() {
            editor.erase(last);
        }
    }
}

#[test]
fn whatever_verifies_reads_back() {
    let start = Module::parse(START).unwrap();
    let body = start.bodies().next().unwrap().1;
    let mut types: Vec<_> = body.params().map(|param| body[param].ty).collect();
    types.extend([TypeId::VOID, TypeId::LABEL, TypeId::TOKEN, TypeId::METADATA, TypeId::DOUBLE]);
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..30 {
        let mut maker = Maker { rng: Rng::with_seed(seed), types: types.clone() };
        let mut module = start.clone();
        (0..3).for_each(|_| maker.add_type(&mut module));
        for _ in 0..100 {
            let mut candidate = module.clone();
            // Some mistakes panic as they are made.
            let is_built =
                catch_unwind(AssertUnwindSafe(|| maker.add_inst(&mut candidate))).is_ok();
            if is_built && candidate.verify().is_ok() {
                (module, accepted) = (candidate, accepted + 1);
            } else {
                refused += 1;
            }
        }
        let text = module.to_string();
        let bitcode = module.to_bitcode().unwrap_or_else(|error| panic!("{error}\n{text}"));
        for bytes in [text.as_bytes(), &bitcode] {
            let read = Module::read(bytes).unwrap_or_else(|error| panic!("{error}\n{text}"));
            read.verify().unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert_eq!(read.to_string(), text, "seed {seed}");
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
}
