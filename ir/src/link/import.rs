//! Moving the globals of one input into the linked module.
//!
//! The winners are queued first. Moving one translates each id in it, and translating a global that is
//! not there yet gives it an id and queues it too. So exactly what is used comes along:
//!
//! ```text
//! define void @kernel() { call void @helper() ... }     a winner
//! define linkonce_odr void @helper() { ... }            queued when @kernel is moved
//! define linkonce_odr void @unused() { ... }            never reached
//! ```

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::nodes::NodeImport;
use super::{InputId, LinkError, LinkOptions, Linker, Origin, lost_block_address};
use crate::bitcode::{BitcodeError, UnreadBodies};
use crate::edit::rewrite::Rewriter;
use crate::model::strings::seeded_len;
use crate::model::uniqued::FxIndexSet;
use crate::model::walk::{IdMap, Remap};
use crate::{
    AttrSetId, Body, CallingConv, ConstId, Constant, ConstantKind, Function, Global, GlobalId,
    GlobalKind, Linkage, Module, NodeId, Signature, SignatureId, Symbol, Type, TypeId, Variable,
};

/// The state of linking one input. As an [`IdMap`] it turns the input's ids into the linked module's.
pub(super) struct Import<'l> {
    pub linker: &'l mut Linker,
    pub source: Module,
    pub input: InputId,
    pub options: LinkOptions,
    /// The definitions that are taken. Local ones are not listed.
    pub winners: FxIndexSet<GlobalId>,
    /// The `linkonce` members of each comdat. If one is taken, all are.
    pub lazy_members: FxHashMap<Symbol, Vec<GlobalId>>,
    pub nodes: NodeImport,
    /// Once it is set, a mention no longer brings a global along.
    pub are_globals_done: bool,
    pub types: Vec<Option<TypeId>>,

    symbols: Vec<Option<Symbol>>,
    constants: Vec<Option<ConstId>>,
    attribute_sets: Vec<Option<AttrSetId>>,
    signatures: Vec<Option<SignatureId>>,
    pub globals: Vec<Option<GlobalId>>,
    positions: Vec<u32>,
    /// The targets of aliases. They are copied rather than moved, because they may be needed twice.
    aliased: FxHashSet<GlobalId>,
    own_copies: FxHashMap<GlobalId, GlobalId>,
    queue: VecDeque<Move>,
    pub unread: Unread<'l>,
}

/// The bodies that are read when they are taken, or why one could not be.
pub(super) type Unread<'s> = Result<Option<UnreadBodies<'s>>, BitcodeError>;

struct Move {
    from: GlobalId,
    to: GlobalId,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Declaration,
    Definition,
    /// An `internal` copy of a definition that lost, for an alias that leads to it.
    OwnCopy,
}

impl<'l> Import<'l> {
    pub fn new(
        linker: &'l mut Linker,
        source: Module,
        unread: Option<UnreadBodies<'l>>,
        options: LinkOptions,
    ) -> Self {
        let (mut positions, mut aliased) =
            (vec![0; source.global_id_bound()], FxHashSet::default());
        for ((id, global), position) in source.globals().zip(0..) {
            positions[id.index()] = position;
            if let GlobalKind::Alias(_, target) | GlobalKind::IFunc(_, target) = global.kind {
                source.for_each_global_in(target, |aliasee| _ = aliased.insert(aliasee));
            }
        }
        Self {
            input: InputId(linker.inputs.len() - 1),
            linker,
            options,
            winners: FxIndexSet::default(),
            lazy_members: FxHashMap::default(),
            nodes: NodeImport::new(&source),
            are_globals_done: false,
            types: vec![None; source.types.table.len()],
            symbols: (0..source.strings.len())
                .map(|index| (index < seeded_len()).then(|| Symbol::new(index)))
                .collect(),
            constants: vec![None; source.constants.len()],
            attribute_sets: vec![None; source.attribute_sets.len()],
            signatures: vec![None; source.signatures.len()],
            globals: vec![None; positions.len()],
            positions,
            aliased,
            own_copies: FxHashMap::default(),
            queue: VecDeque::new(),
            unread: Ok(unread),
            source,
        }
    }

