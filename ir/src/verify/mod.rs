//! The verifier: what makes a module well formed, beyond being readable.

mod atomics;
mod attachments;
mod attribute_values;
mod attributes;
mod calls;
mod constants;
mod control_flow;
mod debug_expressions;
mod debug_info;
mod debug_nodes;
mod exceptions;
mod functions;
mod globals;
mod instructions;
mod intrinsic_table;
mod intrinsics;
mod module_flags;
mod operations;
mod tbaa;
mod types;
mod verifier;
mod warnings;
mod words;

use std::fmt;

use rayon::prelude::*;

use self::verifier::Verifier;
pub use self::warnings::VerifyWarning;
use crate::text::Place;
use crate::{Body, GlobalId, InstId, Module, ParseError};

/// The first rule that a module breaks. It displays as one line that says where and which.
#[derive(Clone, Debug, thiserror::Error)]
pub struct VerifyError {
    message: String,
    global: Option<(GlobalId, String)>,
    inst: Option<(InstId, String)>,
    place: Option<Box<Place>>,
}

impl VerifyError {
    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The global in which it is wrong, if any.
    pub fn global(&self) -> Option<GlobalId> {
        self.global.as_ref().map(|&(id, _)| id)
    }

    /// The instruction of that function at which it is wrong, if any.
    pub fn inst(&self) -> Option<InstId> {
        self.inst.as_ref().map(|&(id, _)| id)
    }

    /// The error with its line and column, given the text from which the unchanged module was parsed.
    ///
    /// ```
    /// let source = "define i32 @f() {\n  ret void\n}";
    /// let error = kerf_ir::Module::parse(source)?.verify().unwrap_err();
    /// assert_eq!(error.in_text(source).map(|error| (error.line(), error.column())), Some((2, 3)));
    /// # Ok::<(), kerf_ir::ParseError>(())
    /// ```
    pub fn in_text(&self, source: impl AsRef<[u8]>) -> Option<ParseError> {
        let without_inst = Self { inst: None, ..self.clone() };
        self.place.as_ref()?.error_in(source.as_ref(), without_inst.to_string())
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.global {
            Some((_, name)) if name.is_empty() => write!(f, "in an unnamed global: ")?,
            Some((_, name)) => write!(f, "in @{name}: ")?,
            None => {}
        }
        f.write_str(&self.message)?;
        self.inst.as_ref().map_or(Ok(()), |(_, text)| write!(f, ", at `{text}`"))
    }
}

/// A broken rule, before it is put into words.
struct Breach {
    message: String,
    inst: Option<InstId>,
    /// Whether the instruction has a text form.
    is_printable: bool,
    /// The named list that it concerns, and the position of the entry.
    entry: Option<(&'static str, usize)>,
}

type Verdict = Result<(), Breach>;

impl Breach {
    #[cold]
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), inst: None, is_printable: true, entry: None }
    }

    fn at(self, inst: InstId) -> Self {
        Self { inst: Some(inst), ..self }
    }

    fn in_list(self, list: &'static str, position: usize) -> Self {
        Self { entry: Some((list, position)), ..self }
    }
}

fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(Breach::new(otherwise)) }
}

fn each_inst(body: &Body, mut check: impl FnMut(InstId) -> Verdict) -> Verdict {
    body.insts().try_for_each(|inst| check(inst).map_err(|breach| breach.at(inst)))
}

/// Verifying.
///
/// ```
/// let module = kerf_ir::Module::parse("define i32 @f() { ret void }")?;
/// assert_eq!(module.verify().unwrap_err().global(), module.find_global("f"));
/// # Ok::<(), kerf_ir::ParseError>(())
/// ```
impl Module {
    /// Checks references, linkage, types, constants, attributes, calling conventions, calls of
    /// intrinsics, atomics, control flow, SSA dominance, exception handling, module flags, the common
    /// attachments, and the scopes of debug locations. What it does not know passes: see
    /// [`Module::warnings`].
    ///
    /// It runs on all threads of the current rayon pool, and gives the same error on any number.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let verifier = Verifier::new(self);
        let check = |&id: &GlobalId| verifier.check(id).err().map(|breach| (id, breach));
        let breach = self.global_ids().par_iter().with_min_len(64).find_map_first(check);
        let together = || {
            globals::check_together(self).and_then(|()| debug_info::check_subprograms(self)).err()
        };
        breach
            .or_else(together)
            .map_or(Ok(()), |(id, breach)| Err(breach.into_error(self, Some(id))))?;
        let of_module = module_flags::check(self).and_then(|()| debug_info::check_units(self));
        of_module.map_err(|breach| breach.into_error(self, None))
    }

    /// Checks only the debug info, and all of it: also the fields of its nodes, which [`Module::verify`]
    /// lets pass. LLVM accepts a module that fails here, but drops all its debug info.
    pub fn verify_debug_info(&self) -> Result<(), VerifyError> {
        let check = |&id: &GlobalId| {
            let body = self.global(id).body()?;
            let verdict = debug_info::check_scopes(self, id, body);
            Some((id, verdict.and_then(|()| debug_expressions::check_records(self, body)).err()?))
        };
        let breach = self.global_ids().par_iter().with_min_len(64).find_map_first(check);
        let breach = breach.or_else(|| debug_info::check_subprograms(self).err());
        breach.map_or(Ok(()), |(id, breach)| Err(breach.into_error(self, Some(id))))?;
        let of_module = debug_info::check_units(self).and_then(|()| debug_nodes::check(self));
        of_module.map_err(|breach| breach.into_error(self, None))
    }
}

impl Breach {
    fn into_error(self, module: &Module, global: Option<GlobalId>) -> VerifyError {
        const LONGEST_TEXT: usize = 300;
        let code = self.inst.zip(global.and_then(|id| module.global(id).body()));
        let inst = code.map(|(inst, body)| {
            // The printer takes the shape of the operands for granted.
            let text = match self.is_printable {
                true => module.inst_to_string(body, inst),
                false => body[inst].op.keyword().into(),
            };
            (
                inst,
                if text.len() > LONGEST_TEXT {
                    format!("{}...", &text[..LONGEST_TEXT])
                } else {
                    text
                },
            )
        });
        let definition =
            global.and_then(|id| module.global_ids().iter().position(|&other| other == id));
        let statement = code.and_then(|(inst, body)| body.insts().position(|other| other == inst));
        let place = match (definition, self.entry) {
            (Some(definition), _) => Some(Place::Global { definition, statement }),
            (None, entry) => entry.map(|(list, position)| Place::Entry { list, position }),
        };
        VerifyError {
            message: self.message,
            global: global.map(|id| (id, module.global_name(id).into())),
            inst,
            place: place.map(Box::new),
        }
    }
}
