//! An instruction that is in no function yet.

use crate::{Attachment, Flags, Op, Operand, TypeId};

/// An instruction for [`Editor::insert`](crate::Editor::insert).
#[derive(Clone, Debug)]
pub struct NewInst {
    pub(super) op: Op,
    pub(super) ty: TypeId,
    pub(super) operands: Vec<Operand>,
    pub(super) flags: Flags,
    pub(super) name: Vec<u8>,
    pub(super) attachments: Vec<Attachment>,
}

impl NewInst {
    /// An unnamed instruction whose result has type `ty`.
    pub fn new(op: Op, ty: TypeId, operands: impl IntoIterator<Item = Operand>) -> Self {
        let operands = operands.into_iter().collect();
        Self { op, ty, operands, flags: Flags::empty(), name: Vec::new(), attachments: Vec::new() }
    }

    /// With this name, and a number after it if the function has that name already.
    #[must_use]
    pub fn named(self, name: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// With these flags.
    #[must_use]
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// With these attachments.
    #[must_use]
    pub fn attachments(self, attachments: impl IntoIterator<Item = Attachment>) -> Self {
        Self { attachments: attachments.into_iter().collect(), ..self }
    }
}
