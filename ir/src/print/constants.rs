//! Constants.

use num_bigint::BigInt;

use super::template::Printer;
use crate::model::float;
use crate::model::strings::escape;
use crate::{
    ConstExpr, ConstId, ConstantKind, Flags, FloatKind, InRange, InlineAsm, Op, Type, TypeId,
};

impl Printer<'_> {
    pub fn typed_constant(&mut self, id: ConstId) {
        self.ty(self.module.constant(id).ty);
        self.put(" ");
        self.constant(id);
    }

    fn enclosed(&mut self, open: &str, members: &[ConstId], close: &str) {
        self.put(open);
        self.list(members, |printer, &member| printer.typed_constant(member));
        self.put(close);
    }

    pub fn constant(&mut self, id: ConstId) {
        let constant = self.module.constant(id);
        match &constant.kind {
            ConstantKind::Int(value) if constant.ty == TypeId::I1 => {
                self.put(if *value == 0 { "false" } else { "true" })
            }
            ConstantKind::Int(value) => self.number(*value),
            ConstantKind::WideInt(words) => self.wide_integer(words),
            ConstantKind::Float(bits) => match self.module.ty(constant.ty) {
                Type::Float(kind) => self.float(*kind, *bits),
                _ => self.dangling(),
            },
            ConstantKind::Zero => self.put(match self.module.ty(constant.ty) {
                Type::Pointer(_) => "null",
                Type::Token => "none",
                _ => "zeroinitializer",
            }),
            ConstantKind::Undef => self.put("undef"),
            ConstantKind::Poison => self.put("poison"),
            ConstantKind::Aggregate(members) => match self.module.resolved_type(constant.ty) {
                Type::Struct { packed, .. } => {
                    self.braced(members, *packed, |printer, &member| printer.typed_constant(member))
                }
                Type::Vector { .. } => self.enclosed("<", members, ">"),
                _ => self.enclosed("[", members, "]"),
            },
            ConstantKind::Bytes(bytes) => {
                self.put("c\"");
                self.put(&escape(bytes));
                self.put("\"");
            }
            ConstantKind::Splat(lane) => self.enclosed("splat (", &[*lane], ")"),
            ConstantKind::Global(global) => self.global_name(*global),
            ConstantKind::BlockAddress(function, block) => {
                self.put("blockaddress(");
                self.global_name(*function);
                self.put(", ");
                self.foreign_block(*function, *block);
                self.put(")");
            }
            ConstantKind::DsoLocalEquivalent(address) => {
                self.put("dso_local_equivalent ");
                self.constant(*address);
            }
            ConstantKind::NoCfi(address) => {
                self.put("no_cfi ");
                self.constant(*address);
            }
            ConstantKind::PtrAuth(operands) => self.enclosed("ptrauth (", operands, ")"),
            ConstantKind::Expr(expr) => self.expression(expr, constant.ty),
            ConstantKind::InlineAsm(assembly) => self.assembly(assembly),
        }
    }

    pub fn wide_integer(&mut self, words: &[u64]) {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.put(&BigInt::from_signed_bytes_le(&bytes).to_string());
    }

    /// Finding the digits is slow, and code uses the same few numbers again and again.
    fn float(&mut self, kind: FloatKind, bits: [u64; 2]) {
        let literal = || float::literal(bits, kind, self.module.float_syntax);
        let text = self.floats.entry((kind, bits)).or_insert_with(literal);
        self.out.text.extend_from_slice(text.as_bytes());
    }

    /// A space and a word for each flag.
    pub fn flags(&mut self, mut flags: Flags) {
        if flags.contains(Flags::FAST) {
            self.put(" fast");
            flags -= Flags::FAST;
        }
        let mut bits = flags.bits();
        while let Some((_, word)) = Flags::WORDS.get(bits.trailing_zeros() as usize) {
            self.put(" ");
            self.put(word);
            bits &= bits - 1;
        }
    }

    fn expression(&mut self, expr: &ConstExpr, ty: TypeId) {
        self.put(expr.op.keyword());
        self.flags(expr.flags);
        if let Op::Compare(predicate) = expr.op {
            self.put(" ");
            self.put(predicate.keyword());
        }
        if let Some(InRange::Offsets(start, end)) = expr.in_range {
            self.put(&format!(" inrange({start}, {end})"));
        }
        self.put(" (");
        if let Op::GetElementPtr(source) = expr.op {
            self.ty(source);
            self.put(", ");
        }
        self.list(expr.operands.iter().zip(0..), |printer, (&operand, position)| {
            printer.word_if(expr.in_range == Some(InRange::Operand(position)), "inrange");
            printer.typed_constant(operand);
        });
        if let Op::Cast(_) = expr.op {
            self.put(" to ");
            self.ty(ty);
        }
        self.put(")");
    }

    fn assembly(&mut self, assembly: &InlineAsm) {
        self.word("asm");
        self.word_if(assembly.side_effect, "sideeffect");
        self.word_if(assembly.align_stack, "alignstack");
        self.word_if(assembly.intel_dialect, "inteldialect");
        self.word_if(assembly.unwind, "unwind");
        self.list([assembly.code, assembly.constraints], Self::string);
    }
}
