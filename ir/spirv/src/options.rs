//! The translator's options.

use std::collections::BTreeMap;
use std::fmt;

/// The extensions that ordinary SYCL code needs, all of which the SYCL driver permits.
const SYCL_EXTENSIONS: [&str; 27] = [
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_arithmetic_fence",
    "SPV_INTEL_bfloat16_conversion",
    "SPV_INTEL_bindless_images",
    "SPV_INTEL_cache_controls",
    "SPV_INTEL_fp_fast_math_mode",
    "SPV_INTEL_fp_max_error",
    "SPV_INTEL_function_pointers",
    "SPV_INTEL_global_variable_decorations",
    "SPV_INTEL_kernel_attributes",
    "SPV_INTEL_memory_access_aliasing",
    "SPV_INTEL_optnone",
    "SPV_INTEL_subgroups",
    "SPV_INTEL_tensor_float32_conversion",
    "SPV_INTEL_unstructured_loop_controls",
    "SPV_INTEL_variable_length_array",
    "SPV_KHR_cooperative_matrix",
    "SPV_KHR_expect_assume",
    "SPV_KHR_float_controls",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_shader_clock",
    "SPV_KHR_uniform_group_instructions",
];

/// What a translation may use. The default is the translator's: any version, and no extension.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The latest version to use. A module gets the earliest one that its content needs.
    pub max_version: Version,
    /// The form of debug info.
    pub debug_info: DebugInfoFormat,
    /// Whose translator to follow where they differ.
    pub dialect: Dialect,
    extensions: BTreeMap<Box<str>, bool>,
    permits_other_extensions: bool,
}

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Version {
    /// 1.0
    V1_0,
    /// 1.1
    V1_1,
    /// 1.2
    V1_2,
    /// 1.3
    V1_3,
    /// 1.4
    V1_4,
    /// 1.5
    V1_5,
    /// 1.6
    #[default]
    V1_6,
}

/// An instruction set for debug info. A module with debug info is refused under all but the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugInfoFormat {
    /// `legacy`
    Legacy,
    /// `ocl-100`
    #[default]
    OpenCl100,
    /// `nonsemantic-shader-100`
    NonSemanticShader100,
    /// `nonsemantic-shader-200`, which also permits `SPV_KHR_non_semantic_info`.
    NonSemanticShader200,
}

/// A line of the translator's development.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The Khronos Group's own.
    #[default]
    Khronos,
    /// The copy in intel/llvm, which holds back forms until Intel's drivers read them.
    IntelLlvm,
}

/// An argument that [`Options::apply`] does not take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// The argument is no option that kerf knows.
    #[error("unknown option '{0}'")]
    Unknown(String),
    /// The option does not take this value.
    #[error("'{value}' is not {expected}")]
    BadValue {
        /// What was given.
        value: String,
        /// What the option takes.
        expected: &'static str,
    },
}

impl Options {
    /// What the SYCL driver asks for: SPIR-V 1.5, its debug info and dialect, and its extensions.
    pub fn sycl() -> Self {
        Self {
            max_version: Version::V1_5,
            debug_info: DebugInfoFormat::NonSemanticShader200,
            dialect: Dialect::IntelLlvm,
            extensions: SYCL_EXTENSIONS.iter().map(|&name| (name.into(), true)).collect(),
            permits_other_extensions: false,
        }
    }

    /// Applies one of the translator's options, such as `-spirv-max-version=1.5`, with one or two
    /// dashes. Any unknown option is an error.
    pub fn apply(&mut self, option: &str) -> Result<(), OptionError> {
        let unknown = || OptionError::Unknown(option.to_owned());
        let bare = option.strip_prefix("--").or(option.strip_prefix('-')).ok_or_else(unknown)?;
        let (name, value) = bare.split_once('=').unwrap_or((bare, ""));
        match name {
            "spirv-max-version" => self.max_version = version(value)?,
            "spirv-debug-info-version" => self.debug_info = debug_info_format(value)?,
            "spirv-ext" => self.change_extensions(value)?,
            // These two permit only what kerf refuses in any case.
            "spirv-allow-unknown-intrinsics" => {}
            "spirv-allow-extra-diexpressions" => match value {
                "" | "true" | "false" | "1" | "0" => {}
                _ => return Err(bad_value(value, "true or false")),
            },
            _ => return Err(unknown()),
        }
        Ok(())
    }

    /// Permits or forbids the extension of this name, such as `SPV_KHR_linkonce_odr`.
    pub fn set_extension(&mut self, name: &str, permitted: bool) {
        self.extensions.insert(name.into(), permitted);
    }

    /// Permits or forbids every extension.
    pub fn set_all_extensions(&mut self, permitted: bool) {
        self.extensions.clear();
        self.permits_other_extensions = permitted;
    }

    /// Whether the extension of this name may be used.
    pub fn permits(&self, extension: &str) -> bool {
        self.extensions.get(extension).copied().unwrap_or(self.permits_other_extensions)
    }

    fn change_extensions(&mut self, changes: &str) -> Result<(), OptionError> {
        for change in changes.split(',') {
            match change.split_at_checked(1) {
                Some((sign @ ("+" | "-"), "all")) => self.set_all_extensions(sign == "+"),
                Some((sign @ ("+" | "-"), name)) if !name.is_empty() => {
                    self.set_extension(name, sign == "+");
                }
                _ => return Err(bad_value(change, "+EXTENSION or -EXTENSION")),
            }
        }
        Ok(())
    }
}

impl Version {
    pub(crate) fn minor(self) -> u32 {
        self as u32
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor())
    }
}

fn bad_value(value: &str, expected: &'static str) -> OptionError {
    OptionError::BadValue { value: value.to_owned(), expected }
}

fn version(value: &str) -> Result<Version, OptionError> {
    use Version::*;
    let mut versions = [V1_0, V1_1, V1_2, V1_3, V1_4, V1_5, V1_6].into_iter();
    versions
        .find(|version| version.to_string() == value)
        .ok_or_else(|| bad_value(value, "a version from 1.0 to 1.6"))
}

fn debug_info_format(value: &str) -> Result<DebugInfoFormat, OptionError> {
    Ok(match value {
        "legacy" => DebugInfoFormat::Legacy,
        "ocl-100" => DebugInfoFormat::OpenCl100,
        "nonsemantic-shader-100" => DebugInfoFormat::NonSemanticShader100,
        "nonsemantic-shader-200" => DebugInfoFormat::NonSemanticShader200,
        _ => return Err(bad_value(value, "a form of debug info, such as nonsemantic-shader-200")),
    })
}
