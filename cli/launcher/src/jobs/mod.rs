//! Starting the programs of a link. None goes through a shell, and none outlives kerf.

mod batch;
mod caching;
mod child;
mod job;
mod outputs;
mod prefix;
mod scratch;
pub(crate) mod workers;

pub(crate) use self::batch::Batch;
pub(crate) use self::child::Printed;
pub use self::job::Job;
pub(crate) use self::job::tool_name;
pub(crate) use self::outputs::PendingOutputs;
pub(crate) use self::scratch::{Scratch, mentions, write_file};
