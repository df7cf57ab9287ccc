//! Where the common attachments may stand, and what their nodes hold.

use super::{Breach, Verdict, Verifier, require, tbaa};
use crate::model::strings::sym;
use crate::model::vocabulary::ATTACHMENT_KINDS;
use crate::{
    Align, Body, CallKind, CastOp, ConstantKind, GlobalId, InstId, Metadata, Node, NodeId, Op,
    TypeId,
};

impl Verifier<'_> {
    pub fn check_attachments(&self, body: &Body, inst: InstId) -> Verdict {
        // Of two of one kind, the last counts.
        let mut seen = 0u64;
        for attachment in
            body.attachments(inst).iter().rev().filter(|attachment| attachment.kind != sym::DBG)
        {
            let index = attachment.kind.index();
            if let Some(kind) = ATTACHMENT_KINDS.get(index).filter(|_| seen >> index & 1 == 0) {
                seen |= 1 << index;
                self.check_attachment(body, inst, kind, attachment.node)?;
            }
        }
        Ok(())
    }

    fn check_attachment(&self, body: &Body, inst: InstId, kind: &str, id: NodeId) -> Verdict {
        let (module, node, op, ty) =
            (self.module, self.module.node(id), body[inst].op, body[inst].ty);
        let must = |holds: bool, what: &str| match holds {
            true => Ok(()),
            false => Err(Breach::new(format!("`!{kind}` must {what}"))),
        };
        let typed = |holds: bool, expected: &str| match holds {
            true => Ok(()),
            false => Err(self.unexpected(
                &format!("`!{kind}` does not apply to this result"),
                expected,
                ty,
            )),
        };
        let is_load = matches!(op, Op::Load(..));
        let is_call = matches!(op, Op::Call(..));
        let only = || match node.fields {
            [only] => only.value.as_const(),
            _ => None,
        };
        let bytes = || {
            module.unsigned(only().filter(|&constant| module.constant(constant).ty == TypeId::I64)?)
        };
        match kind {
            // LLVM drops broken tags as it reads bitcode.
            "tbaa" if module.dialect.is_some() => Ok(()),
            "tbaa" => {
                let accesses = matches!(
                    op,
                    Op::Store(..)
                        | Op::VaArg
                        | Op::AtomicRmw(..)
                        | Op::CmpXchg(..)
                        | Op::Call(CallKind::Call, _)
                );
                must(is_load || accesses, "be on an access to memory")?;
                self.passed_access_tags
                    .once(id.index(), || tbaa::check_tag(module, id, &self.passed_access_types))
            }
            "range" => {
                must(is_load || is_call, "be on a load or a call")?;
                typed(self.types.int_bits(ty).is_some(), "integers")?;
                self.check_ranges(node, module.scalar_type(ty))
            }
            "nonnull" | "align" => {
                typed(self.types.is_pointer(ty), "a pointer")?;
                must(is_load, "be on a load")?;
                match kind {
                    "align" => {
                        must(bytes().and_then(Align::new).is_some(), "be a power of two as `i64`")
                    }
                    _ => must(node.fields.is_empty(), "be empty"),
                }
            }
            "dereferenceable" | "dereferenceable_or_null" => {
                typed(self.types.is_pointer(ty), "a pointer")?;
                must(is_load || op == Op::Cast(CastOp::IntToPtr), "be on a load or an `inttoptr`")?;
                must(bytes().is_some(), "be one `i64`")
            }
            "fpmath" => {
                typed(self.types.holds_floats(ty), "floating-point numbers")?;
                let is_positive =
                    only().map(|constant| module.constant(constant)).is_some_and(|constant| {
                        constant.ty == TypeId::FLOAT
                            && matches!(constant.kind, ConstantKind::Float([1..0x7f80_0000, 0]))
                    });
                must(is_positive, "be one positive `float`")
            }
            "prof" => self.check_profile(body, inst, node),
            "invariant.group" => {
                must(is_load || matches!(op, Op::Store(..)), "be on a load or a store")
            }
            "alias.scope" | "noalias" => self.passed_scope_lists.once(id.index(), || {
                must(
                    node.values().all(|scope| self.is_scope(scope)),
                    "list scopes, each with a domain",
                )
            }),
            "llvm.access.group" => {
                let is_group = |group: Node<'_>| group.distinct && group.fields.is_empty();
                let names_group =
                    |value: Metadata| value.as_node().is_some_and(|id| is_group(module.node(id)));
                must(node.values().all(names_group), "be a distinct empty node or a list of them")
            }
            "annotation" => must(
                !node.fields.is_empty()
                    && node
                        .values()
                        .all(|value| matches!(value, Metadata::String(_) | Metadata::Node(_))),
                "list strings or tuples",
            ),
            "memprof" | "callsite" | "callee_type" => must(is_call, "be on a call"),
            _ => Ok(()),
        }
    }

    /// A scope is `!{self or name, domain}` and a domain `!{self or name}`, each with an optional title.
    fn is_scope(&self, value: Metadata) -> bool {
        let identified = |value: Metadata, len: usize| {
            let node = self.module.node(value.as_node()?);
            let has_title = node.fields.len() == len + 1 && node.get(len)?.as_string().is_some();
            let has_identity = node.get(0)? == value || node.get(0)?.as_string().is_some();
            (has_identity && (node.fields.len() == len || has_title)).then_some(node)
        };
        identified(value, 2).and_then(|scope| identified(scope.get(1)?, 1)).is_some()
    }

    /// Each pair is a start and an end, and may wrap around.
    fn check_ranges(&self, node: Node<'_>, ty: TypeId) -> Verdict {
        const PAIRS: &str = "`!range` must be pairs of integers";
        require(!node.fields.is_empty() && node.fields.len().is_multiple_of(2), PAIRS)?;
        let bound = |value: Metadata| {
            let constant =
                self.module.constant(value.as_const().ok_or_else(|| Breach::new(PAIRS))?);
            self.expect("a bound of `!range` has the wrong type", ty, constant.ty)?;
            require(constant.is_number(), PAIRS).map(|()| constant)
        };
        let (mut first, mut previous) = (None, None);
        for pair in node.fields.chunks(2) {
            let (start, end) = (bound(pair[0].value)?, bound(pair[1].value)?);
            require(start != end, "a range of `!range` cannot be empty or full")?;
            let Some(range) = start.as_int().zip(end.as_int()) else { continue };
            let touches = |(start, end): (i64, i64), point: i64| match start < end {
                true => start <= point && point <= end,
                false => start <= point || point <= end,
            };
            let follows = |earlier: (i64, i64)| {
                earlier.0 < range.0 && !touches(earlier, range.0) && !touches(range, earlier.0)
            };
            require(
                first.into_iter().chain(previous).all(follows),
                "the ranges of `!range` must ascend without touching",
            )?;
            (first, previous) = (first.or(Some(range)), Some(range));
        }
        Ok(())
    }

    fn check_profile(&self, body: &Body, inst: InstId, node: Node<'_>) -> Verdict {
        let name = node.get(0).and_then(Metadata::as_string);
        let name = name.ok_or_else(|| Breach::new("`!prof` must start with a string"))?;
        if self.module.text(name) != "branch_weights" {
            return Ok(());
        }
        // A second string says where the weights come from.
        let weights =
            &node.fields[1 + usize::from(node.get(1).and_then(Metadata::as_string).is_some())..];
        let expected = match body[inst].op {
            Op::Call(CallKind::Invoke, _) if weights.len() == 1 => 1,
            Op::Call(CallKind::Call, _) => 1,
            Op::Select => 2,
            Op::Br | Op::Switch | Op::IndirectBr | Op::Call(..) => {
                body.operands(inst).iter().filter_map(|operand| operand.as_block()).count()
            }
            _ => {
                return Err(Breach::new(
                    "branch weights must be on a branch, a call or a `select`",
                ));
            }
        };
        if weights.len() != expected {
            let found = weights.len();
            return Err(Breach::new(format!("expected {expected} branch weights, found {found}")));
        }
        let is_int = |constant| self.types.is_int(self.module.constant(constant).ty);
        require(
            weights.iter().all(|weight| weight.value.as_const().is_some_and(is_int)),
            "a branch weight must be an integer",
        )
    }

    pub fn check_global_attachments(&self, id: GlobalId) -> Verdict {
        let (module, global) = (self.module, self.module.global(id));
        for attachment in &global.attachments {
            let node = module.node(attachment.node);
            match ATTACHMENT_KINDS.get(attachment.kind.index()).copied() {
                Some("prof") if global.function().is_some() => {
                    require(global.body().is_some(), "a declaration cannot have `!prof`")?;
                    let is_named = node.fields.len() >= 2
                        && node.get(0).and_then(Metadata::as_string).is_some();
                    require(is_named, "the `!prof` of a function must be a string and a count")?;
                }
                Some("kcfi_type") if global.function().is_some() => require(
                    matches!(node.fields, [only] if only.value.as_const().is_some_and(|constant| module.constant(constant).ty == TypeId::I32)),
                    "`!kcfi_type` must be one `i32`",
                )?,
                Some("associated") => {
                    require(node.fields.len() == 1, "`!associated` must name one global")?
                }
                _ => {}
            }
        }
        Ok(())
    }
}
