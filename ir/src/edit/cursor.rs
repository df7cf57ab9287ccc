//! Writing a sequence of common instructions.

use crate::model::strings::sym;
use crate::{
    Align, Attachment, Attribute, BlockId, CallKind, CallingConv, CastOp, Editor, Flags, InstId,
    Module, NewInst, NodeId, Op, Operand, Position, Predicate, Signature, SignatureId, Type,
    TypeId,
};

/// Builds instructions one after the other.
///
/// Methods work out the type of the result. They panic on arithmetic, arguments or members of the
/// wrong type; [`Module::verify`] checks the rest.
/// [`Cursor::insert`] adds any other form, such as an atomic `load` or a call with bundles.
///
/// ```
/// use kerf_ir::{BlockId, Flags, Linkage, Module, Position, Predicate, TypeId};
///
/// let mut module = Module::default();
/// let abs = module.add_function("abs", Linkage::External, TypeId::I32, [TypeId::I32]);
/// let mut editor = module.edit(abs);
/// let x = editor.params().next().unwrap();
/// let mut code = editor.at(Position::End(BlockId::ENTRY));
/// let [negative, done] = code.add_blocks(["negative", "done"]);
/// let zero = code.int(TypeId::I32, 0);
/// let is_negative = code.compare(Predicate::Slt, x, zero);
/// code.branch(is_negative, negative, done);
///
/// code.go_to(Position::End(negative));
/// let negated = code.named("negated").flags(Flags::NSW).sub(zero, x);
/// code.jump(done);
///
/// code.go_to(Position::End(done));
/// let result = code.phi(TypeId::I32, [(x.into(), BlockId::ENTRY), (negated.into(), negative)]);
/// code.ret(result);
/// drop(editor);
///
/// module.verify()?;
/// assert!(module.to_string().contains("%negated = sub nsw i32 0, %0"));
/// # Ok::<(), kerf_ir::VerifyError>(())
/// ```
pub struct Cursor<'e, 'm> {
    pub(super) editor: &'e mut Editor<'m>,
    position: Position,
    /// The location of the instruction before which it writes.
    neighbour_location: Option<NodeId>,
    chosen_location: Option<NodeId>,
    next_name: Option<Vec<u8>>,
    next_flags: Flags,
}

impl<'m> Editor<'m> {
    /// Starts to write at a position. Code before an instruction takes its debug location.
    pub fn at(&mut self, position: Position) -> Cursor<'_, 'm> {
        let neighbour_location = match position {
            Position::Before(next) => self.debug_location(next),
            _ => None,
        };
        Cursor {
            editor: self,
            position,
            neighbour_location,
            chosen_location: None,
            next_name: None,
            next_flags: Flags::empty(),
        }
    }
}

