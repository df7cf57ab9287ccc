//! The code of a function.

use super::template::Printer;
use crate::{
    Atomic, BlockId, Body, CallKind, CallParts, Flags, GlobalId, InstId, Op, Operand, Symbol, Type,
    TypeId,
};

/// LLVM continues some instructions on a line that starts like this.
const CONTINUATION: &str = "\n          ";
const COMMENT_COLUMN: usize = 50;

impl<'m> Printer<'m> {
    /// From the first block to the closing brace.
    pub fn code(&mut self, id: GlobalId, body: &'m Body) {
        self.enter(body);
        self.is_variadic = self.module.function_type(self.module.value_type(id)).2;
        let mut edges: Vec<_> = body
            .blocks()
            .flat_map(|from| body.successors(from).map(move |to| (to, from)))
            .collect();
        edges.reverse();
        edges.sort_by_key(|edge| edge.0);
        for block in body.blocks() {
            let incoming = &edges[edges.partition_point(|edge| edge.0 < block)..];
            let incoming = incoming.iter().take_while(|edge| edge.0 == block);
            self.block_label(block, incoming.map(|edge| edge.1));
            body.block_insts(block).for_each(|inst| self.line(inst));
        }
        self.use_list_orders(Some(id));
        self.put("}\n");
    }

    fn line(&mut self, id: InstId) {
        self.note_types(id);
        self.put("  ");
        self.operation(id);
        self.attachments(self.body.attachments(id), ", ");
        self.put("\n");
    }

    fn block_label(&mut self, block: BlockId, predecessors: impl Iterator<Item = BlockId>) {
        if block == BlockId::ENTRY {
            if let Some(name) = self.body[block].name {
                self.label(name);
                self.put("\n");
            }
            return;
        }
        self.put("\n");
        let start = self.out.text.len();
        match self.body[block].name {
            Some(name) => self.name("", name),
            None => self.number(self.locals.blocks[block.index()]),
        }
        self.put(":");
        self.out.text.resize((start + COMMENT_COLUMN).max(self.out.text.len() + 1), b' ');
        let mut predecessors = predecessors.peekable();
        self.put(if predecessors.peek().is_some() { "; preds = " } else { "; No predecessors!" });
        self.list(predecessors, |printer, from| printer.value(from.into()));
        self.put("\n");
    }

    pub fn value(&mut self, operand: Operand) {
        let body = self.body;
        match operand {
            Operand::Inst(id) if body[id].block().is_none() => self.dangling(),
            Operand::Inst(id) => self.local_name(body[id].name, self.locals.insts[id.index()]),
            Operand::Param(id) => self.local_name(body[id].name, self.locals.params[id.index()]),
            Operand::Block(id) => self.local_name(body[id].name, self.locals.blocks[id.index()]),
            Operand::Const(id) => self.constant(id),
            Operand::Node(id) => self.node_reference(id),
            Operand::String(text) => {
                self.put("!");
                self.string(text);
            }
            Operand::Wrapper(id) => self.wrapper(id),
            Operand::Index(index) => self.number(index),
            Operand::Bundle(_) => self.dangling(),
        }
    }

    fn wrapper(&mut self, id: InstId) {
        let is_list = self.body[id].op == Op::ArgList;
        self.put(if is_list { "!DIArgList(" } else { "" });
        self.list(self.body.operands(id), |printer, &operand| {
            if let Operand::Const(constant) = operand {
                printer.module.for_each_global_in(constant, |_| printer.out.is_volatile = true);
                if !printer.module.has_all_globals_in(constant) {
                    printer.ty(printer.module.constant(constant).ty);
                    return printer.put(" poison");
                }
            }
            printer.typed(operand);
        });
        self.put(if is_list { ")" } else { "" });
    }

    pub fn typed(&mut self, operand: Operand) {
        if !matches!(operand, Operand::Index(_)) {
            self.ty(self.module.type_of(self.body, operand));
            self.put(" ");
        }
        self.value(operand);
    }

