//! Kernel parameters that a host cannot pass: bare arrays, and memory objects within aggregates.

mod accessor;
mod lists;
mod pieces;
mod rebuild;

use kerf_ir::{
    Attribute, CallingConv, DataLayout, GlobalId, LayoutError, Metadata, Module, Type, TypeId,
};

use self::pieces::{Parameter, Planner, Treatment};
use crate::sycl::{self, Kernels, metadata};
use crate::{CallGraph, EdgeKind, PassError};

/// The most members that are looked at in one parameter. No device takes nearly as many parameters.
const MAX_MEMBERS: usize = 1 << 16;

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("`{0}` is named as an accessor, but is not three index parts and a pointer")]
    AccessorShape(String),
    #[error(
        "a parameter has more than {MAX_MEMBERS} members to pass, or they are nested too deeply"
    )]
    TooManyMembers,
    #[error("its parameters take more than 2 GiB")]
    TooManyBytes,
    #[error("this kernel gets other parameters, but '{0}' calls it")]
    CalledBy(String),
    #[error(transparent)]
    Layout(#[from] LayoutError),
}

/// Makes the parameters of SPIR and NVPTX kernels ones that a host can pass, and describes them in
/// `!sycl_kernel_params`. A kernel that has that already is skipped.
///
/// An array of plain data is wrapped in a struct. What holds an accessor, or an array with pointers,
/// becomes a parameter for each member, and the kernel starts by putting it together again.
pub fn lower_kernel_array_params(module: &mut Module) -> Result<bool, PassError> {
    let kernels = Kernels::new(module);
    let is_treated = |&id: &GlobalId| {
        kernels.contains(id)
            && sycl::convention(module, id) != Some(CallingConv::AMDGPU_KERNEL)
            && module.attachment(id, metadata::KERNEL_PARAMETERS).is_none()
    };
    let kernels: Vec<_> = module.bodies().map(|(id, _)| id).filter(is_treated).collect();
    let Some(&first) = kernels.first() else { return Ok(false) };
    let layout =
        DataLayout::new(module).map_err(|error| PassError::in_function(module, first, error))?;
    let (mut planner, graph) = (Planner::new(layout), CallGraph::new(module));

    let mut changed = Vec::new();
    for kernel in kernels {
        let parameters = treat(module, &mut planner, &graph, kernel)
            .map_err(|problem| PassError::in_function(module, kernel, problem))?;
        changed.extend(parameters.map(|parameters| (kernel, parameters)));
    }
    lists::renumber_grid_constants(module, &changed.into_iter().collect());
    Ok(true)
}

/// Gives what became of the parameters, if any changed.
fn treat(
    module: &mut Module,
    planner: &mut Planner,
    graph: &CallGraph,
    kernel: GlobalId,
) -> Result<Option<Vec<Parameter>>, Problem> {
    let Some(function) = module.global(kernel).function() else { return Ok(None) };
    let signature = module.signature(function.signature).clone();
    let value_types =
        module.function_type(signature.ty).1.iter().enumerate().map(|(index, &ty)| {
            let by_value = module.word_attribute(signature.param(index), "byval");
            let by_value = by_value.and_then(Attribute::type_argument);
            (by_value.unwrap_or(ty), by_value.is_some())
        });
    let parameters = (Vec::from_iter(value_types).into_iter())
        .map(|(ty, is_by_value)| planner.plan(module, ty, is_by_value))
        .collect::<Result<Vec<_>, _>>()?;

    let changes = parameters.iter().any(|parameter| parameter.treatment != Treatment::Unchanged);
    if changes {
        let call = graph.edges_to(kernel.into()).find(|edge| edge.kind == EdgeKind::Call);
        if let Some(caller) = call.and_then(|edge| edge.from.as_global()) {
            return Err(Problem::CalledBy(module.global_name(caller).to_owned()));
        }
        rebuild::replace_parameters(&mut module.edit(kernel), planner.layout(), &parameters)?;
        lists::realign(module, kernel, &parameters);
    }
    describe(module, planner.layout(), kernel, &parameters)?;
    Ok(changes.then_some(parameters))
}

/// Attaches the table of where the host finds each argument in a struct of the old parameters.
fn describe(
    module: &mut Module,
    layout: &mut DataLayout,
    kernel: GlobalId,
    parameters: &[Parameter],
) -> Result<(), Problem> {
    let fields = parameters.iter().map(|parameter| parameter.value_type).collect();
    let block = module.intern_type(Type::Struct { fields, packed: false });
    let mut rows = Vec::new();
    for (index, parameter) in (0..).zip(parameters) {
        let start = layout.member_offset(module, block, index)?;
        for row in &parameter.rows {
            let cells = [row.kind.number(), row.size, start + row.offset]
                .into_iter()
                .chain(row.kind.info());
            let cells = cells.map(|value| {
                let value = i32::try_from(value).map_err(|_| Problem::TooManyBytes)?;
                Ok(Metadata::Const(module.int(TypeId::I32, value.into())))
            });
            let cells = cells.collect::<Result<Vec<_>, Problem>>()?;
            rows.push(Metadata::Node(module.tuple(cells)));
        }
    }
    let table = module.tuple(rows);
    sycl::attach(module, kernel, metadata::KERNEL_PARAMETERS, table);
    Ok(())
}
