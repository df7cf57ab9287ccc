//! Tables for a terminal.

use crate::report::style;

/// A column's title, and the side to which its cells keep.
#[derive(Clone, Copy)]
pub enum Title<'a> {
    Left(&'a str),
    Right(&'a str),
}

/// The titles, and then a line for each row.
pub fn table(titles: &[Title<'_>], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let head = titles.iter().map(|&(Title::Left(text) | Title::Right(text))| text.to_owned());
    let rows = Vec::from_iter([head.collect()].into_iter().chain(rows));
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths = Vec::from_iter((0..titles.len()).filter_map(width_of));

    let padding = |cell: &str, width: usize| " ".repeat(width - cell.chars().count());
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        let cells =
            row.iter().zip(titles).zip(&widths).map(|((cell, title), &width)| match title {
                Title::Left(_) => format!("{cell}{}  ", padding(cell, width)),
                Title::Right(_) => format!("{}{cell}  ", padding(cell, width)),
            });
        let line = String::from_iter(cells).trim_end().to_owned();
        text += &(if index == 0 { style::heading(line) } else { line } + "\n");
    }
    text
}