    pub fn error(
        &self,
        subject: String,
        problem: impl Into<String>,
        earlier: InputId,
    ) -> LinkError {
        let [earlier, later] = [earlier, self.input].map(|input| self.linker.name_of(input));
        LinkError { subject, problem: problem.into(), earlier, later }
    }

    pub fn error_at(&self, linked: GlobalId, problem: &'static str) -> LinkError {
        let name = format!("@{}", self.linker.module.global_name(linked));
        self.error(name, problem, self.linker.origins[linked.index()].input)
    }

    /// Adds a global to the input, at the place of `neighbour`.
    pub fn add_to_source(&mut self, global: Global, neighbour: GlobalId) -> GlobalId {
        self.positions.push(self.positions[neighbour.index()]);
        self.globals.push(None);
        self.source.add_global(global)
    }

    /// The global of the linked module that has the same name as this global of the input.
    pub fn counterpart(&mut self, id: GlobalId) -> Option<GlobalId> {
        let name =
            self.source.global(id).name().filter(|_| !self.source.global(id).linkage.is_local())?;
        let name = self.symbol(name);
        let linked = &self.linker.module;
        let other =
            linked.global_by_symbol(name).filter(|&id| !linked.global(id).linkage.is_local())?;
        // Versions of LLVM may give one intrinsic different types. Its reader tells them apart.
        let is_intrinsic =
            linked.text(name).starts_with("llvm.") && linked.global(other).function().is_some();
        if is_intrinsic
            && self.ty(self.source.value_type(id)) != self.linker.module.value_type(other)
        {
            return None;
        }
        Some(other)
    }

    /// Moves the winners, and all that they mention.
    pub fn globals(&mut self) -> Result<(), LinkError> {
        let mut next = 0;
        while let Some(&winner) = self.winners.get_index(next) {
            next += 1;
            if self.source.global(winner).linkage == Linkage::Appending {
                self.check_appending(winner)?;
            }
            self.global(winner);
            while let Some(job) = self.queue.pop_front() {
                self.carry_out(job);
            }
        }
        self.are_globals_done = true;
        Ok(())
    }

    /// Whether the input's definition is taken if something mentions it.
    pub fn is_taken(&mut self, id: GlobalId) -> bool {
        let global = self.source.global(id);
        if global.linkage.is_local() || self.winners.contains(&id) {
            return true;
        }
        let is_lazy = global.linkage.is_discardable() || self.options.only_needed;
        if !is_lazy
            || global.is_declaration()
            || self.are_globals_done
            || self.is_defined_already(id)
        {
            return false;
        }
        self.winners.insert(id);
        self.take_lazy_members(id);
        true
    }

    fn is_defined_already(&mut self, id: GlobalId) -> bool {
        self.counterpart(id).is_some_and(|other| !self.linker.module.global(other).only_declares())
    }

    /// Whether the linked module has, or is going to have, this global of the input.
    pub fn can_mention(&mut self, id: GlobalId) -> bool {
        self.source.contains(id)
            && (!self.are_globals_done
                || self.globals[id.index()].is_some()
                || self.counterpart(id).is_some())
    }

    #[cold]
    fn first_mention(&mut self, id: GlobalId) -> GlobalId {
        let form = if self.is_taken(id) { Form::Definition } else { Form::Declaration };
        let to = match self.counterpart(id) {
            Some(linked) if form == Form::Declaration => linked,
            linked => self.enqueue(id, linked, form),
        };
        self.linker.needs_casts |=
            self.linker.module.global(to).address_space != self.source.global(id).address_space;
        *self.globals[id.index()].insert(to)
    }

    fn enqueue(&mut self, from: GlobalId, replaced: Option<GlobalId>, form: Form) -> GlobalId {
        let origin = Origin { input: self.input, position: self.positions[from.index()] };
        let to = replaced.unwrap_or_else(|| self.reserve(from, form, origin));
        self.linker.origins[to.index()] = origin;
        if self.linker.labelled.remove(&to) {
            let lost = |module: &mut Module, id| {
                let Constant { ty, kind } = module.constant(id).clone();
                matches!(kind, ConstantKind::BlockAddress(owner, _) if owner == to)
                    .then(|| lost_block_address(module, ty))
            };
            Rewriter::new(&mut self.linker.module, lost).whole_module();
        }
        self.queue.push_back(Move { from, to, form });
        to
    }

