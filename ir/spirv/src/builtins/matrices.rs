//! The instructions of `SPV_KHR_cooperative_matrix`.

use spirv::{MemoryAccess, Op};

use super::shapes;
use super::signature::Class::{I32, Int, Plain};
use super::signature::Slot::{Literal, Optional, Reads, Scalar, Unchecked, Void, Writes};
use super::signature::{Argument, Pointee, Signature, Slot};
use crate::Dialect;
use crate::binary::{Matrix, Shape, Ty, Value, Writer};
use crate::code::{Call, Code};
use crate::refusal::{Result, refuse};

/// The flags of a multiplication: which matrices are signed, and whether it saturates.
const ALL_FLAGS: u32 = spirv::CooperativeMatrixOperands::all().bits();

fn matrix(out: &Writer<'_>, ty: Ty) -> Option<Matrix> {
    if let Shape::Matrix(matrix) = out.shape(ty) { Some(matrix) } else { None }
}

impl Code<'_, '_> {
    /// `None` if the call has nothing to do with matrices.
    pub(super) fn matrix_arguments(
        &mut self,
        op: Op,
        result: Ty,
        call: Call<'_>,
    ) -> Result<Option<Vec<Argument>>> {
        const ACCESS: Slot = Literal(MemoryAccess::VOLATILE.bits());
        let gives_matrix = matrix(self.out(), result).is_some();
        let (result_slot, operands): (_, &[Slot]) = match op {
            Op::CooperativeMatrixLoadKHR => {
                (Unchecked, &[Reads(Pointee::Named), Scalar(I32), Scalar(Int), Optional, ACCESS])
            }
            Op::CooperativeMatrixStoreKHR => (
                Void,
                &[Writes(Pointee::Named), Unchecked, Scalar(I32), Scalar(Int), Optional, ACCESS],
            ),
            Op::CooperativeMatrixMulAddKHR => {
                (Unchecked, &[Unchecked, Unchecked, Unchecked, Optional, Literal(ALL_FLAGS)])
            }
            // Its operand is the matrix or its type, by a release that kerf cannot tell.
            Op::CooperativeMatrixLengthKHR
                if self.translator.options.dialect == Dialect::IntelLlvm =>
            {
                refuse!("for intel/llvm's drivers, the length of a cooperative matrix")
            }
            Op::CooperativeMatrixLengthKHR => (Scalar(I32), &[Unchecked]),
            _ if gives_matrix => (Unchecked, &[Unchecked, Optional, Unchecked]),
            _ => return Ok(None),
        };
        let signature = Signature { class: Plain, result: result_slot, operands };
        let mut arguments = self.fit(signature, result, call)?;
        let types =
            Vec::from_iter(arguments.iter().filter_map(|argument| Some(argument.value()?.ty)));
        let has_layout = |position: usize| self.known_number(call.args[position]).is_some();

        let out = &self.translator.out;
        let fits = match op {
            Op::CooperativeMatrixLoadKHR => gives_matrix && has_layout(1),
            Op::CooperativeMatrixStoreKHR => matrix(out, types[1]).is_some() && has_layout(2),
            Op::CooperativeMatrixLengthKHR => {
                // Its operand is the type itself.
                arguments[0] = Argument::Value(Value { id: types[0].id, ty: types[0] });
                matrix(out, types[0]).is_some()
            }
            _ => fits_computation(out, op, result, &types).unwrap_or(false),
        };
        if fits { Ok(Some(arguments)) } else { Err(call.misfit()) }
    }

    /// The address of one of the elements that a work-item holds.
    pub(super) fn matrix_element(&mut self, call: Call<'_>) -> Result<Value> {
        let signature =
            Signature { class: Plain, result: Unchecked, operands: &[Unchecked, Scalar(Int)] };
        let declared = self.translator.ty(call.result)?;
        let arguments = self.fit(signature, declared, call)?;
        let out = self.out();
        let base = arguments[0].value().and_then(|base| out.pointer_parts(base.ty));
        let element = base.and_then(|(class, pointee)| {
            let is_same_class = out.pointer_parts(declared)?.0 == class;
            Some((class, matrix(out, pointee)?.element)).filter(|_| is_same_class)
        });
        let (class, element) = element.ok_or_else(|| call.misfit())?;
        let ty = out.pointer(class, element);
        Ok(out.op(Op::AccessChain, ty, arguments))
    }
}

/// For an instruction that makes a matrix from others, or from a scalar.
fn fits_computation(out: &Writer<'_>, op: Op, result: Ty, operands: &[Ty]) -> Option<bool> {
    use Op::*;
    let made = matrix(out, result)?;
    Some(match (op, operands) {
        (CompositeConstruct, &[scalar]) => scalar == made.element,
        (MatrixTimesScalar, &[whole, scalar]) => whole == result && scalar == made.element,
        (CooperativeMatrixMulAddKHR, &[a, b, c]) => {
            let (a, b, c) = (matrix(out, a)?, matrix(out, b)?, matrix(out, c)?);
            [a.usage, b.usage, c.usage] == [0, 1, 2]
                && [a.scope, b.scope] == [c.scope; 2]
                && (a.rows, a.columns, b.columns) == (c.rows, b.rows, c.columns)
                && made == Matrix { element: made.element, ..c }
        }
        (FNegate | SNegate | FAdd | FSub | FMul | FDiv | IAdd | ISub | IMul | SDiv | UDiv, _) => {
            let signature = shapes::signature_of(op)?;
            signature.class.holds(out, made.element)
                && operands.len() == signature.operands.len()
                && operands.iter().all(|&operand| operand == result)
        }
        (
            ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert,
            &[from],
        ) => {
            let (signature, from) = (shapes::signature_of(op)?, matrix(out, from)?);
            let [Slot::Lanes(source_class)] = *signature.operands else { return None };
            signature.class.holds(out, made.element)
                && source_class.holds(out, from.element)
                && from.element != made.element
                && made == Matrix { element: made.element, ..from }
        }
        _ => false,
    })
}
