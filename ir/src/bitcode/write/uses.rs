//! What code and attachments use, so that it has its number before any function is written.

use super::{Encoder, Globals, Result, block_users};
use crate::batches::map_in_turn;
use crate::model::id_table::IdTable;
use crate::model::strings::sym;
use crate::model::walk::{Id, Visit};
use crate::{
    Attachment, Body, ConstId, ConstantKind, Inst, Module, NodeId, Op, Operand, SignatureId,
    Symbol, TypeId,
};

/// Each list is in the order of first use, however the functions are cut into batches.
pub(super) struct Uses {
    types: IdTable<TypeId>,
    constants: IdTable<ConstId>,
    signatures: IdTable<SignatureId>,
    bundle_tags: IdTable<Symbol>,
    sync_scopes: IdTable<Symbol>,
    pub nodes: IdTable<NodeId>,
    pub strings: IdTable<Symbol>,
    /// The constants that stand as metadata.
    pub wrapped: IdTable<ConstId>,
    pub attachment_kinds: IdTable<Symbol>,
}

/// Whether it is a location, which an instruction's own record holds.
pub(super) fn is_inline_location(module: &Module, attachment: &Attachment) -> bool {
    attachment.kind == sym::DBG && module.node(attachment.node).kind == Some(sym::DI_LOCATION)
}

impl Uses {
    pub fn of(module: &Module, batches: &[&Globals<'_>]) -> Self {
        let each = map_in_turn(batches, |batch| Self::of_batch(module, batch));
        each.into_iter().reduce(Self::followed_by).expect("there is a batch")
    }

    fn of_batch(module: &Module, globals: &Globals<'_>) -> Self {
        let mut uses = Self {
            types: IdTable::new(module),
            constants: IdTable::new(module),
            signatures: IdTable::new(module),
            bundle_tags: IdTable::new(module),
            sync_scopes: IdTable::new(module),
            nodes: IdTable::new(module),
            strings: IdTable::new(module),
            wrapped: IdTable::new(module),
            attachment_kinds: IdTable::new(module),
        };
        for (_, global) in globals {
            global.attachments.iter().for_each(|attachment| uses.add_attachment(attachment));
            let Some(body) = global.body() else { continue };
            for block in body.blocks() {
                body.block_insts(block).for_each(|id| uses.add_inst(module, body, &body[id]));
            }
        }
        uses
    }

    fn followed_by(mut self, later: Self) -> Self {
        macro_rules! append {
            ($($list:ident)*) => {
                let Self { $($list),* } = later;
                $(self.$list.extend($list.order().iter().copied());)*
            };
        }
        append!(types constants signatures bundle_tags sync_scopes nodes strings wrapped attachment_kinds);
        self
    }

    fn add_attachment(&mut self, attachment: &Attachment) {
        self.attachment_kinds.insert(attachment.kind);
        self.nodes.insert(attachment.node);
    }

    fn add_inst(&mut self, module: &Module, body: &Body, inst: &Inst) {
        self.types.insert(inst.ty);
        match inst.op {
            Op::DebugRecord(_) => {}
            // The count is an `i32` unless it is given.
            Op::Alloca(ty, _) => self.types.extend([ty, TypeId::I32]),
            op => op.visit(&mut |id| match id {
                Id::Type(ty) => _ = self.types.insert(ty),
                Id::Signature(signature) => _ = self.signatures.insert(signature),
                Id::Symbol(scope) => _ = self.sync_scopes.insert(scope),
                _ => {}
            }),
        }
        for &operand in &body.operands[inst.operands.range()] {
            match operand {
                Operand::Const(id) => _ = self.constants.insert(id),
                Operand::Node(id) => _ = self.nodes.insert(id),
                Operand::String(text) => _ = self.strings.insert(text),
                Operand::Bundle(tag) => _ = self.bundle_tags.insert(tag),
                Operand::Wrapper(id) => self
                    .wrapped
                    .extend(body.operands(id).iter().filter_map(|operand| operand.as_const())),
                Operand::Inst(_) | Operand::Param(_) | Operand::Block(_) | Operand::Index(_) => {}
            }
        }
        for attachment in &body.attachments[inst.attachments.range()] {
            match is_inline_location(module, attachment) {
                true => self.nodes.extend(module.node(attachment.node).children()),
                false => self.add_attachment(attachment),
            }
        }
    }
}

impl Encoder<'_> {
    /// The types of code go first, and so get the shortest numbers.
    pub(super) fn number_uses(&mut self, uses: Uses, globals: &Globals<'_>) -> Result<()> {
        let module = self.module;
        uses.types.order().iter().for_each(|&ty| _ = self.ty(ty));
        for &signature in uses.signatures.order() {
            self.ty(module.signature(signature).ty);
            self.attribute_list(signature)?;
        }
        let mut names_blocks = false;
        for &root in uses.constants.order() {
            module.for_each_constant_in(root, |constant| {
                names_blocks |= matches!(constant.kind, ConstantKind::BlockAddress(..));
                constant.visit(&mut |id| {
                    if let Id::Type(ty) = id {
                        self.ty(ty);
                    }
                })
            });
        }
        if names_blocks {
            self.block_users = block_users::find(module, globals);
        }
        self.bundle_tags.extend(uses.bundle_tags.order());
        uses.sync_scopes.order().iter().for_each(|&scope| _ = self.scope_number(scope));
        Ok(())
    }
}
