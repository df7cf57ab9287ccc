//! Merges a fragment's uniqued tables into the module's.

use rustc_hash::FxHashMap;

use super::Part;
use crate::text::fragment::Key;
use crate::{
    Atomic, AttrSetId, Attribute, BlockId, CallingConv, ConstId, ConstantKind, GlobalId, Module,
    Op, Signature, SignatureId, StructName, Symbol, Term, Type, TypeId,
};

/// By a fragment's ids: the module's.
#[derive(Clone, Default)]
pub(super) struct IdMaps {
    /// Below these, the ids of symbols and types are the same in both.
    shared_symbols: usize,
    shared_types: usize,
    symbols: Vec<Symbol>,
    types: Vec<TypeId>,
    constants: Vec<ConstId>,
    attribute_sets: Vec<AttrSetId>,
    signatures: Vec<SignatureId>,
}

/// By a name such as `#0`. Groups with one name add up, and one that is not defined is empty.
pub(super) type Groups = FxHashMap<Symbol, Vec<Attribute>>;

pub(super) fn attribute_groups(parts: &[Part]) -> Groups {
    let mut groups = Groups::default();
    for Part { tables, fragment, maps } in parts {
        for &(name, set) in &fragment.groups {
            let attributes = tables.attributes(set).iter().map(|it| maps.attribute(it));
            groups.entry(maps.symbol(name)).or_default().extend(attributes);
        }
    }
    groups
}

impl IdMaps {
    /// The maps of a fragment whose tables begin with those of `base`.
    pub fn identity(base: &Module) -> Self {
        Self {
            shared_symbols: base.strings.len(),
            shared_types: base.types.table.len(),
            ..Self::default()
        }
    }

    #[inline]
    pub fn symbol(&self, id: Symbol) -> Symbol {
        id.index().checked_sub(self.shared_symbols).map_or(id, |own| self.symbols[own])
    }

    #[inline]
    pub fn ty(&self, id: TypeId) -> TypeId {
        id.index().checked_sub(self.shared_types).map_or(id, |own| self.types[own])
    }

    #[inline]
    pub fn constant(&self, id: ConstId) -> ConstId {
        self.constants[id.index()]
    }

    pub fn attribute_set(&self, id: AttrSetId) -> AttrSetId {
        self.attribute_sets[id.index()]
    }

    #[inline]
    pub fn signature(&self, id: SignatureId) -> SignatureId {
        self.signatures[id.index()]
    }

    pub fn global_key(&self, provisional: GlobalId) -> Symbol {
        self.symbol(Symbol::new(provisional.index()))
    }

    pub fn key(&self, key: Key) -> Key {
        key.name().map_or(key, |name| Key::Name(self.symbol(name)))
    }

    #[inline]
    pub fn op(&self, op: Op) -> Op {
        let atomic = |it: Atomic| Atomic { scope: self.symbol(it.scope), ..it };
        match op {
            Op::Call(kind, signature) => Op::Call(kind, self.signature(signature)),
            Op::Alloca(ty, align) => Op::Alloca(self.ty(ty), align),
            Op::GetElementPtr(ty) => Op::GetElementPtr(self.ty(ty)),
            Op::Load(align, it) => Op::Load(align, it.map(atomic)),
            Op::Store(align, it) => Op::Store(align, it.map(atomic)),
            Op::Fence(it) => Op::Fence(atomic(it)),
            Op::CmpXchg(align, it, failure) => Op::CmpXchg(align, atomic(it), failure),
            Op::AtomicRmw(op, align, it) => Op::AtomicRmw(op, align, atomic(it)),
            Op::DebugRecord(kind) => Op::DebugRecord(self.symbol(kind)),
            _ => op,
        }
    }

    pub fn terms(&self, terms: &[Term]) -> Box<[Term]> {
        let term = |term: &Term| match term {
            Term::Word(it) => Term::Word(self.symbol(*it)),
            Term::Label(it) => Term::Label(self.symbol(*it)),
            Term::String(it) => Term::String(self.symbol(*it)),
            Term::Type(it) => Term::Type(self.ty(*it)),
            Term::Group(inner) => Term::Group(self.terms(inner)),
            Term::Int(_) | Term::Summary(_) | Term::Comma | Term::Bar => term.clone(),
        };
        terms.iter().map(term).collect()
    }

    fn attribute(&self, attribute: &Attribute) -> Attribute {
        match attribute {
            Attribute::Word(name, arguments) => {
                Attribute::Word(self.symbol(*name), self.terms(arguments))
            }
            Attribute::String(key, value) => {
                Attribute::String(self.symbol(*key), self.symbol(*value))
            }
        }
    }

    pub fn merge_strings_and_types(&mut self, from: &Module, into: &mut Module) {
        let own =
            (self.shared_symbols..from.strings.len()).map(|index| from.text(Symbol::new(index)));
        self.symbols = own.map(|text| into.strings.intern(text)).collect();
        for index in self.shared_types..from.types.table.len() {
            let mut ty = from.ty(TypeId::new(index)).clone();
            ty.children_mut().for_each(|it| *it = self.ty(*it));
            if let Type::Named(StructName::Named(name)) | Type::Target { name, .. } = &mut ty {
                *name = self.symbol(*name);
            }
            self.types.push(into.intern_type(ty));
        }
    }

    pub fn merge_constants(
        &mut self,
        from: &Module,
        globals: &FxHashMap<Symbol, GlobalId>,
        blocks: &[BlockId],
        into: &mut Module,
    ) {
        for constant in from.constants.iter() {
            let mut constant = constant.clone();
            constant.ty = self.ty(constant.ty);
            constant.operands_mut().iter_mut().for_each(|it| *it = self.constant(*it));
            match &mut constant.kind {
                ConstantKind::Global(id) => *id = globals[&self.global_key(*id)],
                ConstantKind::BlockAddress(function, block) => {
                    (*function, *block) =
                        (globals[&self.global_key(*function)], blocks[block.index()]);
                }
                ConstantKind::Expr(expr) => expr.op = self.op(expr.op),
                ConstantKind::InlineAsm(assembly) => {
                    assembly.ty = self.ty(assembly.ty);
                    assembly.code = self.symbol(assembly.code);
                    assembly.constraints = self.symbol(assembly.constraints);
                }
                _ => {}
            }
            self.constants.push(ConstId::new(into.constants.intern(constant)));
        }
    }

    pub fn merge_signatures(&mut self, from: &Module, groups: &Groups, into: &mut Module) {
        for set in from.attribute_sets.iter() {
            let mut attributes = Vec::new();
            for attribute in set {
                match attribute {
                    Attribute::Word(name, _) if from.text(*name).starts_with('#') => {
                        attributes
                            .extend(groups.get(&self.symbol(*name)).into_iter().flatten().cloned());
                    }
                    _ => attributes.push(self.attribute(attribute)),
                }
            }
            self.attribute_sets.push(into.intern_attributes(attributes));
        }
        for signature in from.signatures.iter() {
            let merged = Signature {
                ty: self.ty(signature.ty),
                convention: match signature.convention {
                    CallingConv::Word(word) => CallingConv::Word(self.symbol(word)),
                    number => number,
                },
                function: self.attribute_set(signature.function),
                result: self.attribute_set(signature.result),
                params: signature.params.iter().map(|&it| self.attribute_set(it)).collect(),
            };
            self.signatures.push(into.intern_signature(merged));
        }
    }
}
