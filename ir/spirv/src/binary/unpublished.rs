//! The numbers that the translator uses and the published grammar lacks.

/// The extension of device globals, and its capability.
pub const GLOBAL_VARIABLE_EXTENSION: &str = "SPV_INTEL_global_variable_decorations";
pub const GLOBAL_VARIABLE_CAPABILITY: u32 = 6146;

/// Its decorations. The runtime finds a device global by the name in the first.
pub const HOST_ACCESS: u32 = 6147;
pub const INIT_MODE: u32 = 6148;
pub const IMPLEMENT_IN_CSR: u32 = 6149;

/// The decoration that gives an argument of an indirect call an attribute.
pub const ARGUMENT_ATTRIBUTE: u32 = 6409;

/// The name under which drivers still ask for `SPV_EXT_arithmetic_fence`.
pub const ARITHMETIC_FENCE_EXTENSION: &str = "SPV_INTEL_arithmetic_fence";
