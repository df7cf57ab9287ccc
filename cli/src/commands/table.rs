//! `kerf table`, which is `file-table-tform`. Scripts match its messages, so they are kept to the letter.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;
use kerf_splitter::{FileTable, TableError};

use super::StandIn;
use crate::failure::{Failure, Result};
use crate::files::{inputs, output};
use crate::llvm_args;
use kerf_launcher::command_line::syntax::{Opt, Syntax};
use kerf_launcher::naming::reason;

pub const COMMAND: StandIn = StandIn {
    command: "table",
    program: Some("file-table-tform"),
    about: SYNTAX.about,
    options: || llvm_args::for_completion(&SYNTAX),
    run,
};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Replace,
    ReplaceCell,
    Rename,
    Extract,
    Merge,
    CopySingleFile,
}

#[derive(Default)]
struct Settings {
    /// Each with the name of its option and its argument.
    operations: Vec<(Operation, &'static str, OsString)>,
    output: Option<PathBuf>,
    drop_titles: bool,
}

macro_rules! operation {
    ($operation:ident, $name:literal, $placeholder:literal, $help:literal) => {
        Opt::value($name, $placeholder, $help, |settings, argument| {
            settings.operations.push((Operation::$operation, $name, argument.into()));
            Ok(())
        })
    };
}

const SYNTAX: Syntax<Settings> = Syntax {
    about: "Transform a file table, with the command line of file-table-tform",
    operands: "TABLE [EXTRA]...",
    max_operands: usize::MAX,
    options: &[
        Opt::value("o", "FILE", "The file to write, or - for standard output", |settings, path| {
            settings.output = Some(path.into());
            Ok(())
        }),
        operation!(
            Replace,
            "replace",
            "DST,SRC",
            "Fill column DST from column SRC of the next EXTRA"
        ),
        operation!(
            ReplaceCell,
            "replace_cell",
            "COL,ROW",
            "Put the path of the next EXTRA in a cell"
        ),
        operation!(Rename, "rename", "OLD,NEW", "Give a column another title"),
        operation!(Extract, "extract", "COL,...", "Keep just these columns"),
        operation!(Merge, "merge", "COL", "Become the rows of the tables that a column names"),
        operation!(
            CopySingleFile,
            "copy_single_file",
            "COL,ROW",
            "Write the file that a cell names, and no table"
        ),
        Opt::flag("drop_titles", "Write no title line", |settings, on| settings.drop_titles = on),
    ],
    examples: &[
        "-extract=Code -drop_titles app.table -o code.txt",
        "-replace=Code,0 app.table spirv.txt -o spirv.table",
    ],
};

/// What went wrong, in upstream's three classes.
enum Problem {
    Usage(String),
    Missing(PathBuf),
    Table(String),
}

impl From<TableError> for Problem {
    fn from(error: TableError) -> Self {
        match error {
            TableError::NoSuchRow => Self::Usage(error.to_string()),
            _ => Self::Table(error.to_string()),
        }
    }
}

fn usage<T>(message: impl Into<String>) -> Result<T, Problem> {
    Err(Problem::Usage(message.into()))
}

fn run(tool: &str, args: &[OsString]) -> Result {
    let (settings, operands) = llvm_args::parse(&SYNTAX, tool, args)?;
    let Some(path) = &settings.output else {
        return Err(Failure::Usage("for the -o option: must be specified at least once!".into()));
    };
    let bytes = transform(&settings, &operands).map_err(|problem| {
        Failure::Verbatim(match problem {
            Problem::Usage(message) => format!("error: *** {tool} usage ERROR: {message}"),
            Problem::Missing(path) => {
                format!("error: *** {tool} SYSTEM ERROR: file not found: {}", path.display())
            }
            Problem::Table(message) => format!("error: {message}"),
        })
    })?;
    output::replace(path, |out| out.write_all(&bytes))
}

fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    inputs::read(path).map_err(|error| {
        Problem::Table(format!("'can't read {}': {}", path.display(), reason(&error)))
    })
}

fn read_table(path: &Path) -> Result<FileTable, Problem> {
    Ok(FileTable::parse(&read(path)?)?)
}

fn row_index(text: &[u8]) -> Result<usize, Problem> {
    match str::from_utf8(text).map(str::parse::<i32>) {
        Ok(Ok(index)) => Ok(usize::try_from(index).map_err(|_| TableError::NoSuchRow)?),
        _ => usage("invalid row index"),
    }
}

