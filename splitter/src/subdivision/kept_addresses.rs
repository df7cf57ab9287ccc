//! Which constants may have their address outlive a launch.
//!
//! Two copies of a constant differ only in their addresses, and a kernel can see the other one only
//! if some kernel kept it. So an address is followed through the values that are made from it:
//!
//! ```text
//! %entry = getelementptr i32, ptr @table, i64 %i      @table flows to %entry,
//! %value = load i32, ptr %entry                       which is only read
//! store ptr @origin, ptr %out                         @origin is kept
//! ```
//!
//! Every use that is not known to be harmless counts as keeping.

use kerf_ir::{
    Body, CastOp, ConstId, ConstantKind, GlobalId, InstId, Linkage, Module, Op, Operand,
};
use kerf_passes::{CallGraph, EdgeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_debug_info;

/// How the names of functions start, after any mangled length, that keep no pointer they are given.
const READERS: [&str; 13] = [
    "llvm.memcpy.",
    "llvm.memmove.",
    "llvm.prefetch",
    "llvm.sycl.alloca.",
    "__assert_fail",
    "__devicelib_assert_fail",
    "__spirv_GroupAsyncCopy",
    "__spirv_SubgroupBlockRead",
    "__spirv_ocl_prefetch",
    "__spirv_ocl_printf",
    "__spirv_ocl_vload",
    "__sycl_getComposite2020SpecConstantValue",
    "__sycl_getScalar2020SpecConstantValue",
];

/// Something that may hold an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Global(GlobalId),
    /// A parameter or instruction of a function.
    Local(GlobalId, Operand),
    /// Memory, an integer, or anything else that is not followed further.
    Unknown,
}

/// Those of `constants` whose address may be kept.
pub(super) fn among(
    module: &Module,
    graph: &CallGraph,
    constants: &FxHashSet<GlobalId>,
) -> Vec<GlobalId> {
    let mut flows = Flows { module, sources: FxHashMap::default() };
    let mut functions = Vec::new();
    for &constant in constants {
        let users = graph.edges_to(constant.into()).filter_map(|edge| edge.from.as_global());
        for user in users {
            if module.global(user).body().is_some() {
                functions.push(user);
            } else if module.global(user).linkage != Linkage::Appending {
                flows.add(Holder::Global(constant), Holder::Unknown);
            }
        }
    }
    for function in graph.reachable(functions, |edge| edge.kind == EdgeKind::Call) {
        let Some(body) = module.global(function).body() else { continue };
        body.insts().for_each(|inst| flows.scan(function, body, inst));
    }

    let (mut kept, mut pending) = (Vec::new(), vec![Holder::Unknown]);
    while let Some(holder) = pending.pop() {
        pending.extend(flows.sources.remove(&holder).into_iter().flatten());
        if let Holder::Global(id) = holder {
            kept.extend(constants.get(&id));
        }
    }
    kept
}

struct Flows<'a> {
    module: &'a Module,
    /// For each holder, those whose address it may get.
    sources: FxHashMap<Holder, Vec<Holder>>,
}

impl Flows<'_> {
    fn add(&mut self, from: Holder, to: Holder) {
        self.sources.entry(to).or_default().push(from);
    }

    fn scan(&mut self, function: GlobalId, body: &Body, inst: InstId) {
        if is_debug_info(body[inst].op) {
            return;
        }
        let module = self.module;
        for (position, &operand) in body.operands(inst).iter().enumerate() {
            let from = match operand {
                Operand::Const(constant) => match base(module, constant) {
                    Some(id) => Holder::Global(id),
                    None => {
                        let keep = |id| self.add(Holder::Global(id), Holder::Unknown);
                        module.for_each_global_in(constant, keep);
                        continue;
                    }
                },
                Operand::Inst(_) | Operand::Param(_)
                    if module.address_space(module.type_of(body, operand)).is_some() =>
                {
                    Holder::Local(function, operand)
                }
                _ => continue,
            };
            if let Some(to) = destination(module, function, body, inst, position) {
                self.add(from, to);
            }
        }
    }
}

/// Where an instruction puts the address that is its operand at `position`, if anywhere.
fn destination(
    module: &Module,
    function: GlobalId,
    body: &Body,
    inst: InstId,
    position: usize,
) -> Option<Holder> {
    const STORED_VALUE: usize = 0;
    match body[inst].op {
        Op::Load(..) | Op::Compare(_) => None,
        Op::Store(..) if position != STORED_VALUE => None,
        op if passes_address_on(op) && module.address_space(body[inst].ty).is_some() => {
            Some(Holder::Local(function, Operand::Inst(inst)))
        }
        Op::Call(..) => {
            let argument = position.checked_sub(1)?;
            let Some(callee) = module.direct_callee(body, inst) else {
                return Some(Holder::Unknown);
            };
            if only_reads(module.global_name(callee)) {
                return None;
            }
            let param = module.global(callee).body().and_then(|code| code.params().nth(argument));
            Some(param.map_or(Holder::Unknown, |id| Holder::Local(callee, Operand::Param(id))))
        }
        _ => Some(Holder::Unknown),
    }
}

fn passes_address_on(op: Op) -> bool {
    matches!(op, Op::GetElementPtr(_) | Op::Select | Op::Phi | Op::Freeze)
        || matches!(op, Op::Cast(CastOp::AddrSpaceCast | CastOp::BitCast))
}

fn only_reads(name: &str) -> bool {
    let name = name.strip_prefix("_Z").unwrap_or(name);
    let name = name.trim_start_matches(|letter: char| letter.is_ascii_digit());
    READERS.iter().any(|reader| name.starts_with(reader))
}

/// The global into which a constant points, if only casts and plain offsets lie between them.
fn base(module: &Module, mut constant: ConstId) -> Option<GlobalId> {
    loop {
        match &module.constant(constant).kind {
            ConstantKind::Global(id) => return Some(*id),
            ConstantKind::Expr(expr) if passes_address_on(expr.op) => {
                let (&pointer, offsets) = expr.operands.split_first()?;
                let is_plain = module.address_space(module.constant(constant).ty).is_some()
                    && offsets.iter().all(|&offset| module.constant(offset).operands().is_empty());
                constant = is_plain.then_some(pointer)?;
            }
            _ => return None,
        }
    }
}
