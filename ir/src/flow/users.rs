//! Who uses a value, and who calls a function.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Body, GlobalId, InstId, Module, Operand, Use};

/// The uses within one function, for code that only reads. An [`Editor`](crate::Editor) has its own.
#[derive(Clone, Debug)]
pub struct Uses(FxHashMap<Operand, Vec<Use>>);

impl Uses {
    /// Finds the uses of all values and blocks.
    pub fn new(body: &Body) -> Self {
        let mut uses = FxHashMap::<_, Vec<_>>::default();
        for inst in body.insts() {
            for (index, &operand) in body.operands(inst).iter().enumerate() {
                uses.entry(operand).or_default().push(Use { inst, index });
            }
        }
        Self(uses)
    }

    /// The uses of a value, in the order of the code. Mentions in metadata are no uses.
    pub fn of(&self, value: impl Into<Operand>) -> &[Use] {
        self.0.get(&value.into()).map_or(&[], Vec::as_slice)
    }
}

/// A `call`, `invoke` or `callbr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallSite {
    /// The function in which it stands.
    pub caller: GlobalId,
    /// The instruction.
    pub inst: InstId,
}

/// The direct calls of each function in a module.
#[derive(Clone, Debug)]
pub struct Callers {
    calls: FxHashMap<GlobalId, Vec<CallSite>>,
    address_taken: FxHashSet<GlobalId>,
}

impl Callers {
    /// Reads the whole module once.
    pub fn new(module: &Module) -> Self {
        let mut calls = FxHashMap::<_, Vec<_>>::default();
        let mut constants: FxHashSet<_> =
            module.globals().flat_map(|(_, global)| global.constants()).collect();
        for (caller, body) in module.bodies() {
            for inst in body.insts() {
                let mut operands = body.operands(inst);
                if let Some(callee) = module.direct_callee(body, inst) {
                    calls.entry(callee).or_default().push(CallSite { caller, inst });
                    let ty = body.call(inst).map(|call| module.signature(call.signature).ty);
                    if ty == Some(module.value_type(callee)) {
                        operands = &operands[1..];
                    }
                }
                constants.extend(operands.iter().filter_map(|operand| operand.as_const()));
            }
        }
        for node in module.nodes_with_constants() {
            constants.extend(module.node(node).values().filter_map(|value| value.as_const()));
        }
        let mut address_taken = FxHashSet::default();
        for constant in constants {
            module.for_each_global_in(constant, |global| address_taken.extend([global]));
        }
        Self { calls, address_taken }
    }

    /// The calls that name this function, in the order of the module.
    pub fn of(&self, function: GlobalId) -> &[CallSite] {
        self.calls.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Whether code, a global or a metadata node mentions the function other than to call it with
    /// its own type. If not, and its linkage is local, [`Callers::of`] gives every way to reach it.
    pub fn is_address_taken(&self, function: GlobalId) -> bool {
        self.address_taken.contains(&function)
    }
}
