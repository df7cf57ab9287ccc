//! The decorations that metadata spells out.

use kerf_ir::{Align, BinaryOp, CastOp, Metadata, NodeId, Op};
use rspirv::dr::Operand;
use spirv::{Decoration, StorageClass};

use super::{Translator, metadata};
use crate::Version;
use crate::binary::{Text, Value, unpublished};
use crate::refusal::{Result, refuse};

/// What is decorated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Variable,
    Function,
    Parameter,
    Instruction(Op),
}

impl Translator<'_> {
    pub fn align(&mut self, pointer: Value, align: Option<Align>) -> Result {
        if let Some(align) = align {
            self.out.decorate(pointer.id, (Decoration::Alignment, Self::alignment(align)?));
        }
        Ok(())
    }

    pub fn alignment(align: Align) -> Result<u32> {
        u32::try_from(align.bytes()).or_else(|_| refuse!("an alignment of {}", align.bytes()))
    }

    /// Applies a list such as `!{!{i32 44, i32 16}}`, which is `Alignment 16`.
    pub fn decorate_from(&mut self, list: NodeId, target: Value, subject: Subject) -> Result {
        for entry in self.module.node(list).values() {
            let Some(entry) = entry.as_node() else { refuse!("this form of a decoration") };
            let values = Vec::from_iter(self.module.node(entry).values());
            self.decorate_with(&values, target, subject)?;
        }
        Ok(())
    }

    /// `values` are the number of a decoration, its numbers, and last any string.
    pub fn decorate_with(
        &mut self,
        values: &[Metadata],
        target: Value,
        subject: Subject,
    ) -> Result {
        let module = self.module;
        let text = values.last().and_then(|&last| metadata::string(module, last));
        let numbers = values[..values.len() - usize::from(text.is_some())].iter();
        let numbers: Option<Vec<_>> = numbers.map(|&value| metadata::word(module, value)).collect();
        let Some([number, literals @ ..]) = numbers.as_deref() else {
            refuse!("this form of a decoration");
        };
        let text = text.as_deref().map(Text::new).transpose()?;

        let class = self.out.pointer_parts(target.ty).map(|parts| parts.0);
        let is_device_global =
            subject == Subject::Variable && class == Some(StorageClass::CrossWorkgroup);
        match (Decoration::from_u32(*number), *number, literals, text) {
            (Some(Decoration::UserSemantic), _, [], Some(text)) => {
                self.out.annotate(target.id, text);
                return Ok(());
            }
            (None, unpublished::HOST_ACCESS, [..=3], Some(_))
            | (None, unpublished::INIT_MODE | unpublished::IMPLEMENT_IN_CSR, [..=1], None)
                if is_device_global =>
            {
                self.out.needs.global_variable_decorations();
            }
            (Some(known @ Decoration::HostAccessINTEL), _, [..=3], Some(_)) if is_device_global => {
                self.require_decoration(known);
            }
            (Some(known), _, _, None) if fits(known, literals, subject, class.is_some()) => {
                self.require_decoration(known);
            }
            (Some(known), ..) => refuse!("this use of the decoration {number}, {known:?},"),
            (None, ..) => refuse!("this use of the decoration {number}"),
        }
        self.out.redecorate(target.id, (number, literals, text));
        Ok(())
    }

    fn require_decoration(&mut self, decoration: Decoration) {
        let needs = &mut self.out.needs;
        match decoration {
            Decoration::MaxByteOffset => needs.version(Version::V1_1, "MaxByteOffset"),
            Decoration::NoSignedWrap | Decoration::NoUnsignedWrap => {
                needs.version(Version::V1_4, "a decoration about wrapping");
            }
            _ => needs.any_capability(&Operand::Decoration(decoration).required_capabilities()),
        }
    }
}

/// Whether kerf knows a decoration with these operands in this place.
fn fits(decoration: Decoration, literals: &[u32], subject: Subject, is_pointer: bool) -> bool {
    use Decoration::*;
    let op = if let Subject::Instruction(op) = subject { Some(op) } else { None };
    let declares_memory = is_pointer && matches!(op, None | Some(Op::Alloca(_, _)));
    match (decoration, literals) {
        (Alignment, [bytes]) => is_pointer && bytes.is_power_of_two(),
        (MaxByteOffset, [_])
        | (CacheControlLoadINTEL, [_, ..=4])
        | (CacheControlStoreINTEL, [_, ..=3]) => is_pointer,
        (Restrict | Volatile, []) => declares_memory,
        (Constant, []) => subject == Subject::Variable,
        (FuncParamAttr, [..=7]) => subject == Subject::Parameter,
        (NoSignedWrap | NoUnsignedWrap, []) => {
            matches!(
                op,
                Some(Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl))
            )
        }
        (FPRoundingMode, [..=3]) => matches!(
            op,
            Some(Op::Cast(
                CastOp::FpTrunc | CastOp::FpToSi | CastOp::FpToUi | CastOp::SiToFp | CastOp::UiToFp
            ))
        ),
        (SaturatedConversion, []) => matches!(op, Some(Op::Cast(CastOp::FpToSi | CastOp::FpToUi))),
        (FPMaxErrorDecorationINTEL, [_]) => op.is_some() && !is_pointer,
        _ => false,
    }
}
