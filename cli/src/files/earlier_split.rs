//! Finding what an earlier `kerf split` wrote under one stem.
//!
//! A name proves nothing: `app_1.ll` may be the user's, and `app_v2.table` that of `app_v2.ll`. So
//! a file counts only if its contents, or those of a table that lists it, are what a split writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use kerf_ir::Module;
use kerf_splitter::{FileTable, Properties, PropertyValue};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::destination::directory_of;
use super::image_files::with_suffix;
use super::inputs;
use crate::failure::{Failure, Result};
use kerf_launcher::process::interruption;

/// The named metadata that every image has, and no module from a compiler.
const IMAGE_MARK: &str = "sycl-esimd-split-status";

const ESIMD: &[u8] = b"_esimd";

/// Removes those files, except any that this run reads.
pub fn remove(prefix: &Path) -> Result {
    let folder = Folder::list(prefix)?;
    let mut paths =
        Vec::from_iter(folder.written_by_split().into_iter().map(|name| &folder.files[name]));
    paths.retain(|path| !inputs::contains(path));
    // While a table exists, so do its files.
    paths
        .sort_by_key(|path| (path.extension().is_none_or(|extension| extension != "table"), *path));
    // Half of an image could not be recognised the next time.
    interruption::with_signals_deferred(|_| {
        paths.into_iter().try_for_each(|path| {
            fs::remove_file(path).map_err(|error| Failure::Remove { path: path.clone(), error })
        })
    })
}

/// The regular files whose names start with the stem.
struct Folder {
    stem: Vec<u8>,
    /// By the rest of their names, such as `_0.sym`, which is what stands for a file below.
    files: BTreeMap<Vec<u8>, PathBuf>,
}

/// The parts of `[_esimd][_TARGET]_N.EXTENSION`.
struct ImageName<'a> {
    /// `_esimd` or nothing.
    kind: &'a [u8],
    /// `_TARGET` or nothing.
    target: &'a [u8],
    number: &'a [u8],
    extension: &'a [u8],
}

impl<'a> ImageName<'a> {
    fn parse(name: &'a [u8]) -> Option<Self> {
        let (name, extension) = name.rsplit_once_str(".")?;
        let (infix, number) = name.rsplit_once_str("_")?;
        let is_esimd =
            infix.strip_prefix(ESIMD).is_some_and(|rest| matches!(rest, [] | [b'_', ..]));
        let (kind, target) = infix.split_at(if is_esimd { ESIMD.len() } else { 0 });
        matches!(number, [b'0'] | [b'1'..=b'9', ..])
            .then_some(Self { kind, target, number, extension })
            .filter(|_| number.iter().all(u8::is_ascii_digit))
    }

    fn is_code(&self) -> bool {
        self.target.is_empty() && matches!(self.extension, b"ll" | b"bc" | b"spv")
    }

    /// Another file of the same image.
    fn sibling(&self, target: &[u8], extension: &str) -> Vec<u8> {
        [self.kind, target, b"_", self.number, b".", extension.as_bytes()].concat()
    }
}

