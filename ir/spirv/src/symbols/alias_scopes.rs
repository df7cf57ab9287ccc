//! The lists that `!alias.scope` and `!noalias` name.

use kerf_ir::NodeId;
use spirv::{Capability, Op};

use super::Translator;
use crate::binary::{Id, Operands};
use crate::refusal::{Result, refuse};

impl Translator<'_> {
    /// `None` if the list is empty, or the extension for this hint is not permitted.
    pub fn alias_scopes(&mut self, list: NodeId) -> Result<Option<Id>> {
        if let Some(&known) = self.alias_scopes.get(&list) {
            return Ok(Some(known));
        }
        let node = self.module.node(list);
        if node.fields.is_empty()
            || !self.out.needs.try_capability(Capability::MemoryAccessAliasingINTEL)
        {
            return Ok(None);
        }
        let mut scopes = Vec::new();
        for scope in node.values() {
            let with_domain = |scope| Some((scope, self.module.node(scope).get(1)?.as_node()?));
            let Some((scope, domain)) = scope.as_node().and_then(with_domain) else {
                refuse!("an alias scope without a domain");
            };
            let domain = self.declare_aliasing(domain, Op::AliasDomainDeclINTEL, ());
            scopes.push(self.declare_aliasing(scope, Op::AliasScopeDeclINTEL, domain));
        }
        Ok(Some(self.declare_aliasing(list, Op::AliasScopeListDeclINTEL, scopes)))
    }

    fn declare_aliasing(&mut self, node: NodeId, op: Op, operands: impl Operands) -> Id {
        *self.alias_scopes.entry(node).or_insert_with(|| {
            let id = self.out.id();
            self.out.sections.alias_scopes.push(op, (id, operands));
            id
        })
    }
}
