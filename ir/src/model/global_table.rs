//! The globals of a module: their storage, order and names.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::owner::Lineage;
use crate::layout::DefaultSpaces;
use crate::{
    Body, Function, Global, GlobalId, GlobalKind, Module, NodeId, Signature, Symbol, TypeId,
};

#[derive(Clone, Default)]
pub(crate) struct GlobalTable {
    /// What a selection took from its shared module, whose ids are all below `first_own`.
    selected: FxHashMap<GlobalId, Global>,
    first_own: usize,
    own: Vec<Option<Global>>,
    order: Vec<GlobalId>,
    by_name: FxHashMap<Symbol, GlobalId>,
    /// The last global that was lent out, and its name then. The borrower may have put another
    /// global in its place, which `by_name` does not know yet.
    lent: Option<(GlobalId, Option<Symbol>)>,
    pub lineage: Lineage,
}

impl GlobalTable {
    /// A table with copies of these globals, under the same ids.
    pub fn select(&self, order: Vec<GlobalId>) -> Self {
        let copies = order.iter().filter_map(|&id| Some((id, self.get(id)?.clone())));
        let mut selected = FxHashMap::with_capacity_and_hasher(order.len(), Default::default());
        selected.extend(copies);
        let by_name =
            selected.iter().filter_map(|(&id, global)| Some((global.name?, id))).collect();
        let (first_own, lineage) = (self.id_bound(), self.lineage.clone());
        Self { selected, first_own, own: Vec::new(), order, by_name, lent: None, lineage }
    }

    pub fn reserve(&mut self, count: usize) {
        self.own.reserve(count);
        self.order.reserve(count);
        self.by_name.reserve(count);
    }

    fn id_bound(&self) -> usize {
        self.first_own + self.own.len()
    }

    pub fn get(&self, id: GlobalId) -> Option<&Global> {
        match id.index().checked_sub(self.first_own) {
            Some(own) => self.own.get(own)?.as_ref(),
            None => self.selected.get(&id),
        }
    }

    fn get_mut(&mut self, id: GlobalId) -> Option<&mut Global> {
        match id.index().checked_sub(self.first_own) {
            Some(own) => self.own.get_mut(own)?.as_mut(),
            None => self.selected.get_mut(&id),
        }
    }

    fn remove(&mut self, id: GlobalId) {
        let removed = match id.index().checked_sub(self.first_own) {
            Some(own) => self.own[own].take(),
            None => self.selected.remove(&id),
        };
        if let Some(name) = removed.and_then(|global| global.name) {
            self.by_name.remove(&name);
        }
    }
}

/// Functions, variables, aliases and ifuncs.
///
/// ```
/// let mut module = kerf_ir::Module::parse("@kept = global i8 0  @unused = global i8 1")?;
/// let unused = module.find_global("unused").unwrap();
/// module.retain_globals(|id| id != unused);
/// assert_eq!(module.to_string().trim(), "@kept = global i8 0");
/// # Ok::<(), kerf_ir::ParseError>(())
/// ```
impl Module {
    /// All globals in module order. Only the order among those of one kind shows in the output.
    pub fn global_ids(&self) -> &[GlobalId] {
        &self.globals.order
    }

    /// All globals with their ids, in module order.
    pub fn globals(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Global)> {
        self.globals.order.iter().map(|&id| (id, self.global(id)))
    }

