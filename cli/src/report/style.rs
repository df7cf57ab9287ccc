//! Colour. It is always put in, and taken out again unless a terminal gets it and `NO_COLOR` is unset.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

pub fn heading(text: impl Display) -> String {
    styled(Style::new().bold(), text)
}

pub fn aside(text: impl Display) -> String {
    styled(Style::new().dimmed(), text)
}

fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Messages with the first `error:` or `warning:` of each line in its colour.
pub fn with_labels(text: &str) -> String {
    let coloured = |line: &str| {
        let labels = [("error:", AnsiColor::Red), ("warning:", AnsiColor::Yellow)];
        let found = labels.into_iter().filter_map(|label| Some((line.find(label.0)?, label)));
        match found.min_by_key(|&(start, _)| start) {
            Some((_, (label, colour))) => {
                line.replacen(label, &styled(colour.on_default().bold(), label), 1)
            }
            None => line.to_owned(),
        }
    };
    text.split_inclusive('\n').map(coloured).collect()
}
