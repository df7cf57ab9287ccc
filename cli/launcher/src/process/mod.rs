//! The running process: its threads, its children and its end by a signal.

pub(crate) mod descendants;
mod heap;
pub mod interruption;
pub(crate) mod panics;
#[cfg(target_os = "linux")]
mod seats;
pub(crate) mod slots;
pub mod threads;
pub(crate) mod tokens;

/// Makes a file with a fresh name and the rights of any new file. A temporary one would be private.
pub fn ordinary_file<'a, 'b>() -> tempfile::Builder<'a, 'b> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder
}

#[cfg(not(target_os = "linux"))]
mod seats {
    pub enum Seat {}

    impl Seat {
        pub fn take() -> std::io::Result<Option<Self>> {
            Err(std::io::ErrorKind::Unsupported.into())
        }

        pub fn take_if_free() -> std::io::Result<Option<Self>> {
            Self::take()
        }
    }
}
