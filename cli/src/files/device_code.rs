//! The inputs of kerf's own commands, in which a host object stands for its device code.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use kerf_offload::{FileKind, Member};

use super::ir_file::{self, Source};
use super::link_input::{self, LinkInput};
use super::offload_target::{OffloadTarget, TargetChoice};
use super::{archive, inputs, output};
use crate::failure::{Failure, Result};
use crate::report::wording;

/// A file before the target is chosen.
struct Input {
    name: String,
    is_archive: bool,
    parts: Vec<Part>,
}

/// A member of an archive, or a file alone.
enum Part {
    /// It counts for any target.
    Module(Source),
    Object {
        name: String,
        modules: Vec<(OffloadTarget, Vec<u8>)>,
    },
    /// A program or a shared library.
    Linked {
        name: String,
    },
}

/// An object without code for the chosen target is left out.
pub fn load(paths: &[PathBuf], choice: &TargetChoice) -> Result<Vec<LinkInput>> {
    let files = link_input::load_each(paths, Input::load)?;
    let targets = files.iter().flat_map(|file| &file.parts).flat_map(Part::targets);
    let target = choice.among(&targets.collect())?;
    let names = Vec::from_iter(files.iter().map(|file| file.name.clone()));
    let mut inputs = Vec::new();
    for file in files {
        inputs.extend(file.select(target.as_ref())?);
    }
    if inputs.is_empty() {
        let inputs = wording::some_inputs(&names);
        return Err(Failure::usage(format_args!("there is no SYCL device code in {inputs}")));
    }
    Ok(inputs)
}

impl Input {
    fn load(path: &Path) -> Result<Self> {
        if let Some(objects) = Self::of_objects(path) {
            return Ok(objects);
        }
        let file = Source::load_as(path, ir_file::name(path))?;
        let name = file.name.clone();
        if !archive::is_archive(&file.bytes) {
            return Ok(Self { name, is_archive: false, parts: vec![Part::of_source(file)?] });
        }
        let part = |member| match Part::of_source(member)? {
            Part::Module(other) if !other.is_bitcode() => {
                Err(Failure::malformed(other.name, "the member is not bitcode or an object"))
            }
            part => Ok(part),
        };
        let parts = link_input::members(&file, path)?.into_iter().map(part);
        Ok(Self { name, is_archive: true, parts: parts.collect::<Result<_>>()? })
    }

    /// A file that holds only objects, without loading their host code, which can be gigabytes.
    /// Any other is loaded whole, and so is one with a fault, which is then reported.
    fn of_objects(path: &Path) -> Option<Self> {
        if output::is_standard_stream(path) || !path.is_file() {
            return None;
        }
        let file = kerf_offload::read(inputs::open(path).ok()?).ok()?;
        let name = ir_file::name(path);
        let parts = file.members.into_iter().map(|member| Part::of_member(&name, member));
        let parts = parts.collect::<Option<_>>()?;
        Some(Self { name, is_archive: file.kind == FileKind::Archive, parts })
    }

    fn select(self, target: Option<&OffloadTarget>) -> Result<Option<LinkInput>> {
        let has_parts = !self.parts.is_empty();
        let mut members = Vec::new();
        for part in self.parts {
            members.extend(part.select(target)?);
        }
        Ok(match members.len() {
            0 if has_parts => None,
            1 if !self.is_archive => members.pop().map(LinkInput::Module),
            _ => Some(LinkInput::Archive { name: self.name, members }),
        })
    }
}

impl Part {
    fn of_source(source: Source) -> Result<Self> {
        let file = kerf_offload::read(Cursor::new(&source.bytes))
            .map_err(|error| Failure::malformed(source.name.clone(), error))?;
        let itself = file.members.into_iter().next().filter(|_| file.kind != FileKind::Archive);
        let object = itself.and_then(|member| Self::of_member(&source.name, member));
        Ok(object.unwrap_or(Self::Module(source)))
    }

    /// `None` if it is no host code, and so may be a module.
    fn of_member(file: &str, member: Member) -> Option<Self> {
        let name = match &member.name {
            Some(name) => link_input::member_name(file, name),
            None => file.to_owned(),
        };
        match member.kind {
            FileKind::Object | FileKind::Container => {}
            FileKind::SharedLibrary => return Some(Self::Linked { name }),
            FileKind::Archive | FileKind::Bitcode | FileKind::Other => return None,
        }
        let bundles = member.bundles.into_iter().filter_map(|bundle| {
            Some((OffloadTarget::new(bundle.name.strip_prefix("sycl-")?), bundle.bytes))
        });
        let images = member.images.into_iter().filter(|image| image.is_sycl_bitcode).map(|image| {
            let target = format!("{}-{}", image.triple, image.arch.unwrap_or_default());
            (OffloadTarget::new(&target), image.bytes)
        });
        let modules = bundles.chain(images).filter(|(_, bytes)| !bytes.is_empty());
        Some(Self::Object { name, modules: modules.collect() })
    }

    fn targets(&self) -> impl Iterator<Item = &OffloadTarget> {
        let modules = if let Self::Object { modules, .. } = self { &modules[..] } else { &[] };
        modules.iter().map(|(target, _)| target)
    }

    /// Warns of device code that is passed over, since its kernels will be missing.
    fn select(self, wanted: Option<&OffloadTarget>) -> Result<Vec<Source>> {
        match (self, wanted) {
            (Self::Module(source), _) => Ok(vec![source]),
            (Self::Object { name, modules }, Some(wanted)) if !modules.is_empty() => {
                let chosen = modules.into_iter().filter(|(target, _)| target == wanted);
                let sources = chosen.map(|(_, bytes)| Source { name: name.clone(), bytes });
                let sources = Vec::from_iter(sources);
                if sources.is_empty() {
                    output::to_stderr(&format!("warning: {name}: it has no code for {wanted}\n"));
                }
                if !sources.iter().all(Source::is_bitcode) {
                    let problem = format_args!("its code for {wanted} is not LLVM bitcode");
                    return Err(Failure::malformed(name, problem));
                }
                Ok(sources)
            }
            (Self::Object { .. }, _) => Ok(Vec::new()),
            (Self::Linked { name }, _) => {
                output::to_stderr(&format!(
                    "warning: {name}: it is already linked, and adds nothing; name its objects\n"
                ));
                Ok(Vec::new())
            }
        }
    }
}
