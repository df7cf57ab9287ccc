//! The entries of `!llvm.module.flags`.

use crate::{Metadata, Module, NodeId, Symbol};

/// What a linker does when two modules have the flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Behaviour {
    Error = 1,
    Warning,
    /// The value is the name of another flag and the value that this must have.
    Require,
    Override,
    Append,
    AppendUnique,
    Max,
    Min,
}

#[derive(Clone, Copy)]
pub(crate) struct ModuleFlag {
    pub node: NodeId,
    pub behaviour: Behaviour,
    pub name: Symbol,
    pub value: Metadata,
}

impl ModuleFlag {
    pub fn requirement(self, module: &Module) -> Option<(Symbol, Metadata)> {
        let pair = self.value.as_node().filter(|_| self.behaviour == Behaviour::Require)?;
        let [name, value] = module.node(pair).fields else { return None };
        Some((name.value.as_string()?, value.value))
    }
}

impl Module {
    /// `None` if the node does not have the form of a flag.
    pub(crate) fn module_flag(&self, node: NodeId) -> Option<ModuleFlag> {
        use Behaviour::*;
        let [behaviour, name, value] = self.node(node).fields else { return None };
        let number = self.unsigned(behaviour.value.as_const()?)?;
        let all = [Error, Warning, Require, Override, Append, AppendUnique, Max, Min];
        let behaviour = all.into_iter().find(|&behaviour| behaviour as u64 == number)?;
        Some(ModuleFlag { node, behaviour, name: name.value.as_string()?, value: value.value })
    }
}
