//! The private folder for all temporary files of a link.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use clap_lex::OsStrExt;

use crate::Job;
use crate::command_line::foreach::Foreach;
use crate::error::{Error, Result};
use crate::process::interruption::{self, Cleanup};
use crate::process::{descendants, ordinary_file};
use crate::workspace::Item;

/// It goes when the link ends, however that is.
pub(crate) struct Scratch {
    folder: tempfile::TempDir,
    next_number: AtomicUsize,
    _cleanup: Cleanup,
}

impl Scratch {
    pub fn new(parent: Option<&Path>) -> Result<Self> {
        let parent = parent.map_or_else(env::temp_dir, Path::to_owned);
        let made = interruption::with_signals_deferred(|registry| {
            fs::create_dir_all(&parent)?;
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let folder = builder.prefix("kerf-").tempdir_in(path::absolute(&parent)?)?;
            let doomed = folder.path().to_owned();
            let remove = move |signal| {
                descendants::stop(signal);
                _ = fs::remove_dir_all(doomed);
            };
            Ok(Self {
                folder,
                next_number: AtomicUsize::new(0),
                _cleanup: registry.on_signal(remove),
            })
        });
        made.map_err(Error::file("make a folder in", parent))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Whether a file is temporary. In a folder whose name is not Unicode, [`mentions`] would find none.
    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(self.path()) && self.path().to_str().is_some()
    }

    pub fn mentions(&self, job: &Job) -> Vec<Vec<PathBuf>> {
        mentions(job, self.path())
    }

    /// Jobs expect the driver's empty temporary files, which it deletes again under `-###`. A path
    /// without an extension may be a folder, so only its parent is made.
    pub fn make_files_of(&self, job: &Job) -> Result {
        for candidates in self
            .mentions(job)
            .iter()
            .filter(|candidates| !candidates.iter().any(|path| path.exists()))
        {
            let path = &candidates[0];
            let made = interruption::with_signals_deferred(|_| {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                path.extension().map_or(Ok(()), |_| fs::write(path, ""))
            });
            made.map_err(Error::file("create", path))?;
        }
        Ok(())
    }

    /// A path at which there is no file yet.
    pub fn fresh_path(&self, extension: &str) -> PathBuf {
        let number = self.next_number.fetch_add(1, Ordering::Relaxed);
        self.path().join(format!("image-{number}.{extension}"))
    }

    /// The path of an item, whose `bytes` are written first if it is no file yet.
    pub fn file_of(&self, item: &Item, bytes: Option<&[u8]>) -> Result<PathBuf> {
        if let Some(path) = item.path() {
            return Ok(path.into());
        }
        let path = self.fresh_path(item.extension());
        write_file(&path, &bytes.map_or_else(|| item.read(), |bytes| Ok(bytes.into()))?)?;
        Ok(path)
    }

    pub fn files_of(&self, items: &[Item]) -> Result<Vec<PathBuf>> {
        items.iter().map(|item| self.file_of(item, None)).collect()
    }

    /// An output of a loop that no tool wrote. It stays in memory, unless the user asked for its file.
    pub fn output_of(&self, foreach: &Foreach, image: &Item, bytes: Vec<u8>) -> Result<Item> {
        let mut places = foreach.output_folder.iter().chain(&foreach.output_list);
        let is_kept = places.any(|path| !self.holds(path));
        let output = match is_kept.then(|| self.fresh_output(foreach)).transpose()?.flatten() {
            Some(path) => write_file(&path, &bytes).map(|()| Item::file(path))?,
            None => Item::bytes(bytes, &*foreach.output_extension),
        };
        Ok(Item { origin: image.origin.clone(), ..output })
    }

    /// An empty file for the output of one run of a loop, named as `llvm-foreach` would name it.
    pub fn fresh_output(&self, foreach: &Foreach) -> Result<Option<PathBuf>> {
        let Some(mut prefix) = foreach.output_stem.clone() else { return Ok(None) };
        prefix.push("-");
        let suffix = format!(".{}", foreach.output_extension);
        let folder = foreach.output_folder.as_deref().unwrap_or(self.path());
        let made = interruption::with_signals_deferred(|_| {
            if self.holds(folder) {
                fs::create_dir_all(folder)?;
            }
            Ok(ordinary_file().prefix(&prefix).suffix(&suffix).tempfile_in(folder)?.keep()?.1)
        });
        // The folder stays as it was written. A list may be read as a response file, where a space in the
        // path of the working folder would part a name.
        let made = made.map(|path| folder.join(path.file_name().unwrap_or_default()));
        made.map(Some).map_err(Error::file("create", folder.join(prefix)))
    }
}

/// The paths within `folder` that a job's arguments hold. A comma may end a path, as in `-outputs=A,B`,
/// or be a part of its name. So each mention gives all its candidate paths, the shortest first.
pub(crate) fn mentions(job: &Job, folder: &Path) -> Vec<Vec<PathBuf>> {
    let Some(prefix) = folder.to_str() else { return Vec::new() };
    let candidates = |rest: &OsStr| {
        let mut path = OsString::from(folder);
        let longer = rest.split(",").enumerate().map(|(position, piece)| {
            path.extend([if position == 0 { "" } else { "," }.as_ref(), piece]);
            PathBuf::from(&path)
        });
        Vec::from_iter(longer.filter(|path| path.starts_with(folder)))
    };
    let all = job.args.iter().flat_map(|arg| arg.split(prefix).skip(1).map(candidates));
    all.filter(|candidates| !candidates.is_empty()).collect()
}

/// No file may appear in the folder once a signal has begun to remove it.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result {
    let opened = interruption::with_signals_deferred(|_| {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        // Truncating a file, even an empty one, makes ext4 flush it on closing.
        let has_content = fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
        fs::File::options().write(true).create(true).truncate(has_content).open(path)
    });
    opened.and_then(|mut file| file.write_all(bytes)).map_err(Error::file("write", path))
}
