//! The loop of `llvm-spirv`.

use std::path::PathBuf;

use kerf_spirv::{Dialect, Options};

use crate::command_line::foreach::Foreach;

/// The error says what kerf does not know.
pub(super) fn options_of(foreach: &Foreach) -> Result<Options, String> {
    let (input, output) = (PathBuf::from("in"), PathBuf::from("out"));
    let args = foreach.tool.job(std::slice::from_ref(&input), Some(&output)).args;
    let words = match &args[..] {
        [o, first, words @ .., last]
            if o == "-o"
                && *first == output
                && *last == input
                && foreach.input_lists.len() == 1 =>
        {
            words
        }
        _ => return Err("its files are not the usual ones".into()),
    };
    let mut options = Options::default();
    options.dialect = Dialect::IntelLlvm;
    for word in words {
        options
            .apply(word.to_str().ok_or("an option is not Unicode")?)
            .map_err(|error| error.to_string())?;
    }
    Ok(options)
}
