//! Building a constant from calls of SPIR-V's builtins.

use kerf_ir::{
    CallingConv, ConstId, ConstantKind, DataLayout, Module, Signature, StructName, Type, TypeId,
};

use super::memory_image::MemoryImage;
use super::parts::{self, Part, PartKind};
use super::problem::Problem;
use super::reads::Read;
use super::records::{Descriptor, Record, Records};
use super::replacement::{Step, Value};
use crate::sycl;

const SCALAR_BUILTIN: &[u8] = b"_Z20__spirv_SpecConstant";
const COMPOSITE_BUILTIN: &[u8] = b"_Z29__spirv_SpecConstantComposite";

pub(super) fn plan(
    module: &mut Module,
    layout: &mut DataLayout,
    records: &mut Records,
    read: &Read,
    ty: TypeId,
    default: ConstId,
) -> Result<Value, Problem> {
    let image = MemoryImage::of(module, layout, default)?;
    let parts = parts::of(module, layout, ty, &image)?;
    let first_id = match records.get(&read.symbolic_id) {
        Some(record) => record.first_id,
        None => {
            let leaves =
                parts.iter().filter(|part| !matches!(part.kind, PartKind::Composite { .. }));
            let first_id = records.take_ids(leaves.count())?;
            let descriptors = descriptors(module, layout, &parts, first_id)?;
            records.add(&read.symbolic_id, Record::new(first_id, descriptors, default));
            first_id
        }
    };
    steps(module, &parts, &image, first_id).map(Value::Built)
}

fn descriptors(
    module: &Module,
    layout: &mut DataLayout,
    parts: &[Part],
    first_id: u32,
) -> Result<Vec<Descriptor>, Problem> {
    let mut descriptors = Vec::new();
    // `described` is where the account of the latest part ends.
    let (mut id, mut described) = (first_id, 0);
    for part in parts {
        let offset = parts::within_limit(part.offset)?;
        let size = parts::store_size(module, layout, part.ty)?;
        let end = offset + size;
        match part.kind {
            // The runtime needs one id for each constant, even for an empty class.
            PartKind::Padding if id != first_id => (id, described) = (id + 1, offset),
            PartKind::Padding | PartKind::Scalar => {
                descriptors.push(Descriptor { id, offset, size });
                (id, described) = (id + 1, end);
            }
            PartKind::Composite { members: 0 } => described = end,
            PartKind::Composite { .. }
                if matches!(module.resolved_type(part.ty), Type::Struct { .. }) =>
            {
                if end > described {
                    descriptors.push(Descriptor::filler(described, end - described));
                }
                described = end;
            }
            PartKind::Composite { .. } => {}
        }
    }
    Ok(descriptors)
}

fn steps(
    module: &mut Module,
    parts: &[Part],
    default: &MemoryImage,
    first_id: u32,
) -> Result<Vec<Step>, Problem> {
    let (mut steps, mut types, mut id) = (Vec::new(), Vec::new(), i64::from(first_id));
    for &Part { kind, ty, offset } in parts {
        match kind {
            PartKind::Scalar => {
                let stored = default.scalar_type_at(offset).ok_or(Problem::UndefinedDefault)?;
                let is_bool_in_byte = ty == TypeId::I1 && stored != TypeId::I1;
                let ty = if is_bool_in_byte { TypeId::I8 } else { ty };
                let name = mangle(module, SCALAR_BUILTIN, &[TypeId::I32, ty])?;
                steps.push(Step::Push(module.int(TypeId::I32, id)));
                steps.push(Step::Push(default.load(module, ty, offset)?));
                steps.push(call(module, &name, ty, vec![TypeId::I32, ty])?);
                steps.extend(is_bool_in_byte.then_some(Step::ToBool));
                id += 1;
            }
            PartKind::Padding => {
                steps.push(Step::Push(module.intern_constant(ty, ConstantKind::Undef)));
                id += 1;
            }
            PartKind::Composite { members } => {
                let members = types.split_off(types.len() - members);
                let mut name = mangle(module, COMPOSITE_BUILTIN, &members)?;
                name.extend(mangle(module, b"_R", &[ty])?);
                steps.push(call(module, &name, ty, members)?);
            }
        }
        types.push(ty);
    }
    Ok(steps)
}

/// A call of a builtin, which is declared if the module lacks it.
fn call(
    module: &mut Module,
    name: &[u8],
    result: TypeId,
    params: Vec<TypeId>,
) -> Result<Step, Problem> {
    let ty = module.intern_type(Type::Function { result, params: params.into(), variadic: false });
    let convention =
        if sycl::targets_spir(module) { CallingConv::SPIR_FUNC } else { CallingConv::C };
    let builtin = module.declare_function(name, Signature::new(ty, convention));
    let convention = sycl::convention(module, builtin)
        .filter(|_| module.value_type(builtin) == ty)
        .ok_or_else(|| Problem::BuiltinNameTaken(module.global_name(builtin).into()))?;
    let signature = module.intern_signature(Signature::new(ty, convention));
    Ok(Step::Call(module.address_of(builtin), signature))
}

/// `prefix` and the code of each type. It resembles Itanium mangling, but has no substitutions.
fn mangle(module: &Module, prefix: &[u8], types: &[TypeId]) -> Result<Vec<u8>, Problem> {
    let mut name = prefix.to_vec();
    for mut ty in types.iter().copied() {
        loop {
            let (code, element) = match *module.ty(ty) {
                Type::Array { len, element } => (format!("A{len}_"), element),
                Type::Vector { len, scalable: false, element } => (format!("Dv{len}_"), element),
                _ => break,
            };
            name.extend(code.bytes());
            ty = element;
        }
        match (scalar_code(ty), module.ty(ty)) {
            (Some(code), _) => name.extend(code.bytes()),
            (_, Type::Named(StructName::Named(symbol))) => name.extend(&*module.bytes(*symbol)),
            _ => return Err(Problem::UnsupportedType(module.type_to_string(ty))),
        }
    }
    Ok(name)
}

fn scalar_code(ty: TypeId) -> Option<&'static str> {
    Some(match ty {
        TypeId::I1 => "b",
        TypeId::I8 => "a",
        TypeId::I16 => "s",
        TypeId::I32 => "i",
        TypeId::I64 => "x",
        TypeId::HALF => "Dh",
        TypeId::FLOAT => "f",
        TypeId::DOUBLE => "d",
        _ => return None,
    })
}
