//! Control flow, uses and callers.
//!
//! Each analysis is a snapshot that borrows nothing. It can be read during an edit, and must be
//! made anew once what it describes has changed.
//!
//! ```
//! use kerf_ir::flow::{Dominators, Frontiers, Loops, Predecessors};
//!
//! let module = kerf_ir::Module::parse(
//!     "define void @spin(i1 %again) {
//!      entry: br label %head
//!      head:  br i1 %again, label %head, label %done
//!      done:  ret void
//!      }",
//! )?;
//! let (_, body) = module.bodies().next().unwrap();
//! let [entry, head, done] = body.blocks().collect::<Vec<_>>()[..] else { panic!() };
//!
//! let dominators = Dominators::new(body);
//! assert_eq!(Predecessors::new(body).of(head), [entry, head]);
//! assert_eq!(dominators.immediate(done), Some(head));
//! assert_eq!(Frontiers::new(body, &dominators).of(head), [head]);
//! let loops = Loops::new(body, &dominators);
//! assert_eq!(loops.innermost(head).unwrap().blocks(), [head]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dominators;
mod edges;
mod frontiers;
mod loops;
mod users;

pub use self::dominators::Dominators;
pub use self::edges::{Predecessors, reverse_post_order};
pub use self::frontiers::Frontiers;
pub use self::loops::{Loop, Loops};
pub use self::users::{CallSite, Callers, Uses};
