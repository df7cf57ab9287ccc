//! What keeps modules from being linked, and what is only odd.

/// Why two modules cannot be linked. It displays as one line that names both.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{subject} {problem}, in {earlier} and in {later}")]
pub struct LinkError {
    pub(super) subject: String,
    pub(super) problem: String,
    pub(super) earlier: String,
    pub(super) later: String,
}

impl LinkError {
    /// The names of the earlier and the later of the two inputs.
    pub fn inputs(&self) -> [&str; 2] {
        [&self.earlier, &self.later]
    }
}

/// A difference between two modules that does not stop the link. It displays as one line that names both.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct LinkWarning(pub(super) String);

/// Why [`Linker::add_files`](crate::Linker::add_files) stopped.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LinkFileError {
    /// A file is not a module.
    #[error("{name}: {error}")]
    Unreadable {
        /// The file's position in the list.
        index: usize,
        /// Its name.
        name: String,
        /// What is wrong with it.
        error: crate::ReadError,
    },
    /// Two modules do not fit together.
    #[error(transparent)]
    Conflict(#[from] LinkError),
}
