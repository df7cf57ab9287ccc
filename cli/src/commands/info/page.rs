//! The report as one HTML page. Its script draws everything from the JSON, and only ever as text.

use std::io::{self, Write};

use super::json::Report;

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    // Within a script element only `<` can start markup, and in JSON it is always within a string.
    let data = serde_json::to_string(report)?.replace('<', "\\u003c");
    let (style, script) = (include_str!("page/style.css"), include_str!("page/report.js"));
    let (frame, treemap) = (include_str!("page/frame.html"), include_str!("page/treemap.js"));
    writeln!(out, "{frame}<style>\n{style}</style>")?;
    writeln!(out, "<script id=\"data\" type=\"application/json\">{data}</script>")?;
    writeln!(out, "<script>\n{treemap}\n{script}</script>")
}
