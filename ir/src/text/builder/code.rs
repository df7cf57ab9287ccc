//! The body of a function: its blocks, and the names of its values.

use super::locals::{Local, Locals};
use super::patterns::Reading;
use super::{Builder, Fault, Key, Mark, Raw, RawKind, Result, Span, Typed, quote};
use crate::model::ids::Run;
use crate::{
    Attachment, AttrSetId, BlockId, Body, Flags, Inst, InstId, NodeId, Op, Operand, Param, ParamId,
    Signature, Symbol, TypeId,
};

/// The function that is being read. Its buffers serve all functions in turn.
#[derive(Default)]
pub(super) struct Code {
    pub params: Vec<(TypeId, AttrSetId, Option<Span>)>,
    pub signature: Option<Signature>,
    pub body: Body,
    /// The operands of the instruction that is being read.
    pub staged: Vec<Operand>,
    pub in_body: bool,
    locals: Locals,
    /// Uses before their definition. The n-th stands as the n-th parameter after the real ones.
    forward: Vec<(Key, TypeId, Span)>,
    labels: Vec<Key>,
    /// The block that has no terminator yet.
    open_block: Option<BlockId>,
    /// How many instructions and wrappers the finished statements have.
    placed: usize,
    orders: Vec<(Operand, Box<[u32]>)>,
}

