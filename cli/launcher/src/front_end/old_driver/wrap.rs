//! The job of `clang-offload-wrapper`, and the one that compiles its output.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;
use kerf_offload::{Compression, ImageFormat};

use super::{Described, FrontEnd};
use crate::Job;
use crate::command_line::syntax::{Opt, Syntax, choose};
use crate::front_end::{HostLink, runtime};
use crate::steps::{Reason, Wrap};

const TARGETS: [&str; 3] = ["spir64", "spir64_gen", "spir64_x86_64"];

const FORMATS: [(&str, ImageFormat); 4] = [
    ("none", ImageFormat::None),
    ("native", ImageFormat::Native),
    ("spirv", ImageFormat::SpirV),
    ("llvmbc", ImageFormat::Bitcode),
];

#[derive(Default)]
struct WrapperArguments {
    output: Option<PathBuf>,
    host: OsString,
    kind: OsString,
    target: OsString,
    compile_options: OsString,
    link_options: OsString,
    format: ImageFormat,
    is_batch: bool,
    compresses: bool,
    compression: Compression,
}

fn set(field: &mut OsString, word: &OsStr) -> Result<(), String> {
    word.clone_into(field);
    Ok(())
}

fn number<T: std::str::FromStr>(word: &OsStr) -> Result<T, String> {
    word.to_str().and_then(|digits| digits.parse().ok()).ok_or("it is no number".into())
}

const WRAPPER_SYNTAX: Syntax<WrapperArguments> = Syntax::of(&[
    Opt::path("o", |job, path| job.output = Some(path)),
    Opt::word("host", |job, word| set(&mut job.host, word)),
    Opt::word("kind", |job, word| set(&mut job.kind, word)),
    Opt::word("target", |job, word| set(&mut job.target, word)),
    Opt::word("compile-opts", |job, word| set(&mut job.compile_options, word)),
    Opt::word("link-opts", |job, word| set(&mut job.link_options, word)),
    Opt::word("format", |job, word| choose(word, &FORMATS).map(|format| job.format = format)),
    Opt::switch("batch", |job, on| job.is_batch = on),
    Opt::switch("offload-compress", |job, on| job.compresses = on),
    Opt::word("offload-compression-level", |job, word| {
        number(word).map(|level| job.compression.level = level)
    }),
    Opt::word("offload-compression-threshold", |job, word| {
        number(word).map(|size| job.compression.threshold = size)
    }),
]);

/// The options of `llc` and of `clang`. The object that kerf writes suits any relocation model.
const COMPILER_SYNTAX: Syntax<Option<PathBuf>> = Syntax::of(&[
    Opt::path("o", |output, path| *output = Some(path)),
    Opt::switch("c", |_, _| {}),
    Opt::switch("fPIC", |_, _| {}),
    Opt::word("filetype", |_, word| choose(word, &[("obj", ())])),
    Opt::word("relocation-model", |_, word| choose(word, &[("pic", ())])),
    Opt::word("target", |_, triple| check_host(triple)),
]);

fn check_host(triple: &OsStr) -> Result<(), String> {
    match triple.starts_with("x86_64-") && triple.contains("-linux") && !triple.contains("x32") {
        true => Ok(()),
        false => Err("the host is not x86-64 Linux".into()),
    }
}

pub(super) fn describe(wrapper: &Job, compiler: &Job, front_end: &FrontEnd) -> Described {
    read(wrapper, compiler, front_end).map(|wrap| Box::new(wrap) as _).map_err(Reason::Minor)
}

fn read(wrapper: &Job, compiler: &Job, front_end: &FrontEnd) -> Result<Wrap, String> {
    let (given, tables) =
        WRAPPER_SYNTAX.interpret(wrapper.args.clone()).map_err(|error| error.to_string())?;
    let (output, sources) =
        COMPILER_SYNTAX.interpret(compiler.args.clone()).map_err(|error| error.to_string())?;
    check_host(&given.host)?;
    let target = TARGETS.into_iter().find(|target| given.target == *target && given.kind == "sycl");
    let target = target.ok_or("the images are not those of SYCL for a SPIR target")?;

    // An option holds only for the inputs after it.
    let ([table], [source], Some(output)) = (&tables[..], &sources[..], output) else {
        return Err(UNUSUAL.into());
    };
    let makes_object = compiler.args.iter().any(|arg| arg == "-c" || arg == "-filetype=obj");
    let is_usual = given.is_batch && wrapper.args.last() == Some(table) && makes_object;
    let between =
        given.output.filter(|path| is_usual && path == Path::new(source)).ok_or(UNUSUAL)?;
    if !front_end.is_temporary(&between) {
        return Err("its own output is to be kept".into());
    }
    let host_link =
        front_end.host_link.as_ref().ok_or("there is no host link to show the runtime")?;
    Ok(Wrap {
        table: table.into(),
        output,
        layout: runtime::layout(&HostLink::of(host_link), front_end.release, &front_end.objects)?,
        target,
        compile_options: given.compile_options,
        link_options: given.link_options,
        format: given.format,
        compression: given.compresses.then_some(given.compression),
    })
}

const UNUSUAL: &str = "its files are not the usual ones";
