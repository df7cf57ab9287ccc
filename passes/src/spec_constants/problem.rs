//! Why a specialization constant cannot be lowered.

use kerf_ir::{GlobalId, LayoutError, Module};

use super::{MAX_BYTES, MAX_MEMBERS};
use crate::PassError;

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("a specialization constant is read by `{0}`, but only `call` is supported")]
    NoPlainCall(&'static str),
    #[error("a read of a specialization constant has the wrong arguments or result")]
    WrongSignature,
    #[error("the id of a specialization constant is not a global string")]
    IdIsNoString,
    #[error("the id of a specialization constant is loaded, but not from a stack slot")]
    IdIsNotOnStack,
    #[error("the stack slot with the id of a specialization constant has {0} stores, not one")]
    IdStores(usize),

    #[error("it has no default value: expected a global with a struct initializer")]
    NoDefault,
    #[error("its default value is undefined")]
    UndefinedDefault,
    #[error("its default value holds a `{0}` that is not a plain number")]
    UnsupportedDefault(String),
    #[error("the type `{0}` is not supported")]
    UnsupportedType(String),
    #[error("it is the size of a private array, but its default value is not an integer")]
    CountIsNoInteger,
    #[error("'{0}' exists already, and is not the builtin of that name")]
    BuiltinNameTaken(String),
    #[error("it exceeds the limit of {MAX_BYTES} bytes for specialization constants")]
    TooManyBytes,
    #[error("it exceeds the limit of {MAX_MEMBERS} members")]
    TooManyMembers,
    #[error("the image has run out of numeric ids")]
    TooManyIds,
    #[error(transparent)]
    Layout(#[from] LayoutError),
}

impl Problem {
    /// The error for a read of this constant in this function.
    pub fn at(self, module: &Module, function: GlobalId, symbolic_id: &[u8]) -> PassError {
        let reason = format!("specialization constant '{}': {self}", symbolic_id.escape_ascii());
        PassError::in_function(module, function, reason)
    }
}
