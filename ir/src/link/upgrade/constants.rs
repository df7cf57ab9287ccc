//! Constant expressions and types that newer versions of LLVM no longer have.

use rustc_hash::FxHashMap;

use crate::edit::rewrite::Rewriter;
use crate::{
    BinaryOp, CastOp, ConstId, ConstantKind, Editor, InRange, InstId, Module, NewInst, Op, Operand,
    Position, Type, TypeId,
};

pub(super) fn upgrade(module: &mut Module, version: u32) {
    let is_gone = |constant: &crate::Constant| matches!(&constant.kind, ConstantKind::Expr(constant) if is_removed(constant.op, version));
    if module.constants.iter().any(is_gone) {
        for function in Vec::from_iter(module.bodies().map(|entry| entry.0)) {
            expand_expressions(&mut module.edit(function), version);
        }
    }
    let has_old_range = |constant: &crate::Constant| matches!(&constant.kind, ConstantKind::Expr(constant) if matches!(constant.in_range, Some(InRange::Operand(_))));
    if version >= 19 && module.constants.iter().any(has_old_range) {
        Rewriter::new(module, without_old_range).whole_module();
    }
    if let Some(mmx) = module.types.table.find(&Type::X86Mmx).filter(|_| version >= 20) {
        let vector =
            module.intern_type(Type::Vector { len: 1, scalable: false, element: TypeId::I64 });
        let mut rewriter = Rewriter::new(module, |_: &mut Module, _| None);
        rewriter.types.insert(TypeId::new(mmx), vector);
        rewriter.whole_module();
    }
}

/// Whether LLVM `version` no longer has this operation as a constant expression.
fn is_removed(op: Op, version: u32) -> bool {
    use BinaryOp::*;
    use CastOp::*;
    let first_without = match op {
        Op::FNeg => 16,
        Op::Select => 17,
        Op::Binary(And | Or | LShr | AShr) => 18,
        Op::Cast(ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp) => 18,
        Op::Compare(_) | Op::Binary(Shl) => 19,
        Op::Binary(Mul) => 21,
        _ => return false,
    };
    version >= first_without
}

fn expand_expressions(editor: &mut Editor<'_>, version: u32) {
    // A phi needs one value for all edges from a block.
    let mut incoming = FxHashMap::default();
    for inst in Vec::from_iter(editor.insts()) {
        for (index, operand) in editor.operands(inst).to_vec().into_iter().enumerate() {
            let Operand::Const(constant) = operand else { continue };
            let from = editor.operands(inst).get(index + 1).and_then(|operand| operand.as_block());
            let value = match from
                .filter(|_| editor[inst].op == Op::Phi)
                .and_then(|block| editor[block].last())
            {
                Some(end) => *incoming
                    .entry((end, constant))
                    .or_insert_with(|| expand(editor, constant, end, version)),
                None => expand(editor, constant, inst, version),
            };
            editor.set_operand(inst, index, value);
        }
    }
}

/// Computes a constant by instructions, as far as it has to be.
fn expand(editor: &mut Editor<'_>, id: ConstId, before: InstId, version: u32) -> Operand {
    let mut has_removed = false;
    editor.module().for_each_constant_in(id, |part| {
        has_removed |=
            matches!(&part.kind, ConstantKind::Expr(part) if is_removed(part.op, version));
    });
    if !has_removed {
        return id.into();
    }
    let constant = editor.module().constant(id).clone();
    let parts: Vec<_> = constant
        .operands()
        .iter()
        .map(|&operand| expand(editor, operand, before, version))
        .collect();
    let (ty, mut cursor) = (constant.ty, editor.at(Position::Before(before)));
    if let ConstantKind::Expr(expr) = constant.kind {
        return cursor.insert(NewInst::new(expr.op, ty, parts).flags(expr.flags)).into();
    }
    let module = cursor.editor().module_mut();
    let (is_vector, count) = (module.is_vector(ty), module.member_count(ty).unwrap_or(0) as u32);
    let empty = module.intern_constant(ty, ConstantKind::Poison).into();
    (0..count).zip(parts.into_iter().cycle()).fold(empty, |whole, (index, part)| {
        let (op, index) = match is_vector {
            true => (Op::InsertElement, cursor.int(TypeId::I32, index.into())),
            false => (Op::InsertValue, Operand::Index(index)),
        };
        cursor.insert(NewInst::new(op, ty, [whole, part, index])).into()
    })
}

/// The old `inrange` is only a promise, and LLVM drops it too.
fn without_old_range(module: &mut Module, id: ConstId) -> Option<ConstId> {
    let crate::Constant { ty, kind: ConstantKind::Expr(mut expr) } = module.constant(id).clone()
    else {
        return None;
    };
    expr.in_range.take_if(|range| matches!(range, InRange::Operand(_)))?;
    Some(module.intern_constant(ty, ConstantKind::Expr(expr)))
}
