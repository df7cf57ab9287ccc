//! The metadata of instructions.

use kerf_ir::{ConstantKind, InstId, NodeId, Op};
use spirv::{Capability, Decoration};

use super::Code;
use crate::binary::{Id, Value};
use crate::refusal::{Result, refuse};
use crate::symbols::Subject;

#[derive(Default)]
pub struct Hints {
    pub is_nontemporal: bool,
    /// The lists of `!alias.scope` and `!noalias`.
    alias_scopes: [Option<NodeId>; 2],
    max_error: Option<NodeId>,
    decorations: Option<NodeId>,
    /// Each cache control that no operand has taken yet, with the position of its operand.
    cache_controls: Vec<(usize, NodeId)>,
    /// The last id before the instruction. A result up to this one belongs to an operand.
    last_earlier_id: Option<Id>,
}

impl Code<'_, '_> {
    pub(super) fn read_hints(&mut self, inst: InstId) -> Result {
        let mut hints = Hints::default();
        for attachment in self.body.attachments(inst) {
            let node = attachment.node;
            match self.module.text(attachment.kind) {
                "nontemporal" => hints.is_nontemporal = true,
                "alias.scope" => hints.alias_scopes[0] = Some(node),
                "noalias" => hints.alias_scopes[1] = Some(node),
                "fpmath" => hints.max_error = Some(node),
                "spirv.Decorations" => {
                    hints.decorations = Some(node);
                    hints.last_earlier_id = Some(self.out().id());
                }
                kind @ "spirv.DecorationCacheControlINTEL" => {
                    for control in self.module.node(node).values() {
                        let with_position = |control| {
                            Some((self.translator.word_at(control, 3)? as usize, control))
                        };
                        let Some(control) = control.as_node().and_then(with_position) else {
                            refuse!("this form of !{kind}");
                        };
                        hints.cache_controls.push(control);
                    }
                }
                kind if kind.starts_with("spirv.") => refuse!("the metadata !{kind}"),
                _ => {}
            }
        }
        self.hints = hints;
        Ok(())
    }

    /// Applies the hints that the translation of the instruction has left.
    pub(super) fn decorate_result(&mut self, inst: InstId, result: Option<Value>) -> Result {
        let op = self.body[inst].op;
        if !self.hints.cache_controls.is_empty() {
            refuse!("a cache control on this {}", op.keyword());
        }
        if let Some(list) = self.hints.decorations {
            let out = &self.translator.out;
            let is_own = |result: &Value| Some(result.id) > self.hints.last_earlier_id;
            // Operations on bools become other instructions, for which the decoration may be invalid.
            let is_direct = |result: &Value| !out.is_bool(result.ty) || matches!(op, Op::Call(..));
            let Some(result) = result.filter(is_own).filter(is_direct) else {
                refuse!("a decoration on this {}", op.keyword());
            };
            self.translator.decorate_from(list, result, Subject::Instruction(op))?;
        }
        if let (Some(limit), Some(result)) = (self.hints.max_error, result)
            && matches!(op, Op::Binary(_) | Op::Call(..))
            && let Some(limit) = self.module.node(limit).get(0).and_then(|limit| limit.as_const())
            && let ConstantKind::Float([bits, _]) = self.module.constant(limit).kind
            && self.out().needs.try_capability(Capability::FPMaxErrorINTEL)
        {
            self.out().redecorate(result.id, (Decoration::FPMaxErrorDecorationINTEL, bits as u32));
        }
        Ok(())
    }

    /// The pointer to use for the operand at `position`. A control is for this one access, so it
    /// goes on a new address of the same place.
    pub fn with_cache_controls(&mut self, pointer: Value, position: usize) -> Result<Value> {
        let controls = self.hints.cache_controls.extract_if(.., |control| control.0 == position);
        let controls = Vec::from_iter(controls);
        if controls.is_empty() {
            return Ok(pointer);
        }
        let pointee = self.translator.pointer_parts(pointer.ty)?.1;
        let out = self.out();
        let (byte, zero) = (out.int(8), out.word(0));
        let bytes = out.point_to(pointer, byte);
        let address = out.op(spirv::Op::PtrAccessChain, bytes.ty, [bytes, zero]);
        for (_, control) in controls {
            let values = Vec::from_iter(self.module.node(control).values().take(3));
            let subject = Subject::Instruction(Op::GetElementPtr(kerf_ir::TypeId::I8));
            self.translator.decorate_with(&values, address, subject)?;
        }
        Ok(self.out().point_to(address, pointee))
    }

    /// The scopes that the instruction is in, and those that it does not alias.
    pub(super) fn alias_scopes(&mut self) -> Result<[Option<Id>; 2]> {
        let mut lists = [None; 2];
        for (list, node) in lists.iter_mut().zip(self.hints.alias_scopes) {
            if let Some(node) = node {
                *list = self.translator.alias_scopes(node)?;
            }
        }
        Ok(lists)
    }

    pub(super) fn has_alias_scopes(&self) -> bool {
        self.hints.alias_scopes != [None; 2]
    }

    pub(super) fn decorate_with_alias_scopes(&mut self, result: Value) -> Result {
        let decorations = [Decoration::AliasScopeINTEL, Decoration::NoAliasINTEL];
        for (list, decoration) in self.alias_scopes()?.into_iter().zip(decorations) {
            if let Some(list) = list {
                self.out().decorate_with_id(result.id, decoration, list);
            }
        }
        Ok(())
    }
}