    /// The defined functions, in module order.
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Body)> {
        self.globals().filter_map(|(id, global)| Some((id, global.body()?)))
    }

    /// One more than the largest [`GlobalId::index`] so far. For a selection this counts the whole
    /// shared module, so keep facts about a selection's globals in a hash map.
    pub(crate) fn global_id_bound(&self) -> usize {
        self.globals.id_bound()
    }

    /// Whether the global is in this module: not removed, and not left out of a selection.
    pub fn contains(&self, id: GlobalId) -> bool {
        id.is_from(&self.globals.lineage) && self.globals.get(id).is_some()
    }

    /// The global behind an id. Panics unless the module [contains](Module::contains) it.
    #[track_caller]
    pub fn global(&self, id: GlobalId) -> &Global {
        id.check(&self.globals.lineage);
        self.globals.get(id).expect("the global is in this module")
    }

    /// The global behind an id, to be changed or replaced. Panics as [`Module::global`] does.
    ///
    /// A replacement must have a name that no other global has, as [`Module::verify`] checks.
    #[track_caller]
    pub fn global_mut(&mut self, id: GlobalId) -> &mut Global {
        self.start_change();
        self.globals.lent = Some((id, self.global(id).name));
        self.globals.get_mut(id).expect("the global is in this module")
    }

    fn start_change(&mut self) {
        self.forget_derived();
        self.settle_name();
    }

    /// Brings the index of names up to date with the global that was lent out.
    pub(crate) fn settle_name(&mut self) {
        let Some((id, old)) = self.globals.lent.take() else { return };
        let new = self.global(id).name;
        if new != old {
            old.map(|name| self.globals.by_name.remove(&name));
            let name = new.map(|wanted| self.claim_name(wanted, id));
            self.globals.get_mut(id).expect("a lent global is in this module").name = name;
        }
    }

    /// The name of a global as [`Module::text`] gives it; empty if it has none.
    pub fn global_name(&self, id: GlobalId) -> &str {
        self.text(self.global(id).name.unwrap_or(Symbol::EMPTY))
    }

    /// The global with this name, which has no `@`.
    pub fn find_global(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        self.global_by_symbol(self.symbol(name)?)
    }

    /// The global whose name is this symbol.
    pub fn global_by_symbol(&self, name: Symbol) -> Option<GlobalId> {
        let (listed, lent) =
            (self.globals.by_name.get(&name), self.globals.lent.map(|lent| lent.0));
        let has_name = |&id: &GlobalId| Some(id) != lent || self.global(id).name == Some(name);
        listed.copied().into_iter().chain(lent).find(has_name)
    }

    /// The type of what lies at a global's address.
    pub fn value_type(&self, id: GlobalId) -> TypeId {
        match &self.global(id).kind {
            GlobalKind::Function(function) => self.signature(function.signature).ty,
            GlobalKind::Variable(variable) => variable.ty,
            GlobalKind::Alias(ty, _) | GlobalKind::IFunc(ty, _) => *ty,
        }
    }

    /// The first node of this kind (`dbg`, without the `!`) that is attached to a global.
    pub fn attachment(&self, id: GlobalId, kind: &str) -> Option<NodeId> {
        let attachments = &self.global(id).attachments;
        attachments
            .iter()
            .find(|attachment| self.text(attachment.kind) == kind)
            .map(|attachment| attachment.node)
    }

    /// Adds a global at the end. A name that is taken gets a suffix: `.1`, `.2` and so on.
    ///
    /// A list such as `@llvm.global_dtors` means nothing under another name: see
    /// [`Module::add_destructors`].
    #[track_caller]
    pub fn add_global(&mut self, mut global: Global) -> GlobalId {
        self.start_change();
        self.check_ids(&global);
        if cfg!(debug_assertions)
            && let Some(body) =
                global.function_mut().and_then(|function| Arc::get_mut(function.body.as_mut()?))
        {
            self.mark_operands(body);
        }
        let id = GlobalId::new(self.globals.id_bound()).within(&self.globals.lineage);
        self.globals.lineage.cover(id.index());
        global.name = global.name.map(|name| self.claim_name(name, id));
        self.globals.own.push(Some(global));
        self.globals.order.push(id);
        id
    }

    /// The global with this name. If there is none, a function with this signature is declared.
    pub fn declare_function(&mut self, name: impl AsRef<[u8]>, signature: Signature) -> GlobalId {
        let name = self.intern(name);
        self.global_by_symbol(name).unwrap_or_else(|| {
            let function = GlobalKind::Function(Function::new(self.intern_signature(signature)));
            let address_space = DefaultSpaces::of(self).program;
            self.add_global(Global { address_space, ..Global::new(Some(name), function) })
        })
    }

    /// Gives a global another name, with a suffix as in [`Module::add_global`].
    pub fn rename_global(&mut self, id: GlobalId, name: Option<Symbol>) {
        self.global_mut(id).name = name;
        self.settle_name();
    }

    fn claim_name(&mut self, wanted: Symbol, id: GlobalId) -> Symbol {
        let mut name = wanted;
        let mut suffix = 0;
        while *self.globals.by_name.entry(name).or_insert(id) != id {
            suffix += 1;
            name = self.strings.intern(&format!("{}.{suffix}", self.text(wanted)));
        }
        name
    }

    /// Removes the globals that `keep` rejects, in time linear in the number of globals.
    ///
    /// No code or initializer that stays may mention a removed global. Metadata may: as in LLVM,
    /// the mention is then written as `null` and its node as `distinct`.
    pub fn retain_globals(&mut self, mut keep: impl FnMut(GlobalId) -> bool) {
        self.start_change();
        let mut order = std::mem::take(&mut self.globals.order);
        for id in order.extract_if(.., |id| !keep(*id)) {
            self.globals.remove(id);
        }
        self.globals.order = order;
    }

    /// Reorders the globals by `key`, which also gets each one's present position. Ties stay.
    #[doc(hidden)]
    pub fn sort_globals_by_key<K: Ord>(&mut self, mut key: impl FnMut(usize, GlobalId) -> K) {
        self.start_change();
        let keyed = self.globals.order.iter().enumerate().map(|(at, &id)| (key(at, id), at, id));
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_unstable();
        self.globals.order = keyed.into_iter().map(|(.., id)| id).collect();
    }
}
