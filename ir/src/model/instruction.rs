//! Instructions and their operands.

use super::ids::Run;
use crate::{
    BlockId, CallKind, ConstId, Flags, InstId, NodeId, Op, ParamId, SignatureId, Symbol, TypeId,
};

/// One input of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operand {
    /// The result of an instruction.
    Inst(InstId),
    /// A parameter of the function.
    Param(ParamId),
    /// A constant, which includes the address of a global.
    Const(ConstId),
    /// A block.
    Block(BlockId),
    /// `metadata !0`
    Node(NodeId),
    /// `metadata !"string"`
    String(Symbol),
    /// `metadata i32 %x` or a `!DIArgList`. The values are the operands of an [`Op::AsMetadata`] or
    /// [`Op::ArgList`] that stands in no block. Replacing a value updates them, but they are no uses.
    Wrapper(InstId),
    /// A fixed index of `extractvalue` or `insertvalue`.
    Index(u32),
    /// The start of the operand bundle with this tag.
    Bundle(Symbol),
}

macro_rules! into_operand {
    ($($variant:ident($id:ty),)*) => {$(
        impl From<$id> for Operand {
            fn from(id: $id) -> Self {
                Self::$variant(id)
            }
        }
    )*};
}

into_operand! { Inst(InstId), Param(ParamId), Const(ConstId), Block(BlockId), }

impl Operand {
    /// The instruction whose result this is.
    pub fn as_inst(self) -> Option<InstId> {
        if let Self::Inst(id) = self { Some(id) } else { None }
    }

    /// The constant that this is.
    pub fn as_const(self) -> Option<ConstId> {
        if let Self::Const(id) = self { Some(id) } else { None }
    }

    /// The block that this is.
    pub fn as_block(self) -> Option<BlockId> {
        if let Self::Block(id) = self { Some(id) } else { None }
    }
}

/// An instruction or a debug record. Its [`Body`](crate::Body) has its operands and attachments.
#[derive(Clone, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// Its optional words.
    pub flags: Flags,
    /// The type of its result, or `void`.
    pub ty: TypeId,
    /// The name of its result. The writer numbers those without one.
    pub name: Option<Symbol>,
    pub(crate) operands: Run,
    pub(crate) attachments: Run,
    pub(crate) block: Option<BlockId>,
    pub(crate) previous: Option<InstId>,
    pub(crate) next: Option<InstId>,
}

impl Inst {
    /// An instruction that is in no block yet.
    pub(crate) fn new(op: Op, flags: Flags, ty: TypeId, operands: Run) -> Self {
        let attachments = Run::default();
        Self {
            op,
            flags,
            ty,
            name: None,
            operands,
            attachments,
            block: None,
            previous: None,
            next: None,
        }
    }

    /// The block that holds it; `None` once it is erased.
    pub fn block(&self) -> Option<BlockId> {
        self.block
    }

    /// The instruction before it in its block.
    pub fn previous(&self) -> Option<InstId> {
        self.previous
    }

    /// The instruction after it in its block.
    pub fn next(&self) -> Option<InstId> {
        self.next
    }
}

/// The operands of a `call`, `invoke` or `callbr`, by role.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CallParts<'a> {
    /// Which of the three it is.
    pub kind: CallKind,
    /// Its type, convention and attributes.
    pub signature: SignatureId,
    /// What is called: operand 0.
    pub callee: Operand,
    /// The arguments: operands 1 onwards.
    pub args: &'a [Operand],
    /// For `invoke` the normal and the unwind block; for `callbr` the default and the others.
    pub destinations: &'a [Operand],
    bundles: &'a [Operand],
}

/// An operand bundle.
#[derive(Clone, Copy, Debug)]
pub struct Bundle<'a> {
    /// Its tag, such as `deopt`.
    pub tag: Symbol,
    /// Its values.
    pub inputs: &'a [Operand],
}

impl<'a> CallParts<'a> {
    pub(crate) fn new(op: Op, operands: &'a [Operand]) -> Option<Self> {
        let Op::Call(kind, signature) = op else { return None };
        let (&callee, rest) = operands.split_first()?;
        let blocks = match kind {
            CallKind::Call => 0,
            _ => {
                rest.iter().rev().take_while(|operand| matches!(operand, Operand::Block(_))).count()
            }
        };
        let (rest, destinations) = rest.split_at(rest.len() - blocks);
        let first_bundle = rest.iter().position(|operand| matches!(operand, Operand::Bundle(_)));
        let (args, bundles) = rest.split_at(first_bundle.unwrap_or(rest.len()));
        Some(Self { kind, signature, callee, args, destinations, bundles })
    }

    /// Its operand bundles.
    pub fn bundles(&self) -> impl Iterator<Item = Bundle<'a>> + use<'a> {
        let groups = self.bundles.chunk_by(|_, next| !matches!(next, Operand::Bundle(_)));
        groups.filter_map(|group| match group {
            [Operand::Bundle(tag), inputs @ ..] => Some(Bundle { tag: *tag, inputs }),
            _ => None,
        })
    }
}

/// The hot types stay small. Only a debug build's ids carry their owner.
#[cfg(not(debug_assertions))]
const _: () = {
    assert!(size_of::<Operand>() == 8);
    assert!(size_of::<Inst>() <= 52);
    assert!(size_of::<crate::Field>() == 12);
};
