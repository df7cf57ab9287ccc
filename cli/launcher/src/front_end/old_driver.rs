//! The front end for the usual offload driver, whose plan has a job for each step.
//!
//! ```text
//! llvm-link a.bc b.bc -o c.bc                              Link
//! sycl-post-link -split=auto -o d.table c.bc               Split
//! file-table-tform -extract=Code -o e.txt d.table          TakeCode
//! llvm-foreach ... -- llvm-spirv -o f.txt e.txt            PerImage
//! file-table-tform -replace=Code,Code -o g d.table f.txt   ReplaceCode
//! ```

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};

use clap_lex::OsStrExt;
use kerf_ir::LinkOptions;
use kerf_splitter::Devices;

use crate::command_line::foreach::Foreach;
use crate::command_line::syntax::{Opt, Syntax};
use crate::command_line::{common, post_link};
use crate::driver::plan::Plan;
use crate::driver::release::{self, Release};
use crate::driver::{FOREACH, POST_LINK};
use crate::jobs::tool_name;
use crate::keys::Machine;
use crate::steps::{
    LeftToStock, Link, LinkInput, Nested, PerImage, ReplaceCode, Split, SplitOutput, Step,
    StepKind, TakeCode, Work,
};
use crate::workspace::Format;
use crate::{Job, Settings};

const LINK: &str = "llvm-link";
const TABLE: &str = "file-table-tform";

/// The tools that kerf stands in for.
const OWN_TOOLS: [&str; 3] = [LINK, POST_LINK, TABLE];

/// Leaves a job to its stock tool without a word.
const SILENTLY: Option<String> = None;

/// The error is the reason why the job is left to the stock tool, if the user should hear one.
type Described = Result<Box<dyn Work>, Option<String>>;

/// What the description of one job needs to know of the whole plan.
struct FrontEnd {
    settings: Settings,
    release: Option<&'static Release>,
    /// The folder of the stock tools. It is taken from the path of `llvm-foreach`, which `-B` cannot change.
    stock_folder: Option<PathBuf>,
}

pub(super) fn describe(plan: &Plan, settings: &Settings) -> Vec<Step> {
    let foreach = plan.jobs.iter().find(|job| job.name() == FOREACH);
    let front_end = Rc::new(FrontEnd {
        settings: settings.clone(),
        release: release::tried(&plan.version),
        stock_folder: foreach.and_then(|job| real_folder(&job.program)),
    });
    let step = |(position, job)| front_end.step(job, &|| timing_of(&plan.jobs[position..]));
    plan.jobs.iter().enumerate().map(step).collect()
}

/// When a target's code is compiled.
#[derive(Clone, Copy, PartialEq)]
enum Timing {
    JustInTime,
    AheadOfTime,
}

/// For the target of the first job. The jobs of a target are in a row, and end with wrapping.
fn timing_of(jobs: &[Job]) -> Timing {
    let mut kinds = jobs.iter().map(kind_of).take_while(|&kind| kind != StepKind::Wrap);
    if kinds.any(|kind| kind == StepKind::Compile) {
        Timing::AheadOfTime
    } else {
        Timing::JustInTime
    }
}

fn real_folder(program: &Path) -> Option<PathBuf> {
    fs::canonicalize(program.parent()?).ok()
}

fn kind_of(job: &Job) -> StepKind {
    let looped =
        job.args.iter().skip_while(|arg| *arg != "--").nth(1).filter(|_| job.name() == FOREACH);
    let tool = looped.map_or(job.name(), |program| tool_name(program.as_ref()));
    match tool {
        "clang-offload-bundler" | "spirv-to-ir-wrapper" | "clang-offload-deps" => {
            StepKind::Unbundle
        }
        LINK => StepKind::Link,
        POST_LINK | TABLE => StepKind::Split,
        "llvm-spirv" => StepKind::Translate,
        "ocloc" | "opencl-aot" => StepKind::Compile,
        "clang-offload-wrapper" => StepKind::Wrap,
        "ld" | "lld" | "mold" => StepKind::HostLink,
        _ if tool.starts_with("ld.") || tool.ends_with("-ld") => StepKind::HostLink,
        _ => StepKind::Other,
    }
}

impl FrontEnd {
    /// `timing` is called only where it matters, since it reads the rest of the plan.
    fn step(self: &Rc<Self>, job: &Job, timing: &dyn Fn() -> Timing) -> Step {
        let kind = kind_of(job);
        let work = match job.name() {
            FOREACH => Foreach::parse(&job.args)
                .map_err(Some)
                .map(|foreach| self.describe_loop(foreach, kind, timing)),
            tool if tool != TABLE && self.settings.stock.contains(&kind) => Err(SILENTLY),
            tool if OWN_TOOLS.contains(&tool) && self.is_users_own(&job.program) => {
                Err(Some("it is not the compiler's own".into()))
            }
            LINK => describe_link(job),
            POST_LINK => self.describe_split(job, timing()),
            TABLE => describe_table(job),
            _ => Err(SILENTLY),
        };
        let work = work.unwrap_or_else(|reason| Box::new(LeftToStock(reason)));
        Step { kind, work, stock: vec![job.clone()] }
    }

