//! The code of one function.

use std::iter::successors;
use std::ops::Index;

use super::ids::Run;
use super::owner::Owner;
use super::strings::sym;
use crate::{
    Attachment, BlockId, CallParts, GlobalId, Inst, InstId, Module, NodeId, Operand, ParamId,
    Symbol, TypeId,
};

/// The parameters, blocks and instructions of a function; indexing it with an id gives each.
///
/// Order is kept in links, apart from the data, so no edit changes an id.
/// [`Module::edit`] changes a body.
///
/// ```
/// let module = kerf_ir::Module::parse("define i32 @f(i32 %x) { %y = mul i32 %x, %x  ret i32 %y }")?;
/// let (_, body) = module.bodies().next().unwrap();
/// let opcodes: Vec<_> = body.insts().map(|inst| body[inst].op.keyword()).collect();
/// assert_eq!(opcodes, ["mul", "ret"]);
/// # Ok::<(), kerf_ir::ParseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub(crate) params: Vec<Param>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) insts: Vec<Inst>,
    pub(crate) operands: Vec<Operand>,
    pub(crate) attachments: Vec<Attachment>,
    /// Copies of a body share it, as they share their ids.
    pub(crate) owner: Owner,
}

/// A parameter of a defined function. Its attributes are in the function's signature.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// Its type.
    pub ty: TypeId,
    /// Its name. The writer numbers those without one.
    pub name: Option<Symbol>,
}

/// A basic block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    /// Its label. The writer numbers those without one.
    pub name: Option<Symbol>,
    pub(crate) first: Option<InstId>,
    pub(crate) last: Option<InstId>,
    pub(crate) next: Option<BlockId>,
}

impl Block {
    /// Its first instruction.
    pub fn first(&self) -> Option<InstId> {
        self.first
    }

    /// Its last instruction: the terminator, in valid code.
    pub fn last(&self) -> Option<InstId> {
        self.last
    }
}

impl BlockId {
    /// The block in which every function starts.
    pub const ENTRY: Self = Self::new(0);
}

macro_rules! index_by {
    ($($id:ty => $table:ident: $item:ty,)*) => {$(
        impl Index<$id> for Body {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                id.check(self.owner);
                &self.$table[id.index()]
            }
        }
    )*};
}

index_by! { InstId => insts: Inst, BlockId => blocks: Block, ParamId => params: Param, }

impl Body {
    /// The parameters, in order.
    pub fn params(&self) -> impl ExactSizeIterator<Item = ParamId> + DoubleEndedIterator + use<> {
        let owner = self.owner;
        (0..self.params.len()).map(move |index| ParamId::new(index).owned_by(owner))
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        successors(self.blocks.first().map(|_| BlockId::ENTRY), |&block| self[block].next)
    }

    /// The instructions and debug records of one block, in order.
    pub fn block_insts(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        successors(self[block].first, |&inst| self[inst].next)
    }

    /// All instructions and debug records, in order.
    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.blocks().flat_map(|block| self.block_insts(block))
    }

    /// The operands of an instruction, as its [`Op`](crate::Op) describes them.
    pub fn operands(&self, inst: InstId) -> &[Operand] {
        &self.operands[self[inst].operands.range()]
    }

    /// The metadata attached to an instruction.
    pub fn attachments(&self, inst: InstId) -> &[Attachment] {
        &self.attachments[self[inst].attachments.range()]
    }

    /// The `!dbg` location of an instruction.
    pub fn debug_location(&self, inst: InstId) -> Option<NodeId> {
        self.attachments(inst)
            .iter()
            .find(|attachment| attachment.kind == sym::DBG)
            .map(|attachment| attachment.node)
    }

    /// The parts of a `call`, `invoke` or `callbr`; `None` for any other instruction.
    pub fn call(&self, inst: InstId) -> Option<CallParts<'_>> {
        CallParts::new(self[inst].op, self.operands(inst))
    }

    /// The blocks to which control can go from `block`, once for each edge.
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let terminator = self[block].last.filter(|&last| self[last].op.is_terminator());
        let operands = terminator.map_or(&[][..], |inst| self.operands(inst));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// Empties it but keeps its buffers.
    pub(crate) fn clear(&mut self) {
        self.params.clear();
        self.blocks.clear();
        self.insts.clear();
        self.operands.clear();
        self.attachments.clear();
        self.owner = Owner::fresh();
    }

    /// Adds an empty block after `previous`, which only the entry block lacks.
    pub(crate) fn push_block(
        &mut self,
        previous: Option<BlockId>,
        name: Option<Symbol>,
    ) -> BlockId {
        let id = BlockId::new(self.blocks.len()).owned_by(self.owner);
        previous.inspect(|previous| previous.check(self.owner));
        let next = previous.and_then(|previous| self.blocks[previous.index()].next.replace(id));
        self.blocks.push(Block { name, first: None, last: None, next });
        id
    }

    /// Adds an instruction that is in no block yet.
    pub(crate) fn push_inst(&mut self, inst: Inst) -> InstId {
        self.mark_local_operands(inst.operands);
        self.insts.push(inst);
        InstId::new(self.insts.len() - 1).owned_by(self.owner)
    }

    pub(crate) fn push_operands(&mut self, operands: impl IntoIterator<Item = Operand>) -> Run {
        Run::push(&mut self.operands, operands)
    }

    /// Puts an instruction into `block`, before `next` or else at the end.
    #[inline(always)]
    pub(crate) fn link(&mut self, id: InstId, block: BlockId, next: Option<InstId>) {
        block.check(self.owner);
        let (id, block) = (id.owned_by(self.owner), block.owned_by(self.owner));
        let previous = match next {
            Some(next) => self.insts[next.index()].previous.replace(id),
            None => self.blocks[block.index()].last.replace(id),
        };
        match previous {
            Some(previous) => self.insts[previous.index()].next = Some(id),
            None => self.blocks[block.index()].first = Some(id),
        }
        let inst = &mut self.insts[id.index()];
        (inst.block, inst.previous, inst.next) = (Some(block), previous, next);
    }

    /// Takes an instruction out of its block.
    pub(crate) fn unlink(&mut self, id: InstId) {
        id.check(self.owner);
        let inst = &mut self.insts[id.index()];
        let Some(block) = inst.block.take() else { return };
        let (previous, next) = (inst.previous.take(), inst.next.take());
        match previous {
            Some(previous) => self.insts[previous.index()].next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.insts[next.index()].previous = previous,
            None => self.blocks[block.index()].last = previous,
        }
    }
}

/// Operands.
impl Module {
    /// The type of an operand in `body`; `void` for an index or the start of a bundle.
    pub fn type_of(&self, body: &Body, operand: Operand) -> TypeId {
        match operand {
            Operand::Inst(id) => body[id].ty,
            Operand::Param(id) => body[id].ty,
            Operand::Const(id) => self.constant(id).ty,
            Operand::Block(_) => TypeId::LABEL,
            Operand::Node(_) | Operand::String(_) | Operand::Wrapper(_) => TypeId::METADATA,
            Operand::Index(_) | Operand::Bundle(_) => TypeId::VOID,
        }
    }

    /// The global that an instruction calls by name, if it is such a call.
    pub fn direct_callee(&self, body: &Body, inst: InstId) -> Option<GlobalId> {
        if !matches!(body[inst].op, crate::Op::Call(..)) {
            return None;
        }
        self.constant(body.operands(inst).first()?.as_const()?).as_global()
    }
}
