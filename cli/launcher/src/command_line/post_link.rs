//! The command line of `sycl-post-link`.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap_lex::OsStrExt;
use kerf_splitter::{
    Compat, DeviceLibraries, EntryPoints, IdQueriesRange, ImageScope, Mode, Options, Pipeline,
    PropertyOptions, SpecConstants,
};

use super::common::{self, Common};
use super::syntax::{Opt, Syntax, choose};

/// A flag that is an `Option` counts in [`Settings::check`] once it is given, even as `false`.
#[derive(Default)]
pub struct Settings {
    pub common: Common,
    pub outputs: Vec<Output>,
    pub out_dir: Option<PathBuf>,
    pub device_lib_dir: Option<PathBuf>,
    pub device_configs: Vec<PathBuf>,
    pub ir_output_only: bool,
    pub force: bool,
    pub symbols: bool,
    properties: bool,
    uses_2023_spelling: bool,
    only_kernels: bool,
    id_queries_range: IdQueriesRange,
    pub(crate) merge_image_scope: bool,
    spec_constants: Option<SpecConstants>,
    default_spec_constants: Option<bool>,
    split_esimd: Option<bool>,
    lower_esimd: Option<bool>,
    device_globals: Option<bool>,
    param_info: Option<bool>,
    program_metadata: Option<bool>,
    kernel_names: Option<bool>,
    exported_symbols: Option<bool>,
    imported_symbols: Option<bool>,
}

/// `-o [TARGET,]FILE`
pub struct Output {
    pub target: Option<String>,
    pub file: PathBuf,
}

impl Output {
    fn parse(value: &OsStr) -> Self {
        let (target, file) = match value.split_once(",") {
            Some((target, file)) if !file.is_empty() => (target, file),
            _ => (OsStr::new(""), value),
        };
        Self {
            target: (!target.is_empty()).then(|| target.display().to_string()),
            file: file.into(),
        }
    }
}

