//! Writing the files of all images, and then the tables that list them.

use std::path::{Path, PathBuf};

use kerf_splitter::{Bfloat16Library, FileTable, Image, ImageKind, PropertyOptions, Splitter};

use super::output::FileSet;
use super::prefix_lock::PrefixLock;
use super::{earlier_split, inputs};
use crate::failure::{Failure, Result};
use crate::files::ir_file::{self, Format};
use crate::files::output;
use crate::process::progress::Progress;
use crate::report::wording;
use crate::targets::Target;

const BFLOAT16_LIBRARIES: [Bfloat16Library; 2] =
    [Bfloat16Library::Fallback, Bfloat16Library::Native];

/// One of the files that each image has, and its column in a table.
pub enum Column {
    Code(Format),
    Spirv(kerf_spirv::Options),
    /// The input file stands for the code of the one image, and nothing is written.
    UnchangedCode(PathBuf, Format),
    Properties(PropertyOptions),
    Symbols,
    /// The empty property file of `sycl-module-split`.
    EmptyProperties,
    /// The symbol list of `sycl-module-split`, which ends in an empty line.
    PaddedSymbols,
}

impl Column {
    fn title(&self) -> &'static str {
        match self {
            Self::Code(_) | Self::Spirv(_) | Self::UnchangedCode(..) => "Code",
            Self::Properties(_) | Self::EmptyProperties => "Properties",
            Self::Symbols | Self::PaddedSymbols => "Symbols",
        }
    }
}

/// A table to write: of all images, or of those that a target can run.
pub struct Table {
    pub path: PathBuf,
    pub target: Option<Target>,
    /// Whether `-o` names this very file, which may then be an input.
    pub is_named_by_user: bool,
}

impl Table {
    /// One whose name kerf made up.
    pub fn derived(path: PathBuf, target: Option<Target>) -> Self {
        Self { path, target, is_named_by_user: false }
    }

    pub fn check_spares_inputs(&self) -> Result {
        if self.is_named_by_user { Ok(()) } else { inputs::check_spared(&self.path) }
    }
}

/// Which files a split writes.
pub struct ImageFiles<'a> {
    /// The files of image N are named `PREFIX_N.EXTENSION`.
    pub prefix: PathBuf,
    pub columns: Vec<Column>,
    pub tables: Vec<Table>,
    /// Where the bfloat16 libraries are.
    pub library_directory: Option<&'a Path>,
    /// Whether to remove all that an earlier split wrote under the prefix. Upstream's tools do not.
    pub replaces_earlier_split: bool,
}

/// An image's row in each table that takes it.
type Rows = Vec<Option<Vec<PathBuf>>>;

impl ImageFiles<'_> {
    /// Writes them all, and gives what `observe` makes of each image, in order.
    ///
    /// If a table exists afterwards, all the files that it lists are complete.
    pub fn write<T: Send>(
        &self,
        splitter: &Splitter,
        observe: impl Fn(&Image<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let _lock = self.make_room()?;
        let progress = Progress::new(splitter.image_count());
        let write = |image: Image<'_>| {
            let needs_library = self.library_directory.is_some() && image.needs_bfloat16_library();
            let rows = self.write_image(&image)?;
            progress.advance();
            Ok::<_, Failure>((rows, needs_library, observe(&image)))
        };
        let mut written = splitter.map_images(write)?;
        if let Some(directory) =
            self.library_directory.filter(|_| written.iter().any(|image| image.1))
        {
            for library in BFLOAT16_LIBRARIES {
                let module = ir_file::read(&directory.join(library.file_name()))?;
                written.push(write(splitter.library_image(library, module))?);
            }
        }

        let contents = |index: usize| {
            let mut table = FileTable::new(self.columns.iter().map(Column::title))?;
            for row in written.iter().filter_map(|image| image.0[index].as_ref()) {
                table.push_row(row.iter().map(|path| path.as_os_str().as_encoded_bytes()))?;
            }
            Ok(table.to_bytes())
        };
        let contents = (0..self.tables.len()).map(contents).collect::<Result<Vec<_>>>()?;
        for (table, bytes) in self.tables.iter().zip(contents) {
            output::replace(&table.path, |out| out.write_all(&bytes))?;
        }
        Ok(written.into_iter().map(|(.., observation)| observation).collect())
    }

    /// Takes the prefix for this process, and removes the old files that would mislead.
    fn make_room(&self) -> Result<Option<PrefixLock>> {
        // Rather than after all the work, fail now at a path that no table can hold.
        FileTable::new([self.prefix.as_os_str().as_encoded_bytes()])?;
        if let Some(directory) = self.library_directory {
            BFLOAT16_LIBRARIES
                .iter()
                .for_each(|library| inputs::reserve(&directory.join(library.file_name())));
        }
        self.tables.iter().try_for_each(Table::check_spares_inputs)?;

        let lock = PrefixLock::acquire(&self.prefix)?;
        if self.replaces_earlier_split {
            earlier_split::remove(&self.prefix)?;
        }
        // An old table would list files that are about to be overwritten.
        self.tables.iter().try_for_each(|table| output::remove_stale(&table.path))?;
        Ok(lock)
    }

    fn write_image(&self, image: &Image<'_>) -> Result<Rows> {
        let takes = |table: &Table| {
            table
                .target
                .as_ref()
                .is_none_or(|target| target.unmet(&image.requirements()).is_empty())
        };
        let mut rows: Rows = self.tables.iter().map(|table| takes(table).then(Vec::new)).collect();
        let mut files = FileSet::default();
        let write = |files: &mut FileSet, target, extension, bytes: &[u8]| {
            let path = self.path(image, target, extension);
            files.create(&path, |out| out.write_all(bytes)).map(|()| path)
        };
        for column in &self.columns {
            let path = match column {
                Column::UnchangedCode(input, _) if image.number() == 0 => input.clone(),
                Column::Code(format) | Column::UnchangedCode(_, format) => {
                    let path = self.path(image, None, format.extension());
                    files.create(&path, |out| format.write(image.module(), out))?;
                    path
                }
                Column::Spirv(options) => {
                    let bytes =
                        kerf_spirv::translate(image.module(), options).map_err(|refusal| {
                            Failure::Refused { image: wording::image_label(image), refusal }
                        })?;
                    write(&mut files, None, "spv", &bytes)?
                }
                Column::Symbols => write(&mut files, None, "sym", &image.symbol_list()?)?,
                Column::PaddedSymbols => {
                    write(&mut files, None, "sym", &[image.symbol_list()?, vec![b'\n']].concat())?
                }
                Column::EmptyProperties => write(&mut files, None, "prop", &[])?,
                Column::Properties(options) => {
                    let properties = image.properties(options)?;
                    for (table, row) in self.tables.iter().zip(&mut rows) {
                        let (Some(row), target) = (row, table.target.as_ref()) else { continue };
                        let bytes = match target {
                            Some(target) => properties.for_target(&*target.name).to_bytes(),
                            None => properties.to_bytes(),
                        };
                        row.push(write(&mut files, target, "prop", &bytes)?);
                    }
                    continue;
                }
            };
            rows.iter_mut().flatten().for_each(|row| row.push(path.clone()));
        }
        files.keep();
        Ok(rows)
    }

    fn path(&self, image: &Image<'_>, target: Option<&Target>, extension: &str) -> PathBuf {
        let kind = if image.kind() == ImageKind::Esimd { "_esimd" } else { "" };
        let target = target.map_or_else(String::new, |target| format!("_{}", target.name));
        with_suffix(&self.prefix, &format!("{kind}{target}_{}.{extension}", image.number()))
    }
}

/// `path` with more text in its last component.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}
