//! Response files: `@FILE` stands for the arguments in FILE.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;

use crate::naming::reason;

/// How a file is opened.
type Open<'a> = &'a dyn Fn(&Path) -> io::Result<std::fs::File>;

/// The arguments with each `@FILE` replaced, also within such files.
pub fn expand(args: &[OsString], open: Open<'_>) -> Result<Vec<OsString>, String> {
    expand_within(args, open, &mut Vec::new())
}

/// `outer` has the response files whose words these are.
fn expand_within(
    args: &[OsString],
    open: Open<'_>,
    outer: &mut Vec<PathBuf>,
) -> Result<Vec<OsString>, String> {
    let mut expanded = Vec::new();
    for arg in args {
        let file = arg.strip_prefix("@").map(Path::new);
        match file.map(|path| (path, open(path).and_then(io::read_to_string))) {
            Some((path, Ok(_))) if outer.iter().any(|other| other == path) => {
                return Err(format!("recursive expansion of: '{}'", path.display()));
            }
            Some((path, Ok(text))) => {
                outer.push(path.to_owned());
                expanded.extend(expand_within(&words(&text), open, outer)?);
                outer.pop();
            }
            Some((path, Err(error))) if error.kind() != io::ErrorKind::NotFound => {
                return Err(format!(
                    "cannot read the response file '{}': {}",
                    path.display(),
                    reason(&error)
                ));
            }
            // As in LLVM, without such a file it is an ordinary argument.
            _ => expanded.push(arg.clone()),
        }
    }
    Ok(expanded)
}

/// Splits as LLVM does, which is not as a shell does: `#` starts no comment, and a backslash
/// escapes within either kind of quotes.
pub fn words(text: &str) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut chars = text.trim_start_matches('\u{FEFF}').chars();
    while let Some(char) = chars.next() {
        match char {
            '\\' => word.get_or_insert_default().push(chars.next().unwrap_or('\\')),
            _ if quote == Some(char) => quote = None,
            '"' | '\'' if quote.is_none() => {
                quote = Some(char);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && char.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(char),
        }
    }
    words.into_iter().chain(word).map(OsString::from).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_and_backslashes_join_words() {
        let words = super::words("-o \"a b\"/'c\"d'\r\n #e\\ f ''");
        assert_eq!(words, ["-o", "a b/c\"d", "#e f", ""]);
    }
}
