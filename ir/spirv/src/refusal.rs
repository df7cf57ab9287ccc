//! Why a module is not translated.

use std::fmt;

use crate::Version;

pub(crate) type Result<T = (), E = Refusal> = std::result::Result<T, E>;

/// A module that kerf does not translate. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Refusal(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    reason: Reason,
    symbol: Option<String>,
}

/// What a [`Refusal`] objects to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// A construct that kerf does not know, or that SPIR-V cannot express.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// A construct that needs an extension which the options do not permit.
    #[error("{construct} needs the extension {extension}")]
    NeedsExtension {
        /// What needs it.
        construct: String,
        /// Its name.
        extension: &'static str,
    },
    /// A construct that needs a later version than the options permit.
    #[error("{construct} needs SPIR-V {version}")]
    NeedsVersion {
        /// What needs it.
        construct: String,
        /// The first version that has it.
        version: Version,
    },
    /// A table, string or list that does not fit one instruction.
    #[error("an instruction would be longer than the limit of 65,535 words")]
    TooLong,
}

impl Refusal {
    /// What it objects to.
    pub fn reason(&self) -> &Reason {
        &self.0.reason
    }

    /// The function or variable that holds the construct, spelled as in the text of the IR.
    /// `None` if it belongs to the module as a whole.
    pub fn symbol(&self) -> Option<&str> {
        self.0.symbol.as_deref()
    }

    #[cold]
    pub(crate) fn unsupported(construct: impl fmt::Display) -> Self {
        Reason::Unsupported(construct.to_string()).into()
    }

    /// Names the symbol, unless a closer one is known.
    pub(crate) fn within(mut self, symbol: &str) -> Self {
        self.0.symbol.get_or_insert_with(|| symbol.to_owned());
        self
    }
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self(Box::new(Details { reason, symbol: None }))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.symbol() {
            Some("") => write!(f, "in a global without a name: {}", self.reason()),
            Some(symbol) => write!(f, "in @{symbol}: {}", self.reason()),
            None => self.reason().fmt(f),
        }
    }
}

/// Returns a refusal of the construct that the arguments describe, as for `format!`.
macro_rules! refuse {
    ($($description:tt)*) => {
        return Err($crate::Refusal::unsupported(format_args!($($description)*)))
    };
}

pub(crate) use refuse;