impl AsMut<Common> for Settings {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

const SPEC_CONSTANT_MODES: [(&str, SpecConstants); 2] =
    [("native", SpecConstants::Native), ("emulation", SpecConstants::Emulated)];

/// The same as drivers up to 2023 spell them. Those get property files without asking.
const OLD_SPEC_CONSTANT_MODES: [(&str, SpecConstants); 2] =
    [("rt", SpecConstants::Native), ("default", SpecConstants::Emulated)];

const ID_RANGES: [(&str, IdQueriesRange); 3] = [
    ("int", IdQueriesRange::Int),
    ("uint", IdQueriesRange::Uint),
    ("size_t", IdQueriesRange::SizeT),
];

/// These only tune the lowering of ESIMD code, which kerf does not do.
const fn esimd_tuning(name: &'static str) -> Opt<Settings> {
    Opt::flag(name, "Accepted; it concerns only ESIMD code", |_, _| {})
}

pub const SYNTAX: Syntax<Settings> = Syntax {
    about: "Make device images and their table, with the command line of sycl-post-link",
    operands: "[INPUT]",
    max_operands: 1,
    options: &[
        Opt::value(
            "o",
            "[TARGET,]FILE",
            "A table to write, of the images that TARGET can run",
            |settings, value| {
                settings.outputs.push(Output::parse(value));
                Ok(())
            },
        ),
        Opt::value(
            "out-dir",
            "DIR",
            "Where the images go [default: beside the table]",
            |settings, dir| {
                settings.out_dir = Some(dir.into());
                Ok(())
            },
        ),
        common::text_option(),
        Opt::flag("f", "Allow bitcode on a terminal", |settings, on| settings.force = on),
        Opt::flag("ir-output-only", "Write one module and no table", |settings, on| {
            settings.ir_output_only = on
        }),
        common::split_option(),
        Opt::flag(
            "emit-only-kernels-as-entry-points",
            "Drop unused SYCL_EXTERNAL functions",
            |settings, on| settings.only_kernels = on,
        ),
        common::dependencies_option(),
        common::dynamic_linking_option(),
        Opt::flag("symbols", "Write each image's .sym file", |settings, on| settings.symbols = on),
        Opt::flag("properties", "Write each image's .prop file", |settings, on| {
            settings.properties = on
        }),
        Opt::flag("emit-param-info", "List removed kernel parameters in it", |settings, on| {
            settings.param_info = Some(on)
        }),
        Opt::flag("emit-program-metadata", "List work-group sizes in it", |settings, on| {
            settings.program_metadata = Some(on)
        }),
        Opt::flag("emit-kernel-names", "List kernels in it", |settings, on| {
            settings.kernel_names = Some(on)
        }),
        Opt::flag("emit-exported-symbols", "List exported functions in it", |settings, on| {
            settings.exported_symbols = Some(on)
        }),
        Opt::flag("emit-imported-symbols", "List imported functions in it", |settings, on| {
            settings.imported_symbols = Some(on)
        }),
        Opt::value(
            "id-queries-range",
            "int|uint|size_t",
            "State in it the type that holds all ids",
            |settings, range| {
                choose(range, &ID_RANGES).map(|range| settings.id_queries_range = range)
            },
        ),
        common::compat_option(),
        common::prune_option(),
        common::canonical_option(),
        common::jobs_option(),
        common::timings_option(),
        Opt::value(
            "spec-const",
            "native|emulation",
            "Lower specialization constants",
            |settings, mode| {
                let old = choose(mode, &OLD_SPEC_CONSTANT_MODES);
                settings.uses_2023_spelling = old.is_ok();
                settings.spec_constants =
                    Some(old.or_else(|_| choose(mode, &SPEC_CONSTANT_MODES))?);
                Ok(())
            },
        ),
        Opt::flag(
            "generate-device-image-default-spec-consts",
            "Add images with their defaults folded in",
            |settings, on| settings.default_spec_constants = Some(on),
        ),
        Opt::flag(
            "device-globals",
            "Describe device globals and check their scope",
            |settings, on| settings.device_globals = Some(on),
        ),
        Opt::value("device-lib-dir", "DIR", "Where the bfloat16 libraries are", |settings, dir| {
            settings.device_lib_dir = Some(dir.into());
            Ok(())
        }),
        Opt::flag(
            "merge-image-scope",
            "Join the kernels that use one device_image_scope variable",
            |settings, on| settings.merge_image_scope = on,
        ),
        Opt::value("device-config", "FILE", "More devices for -o TARGET,FILE", |settings, path| {
            settings.device_configs.push(path.into());
            Ok(())
        }),
        Opt::flag("split-esimd", "Write ESIMD code apart from SYCL code", |settings, on| {
            settings.split_esimd = Some(on)
        }),
        Opt::flag("lower-esimd", "Fail at ESIMD code that has to be lowered", |settings, on| {
            settings.lower_esimd = Some(on)
        }),
        esimd_tuning("lower-esimd-force-stateless-mem"),
        esimd_tuning("force-disable-esimd-opt"),
        esimd_tuning("O0"),
        esimd_tuning("O1"),
        esimd_tuning("O2"),
        esimd_tuning("O3"),
        esimd_tuning("Os"),
        esimd_tuning("Oz"),
    ],
    examples: &[
        "-split=auto -symbols -properties -S linked.ll -o app.table",
        "-split=auto -ir-output-only -S linked.ll -o cleaned.ll",
    ],
};

impl Settings {
    /// Rejects what upstream rejects, in its order and its words.
    pub fn check(&self) -> Result<(), String> {
        let table_actions = [
            ("split-esimd", self.split_esimd.is_some()),
            ("symbols", self.symbols),
            ("properties", self.properties),
            ("emit-param-info", self.param_info.is_some()),
            ("emit-program-metadata", self.program_metadata.is_some()),
            ("emit-kernel-names", self.kernel_names.is_some()),
            ("emit-exported-symbols", self.exported_symbols.is_some()),
            ("emit-imported-symbols", self.imported_symbols.is_some()),
        ];
        let table_action =
            table_actions.into_iter().find_map(|(name, given)| given.then_some(name));
        let has_action = table_action.is_some()
            || self.common.split.is_some()
            || self.lower_esimd.is_some()
            || self.spec_constants.is_some()
            || self.device_globals.is_some();
        if !has_action {
            return Err("no actions specified; try --help for usage info".into());
        }

        let needs_table = (matches!(self.common.split, Some(Mode::Source | Mode::Kernel)))
            .then_some("split=")
            .or(table_action)
            .or(self.default_spec_constants.map(|_| "generate-device-image-default-spec-consts"));
        match needs_table.filter(|_| self.ir_output_only) {
            Some(name) => Err(format!("error: -{name} can't be used with -ir-output-only")),
            None => Ok(()),
        }
    }

    pub fn split_options(&self) -> Result<Options, String> {
        let mut options = self.common.options()?;
        if self.common.split.is_none() && options.compat == Compat::Mid2026 {
            options.mode = Mode::Auto;
        }
        if self.only_kernels {
            options.entry_points = EntryPoints::KernelsAndVirtual;
        }
        if self.ir_output_only {
            options.pipeline = Pipeline::SingleModule;
        }
        options.device_libraries = match self.device_lib_dir {
            Some(_) => DeviceLibraries::Appended,
            None => DeviceLibraries::Absent,
        };
        options.spec_constants = self.spec_constants;
        options.default_value_images = self.default_spec_constants == Some(true);
        options.split_esimd = self.split_esimd == Some(true);
        options.lower_esimd = self.lower_esimd == Some(true);
        if self.merge_image_scope {
            options.image_scope = ImageScope::Merge;
        } else if self.device_globals == Some(true) {
            options.image_scope = ImageScope::Check;
        }
        Ok(options)
    }

    /// Drivers up to 2024 expect them without asking.
    pub fn writes_properties(&self, compat: Compat) -> bool {
        self.properties || self.uses_2023_spelling || compat == Compat::Mid2024
    }

    pub fn property_options(&self) -> PropertyOptions {
        let mut options = PropertyOptions::upstream();
        options.id_queries_range = self.id_queries_range;
        options.param_info = self.param_info == Some(true);
        options.program_metadata = self.program_metadata == Some(true);
        options.kernel_names = self.kernel_names == Some(true);
        options.exported_symbols = self.exported_symbols == Some(true);
        options.device_globals = self.device_globals == Some(true);
        options.imported_symbols = self.imported_symbols == Some(true);
        options
    }
}
