//! The images of one target, each with its properties and symbols.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use kerf_splitter::FileTable;

use super::{Item, Origin};
use crate::error::{Error, Result};

const TITLES: [&str; 3] = ["Code", "Properties", "Symbols"];

/// Each column has an item for each image.
#[derive(Clone, Default)]
pub(crate) struct Table {
    pub code: Vec<Item>,
    pub properties: Option<Vec<Item>>,
    pub symbols: Option<Vec<Item>>,
}

impl Table {
    /// `None` unless it is a file table with the usual columns in the usual order.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let file = FileTable::parse(text).ok()?;
        let usual =
            TITLES.iter().map(|title| title.as_bytes()).filter(|title| file.column(title).is_ok());
        let [code, properties, symbols] = TITLES.map(|title| {
            let cells = file.column(title).ok()?.into_iter();
            Some(Vec::from_iter(cells.map(|cell| Item::file(cell.to_path_lossy()))))
        });
        let mut code = code.filter(|_| file.titles().eq(usual))?;
        for (image, list) in code.iter_mut().zip(symbols.iter().flatten()) {
            let kernels = list.read().unwrap_or_default().into_owned();
            image.origin = Some(Arc::new(Origin::of_file(kernels, image.path())));
        }
        Some(Self { code, properties, symbols })
    }

    /// The text of a file table. `save` makes files of one column, and gives their paths.
    pub fn to_file(
        &self,
        path: &Path,
        save: impl Fn(&[Item]) -> Result<Vec<PathBuf>>,
    ) -> Result<Vec<u8>> {
        let columns = TITLES.into_iter().zip([
            Some(&self.code),
            self.properties.as_ref(),
            self.symbols.as_ref(),
        ]);
        let (titles, columns): (Vec<_>, Vec<_>) =
            columns.filter_map(|(title, column)| Some((title, column?))).unzip();
        let columns = columns.into_iter().map(|column| save(column)).collect::<Result<Vec<_>>>()?;
        let table = FileTable::new(titles).and_then(|mut table| {
            for row in 0..self.code.len() {
                table.push_row(
                    columns.iter().map(|column| column[row].as_os_str().as_encoded_bytes()),
                )?;
            }
            Ok(table.to_bytes())
        });
        table.map_err(std::io::Error::other).map_err(Error::file("write", path))
    }
}
