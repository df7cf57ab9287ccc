//! Showing the place of an error in the input.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use kerf_ir::Label;

/// How many bytes of a line are shown before a label, in it and after it. One line of IR can hold
/// megabytes.
const CONTEXT: usize = 50;

/// The lines of `source` that the labels point at, with the places marked.
pub fn excerpt(source: &[u8], labels: &[Label]) -> String {
    let snippets = labels.iter().enumerate().map(|(index, label)| {
        let line = Line::around(source, &label.span);
        let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        let note = Some(label.note.as_str()).filter(|note| !note.is_empty());
        Snippet::source(line.text)
            .line_start(line.number)
            .annotation(kind.span(line.span).label(note))
    });
    let report = [Group::with_level(Level::ERROR).elements(snippets)];
    Renderer::plain().term_width(4 * CONTEXT).render(&report)
}

/// The part of a line that is worth showing.
#[derive(Debug, PartialEq, Eq)]
struct Line {
    number: usize,
    text: String,
    /// The place to mark in `text`.
    span: Range<usize>,
}

impl Line {
    fn around(source: &[u8], span: &Range<usize>) -> Self {
        let (before, rest) = source.split_at(span.start.min(source.len()));
        let number = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        let head = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let rest = rest.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        let (marked, tail) = rest.split_at(span.len().min(rest.len()).min(CONTEXT));

        let mut text = String::from(if head.len() > CONTEXT { "..." } else { "" });
        text += &String::from_utf8_lossy(&head[head.len().saturating_sub(CONTEXT)..]);
        let start = text.len();
        text += &String::from_utf8_lossy(marked);
        let span = start..text.len();
        text += &String::from_utf8_lossy(&tail[..tail.len().min(CONTEXT)]);
        text += if tail.len() > CONTEXT { "..." } else { "" };
        Self { number, text, span }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_stays_in_place_after_bytes_that_are_not_utf8() {
        let line = Line::around(b"first\n\xE9 bad rest\r\nlast", &(8..11));
        assert_eq!(line, Line { number: 2, text: "\u{FFFD} bad rest".into(), span: 4..7 });
    }

    #[test]
    fn a_long_line_is_cut_on_both_sides() {
        let padding = "x".repeat(1 << 20);
        let source = format!("{padding}bad{padding}");
        let line = Line::around(source.as_bytes(), &(padding.len()..padding.len() + 3));
        assert_eq!(line.text, format!("...{0}bad{0}...", &padding[..CONTEXT]));
        assert_eq!(&line.text[line.span], "bad");
    }
}
