//! The jobs of `clang-offload-bundler` and `spirv-to-ir-wrapper`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;

use super::{Described, FrontEnd};
use crate::Job;
use crate::command_line::foreach::Foreach;
use crate::command_line::syntax::{Opt, Syntax, choose};
use crate::front_end::tools::{BUNDLER, TO_BITCODE};
use crate::steps::{Bundled, PassBitcode, Reason, Unbundle, UnbundleOutput};

#[derive(Default)]
struct BundlerArguments {
    bundled: Option<Bundled>,
    targets: Vec<OsString>,
    inputs: Vec<OsString>,
    outputs: Vec<OsString>,
    unbundles: bool,
    allows_missing: bool,
}

fn add<'w>(
    list: &mut Vec<OsString>,
    words: impl IntoIterator<Item = &'w OsStr>,
) -> Result<(), String> {
    list.extend(words.into_iter().map(OsStr::to_owned));
    Ok(())
}

const BUNDLER_SYNTAX: Syntax<BundlerArguments> = Syntax::of(&[
    Opt::word("type", |job, word| {
        choose(word, &[("o", Bundled::Object), ("aoo", Bundled::Archive)])
            .map(|bundled| job.bundled = Some(bundled))
    }),
    Opt::word("targets", |job, list| add(&mut job.targets, list.split(","))),
    Opt::word("input", |job, path| add(&mut job.inputs, [path])),
    Opt::word("inputs", |job, list| add(&mut job.inputs, list.split(","))),
    Opt::word("output", |job, path| add(&mut job.outputs, [path])),
    Opt::word("outputs", |job, list| add(&mut job.outputs, list.split(","))),
    Opt::switch("unbundle", |job, on| job.unbundles = on),
    Opt::switch("allow-missing-bundles", |job, on| job.allows_missing = on),
    Opt::path("base-temp-dir", |_, _| {}),
]);

/// A job that takes one object or archive apart.
pub(in crate::front_end) struct BundlerJob {
    bundled: Bundled,
    pub input: PathBuf,
    pub outputs: Vec<UnbundleOutput>,
}

impl BundlerJob {
    pub fn parse(job: &Job) -> Option<Self> {
        let (given, operands) =
            (job.name() == BUNDLER).then(|| BUNDLER_SYNTAX.interpret(job.args.clone()))?.ok()?;
        let is_usual = given.unbundles
            && given.allows_missing
            && operands.is_empty()
            && given.targets.len() == given.outputs.len();
        let [input] = given.inputs.try_into().ok().filter(|_| is_usual)?;
        let output = |(target, path): (OsString, OsString)| {
            let bundle = Some(target.into_string().ok()?).filter(|name| !name.starts_with("host-"));
            Some(UnbundleOutput { bundle, path: path.into() })
        };
        let outputs =
            given.targets.into_iter().zip(given.outputs).map(output).collect::<Option<_>>()?;
        Some(Self { bundled: given.bundled?, input: input.into(), outputs })
    }
}

pub(super) fn describe(job: &Job, front_end: &FrontEnd) -> Described {
    let BundlerJob { bundled, input, outputs } = BundlerJob::parse(job).ok_or(Reason::None)?;
    let is_overwritten =
        |input: &Path| front_end.output.is_some() && input.canonicalize().ok() == front_end.output;
    let can_stand_for_host_part = |path: &Path| {
        bundled == Bundled::Object
            && !front_end.needed_unbundled.contains(path)
            && !is_overwritten(&input)
    };
    // Under `-save-temps` the user wants the stock tool's files.
    let is_possible = |output: &UnbundleOutput| {
        front_end.is_temporary(&output.path)
            && (output.bundle.is_some() || can_stand_for_host_part(&output.path))
    };
    match outputs.iter().all(is_possible) {
        true => Ok(Box::new(Unbundle { bundled, input, outputs })),
        false => Err(Reason::None),
    }
}

/// The other options matter only for input that is no bitcode.
const TO_BITCODE_SYNTAX: Syntax<Option<PathBuf>> = Syntax::of(&[
    Opt::path("o", |output, path| *output = Some(path)),
    Opt::word("llvm-spirv-opts", |_, _| Ok(())),
    Opt::switch("skip-unknown-input", |_, _| {}),
]);

pub(in crate::front_end) fn parse_passing(job: &Job) -> Option<PassBitcode> {
    let (output, operands) =
        (job.name() == TO_BITCODE).then(|| TO_BITCODE_SYNTAX.interpret(job.args.clone()))?.ok()?;
    let [input] = operands.try_into().ok()?;
    Some(PassBitcode { input: input.into(), output: output? })
}

pub(super) fn describe_passing(job: &Job) -> Described {
    Ok(Box::new(parse_passing(job).ok_or(Reason::None)?))
}

/// Whether a loop does no more than that for each item of one list.
pub(super) fn passes_bitcode(foreach: &Foreach) -> bool {
    let (input, output) = (PathBuf::from("in"), PathBuf::from("out"));
    let run = parse_passing(&foreach.tool.job(std::slice::from_ref(&input), Some(&output)));
    foreach.input_lists.len() == 1
        && run.is_some_and(|run| (run.input, run.output) == (input, output))
}