    /// Whether `-B` put another program than kerf in the place of a stock tool.
    fn is_users_own(&self, program: &Path) -> bool {
        let is_kerf =
            || fs::canonicalize(program).ok() == env::current_exe().and_then(fs::canonicalize).ok();
        self.stock_folder.is_some() && self.stock_folder != real_folder(program) && !is_kerf()
    }

    fn describe_loop(
        self: &Rc<Self>,
        foreach: Foreach,
        kind: StepKind,
        timing: &dyn Fn() -> Timing,
    ) -> Box<dyn Work> {
        if OWN_TOOLS.contains(&tool_name(&foreach.tool.program)) {
            let (front_end, timing) = (self.clone(), timing());
            return Box::new(Nested {
                foreach,
                describe: Box::new(move |job| front_end.step(job, &|| timing)),
            });
        }
        // Beside compiling, the other loops take less time than a cluster does to start a job.
        let is_long = kind == StepKind::Compile
            || (kind != StepKind::Unbundle && timing() == Timing::JustInTime);
        let is_sent = !self.settings.job_prefix.is_empty() && is_long;
        Box::new(PerImage {
            foreach,
            machine: if is_sent { Machine::Unknown } else { Machine::This },
        })
    }

    fn describe_split(&self, job: &Job, timing: Timing) -> Described {
        let (mut given, operands) =
            post_link::SYNTAX.interpret(job.args.clone()).map_err(|error| error.to_string())?;
        given.check()?;
        if self.release.is_none() && !common::is_compat_chosen() {
            return Err(Some(
                "kerf was not tried with this compiler's release; KERF_COMPAT vouches for it"
                    .into(),
            ));
        }
        if given.ir_output_only
            || given.out_dir.is_some()
            || given.outputs.is_empty()
            || !given.device_configs.is_empty()
        {
            return Err(Some("it is to write no table, or not the usual one".into()));
        }
        given.common.compat = given.common.compat.or(self.release.map(|release| release.compat));
        given.common.canonical = true;
        given.common.prune_debug_info |= self.settings.prune_debug_info;
        given.merge_image_scope |= self.settings.merge_image_scope;
        let (mut options, devices) = (given.split_options()?, Devices::default());
        options.subdivide = timing == Timing::AheadOfTime && !self.settings.no_subdivide;
        let output = |output: &post_link::Output| SplitOutput {
            path: output.file.clone(),
            target: output.target.clone(),
            device: output.target.as_ref().and_then(|name| devices.get(name).cloned()),
        };
        Ok(Box::new(Split {
            input: common::input(operands),
            outputs: given.outputs.iter().map(output).collect(),
            format: if given.common.text { Format::Text } else { Format::Bitcode },
            properties: given.writes_properties(options.compat).then(|| given.property_options()),
            has_symbols: given.symbols,
            library_folder: given.device_lib_dir,
            options,
            stock: job.clone(),
        }))
    }
}

#[derive(Default)]
struct LinkArguments {
    options: LinkOptions,
    hides_warnings: bool,
    is_text: bool,
    output: Option<PathBuf>,
}

/// The options that drivers give `llvm-link`.
const LINK_SYNTAX: Syntax<LinkArguments> = Syntax::of(&[
    Opt::path("o", |link, path| link.output = Some(path)),
    Opt::switch("S", |link, on| link.is_text = on),
    Opt::switch("only-needed", |link, on| link.options.only_needed = on),
    Opt::switch("internalize", |link, on| link.options.internalize = on),
    Opt::switch("suppress-warnings", |link, on| link.hides_warnings = on),
]);

fn describe_link(job: &Job) -> Described {
    let (given, operands) =
        LINK_SYNTAX.interpret(job.args.clone()).map_err(|error| error.to_string())?;
    let input = |operand: &std::ffi::OsString| match operand.strip_prefix("@") {
        Some(list) => LinkInput::List(list.into()),
        None => LinkInput::Module(operand.into()),
    };
    Ok(Box::new(Link {
        inputs: operands.iter().map(input).collect(),
        options: given.options,
        shows_warnings: !given.hides_warnings,
        output: given.output.filter(|_| !operands.is_empty()).ok_or(SILENTLY)?,
        format: if given.is_text { Format::Text } else { Format::Bitcode },
    }))
}

fn describe_table(job: &Job) -> Described {
    match &job.args[..] {
        [extract, drop, o, output, table]
            if extract == "-extract=Code" && drop == "-drop_titles" && o == "-o" =>
        {
            Ok(Box::new(TakeCode { table: table.into(), output: output.into() }))
        }
        [replace, o, output, table, code] if replace == "-replace=Code,Code" && o == "-o" => {
            Ok(Box::new(ReplaceCode {
                table: table.into(),
                code: code.into(),
                output: output.into(),
            }))
        }
        _ => Err(SILENTLY),
    }
}
