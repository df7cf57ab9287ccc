//! The error of a pass that meets IR which it cannot handle.

use std::fmt::Display;

use kerf_ir::{GlobalId, Module};

/// A pass cannot handle a part of its input. The message says which, and why.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}: {reason}")]
pub struct PassError {
    place: String,
    reason: String,
}

impl PassError {
    pub(crate) fn in_function(module: &Module, function: GlobalId, reason: impl Display) -> Self {
        Self::new(format!("in function '{}'", module.global_name(function)), reason)
    }

    pub(crate) fn variable(module: &Module, variable: GlobalId, reason: impl Display) -> Self {
        Self::new(format!("variable '{}'", module.global_name(variable)), reason)
    }

    pub(crate) fn in_global(module: &Module, global: GlobalId, reason: impl Display) -> Self {
        match module.global(global).function() {
            Some(_) => Self::in_function(module, global, reason),
            None => Self::variable(module, global, reason),
        }
    }

    pub(crate) fn named_metadata(name: &str, reason: impl Display) -> Self {
        Self::new(format!("metadata '!{name}'"), reason)
    }

    fn new(place: String, reason: impl Display) -> Self {
        Self { place, reason: reason.to_string() }
    }
}