impl Folder {
    fn list(prefix: &Path) -> Result<Self> {
        let start = with_suffix(prefix, "_");
        let name = start.file_name().unwrap_or_default().as_encoded_bytes();
        let stem = name.strip_suffix(b"_").unwrap_or(name).to_vec();
        let directory = directory_of(&start);
        let unreadable = |error| Failure::List { path: directory.into(), error };
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(directory).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            if let Some(rest @ [b'_' | b'.', ..]) =
                entry.file_name().as_encoded_bytes().strip_prefix(&stem[..])
                && entry.file_type().is_ok_and(|kind| kind.is_file())
            {
                files.insert(rest.to_vec(), entry.path());
            }
        }
        Ok(Self { stem, files })
    }

    fn written_by_split(&self) -> FxHashSet<&[u8]> {
        let mut found = FxHashSet::default();
        for name in self.files.keys() {
            if let Some(listed) = self.listed_by(name, b"") {
                found.extend(listed.iter().chain([name]).filter_map(|name| self.existing(name)));
            }
        }

        // No table lists an image that no target can run, or those of a split that was cut short.
        let esimd_is_a_stem = self.files.keys().any(|name| self.listed_by(name, ESIMD).is_some());
        let unlisted = self.files.par_iter().filter(|file| !found.contains(&file.0[..]));
        let unlisted = unlisted.filter_map(|(name, path)| {
            let parts =
                ImageName::parse(name).filter(|image| image.kind.is_empty() || !esimd_is_a_stem)?;
            if parts.is_code() {
                let symbols = parts.sibling(b"", "sym");
                (self.files.contains_key(&symbols) && is_image(path))
                    .then(|| vec![name.clone(), symbols, parts.sibling(b"", "prop")])
            } else {
                let target = parts.target.strip_prefix(b"_")?;
                (parts.extension == b"prop" && is_for_target(path, target))
                    .then(|| vec![name.clone()])
            }
        });
        let unlisted: Vec<_> = unlisted.flatten().collect();
        found.extend(unlisted.iter().filter_map(|name| self.existing(name)));
        found
    }

    fn existing(&self, name: &[u8]) -> Option<&[u8]> {
        self.files.get_key_value(name).map(|file| &file.0[..])
    }

    /// The files in a table, if a split wrote it whose stem is ours followed by `extra`.
    fn listed_by(&self, name: &[u8], extra: &[u8]) -> Option<Vec<Vec<u8>>> {
        let target = name.strip_prefix(extra)?.strip_suffix(b".table")?;
        let table = FileTable::parse(&fs::read(&self.files[name]).ok()?).ok()?;
        let titles = ["Code", "Properties", "Symbols"];
        if !matches!(target, [] | [b'_', ..]) || table.titles().ne(titles.map(str::as_bytes)) {
            return None;
        }
        // The folder may have been moved, or named from elsewhere, so only file names count.
        let stem = [&self.stem, extra].concat();
        let names = |title| -> Option<Vec<&[u8]>> {
            let cells = table.column(title).ok()?.into_iter();
            cells
                .map(|cell| {
                    cell.to_path().ok()?.file_name()?.as_encoded_bytes().strip_prefix(&stem[..])
                })
                .collect()
        };
        let [code, properties, symbols] = [names(titles[0])?, names(titles[1])?, names(titles[2])?];
        let is_ours = |row: usize| {
            ImageName::parse(code[row]).is_some_and(|image| {
                image.is_code()
                    && properties[row] == image.sibling(target, "prop")
                    && symbols[row] == image.sibling(b"", "sym")
            })
        };
        let is_ours = match code.len() {
            0 => self.owns_empty_table(extra, target),
            rows => (0..rows).all(is_ours),
        };
        is_ours.then(|| [code, properties, symbols].concat().into_iter().map(Vec::from).collect())
    }

    /// The table of a target that runs no image belongs to the longest stem that has images.
    fn owns_empty_table(&self, extra: &[u8], target: &[u8]) -> bool {
        let has_images = |&end: &usize| {
            let first = |kind| [extra, &target[..end], kind, b"_0.sym"].concat();
            self.files.contains_key(&first(b"")) || self.files.contains_key(&first(ESIMD))
        };
        target.rfind_iter("_").find(has_images) == Some(0)
    }
}

fn is_image(path: &Path) -> bool {
    let Ok(bytes) = fs::read(path) else { return false };
    if path.extension().is_some_and(|extension| extension == "ll") {
        return bytes.contains_str(format!("\n!{IMAGE_MARK} = "));
    }
    if path.extension().is_some_and(|extension| extension == "spv") {
        return kerf_spirv::has_own_header(&bytes);
    }
    Module::read(&bytes).is_ok_and(|module| module.named_metadata(IMAGE_MARK).is_some())
}

fn is_for_target(path: &Path, target: &[u8]) -> bool {
    let Some(properties) = fs::read(path).ok().and_then(|bytes| Properties::parse(&bytes).ok())
    else {
        return false;
    };
    properties.sets().flat_map(|set| set.1).any(|(key, value)| {
        key == b"compile_target"
            && matches!(value, PropertyValue::Bits { bytes, .. } if bytes[..] == *target)
    })
}