    /// Adds an empty variable that holds the id and the name. Of two with one name, a local one gives way.
    fn reserve(&mut self, from: GlobalId, form: Form, origin: Origin) -> GlobalId {
        let &Global { name, linkage, address_space, .. } = self.source.global(from);
        let linkage = if form == Form::OwnCopy { Linkage::Internal } else { linkage };
        let mut name = name.remapped(self);
        let linker = &mut *self.linker;
        if let Some(holder) = name.and_then(|name| linker.module.global_by_symbol(name)) {
            let wanted = linker.module.global_name(holder).to_owned();
            let fresh = Some(
                linker.fresh_name(&wanted, |module, name| module.global_by_symbol(name).is_some()),
            );
            match !linkage.is_local() && linker.module.global(holder).linkage.is_local() {
                true => linker.module.rename_global(holder, fresh),
                false => name = fresh,
            }
        }
        let empty = GlobalKind::Variable(Variable::new(TypeId::VOID, None));
        linker.origins.push(origin);
        linker.module.add_global(Global { linkage, address_space, ..Global::new(name, empty) })
    }

    fn read_body(&mut self, id: GlobalId) {
        let Ok(Some(unread)) = &mut self.unread else { return };
        if unread.is_unread(id) {
            if let Err(error) = unread.read(&mut self.source, id) {
                self.unread = Err(error);
            }
            self.types.resize(self.source.types.table.len(), None);
            self.symbols.resize(self.source.strings.len(), None);
            self.attribute_sets.resize(self.source.attribute_sets.len(), None);
            self.nodes.make_room(&self.source);
        }
    }

    fn carry_out(&mut self, Move { from, to, form }: Move) {
        if form != Form::Declaration {
            self.read_body(from);
        }
        if self.unread.is_err() {
            return;
        }
        let mut global = self.source.global(from).clone();
        match form {
            Form::Declaration => declare(&mut self.source, &mut global),
            Form::OwnCopy => super::make_internal(&mut global),
            Form::Definition if global.linkage == Linkage::Appending => {
                return self.append(from, to);
            }
            Form::Definition if global.body().is_some() && !self.aliased.contains(&from) => {
                // Dropping the input's reference to the body lets it be translated in place, without a copy.
                let emptied = self.source.global_mut(from).function_mut();
                emptied
                    .into_iter()
                    .for_each(|function| function.body = Some(Arc::<Body>::default()));
            }
            Form::Definition => {}
        }
        // An alias's target is translated separately, so a placeholder takes its place here.
        let mut own_target = None;
        if let GlobalKind::Alias(_, target) | GlobalKind::IFunc(_, target) = &mut global.kind {
            own_target = Some(self.alias_target(*target));
            *target = self.source.intern_constant(TypeId::PTR, ConstantKind::Zero);
        }
        let own_signature = global.function().map(|function| function.signature);
        global.remap(self);
        if let Some((function, signature)) = global.function_mut().zip(own_signature)
            && self.source.global_name(from).starts_with("llvm.")
        {
            let whole = self.source.signature(signature).clone().remapped(self);
            function.signature = self.linker.module.intern_signature(whole);
        }
        global.constants_mut().zip(own_target).for_each(|(slot, target)| *slot = target);
        self.install(to, global);
    }

    pub fn install(&mut self, to: GlobalId, global: Global) {
        let linker = &mut *self.linker;
        linker.comdats.note_arrival(&linker.module, to, &global, self.input);
        linker.dropped.remove(&to);
        let slot = linker.module.global_mut(to);
        linker.needs_casts |= slot.address_space != global.address_space;
        *slot = Global { name: slot.name, ..global };
    }

    /// An alias has to lead to the input's own definition, even if that lost.
    fn alias_target(&mut self, id: ConstId) -> ConstId {
        let Constant { ty, kind } = self.source.constant(id).clone();
        let kind = match kind {
            ConstantKind::Global(global)
                if !self.source.global(global).is_declaration() && !self.is_taken(global) =>
            {
                let known = self.own_copies.get(&global).copied();
                let copy = known.unwrap_or_else(|| self.enqueue(global, None, Form::OwnCopy));
                ConstantKind::Global(*self.own_copies.entry(global).or_insert(copy))
            }
            ConstantKind::Expr(mut expr) => {
                expr.op.remap(self);
                expr.operands.iter_mut().for_each(|operand| *operand = self.alias_target(*operand));
                ConstantKind::Expr(expr)
            }
            _ => return self.constant(id),
        };
        let ty = self.ty(ty);
        self.linker.module.intern_constant(ty, kind)
    }

