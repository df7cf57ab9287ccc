//! Choosing and running passes by name.

use kerf_ir::Module;
use kerf_passes::{Pass, SelfCheck};

use crate::failure::{Failure, Result};
use crate::process::timings;
use crate::report::spelling;

pub fn names() -> impl Iterator<Item = &'static str> {
    Pass::ALL.iter().map(|pass| pass.name())
}

pub fn named(name: &str) -> Result<Pass, String> {
    Pass::named(name)
        .ok_or_else(|| format!("unknown pass name '{name}'{}", spelling::hint(name, names())))
}

/// A line for each pass.
pub fn list() -> String {
    let width = Pass::ALL.iter().map(|pass| pass.name().len()).max().unwrap_or(0);
    Pass::ALL.iter().map(|pass| format!("{:width$}  {}\n", pass.name(), pass.about())).collect()
}

pub fn run(module: &mut Module, passes: impl IntoIterator<Item = Pass>) -> Result {
    for pass in passes {
        let self_check = SelfCheck::of_input(module);
        pass.run(module).map_err(|error| Failure::Pass(pass.name(), error))?;
        self_check.after(pass.name(), module);
        timings::finished(pass.name());
    }
    Ok(())
}
