//! `kerf completions`

use clap_complete::{Generator, Shell};

use crate::failure::Result;
use crate::output;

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
        command_line.build();
        output::to_stdout(|out| self.shell.try_generate(&command_line, out))
    }
}
