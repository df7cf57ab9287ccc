//! Which of two globals with one name wins, and which of two comdats.

use rustc_hash::FxHashMap;

use super::LinkError;
use super::import::{Import, declare};
use crate::model::walk::IdMap;
use crate::{
    ComdatKind, ConstId, DataLayout, DllStorage, Global, GlobalId, GlobalKind, Linkage, Module,
    Symbol, UnnamedAddr, Visibility,
};

/// Whose members of a comdat are kept.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Linked,
    Input,
    Both,
}

fn is_link_once(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr)
}

fn is_weak(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::Weak | Linkage::WeakOdr)
}

fn gives_way(linkage: Linkage) -> bool {
    is_link_once(linkage) || is_weak(linkage) || linkage == Linkage::Common
}

/// The function or variable that a global is, or that an alias leads to.
pub(super) fn base_object(module: &Module, mut id: GlobalId) -> GlobalId {
    // The bound ends a cycle of aliases.
    for _ in 0..module.global_ids().len() {
        let GlobalKind::Alias(_, target) = module.global(id).kind else { break };
        let mut first = None;
        module.for_each_global_in(target, |it| first = first.or(Some(it)));
        let Some(next) = first else { break };
        id = next;
    }
    id
}

pub(super) fn comdat_name(module: &Module, id: GlobalId) -> Option<Symbol> {
    module.global(base_object(module, id)).comdat.map(|it| it.name)
}

fn size_of(module: &Module, id: GlobalId) -> Option<u64> {
    Some(DataLayout::new(module).ok()?.of(module, module.value_type(id)).ok()?.alloc_size)
}

/// The stricter visibility and the weaker promise about the address go to both.
fn agree(a: &mut Global, b: &mut Global) {
    let visibility = match (a.visibility, b.visibility) {
        (Visibility::Hidden, _) | (_, Visibility::Hidden) => Visibility::Hidden,
        (Visibility::Default, other) | (other, _) => other,
    };
    let unnamed_addr = (a.unnamed_addr.zip(b.unnamed_addr))
        .map(|both| if both.0 == both.1 { both.0 } else { UnnamedAddr::Local });
    (a.visibility, a.unnamed_addr) = (visibility, unnamed_addr);
    (b.visibility, b.unnamed_addr) = (visibility, unnamed_addr);
    if a.linkage == Linkage::Common && b.linkage == Linkage::Common {
        a.align = a.align.max(b.align);
        b.align = a.align;
    }
    if a.is_declaration()
        && b.is_declaration()
        && let (Some(a), Some(b)) = (a.variable_mut(), b.variable_mut())
    {
        a.constant &= b.constant;
        b.constant = a.constant;
    }
}

