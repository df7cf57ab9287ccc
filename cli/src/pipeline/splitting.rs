//! Starting a split.

use std::mem::ManuallyDrop;

use kerf_ir::Module;
use kerf_splitter::{Options, Splitter};

use crate::failure::Result;
use crate::process::timings;

pub fn analyse(module: Module, options: Options) -> Result<ManuallyDrop<Splitter>> {
    let splitter = Splitter::new(module, options)?;
    timings::finished("analyse");
    Ok(ManuallyDrop::new(splitter))
}
