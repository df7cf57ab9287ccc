//! Translating types. Structs merge if their base names and their bodies agree.
//!
//! ```text
//! linked so far   %pair = type { i32, i32 }
//! input           %pair.7 = type { i32, i32 }     becomes %pair
//!                 %pair = type { i8 }             becomes %pair.1
//!                 %point = type { i32, i32 }      stays, where LLVM would make it %pair
//! ```
//!
//! An opaque struct merges only with another opaque one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::import::Import;
use crate::model::types::base_name;
use crate::model::walk::{IdMap, Remap};
use crate::{Module, StructName, Symbol, Type, TypeId};

#[derive(Default)]
pub(super) struct Structs {
    /// By base name and body. Numbered structs have no name, and opaque ones no body.
    by_meaning: FxHashMap<(Option<Symbol>, Option<TypeId>), TypeId>,
    numbered: u32,
}

fn has_struct(module: &Module, name: Symbol) -> bool {
    module.types.table.find(&Type::Named(StructName::Named(name))).is_some()
}

impl Import<'_> {
    /// Translates a type after those within it. Structs can nest to any depth, so it does not recurse.
    #[cold]
    pub fn new_type(&mut self, root: TypeId) -> TypeId {
        let (mut pending, mut open) = (vec![(root, false)], FxHashSet::default());
        while let Some((id, are_parts_done)) = pending.pop() {
            let is_struct = matches!(self.source.ty(id), Type::Named(_));
            if are_parts_done {
                self.types[id.index()] = Some(match is_struct {
                    true => self.identified_struct(id),
                    false => {
                        let ty = self.source.ty(id).clone().remapped(self);
                        self.linker.module.intern_type(ty)
                    }
                });
            } else if self.types[id.index()].is_some() {
            } else if is_struct && !open.insert(id) {
                // It holds itself, so it needs its id before its body, and merges with nothing.
                self.types[id.index()] = Some(self.fresh_struct(id));
            } else {
                pending.push((id, true));
                let body = self.source.struct_body(id);
                pending.extend(
                    self.source.ty(id).children().chain(body).rev().map(|child| (child, false)),
                );
            }
        }
        self.ty(root)
    }

    fn identified_struct(&mut self, id: TypeId) -> TypeId {
        let body = self.source.struct_body(id).remapped(self);
        let base = match *self.source.ty(id) {
            Type::Named(StructName::Named(name)) => {
                Some(self.linker.module.strings.intern(base_name(self.source.text(name))))
            }
            _ => None,
        };
        let equal = self.linker.structs.by_meaning.get(&(base, body)).copied();
        let equal = equal.filter(|_| base.is_some() || body.is_some());
        let new = self.types[id.index()].or(equal).unwrap_or_else(|| self.fresh_struct(id));
        body.into_iter().for_each(|body| self.linker.module.set_struct_body(new, body));
        self.linker.structs.by_meaning.entry((base, body)).or_insert(new);
        new
    }

    fn fresh_struct(&mut self, like: TypeId) -> TypeId {
        let name = match *self.source.ty(like) {
            Type::Named(StructName::Named(name)) => {
                let own = self.symbol(name);
                StructName::Named(match has_struct(&self.linker.module, own) {
                    true => self.linker.fresh_name(base_name(self.source.text(name)), has_struct),
                    false => own,
                })
            }
            _ => {
                self.linker.structs.numbered += 1;
                StructName::Numbered(self.linker.structs.numbered)
            }
        };
        self.linker.module.intern_type(Type::Named(name))
    }
}
