//! Choosing one of the targets for which objects hold device code.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::fmt;

use super::output;
use crate::failure::{Failure, Result};
use crate::report::{names, wording};

/// A triple and perhaps a processor, without the parts that say nothing. Drivers and releases
/// differ in those: `spir64_gen-unknown-unknown--pvc` is `spir64_gen-pvc`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OffloadTarget(String);

impl OffloadTarget {
    pub fn new(name: &str) -> Self {
        let parts = name.split('-').filter(|part| !matches!(*part, "" | "unknown"));
        Self(wording::joined(parts, "-"))
    }
}

impl fmt::Display for OffloadTarget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&names::printable(self.0.as_bytes()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, clap::Args)]
pub struct TargetChoice {
    /// Of objects with code for several targets, take that for this one, such as spir64_gen
    #[arg(long = "offload-target", value_name = "NAME")]
    #[arg(value_parser = |name: &str| Ok::<_, Infallible>(OffloadTarget::new(name)))]
    wanted: Option<OffloadTarget>,
}

impl TargetChoice {
    /// `None` if there is none to choose from.
    pub fn among(&self, targets: &BTreeSet<&OffloadTarget>) -> Result<Option<OffloadTarget>> {
        let all = wording::joined(targets, ", ");
        // Ahead-of-time SPIR targets come from the same source as the portable one.
        let portable = OffloadTarget::new("spir64");
        let is_spir = |target: &&OffloadTarget| target.0.starts_with("spir64");
        match &self.wanted {
            _ if targets.is_empty() => Ok(None),
            Some(wanted) if targets.contains(wanted) => Ok(Some(wanted.clone())),
            Some(wanted) => Err(Failure::usage(format_args!(
                "no input has device code for '{wanted}'; there is code for {all}"
            ))),
            None if targets.len() == 1 => Ok(targets.first().copied().cloned()),
            None if targets.contains(&portable) && targets.iter().all(is_spir) => {
                output::to_stderr(&format!(
                    "note: taking the code for {portable}; --offload-target chooses among {all}\n"
                ));
                Ok(Some(portable))
            }
            None => Err(Failure::usage(format_args!(
                "the inputs have code for several targets; choose with --offload-target among {all}"
            ))),
        }
    }
}