    #[cold]
    fn new_constant(&mut self, id: ConstId) -> ConstId {
        let constant = self.source.constant(id).clone();
        let labelled = if let ConstantKind::BlockAddress(owner, _) = constant.kind {
            Some(owner)
        } else {
            None
        };
        let is_gone = constant.as_global().is_some_and(|global| !self.source.contains(global));
        let new = match labelled {
            // The copy that an alias keeps of a function jumps to its own blocks.
            Some(function)
                if let Some(&copy) = self.own_copies.get(&function)
                    && let ConstantKind::BlockAddress(_, block) = constant.kind =>
            {
                let ty = self.ty(constant.ty);
                self.linker.module.intern_constant(ty, ConstantKind::BlockAddress(copy, block))
            }
            Some(function) if !self.source.contains(function) || !self.is_taken(function) => {
                let ty = self.ty(constant.ty);
                lost_block_address(&mut self.linker.module, ty)
            }
            // Only metadata may mention a global that is gone.
            _ if is_gone => {
                let ty = self.ty(constant.ty);
                self.linker.module.intern_constant(ty, ConstantKind::Poison)
            }
            _ => {
                let Constant { ty, kind } = constant.remapped(self);
                if let ConstantKind::BlockAddress(function, _) = kind {
                    self.linker.labelled.insert(function);
                }
                self.linker.module.intern_constant(ty, kind)
            }
        };
        // The linker may have added constants to the input.
        self.constants.resize(self.source.constants.len(), None);
        *self.constants[id.index()].insert(new)
    }
}

/// Turns any global of `module` into an external declaration of its type.
pub(super) fn declare(module: &mut Module, global: &mut Global) {
    if let GlobalKind::Alias(ty, _) | GlobalKind::IFunc(ty, _) = global.kind {
        global.linkage = Linkage::External;
        global.kind = match module.ty(ty) {
            Type::Function { .. } => {
                let signature = module.intern_signature(Signature::new(ty, CallingConv::C));
                GlobalKind::Function(Function::new(signature))
            }
            _ => GlobalKind::Variable(Variable::new(ty, None)),
        };
    }
    global.make_declaration();
}

impl IdMap for Import<'_> {
    fn symbol(&mut self, id: Symbol) -> Symbol {
        let intern = || self.linker.module.strings.intern(self.source.text(id));
        *self.symbols[id.index()].get_or_insert_with(intern)
    }

    fn ty(&mut self, id: TypeId) -> TypeId {
        self.types[id.index()].unwrap_or_else(|| self.new_type(id))
    }

    fn constant(&mut self, id: ConstId) -> ConstId {
        self.constants.get(id.index()).copied().flatten().unwrap_or_else(|| self.new_constant(id))
    }

    fn attributes(&mut self, id: AttrSetId) -> AttrSetId {
        self.attribute_sets[id.index()].unwrap_or_else(|| {
            let mut attributes = self.source.attributes(id).to_vec();
            attributes.remap(self);
            *self.attribute_sets[id.index()]
                .insert(self.linker.module.intern_attributes(attributes))
        })
    }

    /// `nocallback` promises that a callee does not enter the caller's module. The linked module is
    /// larger than the one for which that was promised, so only intrinsics keep the attribute.
    fn signature(&mut self, id: SignatureId) -> SignatureId {
        // Declaring an alias may have added one.
        self.signatures.resize(self.source.signatures.len(), None);
        self.signatures[id.index()].unwrap_or_else(|| {
            let mut signature = self.source.signature(id).clone().remapped(self);
            let module = &mut self.linker.module;
            if module.word_attribute(signature.function, "nocallback").is_some() {
                signature.function = module.without_attribute(signature.function, "nocallback");
            }
            *self.signatures[id.index()].insert(self.linker.module.intern_signature(signature))
        })
    }

    fn node(&mut self, id: NodeId) -> NodeId {
        self.nodes.known(id).unwrap_or_else(|| self.new_node(id))
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        self.globals[id.index()].unwrap_or_else(|| self.first_mention(id))
    }
}
