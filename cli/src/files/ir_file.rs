//! Reading and writing modules. No other place knows their formats.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use kerf_ir::{MAX_INPUT_SIZE, Module, ReadError};

use super::destination::Destination;
use super::{archive, inputs};
use crate::failure::{Failure, Result};
use crate::files::output::is_standard_stream;
use crate::process::timings;
use crate::report::diagnostic;

/// How bitcode starts: bare, and in a wrapper.
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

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

    /// The format that the name of a file suggests.
    pub fn from_path(path: &Path) -> Self {
        Self::from_flag(path.extension().is_none_or(|extension| extension != "bc"))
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
    Ok(read_with_source(path)?.0)
}

/// Also gives the bytes, in which [`Source::verify`] can show a fault.
pub fn read_with_source(path: &Path) -> Result<(Module, Source)> {
    let source = Source::load_as(path, name(path))?;
    timings::finished("read");
    let module = source.parse()?;
    timings::finished("parse");
    Ok((module, source))
}

/// The bytes of a file or of an archive's member.
pub struct Source {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Source {
    /// Loads a file, or standard input for `-`.
    pub fn load_as(path: &Path, name: String) -> Result<Self> {
        match read_bytes(path) {
            Ok(Some(bytes)) => Ok(Self { name, bytes }),
            Ok(None) => Err(Failure::TooLarge { input: name }),
            Err(error) => Err(Failure::Read { input: name, error }),
        }
    }

    pub fn is_bitcode(&self) -> bool {
        BITCODE_MAGICS.iter().any(|magic| self.bytes.starts_with(magic))
    }

    pub fn parse(&self) -> Result<Module> {
        if archive::is_archive(&self.bytes) {
            let problem = "this command takes one module; 'kerf link' makes one of an archive";
            return Err(Failure::malformed(self.name.clone(), problem));
        }
        if self.bytes.starts_with(b"\x7FELF") {
            let problem = "this command takes a module; 'kerf link' gets one out of an object";
            return Err(Failure::malformed(self.name.clone(), problem));
        }
        Module::read(&self.bytes).map_err(|error| self.failure(error))
    }

    /// Verifies the module that was parsed from these bytes.
    pub fn verify(&self, module: &Module) -> Result {
        module.verify().map_err(|error| match error.in_text(&self.bytes) {
            Some(located) => self.failure(located.into()),
            None => Failure::malformed(self.name.clone(), error),
        })
    }

    pub fn failure(&self, error: ReadError) -> Failure {
        let input = self.name.clone();
        match error {
            ReadError::Text(error) => Failure::Syntax {
                input,
                line: error.line(),
                column: error.column(),
                message: error.message().to_owned(),
                excerpt: diagnostic::excerpt(&self.bytes, error.labels()),
            },
            error => Failure::malformed(input, error),
        }
    }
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
