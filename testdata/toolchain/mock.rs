//! A compiler driver and its tools for the tests of `kerf run`. Its name says which of them it is.
//!
//! Each run adds a line to the file `log`. `MOCK_EDITION`, at compile time, makes another binary.

mod objects;

use std::io::Write;
use std::path::Path;
use std::process::{Command, exit};
use std::time::Duration;
use std::{env, fs, thread};

const EDITION: &str = env!("MOCK_EDITION");

/// Compiled as a library, this stands for a device compiler's.
#[unsafe(no_mangle)]
pub extern "C" fn mock_edition() -> *const u8 {
    EDITION.as_ptr()
}

unsafe extern "C" {
    fn dlopen(name: *const std::ffi::c_char, flags: i32) -> *mut u8;
}

fn log(line: &str) {
    let mut file = fs::File::options().append(true).create(true).open("log").unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn values<'a>(args: &'a [String], option: &str) -> Vec<&'a str> {
    args.windows(2).filter(|pair| pair[0] == option).map(|pair| &*pair[1]).collect()
}

fn expand(arg: String) -> Vec<String> {
    let Some(file) = arg.strip_prefix('@') else { return vec![arg] };
    let text = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
    text.split_whitespace().flat_map(|word| expand(word.trim_matches('"').into())).collect()
}

fn main() {
    let program = env::args().next().unwrap();
    let args: Vec<String> = env::args().skip(1).flat_map(expand).collect();
    let (folder, name) = program.rsplit_once('/').unwrap();
    let output = values(&args, "-o").pop().unwrap_or_default();
    match name {
        "icpx" if args.iter().any(|arg| arg == "-###") => print_plan(folder, &args, output),
        "icpx" => {
            log("driver");
            fs::write(output, "by the driver").unwrap();
            exit(values(&args, "--exit").pop().map_or(0, |status| status.parse().unwrap()));
        }
        "sycl-post-link" => {
            log(name);
            let input = args.last().unwrap();
            assert!(fs::metadata(input).unwrap().len() > 0);
            fs::write(output, format!("[Code]\n{input}\n")).unwrap();
        }
        "ld" => {
            let lists = args[2..].iter().map(|path| fs::read_to_string(path).unwrap());
            let images = String::from_iter(lists);
            let images = Vec::from_iter(images.lines().map(|path| fs::read(path).unwrap()));
            fs::write(output, images.concat()).unwrap();
            let folder = fs::metadata(env::var("TMPDIR").unwrap()).unwrap();
            fs::write("mode", format!("{:o}", std::os::unix::fs::MetadataExt::mode(&folder) & 0o777)).unwrap();
            if Path::new("crash").exists() {
                std::process::abort();
            }
        }
        "ld.gold" => objects::link(&args, output),
        "clang-offload-bundler" | "spirv-to-ir-wrapper" | "clang-offload-wrapper" | "llc" => objects::stand_in(name, &args, output),
        "cat" => fs::write(output, Vec::from_iter(args[2..].iter().flat_map(|path| fs::read(path).unwrap()))).unwrap(),
        "ccache" if args[0] == "--get-config" => println!("{}", env::var("CCACHE_COMPILERCHECK").unwrap()),
        "ccache" => exit(Command::new(&args[0]).args(&args[1..]).env("UNCACHED_ERR_FD", "2").status().unwrap().code().unwrap()),
        "remote" => {
            log(&format!("remote {}", args[0]));
            exit(Command::new(&args[1]).args(&args[2..]).status().unwrap().code().unwrap());
        }
        "llvm-link" | "llvm-foreach" | "file-table-tform" => {
            eprintln!("the stock {name} fails");
            exit(9);
        }
        _ => compile_image(name, &args, output),
    }
}

