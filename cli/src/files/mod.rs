//! Reading and writing files and the standard streams.

mod archive;
pub mod destination;
pub mod device_code;
pub mod earlier_split;
mod identity;
pub mod image_files;
pub mod inputs;
pub mod ir_file;
pub mod link_input;
pub mod offload_target;
pub mod output;
mod prefix_lock;
mod provisional;
