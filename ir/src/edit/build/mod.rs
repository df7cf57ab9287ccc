//! Building new IR: the rest of the [`Cursor`](crate::Cursor)'s instructions, and globals.

mod control;
mod globals;
mod lists;
mod values;
