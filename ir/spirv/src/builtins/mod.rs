//! The functions and variables whose names start with `__spirv_`.
//!
//! | Name | Is |
//! |---|---|
//! | `__spirv_BuiltInGlobalSize` | A variable, or a function that reads it |
//! | `__spirv_ocl_fmax` | An instruction of `OpenCL.std` |
//! | `__spirv_ConvertFToU_Ruchar_sat` | A core instruction, with suffixes |

mod atomics;
mod images;
mod instructions;
mod matrices;
mod opencl;
mod shapes;
mod signature;
mod specialization;
mod variables;

use rspirv::grammar::{
    ExtInstOp, ExtendedInstruction, INSTRUCTION_TABLE, Instruction,
    OPENCL_STD_100_INSTRUCTION_TABLE,
};
use spirv::{BuiltIn, Op};

pub use self::atomics::require_atomic;
pub use self::signature::{Class, pointee_in_name};
pub use self::variables::variable_named;
use crate::binary::Value;
use crate::code::{Call, Code};
use crate::mangling;
use crate::refusal::{Result, refuse};

#[derive(Clone, Copy)]
pub enum Builtin<'m> {
    /// With the name of the variable.
    Variable(BuiltIn, &'m str),
    OpenCl(&'static ExtendedInstruction<'static>),
    /// With its suffixes.
    Core(&'static Instruction<'static>, &'m str),
}

impl Builtin<'_> {
    /// Whether its result is an instruction that alias scopes can bear on.
    pub fn touches_memory(self) -> bool {
        match self {
            Self::Variable(..) => false,
            Self::OpenCl(_) => true,
            Self::Core(grammar, _) => !grammar.opname.starts_with("SpecConstant"),
        }
    }
}

/// `None` for an ordinary function. One with a body is that, unless it names an instruction.
pub fn function_named(mangled: &str, is_declaration: bool) -> Result<Option<Builtin<'_>>> {
    let name = match mangling::base_name(mangled) {
        "printf" if is_declaration => "__spirv_ocl_printf",
        name => name,
    };
    let Some(rest) = name.strip_prefix("__spirv_") else { return Ok(None) };
    if is_declaration && let Some(builtin) = variable_named(name)? {
        return Ok(Some(Builtin::Variable(builtin, name)));
    }
    let builtin = if let Some(rest) = rest.strip_prefix("ocl_") {
        let end = rest.find("__").or(rest.find("_R")).unwrap_or(rest.len());
        let mut table = OPENCL_STD_100_INSTRUCTION_TABLE.iter();
        table.find(|grammar| grammar.opname == &rest[..end]).map(Builtin::OpenCl)
    } else {
        let (opname, suffixes) = rest.split_once('_').unwrap_or((rest, ""));
        let grammar = INSTRUCTION_TABLE.iter().find(|grammar| grammar.opname == opname);
        grammar.map(|grammar| Builtin::Core(grammar, suffixes))
    };
    if builtin.is_none() && is_declaration {
        refuse!("the builtin {name}");
    }
    Ok(builtin)
}

impl<'m> Code<'_, 'm> {
    pub fn builtin(&mut self, builtin: Builtin<'m>, call: Call<'m>) -> Result<Option<Value>> {
        match builtin {
            Builtin::Variable(builtin, name) => self.read_builtin(builtin, name, call).map(Some),
            Builtin::OpenCl(grammar) => match grammar.opcode {
                ExtInstOp::OpenclStd100(op) => self.opencl_builtin(op, call),
                _ => Err(call.misfit()),
            },
            Builtin::Core(grammar, suffixes) => match grammar.opcode {
                Op::SpecConstant => self.specialization_constant(call).map(Some),
                Op::SpecConstantComposite => self.specialization_composite(call).map(Some),
                Op::AccessChain => self.matrix_element(call).map(Some),
                _ => self.core_builtin(grammar, suffixes, call),
            },
        }
    }
}
