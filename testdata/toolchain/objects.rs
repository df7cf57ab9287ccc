//! The plans for a link of objects and archives, and the tools that only they have.

use std::{env, fs};

use super::{log, values};

const BUNDLE: &str = "sycl-spir64-unknown-unknown";

/// `-g` and `--offload-compress` reach the wrapper, `-Xlinker`, `-z` and `-l` the host link, and
/// `-Xwrapper` the wrapper of either driver.
pub fn print_plan(job: &dyn Fn(&str, &[&[&str]]), args: &[String], output: &str) {
    let has = |option: &str| args.windows(2).any(|pair| pair[1] == option && pair[0] != "-z");
    let folder = if has("-save-temps") { ".".into() } else { env::var("TMPDIR").unwrap() };
    let temporary = |name: &str| format!("{folder}/{}-{name}", std::process::id());
    let is_input = |arg: &&str| arg.ends_with(".o") || arg.ends_with(".a") || arg.starts_with("-l");
    let inputs = Vec::from_iter(args.iter().map(|arg| &**arg).filter(is_input));
    let (start, end) = (["-o", output, "-Llib"], [values(args, "-Xlinker"), values(args, "-z").iter().flat_map(|word| ["-z", word]).collect(), vec!["-lsycl"]].concat());
    if has("--offload-new-driver") && !has("--no-offload-new-driver") {
        let linker = format!("--linker-path={}", env::current_dir().unwrap().join("bin/ld.gold").display());
        return job("clang-linker-wrapper", &[&values(args, "-Xwrapper"), &["--host-triple=x86_64", &linker], &start, &inputs, &end]);
    }

    let (mut modules, mut host_parts) = (Vec::new(), Vec::new());
    for input in inputs.iter().filter(|input| !input.starts_with("-l")) {
        let [host, device, module] = ["host.o", "device.o", "bc"].map(|ending| temporary(&format!("{input}.{ending}")));
        let rest = [&*format!("-input={input}"), &format!("-output={device}"), "-unbundle", "-allow-missing-bundles"].map(String::from);
        let rest = rest.each_ref().map(|word| &**word);
        if input.ends_with(".o") {
            job("clang-offload-bundler", &[&["-type=o", &format!("-targets=host-x86_64,{BUNDLE}"), &format!("-output={host}")], &rest]);
            job("spirv-to-ir-wrapper", &[&[&device, "-o", &module]]);
            modules.push(module);
            host_parts.push(host);
        } else {
            job("clang-offload-bundler", &[&["-type=aoo", &format!("-targets={BUNDLE}")], &rest]);
            for_each(job, "spirv-to-ir-wrapper", &device, &module);
            modules.push(format!("@{module}"));
            host_parts.push(input.to_string());
        }
    }
    let [linked, table, code, results, complete, wrapped, object] =
        ["linked.bc", "a.table", "code.txt", "results.txt", "b.table", "wrapped.bc", "wrapped.o"].map(temporary);
    job("llvm-link", &[&Vec::from_iter(modules.iter().map(|path| &**path)), &["-o", &linked]]);
    job("sycl-post-link", &[&["-split=kernel", "-symbols", "-properties", "-S", "-o", &table, &linked]]);
    job("file-table-tform", &[&["-extract=Code", "-drop_titles", "-o", &code, &table]]);
    for_each(job, "llvm-spirv", &code, &results);
    job("file-table-tform", &[&["-replace=Code,Code", "-o", &complete, &table, &results]]);
    let options = [("-g", "-compile-opts=-g -x"), ("--offload-compress", "-offload-compress")];
    let options = Vec::from_iter(options.iter().filter(|option| has(option.0)).map(|option| option.1));
    let fixed = ["-host=x86_64-unknown-linux-gnu", "-target=spir64", "-kind=sycl", "-batch", &complete];
    job("clang-offload-wrapper", &[&["-o", &wrapped], &options, &values(args, "-Xwrapper"), &fixed]);
    job("llc", &[&["-filetype=obj", "-o", &object, &wrapped]]);
    job("ld.gold", &[&start, &Vec::from_iter(host_parts.iter().map(|path| &**path)), &[&object], &end]);
}

fn for_each(job: &dyn Fn(&str, &[&[&str]]), tool: &str, inputs: &str, outputs: &str) {
    let options = [("in-file-list", inputs), ("in-replace", inputs), ("out-file-list", outputs), ("out-replace", outputs)];
    let options = options.map(|(name, path)| format!("--{name}={path}"));
    job("llvm-foreach", &[&options.each_ref().map(|word| &**word), &["--", &format!("bin/{tool}"), "-o", outputs, inputs]]);
}

/// It lists its inputs and the temporary files that it sees, and then gives the wrapped object.
pub fn link(args: &[String], output: &str) {
    let shown = |path: &str| path.split_once('-').filter(|_| path.starts_with(['/', '.'])).map_or(path.to_owned(), |_| path.rsplit('-').next().unwrap().into());
    let files = fs::read_dir(env::var("TMPDIR").unwrap()).unwrap().map(|entry| shown(entry.unwrap().path().to_str().unwrap()));
    let head = format!("{}\nfiles: {}\n", Vec::from_iter(args.iter().map(|arg| shown(arg))).join(" "), Vec::from_iter(files).join(" "));
    let wrapped = fs::read(args.iter().find(|arg| arg.ends_with("wrapped.o")).unwrap()).unwrap();
    fs::write(output, [head.as_bytes(), &wrapped].concat()).unwrap();
}

/// A stock tool that gives an empty module, or else a word in place of its result.
pub fn stand_in(name: &str, args: &[String], output: &str) {
    log(name);
    args.iter().filter_map(|arg| arg.strip_prefix("-output=")).for_each(|path| fs::write(path, "").unwrap());
    if !output.is_empty() {
        fs::write(output, if name == "llc" { "by the stock tools" } else { "" }).unwrap();
    }
}
