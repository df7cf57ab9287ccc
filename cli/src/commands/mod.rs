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
mod spirv;
mod split;
mod table;
mod verify;
mod why;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches, Parser};
use kerf_launcher::masquerade::is_driver_name;

use crate::failure::{Failure, Result};
use crate::files::output;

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
  kerf icpx -fsycl a.o b.o -o app
  kerf split linked.ll -o images --by kernel
  kerf split a.bc b.bc libdevice.a -o images
  kerf info linked.ll --target intel_gpu_dg1
  kerf why linked.ll MyKernel --aspect fp64
  kerf post-link -split=auto -symbols -properties -S linked.ll -o app.table

'kerf icpx' is short for 'kerf run icpx', and so is kerf under the name icpx.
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

static STAND_INS: [StandIn; 6] = [
    spirv::COMMAND,
    opt::COMMAND,
    post_link::COMMAND,
    module_split::COMMAND,
    table::COMMAND,
    llvm_link::COMMAND,
];

fn command_line() -> clap::Command {
    // clap never gets to parse these, but its help and its suggestions should know them.
    let stand_ins = STAND_INS.iter().map(|stand_in| {
        let hint = format!("For its options, run 'kerf {} --help'.", stand_in.command);
        clap::Command::new(stand_in.command).about(stand_in.about).after_help(hint)
    });
    Command::command().subcommands(stand_ins)
}

/// Prints the help, if that is what clap has stopped for.
fn clap_failure(error: clap::Error) -> Failure {
    match error.use_stderr() {
        true => Failure::Verbatim(error.render().ansi().to_string()),
        false => output::to_stdout(|_| error.print()).err().unwrap_or(Failure::Finished),
    }
}

/// What the user asked for.
pub struct Invocation {
    tool: String,
    role: Role,
    /// Without the words that chose the role.
    args: Vec<OsString>,
}

enum Role {
    StandIn(&'static StandIn),
    /// kerf was started under this name of a driver.
    Driver(OsString),
    Launcher,
    /// Any other command. Its arguments start with the program's name.
    Subcommand,
}

impl Invocation {
    pub fn new(mut args: Vec<OsString>) -> Self {
        let program = args.first().map_or(Path::new(""), Path::new);
        let (stem, first) = (program.file_stem().unwrap_or_default(), args.get(1));
        let by_program =
            STAND_INS.iter().find(|stand_in| stand_in.program.is_some_and(|name| stem == name));
        let by_command =
            STAND_INS.iter().find(|stand_in| first.is_some_and(|word| word == stand_in.command));
        let (tool, role, used) = if let Some(stand_in) = by_program {
            (stem.display().to_string(), Role::StandIn(stand_in), 1)
        } else if is_driver_name(program) {
            (run::TOOL.into(), Role::Driver(program.file_name().unwrap_or_default().into()), 1)
        } else if let Some(stand_in) = by_command {
            (format!("kerf {}", stand_in.command), Role::StandIn(stand_in), 2)
        } else if first.is_some_and(|word| word == "run") {
            (run::TOOL.into(), Role::Launcher, 2)
        } else if first.is_some_and(|word| run::is_compiler(word)) {
            (run::TOOL.into(), Role::Launcher, 1)
        } else {
            ("kerf".into(), Role::Subcommand, 0)
        };
        Self { tool, role, args: args.split_off(used) }
    }

    /// The name with which messages start.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    pub fn run(&self) -> Result {
        match &self.role {
            Role::StandIn(stand_in) => (stand_in.run)(&self.tool, &self.args),
            Role::Driver(name) => run::run_as_driver(name, &self.args),
            Role::Launcher => run::run(&self.args),
            Role::Subcommand => self.run_subcommand(),
        }
    }

    fn run_subcommand(&self) -> Result {
        let matches = command_line().try_get_matches_from(&self.args);
        match matches.and_then(|given| Command::from_arg_matches(&given)).map_err(clap_failure)? {
            Command::Run(_) => Err(Failure::usage("'run' has to be the first argument")),
            Command::Cache(cache) => cache.run(),
            Command::Split(split) => split.threads.run(|| split.run()),
            Command::Info(info) => info.threads.run(|| info.run()),
            Command::Why(why) => why.threads.run(|| why.run()),
            Command::Graph(graph) => graph.threads.run(|| graph.run()),
            Command::Link(link) => link.threads.run(|| link.run()),
            Command::Extract(extract) => extract.threads.run(|| extract.run()),
            Command::Completions(completions) => completions.run(command_line()),
            Command::Fmt(fmt) => fmt.threads.run(|| fmt.run()),
            Command::Shims(shims) => shims.run(),
            Command::Verify(verify) => verify.threads.run(|| verify.run()),
        }
    }
}
