//! The commands, and choosing among them.
//!
//! A command keeps its module in a [`ManuallyDrop`](std::mem::ManuallyDrop): the process ends with
//! the command, and the system frees memory much faster than destructors do.

mod cache;
mod choices;
mod completions;
mod extract;
mod fmt;
mod graph;
mod info;
mod link;
mod llvm_link;
mod module_split;
mod opt;
mod post_link;
mod run;
mod shims;
mod split;
mod table;
mod verify;
mod why;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::failure::{Failure, Result};

/// Link SYCL programs sooner, and split device code in LLVM IR with no LLVM installed
#[derive(Parser)]
#[command(name = "kerf", bin_name = "kerf", version, after_help = EXAMPLES)]
enum Command {
    Run(run::Run),
    Cache(cache::Cache),
    Split(split::Split),
    Info(info::Info),
    Why(why::Why),
    Graph(graph::Graph),
    Link(link::Link),
    Extract(extract::Extract),
    Fmt(fmt::Fmt),
    Verify(verify::Verify),
    Shims(shims::Shims),
    Completions(completions::Completions),
}

const EXAMPLES: &str = "\
Examples:
  kerf run icpx -fsycl a.o b.o -o app
  kerf split linked.ll -o images --by kernel
  kerf split a.bc b.bc libdevice.a -o images
  kerf info linked.ll --target intel_gpu_dg1
  kerf why linked.ll MyKernel --aspect fp64
  kerf post-link -split=auto -symbols -properties -S linked.ll -o app.table

Started under the name of an upstream tool, kerf is that tool.
It exits with 0 on success and with 1 after any error; 'kerf run' as the compiler would.";

/// A command that takes the command line of an upstream tool, whose syntax is not clap's.
struct StandIn {
    /// Its name as a subcommand.
    command: &'static str,
    /// The name of the program under which kerf is this command.
    program: Option<&'static str>,
    about: &'static str,
    options: fn() -> Vec<clap::Arg>,
    run: fn(tool: &str, args: &[OsString]) -> Result,
}

static STAND_INS: [StandIn; 5] =
    [opt::COMMAND, post_link::COMMAND, module_split::COMMAND, table::COMMAND, llvm_link::COMMAND];

fn command_line() -> clap::Command {
    // clap never gets to parse these, but its help and its suggestions should know them.
    let stand_ins = STAND_INS.iter().map(|it| {
        let hint = format!("For its options, run 'kerf {} --help'.", it.command);
        clap::Command::new(it.command).about(it.about).after_help(hint)
    });
    Command::command().subcommands(stand_ins)
}

/// What the user asked for.
pub struct Invocation {
    tool: String,
    stand_in: Option<&'static StandIn>,
    /// For a stand-in its own arguments; otherwise all, with the program's name.
    args: Vec<OsString>,
}

impl Invocation {
    pub fn new(mut args: Vec<OsString>) -> Self {
        let program = args.first().and_then(|it| Path::new(it).file_stem()).unwrap_or_default();
        if let Some(it) = STAND_INS.iter().find(|it| it.program.is_some_and(|it| program == it)) {
            Self {
                tool: program.display().to_string(),
                stand_in: Some(it),
                args: args.split_off(1),
            }
        } else if let Some(it) =
            args.get(1).and_then(|arg| STAND_INS.iter().find(|it| arg == it.command))
        {
            Self {
                tool: format!("kerf {}", it.command),
                stand_in: Some(it),
                args: args.split_off(2),
            }
        } else {
            let is_launcher = args.get(1).is_some_and(|it| it == "run");
            let tool = if is_launcher { run::TOOL } else { "kerf" };
            Self { tool: tool.to_owned(), stand_in: None, args }
        }
    }

    /// The name with which messages start.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    pub fn run(&self) -> Result {
        if let Some(stand_in) = self.stand_in {
            return (stand_in.run)(&self.tool, &self.args);
        }
        let matches = command_line().try_get_matches_from(&self.args);
        match matches.and_then(|it| Command::from_arg_matches(&it)) {
            Ok(Command::Run(run)) => run.run(),
            Ok(Command::Cache(cache)) => cache.run(),
            Ok(Command::Split(split)) => split.threads.run(|| split.run()),
            Ok(Command::Info(info)) => info.threads.run(|| info.run()),
            Ok(Command::Why(why)) => why.threads.run(|| why.run()),
            Ok(Command::Graph(graph)) => graph.threads.run(|| graph.run()),
            Ok(Command::Link(link)) => link.threads.run(|| link.run()),
            Ok(Command::Extract(extract)) => extract.threads.run(|| extract.run()),
            Ok(Command::Completions(completions)) => completions.run(command_line()),
            Ok(Command::Fmt(fmt)) => fmt.threads.run(|| fmt.run()),
            Ok(Command::Shims(shims)) => shims.run(),
            Ok(Command::Verify(verify)) => verify.threads.run(|| verify.run()),
            Err(error) if error.use_stderr() => {
                Err(Failure::Verbatim(error.render().ansi().to_string()))
            }
            Err(help) => crate::files::output::to_stdout(|_| help.print()),
        }
    }
}
