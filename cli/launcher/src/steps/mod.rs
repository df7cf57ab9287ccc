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
mod translate;
mod unbundle;
mod wrap;

use std::path::Path;

pub(crate) use self::link::{Link, LinkInput};
pub(crate) use self::nested::Nested;
pub(crate) use self::per_image::PerImage;
pub(crate) use self::split::{Split, SplitOutput};
pub(crate) use self::tables::{ReplaceCode, TakeCode};
pub(crate) use self::translate::Translate;
pub(crate) use self::unbundle::{
    Bundled, PassAllBitcode, PassBitcode, PutModules, Unbundle, UnbundleOutput, module_of,
};
pub(crate) use self::wrap::Wrap;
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
    pub on_failure: OnFailure,
}

/// What follows if a step's stock tool fails.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnFailure {
    /// The driver would have run the same job, so the link has failed.
    Fail,
    /// The driver has another way, which may succeed.
    HandOver,
}

impl Step {
    /// The error is the reason why the front end leaves it to the stock tool.
    pub fn new(kind: StepKind, described: Result<Box<dyn Work>, Reason>, stock: Vec<Job>) -> Self {
        let work = described.unwrap_or_else(|reason| Box::new(reason));
        Self { kind, work, stock, on_failure: OnFailure::Fail }
    }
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
    /// The stock tool does it.
    Fallback(Reason),
    /// The link has failed, and the stock tool would fail too.
    Failed(Error),
}

/// Any error of kerf's own is a reason to ask the stock tool. It may know more, and if it does not,
/// its message is the one that users know.
impl<E: std::error::Error> From<E> for Trouble {
    fn from(error: E) -> Self {
        Self::Fallback(error.to_string().into())
    }
}

/// What the user hears of a step that the stock tool does.
#[derive(Clone)]
pub(crate) enum Reason {
    /// It is the stock tool's business.
    None,
    /// It is usual and costs little, so it is told only under `--explain`.
    Minor(String),
    Major(String),
}

impl From<String> for Reason {
    fn from(text: String) -> Self {
        Self::Major(text)
    }
}

impl From<&str> for Reason {
    fn from(text: &str) -> Self {
        Self::Major(text.into())
    }
}

/// As a step's work, it leaves the step to the stock tool.
impl Work for Reason {
    fn run(&self, _: &mut Execution<'_>) -> Result<String, Trouble> {
        Err(Trouble::Fallback(self.clone()))
    }
}