/// `--tool NAME` adds a target, `-Xtool`, `-Xlink` and `-Xsplit` pass a word on, and `--line` adds
/// text. `--library FILE` adds a second link, and `--bitcode` asks for images in that form.
/// `--split MODE` replaces `kernel`, and `-fno-sycl-rdc` adds a second reader of the linked module.
/// `-B FOLDER` is searched for all tools but `llvm-foreach`.
fn print_plan(bin: &str, args: &[String], output: &str) {
    let temporary = |name: &str| format!("{}/{}-{name}", env::var("TMPDIR").unwrap(), std::process::id());
    let job = |name: &str, parts: &[&[&str]]| {
        let own = values(args, "-B").pop().map(|folder| format!("{folder}/{name}"));
        let own = own.filter(|path| name != "llvm-foreach" && Path::new(path).exists());
        let program = own.unwrap_or(format!("{bin}/{name}"));
        for word in [&*program].iter().chain(&parts.concat()) {
            eprint!(" \"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$"));
        }
        eprintln!();
    };
    let version = values(args, "--release").pop().unwrap_or("2025.3.2");
    eprintln!("Mock oneAPI DPC++/C++ Compiler {version}\nTarget: mock\nInstalledDir: {bin}");
    values(args, "--line").iter().for_each(|line| eprintln!("{}", line.replace('_', " ")));
    if args.iter().any(|arg| arg == "-c") {
        return job("cc1", &[]);
    }
    if args.iter().any(|arg| arg.ends_with(".o")) {
        return objects::print_plan(&job, args, output);
    }
    let inputs = Vec::from_iter(args.iter().map(|arg| &**arg).filter(|arg| arg.ends_with(".ll")));
    let [linked, table, code] = ["linked.bc", "all.table", "code.txt"].map(temporary);
    job("llvm-link", &[&inputs, &values(args, "-Xlink"), &["-o", &linked]]);
    let [libraries, completed] = [values(args, "--library").join(" "), temporary("completed.bc")];
    if !libraries.is_empty() {
        job("llvm-link", &[&["-only-needed", &linked], &Vec::from_iter(libraries.split(' ')), &["-o", &completed]]);
    }
    if args.iter().any(|arg| arg == "-fno-sycl-rdc") {
        job("llvm-link", &[&[&linked, "-o", &temporary("second.bc")]]);
    }
    let module = if libraries.is_empty() { &linked } else { &completed };
    let form = if args.iter().any(|arg| arg == "--bitcode") { "-S=false" } else { "-S" };
    let mode = format!("-split={}", values(args, "--split").pop().unwrap_or("kernel"));
    let split = [&mode, "-symbols", "-device-globals", form, "-o", &table, module];
    job("sycl-post-link", &[&values(args, "-Xsplit"), &split]);
    job("file-table-tform", &[&["-extract=Code", "-drop_titles", "-o", &code, &table]]);
    let mut tools = values(args, "--tool");
    if tools.is_empty() {
        tools.push("llvm-spirv");
    }
    let lists = Vec::from_iter(tools.iter().map(|tool| temporary(&format!("{tool}.txt"))));
    for (tool, list) in tools.iter().zip(&lists) {
        let options = [("in-file-list", &code), ("in-replace", &code), ("out-file-list", list), ("out-replace", list)];
        let mut options = options.map(|(name, path)| format!("--{name}={path}")).to_vec();
        options.extend(args.iter().any(|arg| arg == "-save-temps").then(|| "--out-dir=.".into()));
        let command = ["--", &format!("{bin}/{tool}"), "-o", list];
        job("llvm-foreach", &[&Vec::from_iter(options.iter().map(|option| &**option)), &command, &values(args, "-Xtool"), &[&code]]);
    }
    if args.iter().any(|arg| arg == "-save-temps") {
        return job("cat", &[&["-o", output, &format!("@{}", lists[0])]]);
    }
    job("ld", &[&["-o", output], &Vec::from_iter(lists.iter().map(|list| &**list))]);
}

/// Its output has all that a real tool's depends on. Kernels with certain names make it misbehave.
fn compile_image(name: &str, args: &[String], output: &str) {
    log(name);
    let input = args.last().unwrap();
    let image = String::from_utf8_lossy(&fs::read(input).unwrap()).into_owned();
    let drivers = env::var("OCL_ICD_FILENAMES").unwrap_or("libintelocl.so".into());
    match name {
        "ocloc" => _ = unsafe { dlopen(c"libigc.so.2".as_ptr(), 2) },
        "opencl-aot" => _ = unsafe { dlopen(std::ffi::CString::new(drivers).unwrap().as_ptr(), 2) },
        _ => {}
    }
    if image.contains("@spawning") {
        Command::new("true").env_clear().status().unwrap();
    }
    if image.contains("@upgrading") {
        _ = fs::rename("upgrade", "lib/libigc.so.2");
    }
    let await_until = |is_done: &dyn Fn() -> bool| {
        assert!((0..6000).any(|_| is_done() || { thread::sleep(Duration::from_millis(10)); false }));
    };
    if let Ok(count) = env::var("MOCK_TOGETHER") {
        await_until(&|| fs::read_to_string("log").unwrap().matches(name).count() >= count.parse().unwrap());
    }
    if image.contains("@counted") {
        thread::sleep(Duration::from_millis(50));
    }
    if image.contains("@slow") && Path::new("stall").exists() {
        fs::write(output, "half").unwrap();
        log("stalled");
        await_until(&|| !Path::new("stall").exists());
        exit(1);
    }
    if image.contains("@chatty") {
        println!("done");
        eprintln!("warning: {} is odd", if Path::new(input).exists() { input } else { "nothing" });
    }
    if image.contains("@bad") {
        fs::write(output, "half").unwrap();
        eprintln!("cannot compile this");
        exit(3);
    }
    // These names occur in no file.
    let names = ["igc_enablelevel", "cl_config_cpu_level", "mock_unknown"].map(str::to_uppercase);
    let mut variables = Vec::from_iter(names.iter().map(|name| {
        env::vars().find(|(key, _)| key.to_uppercase() == *name).map(|(_, value)| value)
    }));
    variables.push(env::var("MOCK_SETTINGS").ok().map(|path| fs::read_to_string(&path).unwrap_or(path)));
    fs::write(output, format!("{name} {EDITION} {:?} {variables:?}\n{image}", &args[2..args.len() - 1])).unwrap();
    log("end");
}
