//! Finding all the files that make up a tool: the program, and what it loads.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use bstr::ByteSlice;
use object::ReadCache;
use object::read::elf::{ElfFile64, ProgramHeader};

use super::key::Tool;

/// What the compilers load by name once they run.
const GPU_LIBRARIES: &str =
    "libigc.so.1 libigc.so.2 libigdfcl.so.1 libigdfcl.so.2 libiga64.so.1 libiga64.so.2";
const CPU_LIBRARY: &str = "libintelocl.so";

/// The starts of the names of the CPU runtime's other parts, which lie beside its library.
#[rustfmt::skip]
const CPU_RUNTIME_PARTS: [&str; 9] = [
    "cl.cfg", "clbltfn", "cllibrary", "libcommon_clang", "libocl_svml", "__ocl_svml", "libOclCpuBackEnd",
    "libcpu_device", "libtask_executor",
];

/// The file that starting `program` runs.
pub fn locate(program: &Path) -> Option<PathBuf> {
    let on_path = || {
        env::split_paths(&env::var_os("PATH")?)
            .map(|it| it.join(program))
            .find(|it| is_executable(it))
    };
    if program.components().count() > 1 { Some(program.into()) } else { on_path() }
}

fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    let has_right = |it: &fs::Metadata| std::os::unix::fs::MetadataExt::mode(it) & 0o111 != 0;
    #[cfg(not(unix))]
    let has_right = |_: &fs::Metadata| true;
    fs::metadata(path).is_ok_and(|it| it.is_file() && has_right(&it))
}

/// The files in an order that does not depend on where they lie, or why they cannot be known.
pub fn files_of(tool: Tool, program: &Path) -> Result<Vec<PathBuf>, String> {
    let program = locate(program).ok_or("it is not on the PATH")?;
    let drivers = if tool == Tool::CpuCompiler { opencl_drivers(&program) } else { Vec::new() };
    let (by_path, by_name): (Vec<_>, Vec<_>) =
        drivers.into_iter().partition(|it| it.components().count() > 1);
    let mut plugins = OsString::from(match tool {
        Tool::Translator => String::new(),
        Tool::GpuCompiler => GPU_LIBRARIES.into(),
        Tool::CpuCompiler => format!("{GPU_LIBRARIES} {CPU_LIBRARY}"),
    });
    for name in by_name.iter().map(|it| it.as_os_str()).chain(env::var_os("LD_PRELOAD").as_deref())
    {
        plugins.extend([" ".as_ref(), name]);
    }

    let (mut files, mut seen, mut loader) = (Vec::new(), BTreeSet::new(), None);
    let mut programs = VecDeque::from([program]);
    while let Some(path) = programs.pop_front() {
        let real =
            fs::canonicalize(&path).map_err(|_| format!("'{}' cannot be read", path.display()))?;
        if !seen.insert(real.clone()) {
            continue;
        }
        match Kind::of(&real) {
            Kind::Script(text) => programs.extend(programs_named_in(&text, &real)),
            Kind::Dynamic(its_loader) => {
                files.extend(libraries(loader.insert(its_loader), &real, &plugins)?)
            }
            Kind::Static => {}
            Kind::Unknown => {
                return Err(format!("kerf cannot tell what '{}' loads", path.display()));
            }
        }
        files.push(real);
    }
    for driver in by_path.into_iter().filter(|it| it.is_file()) {
        // A driver that the loader refuses is not used, so its own bytes say enough.
        files.extend(
            loader.iter().flat_map(|it| libraries(it, &driver, &OsString::new())).flatten(),
        );
        files.push(driver);
    }
    let runtimes = files.iter().filter(|it| name_starts_with(it, CPU_LIBRARY));
    let parts: Vec<_> = runtimes.flat_map(|it| cpu_runtime_parts(it)).collect();
    let mut seen = BTreeSet::new();
    Ok(files
        .into_iter()
        .chain(parts)
        .filter_map(|it| fs::canonicalize(it).ok())
        .filter(|it| seen.insert(it.clone()))
        .collect())
}

enum Kind {
    Script(Vec<u8>),
    /// With the path of its loader.
    Dynamic(PathBuf),
    Static,
    Unknown,
}

impl Kind {
    fn of(path: &Path) -> Self {
        let Ok(file) = fs::File::open(path).map(ReadCache::new) else { return Self::Unknown };
        let Ok(elf) = ElfFile64::<object::Endianness, _>::parse(&file) else {
            return fs::read(path)
                .ok()
                .filter(|it| it.starts_with(b"#!"))
                .map_or(Self::Unknown, Self::Script);
        };
        let mut headers = elf.elf_program_headers().iter();
        let loader =
            headers.find_map(|it| it.interpreter(elf.endian(), &file).ok()??.to_path().ok());
        loader.map_or(Self::Static, |it| Self::Dynamic(it.into()))
    }
}

