//! File tables, through which the compiler driver learns the files of each image.

/// Rows of file names under titled columns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileTable {
    titles: Vec<Vec<u8>>,
    rows: Vec<Vec<Vec<u8>>>,
}

/// Why something does not fit in a [`FileTable`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The format has no quoting, so no cell can hold a separator.
    #[error("a file table cannot hold '{}', which has a '|' or a line break", .0.escape_ascii())]
    Separator(Vec<u8>),
    /// A row does not have one cell for each column.
    #[error("a row of {cells} cells does not fit a table of {columns} columns")]
    RowLength {
        /// The length of the row.
        cells: usize,
        /// The width of the table.
        columns: usize,
    },
}

impl FileTable {
    /// A table with these columns and no rows.
    pub fn new(titles: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Self, TableError> {
        Ok(Self { titles: checked(titles)?, rows: Vec::new() })
    }

    /// Adds a row at the end.
    pub fn push_row(
        &mut self,
        cells: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<(), TableError> {
        let row = checked(cells)?;
        if row.len() != self.titles.len() {
            return Err(TableError::RowLength { cells: row.len(), columns: self.titles.len() });
        }
        self.rows.push(row);
        Ok(())
    }

    /// The table as a file: `[A|B]`, then a line for each row.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [b"[", &self.titles.join(&b'|')[..], b"]\n"].concat();
        for row in &self.rows {
            bytes.extend(row.join(&b'|'));
            bytes.push(b'\n');
        }
        bytes
    }
}

fn checked(cells: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Vec<Vec<u8>>, TableError> {
    let check = |cell: Vec<u8>| {
        let has_separator = cell.iter().any(|byte| b"|\r\n".contains(byte));
        if has_separator { Err(TableError::Separator(cell)) } else { Ok(cell) }
    };
    cells.into_iter().map(|cell| check(cell.as_ref().to_vec())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rejected_row_leaves_the_table_as_it_was() {
        let mut table = FileTable::new(["Code", "Symbols"]).unwrap();
        table.push_row(["a.ll", "a.sym"]).unwrap();
        assert_eq!(table.push_row(["a|b", "c"]), Err(TableError::Separator(b"a|b".to_vec())));
        assert_eq!(table.push_row(["a"]), Err(TableError::RowLength { cells: 1, columns: 2 }));
        assert_eq!(table.to_bytes(), b"[Code|Symbols]\na.ll|a.sym\n");
    }
}
