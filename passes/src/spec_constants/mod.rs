//! Specialization constants: values that the host may set when it builds an image.
//!
//! The front end leaves each read of one as a call that names the constant by a string, its
//! *symbolic id*, and points to its default value. [`lower`] replaces those calls and records the
//! constants in named metadata, from which [`describe`] derives what the runtime must know.

mod emulation;
mod memory_image;
mod native;
mod parts;
mod problem;
mod reads;
mod records;
mod replacement;

use indexmap::IndexMap;
use kerf_ir::{ConstId, DataLayout, GlobalId, Module, Type, TypeId};

use self::memory_image::MemoryImage;
use self::problem::Problem;
use self::reads::{Form, Read};
use self::records::Records;
pub use self::records::{Description, describe};
#[doc(hidden)]
pub use self::records::{has_defaults_folded_in, take_description};
use self::replacement::{Replacement, Value};
use crate::PassError;

/// The most bytes in one constant, in the emulation buffer, and in all default values together.
const MAX_BYTES: u64 = 1 << 26;
/// The most members, at all depths, in the type or the default value of one constant.
const MAX_MEMBERS: u64 = 1 << 20;

/// What a read of a specialization constant becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lowering {
    /// Calls of SPIR-V's builtins, which the device's compiler resolves.
    Native,
    /// A load from a buffer that the runtime fills.
    Emulated,
    /// The default value, for an image that is used while the host has set no constant.
    Defaults,
}

/// Whether the module declares a function that reads a specialization constant.
pub fn are_used(module: &Module) -> bool {
    module.global_ids().iter().any(|&id| reads::reader_kind(module, id).is_some())
}

/// Whether [`lower`] would leave all code as it is, and succeed.
#[doc(hidden)]
pub fn is_lowered(module: &Module, lowering: Lowering) -> bool {
    reads_to_replace(module, lowering).is_ok_and(|reads| reads.is_empty())
}

fn reads_to_replace(module: &Module, lowering: Lowering) -> Result<Vec<Read>, PassError> {
    let keeps_allocas = lowering == Lowering::Emulated && targets_spir_proper(module);
    reads::find(module, keeps_allocas)
}

/// Replaces the reads of specialization constants, and tells whether any was replaced.
///
/// The module gets the named metadata for [`describe`] in any case. The declarations, strings and
/// defaults that become unused stay, for [`remove_dead_globals`](crate::remove_dead_globals).
/// After an error the code is as it was, but builtins may have been declared.
pub fn lower(module: &mut Module, lowering: Lowering) -> Result<bool, PassError> {
    let reads = reads_to_replace(module, lowering)?;
    let mut records = Records::default();
    let mut by_function: IndexMap<GlobalId, Vec<Replacement>> = IndexMap::new();
    if let Some(first) = reads.first() {
        let mut layout = DataLayout::new(module)
            .map_err(|error| PassError::in_function(module, first.function, error))?;
        for read in reads {
            let replacement = plan(module, &mut layout, &mut records, lowering, &read)
                .map_err(|problem| problem.at(module, read.function, &read.symbolic_id))?;
            by_function.entry(read.function).or_default().push(replacement);
        }
    }

    for (&function, replacements) in &by_function {
        replacement::apply(&mut module.edit(function), replacements);
    }
    records.write(module, lowering);
    Ok(!by_function.is_empty())
}

/// SPIR, as opposed to SPIR-V.
fn targets_spir_proper(module: &Module) -> bool {
    crate::sycl::targets_spir(module)
        && !module.triple.is_some_and(|triple| module.text(triple).starts_with("spirv"))
}

/// Numbers the constant if it is new, and works out what stands for this read of it.
fn plan(
    module: &mut Module,
    layout: &mut DataLayout,
    records: &mut Records,
    lowering: Lowering,
    read: &Read,
) -> Result<Replacement, Problem> {
    let default = read.default(module)?;
    let default_type = module.constant(default).ty;
    let ty = match read.form {
        Form::Returned(ty) | Form::Stored(ty) => ty,
        Form::Alloca { .. } if matches!(module.ty(default_type), Type::Int(_)) => default_type,
        Form::Alloca { .. } => return Err(Problem::CountIsNoInteger),
    };
    let value = match (lowering, read.form) {
        (Lowering::Native, _) => native::plan(module, layout, records, read, ty, default)?,
        (Lowering::Emulated, _) => emulation::plan(module, layout, records, read, ty, default)?,
        (Lowering::Defaults, Form::Returned(_)) => default_as(module, layout, ty, default)?,
        (Lowering::Defaults, _) => Value::Constant(default),
    };
    let value_type =
        if let Value::Constant(constant) = value { module.constant(constant).ty } else { ty };
    Ok(Replacement {
        call: read.call,
        form: read.form,
        id_store: read.id_store,
        align: layout.of(module, value_type)?.align,
        count: (lowering != Lowering::Native).then_some(default),
        value,
    })
}

/// The default as a value of the type `ty` that the read returns, which may not be its own.
fn default_as(
    module: &mut Module,
    layout: &mut DataLayout,
    ty: TypeId,
    default: ConstId,
) -> Result<Value, Problem> {
    match (ty, module.constant(default).ty) {
        (_, own) if own == ty => Ok(Value::Constant(default)),
        (TypeId::I1, TypeId::I8) => Ok(Value::Truncated(default)),
        _ => {
            let image = MemoryImage::of(module, layout, default)?;
            image.to_constant(module, layout, ty).map(Value::Constant)
        }
    }
}
