//! Instruction records.

use super::{Abbreviation, EncodeError, Encoder, Encoding, NUMBER, Result, Value, Writer};
use crate::bitcode::codes::inst as code;
use crate::bitcode::flags::{self, encode_align, encode_signed};
use crate::layout::DefaultSpaces;
use crate::{
    Atomic, Body, CallKind, CallParts, Flags, Inst, InstId, Op, Operand, Symbol, Type, TypeId,
};

const BIT: Encoding = Encoding::Fixed(1);
const NIBBLE: Encoding = Encoding::Fixed(4);

pub(super) const ABBREVIATIONS: &[Abbreviation] = &[
    (code::LOAD, &[NUMBER, NUMBER, Encoding::Vbr(4), BIT]),
    (code::STORE, &[NUMBER, NUMBER, Encoding::Vbr(4), BIT]),
    (code::LOCATION, &[NUMBER, Encoding::Vbr(8), NUMBER, NUMBER, BIT]),
    (code::SAME_LOCATION, &[]),
    (code::GEP, &[Encoding::Fixed(3), NUMBER, Encoding::Array, NUMBER]),
    (code::CALL, &[NUMBER, Encoding::Fixed(18), NUMBER, Encoding::Array, NUMBER]),
    (code::BINARY, &[NUMBER, NUMBER, NIBBLE]),
    (code::BINARY, &[NUMBER, NUMBER, NIBBLE, Encoding::Vbr(4)]),
    (code::CAST, &[NUMBER, NUMBER, NIBBLE]),
    (code::CAST, &[NUMBER, NUMBER, NIBBLE, Encoding::Vbr(4)]),
    (code::COMPARE, &[NUMBER, NUMBER, Encoding::Fixed(6)]),
    (code::BR, &[NUMBER]),
    (code::BR, &[NUMBER, NUMBER, NUMBER]),
    (code::PHI, &[Encoding::Array, NUMBER]),
    (code::SELECT, &[NUMBER, NUMBER, NUMBER]),
    (code::ALLOCA, &[NUMBER, NUMBER, NUMBER, Encoding::Fixed(8)]),
    (code::RET, &[]),
    (code::RET, &[NUMBER]),
];

