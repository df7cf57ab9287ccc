//! The tools whose jobs can be cached, and what each reads besides its input and its libraries.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use bstr::ByteSlice;

use super::settings;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    /// `llvm-spirv`, or `llc` in its place.
    Translator,
    /// `ocloc`
    GpuCompiler,
    /// `opencl-aot`
    CpuCompiler,
}

const CPU_RUNTIME: &str = "libintelocl.so";
const CPU_SETTINGS: &str = "cl.cfg";

/// The starts of the names of the files that the CPU runtime reads from its own folder.
const CPU_RUNTIME_DATA: [&str; 5] =
    [CPU_SETTINGS, "clbltfn", "cllibrary", "libocl_svml", "__ocl_svml"];

/// Any setting of the graphics compiler or its runtime can stand in these, also one that asks for dumps.
const GPU_SETTINGS: [&str; 3] =
    ["/tmp/IntelIGC/debugFlags/Options.txt", "igdrcl.config", "neo.config"];

impl Tool {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "llvm-spirv" | "llc" => Some(Self::Translator),
            "ocloc" => Some(Self::GpuCompiler),
            "opencl-aot" => Some(Self::CpuCompiler),
            _ => None,
        }
    }

    /// The starts of the names of its own variables, which it puts together as it runs.
    pub fn prefixes(self) -> &'static [&'static str] {
        match self {
            Self::Translator => &[],
            Self::GpuCompiler => &["IGC_", "NEO"],
            Self::CpuCompiler => &["CL_CONFIG_", "VOLCANO_"],
        }
    }

    /// The files that it reads by their fixed names, whether they exist or not, given the `loaded` ones.
    /// The error says why one of them rules out caching.
    pub fn fixed_files(self, loaded: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
        match self {
            Self::Translator => Ok(Vec::new()),
            Self::GpuCompiler => {
                match GPU_SETTINGS
                    .iter()
                    .find(|file| fs::metadata(file).is_ok_and(|file| file.len() > 0))
                {
                    Some(path) => Err(format!("it takes settings from '{path}'")),
                    None => Ok(GPU_SETTINGS.map(PathBuf::from).into()),
                }
            }
            Self::CpuCompiler => {
                let runtimes = loaded.iter().filter(|path| name_starts_with(path, CPU_RUNTIME));
                let data = Vec::from_iter(runtimes.flat_map(|runtime| cpu_runtime_data(runtime)));
                let mut settings = data.iter().filter(|path| path.ends_with(CPU_SETTINGS));
                settings.try_for_each(|path| check_cpu_settings(path))?;
                Ok(data)
            }
        }
    }

    /// The libraries that the OpenCL loader may pick for `program`, by path or by name, for each place
    /// in which it looks. A job's trace cannot tell these, since a text file names them.
    pub fn opencl_icds(self, program: &Path) -> Vec<Vec<PathBuf>> {
        if self != Self::CpuCompiler {
            return Vec::new();
        }
        let given = env::var_os("OCL_ICD_FILENAMES").unwrap_or_default();
        let given = env::split_paths(&given).filter(|path| !path.as_os_str().is_empty()).collect();
        let chosen = ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"]
            .map(|name| env::var_os(name).map(PathBuf::from));
        let prefixes = [
            Some("/".into()),
            program.parent().map(|folder| folder.join("..")),
            env::var_os("CONDA_PREFIX").map(PathBuf::from),
        ];
        let usual = prefixes.map(|prefix| Some(prefix?.join("etc/OpenCL/vendors")));
        let places = chosen.into_iter().chain(usual);
        places.map(|place| place.map(icds_at).unwrap_or_default()).chain([given]).collect()
    }
}

/// `place` is a folder of `.icd` files, one such file, or a library.
fn icds_at(place: PathBuf) -> Vec<PathBuf> {
    let is_list = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "icd");
    if place.is_file() && !is_list(&place) {
        return vec![place];
    }
    let lists = sorted_entries(&place).into_iter().chain([place]).filter(is_list);
    let first_line = |text: Vec<u8>| Some(text.lines().next()?.trim_ascii().to_path().ok()?.into());
    lists.filter_map(|list| first_line(fs::read(list).ok()?)).collect()
}

fn cpu_runtime_data(library: &Path) -> Vec<PathBuf> {
    let places = [Some(library.to_owned()), fs::canonicalize(library).ok()].into_iter().flatten();
    let folders = places.filter_map(|path| fs::canonicalize(path.parent()?).ok());
    let entries = indexmap::IndexSet::<_>::from_iter(folders).into_iter();
    let is_data =
        |path: &PathBuf| CPU_RUNTIME_DATA.iter().any(|start| name_starts_with(path, start));
    entries.flat_map(|folder| sorted_entries(&folder)).filter(is_data).collect()
}

/// Each line is `NAME = VALUE` or a comment, and acts as the variable of that name.
fn check_cpu_settings(path: &Path) -> Result<(), String> {
    let text = fs::read(path).unwrap_or_default();
    let lines = text.lines().filter(|line| !line.trim_ascii().starts_with(b"#"));
    let mut settings = lines.filter_map(|line| line.split_once_str("="));
    match settings
        .find(|setting| !settings::touches_no_file(setting.0.trim_ascii(), setting.1.trim_ascii()))
    {
        Some((name, _)) => {
            Err(format!("'{}' sets {}", path.display(), name.trim_ascii().as_bstr()))
        }
        None => Ok(()),
    }
}

fn name_starts_with(path: &Path, start: &str) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with_str(start))
}

fn sorted_entries(folder: &Path) -> BTreeSet<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The make, model and features of this machine's processor.
pub fn processor() -> Option<Vec<u8>> {
    const FIELDS: [&str; 7] =
        ["vendor_id", "cpu family", "model\t", "flags", "Features", "CPU implementer", "CPU part"];
    let all = fs::read("/proc/cpuinfo").ok()?;
    let first = all.lines().take_while(|line| !line.is_empty());
    let fields: Vec<_> =
        first.filter(|line| FIELDS.iter().any(|field| line.starts_with_str(field))).collect();
    (!fields.is_empty()).then(|| fields.join(&b'\n'))
}
