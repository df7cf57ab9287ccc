//! What a global mentions.

use rustc_hash::FxHashSet;

use crate::{Body, GlobalId, Module, NodeId, Operand};

/// What globals refer to.
impl Module {
    /// Calls `visit` with each global that the code, initializer or target of `id` mentions,
    /// through any depth of constants, perhaps more than once. Mentions in metadata do not count.
    pub fn for_each_mention(&self, id: GlobalId, mut visit: impl FnMut(GlobalId)) {
        let global = self.global(id);
        for constant in global.constants() {
            self.for_each_global_in(constant, &mut visit);
        }
        match (global.body(), self.shared_body(id)) {
            (_, Some(shared)) => shared.mentions().iter().copied().for_each(visit),
            (Some(body), None) => self.globals_in(body).into_iter().for_each(visit),
            (None, None) => {}
        }
    }

    pub(super) fn globals_in(&self, body: &Body) -> Box<[GlobalId]> {
        let (mut seen, mut globals) = (FxHashSet::default(), Vec::new());
        for constant in body
            .insts()
            .flat_map(|inst| body.operands(inst))
            .filter_map(|operand| operand.as_const())
        {
            self.for_each_global_in(constant, |id| globals.extend(seen.insert(id).then_some(id)));
        }
        globals.into()
    }

    /// The nodes that a global or its code refers to directly, perhaps with repeats.
    pub fn nodes_of(&self, id: GlobalId) -> impl Iterator<Item = NodeId> {
        let global = self.global(id);
        let in_code = global.body().into_iter().flat_map(|body| {
            body.insts().flat_map(|inst| {
                let operands = body.operands(inst).iter().filter_map(|operand| match operand {
                    Operand::Node(node) => Some(*node),
                    _ => None,
                });
                operands.chain(body.attachments(inst).iter().map(|attachment| attachment.node))
            })
        });
        global.attachments.iter().map(|attachment| attachment.node).chain(in_code)
    }
}
