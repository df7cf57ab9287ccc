//! `kerf completions`

use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use kerf_splitter::Devices;

use super::STAND_INS;
use crate::failure::Result;
use crate::files::output;
use crate::pipeline::passes;

/// Print a script that completes kerf's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(kerf completions bash)
  kerf completions fish > ~/.config/fish/completions/kerf.fish")]
pub struct Completions {
    /// The shell that is to read it
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command_line: clap::Command) -> Result {
        for stand_in in &STAND_INS {
            command_line = command_line
                .mut_subcommand(stand_in.command, |command| command.args((stand_in.options)()));
        }
        let targets = Vec::from_iter(Devices::default().names().map(str::to_owned));
        for name in ["split", "info"] {
            command_line = command_line.mut_subcommand(name, |command| {
                command
                    .mut_arg("targets", |arg| arg.value_parser(PossibleValuesParser::new(&targets)))
                    .mut_arg("passes", |arg| {
                        arg.value_parser(PossibleValuesParser::new(passes::names()))
                    })
            });
        }
        // Some generators panic if their output fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command_line, "kerf", &mut script);
        output::to_stdout(|out| out.write_all(&script))
    }
}
