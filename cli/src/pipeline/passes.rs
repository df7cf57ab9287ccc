//! The passes that a user can ask for by name.

use kerf_ir::Module;
use kerf_passes::{PassError, SelfCheck};

use crate::failure::{Failure, Result};
use crate::process::timings;
use crate::report::spelling;

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    about: &'static str,
    pub run: fn(&mut Module) -> Result<bool, PassError>,
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub const GLOBAL_OFFSET: Pass = Pass {
    name: "globaloffset",
    about: "Add _with_offset clones of NVPTX and AMDGPU code that reads the global offset",
    run: kerf_passes::add_global_offset,
};

pub const INFER_ASPECTS: Pass = Pass {
    name: "sycl-infer-aspects",
    about: "Find the functions that use fp16 or fp64, and the kernels that need them",
    run: |module| Ok(kerf_passes::infer_aspects(module)),
};

const ALL: [Pass; 5] = [
    GLOBAL_OFFSET,
    Pass {
        name: "record-sycl-aspect-names",
        about: "Pair each number in !sycl_used_aspects with its name",
        run: |module| Ok(kerf_passes::record_aspect_names(module)),
    },
    INFER_ASPECTS,
    Pass {
        name: "sycl-joint-matrix-transform",
        about: "Unwrap cooperative matrices for access chains, and fold their layouts",
        run: |module| Ok(kerf_passes::transform_joint_matrices(module)),
    },
    Pass {
        name: "sycl-kernel-array-params",
        about: "Wrap or decompose the arrays and accessors among kernel parameters",
        run: kerf_passes::lower_kernel_array_params,
    },
];

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|it| it.name)
}

pub fn named(name: &str) -> Result<Pass, String> {
    ALL.into_iter()
        .find(|it| it.name == name)
        .ok_or_else(|| format!("unknown pass name '{name}'{}", spelling::hint(name, names())))
}

/// A line for each pass.
pub fn list() -> String {
    let width = ALL.iter().map(|it| it.name.len()).max().unwrap_or(0);
    ALL.iter().map(|it| format!("{:width$}  {}\n", it.name, it.about)).collect()
}

pub fn run(module: &mut Module, passes: impl IntoIterator<Item = Pass>) -> Result {
    for pass in passes {
        let self_check = SelfCheck::of_input(module);
        (pass.run)(module).map_err(|error| Failure::Pass(pass.name, error))?;
        self_check.after(pass.name, module);
        timings::finished(pass.name);
    }
    Ok(())
}
