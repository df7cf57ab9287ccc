//! The running process: its threads, its children and its end by a signal.

pub(crate) mod descendants;
mod heap;
pub mod interruption;
pub(crate) mod panics;
pub mod threads;
pub(crate) mod tokens;

/// Makes a file with a fresh name and the rights of any new file. A temporary one would be private.
pub fn ordinary_file<'a, 'b>() -> tempfile::Builder<'a, 'b> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder
}
