//! Linking files, with the reading spread over all threads.
//!
//! Each batch of files goes through three stages, and the stages of neighbouring batches run at once:
//!
//! ```text
//! open   batch 3    all but the bodies
//! fill   batch 2    the bodies that will probably be taken
//! link   batch 1    in order; reads a body itself where the guess was wrong
//! ```
//!
//! Most bodies in C++ are copies of inline functions that an earlier file has too. Those are never read.

use std::hash::BuildHasher;
use std::mem;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{LinkFileError, LinkOptions, Linker};
use crate::bitcode::{self, UnreadBodies};
use crate::{GlobalId, Linkage, Module, ReadError};

/// About how much bitcode comes with each metadata node of a linked program that has debug info.
const BYTES_PER_NODE: usize = 48;

/// The bytes of a module, as an input of [`Linker::add_files`].
#[derive(Clone, Copy, Debug)]
pub struct LinkFile<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// Text or bitcode.
    pub bytes: &'a [u8],
    /// How it is linked.
    pub options: LinkOptions,
}

struct Opened<'a> {
    index: usize,
    file: LinkFile<'a>,
    /// An error is kept until the file is linked, so that errors come in the order of the files.
    contents: Result<(Module, Option<UnreadBodies<'a>>), ReadError>,
    /// The functions that an earlier file defines too, whose bodies are probably not needed.
    copies: FxHashSet<GlobalId>,
}

impl Linker {
    /// Gives the result of reading each file and calling [`Linker::add`], but sooner.
    ///
    /// It runs on all threads of the current rayon pool. As in LLVM, bitcode bodies that lose are
    /// skipped, so damage within them goes unnoticed.
    pub fn add_files(&mut self, files: &[LinkFile<'_>]) -> Result<(), LinkFileError> {
        let (mut opened, mut filled) = (Vec::<Opened<'_>>::new(), Vec::new());
        let (mut names, batch) = (FxHashSet::default(), rayon::current_num_threads());
        let whole = files.iter().filter(|file| !file.options.only_needed);
        self.module.nodes.expect_more(
            whole.map(|file| file.bytes.len() / BYTES_PER_NODE).sum::<usize>().min(1 << 20),
        );
        for start in (0..files.len() + 2 * batch).step_by(batch) {
            let to_open = (start..files.len().min(start + batch)).into_par_iter();
            let (mut to_fill, to_link) = (mem::take(&mut opened), mem::take(&mut filled));
            let fill = || {
                to_fill.iter_mut().for_each(|file| file.find_copies(&mut names));
                to_fill.par_iter_mut().for_each(Opened::fill);
            };
            let (outcome, _) = rayon::join(
                || to_link.into_iter().try_for_each(|file| self.add_opened(file)),
                || {
                    rayon::join(fill, || {
                        opened.par_extend(to_open.map(|index| Opened::new(index, files[index])))
                    })
                },
            );
            outcome?;
            filled = to_fill;
        }
        Ok(())
    }

    fn add_opened(
        &mut self,
        Opened { index, file, contents, .. }: Opened<'_>,
    ) -> Result<(), LinkFileError> {
        let unreadable = |error| LinkFileError::Unreadable { index, name: file.name.into(), error };
        let (module, unread) = contents.map_err(unreadable)?;
        let fault = self.import(file.name.into(), module, unread, file.options)?;
        fault.map_or(Ok(()), |fault| Err(unreadable(fault.into())))
    }
}

impl<'a> Opened<'a> {
    fn new(index: usize, file: LinkFile<'a>) -> Self {
        let contents = match bitcode::is_bitcode(file.bytes) {
            true => bitcode::open(file.bytes)
                .map(|opened| (opened.0, Some(opened.1)))
                .map_err(ReadError::from),
            false => {
                Module::parse(file.bytes).map(|module| (module, None)).map_err(ReadError::from)
            }
        };
        Self { index, file, contents, copies: FxHashSet::default() }
    }

    /// `names` has the hashes of the names that earlier files define. A false match only costs time.
    fn find_copies(&mut self, names: &mut FxHashSet<u64>) {
        let Ok((module, _)) = &self.contents else { return };
        for (id, _) in module.bodies().filter(|_| !self.file.options.only_needed) {
            let linkage = module.global(id).linkage;
            let is_new =
                linkage.is_local() || names.insert(FxBuildHasher.hash_one(module.global_name(id)));
            if !is_new && linkage != Linkage::External {
                self.copies.insert(id);
            }
        }
    }

    fn fill(&mut self) {
        if let Ok((module, Some(unread))) = &mut self.contents
            && !self.file.options.only_needed
            && let Err(error) = unread.read_all(module, |id| !self.copies.contains(&id))
        {
            self.contents = Err(error.into());
        }
    }
}