    fn typed_list(&mut self, open: &str, operands: &[Operand], close: &str) {
        self.put(open);
        self.list(operands, |printer, &operand| printer.typed(operand));
        self.put(close);
    }

    fn spaced_type(&mut self, ty: TypeId) {
        self.put(" ");
        self.ty(ty);
    }

    /// An instruction without its attachments.
    pub fn operation(&mut self, id: InstId) {
        let (inst, operands) = (&self.body[id], self.body.operands(id));
        if inst.ty != TypeId::VOID {
            self.value(id.into());
            self.put(" = ");
        }
        if let Op::DebugRecord(kind) = inst.op {
            self.put("  #");
            self.symbol(kind);
            self.put("(");
            self.list(operands, |printer, &operand| printer.value(operand));
            return self.put(")");
        }
        if inst.flags.intersects(Flags::ANY_TAIL) {
            self.word(
                Flags::WORDS[(inst.flags & Flags::ANY_TAIL).bits().trailing_zeros() as usize].1,
            );
        }
        self.put(inst.op.keyword());
        if let Op::Load(_, Some(_)) | Op::Store(_, Some(_)) = inst.op {
            self.put(" atomic");
        }
        self.flags(inst.flags - Flags::ANY_TAIL - Flags::CLEANUP);
        if let Some(call) = self.body.call(id) {
            return self.call(call, inst.flags);
        }
        if let Op::Compare(predicate) = inst.op {
            self.put(" ");
            self.put(predicate.keyword());
        }
        match (inst.op, operands) {
            (Op::Binary(_) | Op::Compare(_), &[left, right]) => {
                self.typed_list(" ", &[left], ", ");
                self.value(right);
            }
            (Op::Cast(_), _) => {
                self.typed_list(" ", operands, " to ");
                self.ty(inst.ty);
            }
            (Op::VaArg, _) => {
                self.typed_list(" ", operands, ", ");
                self.ty(inst.ty);
            }
            (Op::Phi, _) => {
                self.spaced_type(inst.ty);
                self.put(" ");
                self.list(operands.chunks(2), |printer, pair| {
                    printer.put("[ ");
                    printer.list(pair, |printer, &operand| printer.value(operand));
                    printer.put(" ]");
                });
            }
            (Op::GetElementPtr(source), _) => {
                self.spaced_type(source);
                self.typed_list(", ", operands, "");
            }
            (
                Op::Alloca(..)
                | Op::Load(..)
                | Op::Store(..)
                | Op::Fence(_)
                | Op::CmpXchg(..)
                | Op::AtomicRmw(..),
                _,
            ) => {
                self.memory_access(inst.op, inst.ty, operands);
            }
            (Op::Ret, []) => self.put(" void"),
            (Op::Unreachable, _) => {}
            (Op::Switch, [value, default, cases @ ..]) => {
                self.typed_list(" ", &[*value, *default], " [");
                cases.chunks(2).for_each(|case| self.typed_list("\n    ", case, ""));
                self.put("\n  ]");
            }
            (Op::IndirectBr, [address, blocks @ ..]) => {
                self.typed_list(" ", &[*address], ", ");
                self.typed_list("[", blocks, "]");
            }
            (Op::LandingPad, _) => self.landing_pad(inst.ty, inst.flags, operands),
            (
                Op::CleanupRet
                | Op::CatchRet
                | Op::CatchSwitch { .. }
                | Op::CatchPad
                | Op::CleanupPad,
                [pad, rest @ ..],
            ) => {
                self.funclet(inst.op, *pad, rest);
            }
            _ => self.typed_list(" ", operands, ""),
        }
    }

    fn atomic(&mut self, atomic: Option<Atomic>) {
        let Some(Atomic { ordering, scope }) = atomic else { return };
        if scope != Symbol::EMPTY {
            self.put(" syncscope(");
            self.string(scope);
            self.put(")");
        }
        self.put(" ");
        self.put(ordering.keyword());
    }

