//! Which of two globals with one name wins.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::LinkError;
use super::comdats::{Side, base_object, comdat_name, size_of};
use super::import::Import;
use crate::{DllStorage, Global, GlobalId, Linkage, UnnamedAddr, Visibility};

fn is_link_once(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr)
}

fn is_weak(linkage: Linkage) -> bool {
    matches!(linkage, Linkage::Weak | Linkage::WeakOdr)
}

fn gives_way(linkage: Linkage) -> bool {
    is_link_once(linkage) || is_weak(linkage) || linkage == Linkage::Common
}

/// Gives both globals the stricter visibility and the weaker `unnamed_addr` of the two.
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
        let mut aliased = FxHashSet::default();
        for &id in &ids {
            let object = base_object(&self.source, id);
            let Some(comdat) = self.source.global(object).comdat else { continue };
            aliased.extend((object != id).then_some(object));
            if let Entry::Vacant(entry) = sides.entry(comdat.name) {
                entry.insert(self.choose_comdat(comdat.name, comdat.kind)?);
            }
            if is_link_once(self.source.global(id).linkage) {
                self.lazy_members.entry(comdat.name).or_default().push(id);
            }
        }
        for &id in &ids {
            let mut side = comdat_name(&self.source, id).map(|name| sides[&name]);
            // A private member of a comdat that loses must not reach the object file, even if
            // something mentions it. An alias needs a real definition, so its target is spared.
            let is_private = self.source.global(id).linkage == Linkage::Private;
            let is_object = self.source.global(id).comdat.is_some();
            if side == Some(Side::Linked) && is_private && is_object && !aliased.contains(&id) {
                let global = self.source.global_mut(id);
                (global.linkage, global.comdat) = (Linkage::AvailableExternally, None);
                global.dso_local = true;
                side = None;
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
        let other = other.filter(|&other| !self.linker.is_leftover(other));
        let is_needed =
            other.is_some_and(|other| self.linker.module.global(other).is_declaration());
        if linkage == Linkage::Appending {
            return Ok(!self.source.global(id).is_declaration() && side != Some(Side::Linked));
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
                let linked = &self.linker.module;
                size_of(&self.source, id, linked) > size_of(linked, other, linked)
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
        let copy = Global { name: None, linkage, visibility, dll_storage: None, ..loser.clone() };
        if input_wins {
            let linker = &mut *self.linker;
            let origin = linker.origins[other.index()];
            linker.origins.push(origin);
            let id = linker.module.add_global(copy.clone());
            linker.comdats.note_arrival(&linker.module, id, &copy, origin.input);
        } else {
            let copy = self.add_to_source(copy, id);
            self.winners.insert(copy);
        }
    }

    /// A comdat is taken whole.
    pub fn take_lazy_members(&mut self, id: GlobalId) {
        let members =
            comdat_name(&self.source, id).and_then(|name| self.lazy_members.remove(&name));
        for member in members.into_iter().flatten() {
            let is_new = self.globals[member.index()].is_none();
            if is_new
                && self
                    .counterpart(member)
                    .is_none_or(|rival| self.beats(member, rival).unwrap_or(false))
            {
                self.winners.insert(member);
            }
        }
    }
}
