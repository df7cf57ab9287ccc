//! The text form writes `half`, `bfloat` and `float` values as the `double` of the same value.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::FloatKind;

const DOUBLE_FRACTION: u32 = 52;

/// The bits in the format `kind` of the same value, if it has that value exactly.
pub(crate) fn narrow(value: u64, kind: FloatKind) -> Option<u64> {
    match kind {
        FloatKind::Double => Some(value),
        FloatKind::Float => narrow_to::<Single>(value),
        FloatKind::Half => narrow_to::<Half>(value),
        FloatKind::BFloat => narrow_to::<BFloat>(value),
        _ => None,
    }
}

fn narrow_to<F: Float>(value: u64) -> Option<u64>
where
    Double: FloatConvert<F>,
{
    // Converting would quieten a signalling NaN.
    if f64::from_bits(value).is_nan() {
        let dropped = DOUBLE_FRACTION - (F::PRECISION as u32 - 1);
        let fraction = value & ((1 << DOUBLE_FRACTION) - 1);
        let bits =
            (value >> 63) << (F::BITS - 1) | F::INFINITY.to_bits() as u64 | fraction >> dropped;
        return (fraction.trailing_zeros() >= dropped).then_some(bits);
    }
    let mut inexact = false;
    let narrowed: F = Double::from_bits(value.into()).convert(&mut inexact).value;
    (!inexact).then(|| narrowed.to_bits() as u64)
}

/// The `double` with the value of a `float`, NaN payloads included.
pub(crate) fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        let (sign, fraction) = (u64::from(bits >> 31), u64::from(bits & 0x7f_ffff));
        sign << 63 | f64::INFINITY.to_bits() | fraction << (DOUBLE_FRACTION - 23)
    } else {
        f64::from(value).to_bits()
    }
}
