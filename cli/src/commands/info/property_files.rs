//! The report on a table or a property file.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use kerf_splitter::{FileTable, Properties};
use rayon::prelude::*;
use serde::Serialize;

use super::{decoding, text};
use crate::failure::{Failure, Result};
use crate::files::ir_file;
use crate::files::output::is_standard_stream;
use crate::report::aspects::AspectNames;
use crate::report::{names, style};

#[derive(Serialize)]
pub struct Files {
    version: u32,
    images: Vec<Image>,
}

/// A row of a table, or a property file alone.
#[derive(Default, Serialize)]
struct Image {
    files: Vec<String>,
    entry_points: Vec<String>,
    sets: Vec<Set>,
}

#[derive(Serialize)]
struct Set {
    name: String,
    properties: Vec<Property>,
}

#[derive(Serialize)]
struct Property {
    key: String,
    meaning: String,
}

enum Kind {
    Table,
    Properties,
}

impl Kind {
    fn by_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "table" => Some(Self::Table),
            "prop" => Some(Self::Properties),
            _ => None,
        }
    }

    /// No module starts with `[`, or with the name of a file.
    fn by_content(bytes: &[u8]) -> Option<Self> {
        let mut lines = lines(bytes);
        let first = lines.next()?;
        if !first.starts_with(b"[") {
            let is_row = !first.contains(&b';')
                && first
                    .to_str()
                    .is_ok_and(|name| name.ends_with(".prop") || name.ends_with(".sym"));
            return is_row.then_some(Self::Table);
        }
        // The rows of a one-column table have no `|`, while every property has one.
        let is_set = first.starts_with(b"[SYCL/")
            || !first.contains(&b'|') && lines.any(|line| line.contains(&b'|'));
        Some(if is_set { Self::Properties } else { Self::Table })
    }
}

/// The lines that are not empty.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text).lines().filter(|line| !line.is_empty())
}

/// Decodes what was loaded from `path`. `None` if it is neither a table nor a property file.
pub fn read(path: &Path, bytes: &[u8]) -> Result<Option<Files>> {
    let images = match Kind::by_name(path).or_else(|| Kind::by_content(bytes)) {
        Some(Kind::Table) => rows(path, bytes)?,
        Some(Kind::Properties) => {
            let sets = sets(path, bytes, None)?;
            vec![Image { files: vec![ir_file::name(path)], sets, ..Image::default() }]
        }
        None => return Ok(None),
    };
    Ok(Some(Files { version: 1, images }))
}

fn rows(path: &Path, bytes: &[u8]) -> Result<Vec<Image>> {
    let table =
        FileTable::parse(bytes).map_err(|error| Failure::malformed(ir_file::name(path), error))?;
    let mut rows: Vec<Vec<_>> = Vec::new();
    for title in table.titles() {
        let cells = table.column(title)?;
        rows.resize_with(cells.len(), Vec::new);
        for (row, cell) in rows.iter_mut().zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            row.push((title, cell));
        }
    }
    // In order, so that the error does not depend on the threads.
    let images: Vec<_> = rows.par_iter().map(|cells| row(path, cells)).collect();
    images.into_iter().collect()
}

/// Each cell comes after its title.
fn row(table: &Path, cells: &[(&[u8], &[u8])]) -> Result<Image> {
    let mut image = Image::default();
    let (mut code, mut properties) = (None, None);
    for &(title, cell) in cells {
        image.files.push(names::printable(cell));
        let listed =
            cell.to_path().map_err(|error| Failure::malformed(ir_file::name(table), error))?;
        let file = listed_file(table, listed);
        if title == b"Properties" || cell.ends_with(b".prop") {
            properties = Some(file);
        } else if title == b"Symbols" || cell.ends_with(b".sym") {
            image.entry_points =
                lines(&ir_file::read_side_file(&file)?).map(names::demangled).collect();
        } else if title == b"Code" || cell.ends_with(b".ll") || cell.ends_with(b".bc") {
            code = Some(file);
        }
    }
    if let Some(file) = properties {
        image.sets = sets(&file, &ir_file::read_side_file(&file)?, code.as_deref())?;
    }
    Ok(image)
}

/// A relative path was meant for the directory in which the table was made, and the files lie beside it.
fn listed_file(table: &Path, listed: &Path) -> PathBuf {
    let beside = listed.file_name().map(|name| table.with_file_name(name));
    // A table from standard input has no directory to look in.
    let is_certain = (listed.is_absolute() || is_standard_stream(table)) && listed.exists();
    beside.filter(|path| !is_certain && path.exists()).unwrap_or_else(|| listed.to_owned())
}

/// A property file has only the numbers of aspects. Their names are in the image's `code`.
fn sets(path: &Path, bytes: &[u8], code: Option<&Path>) -> Result<Vec<Set>> {
    let aspects = LazyCell::new(|| {
        code.and_then(ir_file::read_if_module)
            .map(|module| AspectNames::of(&module))
            .unwrap_or_default()
    });
    let properties =
        Properties::parse(bytes).map_err(|error| Failure::malformed(ir_file::name(path), error))?;
    let sets = properties.sets().map(|(name, entries)| {
        let property = |(key, value)| Property {
            key: decoding::key(key),
            meaning: decoding::meaning(name, key, value, &|| &aspects),
        };
        Set { name: names::printable(name.as_bytes()), properties: entries.map(property).collect() }
    });
    Ok(sets.collect())
}

impl Files {
    /// Each list in a table has at most `limit` items.
    pub fn text(&self, limit: usize) -> String {
        if self.images.is_empty() {
            return "The table lists no image.\n".to_owned();
        }
        let images = Vec::from_iter(self.images.iter().take(limit).map(|image| image.text(limit)));
        images.join("\n") + &text::omitted(self.images.len(), limit, "more images")
    }
}

impl Image {
    fn text(&self, limit: usize) -> String {
        let list = |title: &str, items: Vec<String>| {
            let lines = items.iter().take(limit).map(|item| format!("    {item}\n"));
            format!(
                "  {title}\n{}{}",
                String::from_iter(lines),
                text::omitted(items.len(), limit, "more")
            )
        };
        let mut text = style::heading(self.files.join(", ")) + "\n";
        if !self.entry_points.is_empty() {
            text += &list("entry points", self.entry_points.clone());
        }
        for Set { name, properties } in self.sets.iter().filter(|set| !set.properties.is_empty()) {
            let lines =
                properties.iter().map(|property| format!("{}: {}", property.key, property.meaning));
            text += &list(name.strip_prefix("SYCL/").unwrap_or(name), lines.collect());
        }
        text
    }
}
