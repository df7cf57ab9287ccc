//! Floating-point values and their literals.

use std::fmt::Write;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::FloatKind;

const DOUBLE_FRACTION: u32 = 52;

/// The two generations of literals. A module is printed in the newest that it was read in.
///
/// | Value | `Classic`, until LLVM 22 | `Typed` |
/// |---|---|---|
/// | `float` 0.1 | `0x3FB99999A0000000`, the `double` of that value | `1.000000e-01` |
/// | `float` 6.2 | `0x4018CCCCC0000000` | `f0x40C66666` |
/// | `half` infinity | `0xH7C00` | `+inf` |
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FloatSyntax {
    Classic,
    Typed,
}

/// Calls a generic function for the format of `kind`.
macro_rules! in_format {
    ($kind:expr, $function:ident($($argument:expr),*)) => {
        match $kind {
            FloatKind::Half => $function::<Half>($($argument),*),
            FloatKind::BFloat => $function::<BFloat>($($argument),*),
            FloatKind::Float => $function::<Single>($($argument),*),
            FloatKind::Double => $function::<Double>($($argument),*),
            FloatKind::X86Fp80 => $function::<X87DoubleExtended>($($argument),*),
            FloatKind::Fp128 => $function::<Quad>($($argument),*),
            FloatKind::PpcFp128 => $function::<DoubleDouble>($($argument),*),
        }
    };
}

/// The bits that a literal stands for, low word first, and the oldest syntax that has it.
pub(crate) fn parse(text: &str, kind: FloatKind) -> Option<([u64; 2], FloatSyntax)> {
    if let Some(bits) = parse_classic(text, kind) {
        return Some((bits, FloatSyntax::Classic));
    }
    let bits = match text.strip_prefix("f0x") {
        Some(digits) => u128::from_str_radix(digits, 16)
            .ok()
            .filter(|_| digits.len() == kind.bits() as usize / 4)?,
        None if text.starts_with("0x") && !text.contains('.') => return None,
        None => in_format!(kind, parse_rounded(text))?,
    };
    Some(([bits as u64, (bits >> 64) as u64], FloatSyntax::Typed))
}

fn parse_classic(text: &str, kind: FloatKind) -> Option<[u64; 2]> {
    let hex = |digits: &str| {
        if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok() }
    };
    let Some(tagged) = text.strip_prefix("0x") else {
        let value = text.parse::<f64>().ok().filter(|_| text.contains('.'))?;
        return Some([narrow(value.to_bits(), kind)?, 0]);
    };
    let (tag, digits) = tagged.split_at(1);
    match (tag, kind) {
        ("H", FloatKind::Half) | ("R", FloatKind::BFloat) => {
            Some([hex(digits).filter(|bits| bits >> 16 == 0)?, 0])
        }
        ("K", FloatKind::X86Fp80) => {
            let (high, low) = digits.split_at(digits.len().min(4));
            Some([hex(low)?, hex(high)?])
        }
        ("L", FloatKind::Fp128) | ("M", FloatKind::PpcFp128) => {
            let (low, high) = digits.split_at(if digits.len() < 16 { 0 } else { 16 });
            Some([hex(low)?, hex(high)?])
        }
        _ => Some([narrow(hex(tagged)?, kind)?, 0]),
    }
}

/// A decimal or C-style hexadecimal number, an infinity or a NaN. It must be in the format's range.
fn parse_rounded<F: Float>(text: &str) -> Option<u128> {
    let text = text.trim_start_matches('+').replace("qnan", "nan");
    let parsed = F::from_str_r(&text, Round::NearestTiesToEven).ok()?;
    let is_lost = parsed.status.contains(Status::OVERFLOW)
        || parsed.status.contains(Status::UNDERFLOW) && parsed.value.is_zero();
    (!is_lost).then(|| parsed.value.to_bits())
}