/// The contents of the output.
fn transform(settings: &Settings, operands: &[OsString]) -> Result<Vec<u8>, Problem> {
    let mut operands = operands.iter().map(Path::new);
    let mut table = read_table(operands.next().map_or_else(|| usage("no inputs"), Ok)?)?;
    for (index, &(operation, name, ref argument)) in settings.operations.iter().enumerate() {
        let mut extra = || match operands.next() {
            Some(path) if path.exists() => Ok(path),
            Some(path) => Err(Problem::Missing(path.into())),
            None => usage(format!("no input for '{name}' command")),
        };
        let words: Vec<_> = argument.split(",").map(OsStr::as_encoded_bytes).collect();
        match (operation, &words[..]) {
            (_, [b""]) => return usage(format!("empty argument in {name}")),
            (Operation::Extract, titles) => extract(&mut table, titles)?,
            (Operation::Rename, [b"", _] | [_, b""]) => return usage("empty name in rename"),
            (Operation::Rename, [old, new]) => table.rename(old, new)?,
            (Operation::Replace, [to, from]) => {
                replace(&mut table, to, &read_table(extra()?)?, from)?
            }
            (Operation::ReplaceCell, [title, row]) => {
                table
                    .set_cell(title, row_index(row)?, extra()?.as_os_str().as_encoded_bytes())
                    .map_err(in_replacement)?;
            }
            (Operation::Merge, [title]) => table = merge(&table, title)?,
            (Operation::CopySingleFile, [_, _]) if index + 1 < settings.operations.len() => {
                return usage("copy_single_file must be the last transformation");
            }
            (Operation::CopySingleFile, [title, row]) => {
                return match *table
                    .column(title)?
                    .get(row_index(row)?)
                    .ok_or(TableError::NoSuchRow)?
                {
                    b"" => usage("no file found in specified column"),
                    cell => read(path_in(cell)?),
                };
            }
            _ => return usage(format!("invalid argument in {name}")),
        }
    }
    Ok(if settings.drop_titles { table.rows_to_bytes() } else { table.to_bytes() })
}

fn path_in(cell: &[u8]) -> Result<&Path, Problem> {
    bstr::ByteSlice::to_path(cell)
        .map_err(|_| Problem::Table(format!("'{}' is not a path", cell.escape_ascii())))
}

fn in_replacement(error: TableError) -> Problem {
    match error {
        TableError::NoSuchColumn(title) => {
            Problem::Table(format!("Column not found: {}", title.escape_ascii()))
        }
        other => other.into(),
    }
}

fn replace(
    table: &mut FileTable,
    to: &[u8],
    source: &FileTable,
    from: &[u8],
) -> Result<(), Problem> {
    let title = match source.titles().collect::<Vec<_>>()[..] {
        [] if table.column(to).is_ok_and(|cells| cells.is_empty()) => return Ok(()),
        [] => return Err(Problem::Table("empty table".into())),
        [only] => only,
        _ => from,
    };
    let destination = match table.titles().collect::<Vec<_>>()[..] {
        [only] => only.to_vec(),
        _ => to.to_vec(),
    };
    table.set_column(destination, source.column(title).map_err(in_replacement)?).map_err(|error| {
        match error {
            TableError::ColumnLength => Problem::Table(format!(
                "{error} for '{}' and '{}'",
                to.escape_ascii(),
                from.escape_ascii()
            )),
            other => in_replacement(other),
        }
    })
}

fn extract(table: &mut FileTable, titles: &[&[u8]]) -> Result<(), Problem> {
    if titles.contains(&&b""[..]) {
        return usage("empty name in rename");
    }
    table.retain_columns(titles).map_err(|error| match error {
        TableError::NoSuchColumn(title) => {
            Problem::Table(format!("column not found {}", title.escape_ascii()))
        }
        TableError::DuplicateColumn(_) => Problem::Table("duplicated column names found".into()),
        other => other.into(),
    })
}

fn merge(table: &FileTable, title: &[u8]) -> Result<FileTable, Problem> {
    let mut merged = FileTable::default();
    for cell in table.column(title)? {
        merged.append(read_table(path_in(cell)?)?)?;
    }
    Ok(merged)
}
