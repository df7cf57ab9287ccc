//! The command lines of the stock tools.

pub mod common;
pub(crate) mod foreach;
pub mod post_link;
pub mod response_file;
pub mod syntax;