/// The literal that LLVM prints for these bits.
pub(crate) fn literal([low, high]: [u64; 2], kind: FloatKind, syntax: FloatSyntax) -> String {
    let double =
        |bits: u64| decimal::<Double>(bits.into()).unwrap_or_else(|| format!("0x{bits:X}"));
    match (syntax, kind) {
        (FloatSyntax::Typed, _) => {
            let bits = u128::from(high) << 64 | u128::from(low);
            // A `ppc_fp128` is two doubles, and only its bits tell all its values apart.
            let spelled = match kind {
                FloatKind::PpcFp128 if high != 0 => None,
                FloatKind::PpcFp128 => special_or_decimal::<Double>(bits)
                    .filter(|text| parse_rounded::<DoubleDouble>(text) == Some(bits)),
                _ => in_format!(kind, special_or_decimal(bits)),
            };
            spelled
                .unwrap_or_else(|| format!("f0x{bits:0width$X}", width = kind.bits() as usize / 4))
        }
        (_, FloatKind::Half) => format!("0xH{low:04X}"),
        (_, FloatKind::BFloat) => format!("0xR{low:04X}"),
        (_, FloatKind::X86Fp80) => format!("0xK{high:04X}{low:016X}"),
        (_, FloatKind::Fp128) => format!("0xL{low:016X}{high:016X}"),
        (_, FloatKind::PpcFp128) => format!("0xM{low:016X}{high:016X}"),
        (_, FloatKind::Float) => double(widen(low as u32)),
        (_, FloatKind::Double) => double(low),
    }
}

fn special_or_decimal<F: Float>(bits: u128) -> Option<String> {
    let value = F::from_bits(bits);
    if value.is_finite() {
        return decimal::<F>(bits);
    }
    let mut text = String::from(if value.is_negative() { "-" } else { "+" });
    let payload = bits & ((1 << (F::PRECISION - 2)) - 1);
    let written = match (value.is_infinite(), value.is_signaling(), payload) {
        (true, ..) => write!(text, "inf"),
        (_, false, 0) => write!(text, "qnan"),
        (_, false, _) => write!(text, "nan(0x{payload:X})"),
        (_, true, _) => write!(text, "snan(0x{payload:X})"),
    };
    (written.is_ok() && parse_rounded::<F>(&text) == Some(bits)).then_some(text)
}

/// Six digits, if they give the value back. They are LLVM's digits, which are not always the
/// nearest: it prints the `double` 0.7 as 6.999990e-01, and so falls back on its bits.
fn decimal<F: Float>(bits: u128) -> Option<String> {
    let value = Some(F::from_bits(bits)).filter(|value| value.is_finite())?;
    let text = format!("{value:#width$.6}", width = 0);
    let back = match F::BITS {
        64 => text.parse::<f64>().ok().map(|value| value.to_bits().into()),
        _ => parse_rounded::<F>(&text),
    };
    (back == Some(bits)).then_some(text)
}

/// The bits in the format `kind` of the value that is nearest to `value`, low word first.
pub(crate) fn nearest(value: f64, kind: FloatKind) -> [u64; 2] {
    fn convert<F: Float>(value: f64) -> u128
    where
        Double: FloatConvert<F>,
    {
        let converted: F = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
        converted.to_bits()
    }
    let bits = match kind {
        FloatKind::Half => convert::<Half>(value),
        FloatKind::BFloat => convert::<BFloat>(value),
        FloatKind::Float => convert::<Single>(value),
        FloatKind::X86Fp80 => convert::<X87DoubleExtended>(value),
        FloatKind::Fp128 => convert::<Quad>(value),
        // A `ppc_fp128` is the sum of two doubles, and the second is zero here.
        FloatKind::Double | FloatKind::PpcFp128 => value.to_bits().into(),
    };
    [bits as u64, (bits >> 64) as u64]
}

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
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        let (sign, fraction) = (u64::from(bits >> 31), u64::from(bits & 0x7f_ffff));
        sign << 63 | f64::INFINITY.to_bits() | fraction << (DOUBLE_FRACTION - 23)
    } else {
        f64::from(value).to_bits()
    }
}
