//! Taking vectors and aggregates apart, and putting them together.

use kerf_ir::{ConstId, ConstantKind, Op as IrOp, Operand, TypeId};
use spirv::Op;

use super::Code;
use crate::binary::Value;
use crate::refusal::{Result, refuse};

const POISON_LANE: u32 = u32::MAX;

impl Code<'_, '_> {
    pub(super) fn composite_operation(
        &mut self,
        op: IrOp,
        ty: TypeId,
        operands: &[Operand],
    ) -> Result<Value> {
        let ty = self.translator.ty(ty)?;
        let whole = self.value(operands[0])?;
        let lanes = self.out().lanes(whole.ty);
        let path = |indices: &[Operand]| {
            let index = |index: &Operand| {
                if let Operand::Index(index) = index { Some(*index) } else { None }
            };
            Vec::from_iter(indices.iter().filter_map(index))
        };
        Ok(match (op, &operands[1..]) {
            (IrOp::ExtractValue, indices) => {
                self.out().op(Op::CompositeExtract, ty, (whole, path(indices)))
            }
            (IrOp::InsertValue, [member, indices @ ..]) => {
                let member = self.plain_value(*member)?;
                self.out().op(Op::CompositeInsert, ty, (member, whole, path(indices)))
            }
            (IrOp::ExtractElement | IrOp::InsertElement, &[.., index])
                if self.known_number(index).is_some_and(|index| index >= lanes.into()) =>
            {
                self.out().undef(ty)
            }
            (IrOp::ExtractElement, &[index]) => match self.known_number(index) {
                Some(index) => self.out().lane(whole, index as u32),
                None => {
                    let index = self.index(index, 1)?;
                    self.out().op(Op::VectorExtractDynamic, ty, [whole, index])
                }
            },
            (IrOp::InsertElement, &[element, index]) => {
                let element = self.value(element)?;
                match self.known_number(index) {
                    Some(index) => {
                        self.out().op(Op::CompositeInsert, ty, (element, whole, index as u32))
                    }
                    None => {
                        let index = self.index(index, 1)?;
                        self.out().op(Op::VectorInsertDynamic, ty, [whole, element, index])
                    }
                }
            }
            (IrOp::ShuffleVector, &[second, Operand::Const(mask)]) => {
                let (second, count) = (self.value(second)?, self.out().lanes(ty));
                let mask = Vec::from_iter((0..count).map(|lane| self.mask_lane(mask, lane)));
                self.out().op(Op::VectorShuffle, ty, (whole, second, mask))
            }
            _ => refuse!("this form of {}", op.keyword()),
        })
    }

    /// An integer that serves as an index, where an `i1` that is true counts as `if_true`.
    pub(super) fn index(&mut self, operand: Operand, if_true: u64) -> Result<Value> {
        let index = self.value(operand)?;
        let out = self.out();
        if !out.is_bool(index.ty) {
            return Ok(index);
        }
        let ty = out.int(32);
        Ok(out.select_number(index, ty, if_true))
    }

    fn mask_lane(&self, mask: ConstId, lane: u32) -> u32 {
        let chosen = match &self.module.constant(mask).kind {
            ConstantKind::Zero => Some(0),
            ConstantKind::Splat(all) => self.module.unsigned(*all),
            ConstantKind::Aggregate(lanes) => self.module.unsigned(lanes[lane as usize]),
            _ => None,
        };
        chosen.map_or(POISON_LANE, |chosen| chosen as u32)
    }
}
