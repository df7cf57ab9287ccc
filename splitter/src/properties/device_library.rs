//! Which parts of the device library the runtime has to link to an image.

use kerf_ir::CallingConv;
use kerf_passes::sycl;

use super::linking::names;
use crate::{Image, Properties, PropertyValue};

/// A library of conversions between `float` and `bfloat16`. The runtime picks one for the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bfloat16Library {
    /// In software.
    Fallback,
    /// By the device's own instructions.
    Native,
}

impl Bfloat16Library {
    /// The name of its file among the compiler's device libraries.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Fallback => "libsycl-fallback-bfloat16.bc",
            Self::Native => "libsycl-native-bfloat16.bc",
        }
    }
}

pub(super) fn describe_library(
    image: &Image<'_>,
    library: Bfloat16Library,
    properties: &mut Properties,
) {
    let module = image.module();
    let exported = module.bodies().map(|(id, _)| id).filter(|&id| {
        sycl::convention(module, id) == Some(CallingConv::SPIR_FUNC)
            && module.global_name(id).starts_with("__devicelib_")
    });
    properties.add_set("SYCL/exported symbols", names(image, exported));
    let is_native = PropertyValue::Int((library == Bfloat16Library::Native).into());
    properties.add_set("SYCL/devicelib metadata", [("bfloat16", is_native)]);
}

/// A part of the library. The value is the position of its bit in the mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Library {
    Assert = 0,
    Math = 1,
    MathFp64 = 2,
    Complex = 3,
    ComplexFp64 = 4,
    String = 5,
    IntelMath = 6,
    IntelMathFp64 = 7,
    IntelMathBfloat16 = 8,
    Bfloat16 = 9,
}

const REAL: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 \
    fdim fma fmod frexp hypot ilogb ldexp lgamma log log10 log1p log2 logb modf nextafter pow \
    remainder remquo scalbn sin sinh sqrt tan tanh tgamma";
const COMPLEX: &str = "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag \
    clog cpolar cpow cproj creal csin csinh csqrt ctan ctanh";
const INTEL_FP64: &str = "fma floor ceil fabs trunc rint rcp64h nearbyint inv sqrt rsqrt fmax \
    fmin copysign";

pub(super) fn required_libraries(image: &Image<'_>, properties: &mut Properties) {
    let (module, options) = (image.module(), &image.splitter.options);
    let loads_bfloat16 = options.runtime_loads_bfloat16();
    let mask = (image.declared_functions().filter(|_| sycl::targets_spir(module)))
        .filter_map(|id| library_of(module.global_name(id)))
        .filter(|&library| library != Library::Bfloat16 || loads_bfloat16)
        .fold(0, |mask, library| mask | 1 << library as u32);
    properties.add_set("SYCL/devicelib req mask", [("DeviceLibReqMask", PropertyValue::Int(mask))]);
}

fn library_of(function: &str) -> Option<Library> {
    let name = function.strip_prefix("__devicelib_")?;
    let is_float_form_of = |list| name.strip_suffix('f').is_some_and(|stem| is_among(stem, list));
    Some(match name {
        "assert_fail" | "assert_read" => Library::Assert,
        "abs" | "labs" | "llabs" | "div" | "ldiv" | "lldiv" => Library::Math,
        "__divsc3" | "__mulsc3" => Library::Complex,
        "__divdc3" | "__muldc3" => Library::ComplexFp64,
        "memcpy" | "memset" | "memcmp" => Library::String,
        _ if is_among(name, REAL) => Library::MathFp64,
        _ if is_float_form_of(REAL) => Library::Math,
        _ if is_among(name, COMPLEX) => Library::ComplexFp64,
        _ if is_float_form_of(COMPLEX) => Library::Complex,
        _ if sycl::is_bfloat16_conversion(function) => Library::Bfloat16,
        _ => intel_library_of(name.strip_prefix("imf_")?),
    })
}

fn intel_library_of(name: &str) -> Library {
    let is_rounded_fp64 = name.rsplit_once('_').is_some_and(|(operation, rounding)| {
        is_among(operation, "dadd dsub dmul ddiv fma sqrt") && is_among(rounding, "rd rn ru rz")
    });
    if name.contains("double") || is_among(name, INTEL_FP64) || is_rounded_fp64 {
        Library::IntelMathFp64
    } else if name.contains("bfloat16") || name.ends_with("bf16") {
        Library::IntelMathBfloat16
    } else {
        Library::IntelMath
    }
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_are_found_in_their_library() {
        for (name, expected) in [
            ("erf", Some(Library::MathFp64)),
            ("erff", Some(Library::Math)),
            ("cpowf", Some(Library::Complex)),
            ("imf_sqrt_rz", Some(Library::IntelMathFp64)),
            ("imf_sqrtf_rz", Some(Library::IntelMath)),
            ("imf_double2bfloat16", Some(Library::IntelMathFp64)),
            ("imf_fmabf16", Some(Library::IntelMathBfloat16)),
            ("ConvertFToBF16INTELVec8", Some(Library::Bfloat16)),
            ("unknown", None),
        ] {
            assert_eq!(library_of(&format!("__devicelib_{name}")), expected, "{name}");
        }
    }
}