impl Builder<'_> {
    pub fn start_body(&mut self, start: Mark) -> Result<()> {
        self.finish_header(start)?;
        self.code.in_body = true;
        for (ty, _, name) in std::mem::take(&mut self.code.params) {
            let at = name.unwrap_or(self.open().at);
            let key = name.map(|name| self.key(name)).transpose()?;
            let operand = ParamId::new(self.code.body.params.len()).into();
            let name = self.define(key, Local { operand, ty, at })?.name();
            self.code.body.params.push(Param { ty, name });
        }
        Ok(())
    }

    /// Binds a name, or else the next number.
    #[inline(always)]
    fn define(&mut self, key: Option<Key>, local: Local) -> Result<Key> {
        let next = self.code.locals.next_number;
        let key = match (key, u32::try_from(next)) {
            (Some(key), _) => key,
            (None, Ok(number)) => Key::Number(number),
            (None, Err(_)) => return Err(Fault::new(local.at, "no number is left for this value")),
        };
        match (self.code.locals.insert(key, local), key) {
            (Some(first), _) => Err(Fault::redefined(self.source, local.at, first.at)),
            (None, Key::Number(number)) if u64::from(number) < next => {
                self.expected(&format!("a number of at least {next}"), local.at)
            }
            _ => Ok(key),
        }
    }

    fn start_block(&mut self, key: Option<Key>, at: Span) -> Result<BlockId> {
        let count = self.code.body.blocks.len();
        let key =
            self.define(key, Local { operand: BlockId::new(count).into(), ty: TypeId::LABEL, at })?;
        let block = self.code.body.push_block(count.checked_sub(1).map(BlockId::new), key.name());
        self.code.labels.push(key);
        self.code.open_block = Some(block);
        Ok(block)
    }

    fn require_terminator(&self, at: Span) -> Result<()> {
        match self.code.open_block {
            Some(_) => {
                self.expected("an instruction that ends the block, such as `br` or `ret`", at)
            }
            None => Ok(()),
        }
    }

    pub fn label(&mut self, at: Span) -> Result<()> {
        self.require_terminator(at)?;
        let is_number = self.bytes(at).iter().rev().skip(1).all(u8::is_ascii_digit);
        let key = match is_number {
            true => Some(Key::Number(self.id_number(at)?)),
            false => {
                Some(self.label_name(at)).filter(|&label| label != Symbol::EMPTY).map(Key::Name)
            }
        };
        self.start_block(key, at).map(drop)
    }

    /// Puts an instruction at the end of the body, and gives its result a name or number.
    #[inline(always)]
    pub(super) fn place(&mut self, id: InstId, name: Option<Key>, at: Span) -> Result<()> {
        let block = match self.code.open_block {
            Some(block) => block,
            None => self.start_block(None, at)?,
        };
        self.code.body.link(id, block, None);
        self.code.placed = self.code.body.insts.len();
        let inst = &mut self.code.body.insts[id.index()];
        inst.name = name.and_then(Key::name);
        if inst.op.is_terminator() {
            self.code.open_block = None;
        }
        match inst.ty {
            TypeId::VOID => Ok(()),
            ty => self.define(name, Local { operand: id.into(), ty, at }).map(drop),
        }
    }

    pub(super) fn check_flags(&self, op: Op, flags: Flags, at: Span) -> Result<()> {
        let stray = flags - Flags::allowed_on(op);
        match Flags::WORDS.iter().find(|&&(flag, _)| stray.contains(flag)) {
            Some((_, word)) => {
                Err(Fault::new(at, format!("`{word}` is not a flag of `{}`", op.keyword())))
            }
            None => Ok(()),
        }
    }

    pub fn statement(&mut self, name: Option<Span>, id: InstId, line: Span) -> Result<()> {
        let (Inst { op, flags, ty, .. }, at) = (self.code.body[id].clone(), name.unwrap_or(line));
        if !flags.is_empty() {
            self.check_flags(op, flags, at)?;
        }
        if name.is_some() && ty == TypeId::VOID {
            let message =
                format!("{} names an instruction that has no result", quote(self.source, at));
            return Err(Fault::new(at, message));
        }
        let key = name.map(|name| self.key(name)).transpose()?;
        self.fragment.statements.extend(self.context.notes_statements.then_some(line));
        self.learn_statement(line, key.zip(name), (self.code.placed, id));
        self.place(id, key, at)
    }

    pub fn attach(&mut self, inst: InstId, kind: Span, node: NodeId) -> Result<InstId> {
        if let Op::DebugRecord(_) = self.code.body[inst].op {
            return self.expected("an instruction", kind);
        }
        let kind = self.name(kind);
        let Body { insts, attachments, .. } = &mut self.code.body;
        let run = &mut insts[inst.index()].attachments;
        let start = attachments.len() - run.len as usize;
        match attachments[start..].iter_mut().find(|attachment| attachment.kind == kind) {
            Some(earlier) => earlier.node = node,
            None => attachments.push(Attachment { kind, node }),
        }
        Attachment::sort(&mut attachments[start..]);
        *run = Run::tail(attachments, start);
        Ok(inst)
    }

    pub fn local(&mut self, ty: TypeId, at: Span) -> Result<Typed> {
        let key = self.key(at)?;
        let value = Typed { ty, operand: self.use_local(ty, key, at)? };
        self.patterns.note(at, Reading::Local(key, value));
        Ok(value)
    }

    #[inline(always)]
    pub(super) fn use_local(&mut self, ty: TypeId, key: Key, at: Span) -> Result<Operand> {
        match self.code.locals.get(key) {
            Some(local) => self.checked(local, ty, at),
            None if !self.code.in_body => self.expected("a constant", at),
            None => {
                self.code.forward.push((key, ty, at));
                Ok(ParamId::new(self.code.body.params.len() + self.code.forward.len() - 1).into())
            }
        }
    }

    fn checked(&self, local: Local, ty: TypeId, at: Span) -> Result<Operand> {
        if local.ty == ty { Ok(local.operand) } else { Err(self.mistyped(local.ty, ty, at)) }
    }

    #[cold]
    fn mistyped(&self, actual: TypeId, used: TypeId, at: Span) -> Box<Fault> {
        let [actual, used] = [actual, used].map(|ty| self.module.type_to_string(ty));
        Fault::mistyped(self.source, at, &actual, &used)
    }

    pub fn typed(&mut self, ty: TypeId, value: Raw) -> Result<Typed> {
        match value.kind {
            RawKind::Local => self.local(ty, value.at),
            _ => Ok(Typed { ty, operand: self.constant(ty, value)?.into() }),
        }
    }

    pub fn block(&mut self, ty: TypeId, at: Span) -> Result<Typed> {
        if ty == TypeId::LABEL { self.local(ty, at) } else { self.expected("a `label`", at) }
    }

    /// The type of a staged operand.
    pub(super) fn type_of(&self, operand: Operand) -> TypeId {
        match self.forward_index(operand) {
            Some(index) => self.code.forward[index].1,
            None => self.module.type_of(&self.code.body, operand),
        }
    }

    fn forward_index(&self, operand: Operand) -> Option<usize> {
        let Operand::Param(param) = operand else { return None };
        param.index().checked_sub(self.code.body.params.len())
    }

    fn resolved(&self, operand: Operand) -> Result<Operand> {
        let Some(index) = self.forward_index(operand) else { return Ok(operand) };
        let (key, ty, at) = self.code.forward[index];
        let local = self.code.locals.get(key).ok_or_else(|| Fault::undefined(self.source, at))?;
        self.checked(local, ty, at)
    }

    pub(super) fn note_use_list_order(&mut self, value: Operand, indexes: Box<[u32]>) {
        match self.code.in_body {
            true => self.code.orders.push((value, indexes)),
            false => self.fragment.value_orders.push((value, None, indexes)),
        }
    }

    pub fn finish_body(&mut self, brace: Span) -> Result<()> {
        self.require_terminator(brace)?;
        let draft = &self.code.body;
        if draft.blocks.is_empty() {
            return self.expected("at least one instruction", brace);
        }
        // Copies have no spare capacity, and the draft's buffers stay warm for the next function.
        let mut body = draft.clone();
        for operand in &mut body.operands {
            *operand = self.resolved(*operand)?;
        }
        for (value, indexes) in std::mem::take(&mut self.code.orders) {
            let order = (self.resolved(value)?, Some(self.open().key), indexes);
            self.fragment.value_orders.push(order);
        }
        let labels = self.code.labels.clone();
        let definition = self.open();
        (definition.body, definition.labels) = (Some(body), labels);

        let code = &mut self.code;
        code.body.clear();
        code.locals.clear();
        code.forward.clear();
        code.labels.clear();
        (code.in_body, code.placed) = (false, 0);
        Ok(())
    }
}
