//! Reading, writing and sampling images.

use spirv::{AccessQualifier, Dim, ImageOperands, Op};

use super::signature::Class::{F32, Int, Number, Plain};
use super::signature::Slot::{AnyLanes, Literal, Optional, Scalar, Unchecked, Void};
use super::signature::{Argument, Signature, Slot};
use crate::Version;
use crate::binary::{Image, Shape, Ty, Writer};
use crate::code::{Call, Code};
use crate::mangling::{self, Base};
use crate::refusal::Result;

const MASK: Slot = Literal(u32::MAX);
const EXTENSIONS: ImageOperands = ImageOperands::SIGN_EXTEND.union(ImageOperands::ZERO_EXTEND);

impl Code<'_, '_> {
    /// `None` if the instruction has nothing to do with images.
    pub(super) fn image_arguments(
        &mut self,
        op: Op,
        result: Ty,
        call: Call<'_>,
    ) -> Result<Option<Vec<Argument>>> {
        let (result_slot, operands): (_, &[Slot]) = match op {
            Op::SampledImage => (Unchecked, &[Unchecked, Unchecked]),
            Op::ImageRead => (AnyLanes(Number), &[Unchecked, AnyLanes(Int), Optional, MASK]),
            Op::ImageWrite => (Void, &[Unchecked, AnyLanes(Int), AnyLanes(Number), Optional, MASK]),
            Op::ImageSampleExplicitLod => {
                (AnyLanes(Number), &[Unchecked, AnyLanes(Number), MASK, Scalar(F32)])
            }
            Op::ImageQueryFormat | Op::ImageQueryOrder => (Scalar(Int), &[Unchecked]),
            Op::ImageQuerySize => (AnyLanes(Int), &[Unchecked]),
            Op::ImageQuerySizeLod => (AnyLanes(Int), &[Unchecked, Scalar(super::Class::I32)]),
            Op::ConvertHandleToImageINTEL
            | Op::ConvertHandleToSamplerINTEL
            | Op::ConvertHandleToSampledImageINTEL => (Unchecked, &[Slot::Size]),
            _ => return Ok(None),
        };
        let signature = Signature { class: Plain, result: result_slot, operands };
        let mut arguments = self.fit(signature, result, call)?;
        let types =
            Vec::from_iter(arguments.iter().filter_map(|argument| Some(argument.value()?.ty)));
        if !fits(self.out(), op, result, &types) {
            return Err(call.misfit());
        }

        let (position, texel, required) = match op {
            Op::ImageRead => (2, result, ImageOperands::NONE),
            Op::ImageWrite => (3, types[2], ImageOperands::NONE),
            Op::ImageSampleExplicitLod => (2, result, ImageOperands::LOD),
            _ => return Ok(Some(arguments)),
        };
        let mut mask = match arguments.get(position) {
            Some(&Argument::Literal(mask)) => ImageOperands::from_bits_retain(mask),
            _ => ImageOperands::NONE,
        };
        let out = self.out();
        if mask - EXTENSIONS != required || mask.contains(EXTENSIONS) {
            return Err(call.misfit());
        } else if mask.intersects(EXTENSIONS) {
            out.needs.version(Version::V1_4, "the sign of a texel");
        } else if Int.holds(out, texel) && out.needs.try_version(Version::V1_4) {
            mask |= extension_in_name(op, call.name).ok_or_else(|| call.misfit())?;
        }
        if !mask.is_empty() {
            arguments.splice(
                position..arguments.len().min(position + 1),
                [Argument::Literal(mask.bits())],
            );
        }
        Ok(Some(arguments))
    }
}

/// Only the name of the builtin tells whether its texels are signed.
fn extension_in_name(op: Op, name: &str) -> Option<ImageOperands> {
    let prototype = mangling::prototype(name).unwrap_or_default();
    let texel =
        if op == Op::ImageWrite { prototype.params.get(2).copied() } else { prototype.result };
    let is_unsigned =
        match (texel.map(|texel| texel.base), mangling::base_name(name).split_once("_R")) {
            (Some(Base::Signed(_)), _) => false,
            (Some(Base::Unsigned(_)), _) => true,
            (_, Some((_, result))) => result.starts_with('u'),
            _ => return None,
        };
    Some(if is_unsigned { ImageOperands::ZERO_EXTEND } else { ImageOperands::SIGN_EXTEND })
}

fn fits(out: &Writer<'_>, op: Op, result: Ty, operands: &[Ty]) -> bool {
    let image = match (op, out.shape(operands[0]), out.shape(result)) {
        (Op::ConvertHandleToImageINTEL, _, Shape::Image(_))
        | (Op::ConvertHandleToSamplerINTEL, _, Shape::Sampler)
        | (Op::ConvertHandleToSampledImageINTEL, _, Shape::SampledImage(_)) => return true,
        (Op::ImageSampleExplicitLod, Shape::SampledImage(image), _) => out.shape(image),
        (Op::ImageSampleExplicitLod, ..) => return false,
        (_, image, _) => image,
    };
    let Shape::Image(image @ Image { is_multisampled: false, .. }) = image else { return false };
    let dimensions = match image.dim {
        Dim::Dim2D => 2,
        Dim::Dim3D => 3,
        _ => 1,
    } + u32::from(image.is_arrayed);
    let accesses = |texel: Ty, forbidden| {
        out.lanes(operands[1]) >= dimensions
            && image.access != forbidden
            && (out.shape(image.texel) == Shape::Void || image.texel == out.scalar(texel))
    };
    match op {
        Op::SampledImage => {
            out.shape(result) == Shape::SampledImage(operands[0])
                && out.shape(operands[1]) == Shape::Sampler
        }
        Op::ImageRead => accesses(result, AccessQualifier::WriteOnly),
        Op::ImageWrite => accesses(operands[2], AccessQualifier::ReadOnly),
        Op::ImageSampleExplicitLod => {
            out.lanes(result) == 4
                && out.bits(operands[1]) == 32
                && accesses(result, AccessQualifier::WriteOnly)
        }
        Op::ImageQuerySize => out.lanes(result) == dimensions,
        Op::ImageQuerySizeLod => out.lanes(result) == dimensions && image.dim != Dim::DimBuffer,
        _ => true,
    }
}
