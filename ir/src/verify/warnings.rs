//! What is suspect but breaks no rule.

use std::fmt;

use rustc_hash::FxHashSet;

use super::Verifier;
use crate::bitcode::UNNAMED_ATTRIBUTE;
use crate::model::vocabulary::{attribute_number, attribute_rank};
use crate::{Attribute, CallingConv, GlobalId, Linkage, Module, Op};

/// Something that [`Module::verify`] lets pass, but that may be a mistake. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyWarning {
    message: String,
    global: Option<GlobalId>,
    name: String,
}

impl VerifyWarning {
    /// What is suspect.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The first global in which it occurs, if it occurs in one.
    pub fn global(&self) -> Option<GlobalId> {
        self.global
    }
}

impl fmt::Display for VerifyWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            "" if self.global.is_none() => f.write_str(&self.message),
            "" => write!(f, "in an unnamed global: {}", self.message),
            name => write!(f, "in @{name}: {}", self.message),
        }
    }
}

/// Warnings.
impl Module {
    /// The attribute words and calling conventions that LLVM 23 does not know, which may be misspelt
    /// or come from a newer LLVM. For a module from bitcode, also the attributes that do not suit
    /// their type, which LLVM drops as it reads. Also a second list such as `@llvm.global_dtors.1`.
    /// Each is given once, in the order of the globals. Last comes the first fault that
    /// [`Module::verify_debug_info`] finds.
    ///
    /// ```
    /// let module = kerf_ir::Module::parse("declare void @f() nounwnid")?;
    /// module.verify()?;
    /// assert_eq!(module.warnings()[0].to_string(), "in @f: unknown attribute `nounwnid`");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn warnings(&self) -> Vec<VerifyWarning> {
        let verifier = self.dialect.as_ref().map(|_| Verifier::new(self));
        let (mut signatures, mut messages) = (FxHashSet::default(), FxHashSet::default());
        let mut warnings = Vec::new();
        for (id, global) in self.globals() {
            let mut warn = |message: String| {
                if messages.insert(message.clone()) {
                    warnings.push(VerifyWarning {
                        message,
                        global: Some(id),
                        name: self.global_name(id).into(),
                    });
                }
            };
            if let Some((list, ending)) = self.global_name(id).rsplit_once('.')
                && global.linkage == Linkage::Appending
                && list.starts_with("llvm.")
                && ending.parse::<u64>().is_ok()
            {
                warn(format!("no back end takes a second @{list}; add to the first"));
            }
            let calls = global.body().into_iter().flat_map(|body| {
                body.insts().filter_map(|inst| {
                    if let Op::Call(_, signature) = body[inst].op { Some(signature) } else { None }
                })
            });
            let used =
                global.function().map(|function| function.signature).into_iter().chain(calls);
            for signature in used.filter(|&id| signatures.insert(id)).map(|id| self.signature(id)) {
                if let CallingConv::Word(word) = signature.convention {
                    warn(format!("unknown calling convention `{}`", self.text(word)));
                }
                for attribute in signature.sets().flat_map(|set| self.attributes(set)) {
                    let name = self.text(attribute.name());
                    let is_known = attribute_rank(name).is_some()
                        || attribute_number(name).is_some()
                        || name.starts_with(UNNAMED_ATTRIBUTE);
                    if matches!(attribute, Attribute::Word(..)) && !is_known {
                        warn(format!("unknown attribute `{name}`"));
                    }
                }
                let (result, params, _) = self.function_type(signature.ty);
                for (set, &ty) in signature.sets().skip(1).zip([&result].into_iter().chain(params))
                {
                    if let Some(Err(breach)) =
                        verifier.as_ref().map(|verifier| verifier.check_fit(set, ty))
                    {
                        warn(breach.message);
                    }
                }
            }
        }
        warnings.extend(self.verify_debug_info().err().map(|error| VerifyWarning {
            message: format!("{}; LLVM drops all debug info for this", error.message()),
            global: error.global(),
            name: error.global().map_or("", |id| self.global_name(id)).into(),
        }));
        warnings
    }
}