impl<'m> Cursor<'_, 'm> {
    /// The editor, for reading the function and for other edits.
    pub fn editor(&mut self) -> &mut Editor<'m> {
        self.editor
    }

    /// Names the next instruction, as [`NewInst::named`] does.
    pub fn named(&mut self, name: impl Into<Vec<u8>>) -> &mut Self {
        self.next_name = Some(name.into());
        self
    }

    /// Gives the next instruction these flags too. It panics if it does not take them.
    pub fn flags(&mut self, flags: Flags) -> &mut Self {
        self.next_flags |= flags;
        self
    }

    /// Gives all further instructions this debug location, such as one from [`Module::add_location`].
    /// After `None` they have no location, until the cursor [moves](Cursor::go_to) before one that has.
    pub fn set_location(&mut self, location: impl Into<Option<NodeId>>) -> &mut Self {
        (self.chosen_location, self.neighbour_location) = (location.into(), None);
        self
    }

    /// The module, for making types, constants and globals.
    pub fn module_mut(&mut self) -> &mut Module {
        self.editor.module
    }

    /// The block that gets the next instruction.
    #[track_caller]
    pub fn block(&self) -> BlockId {
        match self.position {
            Position::Start(block) | Position::End(block) => block,
            Position::Before(inst) | Position::After(inst) => {
                self.editor[inst].block().expect("the cursor is next to an erased instruction")
            }
        }
    }

    /// Goes on at another position, as a new cursor from [`Editor::at`] would. A location that was
    /// [set](Cursor::set_location) stays.
    pub fn go_to(&mut self, position: Position) {
        self.neighbour_location = self.editor.at(position).neighbour_location;
        self.position = position;
    }

    /// Adds empty blocks with these names after [the present one](Cursor::block). The cursor stays.
    pub fn add_blocks<const N: usize>(&mut self, names: [&str; N]) -> [BlockId; N] {
        let mut last = self.block();
        names.map(|name| {
            last = self.editor.add_block_after(last);
            self.editor.set_name(last, name);
            last
        })
    }

    /// Adds any instruction.
    #[track_caller]
    pub fn insert(&mut self, mut new: NewInst) -> InstId {
        new.name = self.next_name.take().unwrap_or(new.name);
        let flags = std::mem::take(&mut self.next_flags);
        assert!(
            Flags::allowed_on(new.op).contains(flags),
            "`{}` does not take {flags:?}",
            new.op.keyword()
        );
        new.flags |= flags;
        if new.attachments.iter().all(|attachment| attachment.kind != sym::DBG) {
            let location = self.chosen_location.or(self.neighbour_location);
            new.attachments.extend(location.map(|node| Attachment { kind: sym::DBG, node }));
        }
        let inst = self.editor.insert(self.position, new);
        self.position = Position::After(inst);
        inst
    }

    /// An integer constant, as an operand.
    pub fn int(&mut self, ty: TypeId, value: i64) -> Operand {
        self.editor.module.int(ty, value).into()
    }

    /// A floating-point constant, as an operand: see [`Module::float`].
    #[track_caller]
    pub fn float(&mut self, ty: TypeId, value: f64) -> Operand {
        self.editor.module.float(ty, value).into()
    }

    /// `alloca`, in an address space.
    pub fn alloca(&mut self, ty: TypeId, align: Align, space: u32) -> InstId {
        let pointer = self.editor.module.intern_type(Type::Pointer(space));
        self.insert(NewInst::new(Op::Alloca(ty, Some(align)), pointer, []))
    }

    /// `load`
    pub fn load(&mut self, ty: TypeId, pointer: impl Into<Operand>, align: Align) -> InstId {
        self.insert(NewInst::new(Op::Load(Some(align), None), ty, [pointer.into()]))
    }

    /// `store`
    pub fn store(
        &mut self,
        value: impl Into<Operand>,
        pointer: impl Into<Operand>,
        align: Align,
    ) -> InstId {
        let operands = [value.into(), pointer.into()];
        self.insert(NewInst::new(Op::Store(Some(align), None), TypeId::VOID, operands))
    }

    /// `getelementptr inbounds`, with scalar indices into `ty`.
    pub fn element_address(
        &mut self,
        ty: TypeId,
        base: impl Into<Operand>,
        indices: impl IntoIterator<Item = Operand>,
    ) -> InstId {
        let base = base.into();
        let operands = [base].into_iter().chain(indices);
        let new = NewInst::new(Op::GetElementPtr(ty), self.editor.type_of(base), operands);
        self.insert(new.flags(Flags::INBOUNDS))
    }

    /// A conversion. A value that has the type already is given back as it is.
    pub fn cast(&mut self, op: CastOp, value: impl Into<Operand>, ty: TypeId) -> Operand {
        let value = value.into();
        if self.editor.type_of(value) == ty {
            (self.next_name, self.next_flags) = (None, Flags::empty());
            return value;
        }
        self.insert(NewInst::new(Op::Cast(op), ty, [value])).into()
    }

    /// `icmp` or `fcmp`
    #[track_caller]
    pub fn compare(
        &mut self,
        predicate: Predicate,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> InstId {
        let operands = [left.into(), right.into()];
        self.editor.check_domain(Op::Compare(predicate), self.editor.type_of(operands[0]));
        let ty = self.editor.module.shaped_like(self.editor.type_of(operands[0]), TypeId::I1);
        self.insert(NewInst::new(Op::Compare(predicate), ty, operands))
    }

    /// `select`
    pub fn select(
        &mut self,
        condition: impl Into<Operand>,
        then: impl Into<Operand>,
        otherwise: impl Into<Operand>,
    ) -> InstId {
        let operands = [condition.into(), then.into(), otherwise.into()];
        self.insert(NewInst::new(Op::Select, self.editor.type_of(operands[1]), operands))
    }

    /// `call`
    pub fn call(
        &mut self,
        signature: SignatureId,
        callee: impl Into<Operand>,
        args: impl IntoIterator<Item = Operand>,
    ) -> InstId {
        let module = &self.editor.module;
        let result = module.function_type(module.signature(signature).ty).0;
        let operands = [callee.into()].into_iter().chain(args);
        self.insert(NewInst::new(Op::Call(CallKind::Call, signature), result, operands))
    }

    /// A call of `llvm.memcpy`, which is declared if need be. Each pointer comes with its alignment.
    pub fn memcpy(&mut self, to: (Operand, Align), from: (Operand, Align), bytes: u64) -> InstId {
        let types = [to.0, from.0].map(|pointer| self.editor.type_of(pointer));
        let args = [to.0, from.0, self.int(TypeId::I64, bytes as i64), self.int(TypeId::I1, 0)];
        let module = &mut *self.editor.module;
        let [to_space, from_space] = types.map(|ty| module.address_space(ty).unwrap_or(0));
        let params = [types[0], types[1], TypeId::I64, TypeId::I1].into();
        let ty =
            module.intern_type(Type::Function { result: TypeId::VOID, params, variadic: false });
        let mut signature = Signature::new(ty, CallingConv::C);
        let name = format!("llvm.memcpy.p{to_space}.p{from_space}.i64");
        let memcpy = module.declare_function(name, signature.clone());
        for (index, align) in [to.1, from.1].into_iter().enumerate() {
            signature.set_param(index, module.intern_attributes(vec![Attribute::align(align)]));
        }
        let (signature, callee) = (module.intern_signature(signature), module.address_of(memcpy));
        self.call(signature, callee, args)
    }

    /// `br label %target`
    pub fn jump(&mut self, target: BlockId) -> InstId {
        self.insert(NewInst::new(Op::Br, TypeId::VOID, [target.into()]))
    }

    /// A conditional `br`.
    pub fn branch(
        &mut self,
        condition: impl Into<Operand>,
        then: BlockId,
        otherwise: BlockId,
    ) -> InstId {
        let operands = [condition.into(), then.into(), otherwise.into()];
        self.insert(NewInst::new(Op::Br, TypeId::VOID, operands))
    }
}
