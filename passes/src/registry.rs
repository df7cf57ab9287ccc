//! The passes that can be asked for by name, as in `kerf opt -passes=NAME`.

use kerf_ir::Module;

use crate::PassError;

/// A device pass under the name that `kerf opt` knows it by.
///
/// ```
/// use kerf_passes::Pass;
///
/// let mut module = kerf_ir::Module::parse("define void @f() { ret void }")?;
/// let has_changed = Pass::named("record-sycl-aspect-names").unwrap().run(&mut module)?;
/// assert!(!has_changed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    name: &'static str,
    about: &'static str,
    run: fn(&mut Module) -> Result<bool, PassError>,
}

impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.about) == (other.name, other.about)
    }
}

impl Pass {
    /// [`add_global_offset`](crate::add_global_offset)
    pub const GLOBAL_OFFSET: Pass = Pass {
        name: "globaloffset",
        about: "Add _with_offset clones of NVPTX and AMDGPU code that reads the global offset",
        run: crate::add_global_offset,
    };

    /// [`remove_global_offset`](crate::remove_global_offset), which upstream runs under the same name
    /// where offsets are switched off.
    pub const GLOBAL_OFFSET_REMOVAL: Pass = Pass {
        about: "Replace each read of the global offset by zero",
        run: crate::remove_global_offset,
        ..Self::GLOBAL_OFFSET
    };

    /// [`infer_aspects`](crate::infer_aspects)
    pub const INFER_ASPECTS: Pass = Pass {
        name: "sycl-infer-aspects",
        about: "Find the functions that use fp16 or fp64, and the kernels that need them",
        run: |module| Ok(crate::infer_aspects(module)),
    };

    /// All of them. Later releases may add more.
    pub const ALL: &[Pass] = &[
        Self::GLOBAL_OFFSET,
        Pass {
            name: "record-sycl-aspect-names",
            about: "Pair each number in !sycl_used_aspects with its name",
            run: |module| Ok(crate::record_aspect_names(module)),
        },
        Self::INFER_ASPECTS,
        Pass {
            name: "sycl-joint-matrix-transform",
            about: "Unwrap cooperative matrices for access chains, and fold their layouts",
            run: |module| Ok(crate::transform_joint_matrices(module)),
        },
        Pass {
            name: "sycl-kernel-array-params",
            about: "Wrap or decompose the arrays and accessors among kernel parameters",
            run: crate::lower_kernel_array_params,
        },
    ];

    /// The pass with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pass| pass.name == name)
    }

    /// Its name in `-passes=`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn about(self) -> &'static str {
        self.about
    }

    /// Runs it, and says whether the module changed.
    pub fn run(self, module: &mut Module) -> Result<bool, PassError> {
        (self.run)(module)
    }
}
