//! Typed views of debug info.
//!
//! What a node lacks, or has in the wrong form, is `None` or zero. Each view gives its `node`, whose
//! other fields [`Module::field`](crate::Module::field) reads.
//!
//! ```
//! let module = kerf_ir::Module::parse(
//!     r#"define void @f() !dbg !1 {
//!          ret void, !dbg !DILocation(line: 4, column: 9, scope: !1)
//!        }
//!        !0 = !DIFile(filename: "f.c", directory: "/src")
//!        !1 = distinct !DISubprogram(name: "f", file: !0, line: 3)"#,
//! )?;
//! let (function, body) = module.bodies().next().unwrap();
//! assert_eq!(module.subprogram(function).unwrap().line(), 3);
//!
//! let location = module.location_of(body, body.insts().next().unwrap()).unwrap();
//! assert_eq!(location.to_string(), "f.c:4:9");
//! assert_eq!(location.subprogram().unwrap().name().unwrap(), "f");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod records;
mod strip;
mod views;

pub use self::records::VariableRecord;
pub use self::views::{Location, SourceFile, SourceType, SourceVariable, Subprogram};
