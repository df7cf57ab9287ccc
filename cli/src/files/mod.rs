//! Reading and writing files and the standard streams.

pub mod image_files;
pub mod ir_file;
pub mod output;
pub mod response_file;
