//! Why a module cannot be split, and what is doubtful about an image.

use kerf_passes::{KernelInUse, PassError};

/// Why a module cannot be split. Where upstream fails too, the message starts with its sentence.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Device code uses a kernel.
    #[error(transparent)]
    KernelInUse(#[from] KernelInUse),
    /// A transformation met code that it cannot handle.
    #[error(transparent)]
    Pass(#[from] PassError),
    /// Two images would each have their own copy of a variable that has to be in one.
    #[error(
        "device_global variable '{variable}' with property \"device_image_scope\" is used in more \
         than one device image.\n{}{}{}",
        describe_use(&.paths[0]),
        describe_use(&.paths[1]),
        if *.can_merge {
            "  With -merge-image-scope these kernels share an image."
        } else {
            "  They cannot share an image, since they ask different things of the device."
        }
    )]
    #[non_exhaustive]
    SharedImageScope {
        /// The name of the variable.
        variable: String,
        /// For a kernel of each image, the demangled names on its way to the variable.
        paths: [Vec<String>; 2],
        /// Whether [`ImageScope::Merge`](crate::ImageScope::Merge) puts the two in one image.
        can_merge: bool,
    },
    /// ESIMD code is to be kept apart, but SYCL code calls into it.
    #[error("'invoke_simd' calls detected, '-split-esimd' must not be specified")]
    InvokeSimdAcrossImages,
    /// A kernel that has an image to itself has both kinds of code, which are not to be kept apart.
    #[error(
        "SYCL and ESIMD entry points detected with -split-mode=per-kernel and -split-esimd=false. \
         So -split-esimd=true is mandatory."
    )]
    MixedKernel,
    /// One module is wanted, but the input has both SYCL and ESIMD code.
    #[error("some modules had to be split, '-ir-output-only' can't be used")]
    NotOneModule,
    /// ESIMD code is to be lowered and would not run without that.
    #[error("kerf does not lower ESIMD code, and '{kernel}' needs that for its call of '{callee}'")]
    #[non_exhaustive]
    EsimdLowering {
        /// The demangled name of the kernel.
        kernel: String,
        /// That of the intrinsic which it reaches.
        callee: String,
    },
    /// The format of a file has no quoting for a name.
    #[error("a {file} cannot hold the name '{}'", .name.escape_ascii())]
    #[non_exhaustive]
    UnwritableName {
        /// The kind of file, in words.
        file: &'static str,
        /// The name.
        name: Vec<u8>,
    },
}

fn describe_use(path: &[String]) -> String {
    let mut steps = path.iter();
    let kernel = steps.next().map(|kernel| format!("  '{kernel}' reaches it through:\n"));
    kernel.into_iter().chain(steps.map(|name| format!("    -> {name}\n"))).collect()
}

/// A reason why an image may not run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Warning {
    /// It uses a function with this name, which nothing is known to supply.
    UndefinedFunction(String),
    /// It uses the vtable with this name, which no input defines.
    UndefinedVtable(String),
    /// It has ESIMD code, which was to be lowered and was not.
    EsimdNotLowered,
    /// It has calls of `invoke_simd`, which a later tool has to lower.
    InvokeSimdNotLowered,
}

impl Warning {
    /// The warning as one sentence or two. `place` is what it calls the image.
    pub fn message(&self, place: &str) -> String {
        match self {
            Self::UndefinedFunction(name) => {
                format!(
                    "Undefined function {name} found in {place}. This may result in runtime errors."
                )
            }
            Self::UndefinedVtable(name) => format!(
                "no device code defines {name}, a vtable that a kernel needs. Define the class's \
                 virtual functions inline, or in a file whose kernels construct it."
            ),
            Self::InvokeSimdNotLowered => {
                format!("{place} has calls of invoke_simd, which kerf does not lower.")
            }
            Self::EsimdNotLowered => format!("{place} has ESIMD code, which kerf does not lower."),
        }
    }
}
