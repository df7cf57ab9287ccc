//! Builds modules at random, mostly wrong ones. Whatever verifies must print and read back.

use fastrand::Rng;
use kerf_ir::{
    Align, Atomic, BinaryOp, BlockId, CallKind, CallingConv, CastOp, ConstExpr, ConstId,
    ConstantKind, Flags, Module, NewInst, Op, Operand, Ordering, Position, Predicate, RmwOp,
    Signature, Symbol, Type, TypeId,
};

const START: &str = "
    define void @f(i1 %c, i32 %n, i64 %w, float %x, ptr %p, <2 x i32> %v, { i32, i1 } %s, [2 x i8] %a) {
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

    /// Adds one instruction before the `ret`, or in its place.
    fn add_inst(&mut self, module: &mut Module) {
        let function = module.find_global("f").unwrap();
        let (op, constant) = (self.op(module), self.constant(module, 2));
        let mut editor = module.edit(function);
        let last = editor[BlockId::ENTRY].last().unwrap();
        let mut values: Vec<Operand> = editor.params().map(Operand::from).collect();
        values.extend(editor.insts().map(Operand::from));
        values.extend([constant.into(), constant.into(), Operand::Index(1), BlockId::ENTRY.into()]);
        let favourite = self.pick(&values);
        let operands: Vec<_> = (0..self.rng.u8(..4))
            .map(|_| if self.rng.bool() { favourite } else { self.pick(&values) })
            .collect();
        let results = [editor.type_of(favourite), self.ty(), TypeId::VOID];
        let inst = NewInst::new(op, self.pick(&results), operands).flags(self.flags());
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
    let mut types: Vec<_> = body.params().map(|it| body[it].ty).collect();
    types.extend([TypeId::VOID, TypeId::LABEL, TypeId::TOKEN, TypeId::METADATA, TypeId::DOUBLE]);
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..40 {
        let mut maker = Maker { rng: Rng::with_seed(seed), types: types.clone() };
        let mut module = start.clone();
        (0..3).for_each(|_| maker.add_type(&mut module));
        for _ in 0..200 {
            let mut candidate = module.clone();
            maker.add_inst(&mut candidate);
            if candidate.verify().is_ok() {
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