    fn memory_access(&mut self, op: Op, ty: TypeId, operands: &[Operand]) {
        match op {
            Op::Alloca(allocated, align) => {
                self.spaced_type(allocated);
                self.typed_list(if operands.is_empty() { "" } else { ", " }, operands, "");
                self.alignment(", ", align);
                if let &Type::Pointer(space @ 1..) = self.module.ty(ty) {
                    self.put(", ");
                    self.address_space(space);
                }
            }
            Op::Load(align, atomic) => {
                self.spaced_type(ty);
                self.typed_list(", ", operands, "");
                self.atomic(atomic);
                self.alignment(", ", align);
            }
            Op::Store(align, atomic) => {
                self.typed_list(" ", operands, "");
                self.atomic(atomic);
                self.alignment(", ", align);
            }
            Op::Fence(atomic) => self.atomic(Some(atomic)),
            Op::CmpXchg(align, atomic, failure) => {
                self.typed_list(" ", operands, "");
                self.atomic(Some(atomic));
                self.atomic(Some(Atomic { ordering: failure, scope: Symbol::EMPTY }));
                self.alignment(", ", align);
            }
            Op::AtomicRmw(operation, align, atomic) => {
                self.put(" ");
                self.put(operation.keyword());
                self.typed_list(" ", operands, "");
                self.atomic(Some(atomic));
                self.alignment(", ", align);
            }
            _ => {}
        }
    }

    fn landing_pad(&mut self, ty: TypeId, flags: Flags, clauses: &[Operand]) {
        self.spaced_type(ty);
        if flags.contains(Flags::CLEANUP) {
            self.put(CONTINUATION);
            self.put("cleanup");
        }
        for &clause in clauses {
            let is_filter = matches!(
                self.module.ty(self.module.type_of(self.body, clause)),
                Type::Array { .. }
            );
            self.put(CONTINUATION);
            self.typed_list(if is_filter { "filter " } else { "catch " }, &[clause], "");
        }
    }

    fn funclet(&mut self, op: Op, pad: Operand, rest: &[Operand]) {
        self.put(if matches!(op, Op::CleanupRet | Op::CatchRet) { " from " } else { " within " });
        self.value(pad);
        let unwind = match op {
            Op::CatchRet => return self.typed_list(" to ", rest, ""),
            Op::CatchSwitch { unwinds } => {
                let (handlers, unwind) = rest.split_at(rest.len().saturating_sub(unwinds.into()));
                self.typed_list(" [", handlers, "]");
                unwind
            }
            Op::CleanupRet => rest,
            _ => return self.typed_list(" [", rest, "]"),
        };
        self.typed_list(" unwind ", unwind, if unwind.is_empty() { "to caller" } else { "" });
    }

    fn call(&mut self, call: CallParts<'_>, flags: Flags) {
        let module = self.module;
        let signature = module.signature(call.signature);
        let (result, _, variadic) = module.function_type(signature.ty);
        self.convention(signature.convention);
        self.attributes(signature.result);
        if let (&Type::Pointer(space), CallKind::Call | CallKind::Invoke) =
            (module.ty(module.type_of(self.body, call.callee)), call.kind)
        {
            self.code_address_space(space);
        }
        self.spaced_type(if variadic { signature.ty } else { result });
        self.put(" ");
        self.value(call.callee);
        self.put("(");
        self.list(call.args.iter().enumerate(), |printer, (index, &argument)| {
            printer.ty(module.type_of(printer.body, argument));
            printer.attributes(signature.param(index));
            printer.put(" ");
            printer.value(argument);
        });
        self.close_params(call.args.len(), flags.contains(Flags::MUST_TAIL) && self.is_variadic);
        self.group_reference(signature.function);
        if call.bundles().next().is_some() {
            self.put(" [ ");
            self.list(call.bundles(), |printer, bundle| {
                printer.string(bundle.tag);
                printer.typed_list("(", bundle.inputs, ")");
            });
            self.put(" ]");
        }
        if let [first, others @ ..] = call.destinations {
            self.put(CONTINUATION);
            self.typed_list("to ", &[*first], " ");
            match call.kind {
                CallKind::CallBr => self.typed_list("[", others, "]"),
                _ => self.typed_list("unwind ", others, ""),
            }
        }
    }
}
