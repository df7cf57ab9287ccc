//! The verifier: what makes a module well formed, beyond being readable.

mod atomics;
mod attachments;
mod attribute_values;
mod attributes;
mod calls;
mod constants;
mod control_flow;
mod debug_info;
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
use crate::{Body, GlobalId, InstId, Module};

/// The first rule that a module breaks. It displays as one line that says where and which.
#[derive(Clone, Debug, thiserror::Error)]
pub struct VerifyError {
    message: String,
    global: Option<(GlobalId, String)>,
    inst: Option<(InstId, String)>,
}

impl VerifyError {
    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The global in which it is wrong, if any.
    pub fn global(&self) -> Option<GlobalId> {
        self.global.as_ref().map(|it| it.0)
    }

    /// The instruction of that function at which it is wrong, if any.
    pub fn inst(&self) -> Option<InstId> {
        self.inst.as_ref().map(|it| it.0)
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
}

type Verdict = Result<(), Breach>;

impl Breach {
    #[cold]
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), inst: None, is_printable: true }
    }

    fn at(self, inst: InstId) -> Self {
        Self { inst: Some(inst), ..self }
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
        let in_words = |(id, breach): (GlobalId, Breach)| {
            const MOST: usize = 300;
            let inst = breach.inst.zip(self.global(id).body()).map(|(inst, body)| {
                // The printer takes the shape of the operands for granted.
                let text = match breach.is_printable {
                    true => self.inst_to_string(body, inst),
                    false => body[inst].op.keyword().into(),
                };
                (inst, if text.len() > MOST { format!("{}...", &text[..MOST]) } else { text })
            });
            VerifyError {
                message: breach.message,
                global: Some((id, self.global_name(id).into())),
                inst,
            }
        };
        let together = || {
            globals::check_together(self).and_then(|()| debug_info::check_subprograms(self)).err()
        };
        breach.or_else(together).map_or(Ok(()), |it| Err(in_words(it)))?;
        module_flags::check(self)
            .and_then(|()| debug_info::check_units(self))
            .map_err(|it| VerifyError { message: it.message, global: None, inst: None })
    }
}
