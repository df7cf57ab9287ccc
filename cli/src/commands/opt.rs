//! `kerf opt`

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use kerf_passes::Pass;

use super::StandIn;
use crate::failure::Result;
use crate::files::ir_file::{self, Format};
use crate::files::output;
use crate::llvm_args;
use crate::pipeline::passes;
use crate::process::threads::Threads;
use kerf_launcher::command_line::common::{self, Common};
use kerf_launcher::command_line::syntax::{Opt, Syntax};

/// It gets no shim, which would hide LLVM's own `opt` from the driver.
pub const COMMAND: StandIn = StandIn {
    command: "opt",
    program: None,
    about: SYNTAX.about,
    options: || llvm_args::for_completion(&SYNTAX),
    run,
};

#[derive(Default)]
struct Settings {
    common: Common,
    passes: Vec<Pass>,
    list: bool,
    force: bool,
    triple: Option<OsString>,
    without_offset_clones: bool,
    disable_output: bool,
    disable_verify: bool,
}

impl AsMut<Common> for Settings {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

const SYNTAX: Syntax<Settings> = Syntax {
    about: "Run device passes, with the command line of LLVM's opt",
    operands: "[INPUT]",
    max_operands: 1,
    options: &[
        Opt::value("passes", "A,B", "The passes to run, in this order", |settings, names| {
            // The input is verified in any case.
            let names = names.to_string_lossy();
            for name in names.split(',').filter(|&name| !name.is_empty() && name != "verify") {
                settings.passes.push(passes::named(name)?);
            }
            Ok(())
        }),
        Opt::flag("list", "List the passes", |settings, on| settings.list = on),
        common::output_option("FILE", "The file to write [default: standard output]"),
        common::text_option(),
        Opt::flag("f", "Allow bitcode on a terminal", |settings, on| settings.force = on),
        Opt::value(
            "mtriple",
            "TRIPLE",
            "Replace the module's target triple",
            |settings, triple| {
                settings.triple = Some(triple.into());
                Ok(())
            },
        ),
        Opt::flag(
            "enable-global-offset",
            "With =false, globaloffset adds no clones",
            |settings, on| settings.without_offset_clones = !on,
        ),
        Opt::flag("disable-output", "Write nothing", |settings, on| settings.disable_output = on),
        Opt::flag("disable-verify", "Trust that the input is valid", |settings, on| {
            settings.disable_verify = on
        }),
        Opt::flag("globaloffset", "The old spelling of -passes=globaloffset", |settings, on| {
            settings.passes.extend(on.then_some(Pass::GLOBAL_OFFSET))
        }),
        Opt::flag("bugpoint-enable-legacy-pm", "Accepted with that spelling", |_, _| {}),
        common::jobs_option(),
        common::timings_option(),
    ],
    examples: &["-passes=sycl-infer-aspects,globaloffset -S device.ll -o lowered.ll", "--list"],
};

fn run(tool: &str, args: &[OsString]) -> Result {
    let (mut settings, operands) = llvm_args::parse(&SYNTAX, tool, args)?;
    if settings.list {
        return output::to_stdout(|out| out.write_all(passes::list().as_bytes()));
    }
    if settings.without_offset_clones {
        let offset_passes = settings.passes.iter_mut().filter(|pass| **pass == Pass::GLOBAL_OFFSET);
        offset_passes.for_each(|pass| *pass = Pass::GLOBAL_OFFSET_REMOVAL);
    }
    Threads::of(&settings.common).run(|| transform(settings, common::input(operands)))
}

fn transform(settings: Settings, input: PathBuf) -> Result {
    let (module, source) = ir_file::read_with_source(&input)?;
    let mut module = ManuallyDrop::new(module);
    if let Some(triple) = settings.triple {
        module.triple = Some(module.intern(triple.as_encoded_bytes()));
    }
    if !settings.disable_verify {
        source.verify(&module)?;
        crate::process::timings::finished("verify");
    }
    drop(source);
    passes::run(&mut module, settings.passes)?;
    if settings.disable_output {
        return Ok(());
    }
    let (path, format) =
        (settings.common.output.unwrap_or("-".into()), Format::from_flag(settings.common.text));
    if !settings.force {
        format.check_destination(&path)?;
    }
    output::replace(&path, |out| format.write(&module, out))
}
