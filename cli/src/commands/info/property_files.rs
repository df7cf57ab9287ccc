//! The report on a `.table` or `.prop` file.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use kerf_splitter::{FileTable, Properties};
use serde::Serialize;

use super::{decoding, text};
use crate::failure::{Failure, Result};
use crate::files::ir_file;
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

/// `None` if the file is neither, by its name.
pub fn read(path: &Path) -> Result<Option<Files>> {
    let images = match path.extension().and_then(|it| it.to_str()) {
        Some("table") => rows(path)?,
        Some("prop") => {
            vec![Image { files: vec![ir_file::name(path)], sets: sets(path)?, ..Image::default() }]
        }
        _ => return Ok(None),
    };
    Ok(Some(Files { version: 1, images }))
}

fn rows(path: &Path) -> Result<Vec<Image>> {
    let malformed =
        |problem: &dyn ToString| Failure::malformed(ir_file::name(path), problem.to_string());
    let table = FileTable::parse(&ir_file::read_side_file(path)?).map_err(|it| malformed(&it))?;
    let mut images = Vec::new();
    for title in table.titles() {
        let cells = table.column(title)?;
        images.resize_with(cells.len(), Image::default);
        for (image, cell) in images.iter_mut().zip(cells).filter(|it| !it.1.is_empty()) {
            image.files.push(names::printable(cell));
            let file = listed_file(path, cell.to_path().map_err(|it| malformed(&it))?);
            if title == b"Properties" || cell.ends_with(b".prop") {
                image.sets = sets(&file)?;
            } else if title == b"Symbols" || cell.ends_with(b".sym") {
                let list = ir_file::read_side_file(&file)?;
                let symbols = list.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&list).lines();
                image.entry_points =
                    symbols.filter(|it| !it.is_empty()).map(names::demangled).collect();
            }
        }
    }
    Ok(images)
}

/// A relative path was meant for the directory in which the table was made, and the files lie beside it.
fn listed_file(table: &Path, listed: &Path) -> PathBuf {
    let beside = listed.file_name().map(|name| table.with_file_name(name));
    let is_certain = listed.is_absolute() && listed.exists();
    beside.filter(|it| !is_certain && it.exists()).unwrap_or_else(|| listed.to_owned())
}

fn sets(path: &Path) -> Result<Vec<Set>> {
    let properties = Properties::parse(&ir_file::read_side_file(path)?)
        .map_err(|error| Failure::malformed(ir_file::name(path), error))?;
    let sets = properties.sets().map(|(name, entries)| {
        let property = |(key, value)| Property {
            key: decoding::key(key),
            meaning: decoding::meaning(name, key, value),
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
        let images = Vec::from_iter(self.images.iter().take(limit).map(|it| it.text(limit)));
        images.join("\n") + &text::omitted(self.images.len(), limit, "more images")
    }
}

impl Image {
    fn text(&self, limit: usize) -> String {
        let list = |title: &str, items: Vec<String>| {
            let lines = items.iter().take(limit).map(|it| format!("    {it}\n"));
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
        for Set { name, properties } in self.sets.iter().filter(|it| !it.properties.is_empty()) {
            let lines = properties.iter().map(|it| format!("{}: {}", it.key, it.meaning));
            text += &list(name.strip_prefix("SYCL/").unwrap_or(name), lines.collect());
        }
        text
    }
}
