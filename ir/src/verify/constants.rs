//! Whether a constant's value fits its type.

use super::instructions::check_flags;
use super::{Breach, Verdict, Verifier, require};
use crate::{ConstId, Constant, ConstantKind, Op, Operand, Type, TypeId};

impl Verifier<'_> {
    /// A constant that is used as a value, and all within it.
    pub fn check_constant(&self, root: ConstId) -> Verdict {
        if self.passed_constants.has(root.index()) { Ok(()) } else { self.check_new_constant(root) }
    }

    /// Parts come first, so a constant that has passed needs no second look inside.
    fn check_new_constant(&self, root: ConstId) -> Verdict {
        let mut pending = vec![(root, false)];
        while let Some((id, has_parts)) = pending.pop() {
            let constant = self.module.constant(id);
            if has_parts || constant.operands().is_empty() {
                self.passed_constants.once(id.index(), || self.check_one_constant(constant))?;
            } else if !self.passed_constants.has(id.index()) {
                pending.push((id, true));
                pending.extend(constant.operands().iter().rev().map(|&operand| (operand, false)));
            }
        }
        Ok(())
    }

    fn check_one_constant(&self, constant: &Constant) -> Verdict {
        const MISSING: &str = "a global is mentioned that is not in the module";
        let (module, ty, shape) =
            (self.module, constant.ty, self.module.resolved_type(constant.ty));
        let needs = |holds: bool, rule: &str, expected: &str| match holds {
            true => Ok(()),
            false => Err(self.unexpected(rule, expected, ty)),
        };
        self.types.check(ty)?;
        match &constant.kind {
            ConstantKind::Global(id) => {
                let global = module.globals.get(*id).ok_or_else(|| Breach::new(MISSING))?;
                if *shape != Type::Pointer(global.address_space) {
                    let expected = format!("a pointer into address space {}", global.address_space);
                    return needs(
                        false,
                        "an address is not in its global's address space",
                        &expected,
                    );
                }
                require(!self.intrinsics.contains_key(id), "an intrinsic can only be called")
            }
            ConstantKind::BlockAddress(id, block) => {
                let body = module.globals.get(*id).ok_or_else(|| Breach::new(MISSING))?.body();
                let exists = body
                    .and_then(|body| body.blocks.get(block.index()))
                    .is_some_and(|block| block.last().is_some())
                    && block.index() > 0;
                require(exists, "a block address must name a block other than the entry")?;
                needs(self.types.is_pointer(ty), "a block address has the wrong type", "a pointer")
            }
            ConstantKind::Aggregate(members) if module.are_members_of(ty, members) => Ok(()),
            ConstantKind::Aggregate(members) => {
                let types: Vec<_> =
                    members.iter().map(|&member| module.constant(member).ty).collect();
                Err(Breach::new(format!(
                    "the members of a constant do not fit its type: expected those of `{}`, found `({})`",
                    module.type_to_string(ty),
                    self.type_list(&types)
                )))
            }
            ConstantKind::Bytes(bytes) => match *shape {
                Type::Array { len, element }
                    if len == bytes.len() as u64
                        && matches!(module.ty(element), Type::Int(8) | Type::Byte(8)) =>
                {
                    Ok(())
                }
                _ => needs(
                    false,
                    "bytes do not fit their type",
                    &format!("`[{} x i8]`", bytes.len()),
                ),
            },
            ConstantKind::Splat(lane) => {
                needs(module.is_vector(ty), "a `splat` has the wrong type", "a vector")?;
                let rule = "a `splat` does not fit its vector";
                self.expect(rule, module.scalar_type(ty), module.constant(*lane).ty)
            }
            ConstantKind::Expr(expr) => {
                use Op::*;
                let is_constant = !matches!(expr.op, Freeze | ExtractValue | InsertValue);
                require(is_constant, "this operation cannot be a constant expression")?;
                check_flags(expr.op, expr.flags)?;
                expr.op.named_type().map_or(Ok(()), |ty| self.types.check(ty))?;
                let operands: Vec<_> =
                    expr.operands.iter().map(|&operand| Operand::Const(operand)).collect();
                let types: Vec<_> =
                    expr.operands.iter().map(|&operand| module.constant(operand).ty).collect();
                self.check_value(expr.op, ty, &operands, &types)
            }
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => needs(
                matches!(shape, Type::Int(_) | Type::Byte(_)),
                "an integer constant must have an integer type",
                "an integer",
            ),
            &ConstantKind::Float([low, high]) => {
                let used = 128 - (u128::from(high) << 64 | u128::from(low)).leading_zeros();
                match shape {
                    Type::Float(kind) if used <= kind.bits() => Ok(()),
                    _ => needs(
                        false,
                        "the bits of a floating-point constant do not fit its type",
                        &format!("a floating-point type of at least {used} bits"),
                    ),
                }
            }
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => needs(
                self.types.is_storable(ty) || ty == TypeId::TOKEN,
                "no constant has this type",
                "the type of a value",
            ),
            ConstantKind::DsoLocalEquivalent(address) | ConstantKind::NoCfi(address) => {
                let address = module.constant(*address);
                require(
                    address.as_global().is_some(),
                    "`dso_local_equivalent` and `no_cfi` take a global",
                )?;
                self.expect("an address must keep its type", address.ty, ty)
            }
            ConstantKind::PtrAuth(operands) => {
                let types: Vec<_> =
                    operands.iter().map(|&operand| module.constant(operand).ty).collect();
                let fits = matches!(types[..], [pointer, TypeId::I32, ..] if pointer == ty);
                require(
                    fits && self.types.is_pointer(ty),
                    "`ptrauth` takes a pointer and an `i32` key",
                )
            }
            ConstantKind::InlineAsm(_) => Err(Breach::new("inline assembly can only be called")),
        }
    }
}
