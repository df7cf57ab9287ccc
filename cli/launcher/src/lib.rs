//! Runs a SYCL link command so that it gives the same result sooner. This is `kerf run`.
//!
//! ```text
//! objects ─ unbundle ─▶ modules ─ link ─▶ module ─ split ─▶ images ─ translate ─▶ SPIR-V ─ compile ─▶ code ─ wrap ─▶ object
//! ```
//!
//! What kerf does not know may cost time, never correctness: a step that kerf cannot do is done by the
//! compiler's own tool, and a command that it does not understand is handed back.
//!
//! ```no_run
//! use kerf_launcher::{Event, Job, Outcome, Settings, Timeline};
//!
//! let command = Job::from_words(["icpx", "-fsycl", "a.o", "-o", "app"].map(Into::into)).unwrap();
//! let report = |event: Event<'_>| eprintln!("{event:?}");
//! match kerf_launcher::run(&command, &Settings::default(), &report, &Timeline::default())? {
//!     Outcome::Linked => {}
//!     Outcome::HandOver(mut command) | Outcome::NoDriver(mut command) => _ = command.status()?,
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where things are
//!
//! A *stock* tool is the compiler's own. A *loop* is a job of `llvm-foreach`, which runs a tool on each image.
//!
//! | Module | Its job |
//! |---|---|
//! | `launch` | The way of one command through the others |
//! | `driver` | Recognises a compiler driver and its release, and reads its plan |
//! | `masquerade` | Stands in for a driver by name, and so gets beneath wrappers |
//! | `front_end` | Describes a plan as steps, with a file for each kind of driver |
//! | `steps` | What kerf does in its own process, with a file for each step |
//! | `execution` | Runs each step in kerf, or else by its stock tool |
//! | `workspace` | The modules, images and tables between steps, in memory until a tool needs a file |
//! | `jobs` | Starts programs: one, or one for each image in parallel |
//! | `keys` | Finds all that a tool can read, and makes a key of it |
//! | `cache` | Keeps values under keys, in a folder and on a server |
//! | `command_line` | The syntax of the stock tools' options |
//! | `process` | Threads, the sharing of cores, signals and panics |

mod cache;
mod driver;
mod error;
mod event;
mod execution;
mod front_end;
mod jobs;
mod keys;
mod launch;
mod settings;
mod steps;
mod timeline;
mod workspace;

// The `kerf` command shares these. They are no part of the library's interface.
#[doc(hidden)]
pub mod command_line;
#[doc(hidden)]
pub mod masquerade;
#[doc(hidden)]
pub mod naming;
#[doc(hidden)]
pub mod process;

pub use cache::{Cache, MissReason, Statistics};
pub use error::Error;
pub use event::{Event, Reporter};
pub use jobs::Job;
pub use launch::{Outcome, run};
pub use settings::Settings;
pub use steps::StepKind;
pub use timeline::{Span, Timeline};
