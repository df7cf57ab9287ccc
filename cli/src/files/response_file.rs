//! Response files: `@FILE` stands for the arguments in FILE.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;

use super::inputs;
use crate::failure::{Failure, Result, reason};

/// The arguments with each `@FILE` replaced, also within such files.
pub fn expand(args: &[OsString]) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    expand_into(&mut expanded, args, &mut Vec::new())?;
    Ok(expanded)
}

fn expand_into(expanded: &mut Vec<OsString>, args: &[OsString], open: &mut Vec<PathBuf>) -> Result {
    for arg in args {
        let file = arg.strip_prefix("@").map(Path::new);
        match file.map(|path| (path, inputs::open(path).and_then(io::read_to_string))) {
            Some((path, Ok(_))) if open.iter().any(|it| it == path) => {
                return Err(Failure::Usage(format!(
                    "recursive expansion of: '{}'",
                    path.display()
                )));
            }
            Some((path, Ok(text))) => {
                open.push(path.to_owned());
                expand_into(expanded, &words(&text), open)?;
                open.pop();
            }
            Some((path, Err(error))) if error.kind() != io::ErrorKind::NotFound => {
                let (path, reason) = (path.display(), reason(&error));
                return Err(Failure::Usage(format!(
                    "cannot read the response file '{path}': {reason}"
                )));
            }
            // As in LLVM, without such a file it is an ordinary argument.
            _ => expanded.push(arg.clone()),
        }
    }
    Ok(())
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
