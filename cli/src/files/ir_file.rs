//! Reading and writing modules. No other place knows their formats.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use kerf_ir::{MAX_INPUT_SIZE, Module, ReadError};

use super::destination::Destination;
use super::inputs;
use crate::failure::{Failure, Result};
use crate::files::output::is_standard_stream;
use crate::process::timings;
use crate::report::diagnostic;

/// A form in which kerf can write a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Bitcode,
}

impl Format {
    /// The format that the `-S` of an LLVM tool selects.
    pub fn from_flag(text: bool) -> Self {
        if text { Self::Text } else { Self::Bitcode }
    }

    /// The format from which a module was read.
    pub fn of(module: &Module) -> Self {
        Self::from_flag(!module.is_from_bitcode())
    }

    /// The format that the name of a file suggests.
    pub fn from_path(path: &Path) -> Self {
        Self::from_flag(path.extension().is_none_or(|it| it != "bc"))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "ll",
            Self::Bitcode => "bc",
        }
    }

    pub fn check_destination(self, path: &Path) -> Result {
        if self == Self::Bitcode
            && Destination::of(path) == Destination::Stdout
            && io::stdout().is_terminal()
        {
            let message = "error: bitcode would garble the terminal; use -S or -f";
            return Err(Failure::Usage(message.into()));
        }
        Ok(())
    }

    pub fn write(self, module: &Module, mut out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text => module.write_text(&mut out),
            Self::Bitcode => out.write_all(&module.to_bitcode().map_err(io::Error::other)?),
        }
    }
}

/// What messages call an input.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// Reads the module in a file, or in standard input for `-`.
pub fn read(path: &Path) -> Result<Module> {
    parse(&load(path)?, path)
}

/// The bytes of a file, or of standard input for `-`.
pub fn load(path: &Path) -> Result<Vec<u8>> {
    let bytes = read_bytes(path).map_err(|error| Failure::Read { input: name(path), error })?;
    timings::finished("read");
    bytes.ok_or_else(|| Failure::TooLarge { input: name(path) })
}

/// The module in what was loaded from `path`.
pub fn parse(bytes: &[u8], path: &Path) -> Result<Module> {
    let input = name(path);
    Module::read(bytes).inspect(|_| timings::finished("parse")).map_err(|error| match error {
        ReadError::Text(error) => Failure::Syntax {
            input,
            line: error.line(),
            column: error.column(),
            message: error.message().to_owned(),
            excerpt: diagnostic::excerpt(bytes, error.labels()),
        },
        error => Failure::malformed(input, error),
    })
}

/// Reads a file that is not a module.
pub fn read_side_file(path: &Path) -> Result<Vec<u8>> {
    inputs::read(path).map_err(|error| Failure::Read { input: name(path), error })
}

/// The module in a file that may well hold none, such as a table's code after it became SPIR-V.
pub fn read_if_module(path: &Path) -> Option<Module> {
    let is_file = !is_standard_stream(path) && path.is_file();
    Module::read(&is_file.then(|| read_bytes(path))?.ok()??).ok()
}

pub fn verify(module: &Module, path: &Path) -> Result {
    module.verify().map_err(|error| Failure::malformed(name(path), error))?;
    timings::finished("verify");
    Ok(())
}

/// `None` if there are too many.
fn read_bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    if is_standard_stream(path) {
        inputs::stdin().take(MAX_INPUT_SIZE + 1).read_to_end(&mut bytes)?;
    } else {
        let file = inputs::open(path)?;
        let size = file.metadata()?.len();
        if size > MAX_INPUT_SIZE {
            return Ok(None);
        }
        bytes.try_reserve_exact(size as usize)?;
        file.take(MAX_INPUT_SIZE + 1).read_to_end(&mut bytes)?;
    }
    Ok((bytes.len() as u64 <= MAX_INPUT_SIZE).then_some(bytes))
}
