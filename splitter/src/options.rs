//! The choices that shape a split.

/// How to split a module. The default is what `kerf split` does: images that a runtime can load.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Which entry points share an image.
    pub mode: Mode,
    /// Whether a large image is divided into parts of about a second's work for a device compiler.
    /// It counts only under [`Mode::Auto`] and [`Pipeline::PostLink`].
    pub subdivide: bool,
    /// What counts as an entry point.
    pub entry_points: EntryPoints,
    /// Whether an image takes `SYCL_EXTERNAL` functions from other images and does not copy them.
    pub allow_dependencies: bool,
    /// Which steps surround the split.
    pub pipeline: Pipeline,
    /// How to lower specialization constants; `None` leaves them alone.
    pub spec_constants: Option<SpecConstants>,
    /// Whether an image with specialization constants is followed by a copy that has their defaults
    /// folded in.
    pub default_value_images: bool,
    /// What to do about variables with `device_image_scope`.
    pub image_scope: ImageScope,
    /// Whether the SYCL and the ESIMD code of a group are two images.
    pub split_esimd: bool,
    /// Whether the images have to run without a later tool that lowers ESIMD code. This library does
    /// not lower it, so code that calls its intrinsics is then [an error](crate::Error::EsimdLowering).
    pub lower_esimd: bool,
    /// Whether ESIMD images are [left unfinished](crate::Image::is_deferred), as input for a
    /// `sycl-post-link` that lowers them. It counts only with [`Options::split_esimd`].
    pub defer_esimd: bool,
    /// Whether compile units lose the imported entities, retained types and enums that nothing in the
    /// image leads to. A debugger then no longer finds those names.
    pub prune_debug_info: bool,
    /// Whether an image's bytes depend only on what it holds, and not on what else was linked or in
    /// which order. It implies [`Options::prune_debug_info`].
    pub canonical: bool,
    /// The age of the upstream tools to behave like.
    pub compat: Compat,
    /// Whether the caller adds the bfloat16 libraries to images that need them.
    pub device_libraries: DeviceLibraries,
}

/// Whether [library images](crate::Splitter::library_image) will follow the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceLibraries {
    /// They will, so no image asks the runtime for a second copy.
    Appended,
    /// They will not, so an image that needs one asks the runtime to load it. The runtime of 2026 cannot,
    /// so there the image has a [warning](crate::Warning::UndefinedFunction).
    #[default]
    Absent,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            spec_constants: Some(SpecConstants::ForTarget),
            image_scope: ImageScope::Merge,
            split_esimd: true,
            ..Self::upstream()
        }
    }
}

impl Options {
    /// What `sycl-post-link -split=auto` does without further flags: it leaves specialization
    /// constants alone, copies `device_image_scope` variables, and keeps ESIMD and SYCL code together.
    pub fn upstream() -> Self {
        Self {
            mode: Mode::Auto,
            subdivide: false,
            entry_points: EntryPoints::KernelsAndExternal,
            allow_dependencies: false,
            pipeline: Pipeline::PostLink,
            spec_constants: None,
            default_value_images: false,
            image_scope: ImageScope::Ignore,
            split_esimd: false,
            lower_esimd: false,
            defer_esimd: false,
            prune_debug_info: false,
            canonical: false,
            compat: Compat::Late2025,
            device_libraries: DeviceLibraries::Absent,
        }
    }

    pub(crate) fn defers_esimd(&self) -> bool {
        self.defer_esimd && self.split_esimd
    }

    /// Whether the runtime loads the bfloat16 library by a bit of the mask, and not as an image. One
    /// that gets it both ways cannot link the code.
    pub(crate) fn runtime_loads_bfloat16(&self) -> bool {
        self.compat != Compat::Mid2026 && self.device_libraries == DeviceLibraries::Absent
    }
}

/// Which entry points share an image. A module without any is one image in every mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// All: the image is the input, cleaned up.
    None,
    /// No two.
    Kernel,
    /// Those that come from one source file and ask the same of the device.
    Source,
    /// As [`Mode::Source`], but all under [`Pipeline::SingleModule`].
    #[default]
    Auto,
}

/// Which function definitions are entry points, besides kernels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryPoints {
    /// `SYCL_EXTERNAL` functions, so that other programs can link to them.
    #[default]
    KernelsAndExternal,
    /// Only virtual functions, which the runtime links to the kernels that call them.
    KernelsAndVirtual,
}

/// Which steps surround the split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pipeline {
    /// All that a runtime needs, as in `sycl-post-link`.
    #[default]
    PostLink,
    /// The same for a module that goes on to other tools, as under `-ir-output-only`.
    SingleModule,
    /// Just grouping, extraction and clean-up, as in `sycl-module-split`.
    SplitOnly,
}

/// What a specialization constant becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpecConstants {
    /// [`Native`](Self::Native) in a module for SPIR, and [`Emulated`](Self::Emulated) in any other.
    ForTarget,
    /// A specialization constant of SPIR-V.
    Native,
    /// A load from a buffer that the runtime fills.
    Emulated,
}

/// What to do about variables with `device_image_scope`, which have to be in just one image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageScope {
    /// Treat them as any other variable.
    Ignore,
    /// Define each only in the image that uses it, and fail if two do.
    Check,
    /// The same, after putting the kernels that use one in one image where their requirements agree.
    #[default]
    Merge,
}

/// The age of the upstream tools to behave like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compat {
    /// Only `spir_kernel` is a kernel, helpers keep their linkage, and virtual functions are
    /// ordinary ones.
    Mid2024,
    /// DPC++ 6.3.
    #[default]
    Late2025,
    /// Device globals are exported and imported. There are no properties for device libraries,
    /// asserts, host pipes or the register mode, and that mode keeps no kernels apart.
    Mid2026,
}