impl Import<'_> {
    /// Picks the winners: the definitions that are taken whether or not anything mentions them.
    pub fn resolve(&mut self) -> Result<(), LinkError> {
        let (ids, mut sides) = (self.source.global_ids().to_vec(), FxHashMap::default());
        for &id in &ids {
            let Some(comdat) = self.source.global(base_object(&self.source, id)).comdat else {
                continue;
            };
            if let std::collections::hash_map::Entry::Vacant(entry) = sides.entry(comdat.name) {
                entry.insert(self.choose_comdat(comdat.name, comdat.kind)?);
            }
            if is_link_once(self.source.global(id).linkage) {
                self.lazy_members.entry(comdat.name).or_default().push(id);
            }
        }
        for &id in &ids {
            let side = comdat_name(&self.source, id).map(|it| sides[&it]);
            if side == Some(Side::Linked) && self.source.global(id).linkage == Linkage::Private {
                self.source.global_mut(id).comdat = None;
            }
            if self.wins(id, side)? {
                self.winners.insert(id);
            }
        }
        for index in 0..self.winners.len() {
            self.take_lazy_members(self.winners[index]);
        }
        Ok(())
    }

    fn wins(&mut self, id: GlobalId, side: Option<Side>) -> Result<bool, LinkError> {
        let (other, linkage) = (self.counterpart(id), self.source.global(id).linkage);
        let other = other.filter(|&it| !self.linker.is_leftover(it));
        let is_needed = other.is_some_and(|it| self.linker.module.global(it).is_declaration());
        if linkage == Linkage::Appending {
            return Ok(!self.source.global(id).is_declaration());
        }
        if self.options.only_needed && !is_needed {
            return Ok(false);
        }
        if let Some(other) = other {
            agree(self.linker.module.global_mut(other), self.source.global_mut(id));
        }
        if self.source.global(id).is_declaration() || side == Some(Side::Linked) {
            return Ok(false);
        }
        let Some(other) = other else {
            return Ok(self.options.overrides || !linkage.is_discardable());
        };
        let wins = self.beats(id, other)?;
        if side == Some(Side::Both) {
            self.keep_loser(id, other, wins);
        }
        Ok(wins)
    }

    /// Whether a definition of the input replaces its counterpart.
    fn beats(&self, id: GlobalId, other: GlobalId) -> Result<bool, LinkError> {
        let (new, old) = (self.source.global(id), self.linker.module.global(other));
        Ok(match (new.linkage, old.linkage) {
            (_, Linkage::Appending) => return Err(self.error_at(other, "is `appending` only once")),
            _ if self.options.overrides => true,
            (Linkage::AvailableExternally, _) if new.dll_storage == Some(DllStorage::Import) => {
                old.only_declares()
            }
            (Linkage::AvailableExternally, _) => old.is_declaration(),
            _ if old.only_declares() => true,
            (Linkage::Common, Linkage::Common) => {
                size_of(&self.source, id) > size_of(&self.linker.module, other)
            }
            (Linkage::Common, old) => gives_way(old),
            (new, old) if gives_way(new) => is_weak(new) && is_link_once(old),
            (_, old) if gives_way(old) => true,
            _ => return Err(self.error_at(other, "is defined twice")),
        })
    }

    /// In a `nodeduplicate` comdat other members may rely on a variable's contents, so the one that
    /// loses stays, private and without a name.
    fn keep_loser(&mut self, id: GlobalId, other: GlobalId, input_wins: bool) {
        let loser =
            if input_wins { self.linker.module.global(other) } else { self.source.global(id) };
        if loser.variable().is_none() || loser.is_declaration() {
            return;
        }
        let (linkage, visibility) = (Linkage::Private, Visibility::Default);
        let copy = Global { name: None, linkage, visibility, ..loser.clone() };
        if input_wins {
            self.linker.origins.push(self.linker.origins[other.index()]);
            self.linker.module.add_global(copy);
        } else {
            let copy = self.add_to_source(copy, id);
            self.winners.insert(copy);
        }
    }

    /// A comdat is taken whole.
    pub fn take_lazy_members(&mut self, id: GlobalId) {
        let members = comdat_name(&self.source, id).and_then(|it| self.lazy_members.remove(&it));
        for member in members.into_iter().flatten() {
            let is_new = self.globals[member.index()].is_none();
            if is_new
                && self.counterpart(member).is_none_or(|it| self.beats(member, it).unwrap_or(false))
            {
                self.winners.insert(member);
            }
        }
    }

    fn choose_comdat(&mut self, source_name: Symbol, kind: ComdatKind) -> Result<Side, LinkError> {
        use ComdatKind::*;
        let name = self.symbol(source_name);
        let Some(linked) = self.linker.comdats.get(&name) else { return Ok(Side::Input) };
        let (linked_kind, earlier) = (linked.kind, linked.input);
        let error = |import: &Self, problem| {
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
            let id = base_object(module, module.global_named(name)?);
            Some((module.global(id).variable()?.initializer?, size_of(module, id)?))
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
        let Some(comdat) = linker.comdats.remove(&name) else { return };
        let module = &mut linker.module;
        let is_member = |&id: &GlobalId| comdat_name(module, id) == Some(name);
        let aliases = linker.aliases.iter().copied();
        for id in Vec::from_iter(comdat.members.into_iter().chain(aliases).filter(is_member)) {
            let mut global = module.global(id).clone();
            declare(module, &mut global);
            *module.global_mut(id) = global;
            linker.dropped.insert(id);
        }
    }
}
