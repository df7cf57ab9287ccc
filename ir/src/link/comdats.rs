//! The comdats of the linked module, and which of two with one name wins.

use rustc_hash::FxHashMap;

use super::import::{Import, declare};
use super::{InputId, LinkError};
use crate::model::uniqued::FxIndexSet;
use crate::model::walk::IdMap;
use crate::{ComdatKind, ConstId, DataLayout, Global, GlobalId, GlobalKind, Module, Symbol};

/// Whose members of a comdat are kept.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Linked,
    Input,
    Both,
}

#[derive(Default)]
pub(super) struct Comdats {
    by_name: FxHashMap<Symbol, LinkedComdat>,
    /// By global: the aliases that lead directly to it. They belong to its comdat.
    aliases: FxHashMap<GlobalId, Vec<GlobalId>>,
    /// The comdats that gained or lost a member since [`Comdats::take_changed`].
    changed: FxIndexSet<Symbol>,
    /// The aliases added since that call. Their targets may not have arrived yet, so their comdats are found later.
    new_aliases: Vec<GlobalId>,
}

struct LinkedComdat {
    kind: ComdatKind,
    input: InputId,
    /// The functions and variables that it has had. Some may have been replaced since.
    objects: Vec<GlobalId>,
}

fn alias_target(module: &Module, global: &Global) -> Option<GlobalId> {
    let GlobalKind::Alias(_, target) = global.kind else { return None };
    let mut first = None;
    module.for_each_global_in(target, |id| first = first.or(Some(id)));
    first
}

/// The function or variable that a global is, or that an alias leads to.
pub(super) fn base_object(module: &Module, id: GlobalId) -> GlobalId {
    let chain = std::iter::successors(Some(id), |&id| alias_target(module, module.global(id)));
    // The number of steps is limited, because aliases may form a cycle.
    chain.take(module.global_ids().len()).last().unwrap_or(id)
}

pub(super) fn comdat_name(module: &Module, id: GlobalId) -> Option<Symbol> {
    module.global(base_object(module, id)).comdat.map(|comdat| comdat.name)
}

/// The size of a global of `module`, by the data layout of `target`.
pub(super) fn size_of(module: &Module, id: GlobalId, target: &Module) -> Option<u64> {
    Some(DataLayout::new(target).ok()?.of(module, module.value_type(id)).ok()?.alloc_size)
}

impl Comdats {
    /// Notes that `new` is about to take the place of the global `id`.
    pub fn note_arrival(&mut self, module: &Module, id: GlobalId, new: &Global, input: InputId) {
        self.changed.extend(comdat_name(module, id));
        if let Some(comdat) = new.comdat {
            let first = LinkedComdat { kind: comdat.kind, input, objects: Vec::new() };
            let linked = self.by_name.entry(comdat.name).or_insert(first);
            linked.kind = comdat.kind;
            linked.objects.push(id);
            self.changed.insert(comdat.name);
        }
        if let Some(target) = alias_target(module, new) {
            self.aliases.entry(target).or_default().push(id);
            self.new_aliases.push(id);
        }
    }

    pub fn take_changed(&mut self, module: &Module) -> FxIndexSet<Symbol> {
        self.changed.extend(self.new_aliases.drain(..).filter_map(|id| comdat_name(module, id)));
        std::mem::take(&mut self.changed)
    }

    /// Its functions and variables, and the aliases that lead to them.
    pub fn members(&self, module: &Module, name: Symbol) -> Vec<GlobalId> {
        let is_member = |id: &GlobalId| comdat_name(module, *id) == Some(name);
        let objects = self.by_name.get(&name).into_iter().flat_map(|comdat| &comdat.objects);
        let mut members: FxIndexSet<_> = objects.copied().filter(is_member).collect();
        let mut next = 0;
        while let Some(member) = members.get_index(next) {
            members
                .extend(self.aliases.get(member).into_iter().flatten().copied().filter(is_member));
            next += 1;
        }
        members.into_iter().collect()
    }

    pub fn set_kind(&mut self, name: Symbol, kind: ComdatKind) {
        self.by_name.entry(name).and_modify(|comdat| comdat.kind = kind);
    }

    /// Gives all members of each comdat its final kind.
    pub fn finish(&self, module: &mut Module) {
        for &id in self.by_name.values().flat_map(|comdat| &comdat.objects) {
            if let Some(comdat) = &mut module.global_mut(id).comdat {
                comdat.kind = self.by_name[&comdat.name].kind;
            }
        }
    }
}

impl Import<'_> {
    pub fn choose_comdat(
        &mut self,
        source_name: Symbol,
        kind: ComdatKind,
    ) -> Result<Side, LinkError> {
        use ComdatKind::*;
        let name = self.symbol(source_name);
        let Some(linked) = self.linker.comdats.by_name.get(&name) else { return Ok(Side::Input) };
        let (linked_kind, earlier) = (linked.kind, linked.input);
        let error = |import: &Self, problem: &str| {
            import.error(
                format!("the comdat ${}", import.source.text(source_name)),
                problem,
                earlier,
            )
        };
        let kind = match (kind, linked_kind) {
            (Any, Any) => return Ok(Side::Linked),
            (NoDeduplicate, NoDeduplicate) => return Ok(Side::Both),
            (Any | Largest, Any | Largest) => Largest,
            _ if kind == linked_kind => kind,
            _ => return Err(error(self, "has different kinds")),
        };
        let leader = |module: &Module, name| {
            let id = base_object(module, module.global_by_symbol(name)?);
            Some((module.global(id).variable()?.initializer?, size_of(module, id, module)?))
        };
        let (Some(new), Some(old)) =
            (leader(&self.source, source_name), leader(&self.linker.module, name))
        else {
            return Err(error(self, "has no variable of its name to compare"));
        };
        match kind {
            Largest if new.1 > old.1 => {
                self.drop_comdat(name);
                Ok(Side::Input)
            }
            SameSize if new.1 != old.1 => Err(error(self, "has different sizes")),
            ExactMatch if !self.is_same_data(new.0, old.0) => {
                Err(error(self, "has different contents"))
            }
            _ => Ok(Side::Linked),
        }
    }

    /// As in LLVM, the addresses in two modules never count as the same.
    fn is_same_data(&mut self, new: ConstId, old: ConstId) -> bool {
        let mut has_address = false;
        self.source.for_each_global_in(new, |_| has_address = true);
        !has_address && self.constant(new) == old
    }

    fn drop_comdat(&mut self, name: Symbol) {
        let linker = &mut *self.linker;
        for id in linker.comdats.members(&linker.module, name) {
            let mut global = linker.module.global(id).clone();
            declare(&mut linker.module, &mut global);
            *linker.module.global_mut(id) = global;
            linker.dropped.insert(id);
        }
        linker.comdats.by_name.remove(&name);
    }
}
