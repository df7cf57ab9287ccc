//! The parts from which messages and reports are made.

pub mod aspects;
pub mod columns;
pub mod diagnostic;
pub mod events;
pub mod names;
pub mod source_location;
pub mod spelling;
pub mod style;
pub mod timeline;
pub mod wording;
