//! Expansions on floats, for scalars and vectors alike.

use std::ops::Range;

use spirv::Op;

use crate::binary::{Shape, Value, Writer};

/// The bit patterns at which the classes of positive floats start.
struct Format {
    least_normal: u64,
    infinity: u64,
    quiet_nan: u64,
    sign: u64,
}

impl Format {
    fn of(bits: u32) -> Self {
        let fraction_bits = match bits {
            16 => 10,
            32 => f32::MANTISSA_DIGITS - 1,
            _ => f64::MANTISSA_DIGITS - 1,
        };
        let (least_normal, sign) = (1 << fraction_bits, 1 << (bits - 1));
        let infinity = sign - least_normal;
        Self { least_normal, infinity, quiet_nan: infinity + least_normal / 2, sign }
    }
}

fn bits_of(out: &mut Writer<'_>, value: Value) -> Value {
    let ty = out.with_lanes_of(value.ty, Shape::Int(out.bits(value.ty)));
    out.bitcast(value, ty)
}

/// `maximum` or `minimum`. Unlike `fmax` they keep a NaN, and put -0 below +0: equal operands
/// differ at most in the sign of a zero, which `merge` settles.
pub fn extreme(
    out: &mut Writer<'_>,
    prefers_left: Op,
    merge: Op,
    left: Value,
    right: Value,
) -> Value {
    let is_left = out.test(prefers_left, left, right);
    let chosen = out.select(is_left, left, right);

    let (left_bits, right_bits) = (bits_of(out, left), bits_of(out, right));
    let merged = out.binary(merge, left_bits, right_bits);
    let merged = out.bitcast(merged, left.ty);
    let are_equal = out.test(Op::FOrdEqual, left, right);
    let chosen = out.select(are_equal, merged, chosen);

    let nan = out.number(left.ty, Format::of(out.bits(left.ty)).quiet_nan);
    let has_nan = out.test(Op::Unordered, left, right);
    out.select(has_nan, nan, chosen)
}

/// Each class is a range of bit patterns, with or without the sign.
pub fn is_class(out: &mut Writer<'_>, value: Value, classes: u64) -> Value {
    let Format { least_normal, infinity, quiet_nan, sign } = Format::of(out.bits(value.ty));
    // With the bits of LLVM's mask for the positive and the negative ones.
    let ranges: [(Range<u64>, u32, u32); 6] = [
        (0..1, 6, 5),
        (1..least_normal, 7, 4),
        (least_normal..infinity, 8, 3),
        (infinity..infinity + 1, 9, 2),
        (infinity + 1..quiet_nan, 0, 0),
        (quiet_nan..sign, 1, 1),
    ];
    let bits = bits_of(out, value);
    let magnitude = out.binary_with(Op::BitwiseAnd, bits, sign - 1);
    let bools = out.with_lanes_of(value.ty, Shape::Bool);
    let mut found = None;
    for (range, positive, negative) in ranges {
        let (tested, start) = match [positive, negative].map(|bit| classes >> bit & 1 == 1) {
            [true, true] => (magnitude, range.start),
            [true, false] => (bits, range.start),
            [false, true] => (bits, range.start | sign),
            [false, false] => continue,
        };
        let offset = out.binary_with(Op::ISub, tested, start);
        let is_within = out.test_with(Op::ULessThan, offset, range.end - range.start);
        found = Some(found.map_or(is_within, |found| out.binary(Op::LogicalOr, found, is_within)));
    }
    found.unwrap_or_else(|| out.null(bools))
}