/// Asks the system's loader, which alone knows its whole search. `plugins` are looked up as well.
fn libraries(loader: &Path, file: &Path, plugins: &OsString) -> Result<Vec<PathBuf>, String> {
    let mut command = Command::new(loader);
    command.arg("--list").arg(file).env("LD_PRELOAD", plugins).stdin(Stdio::null());
    let listed = command.output().ok().filter(|it| it.status.success());
    let listed = listed
        .ok_or_else(|| format!("the loader cannot list the libraries of '{}'", file.display()))?;
    // A line is `NAME => PATH (ADDRESS)`, or just `PATH (ADDRESS)`.
    let path_in = |line: &[u8]| {
        let (line, _) = line.rsplit_once_str(" (0x")?;
        let path = line.split_once_str(" => ").map_or(line.trim_ascii(), |it| it.1);
        path.contains(&b'/').then(|| path.to_path().ok().map(Path::to_owned))?
    };
    Ok(listed.stdout.lines().filter_map(path_in).collect())
}

/// A wrapper is as much the programs that it runs. Each of its words may name one: as a path, beside
/// the script or on the `PATH`.
fn programs_named_in(script: &[u8], path: &Path) -> Vec<PathBuf> {
    let quoted = script.split(|byte| b"\"'\n".contains(byte));
    let bare =
        script.split(|byte| byte.is_ascii_whitespace() || b"\"'=;!(){}<>|&`,".contains(byte));
    let words =
        indexmap::IndexSet::<_>::from_iter(bare.chain(quoted).filter_map(|it| it.to_path().ok()));
    let beside =
        |word: &Path| path.parent().map(|it| it.join(word.strip_prefix("/").unwrap_or(word)));
    let candidates = words.into_iter().flat_map(|word| [locate(word), beside(word)]);
    candidates.flatten().filter(|it| is_executable(it)).collect()
}

/// The libraries that an OpenCL loader may pick, by path or by name.
fn opencl_drivers(program: &Path) -> Vec<PathBuf> {
    let given = env::var_os("OCL_ICD_FILENAMES").unwrap_or_default();
    let mut drivers: Vec<_> =
        env::split_paths(&given).filter(|it| !it.as_os_str().is_empty()).collect();
    let chosen = ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"]
        .into_iter()
        .filter_map(env::var_os)
        .map(PathBuf::from);
    let prefixes = [
        Some("/".into()),
        program.parent().map(|it| it.join("..")),
        env::var_os("CONDA_PREFIX").map(PathBuf::from),
    ];
    for place in
        chosen.chain(prefixes.into_iter().flatten().map(|it| it.join("etc/OpenCL/vendors")))
    {
        if place.is_file() && place.extension().is_none_or(|it| it != "icd") {
            drivers.push(place);
            continue;
        }
        let lists =
            sorted_entries(&place).into_iter().chain([place]).filter_map(|it| fs::read(it).ok());
        drivers.extend(
            lists.filter_map(|it| Some(it.lines().next()?.trim_ascii().to_path().ok()?.to_owned())),
        );
    }
    drivers
}

fn cpu_runtime_parts(library: &Path) -> Vec<PathBuf> {
    let folders = [Some(library.to_owned()), fs::canonicalize(library).ok()].into_iter().flatten();
    let entries = folders.flat_map(|it| sorted_entries(&it.with_file_name("")));
    entries
        .filter(|it| {
            it.is_file() && CPU_RUNTIME_PARTS.iter().any(|start| name_starts_with(it, start))
        })
        .collect()
}

fn name_starts_with(path: &Path, start: &str) -> bool {
    path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with_str(start))
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    Vec::from_iter(BTreeSet::from_iter(entries.map(|it| it.path())))
}

/// The make, model and features of this machine's processor.
pub fn processor() -> Option<Vec<u8>> {
    const FIELDS: [&str; 7] =
        ["vendor_id", "cpu family", "model\t", "flags", "Features", "CPU implementer", "CPU part"];
    let all = fs::read("/proc/cpuinfo").ok()?;
    let first = all.lines().take_while(|it| !it.is_empty());
    let fields: Vec<_> =
        first.filter(|line| FIELDS.iter().any(|it| line.starts_with_str(it))).collect();
    (!fields.is_empty()).then(|| fields.join(&b'\n'))
}
