//! File tables, through which the compiler driver learns the files of each image.

/// Rows of file names under titled columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
    /// The first line opens a title but does not close it.
    #[error("malformed title line")]
    MalformedTitle,
    /// This line, counted from 1, does not have one cell for each column.
    #[error("row size mismatch at line {0}")]
    LineLength(usize),
    /// Two columns would have this title.
    #[error("column already exists {}", .0.escape_ascii())]
    DuplicateColumn(Vec<u8>),
    /// No column has this title.
    #[error("column not found: {}", .0.escape_ascii())]
    NoSuchColumn(Vec<u8>),
    /// There is no row with the given number.
    #[error("row index is out of bounds")]
    NoSuchRow,
    /// The new cells of a column are not one for each row.
    #[error("column length mismatch")]
    ColumnLength,
    /// Two tables that are to be joined differ in width.
    #[error("different number of columns")]
    DifferentWidths,
    /// Two tables that are to be joined differ in their titles.
    #[error("different column names")]
    DifferentTitles,
}

impl FileTable {
    /// A table with these columns and no rows.
    pub fn new(titles: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Self, TableError> {
        let titles = checked(titles)?;
        let mut seen = rustc_hash::FxHashSet::default();
        if let Some(repeated) = titles.iter().find(|&title| !seen.insert(title)) {
            return Err(TableError::DuplicateColumn(repeated.clone()));
        }
        Ok(Self { titles, rows: Vec::new() })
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

    /// Reads a file. Without a title line the columns are called `0`, `1` and so on.
    pub fn parse(text: &[u8]) -> Result<Self, TableError> {
        let cells =
            |line: &[u8]| Vec::from_iter(line.split(|&byte| byte == b'|').map(<[u8]>::to_vec));
        let mut lines = lines(text).peekable();
        let titles = match lines.next_if(|line| line.1.starts_with(b"[")) {
            Some((_, b"[]")) => Vec::new(),
            Some((_, [_, titles @ .., b']'])) => cells(titles),
            Some(_) => return Err(TableError::MalformedTitle),
            None => {
                let width = lines.peek().map_or(0, |line| cells(line.1).len());
                (0..width).map(|number| number.to_string().into()).collect()
            }
        };
        let mut table = Self::new(titles)?;
        for (number, line) in lines {
            table.push_row(cells(line)).map_err(|error| match error {
                TableError::RowLength { .. } => TableError::LineLength(number),
                other => other,
            })?;
        }
        Ok(table)
    }

    /// The table as a file: `[A|B]`, then a line for each row.
    pub fn to_bytes(&self) -> Vec<u8> {
        [b"[", &self.titles.join(&b'|')[..], b"]\n", &self.rows_to_bytes()].concat()
    }

    /// The table as a file without its title line.
    pub fn rows_to_bytes(&self) -> Vec<u8> {
        self.rows.iter().flat_map(|row| row.join(&b'|').into_iter().chain([b'\n'])).collect()
    }

    /// The titles of the columns.
    pub fn titles(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.titles.iter().map(Vec::as_slice)
    }

    fn position(&self, title: &[u8]) -> Result<usize, TableError> {
        self.titles()
            .position(|known| known == title)
            .ok_or_else(|| TableError::NoSuchColumn(title.into()))
    }

    /// The cells under a title.
    pub fn column(&self, title: impl AsRef<[u8]>) -> Result<Vec<&[u8]>, TableError> {
        let column = self.position(title.as_ref())?;
        Ok(self.rows.iter().map(|row| &row[column][..]).collect())
    }

    /// Replaces the cells under a title.
    pub fn set_column(
        &mut self,
        title: impl AsRef<[u8]>,
        cells: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<(), TableError> {
        let (column, cells) = (self.position(title.as_ref())?, checked(cells)?);
        if cells.len() != self.rows.len() {
            return Err(TableError::ColumnLength);
        }
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row[column] = cell);
        Ok(())
    }

    /// Replaces one cell. Rows count from 0.
    pub fn set_cell(
        &mut self,
        title: impl AsRef<[u8]>,
        row: usize,
        cell: impl AsRef<[u8]>,
    ) -> Result<(), TableError> {
        let (column, cell) = (self.position(title.as_ref())?, checked([cell])?.concat());
        self.rows.get_mut(row).ok_or(TableError::NoSuchRow)?[column] = cell;
        Ok(())
    }

    /// Gives a column another title.
    pub fn rename(
        &mut self,
        old: impl AsRef<[u8]>,
        new: impl AsRef<[u8]>,
    ) -> Result<(), TableError> {
        let mut titles = self.titles.clone();
        titles[self.position(old.as_ref())?] = new.as_ref().into();
        self.titles = Self::new(titles)?.titles;
        Ok(())
    }

    /// Keeps just the columns with these titles, in the order in which they stand.
    pub fn retain_columns(
        &mut self,
        titles: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<(), TableError> {
        let mut kept = Self::new(titles)?
            .titles()
            .map(|title| self.position(title))
            .collect::<Result<Vec<_>, _>>()?;
        kept.sort_unstable();
        for row in self.rows.iter_mut().chain([&mut self.titles]) {
            *row = kept.iter().map(|&column| std::mem::take(&mut row[column])).collect();
        }
        Ok(())
    }

    /// Adds the rows of a table with the same titles. A table without columns takes on the other's.
    pub fn append(&mut self, other: Self) -> Result<(), TableError> {
        match (self.titles.len(), other.titles.len()) {
            (0, _) => *self = other,
            (_, 0) => {}
            (own, others) if own != others => return Err(TableError::DifferentWidths),
            _ if self.titles != other.titles => return Err(TableError::DifferentTitles),
            _ => self.rows.extend(other.rows),
        }
        Ok(())
    }
}

/// The lines that are not empty, with their numbers, of a file as any editor saves it.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines =
        text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).split(|&byte| byte == b'\n');
    (1..)
        .zip(lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)))
        .filter(|line| !line.1.is_empty())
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
    fn files_are_read_as_editors_save_them() {
        let read = |text: &str| FileTable::parse(text.as_bytes()).map(|table| table.to_bytes());
        assert_eq!(read("\u{feff}[A|B]\r\n\r\na|\r\nc|d").unwrap(), b"[A|B]\na|\nc|d\n");
        assert_eq!(read("a|b\n").unwrap(), b"[0|1]\na|b\n");
        assert_eq!(FileTable::parse(b""), Ok(FileTable::default()));
        assert_eq!(read("[A|B\n"), Err(TableError::MalformedTitle));
        assert_eq!(read("[A|A]\n"), Err(TableError::DuplicateColumn(b"A".to_vec())));
        assert_eq!(read("[A|B]\n\na\n"), Err(TableError::LineLength(3)));
    }

    #[test]
    fn a_rejected_row_leaves_the_table_as_it_was() {
        let mut table = FileTable::new(["Code", "Symbols"]).unwrap();
        table.push_row(["a.ll", "a.sym"]).unwrap();
        assert_eq!(table.push_row(["a|b", "c"]), Err(TableError::Separator(b"a|b".to_vec())));
        assert_eq!(table.push_row(["a"]), Err(TableError::RowLength { cells: 1, columns: 2 }));
        assert_eq!(table.to_bytes(), b"[Code|Symbols]\na.ll|a.sym\n");
    }
}
