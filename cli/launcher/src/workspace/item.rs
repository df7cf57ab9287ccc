//! One module, image or side file, in memory or on disk.

use std::borrow::Cow;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use kerf_ir::{GlobalId, Module};
use kerf_passes::sycl::attribute;

use crate::error::{Error, Result};
use crate::naming;
use crate::process::threads;

const KERNELS_SHOWN: usize = 3;

#[derive(Clone)]
pub(crate) struct Item {
    pub content: Content,
    /// For the module of an object, for an image, and for what was made from one.
    pub origin: Option<Arc<Origin>>,
}

#[derive(Clone)]
pub(crate) enum Content {
    Module(Arc<Module>, Format),
    /// With the extension that a file of them gets.
    Bytes(Arc<Vec<u8>>, Arc<str>),
    File(PathBuf),
}

/// The form that a module has as a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Text,
    Bitcode,
}

/// What an image holds, for messages.
#[derive(Default)]
pub(crate) struct Origin {
    /// The source file of its first kernel. For a stock tool's image it is known once that is read.
    source: OnceLock<String>,
    /// Its symbol list: a name on each line.
    kernels: Vec<u8>,
    /// The module, if a stock tool wrote it.
    file: Option<PathBuf>,
}

impl Origin {
    /// `first` is an entry point of the image, and a function of `module`.
    pub fn new(kernels: Vec<u8>, module: &Module, first: Option<GlobalId>) -> Self {
        let source = first.and_then(|kernel| source_file(module, kernel));
        Self { source: source.map_or_else(OnceLock::new, OnceLock::from), kernels, file: None }
    }

    pub fn of_file(kernels: Vec<u8>, file: Option<&Path>) -> Self {
        Self { source: OnceLock::new(), kernels, file: file.map(Into::into) }
    }

    /// For the module of an object or of an archive's member.
    pub fn of_object(name: String) -> Self {
        Self { source: name.into(), kernels: Vec::new(), file: None }
    }

    pub fn learn_source(&self, module: &Module) {
        let first = self.kernels.lines().next().and_then(|name| module.find_global(name));
        if let Some(source) = first.and_then(|kernel| source_file(module, kernel)) {
            _ = self.source.set(source);
        }
    }
}

/// The name of the file that defines a kernel, without its folder.
fn source_file(module: &Module, kernel: GlobalId) -> Option<String> {
    let attributes = module.contains(kernel).then(|| module.global_attributes(kernel))?;
    let path = module.bytes(module.string_attribute(attributes, attribute::MODULE_ID)?);
    path.rsplit(|byte| b"/\\".contains(byte)).next().map(naming::printable)
}

impl Format {
    pub fn encode(self, module: &Module) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        match self {
            Self::Text => {
                module.write_text(&mut text).map(|()| text).map_err(|error| error.to_string())
            }
            Self::Bitcode => module.to_bitcode().map_err(|error| error.to_string()),
        }
        .map_err(Error::Stuck)
    }
}

impl Item {
    pub fn bytes(bytes: Vec<u8>, extension: impl Into<Arc<str>>) -> Self {
        Self { content: Content::Bytes(bytes.into(), extension.into()), origin: None }
    }

    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { content: Content::File(path.into()), origin: None }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Content::File(path) = &self.content { Some(path) } else { None }
    }

    pub fn extension(&self) -> &str {
        match &self.content {
            Content::Module(_, Format::Text) => "ll",
            Content::Module(_, Format::Bitcode) => "bc",
            Content::Bytes(_, extension) => extension,
            Content::File(path) => path.extension().and_then(|text| text.to_str()).unwrap_or("out"),
        }
    }

    /// `None` unless it is a file that is named like a module.
    pub fn format_of_file(&self) -> Option<Format> {
        match self.path()?.extension()?.to_str()? {
            "bc" => Some(Format::Bitcode),
            "ll" => Some(Format::Text),
            _ => None,
        }
    }

    /// What a file of it holds.
    pub fn read(&self) -> Result<Cow<'_, [u8]>> {
        Ok(match &self.content {
            Content::Module(module, format) => format.encode(module)?.into(),
            Content::Bytes(bytes, _) => bytes[..].into(),
            Content::File(path) => fs::read(path).map_err(Error::file("read", path))?.into(),
        })
    }

    pub fn kernels(&self) -> &[u8] {
        self.origin.as_ref().map_or(&[], |origin| &origin.kernels)
    }

    /// The [label](Self::label), for which a stock tool's image is read if need be.
    pub fn label_with_source(&self) -> String {
        if let Some(origin) = self.origin.as_ref().filter(|origin| origin.source.get().is_none()) {
            let read = || Module::read(fs::read(origin.file.as_ref()?).ok()?).ok();
            _ = threads::install(Some(NonZeroUsize::MIN), || {
                read().map(|module| origin.learn_source(&module))
            });
        }
        self.label()
    }

    /// `file.cpp: first, second, third and 4 more`
    pub fn label(&self) -> String {
        let kernels = Vec::from_iter(self.kernels().lines().filter(|name| !name.is_empty()));
        let (shown, others) = kernels.split_at(kernels.len().min(KERNELS_SHOWN));
        let shown = shown.iter().map(|name| naming::shortened(&naming::demangled(name)));
        let names = match (Vec::from_iter(shown).join(", "), self.path().and_then(Path::file_name))
        {
            (names, _) if !others.is_empty() => format!("{names} and {} more", others.len()),
            (names, _) if !names.is_empty() => names,
            (_, Some(file)) => file.display().to_string(),
            (_, None) => "an image without kernels".into(),
        };
        match self.origin.as_ref().and_then(|origin| origin.source.get()) {
            Some(source) if kernels.is_empty() => source.clone(),
            Some(source) => format!("{source}: {names}"),
            None => names,
        }
    }
}