impl Encoder<'_> {
    fn is_floating(&self, body: &Body, value: Operand) -> bool {
        let scalar = self.module.scalar_type(self.module.type_of(body, value));
        matches!(self.module.ty(scalar), Type::Float(_))
    }

    /// Pushes a value by its distance. Tells if it comes later.
    #[inline(always)]
    fn untyped(&mut self, body: &Body, operand: Operand) -> Result<bool> {
        let number = self.number(body, operand)?;
        self.slots.push((self.code.next_value as u32).wrapping_sub(number as u32).into());
        Ok(number >= self.code.next_value)
    }

    /// One character for each operand, the last for all the rest: `v` is a value by its distance, `t`
    /// the same and its type if it comes later, `b` a block, `n` a value's number or an index itself.
    #[inline(always)]
    fn operands(&mut self, body: &Body, operands: &[Operand], pattern: &[u8]) -> Result<()> {
        for (index, &operand) in operands.iter().enumerate() {
            match (pattern[index.min(pattern.len() - 1)], operand) {
                (b'b', Operand::Block(block)) => self.slots.push(self.code.blocks[block.index()]),
                (b'n', Operand::Index(index)) => self.slots.push(index.into()),
                (b'n', _) => self.slots.push(self.number(body, operand)?),
                (b'b', _) | (b't', Operand::Node(_) | Operand::String(_) | Operand::Wrapper(_)) => {
                    return Err(EncodeError::in_bitcode(
                        "an instruction with this kind of operand",
                    ));
                }
                (form, _) => {
                    if self.untyped(body, operand)? && form == b't' {
                        self.push_type(self.module.type_of(body, operand));
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn scope_number(&mut self, scope: Symbol) -> u64 {
        match scope {
            Symbol::EMPTY => 1,
            _ if self.module.text(scope) == "singlethread" => 0,
            _ => self.sync_scopes.insert_full(scope).0 as u64 + 2,
        }
    }

    fn push_atomic(&mut self, Atomic { ordering, scope }: Atomic) {
        let scope = self.scope_number(scope);
        self.slots.extend([ordering.code(), scope]);
    }

    pub(super) fn instruction(&mut self, body: &Body, id: InstId, out: &mut Writer) -> Result<()> {
        let (inst, operands) = (&body[id], body.operands(id));
        let flags = if inst.flags.is_empty() {
            0
        } else {
            flags::encode(flags::bits_of(inst.op), inst.flags)
        };
        let (code, pattern, last): (_, &[u8], _) = match (inst.op, operands) {
            // `add` and `fadd` have one number, so a reader goes by the type.
            (Op::Binary(op), &[left, ..]) if op.is_float() != self.is_floating(body, left) => {
                return Err(EncodeError::in_bitcode(format_args!(
                    "`{}` on operands of the wrong type",
                    op.keyword()
                )));
            }
            (Op::Binary(op), _) => (code::BINARY, b"tv", Some(op.code())),
            (Op::Compare(predicate), _) => (code::COMPARE, b"tv", Some(predicate.code())),
            (Op::FNeg, _) => (code::UNARY, b"t", Some(0)),
            (Op::Freeze, _) => (code::FREEZE, b"t", None),
            (Op::ExtractElement, _) => (code::EXTRACT_ELEMENT, b"t", None),
            (Op::InsertElement, _) => (code::INSERT_ELEMENT, b"tvt", None),
            (Op::ShuffleVector, _) => (code::SHUFFLE, b"tvt", None),
            (Op::ExtractValue, _) => (code::EXTRACT_VALUE, b"tn", None),
            (Op::InsertValue, _) => (code::INSERT_VALUE, b"ttn", None),
            (Op::Ret, _) => (code::RET, b"t", None),
            (Op::Resume, _) => (code::RESUME, b"t", None),
            (Op::Unreachable, _) => (code::UNREACHABLE, b"t", None),
            (Op::Br, [_]) => (code::BR, b"b", None),
            (Op::CleanupRet, _) => (code::CLEANUP_RET, b"vb", None),
            (Op::CatchRet, _) => (code::CATCH_RET, b"vb", None),
            _ => {
                let code = match body.call(id) {
                    Some(call) => self.call(body, call, inst.flags, out)?,
                    None => self.irregular(body, inst, operands, flags)?,
                };
                self.emit(code, out);
                return Ok(());
            }
        };
        self.operands(body, operands, pattern)?;
        self.slots.extend(last.into_iter().chain((flags != 0).then_some(flags)));
        self.emit(code, out);
        Ok(())
    }

    /// The instructions whose record is not their operands in order.
    fn irregular(
        &mut self,
        body: &Body,
        inst: &Inst,
        operands: &[Operand],
        flags: u64,
    ) -> Result<u32> {
        let module = self.module;
        let code = match (inst.op, operands) {
            (Op::GetElementPtr(source), _) => {
                self.slots.push(flags);
                self.push_type(source);
                return self.operands(body, operands, b"t").map(|()| code::GEP);
            }
            (Op::Cast(op), _) => {
                self.operands(body, operands, b"t")?;
                self.push_type(inst.ty);
                self.slots.push(op.code());
                code::CAST
            }
            (Op::Br, &[condition, then, otherwise]) => {
                self.operands(body, &[then, otherwise, condition], b"bbv").map(|()| code::BR)?
            }
            (Op::Select, &[condition, then, otherwise]) => {
                self.operands(body, &[then, otherwise, condition], b"tvt").map(|()| code::SELECT)?
            }
            (Op::Phi, _) => {
                self.push_type(inst.ty);
                for pair in operands.chunks(2) {
                    self.slots.push(encode_signed(
                        self.code.next_value as i64 - self.number(body, pair[0])? as i64,
                    ));
                    self.operands(body, &pair[1..], b"b")?;
                }
                code::PHI
            }
            (Op::Switch, [value, _, cases @ ..]) => {
                self.push_type(module.type_of(body, *value));
                self.operands(body, &operands[..2], b"vb")?;
                cases
                    .chunks(2)
                    .try_for_each(|case| self.operands(body, case, b"nb"))
                    .map(|()| code::SWITCH)?
            }
            (Op::IndirectBr | Op::VaArg, [first, ..]) => {
                self.push_type(module.type_of(body, *first));
                self.operands(body, operands, b"vb")?;
                if inst.op == Op::IndirectBr {
                    return Ok(code::INDIRECT_BR);
                }
                self.push_type(inst.ty);
                code::VA_ARG
            }
            (Op::LandingPad, _) => {
                self.push_type(inst.ty);
                self.slots
                    .extend([inst.flags.contains(Flags::CLEANUP).into(), operands.len() as u64]);
                for &clause in operands {
                    self.slots.push(
                        matches!(module.ty(module.type_of(body, clause)), Type::Array { .. })
                            .into(),
                    );
                    self.operands(body, &[clause], b"t")?;
                }
                code::LANDING_PAD
            }
            (Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. }, [parent, rest @ ..]) => {
                let (code, pattern, uncounted) = match inst.op {
                    Op::CatchSwitch { unwinds } => (code::CATCH_SWITCH, b"b", usize::from(unwinds)),
                    Op::CatchPad => (code::CATCH_PAD, b"t", 0),
                    _ => (code::CLEANUP_PAD, b"t", 0),
                };
                self.untyped(body, *parent)?;
                self.slots.push(rest.len().saturating_sub(uncounted) as u64);
                self.operands(body, rest, pattern).map(|()| code)?
            }
            _ => self.memory_access(body, inst, operands)?,
        };
        self.slots.extend((flags != 0).then_some(flags));
        Ok(code)
    }

    fn memory_access(&mut self, body: &Body, inst: &Inst, operands: &[Operand]) -> Result<u32> {
        let volatile = u64::from(inst.flags.contains(Flags::VOLATILE));
        let (align, atomic, codes) = match (inst.op, operands) {
            (Op::Load(align, atomic), _) => {
                self.operands(body, operands, b"t")?;
                self.push_type(inst.ty);
                (align, atomic, [code::LOAD, code::ATOMIC_LOAD])
            }
            (Op::Store(align, atomic), &[value, pointer]) => {
                self.operands(body, &[pointer, value], b"t")?;
                (align, atomic, [code::STORE, code::ATOMIC_STORE])
            }
            (Op::Fence(atomic), _) => {
                self.push_atomic(atomic);
                return Ok(code::FENCE);
            }
            (Op::CmpXchg(align, atomic, failure), _) => {
                self.operands(body, operands, b"ttv")?;
                self.slots.push(volatile);
                self.push_atomic(atomic);
                self.slots.extend([
                    failure.code(),
                    inst.flags.contains(Flags::WEAK).into(),
                    encode_align(align),
                ]);
                return Ok(code::CMPXCHG);
            }
            (Op::AtomicRmw(op, align, atomic), _) => {
                self.operands(body, operands, b"t")?;
                let elementwise = if inst.flags.contains(Flags::ELEMENTWISE) {
                    code::RMW_IS_ELEMENTWISE
                } else {
                    0
                };
                self.slots.extend([op.code() | elementwise, volatile]);
                self.push_atomic(atomic);
                self.slots.push(encode_align(align));
                return Ok(code::ATOMIC_RMW);
            }
            (Op::Alloca(ty, align), _) => {
                let (count_type, count) = match operands.first() {
                    Some(&count) => (self.module.type_of(body, count), self.number(body, count)?),
                    None => (TypeId::I32, self.constant_number(Value::Int(TypeId::I32, 1))?),
                };
                [ty, count_type].into_iter().for_each(|ty| self.push_type(ty));
                let align = encode_align(align);
                self.slots.extend([
                    count,
                    align & 31
                        | align >> 5 << 8
                        | code::ALLOCA_HAS_TYPE
                        | flags::encode(flags::ALLOCA, inst.flags),
                ]);
                let default = *self
                    .code
                    .alloca_space
                    .get_or_insert_with(|| DefaultSpaces::of(self.module).alloca);
                if let &Type::Pointer(space) = self.module.ty(inst.ty) {
                    self.slots.extend((space != default).then_some(u64::from(space)));
                }
                return Ok(code::ALLOCA);
            }
            (op, _) => {
                return Err(EncodeError::in_bitcode(format_args!(
                    "a `{}` with these operands",
                    op.keyword()
                )));
            }
        };
        self.slots.extend([encode_align(align), volatile]);
        atomic.into_iter().for_each(|atomic| self.push_atomic(atomic));
        Ok(codes[usize::from(atomic.is_some())])
    }

    fn call(
        &mut self,
        body: &Body,
        call: CallParts<'_>,
        flags: Flags,
        out: &mut Writer,
    ) -> Result<u32> {
        let module = self.module;
        for bundle in call.bundles() {
            self.slots.push(self.bundle_tags.insert_full(bundle.tag).0 as u64);
            for &input in bundle.inputs {
                let is_metadata = module.type_of(body, input) == TypeId::METADATA;
                self.slots.extend(is_metadata.then_some(code::BUNDLED_METADATA));
                self.operands(body, &[input], if is_metadata { b"v" } else { b"t" })?;
            }
            self.emit(code::BUNDLE, out);
        }
        let ty = module.signature(call.signature).ty;
        let callee =
            call.callee.as_const().and_then(|constant| module.constant(constant).as_global());
        if let Some(callee) = callee.filter(|&id| {
            module
                .globals
                .get(id)
                .and_then(|global| global.function())
                .is_some_and(|function| function.implicit)
        }) && module.value_type(callee) != ty
        {
            let name = module.global_name(callee);
            return Err(EncodeError::in_bitcode(format_args!(
                "`@{name}`, which is not declared and is called with several types,"
            )));
        }
        let (attributes, convention) =
            (self.attribute_list(call.signature)?, self.convention(call.signature)?);
        self.slots.push(attributes);
        let code = match (call.kind, call.destinations) {
            (CallKind::Invoke, blocks) => {
                self.slots.push(convention | code::INVOKE_HAS_TYPE);
                self.operands(body, blocks, b"b").map(|()| code::INVOKE)?
            }
            (CallKind::CallBr, [default, others @ ..]) => {
                self.slots.push(convention << 1 | code::CALL_HAS_TYPE);
                self.operands(body, &[*default], b"b")?;
                self.slots.push(others.len() as u64);
                self.operands(body, others, b"b").map(|()| code::CALL_BR)?
            }
            _ => {
                let fast_math =
                    Some(flags::encode(flags::bits_of(Op::FNeg), flags)).filter(|&bits| bits != 0);
                let marks = code::CALL_HAS_TYPE
                    | fast_math.map_or(0, |_| code::CALL_HAS_FLAGS)
                    | flags::encode(flags::TAIL, flags);
                self.slots.extend([convention << 1 | marks].into_iter().chain(fast_math));
                code::CALL
            }
        };
        self.push_type(ty);
        self.operands(body, &[call.callee], b"t")?;
        let (fixed, extra) =
            call.args.split_at(module.function_type(ty).1.len().min(call.args.len()));
        for &argument in fixed {
            self.operands(
                body,
                &[argument],
                if argument.as_block().is_some() { b"b" } else { b"v" },
            )?;
        }
        self.operands(body, extra, b"t").map(|()| code)
    }
}
