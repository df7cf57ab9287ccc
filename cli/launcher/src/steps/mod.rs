//! The steps of a device link, as kerf does them in its own process.
//!
//! A step reads values from the [workspace](crate::workspace) and puts its results there. It puts nothing
//! there before it is sure to succeed, because after any [`Trouble`] its stock tool starts afresh.

mod esimd;
mod link;
mod nested;
mod per_image;
mod split;
mod tables;

use std::path::Path;

pub(crate) use self::link::{Link, LinkInput};
pub(crate) use self::nested::Nested;
pub(crate) use self::per_image::PerImage;
pub(crate) use self::split::{Split, SplitOutput};
pub(crate) use self::tables::{ReplaceCode, TakeCode};
use crate::execution::Execution;
use crate::{Error, Job};

/// The remark on a step that no tool had a part in.
const IN_KERF: &str = "in kerf";

/// What a step does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// Takes the device code out of objects and archives.
    Unbundle,
    /// Joins the modules of one target.
    Link,
    /// Makes images of a module.
    Split,
    /// Turns each image into SPIR-V.
    Translate,
    /// Compiles each image ahead of time.
    Compile,
    /// Puts the images into a host object.
    Wrap,
    /// Links the program.
    HostLink,
    /// Any other job of the driver.
    Other,
}

impl StepKind {
    /// Its name in options and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unbundle => "unbundle",
            Self::Link => "link",
            Self::Split => "split",
            Self::Translate => "translate",
            Self::Compile => "compile",
            Self::Wrap => "wrap",
            Self::HostLink => "host link",
            Self::Other => "other jobs",
        }
    }
}

/// One step, and the two ways to do it.
pub(crate) struct Step {
    pub kind: StepKind,
    pub work: Box<dyn Work>,
    /// The driver's jobs that do the same.
    pub stock: Vec<Job>,
}

/// kerf's own way to do a step.
pub(crate) trait Work {
    /// Gives a remark for the report of times.
    fn run(&self, execution: &mut Execution<'_>) -> Result<String, Trouble>;

    /// A step that puts a module must say where. A later step may consume that module and then fail,
    /// and this one is then run again for the stock tool.
    fn module_output(&self) -> Option<&Path> {
        None
    }
}

/// Why kerf did not do a step.
pub(crate) enum Trouble {
    /// It is the stock tool's business, and nothing needs saying.
    SilentFallback,
    /// The stock tool does it, and the user is told this reason.
    Fallback(String),
    /// The link has failed, and the stock tool would fail too.
    Failed(Error),
}

/// Any error of kerf's own is a reason to ask the stock tool. It may know more, and if it does not,
/// its message is the one that users know.
impl<E: std::error::Error> From<E> for Trouble {
    fn from(error: E) -> Self {
        Self::Fallback(error.to_string())
    }
}

/// A step that the front end has already left to the stock tool, perhaps with a reason to tell.
pub(crate) struct LeftToStock(pub Option<String>);

impl Work for LeftToStock {
    fn run(&self, _: &mut Execution<'_>) -> Result<String, Trouble> {
        Err(self.0.clone().map_or(Trouble::SilentFallback, Trouble::Fallback))
    }
}
